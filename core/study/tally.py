"""Counting a study's responses, as in section 7 of Dong et al. 2017."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from ..errors import MotionError, UsageError
from ..formats import files
from ..formats.rows import write_rows
from ..formats.text import excerpt, read_text

_COLUMNS = {
    "participant": ("participant", "viewer", "subject", "participantid", "subjectid"),
    "stimulus": ("stimulus", "video"),
    "answer": ("answer", "response", "age"),
    "confidence": ("confidence",),
}


@dataclass(frozen=True)
class Response:
    viewer: str
    stimulus: dict[str, Any]  # its row of the condition table
    answer: str
    confidence: float | None


def _table(text: str) -> tuple[dict[str, int], list[tuple[int, list[str]]]]:
    """Where each known column is, and the rows under the header with their line numbers."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error:
            continue
        for index, (_, row) in enumerate(rows[:30]):
            names = [re.sub(r"[^a-z]", "", cell.lower()) for cell in row]
            found = {
                key: names.index(name) for key, known in _COLUMNS.items() for name in reversed(known) if name in names
            }
            if found.keys() >= {"participant", "stimulus", "answer"}:
                return found, [(line, cells) for line, cells in rows[index + 1 :] if cells != row]
    raise MotionError(
        "No header has the columns participant, stimulus and answer. Name them so; confidence is optional."
    )


def _confidence(cell: str, line: int) -> float | None:
    if cell.lower() in ("", "na", "n/a", "nan", "none", "null"):
        return None
    with suppress(ValueError):
        if 1 <= (value := float(cell.replace(",", "."))) <= 7:
            return value
    raise MotionError(f"Line {line} has the confidence '{excerpt(cell)}'. It must be a number from 1 to 7.")


def _responses(path: Path, stimuli: dict[str, dict[str, Any]]) -> list[Response]:
    (columns, rows), found = _table(read_text(path)), []
    for line, row in rows:
        cells = {key: row[index] if index < len(row) else "" for key, index in columns.items()}
        if not (cells["stimulus"] and cells["answer"]):  # instructions, or a trial without an answer
            continue
        name = re.search(r"s[0-9a-f]{10}", cells["stimulus"].lower())
        if not name or name[0] not in stimuli:
            raise MotionError(
                f"Line {line} names '{excerpt(cells['stimulus'])}', which is not in this study. Check the "
                "study's folder."
            )
        if cells["answer"].lower() not in ("child", "adult") or not cells["participant"]:
            raise MotionError(
                f"Line {line} needs a participant, and 'child' or 'adult' in place of '{excerpt(cells['answer'])}'."
            )
        found.append(
            Response(
                cells["participant"],
                stimuli[name[0]],
                cells["answer"].lower(),
                _confidence(cells.get("confidence", ""), line),
            )
        )
    if not found:
        raise MotionError("The file has a header but no answers. Export the responses again.")
    return found


def _row(condition: str, action: str, responses: list[Response]) -> dict[str, Any]:
    child, sure = sum(r.answer == "child" for r in responses), [r.confidence for r in responses if r.confidence]
    counts = {"answers": len(responses), "child": child, "percent_child": round(100 * child / len(responses), 1)}
    return {"condition": condition, "action": action, **counts, "confidence": round(mean(sure), 2) if sure else None}


def tally(paths: Sequence[Path], study: Path, output: Path | None = None) -> dict[str, Any]:
    if output and output.resolve() in [path.resolve() for path in (*paths, *study.glob("conditions.*"))]:
        raise UsageError(f"Writing {output} would replace an input. Choose another name.")
    try:
        stimuli = {row["stimulus"]: row for row in json.loads(read_text(study / "conditions.json"))}
    except (MotionError, ValueError, TypeError, KeyError):
        raise MotionError(f"{study} has no readable conditions.json. Give the folder that `stimuli` wrote.") from None
    responses, scores = list[Response](), defaultdict(list)
    for path in paths:
        with files.naming(path):
            responses += _responses(path, stimuli)
    for response in (r for r in responses if r.stimulus["correct_answer"]):
        scores[response.viewer].append(response.answer == response.stimulus["correct_answer"])
    left_out = {viewer: round(100 * mean(right), 1) for viewer, right in scores.items() if mean(right) < 0.5}
    kept, table = [r for r in responses if r.viewer not in left_out], []
    for condition in dict.fromkeys(row["condition"] for row in stimuli.values()):
        own = [r for r in kept if r.stimulus["condition"] == condition]
        groups = [
            (a, [r for r in own if r.stimulus["action"] == a])
            for a in dict.fromkeys(row["action"] for row in stimuli.values())
        ]
        table += [_row(condition, action, group) for action, group in (*groups, ("all", own)) if group]
    if output:
        write_rows(output, table)
    return {"viewers": len({r.viewer for r in kept}), "left_out": left_out, "table": table}


def as_text(found: dict[str, Any]) -> str:
    """Actions down and conditions across."""
    cells = {(row["action"], row["condition"]): f"{row['percent_child']:.1f}%" for row in found["table"]}
    actions, conditions = (list(dict.fromkeys(key[i] for key in cells)) for i in (0, 1))
    rows = [
        ["", *conditions],
        *([a, *(cells.get((a, c), "") for c in conditions)] for a in sorted(actions, key="all".__eq__)),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    below = [f"Left out {viewer}: {share}% right is below chance." for viewer, share in found["left_out"].items()]
    return "\n".join([f"Share of 'child' answers, from {found['viewers']} viewer(s):", *lines, *below])
