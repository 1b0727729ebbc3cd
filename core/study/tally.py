"""Counting a study's responses, as in section 7 of Dong et al. 2017."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import TypedDict

from ..errors import MotionError
from ..formats import files
from ..formats.disk.overwriting import Guard
from ..formats.rows import write_rows
from ..formats.text import read_text
from ..notes import Note, texts
from .responses import Response, read_responses

_CHANCE = 0.5  # the share of right answers that guessing gives
_ALL_ACTIONS = "all"
_STUDY_TABLES = ("conditions.*", "manifest.json", "lists/list_*", "dots/s*.csv")


class Count(TypedDict):
    condition: str
    action: str
    answers: int
    child: int
    percent_child: float
    confidence: float | None


class Tally(TypedDict):
    viewers: int
    left_out: dict[str, float]  # each viewer below chance, and their percentage of right answers
    table: list[Count]
    notes: list[str]


@dataclass(frozen=True)
class _Shown:
    """What a blind name stands for."""

    condition: str
    action: str
    correct_answer: str  # empty where there is none


def _read_key(study: Path) -> dict[str, _Shown]:
    try:
        rows = json.loads(read_text(study / "conditions.json"))
        return {row["stimulus"]: _Shown(row["condition"], row["action"], row["correct_answer"]) for row in rows}
    except (MotionError, ValueError, TypeError, KeyError, RecursionError):
        raise MotionError(f"{study} has no readable conditions.json. Give the folder that `stimuli` wrote.") from None


def _gather(paths: Sequence[Path], key: dict[str, _Shown]) -> tuple[list[Response], list[Note]]:
    """A file that is given twice, or beside its copy, counts once."""
    by_content: dict[tuple[Response, ...], Path] = {}
    notes: list[Note] = []
    for path in paths:
        with files.naming(path):
            found, told = read_responses(path, key)
        notes += told
        if first := by_content.get(tuple(found)):
            notes.append(Note.warning(f"{path} holds the same answers as {first}. They were counted once."))
        else:
            by_content[tuple(found)] = path
    responses = [response for found in by_content for response in found]
    return responses, notes + _note_repeats(responses)


def _note_repeats(responses: list[Response]) -> list[Note]:
    """A study may show a stimulus twice, but files that overlap look the same."""
    times = Counter((response.viewer, response.stimulus) for response in responses)
    repeats = Counter(viewer for (viewer, _), count in times.items() if count > 1)
    return [
        Note.warning(f"{viewer} answered {count} of the stimuli more than once. Every answer was counted.")
        for viewer, count in repeats.items()
    ]


def _below_chance(responses: list[Response], key: dict[str, _Shown]) -> dict[str, float]:
    was_right: dict[str, list[bool]] = defaultdict(list)
    for response in responses:
        if correct := key[response.stimulus].correct_answer:
            was_right[response.viewer].append(response.answer == correct)
    return {viewer: round(100 * mean(right), 1) for viewer, right in was_right.items() if mean(right) < _CHANCE}


def _count(condition: str, action: str, responses: list[Response]) -> Count:
    child = sum(response.answer == "child" for response in responses)
    confidences = [response.confidence for response in responses if response.confidence]
    return Count(
        condition=condition,
        action=action,
        answers=len(responses),
        child=child,
        percent_child=round(100 * child / len(responses), 1),
        confidence=round(mean(confidences), 2) if confidences else None,
    )


def _table(responses: list[Response], key: dict[str, _Shown]) -> list[Count]:
    actions = dict.fromkeys(shown.action for shown in key.values())
    table = []
    for condition in dict.fromkeys(shown.condition for shown in key.values()):
        own = [response for response in responses if key[response.stimulus].condition == condition]
        for action in actions:
            if group := [response for response in own if key[response.stimulus].action == action]:
                table.append(_count(condition, action, group))
        if own:
            table.append(_count(condition, _ALL_ACTIONS, own))
    return table


def tally(paths: Sequence[Path], study: Path, output: Path | None = None) -> Tally:
    if output:
        own_tables = [path for pattern in _STUDY_TABLES for path in study.glob(pattern)]
        Guard([*paths, *own_tables]).claim(output)
    key = _read_key(study)
    responses, notes = _gather(paths, key)
    left_out = _below_chance(responses, key)
    kept = [response for response in responses if response.viewer not in left_out]
    table = _table(kept, key)
    if output:
        write_rows(output, table)
    viewers = {response.viewer for response in kept}
    return Tally(viewers=len(viewers), left_out=left_out, table=table, notes=texts(notes))


def as_text(found: Tally) -> str:
    """Actions down and conditions across."""
    cells = {(row["action"], row["condition"]): f"{row['percent_child']:.1f}%" for row in found["table"]}
    actions = sorted(dict.fromkeys(action for action, _ in cells), key=lambda action: action == _ALL_ACTIONS)
    conditions = list(dict.fromkeys(condition for _, condition in cells))
    rows = [["", *conditions]]
    rows += [[action, *(cells.get((action, condition), "") for condition in conditions)] for action in actions]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    below = [f"Left out {viewer}: {share}% right is below chance." for viewer, share in found["left_out"].items()]
    title = f"Share of 'child' answers, from {found['viewers']} viewer(s):"
    return "\n".join([title, *lines, *below, *found["notes"]])
