"""The sample character resting on something: a stool, the floor, a rail or itself."""

from functools import cache

import numpy as np

from motion_style.core.analysis.bends import hinges
from motion_style.core.clip.posing import with_world
from motion_style.core.maths import quat
from motion_style.core.solve import two_bone

from . import acts, clips, geometry
from .acts import standing
from .geometry import LEFT, UP, at

_PALM = 0.042  # statures beyond the wrist


def with_wrists(motion, left):
    """The left wrist at a place, (3,) or (frames, 3), and the right one at its mirror image."""
    for arm, side in zip(motion.skeleton.roles.arms, (1, -1), strict=True):
        target = np.broadcast_to(left, (len(motion), 3)) * [side, 1, 1]
        motion = two_bone.solve(motion, arm, hinges(motion)[arm], target).motion
    return motion


def with_left_wrist_at(motion, path):
    return two_bone.solve(motion, motion.skeleton.roles.arms[0], -UP, path).motion


def palm(motion, side="L"):
    outward = LEFT if side == "L" else -LEFT
    return at(motion, f"Hand.{side}") + geometry.pointing(
        motion, f"Hand.{side}", _PALM * motion.skeleton.stature * outward
    )


@cache
def seated():
    bends = {"Thigh_L": [-75, 0, 0], "Thigh_R": [-75, 0, 0], "Shin_L": [65, 0, 0], "Shin_R": [65, 0, 0]}
    still = clips.styled(standing(4), **bends, Foot_L=[10, 0, 0], Foot_R=[10, 0, 0])
    return acts.moved(still, UP, at(standing(4), "Foot.L")[0, 2] - at(still, "Foot.L")[0, 2])


@cache
def seated_with_hands_on_thighs():
    hip, knee = at(seated(), "Thigh.L"), at(seated(), "Shin.L")
    motion = with_wrists(seated(), hip + 0.4 * (knee - hip) + [0.01, 0, 0.105])
    for arm, side in zip(motion.skeleton.roles.arms, (-1, 1), strict=True):
        flat = quat.multiply(quat.about(LEFT, np.radians(17)), quat.about(UP, side * np.pi / 2))
        motion = with_world(motion, arm.end, np.tile(flat, (len(motion), 1)))
    return motion


def lying(seconds=3):
    """On the back, whose flesh is 11 cm deep."""
    flat = acts.turned(standing(seconds), "Hips", LEFT, -90)
    return clips.with_hips(flat, lambda path: path * [1, 1, 0] + 0.11 * UP)


def holding_a_rail(drift=0):
    """The body sways, and the left hand follows it by this share."""
    still = standing(4)
    sway = 0.1 * acts.sine(still, 0.7)
    rail = at(still, "UpperArm.L") + np.array([0.05, -0.4, -0.1])
    return with_left_wrist_at(acts.moved(still, LEFT, sway), rail + np.outer(drift * sway, LEFT))
