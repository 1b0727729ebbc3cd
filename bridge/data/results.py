"""What a change to the scene hands back."""

from dataclasses import dataclass

from bpy.types import Object


@dataclass(frozen=True)
class Result:
    rig: Object  # the character that was changed: the copy, if one was asked for
    notes: tuple[str, ...]
