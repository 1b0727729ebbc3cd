"""Our bodies in MuJoCo, and measures of a simulated clip from its joints' positions."""

import numpy as np

from motion_style.core.clip.kinematics import positions


def limb_error(a, b):
    """The mean angle between their limbs, in degrees."""
    roles = a.skeleton.roles
    ours, theirs = (
        np.concatenate([np.diff(positions(clip, limb.joints), axis=1) for limb in roles.legs + roles.arms], axis=1)
        for clip in (a, b)
    )
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(ours, theirs), axis=2), (ours * theirs).sum(axis=2))).mean()
