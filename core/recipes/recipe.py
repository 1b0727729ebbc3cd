"""Recipes: a versioned list of steps, as JSON."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import MotionError, UsageError, suggestion
from ..formats.text import read_text
from .step import Step

VERSION = 1
_KEYS = ("version", "description", "steps")

# From an effect's name and its settings to steps. A preset gives several.
Expand: TypeAlias = Callable[[str, Mapping[str, Any]], list[Step]]


def _one_step(name: str, values: Mapping[str, Any]) -> list[Step]:
    return [Step.of(name, values)]


def to_data(steps: Iterable[Step]) -> dict[str, Any]:
    return {"version": VERSION, "steps": [{"effect": step.effect.name, **step.values()} for step in steps]}


def from_data(data: Any, expand: Expand = _one_step) -> list[Step]:
    if not isinstance(data, Mapping) or not isinstance(data.get("steps"), list):
        raise UsageError('A recipe looks like {"version": 1, "steps": [{"effect": "scale", "height": 1.22}]}.')
    for key in data:
        if key not in _KEYS:
            raise UsageError(f"A recipe has no key '{key}'. {suggestion(str(key), _KEYS)}")
    version = data.get("version")
    if type(version) is not int or version < 1:
        raise UsageError(f'The recipe does not say its version. Add "version": {VERSION}.')
    if version > VERSION:
        raise UsageError(f"The recipe has version {version}, newer than this Motion Style reads. Update Motion Style.")
    steps = []
    for number, step in enumerate(data["steps"], 1):
        if not isinstance(step, Mapping) or not isinstance(step.get("effect"), str):
            raise UsageError(f'Step {number} of the recipe names no effect. Add one, such as "effect": "scale".')
        steps += expand(step["effect"], {key: value for key, value in step.items() if key != "effect"})
    return steps


def load(path: Path, expand: Expand = _one_step) -> list[Step]:
    return load_described(path, expand)[0]


def load_described(path: Path, expand: Expand = _one_step) -> tuple[list[Step], str]:
    try:
        data = json.loads(read_text(path))
        return [step.relative_to(path.parent) for step in from_data(data, expand)], str(data.get("description", ""))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The recipe {path.name} is not valid JSON ({error}). Mend it in a text editor.") from None
    except MotionError as error:
        raise UsageError(f"{path.name}: {error}") from None
