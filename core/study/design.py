"""Reading a study's TOML file: which clips are shown under which conditions."""

import glob
import hashlib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MotionError, UsageError, suggestion
from ..formats.text import read_text
from ..recipes import presets, recipe
from ..recipes.step import Step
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


def _checked(table: Any, place: str, *known: Any) -> Mapping[str, Any]:
    names = [name for each in known for name in ([each] if isinstance(each, str) else describe(each))]
    if not isinstance(table, Mapping):
        raise UsageError(f"{place} must be a table of keys and values.")
    for key in table.keys() - names:
        raise UsageError(f"{place} has no key '{key}'. {suggestion(key, names)}")
    return table


def _display(values: Mapping[str, Any]) -> Display:
    display = build(Display, {**values, "dots": str(values.get("dots", Display.dots))})
    if len(display.size) != 2 or any(side % 2 for side in display.size):
        raise UsageError("'size' must be a width and a height in even numbers, such as [480, 480].")
    return display


def _steps(condition: Condition, given: Any, home: Path) -> tuple[Step, ...]:
    steps = [*presets.find(condition.preset).steps] if condition.preset else []
    steps += recipe.load(home / condition.recipe) if condition.recipe else []
    for step in given if isinstance(given, list) else [given]:
        steps += (
            [Step.parse(step)]
            if isinstance(step, str)
            else recipe.from_data({"version": recipe.VERSION, "steps": [step]})
        )
    return tuple(step.relative_to(home) for step in steps)


def _clips(condition: Condition, actions: Mapping[str, str], folder: Path) -> list[tuple[str, str, Path]]:
    """Actor, action and file."""
    found = []
    for pattern in condition.clips:
        for word, values in (("actor", condition.actors), ("action", actions)):
            if f"{{{word}}}" in pattern and not values:
                raise UsageError(f"'{pattern}' has {{{word}}}, but no {word}s are listed. List them, or take it out.")
        for actor in condition.actors if "{actor}" in pattern else [""]:
            for action, word in actions.items() if "{action}" in pattern else [("", "")]:
                filled = os.path.expanduser(
                    pattern.replace("{actor}", glob.escape(actor)).replace("{action}", glob.escape(word))
                )
                paths = (
                    [folder / pattern]
                    if os.path.isfile(folder / pattern)
                    else [folder / name for name in sorted(glob.glob(filled, root_dir=folder))]
                )
                if not paths or (action and len(paths) > 1):
                    raise MotionError(
                        f"'{filled}' matches {len(paths)} files in {folder}, where it should match one. Check "
                        "the pattern and the folder."
                    )
                found += [(actor, action or path.stem, path) for path in paths]
    return found


def _study(data: Mapping[str, Any], home: Path, folder: Path | None) -> Study:
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise UsageError(f"The study has version {data['version']}, newer than this Motion Style reads. Update it.")
    plan = build(Plan, _checked(data, "The study", Plan, "clips", "actors", "actions", "display", "conditions"))
    shared, folder = (
        _checked(data.get("display", {}), "[display]", Display),
        folder or home / Path(plan.folder).expanduser(),
    )
    actions, tables = data.get("actions", {}), data.get("conditions")
    if not isinstance(actions, Mapping) or not all(isinstance(word, str) for word in actions.values()):
        raise UsageError('[actions] gives each action its part of the file names, as in Walk = "walking".')
    if not isinstance(tables, list) or not tables:
        raise UsageError("The study has no conditions. Add a [[conditions]] table with a name and clips.")
    stimuli: dict[str, Stimulus] = {}
    for number, table in enumerate(tables, 1):
        condition = build(Condition, {**data, **_checked(table, f"Condition {number}", Condition, Display, "steps")})
        if not (condition.name and condition.clips):
            raise UsageError(f"Condition {number} needs a 'name' and 'clips'.")
        if plan.actors_per_list and 0 < len(condition.actors) < plan.actors_per_list:
            raise UsageError(f"'{condition.name}' has fewer actors than 'actors_per_list'. Add some, or lower that.")
        steps, display = _steps(condition, table.get("steps", []), home), _display({**shared, **table})
        for actor, action, clip in _clips(condition, actions, folder):
            # It starts with a letter, or a spreadsheet might read it as a number.
            name = "s" + hashlib.sha256(repr((plan.seed, condition.name, actor, action)).encode()).hexdigest()[:10]
            if name in stimuli:
                raise UsageError(
                    f"'{condition.name}' shows '{action}' twice. Give each condition and each clip its own name."
                )
            stimuli[name] = Stimulus(name, condition, actor, action, clip, steps, display)
    return Study(plan, folder, tuple(stimuli.values()))


def read_study(path: Path, folder: Path | None = None) -> Study:
    """`folder` holds the clips, in place of the one that the file names."""
    try:
        return _study(
            tomllib.loads(read_text(path).replace("\r\n", "\n").replace("\r", "\n")), path.absolute().parent, folder
        )
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path.name} is not valid TOML ({error}). Mend it in a text editor.") from None
    except MotionError as error:
        raise type(error)(f"{path.name}: {error}") from None
