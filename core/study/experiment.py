"""The jsPsych experiment: a folder that can be given away, since nothing in it tells the conditions."""

import html
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..formats.disk.writing import replacing, write_text
from ..formats.rows import write_json
from .parts import VERSION, Study, blind_name
from .questions import Question
from .trials import Row, Trial, videos_of

FOLDER = "experiment"
JSPSYCH = "8.3.0"
_PAGE = Path(__file__).with_name("page")
_DESIGN = "design.js"
_INSTRUCTIONS = (
    "You will see short videos in which dots show a person moving{order}. Each video plays once.\n"
    "Then answer by clicking or typing. If you are not sure, give your best guess."
)
_THANKS = "Thank you. Please give this file, which is among your downloads, to the person who invited you:"


def _page_files() -> list[Path]:
    return [path.relative_to(_PAGE) for path in sorted(_PAGE.rglob("*")) if path.is_file()]


def _list_names(study: Study) -> list[str]:
    return [f"list_{number}.json" for number in range(1, study.plan.lists + 1)]


def targets(study: Study, out: Path) -> list[Path]:
    names = [*_page_files(), _DESIGN, *_list_names(study), *(each.video for each in study.stimuli)]
    return [out / FOLDER / name for name in map(str, names)]


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)


def add_videos(study: Study, out: Path) -> None:
    """By name, or the files' times would tell the conditions."""
    for video in sorted(each.video for each in study.stimuli):
        _copy(out / video, out / FOLDER / video)


def _timeline_variables(trial: Trial, questions: Sequence[Question]) -> Row:
    """For a timeline of the researcher's own. Plugins take HTML, so the text is escaped."""
    first, *others = videos_of(trial)
    row: Row = {"name": trial.name, "stimulus": [first]}
    if others:
        row["second_stimulus"] = others
    row |= {"prompt": html.escape(questions[0].text), "choices": list(map(html.escape, questions[0].buttons))}
    for question in questions:
        row[f"question_{question.name}"] = html.escape(question.text)
        if question.buttons:
            row[f"choices_{question.name}"] = list(map(html.escape, question.buttons))
    return row


def _design(study: Study, lists: Sequence[Sequence[Trial]]) -> dict[str, object]:
    plan = study.plan
    return {
        "version": VERSION,
        # Browsers keep answers under it, so another study, or this one with other trials, starts afresh.
        "id": blind_name([[trial.name for trial in trials] for trials in lists], study.questions, plan.title),
        "finish_link": plan.finish_link,
        "title": plan.title,
        "instructions": plan.instructions or _INSTRUCTIONS.format(order=", two in a row" if study.pairs else ""),
        "words": asdict(study.words),
        "thanks": plan.thanks or _THANKS,
        "questions": [
            {"name": each.name, "kind": each.kind, "text": each.text, "buttons": each.buttons, "labels": each.labels}
            for each in study.questions
        ],
        "lists": [[{"name": trial.name, "videos": videos_of(trial)} for trial in trials] for trials in lists],
    }


def write(study: Study, lists: Sequence[Sequence[Trial]], out: Path) -> None:
    folder = out / FOLDER
    for path in _page_files():
        _copy(_PAGE / path, folder / path)
    for name, trials in zip(_list_names(study), lists, strict=True):
        write_json(folder / name, [_timeline_variables(trial, study.questions) for trial in trials])
    # A script, since a page that is opened from a folder may not fetch JSON.
    write_text(folder / _DESIGN, f"const design = {json.dumps(_design(study, lists))};\n")
