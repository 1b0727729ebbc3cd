"""Recognising the calibration pose that many captures begin with."""

import numpy as np

from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths import quat
from ..maths.vectors import Array, angle_between, cross, length, unit

LONGEST_CALIBRATION = 0.25  # seconds
FEWEST_SEARCHED = 10  # samples

# Steps are measured in body sizes a sample.
_LEAST_CUT = 0.25  # a first step this long is a cut, whatever the pose,
_CUT_RATIO = 8  # if it is also this many times any later step
_LEAP_RATIO = 2.5  # times a joint's usual step
_LEAST_USUAL_SHARE = 0.4  # of the fastest joint's usual step, so that an idle joint does not leap by stirring
_LEAST_LEAP = 0.04  # over all its steps
_DEAD_HOLD = 1e-3  # share of a leap's first step that the steps before it stay under
_ABRUPT_START = 0.4  # share of its longest step that a leap's first exceeds

_LEAST_MOVEMENT = 0.02  # radians
_AT_REST = 1e-3  # radians from the rest pose
_REST_POSE_SHARE = 0.6  # of the moving joints
_STRAIGHT_LIMB = np.radians(30)
_HELD_OUT = 0.5  # cosine between an arm and straight sideways
_MOST_ASYMMETRY = 0.4  # between the two arms' unit directions, the sideways part aside


def count_calibration_frames(motion: Motion) -> int:
    """How many opening samples hold a calibration pose or the leap out of it."""
    window = min(max(FEWEST_SEARCHED, round(LONGEST_CALIBRATION * motion.rate)), (len(motion) - 1) // 2)
    if window < 2:
        return 0
    opening = motion.take(slice(0, 3 * window + 1))
    points = positions(opening)
    size = float(np.ptp(points[-1], axis=0).max()) or 1.0
    fastest = length(np.diff(points, axis=0)).max(axis=1) / size
    if not _is_calibration_pose(opening, points[0]):
        return int(fastest[0] > max(_LEAST_CUT, _CUT_RATIO * fastest[1:].max()))

    # Each joint is held against its own later speed: arms leaving a T-pose may be no faster than a walker's feet.
    hips = motion.skeleton.roles.hips if motion.skeleton.roles else 0
    steps = length(np.diff(points - points[:, [hips]], axis=0)) / size
    usual = np.percentile(steps[window:], 90, axis=0)
    usual = np.maximum(usual, max(_LEAST_USUAL_SHARE * usual.max(), 1e-4))
    ratios = (steps[:window] / usual).max(axis=1)
    leaps = np.flatnonzero(ratios > _LEAP_RATIO)
    if not len(leaps) or fastest[leaps].sum() < _LEAST_LEAP:
        return 0

    # A leap starts at full speed from a dead hold, where a real move gathers speed.
    first = leaps[0]
    held = ratios[:first].max(initial=0) < _DEAD_HOLD * ratios[first]
    abrupt = ratios[first] > _ABRUPT_START * ratios.max()
    return int(leaps[-1]) + 1 if held and abrupt else 0


def _is_calibration_pose(motion: Motion, pose: Array) -> bool:
    """The first frame, (joints, 3), is the rest pose, or stands with straight legs and both arms held out alike."""
    moving = quat.angle(motion.rotations[0], motion.rotations[-1]) > _LEAST_MOVEMENT
    at_rest = quat.angle(motion.rotations[0], motion.skeleton.rest_rotations) < _AT_REST
    if moving.any() and at_rest[moving].mean() > _REST_POSE_SHARE:
        return True
    roles = motion.skeleton.roles
    if roles is None or not roles.arms:
        return False
    segments = np.array([np.diff(pose[limb.joints], axis=0) for limb in roles.legs + roles.arms])
    straight = angle_between(segments[:, 0], segments[:, 1]).max() < _STRAIGHT_LIMB
    left = unit(pose[roles.arms[0].upper] - pose[roles.arms[1].upper])
    left_arm, right_arm = unit(segments[2:].sum(axis=1))
    held_out = min(left_arm @ left, -right_arm @ left) > _HELD_OUT
    alike = length(cross(left_arm - right_arm, left)) < _MOST_ASYMMETRY
    return bool(straight and held_out and alike)
