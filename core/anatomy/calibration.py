"""Recognising the calibration pose that many captures begin with."""

import numpy as np

from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths import rotations
from ..maths.vectors import Array, angle_between, cross, length, unit

LONGEST_LEAD = 0.25  # seconds
FEWEST_SEARCHED = 10  # samples


def find_lead(motion: Motion) -> int:
    """How many opening samples hold a calibration pose or the leap out of it."""
    window = min(max(FEWEST_SEARCHED, round(LONGEST_LEAD * motion.rate)), (len(motion) - 1) // 2)
    if window < 2:
        return 0
    opening = motion.take(slice(0, 3 * window + 1))
    at = positions(opening)
    size = float(np.ptp(at[-1], axis=0).max()) or 1.0
    fastest = length(np.diff(at, axis=0)).max(axis=1) / size
    if not _is_calibration_pose(opening, at[0]):
        return int(fastest[0] > max(0.25, 8 * fastest[1:].max()))
    # Each joint is held against its own later speed: arms leaving a T-pose may be no faster than a walker's feet.
    hips = motion.skeleton.roles.hips if motion.skeleton.roles else 0
    steps = length(np.diff(at - at[:, [hips]], axis=0)) / size
    usual = np.percentile(steps[window:], 90, axis=0)
    haste = (steps[:window] / np.maximum(usual, max(0.4 * usual.max(), 1e-4))).max(axis=1)
    leaps = np.flatnonzero(haste > 2.5)
    if not len(leaps) or fastest[leaps].sum() < 0.04:
        return 0
    # A leap starts at full speed from a dead hold, where a real move gathers speed.
    first = leaps[0]
    abrupt = haste[:first].max(initial=0) < 1e-3 * haste[first] and haste[first] > 0.4 * haste.max()
    return int(leaps[-1]) + 1 if abrupt else 0


def _is_calibration_pose(motion: Motion, at: Array) -> bool:
    """The first frame is the rest pose, or stands with straight legs and both arms held out alike."""
    moving = rotations.angle(motion.rotations[0], motion.rotations[-1]) > 0.02
    at_rest = rotations.angle(motion.rotations[0], motion.skeleton.rest_rotations) < 1e-3
    if moving.any() and at_rest[moving].mean() > 0.6:
        return True
    roles = motion.skeleton.roles
    if roles is None or not roles.arms:
        return False
    lines = np.array([np.diff(at[limb.joints], axis=0) for limb in roles.legs + roles.arms])
    straight = angle_between(lines[:, 0], lines[:, 1]).max() < np.radians(30)
    left = unit(at[roles.arms[0].upper] - at[roles.arms[1].upper])
    arms = unit(lines[2:].sum(axis=1))
    held_out = min(arms[0] @ left, -arms[1] @ left) > 0.5 and length(cross(arms[0] - arms[1], left)) < 0.4
    return bool(straight and held_out)
