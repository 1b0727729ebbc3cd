"""Putting a clip on another character."""

from dataclasses import dataclass

from ...analysis.contacts import find_contacts
from ...anatomy.conform import conform
from ...clip import cycles
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...notes import Note
from ...settings import setting
from ...solve.rules import Footing, Rules
from ..base import Context
from ..keeping import solved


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
    if result.skeleton.roles and clip.skeleton.roles:
        rules = Rules(find_contacts(clip), Footing() if settings.keep_feet else None)
        result = solved(clip, result, rules, cycles.seam(clip))
    return Edit(result, notes=(Note.done(f"Put the clip on '{settings.character}'."),))
