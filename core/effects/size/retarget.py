"""Putting a clip on another character."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy import joint_map, measurements, root_bone
from ...anatomy.hand.digits import hands
from ...anatomy.hand.fingers import has_finger_animation
from ...anatomy.hand.props import held_props
from ...anatomy.retargeting import retarget_clip, twin_turn
from ...clip.edit import Edit
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.performance import Performance
from ...maths import quat
from ...maths.vectors import HORIZONTAL
from ...notes import Note
from ...settings import setting
from ...solve.constraints import FootLock
from ..base import Context
from ..finger_poses import poses_by_use, with_finger_poses
from ..proposal import Proposal
from . import grounding
from .facing import facing_like

_VISIBLE_STRETCH = 0.02  # of a bone's scale
_VISIBLE_GLANCE = np.radians(2)


@dataclass(frozen=True)
class Retarget:
    """Put this clip on another character, as a new action"""

    character: str = setting("", clip=True, tip="The character to move")
    keep_feet: bool = setting(
        True, label="Keep Feet Planted", tip="Hold the character's feet still where the clip's are"
    )
    facing: str = setting(
        "character",
        tip="Which way the result faces",
        choices={"character": "The way that the character faces", "clip": "The way that the clip does in the world"},
    )
    place: str = setting(
        "clip",
        label="Start",
        tip="Where the result starts",
        choices={
            "clip": "As far from the character's origin as the clip does from its own",
            "character": "Where the character stands at rest",
        },
    )


def _from_where_it_stands(result: Motion) -> Motion:
    hips = result.skeleton.humanoid("Starting in place").hips
    away = placement(result, hips).position[0] - placement(result.at_rest(), hips).position[0]
    return signals.carried(result, np.tile(-away * HORIZONTAL, (len(result), 1)))


def _with_fingers(result: Motion, clip: Motion) -> Motion:
    """Where the clip has none of its own, they suit what the hand does."""
    for side in range(min(len(hands(clip)), len(hands(result)))):
        if any(len(digit.joints) > 1 for digit in hands(result)[side].digits) and not has_finger_animation(clip, side):
            holds_a_prop = any(prop.side == side for prop in held_props(result))
            result = with_finger_poses(result, side, poses_by_use(clip, side, holds_a_prop))
    return result


def _around(clip: Motion, result: Motion, place: str) -> Motion:
    """The clip at its own size on the character's floor, starting as the setting `place` says."""
    shift = result.pivot - clip.pivot
    if place == "character":
        shift[:2] = (signals.body_path(result) - signals.body_path(clip))[0, :2]
    return signals.carried(clip, np.tile(shift, (len(clip), 1))).with_setup(floor=result.setup.floor)


def _left_behind(clip: Motion, character: Motion) -> list[Note]:
    notes = []
    if np.ptp(clip.scales[:, clip.skeleton.bones()], axis=0).max(initial=0) > _VISIBLE_STRETCH:
        notes.append(Note.warning("The bones' stretch was left out. Add that on the character instead."))
    eyes = clip.rotations[:, list(joint_map.eyes(clip.skeleton).values())]
    if quat.angle(eyes, eyes[:1]).max(initial=0) > _VISIBLE_GLANCE and not joint_map.eyes(character.skeleton):
        notes.append(Note.warning("The character has no eye bones, so the eyes' movement was left out."))
    return notes


def retarget(motion: Motion, settings: Retarget, context: Context) -> Edit:
    character = grounding.on_own_floor(context.references[settings.character])
    clip = motion.performance()
    if settings.facing == "character":
        clip = facing_like(clip, character)
    result = retarget_clip(clip, character, "this clip").motion.unmarked()
    notes = (Note.done(f"Put the clip on '{settings.character}'."), *_left_behind(clip, character))
    if not (result.skeleton.roles and clip.skeleton.roles and len(clip) > 1):
        return Edit(result, notes=notes)
    if twin_turn(clip, character) is None:
        result = _with_fingers(result, clip)
    result = grounding.levelled(result, clip, character)
    if settings.place == "character":
        result = _from_where_it_stands(result)
    result = root_bone.travelling_like(result, clip, measurements.leg_length(result) / measurements.leg_length(clip))
    source = Performance.of(clip)
    performance = Performance(result, source.of_another(result), source.seam)
    proposal = Proposal(performance.clip)
    if settings.keep_feet:
        proposal = grounding.grounded(performance.clip, source.clip, character, source.clip_seam)
        proposal = replace(proposal, lock=FootLock(slip_only=True))
    original = None if context.world == "scale" else _around(source.clip, result, settings.place)
    sizing = Edit(result, notes=notes)
    return replace(proposal, performance=performance, sizing=sizing, source=source.clip, original=original)
