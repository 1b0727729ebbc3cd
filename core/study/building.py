"""Writing a study's stimuli, tables, trial lists and manifest."""

import hashlib
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from .. import version
from ..errors import MotionError
from ..formats import files
from ..formats.disk import writing
from ..formats.disk.overwriting import Guard, companions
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


def _shown(stimulus: Stimulus) -> dict[str, object]:
    return {"stimulus": stimulus.name, "video": f"videos/{stimulus.name}.mp4"}


def _is_in_list(stimulus: Stimulus, number: int, per_list: int | None) -> bool:
    """Each list starts further on, in every condition alike, so that actors are paired and seen equally."""
    if not (stimulus.actor and per_list):
        return True
    actors = stimulus.condition.actors
    first = number * math.gcd(len(actors), per_list)
    return (actors.index(stimulus.actor) - first) % len(actors) < per_list


def trial_lists(study: Study) -> list[list[dict[str, object]]]:
    plan = study.plan
    lists = []
    for number in range(plan.lists):
        chosen = [each for each in study.stimuli if _is_in_list(each, number, plan.actors_per_list)]
        order = np.random.default_rng([plan.seed, number]).permutation(len(chosen))
        lists.append([{"trial": trial, **_shown(chosen[i]), **QUESTIONS} for trial, i in enumerate(order, 1)])
    return lists


def _dot_rows(dots: Dots, fps: int) -> Iterator[dict[str, object]]:
    for frame, (places, visible) in enumerate(zip(dots.places, dots.visible, strict=True)):
        rounded = (places.round(5) + 0.0).tolist()  # adding zero turns -0.0 into 0.0
        for name, (x, y), shown in zip(dots.names, rounded, visible, strict=True):
            yield {"frame": frame, "time": round(frame / fps, 5), "dot": name, "x": x, "y": y, "visible": int(shown)}


def _name_in(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def _clip_files(study: Study) -> list[Path]:
    """The clips that are shown, and those that steps refer to."""
    references = [name for each in study.stimuli for step in each.steps for name in step.references()]
    paths = [*(each.clip for each in study.stimuli), *(Path(split_reference(name)[0]) for name in references)]
    return list(dict.fromkeys(paths))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _manifest(study: Study, programs: dict[str, str]) -> dict[str, object]:
    inputs = _clip_files(study)
    inputs += [companion for path in inputs for companion in companions(path)]
    return {
        "version": VERSION,
        "programs": {"motion_style": version.NUMBER, "numpy": np.__version__, **programs},
        "settings": asdict(study.plan),
        "conditions": {
            each.condition.name: {"display": asdict(each.display), "recipe": recipe.to_data(each.steps)}
            for each in study.stimuli
        },
        "sha256": {_name_in(study.folder, path): _digest(path) for path in dict.fromkeys(inputs) if path.is_file()},
    }


def _check_folder(study: Study, out: Path) -> None:
    """Responses name videos, so the table that explains those names must not be lost."""
    try:
        earlier = {row["stimulus"] for row in json.loads((out / "conditions.json").read_text(encoding="utf-8"))}
    except (OSError, ValueError, TypeError, KeyError):
        return
    if not earlier <= {each.name for each in study.stimuli}:
        raise MotionError(f"{out} holds another study, whose key would be lost. Choose an empty folder.")


def _dots_file(out: Path, stimulus: Stimulus) -> Path:
    return out / "dots" / f"{stimulus.name}.csv"


def _video_file(out: Path, stimulus: Stimulus) -> Path:
    return out / "videos" / f"{stimulus.name}.mp4"


def _table_files(out: Path, study: Study) -> list[Path]:
    """The key and then each list, as CSV. Each has a twin in JSON."""
    return [out / "conditions.csv", *(out / "lists" / f"list_{n + 1}.csv" for n in range(study.plan.lists))]


def _check_targets(study: Study, out: Path) -> None:
    tables = _table_files(out, study)
    targets = [out / "manifest.json", *tables, *(path.with_suffix(".json") for path in tables)]
    targets += [place(out, each) for each in study.stimuli for place in (_dots_file, _video_file)]
    guard = Guard([*study.described_in, *_clip_files(study)])
    for path in targets:
        guard.claim(path)
        writing.check_place(path)


def _key_row(study: Study, stimulus: Stimulus, dots: Dots) -> dict[str, object]:
    return _shown(stimulus) | {
        "condition": stimulus.condition.name,
        "actor": stimulus.actor,
        "action": stimulus.action,
        "correct_answer": stimulus.condition.answer or "",
        "clip": _name_in(study.folder, stimulus.clip),
        "duration": round(len(dots.places) / stimulus.display.fps, 3),
    }


def _framing_notes(stimulus: Stimulus, dots: Dots) -> list[Note]:
    width, height = stimulus.display.size
    figure = dots.places[:, : int(stimulus.display.dots)]
    if (np.abs(figure) <= [0.5 * width / height, 0.5]).all():
        return []
    where = f"{stimulus.clip.name} leaves the picture in '{stimulus.condition.name}'."
    return [Note.warning(f"{where} Lower 'height', or set 'in_place'.")]


def build(
    study: Study, out: Path, load: Callable[[str], Source], encode: Encoder | None, programs: dict[str, str]
) -> Iterator[list[Note]]:
    """Yields notes after each stimulus. The tables come last, so a folder that has them is whole."""
    _check_targets(study, out)
    _check_folder(study, out)
    key = []
    for each in study.stimuli:
        with files.naming(each.clip):
            motion = runner.run_on_file(load(str(each.clip)), each.steps, load).motion
            dots = find_dots(motion, each.display, int(each.name[1:], 16))
        write_rows(_dots_file(out, each), _dot_rows(dots, each.display.fps))
        if encode:
            encode(_video_file(out, each), dots, each.display)
        key.append(_key_row(study, each, dots))
        yield _framing_notes(each, dots)
    for path, table in zip(_table_files(out, study), [key, *trial_lists(study)], strict=True):
        write_rows(path, table)
        write_json(path.with_suffix(".json"), table)
    write_json(out / "manifest.json", _manifest(study, programs))
