"""Putting a clip on another character."""

from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...anatomy import helper_bones, measurements, root_bone
from ...anatomy.conform import conform
from ...clip import cycles
from ...clip.edit import Edit
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...contact.feet import find_contacts
from ...maths.vectors import HORIZONTAL
from ...notes import Note
from ...settings import setting
from ...solve.constraints import Constraints, Footing
from ..base import Context
from ..keeping import solved
from ..looping import in_a_loop
from . import grounding
from .facing import facing_like
from .leg_room import with_room_for_legs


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


def retarget(motion: Motion, settings: Retarget, context: Context) -> Edit:
    character = grounding.on_own_floor(context.references[settings.character])
    clip = motion.performance()
    if settings.facing == "character":
        clip = facing_like(clip, character)
    result = conform(clip, character, "this clip").motion.unmarked()
    if result.skeleton.roles and clip.skeleton.roles:
        seam = cycles.seam(clip)
        contacts = find_contacts(clip)
        result = grounding.levelled(result, clip, character)
        if settings.keep_feet:
            result = in_a_loop(result, seam, lambda shown: Edit(with_room_for_legs(shown, clip))).motion
            # Planting goes by the joints, so the soles' heights are settled after it.
            result = solved(clip, result, Constraints(contacts, Footing(), whole=False), seam)
            result = grounding.grounded(result, clip, character, seam)
        result = solved(clip, result, Constraints(contacts), seam)
        if settings.place == "character":
            result = _from_where_it_stands(result)
        result = root_bone.travelling_like(
            result, clip, measurements.leg_length(result) / measurements.leg_length(clip)
        )
        result = helper_bones.following(character, result, np.full(len(result), character.setup.lead))
    return Edit(result, notes=(Note.done(f"Put the clip on '{settings.character}'."),))
