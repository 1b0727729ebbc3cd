"""Reading a study's TOML file: which clips are shown under which conditions."""

import glob
import hashlib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from ..errors import MotionError, UsageError, suggestion
from ..formats import files
from ..formats.text import read_text
from ..recipes import presets, recipe
from ..recipes.step import Step, words_of
from ..settings import build, describe, setting
from .dots import Display

VERSION = 1


@dataclass(frozen=True)
class Plan:
    version: int = setting(VERSION, limits=(1, 1000), tip="Of the format")
    seed: int = setting(0, limits=(0, 2**31), tip="Decides the blind names, the orders and every control")
    folder: str = setting(".", tip="Where the clips are, from the study's file")
    lists: int = setting(1, limits=(1, 1000), tip="How many trial lists")
    actors_per_list: int | None = setting(
        None, limits=(1, 1000), tip="How many of each condition's actors a list shows. All, if left out"
    )


@dataclass(frozen=True)
class Condition:
    name: str = setting("", tip="What the tables call it")
    clips: tuple[str, ...] = setting((), tip="Files. * matches anything, and {actor} and {action} are filled in")
    actors: tuple[str, ...] = setting((), tip="What fills {actor}")
    answer: str | None = setting(
        None, tip="The right answer, where there is one", choices={"adult": "Adult", "child": "Child"}
    )
    preset: str | None = setting(None, tip="A preset to apply")
    recipe: str | None = setting(None, tip="A recipe's file to apply")


@dataclass(frozen=True)
class Stimulus:
    name: str  # blind
    condition: Condition
    actor: str
    action: str
    clip: Path
    steps: tuple[Step, ...]
    display: Display


@dataclass(frozen=True)
class Study:
    plan: Plan
    folder: Path
    stimuli: tuple[Stimulus, ...]
    described_in: tuple[Path, ...]  # its own file, and its recipes and presets


def _checked(table: object, place: str, *known: str | type) -> Mapping[str, Any]:
    """`known` are keys, and settings classes whose settings are keys."""
    names = [name for each in known for name in ([each] if isinstance(each, str) else describe(each))]
    if not isinstance(table, Mapping):
        raise UsageError(f"{place} must be a table of keys and values.")
    for key in table:
        if key not in names:
            raise UsageError(f"{place} has no key '{key}'. {suggestion(key, names)}")
    return table


def _display(values: Mapping[str, Any]) -> Display:
    display = build(Display, {**values, "dots": str(values.get("dots", Display.dots))})
    if len(display.size) != 2 or any(side % 2 for side in display.size):
        raise UsageError("'size' must be a width and a height in even numbers, such as [480, 480].")
    return display


def _recipe_files(condition: Condition, home: Path) -> list[Path]:
    """In the order they are applied."""
    found = []
    if condition.preset:
        found.append(presets.find(condition.preset).path)
    if condition.recipe:
        found.append(home / condition.recipe)
    return found


def _steps(recipe_files: list[Path], given: object, home: Path) -> tuple[Step, ...]:
    steps = [step for path in recipe_files for step in recipe.load(path, presets.steps_of)]
    for step in given if isinstance(given, list) else [given]:
        if isinstance(step, str):
            steps += presets.steps_of(*words_of(step))
        else:
            steps += recipe.from_data({"version": recipe.VERSION, "steps": [step]}, presets.steps_of)
    return tuple(step.relative_to(home) for step in steps)


def _matches(pattern: str, actor: str, action_word: str | None, folder: Path) -> list[Path]:
    """One file if the pattern is filled with an action's word, and else at least one."""
    if os.path.isfile(folder / pattern):
        return [folder / pattern]
    filled = pattern.replace("{actor}", glob.escape(actor)).replace("{action}", glob.escape(action_word or ""))
    filled = os.path.expanduser(filled)
    paths = [folder / name for name in sorted(glob.glob(filled, root_dir=folder))]
    if not paths or (action_word is not None and len(paths) > 1):
        raise MotionError(
            f"'{filled}' matches {len(paths)} files in {folder}, where it should match one. Check "
            "the pattern and the folder."
        )
    return paths


def _clips(condition: Condition, actions: Mapping[str, str], folder: Path) -> list[tuple[str, str, Path]]:
    """Actor, action and file."""
    found = []
    for pattern in condition.clips:
        for word, values in (("actor", condition.actors), ("action", actions)):
            if f"{{{word}}}" in pattern and not values:
                raise UsageError(f"'{pattern}' has {{{word}}}, but no {word}s are listed. List them, or take it out.")
        own_actors = condition.actors if "{actor}" in pattern else [""]
        own_actions = list(actions) if "{action}" in pattern else [None]
        for actor, action in product(own_actors, own_actions):
            paths = _matches(pattern, actor, None if action is None else actions[action], folder)
            found += [(actor, action or path.stem, path) for path in paths]
    return found


def _blind_name(seed: int, condition: str, actor: str, action: str) -> str:
    """It starts with a letter, or a spreadsheet might read it as a number."""
    return "s" + hashlib.sha256(repr((seed, condition, actor, action)).encode()).hexdigest()[:10]


def _condition(data: Mapping[str, Any], table: object, number: int, plan: Plan) -> Condition:
    own = _checked(table, f"Condition {number}", Condition, Display, "steps")
    condition = build(Condition, {**data, **own})
    if not (condition.name and condition.clips):
        raise UsageError(f"Condition {number} needs a 'name' and 'clips'.")
    if plan.actors_per_list and 0 < len(condition.actors) < plan.actors_per_list:
        raise UsageError(f"'{condition.name}' has fewer actors than 'actors_per_list'. Add some, or lower that.")
    return condition


def _study(data: Mapping[str, Any], path: Path, folder: Path | None) -> Study:
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise UsageError(f"The study has version {data['version']}, newer than this Motion Style reads. Update it.")
    home = path.absolute().parent
    plan = build(Plan, _checked(data, "The study", Plan, "clips", "actors", "actions", "display", "conditions"))
    shared = _checked(data.get("display", {}), "[display]", Display)
    folder = folder or home / os.path.expanduser(plan.folder)
    actions = data.get("actions", {})
    if not isinstance(actions, Mapping) or not all(isinstance(word, str) for word in actions.values()):
        raise UsageError('[actions] gives each action its part of the file names, as in Walk = "walking".')
    tables = data.get("conditions")
    if not isinstance(tables, list) or not tables:
        raise UsageError("The study has no conditions. Add a [[conditions]] table with a name and clips.")
    stimuli: dict[str, Stimulus] = {}
    described_in = [path]
    for number, table in enumerate(tables, 1):
        condition = _condition(data, table, number, plan)
        recipe_files = _recipe_files(condition, home)
        described_in += recipe_files
        steps = _steps(recipe_files, table.get("steps", []), home)
        display = _display({**shared, **table})
        for actor, action, clip in _clips(condition, actions, folder):
            name = _blind_name(plan.seed, condition.name, actor, action)
            if name in stimuli:
                raise UsageError(
                    f"'{condition.name}' shows '{action}' twice. Give each condition and each clip its own name."
                )
            stimuli[name] = Stimulus(name, condition, actor, action, clip, steps, display)
    return Study(plan, folder, tuple(stimuli.values()), tuple(described_in))


def read_study(path: Path, folder: Path | None = None) -> Study:
    """`folder` holds the clips, in place of the one that the file names."""
    try:
        with files.naming(path):
            return _study(tomllib.loads(read_text(path)), path, folder)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path.name} is not valid TOML ({error}). Mend it in a text editor.") from None
