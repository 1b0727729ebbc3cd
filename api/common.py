"""What the public functions share."""

import os
from pathlib import Path
from typing import TypeAlias

import bpy

from ..bridge.data.results import Result
from ..bridge.edit.live import adjusting
from ..bridge.preview import previews
from ..bridge.rig import characters
from ..core.errors import UsageError, suggestion

FilePath: TypeAlias = str | os.PathLike[str]


def full_path(path: FilePath) -> Path:
    return Path(bpy.path.abspath(os.fspath(path))).expanduser().absolute()


def choice(what: str, value: str, known: list[str]) -> str:
    if value.lower() not in known:
        raise UsageError(f"There is no {what} '{value}'. {suggestion(value, known)}")
    return value.lower()


def after_change(result: Result, fit_range: bool = False) -> Result:
    if fit_range:
        adjusting.fit_range(result.rig)
    previews.update(result.rig)
    return Result(result.rig, (*result.note_data, *characters.rest_position_note(result.rig)))
