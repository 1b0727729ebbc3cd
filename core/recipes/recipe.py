"""Recipes: a versioned list of steps, as JSON."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..effects.catalogue import EFFECTS
from ..errors import MotionError, UsageError, suggestion
from ..formats.text import read_text
from ..settings import Setting
from . import membership
from .step import Step

VERSION = 2
_KEYS = ("version", "description", "duplicate", "steps")

# From an effect's name and its settings to steps. A preset gives several.
Expand: TypeAlias = Callable[[str, Mapping[str, Any]], list[Step]]


class Recipe(NamedTuple):
    steps: list[Step]
    description: str = ""
    duplicate: bool = False  # in a scene, it changes a copy of the character unless it is given another output


def _one_step(name: str, values: Mapping[str, Any]) -> list[Step]:
    return [Step.of(name, values)]


def to_data(steps: Iterable[Step]) -> dict[str, Any]:
    return {"version": VERSION, "steps": [{"effect": step.effect.name, **step.values()} for step in steps]}


def _in_a_scaled_world(step: Mapping[str, Any]) -> Mapping[str, Any]:
    effect = step["effect"]
    if effect != membership.NAME and not (effect in EFFECTS and EFFECTS[effect].world):
        return step
    return {"world": "scale", **step}


def _migrated(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """In version 1 the world always went with the body, and mode=duplicate asked for a copy of the character."""
    if data["version"] > 1:
        return {"duplicate": False, **data}
    asking = [step for step in data["steps"] if str(step.get("mode")).lower() == "duplicate"]
    steps = [_in_a_scaled_world({**step, "mode": "character"} if step in asking else step) for step in data["steps"]]
    return {"duplicate": any(not step.get("muted") for step in asking), **data, "steps": steps}


def parse(data: Any, expand: Expand = _one_step) -> Recipe:
    if not isinstance(data, Mapping) or not isinstance(data.get("steps"), list):
        raise UsageError('A recipe looks like {"version": 2, "steps": [{"effect": "scale", "height": 1.22}]}.')
    for key in data:
        if key not in _KEYS:
            raise UsageError(f"A recipe has no key '{key}'. {suggestion(str(key), _KEYS)}")
    version = data.get("version")
    if type(version) is not int or version < 1:
        raise UsageError(f'The recipe does not say its version. Add "version": {VERSION}.')
    if version > VERSION:
        raise UsageError(f"The recipe has version {version}, newer than this Motion Style reads. Update Motion Style.")
    for number, step in enumerate(data["steps"], 1):
        if not isinstance(step, Mapping) or not isinstance(step.get("effect"), str):
            raise UsageError(f'Step {number} of the recipe names no effect. Add one, such as "effect": "scale".')
    data = _migrated(data)
    steps = []
    for step in data["steps"]:
        steps += expand(step["effect"], {key: value for key, value in step.items() if key != "effect"})
    duplicate = Setting("duplicate", bool, False, False, "").parse(data["duplicate"])
    return Recipe(steps, str(data.get("description", "")), duplicate)


def from_data(data: Any, expand: Expand = _one_step) -> list[Step]:
    return parse(data, expand).steps


def read(path: Path, expand: Expand = _one_step) -> Recipe:
    try:
        found = parse(json.loads(read_text(path)), expand)
        return found._replace(steps=[step.relative_to(path.parent) for step in found.steps])
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The recipe {path.name} is not valid JSON ({error}). Mend it in a text editor.") from None
    except MotionError as error:
        raise UsageError(f"{path.name}: {error}") from None


def load(path: Path, expand: Expand = _one_step) -> list[Step]:
    return read(path, expand).steps
