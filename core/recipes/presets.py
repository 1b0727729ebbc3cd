"""Presets: recipes with a name, which is that of their file. Some are shipped, and the rest are the user's."""

import math
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import MotionError, UsageError, suggestion
from ..formats.rows import write_json
from . import membership, recipe, stack
from .step import Step

SHIPPED = Path(__file__).resolve().parents[2] / "presets"
PICTURES = SHIPPED / "pictures"  # which scripts/preset_pictures.py renders
_MAX_AMOUNT = 3
_MAX_NAME_BYTES = 120
_BAD_FILE_NAME = re.compile(
    r'[\\/:*?"<>|\x00-\x1f\ud800-\udfff]'  # characters that some system forbids
    r"|^[. ]|[. ]$"
    r"|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)",  # Windows' devices
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Preset:
    path: Path
    steps: tuple[Step, ...]
    description: str
    duplicate: bool  # as a recipe's
    kind: str

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def shipped(self) -> bool:
        return self.path.parent == SHIPPED

    def applied(self, **settings: Any) -> list[Step]:
        """Its steps as one box, with these settings of a preset."""
        members = tuple(step.with_preset({"name": self.name}) for step in self.steps)
        return stack.flat([stack.Box(0, members).changed(settings)]) if members else []

    def by_amount(self, amount: float, **settings: Any) -> list[Step]:
        """An amount of 0 gives no steps."""
        if not (math.isfinite(amount) and 0 <= amount <= _MAX_AMOUNT):
            raise UsageError(f"The amount must be from 0 to {_MAX_AMOUNT}, not {amount:g}.")
        return self.applied(amount=amount, **settings) if amount else []


def folder() -> Path:
    """Outside the add-on and outside Blender's folders, so that every version and the command line share it."""
    if chosen := os.environ.get("MOTION_STYLE_PRESETS"):
        return Path(chosen).absolute()
    usual = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}.get(sys.platform, ".config")
    variable = "APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME"
    configuration = os.environ.get(variable) or Path.home() / usual
    return Path(configuration, "motion-style", "presets")


def _files() -> dict[str, Path]:
    """By lower-case name. The user's own wins, should a later release ship one of the same name."""
    paths = sorted(SHIPPED.glob("*.json")) + sorted(folder().glob("*.json"))
    return {path.stem.casefold(): path for path in paths if not path.name.startswith(".")}


def stamp() -> tuple[tuple[Path, int], ...]:
    """Changes when the library does."""
    return tuple((path, path.lstat().st_mtime_ns) for path in _files().values())


def _on_their_own(steps: Sequence[Step]) -> list[Step]:
    """Steps that no longer belong to the presets that they came from."""
    return [replace(step.as_run(()), muted=step.skipped, preset=None, cut_off=()) for step in steps]


def _read(path: Path, within: tuple[Path, ...] = ()) -> Preset:
    """`within` are the presets that name this one."""
    if path in within:
        raise UsageError(f"The preset '{path.stem}' holds itself. Take that step out.")
    found = recipe.read(path, partial(steps_of, within=(*within, path)))
    steps, description, duplicate, _, kind = recipe.without_rules(found, path)
    return Preset(path, tuple(_on_their_own(steps)), description, duplicate, kind)


def steps_of(effect: str, values: Mapping[str, Any], within: tuple[Path, ...] = ()) -> list[Step]:
    """The step of an effect, or the steps of a preset as they are in the library now."""
    if effect != membership.NAME:
        return [Step.of(effect, values)]
    if not values.get("name") or not isinstance(values["name"], str):
        raise UsageError('Say which preset, as in "preset name=Sad amount=0.4".')
    settings = {key: value for key, value in values.items() if key != "name"}
    return _read(_path_of(values["name"]), within).applied(**settings)


def library() -> tuple[list[Preset], list[str]]:
    """The presets that can be read, and a sentence for each that cannot."""
    found = []
    problems = []
    for path in _files().values():
        try:
            found.append(_read(path))
        except MotionError as error:
            problems.append(f"Skipped the preset '{path.stem}'. {error}")
    return found, problems


def _path_of(name: str) -> Path:
    known = _files()
    if name.casefold() not in known:
        names = [path.stem for path in known.values()]
        raise UsageError(f"There is no preset '{name}'. {suggestion(name, names)}")
    return known[name.casefold()]


def find(name: str) -> Preset:
    return _read(_path_of(name))


def kind_named(name: str) -> str:
    """Empty if it states none, or is no longer in the library."""
    with suppress(MotionError):
        return find(name).kind
    return ""


def _users_file(name: str) -> Path:
    path = _path_of(name)
    if path.parent == SHIPPED:
        raise UsageError(f"'{path.stem}' comes with Motion Style and stays as it is. Save your own under another name.")
    return path


def _place_for(name: str, replace: bool = False) -> Path:
    if not name or _BAD_FILE_NAME.search(name) or len(name.encode()) > _MAX_NAME_BYTES:
        raise UsageError(f"{name!r} cannot name a preset. Use a short name of letters, digits and spaces.")
    known = _files().get(name.casefold())
    if known is None:
        return folder() / f"{name}.json"
    taken = _users_file(name)
    if not replace:
        raise UsageError(f"There is a preset '{taken.stem}' already. Choose another name, or delete that one first.")
    return taken


def _write(path: Path, steps: Sequence[Step], description: str, duplicate: bool, kind: str) -> Path:
    data = recipe.to_data(_on_their_own(steps))
    if description:
        data["description"] = description
    if kind:
        data["kind"] = kind
    if duplicate:
        data["duplicate"] = True
    write_json(path, data)
    return path


def save(
    name: str,
    steps: Sequence[Step],
    description: str = "",
    replace: bool = False,
    duplicate: bool = False,
    kind: str = "",
) -> Path:
    if not steps:
        raise MotionError("There are no steps to save. Apply some first.")
    return _write(_place_for(name, replace), steps, description, duplicate, kind)


def import_file(path: Path) -> Path:
    preset = _read(path)
    return save(preset.name, preset.steps, preset.description, duplicate=preset.duplicate, kind=preset.kind)


def export_file(name: str, path: Path) -> Path:
    preset = find(name)
    if path.suffix.lower() != ".json":
        raise UsageError(f"A preset is JSON, so '{path.name}' must end in .json.")
    return _write(path, preset.steps, preset.description, preset.duplicate, preset.kind)


def rename(name: str, new_name: str) -> Path:
    old = _users_file(name)
    only_case_differs = new_name.casefold() == name.casefold()
    new = old.with_stem(new_name) if only_case_differs else _place_for(new_name)
    try:
        return old.rename(new)
    except OSError as error:
        raise MotionError(f"{old} cannot be renamed ({error.strerror}). Check the folder's permissions.") from None


def delete(name: str) -> None:
    try:
        _users_file(name).unlink()
    except OSError as error:
        raise MotionError(f"'{name}' cannot be deleted ({error.strerror}). Check the folder's permissions.") from None
