"""Pinning a part of the body. This only says where; the runner holds it, now and after every later step."""

from dataclasses import dataclass, replace

import numpy as np

from ...clip.anchors import rigid_of
from ...clip.edit import Edit
from ...clip.influence import Influence
from ...clip.motion import Motion
from ...clip.pins import Pin
from ...clip.skeleton import Skeleton
from ...errors import MotionError
from ...notes import Note
from ...settings import moment, setting
from ..base import Context
from ..scope import empty_range_error

_PARTS = {
    "right_hand": "The right hand, at the wrist",
    "left_hand": "The left hand, at the wrist",
    "right_foot": "The right foot, at the ankle",
    "left_foot": "The left foot, at the ankle",
    "head": "The head, at the top of the neck",
    "hips": "The hips",
}


@dataclass(frozen=True)
class Pinning:
    """Hold a hand, a foot, the head or the hips still in the world, or on an object, a bone or another character"""

    part: str = setting("right_hand", label="Body Part", tip="What to hold", choices=_PARTS)
    on: str | None = setting(
        None, clip=True, label="Object", tip="The object or character to hold it on. With none, it stays in the world"
    )
    bone: str | None = setting(
        None, tip="The bone to hold it on: that character's, or else its own. With none, a character's nearest"
    )
    start: float | None = moment("When it takes hold, from the clip's start")
    end: float | None = moment("When it lets go, from the clip's start")
    fade: float = setting(
        0.3, limits=(0, 10), usual=(0, 1), unit="s", tip="How long it takes to get there before, and to leave after"
    )
    snap: bool = setting(False, tip="Put the part on the object's origin or the bone's head, not where it is")
    keep_rotation: bool = setting(True, tip="Hold the way that the part is turned too")


def _frames(motion: Motion, settings: Pinning) -> tuple[int, int]:
    """The first and the last that are held."""
    last_frame = len(motion) - 1
    first = max(round((settings.start or 0) * motion.rate), motion.setup.calibration_frames)
    last = last_frame if settings.end is None else min(round(settings.end * motion.rate), last_frame)
    if first > last:
        raise empty_range_error(motion.duration)
    return first, last


def _moving_with(skeleton: Skeleton, joint: int) -> list[int]:
    """The joints that bringing this one to its place would move too."""
    roles = skeleton.humanoid("Pin")
    limb = next((limb for limb in (*roles.arms, *roles.legs) if limb.end == joint), None)
    return [*skeleton.subtree(limb.upper if limb else joint), *skeleton.subtree(joint)]


def pin(motion: Motion, settings: Pinning, context: Context) -> Edit:
    first, last = _frames(motion, settings)
    start, end = first / motion.rate, last / motion.rate
    first += int(np.argmax(context.frames[first : last + 1]))  # it takes its place from where it first holds most
    made = Pin(settings.part, (start - settings.fade, start, end, end + settings.fade), settings.on or "")
    if context.frames.min() < 1:
        made = replace(made, influence=Influence.through(motion.times, context.frames).text)
    joint = motion.skeleton.humanoid("Pin").by_name().get(settings.part)
    if joint is None:
        raise MotionError(f"This rig has no {made.part_name} that could be found. Name its bone with Correct Rig.")
    anchors = context.anchors
    part = rigid_of(motion, joint, np.array([first]))
    try:
        bone = settings.bone or (
            made.on and anchors.surroundings.nearest_bone(made.on, part.position[0], first / motion.rate)
        )
        made = replace(made, bone=bone)
        anchor = anchors.of(made, motion.skeleton)
    except MotionError as error:  # a replay meets it too, while the user is changing another step
        raise MotionError(f"The Pin step of the {made.part_name} needs changing or removing. {error}") from error
    if settings.snap and made.in_world:
        raise MotionError("Snap needs something to put the part on. Name an object or a bone, or turn Snap off.")
    if anchor.joint in _moving_with(motion.skeleton, joint):
        raise MotionError(
            f"{made.anchor_name} moves with the {made.part_name}, so it cannot hold that. Choose something else."
        )
    grip = anchors.placed(made, motion, np.array([first])).inverse() @ part
    made = replace(
        made,
        position=(0.0, 0.0, 0.0) if settings.snap else tuple(grip.position[0].tolist()),
        rotation=tuple(grip.rotation[0].tolist()) if settings.keep_rotation else None,
    )
    where = "in the world" if made.in_world else f"on {made.anchor_name}"
    note = Note.done(f"Pinned the {made.part_name} {where}, from {start:.2f} s to {end:.2f} s.")
    return Edit(motion, notes=(note,), pins=(made,))
