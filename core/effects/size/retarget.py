"""Putting a clip on another character."""

from dataclasses import dataclass

from ...analysis.contacts import find_contacts
from ...anatomy.conform import conform
from ...clip import cycles
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...notes import Note
from ...settings import setting
from .. import scope
from ..base import Context


@dataclass(frozen=True)
class Retarget:
    """Put this clip on another character, as a new action"""

    character: str = setting("", clip=True, tip="The character to move")
    keep_feet: bool = setting(
        True, label="Keep Feet Planted", tip="Hold the character's feet still where the clip's are"
    )


def retarget(motion: Motion, settings: Retarget, context: Context) -> Edit:
    character = context.references[settings.character]
    clip = motion.performance()
    result = conform(clip, character, "this clip").motion.unmarked()
    if settings.keep_feet and result.skeleton.roles and clip.skeleton.roles:
        result = scope.planted(result, find_contacts(clip), cycles.seam(motion))
    return Edit(result, notes=(Note.done(f"Put the clip on '{settings.character}'."),))
