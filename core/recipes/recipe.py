"""Recipes: a versioned list of steps, as JSON."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..effects.catalogue import EFFECTS
from ..errors import MotionError, UsageError, suggestion
from ..formats.text import read_text
from ..settings import Setting
from . import membership
from .rules import Rule
from .step import Step

VERSION = 2
_KEYS = ("version", "kind", "description", "duplicate", "steps", "rules")

# From an effect's name and its settings to steps. A preset gives several.
Expand: TypeAlias = Callable[[str, Mapping[str, Any]], list[Step]]


class Recipe(NamedTuple):
    steps: list[Step]
    description: str = ""
    duplicate: bool = False  # in a scene, it changes a copy of the character unless it is given another output
    rules: tuple[Rule, ...] = ()
    kind: str = ""  # of a preset. A click on one takes the place of another of its kind


def _one_step(name: str, values: Mapping[str, Any]) -> list[Step]:
    return [Step.of(name, values)]


def to_data(steps: Iterable[Step], rules: Sequence[Rule] = ()) -> dict[str, Any]:
    data = {"version": VERSION, "steps": [{"effect": step.effect.name, **step.values()} for step in steps]}
    return data | {"rules": [rule.to_data() for rule in rules]} if rules else data


def _in_a_scaled_world(step: Mapping[str, Any]) -> Mapping[str, Any]:
    effect = step["effect"]
    if effect != membership.NAME and not (effect in EFFECTS and EFFECTS[effect].world):
        return step
    if effect == "transfer_style":  # which took one clip on each side, whatever commas its name had
        step = {
            **step,
            **{key: [step[key]] for key in ("neutral", "styled") if step.get(key) and isinstance(step[key], str)},
        }
    return {"world": "scale", **step}


def _migrated(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """In version 1 the world always went with the body, and mode=duplicate asked for a copy of the character."""
    if data["version"] > 1:
        return {"duplicate": False, **data}
    asking = [step for step in data["steps"] if str(step.get("mode")).lower() == "duplicate"]
    steps = [_in_a_scaled_world({**step, "mode": "character"} if step in asking else step) for step in data["steps"]]
    return {"duplicate": any(not step.get("muted") for step in asking), **data, "steps": steps}


def _check_steps(steps: Any) -> None:
    for number, step in enumerate(steps if isinstance(steps, list) else [None], 1):
        if not isinstance(step, Mapping) or not isinstance(step.get("effect"), str):
            raise UsageError(f'Step {number} of the recipe names no effect. Add one, such as "effect": "scale".')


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
    _check_steps(data["steps"])
    data = _migrated(data)

    def expanded(steps: Any) -> list[Step]:
        _check_steps(steps)
        return [own for step in steps for own in expand(step["effect"], {k: step[k] for k in step if k != "effect"})]

    if not isinstance(rules := data.get("rules", []), list):
        raise UsageError('The rules are a list, such as [{"actions": "*Attack*", "keep_timing": true}].')
    duplicate = Setting("duplicate", bool, False, False, "").parse(data["duplicate"])
    parsed_rules = tuple(Rule.parse(rule, expanded) for rule in rules)
    return Recipe(
        expanded(data["steps"]),
        str(data.get("description", "")),
        duplicate,
        parsed_rules,
        str(data.get("kind", "")).lower(),
    )


def from_data(data: Any, expand: Expand = _one_step) -> list[Step]:
    return parse(data, expand).steps


def read(path: Path, expand: Expand = _one_step) -> Recipe:
    try:
        found = parse(json.loads(read_text(path)), expand)
        rules = [replace(own, steps=tuple(step.relative_to(path.parent) for step in own.steps)) for own in found.rules]
        return found._replace(steps=[step.relative_to(path.parent) for step in found.steps], rules=tuple(rules))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The recipe {path.name} is not valid JSON ({error}). Mend it in a text editor.") from None
    except MotionError as error:
        raise UsageError(f"{path.name}: {error}") from None


def load(path: Path, expand: Expand = _one_step) -> list[Step]:
    """For where there is no set of clips."""
    return without_rules(read(path, expand), path).steps


def without_rules(found: Recipe, path: Path) -> Recipe:
    if found.rules:
        raise UsageError(f"{path.name} has rules for some clips, so it works only as a recipe in apply. Remove them.")
    return found
