"""Digests of all that a result is made from. They go by what files hold, and not by where those lie."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from ..core import version
from ..core.formats import asset_files, files
from ..core.formats.disk import overwriting
from ..core.formats.files import split_reference
from ..core.recipes.step import Step
from . import quiet
from .tasks import Task

# What a task says apart from these decides its result.
_NOT_IN_THE_RESULT = ("output", "skip_existing", "measure", "events", "recorded", "overwrite", "own_events")


def of_file(path: Path) -> str | None:
    """None for what is no file, or cannot be read."""
    if not os.path.isfile(path):
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _side_files(path: Path) -> list[Path]:
    if files.kind(path) == ".blend":
        with quiet.blender():
            from . import headless

            return headless.files_used_by(path)
    return asset_files.outside_files(path) or overwriting.companions(path)


def _with_side_files(path: Path) -> list[str | None]:
    return [of_file(file) for file in (path, *_side_files(path))]


def _of_reference(name: str) -> object:
    """One that is no file is something in the input, and goes by its name."""
    place, action = split_reference(name)
    return [_with_side_files(Path(place)), action] if os.path.isfile(place) else name


def _of_step(step: Step) -> dict[str, Any]:
    references = {name: _of_reference(name) for name in (*step.references(), *step.named_sources())}

    def by_content(value: object) -> object:
        if isinstance(value, list | tuple):
            return [by_content(item) for item in value]
        return references.get(value, value) if isinstance(value, str) else value

    return {"effect": step.effect.name} | {name: by_content(value) for name, value in step.values().items()}


def of_task(task: Task) -> str:
    """Equal for the same input, steps and options in the same release."""
    given = task.given
    data = {name: value for name, value in task.to_data().items() if name not in _NOT_IN_THE_RESULT}
    data["given"]["path"] = [given.path.name, *_with_side_files(given.path)]  # a clip may be named after its file
    data["given"]["known"]["marker_map"] = given.known.marker_map and of_file(Path(given.known.marker_map))
    data |= {
        "steps": [_of_step(step) for step in task.steps],
        "rules": [rule.to_data() | {"steps": [_of_step(step) for step in rule.steps]} for rule in task.rules],
        "gathered": [[own.path.name, *_with_side_files(own.path)] for own in task.inputs[1:]],
        "character": task.character and _of_reference(task.character),
        "release": version.NUMBER,
    }
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
