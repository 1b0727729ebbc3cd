"""Finger poses for any hand whose digits are known. They were set by eye on Unreal, Mixamo and VRM hands."""

from dataclasses import dataclass

import numpy as np

from ...clip.motion import Motion
from ...maths import quat
from ...maths.vectors import Array, X, Y, Z, unit
from ..standard_pose import t_pose
from .digits import PHALANGES, Digit, hands
from .fingers import palm_turn, straightened


@dataclass(frozen=True)
class _Pose:
    """Of a left hand that lies along X with its palm down, and its thumb towards -Y."""

    index: tuple[float, float, float]  # degrees of bend at each joint
    middle: tuple[float, float, float]
    little: tuple[float, float, float]
    spread: float  # degrees between neighbours
    thumb: tuple[tuple[float, float, float], ...]  # the direction of each bone


_TUCKED_THUMB = ((0.78, -0.28, -0.56), (0.76, 0.36, -0.54), (0.35, 0.92, -0.15))
POSES = {
    "relaxed": _Pose(
        (14, 22, 10), (19, 30, 14), (26, 38, 18), 2.5, ((0.72, -0.48, -0.5), (0.85, -0.28, -0.45), (0.9, -0.08, -0.43))
    ),
    "open": _Pose((0, 3, 2), (0, 3, 2), (0, 4, 3), 7, ((0.62, -0.72, -0.3), (0.64, -0.75, -0.17), (0.6, -0.8, -0.05))),
    "fist": _Pose((84, 100, 58), (87, 100, 58), (92, 98, 58), -1, _TUCKED_THUMB),
    "grip": _Pose(
        (48, 66, 38), (56, 72, 40), (68, 72, 40), 0, ((0.66, -0.3, -0.69), (0.75, 0.1, -0.65), (0.8, 0.52, -0.28))
    ),
    "point": _Pose((3, 4, 2), (80, 98, 55), (90, 96, 55), 0, _TUCKED_THUMB),
}
# Where along three bones each of a digit's lies, by how many it has.
_AT = {3: (0.0, 1.0, 2.0), 2: (0.0, 1.3), 1: (0.4,)}


def _turns(pose: _Pose, digit: Digit, is_thumb: bool) -> Array:
    """From straight along X to the pose, for each of the digit's bones, (bones, 4)."""

    def at_its_bones(values: Array) -> Array:
        return np.asarray(np.interp(_AT[len(digit.joints)], range(PHALANGES), values))

    if is_thumb:
        return quat.between(X, unit(np.column_stack([at_its_bones(axis) for axis in np.transpose(pose.thumb)])))
    bends = [np.interp(digit.place, [0, 1, 3], own) for own in zip(pose.index, pose.middle, pose.little, strict=True)]
    spread = quat.about(Z, np.radians(pose.spread * (digit.place - 1)))
    return quat.multiply(spread, quat.about(Y, np.radians(at_its_bones(np.cumsum(bends)))))


def finger_rotations(motion: Motion, side: int, name: str) -> dict[int, Array]:
    """The local rotation, (4,), of each joint of one hand's digits in one of the POSES."""
    hand, flat, sign = hands(motion)[side], palm_turn(motion, side), 1 - 2 * side
    world = quat.multiply(flat, t_pose(motion).rotations)
    for digit in hand.digits:
        turns = _turns(POSES[name], digit, digit is hand.thumb) * [1, 1, sign, sign]
        world[digit.joints] = quat.multiply(turns, np.array(straightened(motion, digit, flat, sign * X)))
    joints = [joint for digit in hand.digits for joint in digit.joints]
    return {joint: quat.relative(world[motion.skeleton.parents[joint]], world[joint]) for joint in joints}
