"""What a change to the scene hands back."""

from dataclasses import dataclass

from bpy.types import Object

from ...core.notes import Note, texts


@dataclass(frozen=True)
class Result:
    rig: Object  # the character that was changed: the copy, if one was asked for
    note_data: tuple[Note, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(texts(self.note_data))
