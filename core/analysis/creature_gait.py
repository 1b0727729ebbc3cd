"""When a rig that is no humanoid walks or runs, told from the bones on which it stands at rest."""

import numpy as np

from ..clip.kinematics import positions, rig_size
from ..clip.motion import Motion
from ..maths.filters import derivative, smooth
from ..maths.vectors import HORIZONTAL, Array, length, ramp

_ON_THE_GROUND = 0.06  # of its size, above its lowest joint
_STEPPING_SPEED = (0.05, 0.15)  # sizes a second, of its stillest foot
_BLUR = 0.4  # seconds


def _feet(motion: Motion) -> list[int]:
    """Its lowest last bones. A rig with fewer than two, or with constraints, has none."""
    skeleton = motion.skeleton
    leaves = [joint for joint in skeleton.bones() if joint not in skeleton.parents and skeleton.parents[joint] > 0]
    if not leaves or skeleton.driven - {0}:
        return []
    heights = positions(motion.at_rest(), leaves)[0, :, 2]
    feet = np.array(leaves)[heights < heights.min() + _ON_THE_GROUND * rig_size(motion)].tolist()
    return feet if len(feet) > 1 else []


def stepping(motion: Motion) -> Array:
    """From 0 to 1, (frames,): how far all of its feet keep moving."""
    if not (feet := _feet(motion)):
        return np.zeros(len(motion))
    speeds = length(derivative(positions(motion, feet) * HORIZONTAL, motion.rate)) / rig_size(motion)
    return ramp(smooth(speeds, _BLUR, motion.rate, mirrored=True).min(axis=1), *_STEPPING_SPEED)


def bearing_joints(motion: Motion) -> Array:
    """Those that move its feet while it steps, (joints,)."""
    feet = _feet(motion) if stepping(motion).any() else []
    return motion.skeleton.mask(above for foot in feet for above in motion.skeleton.lineage(foot))
