"""The sample character with its hands in use, and measures of that which go by bone names."""

from dataclasses import replace
from functools import cache

import numpy as np

from motion_style.core.analysis.bends import hinges
from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.clip.kinematics import placement
from motion_style.core.clip.motion import unit_scales
from motion_style.core.maths import quat
from motion_style.core.solve import two_bone

from . import acts
from .geometry import AHEAD, LEFT, UP, at, norm, pointing


def with_wrist_at(motion, side, path, rotation=None):
    arm = motion.skeleton.roles.arms["LR".index(side)]
    return two_bone.solve(motion, arm, hinges(acts.walk())[arm], path, rotation).motion


def on_bone(motion, bone, offset):
    return at(motion, bone) + pointing(motion, bone, np.array(offset, float))


def _fist_forward(side, carrier):
    """Thumb up, fingers ahead."""
    outward = LEFT if side == "L" else -LEFT
    return quat.multiply(carrier, quat.aligning(outward, AHEAD, AHEAD, UP))


def from_chest(motion, **offsets):
    chest = placement(motion, motion.skeleton.index("Chest")).rotation
    for side, offset in offsets.items():
        path = at(motion, "Chest") + quat.rotate(chest, np.array(offset, float))
        motion = with_wrist_at(motion, side, path, _fist_forward(side, chest))
    return motion


@cache
def rifle():
    """A walk with the hands 24 cm apart, low in front."""
    return from_chest(acts.walk(3), L=[0.06, -0.36, -0.04], R=[-0.1, -0.2, -0.12])


@cache
def mop():
    """Both hands push and pull, and the left slides along the handle."""
    still = acts.standing(4)
    push, slide = (size * acts.sine(still, hz)[:, None] for size, hz in ((0.13, 0.9), (0.04, 0.45)))
    handle = np.array([0.35, -0.6, -0.72])
    right = [-0.08, -0.2, 0.12] + push * [0.5, -0.85, 0]
    return from_chest(still, L=right + (0.27 + slide) * handle, R=right)


def _going(clip, side, goal, share):
    wrist = at(clip, f"Hand.{side}")
    return with_wrist_at(
        clip, side, wrist + share[:, None] * (goal - wrist) + np.outer(0.2 * np.sin(np.pi * share), AHEAD)
    )


@cache
def drinking():
    """The right hand is at the mouth from the first second to the third."""
    still = acts.standing(4)
    share = acts.ramp(still, 0.2, 1) - acts.ramp(still, 3, 3.8)
    return _going(still, "R", on_bone(still, "Head", [-0.08, -0.22, -0.07]), share)


@cache
def guard(seconds=3):
    return from_chest(acts.standing(seconds), L=[0.12, -0.26, 0.24], R=[-0.12, -0.22, 0.24])


@cache
def punch():
    """With the left, whose arm is longest at frame 36."""
    clip = guard()
    share = (acts.ramp(clip, 0.95, 1.2) - acts.ramp(clip, 1.25, 1.7))[:, None]
    wrist = at(clip, "Hand.L")
    return with_wrist_at(clip, "L", wrist + share * (on_bone(clip, "Chest", [0.085, -0.53, 0.22]) - wrist))


@cache
def aiming():
    return from_chest(acts.standing(2), R=[-0.12, -0.5, 0.18])


@cache
def aiming_a_rifle():
    return from_chest(acts.walk(3), L=[-0.06, -0.48, 0.14], R=[-0.1, -0.24, 0.14])


@cache
def box():
    return from_chest(acts.walk(3), L=[0.22, -0.28, -0.1], R=[-0.22, -0.28, -0.1])


@cache
def saluting():
    """What the right fist holds points up, 12 cm before the middle of the head."""
    clip = from_chest(acts.standing(1), R=[0, -0.27, -0.02])
    return with_wrist_at(clip, "R", at(clip, "Hand.R"), _fist_forward("R", quat.about(LEFT, np.radians(-26))))


@cache
def clapping():
    still = acts.standing(4)
    apart = np.outer(0.15 + 0.1 * acts.sine(still, 2), LEFT)
    return from_chest(still, L=0.3 * AHEAD + apart, R=0.3 * AHEAD - apart)


def palm(motion, side):
    return on_bone(motion, f"Hand.{side}", 0.043 * motion.skeleton.stature * (LEFT if side == "L" else -LEFT))


def seen_from(motion, bone, points):
    return np.column_stack(
        [((points - at(motion, bone)) * pointing(motion, bone, axis)).sum(axis=1) for axis in np.eye(3)]
    )


def grip(motion):
    """The left palm from the right one, in the right hand's axes, (frames, 3)."""
    return seen_from(motion, "Hand.R", palm(motion, "L")) - seen_from(motion, "Hand.R", palm(motion, "R"))


def degrees_between(first, second):
    return np.degrees(np.arccos(((first * second).sum(axis=-1) / norm(first) / norm(second)).clip(-1, 1)))


def with_bones(motion, **bones):
    """With still bones, each given as its parent's name and its offset."""
    old, frames = motion.skeleton, len(motion)
    parents, offsets = zip(*bones.values(), strict=True)
    names = old.names + tuple(bones)
    skeleton = replace(
        old,
        names=names,
        parents=old.parents + tuple(-1 if parent is None else names.index(parent) for parent in parents),
        rest_rotations=np.vstack([old.rest_rotations, quat.identity(len(bones))]),
        rest_translations=np.vstack([old.rest_translations, offsets]),
        tips=np.vstack([old.tips, np.zeros((len(bones), 3))]),
    )
    longer = replace(
        motion,
        skeleton=skeleton,
        rotations=np.hstack([motion.rotations, quat.identity(frames, len(bones))]),
        translations=np.hstack([motion.translations, np.tile(offsets, (frames, 1, 1))]),
        scales=unit_scales(frames, len(skeleton)),
    )
    return recognise(longer, Corrections())
