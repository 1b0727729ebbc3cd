"""Reading a study's TOML file: which clips are shown under which conditions."""

import glob
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from ..display import sample
from ..errors import MotionError, UsageError, suggestion
from ..formats import files
from ..formats.text import read_text
from ..recipes import presets, recipe
from ..recipes.step import Step, words_of
from ..settings import build, describe
from .dots import Display
from .pairing import find_pairs
from .parts import SAMPLE, VERSION, Comparison, Condition, Stimulus, Study, StudyPlan, Words, blind_name
from .questions import Question, read_questions

SHIPPED = {name: Path(__file__).resolve().parents[2] / "examples" / f"{name}.toml" for name in ("moods", "dong")}
_TABLES = ("actions", "display", "conditions", "questions", "pairs", "words")


def _checked(table: object, place: str, *known: str | type) -> Mapping[str, Any]:
    """`known` are keys, and settings classes whose settings are keys."""
    names = [name for each in known for name in ([each] if isinstance(each, str) else describe(each))]
    if not isinstance(table, Mapping):
        raise UsageError(f"{place} must be a table of keys and values.")
    for key in table:
        if key not in names and key in describe(StudyPlan):
            raise UsageError(f"'{key}' is of the whole study. Move it to the top of the file, above every [heading].")
        if key not in names:
            raise UsageError(f"{place} has no key '{key}'. {suggestion(key, names)}")
    return table


def _listed(data: Mapping[str, Any], key: str, settings: type) -> list[Mapping[str, Any]]:
    tables = data.get(key, [])
    if not isinstance(tables, list):
        raise UsageError(f"Head each of the {key} with [[{key}]], in double brackets.")
    return [_checked(table, f"{key[:-1].title()} {number}", settings) for number, table in enumerate(tables, 1)]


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
    if pattern.startswith(SAMPLE):
        name = pattern.removeprefix(SAMPLE).replace("{action}", action_word or "")
        if name not in sample.CLIPS:
            raise UsageError(f"The sample has no clip '{name}'. {suggestion(name, sample.CLIPS)}")
        return [Path(SAMPLE + name)]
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
            found += [(actor, action or path.stem.removeprefix(SAMPLE), path) for path in paths]
    return found


def _as_offered(answer: str, questions: Sequence[Question], condition: str) -> str:
    choices = [question for question in questions if question.kind == "choice"]
    for question in choices:
        if option := question.option_like(answer):
            return option
    options = [option for question in choices for option in question.options]
    way_out = suggestion(answer, options) if options else "Take it out. For an interval, it belongs in [[pairs]]."
    raise UsageError(f"'{condition}' has the answer '{answer}', which no question offers. {way_out}")


def _condition(
    data: Mapping[str, Any], table: object, number: int, plan: StudyPlan, questions: Sequence[Question]
) -> Condition:
    own = _checked(table, f"Condition {number}", Condition, Display, "steps")
    condition = build(Condition, {**data, **own})
    if not (condition.name and condition.clips):
        raise UsageError(f"Condition {number} needs a 'name' and 'clips'.")
    if plan.actors_per_list and 0 < len(condition.actors) < plan.actors_per_list:
        raise UsageError(f"'{condition.name}' has fewer actors than 'actors_per_list'. Add some, or lower that.")
    return replace(condition, answer=condition.answer and _as_offered(condition.answer, questions, condition.name))


def _study(data: Mapping[str, Any], path: Path, folder: Path | None) -> Study:
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise UsageError(f"The study has version {data['version']}, newer than this Motion Style reads. Update it.")
    home = path.absolute().parent
    plan = build(StudyPlan, _checked(data, "The study", StudyPlan, "clips", "actors", *_TABLES))
    if plan.finish_link and not plan.finish_link.lower().startswith(("https://", "http://")):
        raise UsageError("'finish_link' must be a web address. Begin it with https://.")
    questions = read_questions(_listed(data, "questions", Question))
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
        condition = _condition(data, table, number, plan, questions)
        recipe_files = _recipe_files(condition, home)
        described_in += recipe_files
        steps = _steps(recipe_files, table.get("steps", []), home)
        display = _display({**shared, **table})
        for actor, action, clip in _clips(condition, actions, folder):
            name = blind_name(plan.seed, condition.name, actor, action)
            if name in stimuli:
                raise UsageError(
                    f"'{condition.name}' shows '{action}' twice. Give each condition and each clip its own name."
                )
            stimuli[name] = Stimulus(name, condition, actor, action, clip, steps, display)
    shown = tuple(stimuli.values())
    comparisons = [build(Comparison, table) for table in _listed(data, "pairs", Comparison)]
    pairs = find_pairs(comparisons, shown, questions, plan.seed)
    has_answers = any(each.answer for each in comparisons) or any(each.condition.answer for each in shown)
    for question in questions if "questions" in data else ():
        if question.screens and not (has_answers or all(question.option_like(each.action) for each in shown)):
            raise UsageError(
                f"'{question.name}' screens viewers, but has no right answers. Give conditions an 'answer'."
            )
    words = build(Words, _checked(data.get("words", {}), "[words]", Words))
    return Study(plan, words, folder, shown, questions, pairs, tuple(described_in))


def read_study(path: Path, folder: Path | None = None) -> Study:
    """`path` may be a shipped study's name. `folder` holds the clips, in place of the one that the file names."""
    if not os.path.isfile(path):
        path = SHIPPED.get(str(path).lower(), path)
    try:
        with files.naming(path):
            return _study(tomllib.loads(read_text(path)), path, folder)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path.name} is not valid TOML ({error}). Mend it in a text editor.") from None
