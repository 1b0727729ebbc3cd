"""Writing a study's stimuli, tables, trial lists and manifest."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np

from .. import version
from ..anatomy.recognition import Corrections
from ..display import sample
from ..errors import MotionError
from ..formats import files
from ..formats.disk import writing
from ..formats.disk.overwriting import Guard, companions
from ..formats.files import split_reference
from ..formats.rows import write_json, write_rows
from ..formats.source import Source
from ..notes import Note, listed
from ..recipes import recipe, runner
from . import experiment, rebuilding, trials
from .counting.key import read_key
from .dots import MARKERS, Display, Dots, find_dots
from .parts import VERSION, Pair, Stimulus, Study
from .trials import Row, Trial

Encoder = Callable[[Path, Dots, Display], None]


def _dot_rows(dots: Dots, fps: int) -> Iterator[dict[str, object]]:
    for frame, (places, visible) in enumerate(zip(dots.places, dots.visible, strict=True)):
        rounded = (places.round(5) + 0.0).tolist()  # adding zero turns -0.0 into 0.0
        for name, (x, y), shown in zip(dots.names, rounded, visible, strict=True):
            yield {"frame": frame, "time": round(frame / fps, 5), "dot": name, "x": x, "y": y, "visible": int(shown)}


def _name_in(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def _clip_files(study: Study) -> list[Path]:
    """The clips that are shown, and those that steps refer to."""
    references = [
        name for each in study.stimuli for step in each.steps for name in (*step.references(), *step.named_sources())
    ]
    paths = [
        *(each.clip for each in study.stimuli if not each.sample),
        *(Path(split_reference(name)[0]) for name in references),
    ]
    return list(dict.fromkeys(paths))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _manifest(study: Study, programs: dict[str, str]) -> dict[str, object]:
    inputs = _clip_files(study)
    inputs += [companion for path in inputs for companion in companions(path)]
    return {
        "version": VERSION,
        "programs": {
            "motion_style": version.NUMBER,
            "numpy": np.__version__,
            "jspsych": experiment.JSPSYCH,
            **programs,
        },
        "settings": asdict(study.plan),
        "questions": [asdict(question) for question in study.questions],
        "conditions": {
            each.condition.name: {"display": asdict(each.display), "recipe": recipe.to_data(each.steps)}
            for each in study.stimuli
        },
        "sha256": {_name_in(study.folder, path): _digest(path) for path in dict.fromkeys(inputs) if path.is_file()},
    }


def _list_tables(study: Study, lists: list[list[Trial]]) -> dict[str, list[Row]]:
    """By their files' names, as are the pairs that the lists name."""
    tables = {}
    for number, own in enumerate(lists, 1):
        tables[f"lists/list_{number}.csv"] = trials.plain_rows(own, study.questions)
        tables[f"lists/list_{number}.json"] = tables[f"lists/list_{number}.csv"]
        tables[f"psychopy/list_{number}.csv"] = trials.psychopy_rows(own, study.questions)
    if study.pairs:
        tables["pairs.csv"] = tables["pairs.json"] = [_pair_row(pair) for pair in study.pairs]
    return tables


def _check_targets(study: Study, out: Path, tables: list[str]) -> None:
    targets = [
        out / name for name in ("manifest.json", rebuilding.REPLACED, *tables, *(each.video for each in study.stimuli))
    ]
    targets += [rebuilding.dots_file(out, each.name) for each in study.stimuli]
    guard = Guard([*study.described_in, *_clip_files(study)])
    for path in [*targets, *experiment.targets(study, out)]:
        guard.claim(path)
        writing.check_place(path)


def _pair_row(pair: Pair) -> Row:
    first, second = pair.shown
    return trials.blind_columns(pair) | {
        "condition": " vs ".join(pair.comparison.conditions),
        "action": first.action,
        "first": first.condition.name,
        "second": second.condition.name,
        "correct_answer": pair.comparison.answer or "",
    }


def _key_row(study: Study, stimulus: Stimulus, dots: Dots) -> Row:
    return trials.blind_columns(stimulus) | {
        "condition": stimulus.condition.name,
        "actor": stimulus.actor,
        "action": stimulus.action,
        "correct_answer": stimulus.condition.answer or "",
        "clip": _name_in(study.folder, stimulus.clip),
        "duration": round(len(dots.places) / stimulus.display.fps, 3),
    }


def _framing_notes(stimulus: Stimulus, dots: Dots) -> list[Note]:
    width, height = stimulus.display.size
    figure = dots.places[:, : len(dots.names) - stimulus.display.mask]
    if (np.abs(figure) <= [0.5 * width / height, 0.5]).all():
        return []
    where = f"{stimulus.clip.name} leaves the picture in '{stimulus.condition.name}'."
    return [Note.warning(f"{where} Lower 'height', or set 'in_place'.")]


def _design_notes(study: Study, out: Path) -> list[Note]:
    notes = []
    if study.pairs and study.plan.lists % 2:
        notes.append("Each list has a pair in one order only. To show both equally often, make 'lists' even.")
    with suppress(MotionError):  # the folder is new
        before = {question.name: question.buttons for question in read_key(out).questions}
        notes += [
            f"'{question.name}' had other options, or another order. Answers that were saved as numbers no longer fit."
            for question in study.questions
            if before.get(question.name, question.buttons) != question.buttons
        ]
    return list(map(Note.warning, notes))


def _replaced_note(stimuli: list[Stimulus]) -> list[Note]:
    conditions = listed(list(dict.fromkeys(each.condition.name for each in stimuli)))
    text = (
        f"In {conditions}, {len(stimuli)} video(s) are no longer what this folder showed, and so have new names. "
        "Answers to the old ones are tallied apart."
    )
    return [Note.warning(text)] if stimuli else []


def _source(stimulus: Stimulus, load: Callable[[str], Source]) -> Source:
    if stimulus.sample:
        return Source(sample.CLIPS[stimulus.sample]())
    if stimulus.display.dots != MARKERS:
        return load(str(stimulus.clip))
    if files.kind(stimulus.clip) not in files.OF_POINTS:
        raise MotionError(f"It has no markers. Give one of {', '.join(files.OF_POINTS)}, or set 'dots' to 13.")
    return files.read(stimulus.clip, Corrections(markers=True))


def build(
    study: Study, out: Path, load: Callable[[str], Source], encode: Encoder | None, programs: dict[str, str]
) -> Iterator[list[Note]]:
    """Yields notes after each stimulus. The tables come last, so a folder that has them is whole."""
    _check_targets(study, out, ["conditions.csv", "conditions.json", *_list_tables(study, trials.trial_lists(study))])
    rebuilding.check_folder(study, out)
    notes = _design_notes(study, out)
    key: list[Row] = []
    named: dict[str, Stimulus] = {}
    for planned in study.stimuli:
        with files.naming(planned.clip):
            motion = runner.run_on_file(_source(planned, load), planned.steps, load).motion
            dots = find_dots(motion, planned.display, int(planned.name[1:], 16))
        each = named[planned.name] = rebuilding.named_in(out, planned, dots)
        write_rows(rebuilding.dots_file(out, each.name), _dot_rows(dots, each.display.fps))
        if encode:
            encode(out / each.video, dots, each.display)
        key.append(_key_row(study, each, dots))
        notes += _framing_notes(each, dots)
        if len(named) == len(study.stimuli):
            notes += _replaced_note(rebuilding.newly_named(named.values(), out))
        yield notes
        notes = []
    study = rebuilding.renamed(study, named)
    lists = trials.trial_lists(study)
    tables = {"conditions.csv": key, "conditions.json": key, **_list_tables(study, lists)}
    if replaced := rebuilding.replaced_rows(study, out):
        write_json(out / rebuilding.REPLACED, replaced)
    else:
        (out / rebuilding.REPLACED).unlink(missing_ok=True)
    if encode:
        experiment.add_videos(study, out)
    experiment.write(study, lists, out)
    for name, table in tables.items():
        write_rows(out / name, table)
    write_json(out / "manifest.json", _manifest(study, programs))
