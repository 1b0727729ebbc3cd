"""Writing a study's stimuli, tables, trial lists and manifest."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from .. import version
from ..errors import MotionError
from ..formats import files
from ..formats.rows import write_json, write_rows
from ..formats.source import Source
from ..notes import Note
from ..recipes import recipe, runner
from ..recipes.step import split_reference
from .design import VERSION, Stimulus, Study
from .dots import Display, Dots, find_dots

# Dong et al. 2017, section 6.
QUESTIONS = {
    "question_age": "Does this motion belong to a child or an adult?",
    "choices_age": "child|adult",
    "question_confidence": "How confident are you, from 1 (not at all) to 7 (fully)?",
    "question_action": "What is the action being performed?",
}
Encoder = Callable[[Path, Dots, Display], None]


def _shown(stimulus: Stimulus) -> dict[str, Any]:
    return {"stimulus": stimulus.name, "video": f"videos/{stimulus.name}.mp4"}


def trial_lists(study: Study) -> list[list[dict[str, Any]]]:
    """Each list starts one actor further on, in every condition alike, so that actors are paired and seen equally."""
    plan, lists = study.plan, []
    for number in range(plan.lists):
        chosen = [
            each
            for each in study.stimuli
            if not (each.actor and plan.actors_per_list)
            or (each.condition.actors.index(each.actor) - number * _actor_step(each, plan.actors_per_list))
            % len(each.condition.actors)
            < plan.actors_per_list
        ]
        order = np.random.default_rng([plan.seed, number]).permutation(len(chosen))
        lists.append([{"trial": trial, **_shown(chosen[i]), **QUESTIONS} for trial, i in enumerate(order, 1)])
    return lists


def _actor_step(stimulus: Stimulus, per_list: int) -> int:
    return int(np.gcd(len(stimulus.condition.actors), per_list))


def _dot_rows(dots: Dots, fps: int) -> list[dict[str, Any]]:
    return [
        {"frame": frame, "time": round(frame / fps, 5), "dot": name, "x": x, "y": y, "visible": int(shown)}
        for frame, (places, visible) in enumerate(zip((dots.places.round(5) + 0.0).tolist(), dots.visible, strict=True))
        for name, (x, y), shown in zip(dots.names, places, visible, strict=True)
    ]


def _name_in(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def _manifest(study: Study, programs: dict[str, str]) -> dict[str, Any]:
    inputs = [each.clip for each in study.stimuli]
    inputs += [
        Path(split_reference(name)[0]) for each in study.stimuli for step in each.steps for name in step.references()
    ]
    inputs += [skeleton for path in inputs if files.kind(path) == ".amc" for skeleton in path.parent.glob("*.asf")]
    return {
        "version": VERSION,
        "programs": {"motion_style": version.NUMBER, "numpy": np.__version__, **programs},
        "settings": asdict(study.plan),
        "conditions": {
            each.condition.name: {"display": asdict(each.display), "recipe": recipe.to_data(each.steps)}
            for each in study.stimuli
        },
        "sha256": {
            _name_in(study.folder, p): hashlib.sha256(p.read_bytes()).hexdigest()
            for p in dict.fromkeys(inputs)
            if p.is_file()
        },
    }


def _check_folder(study: Study, out: Path) -> None:
    """Responses name videos, so the table that explains those names must not be lost."""
    try:
        earlier = {row["stimulus"] for row in json.loads((out / "conditions.json").read_text(encoding="utf-8"))}
    except (OSError, ValueError, TypeError, KeyError):
        return
    if not earlier <= {each.name for each in study.stimuli}:
        raise MotionError(f"{out} holds another study, whose key would be lost. Choose an empty folder.")


def build(
    study: Study, out: Path, load: Callable[[str], Source], encode: Encoder | None, programs: dict[str, str]
) -> Iterator[list[Note]]:
    """Yields notes after each stimulus. The tables come last, so a folder that has them is whole."""
    _check_folder(study, out)
    rows = []
    for each in study.stimuli:
        with files.naming(each.clip):
            motion = runner.run_on_file(load(str(each.clip)), each.steps, load).motion
            dots = find_dots(motion, each.display, int(each.name[1:], 16))
        write_rows(out / "dots" / f"{each.name}.csv", _dot_rows(dots, each.display.fps))
        if encode:
            encode(out / "videos" / f"{each.name}.mp4", dots, each.display)
        about = {
            "condition": each.condition.name,
            "actor": each.actor,
            "action": each.action,
            "correct_answer": each.condition.answer or "",
        }
        rows.append(
            _shown(each)
            | about
            | {"clip": _name_in(study.folder, each.clip), "duration": round(len(dots.places) / each.display.fps, 3)}
        )
        figure = np.abs(dots.places[:, : int(each.display.dots)]) * [each.display.size[1] / each.display.size[0], 1]
        yield [
            Note.warning(
                f"{each.clip.name} leaves the picture in '{each.condition.name}'. Lower 'height', or set 'in_place'."
            )
        ] * bool(figure.max() > 0.5)
    for name, table in {
        "conditions": rows,
        **{f"lists/list_{n}": trials for n, trials in enumerate(trial_lists(study), 1)},
    }.items():
        write_rows(out / f"{name}.csv", table)
        write_json(out / f"{name}.json", table)
    write_json(out / "manifest.json", _manifest(study, programs))
