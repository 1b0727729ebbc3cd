"""Reading a table of viewers' answers."""

import csv
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import MotionError
from ..formats.text import excerpt, read_text
from ..notes import Note

ANSWERS = ("child", "adult")
# For each column, its names. Where a header has several, the earlier wins.
_COLUMNS = {
    "participant": ("participant", "viewer", "subject", "participantid", "subjectid"),
    "stimulus": ("stimulus", "video"),
    "answer": ("answer", "response", "age"),
    "confidence": ("confidence",),
}
_NEEDED = {"participant", "stimulus", "answer"}
_HEADER_SEARCH = 30  # lines
_BLIND_NAME = re.compile(r"s[0-9a-f]{10}")
_NO_CONFIDENCE = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-")


@dataclass(frozen=True)
class Response:
    viewer: str
    stimulus: str  # its blind name
    answer: str
    confidence: float | None


@dataclass(frozen=True)
class _Header:
    index: int  # of its line
    delimiter: str
    cells: list[str]
    columns: dict[str, int]

    def named(self, row: list[str]) -> dict[str, str]:
        return {key: row[index] if index < len(row) else "" for key, index in self.columns.items()}

    def is_answer(self, row: list[str]) -> bool:
        cells = self.named(row)
        return bool(_BLIND_NAME.search(cells["stimulus"].lower())) and cells["answer"].lower() in ANSWERS


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _find_header(lines: list[str]) -> _Header:
    for delimiter in ",;\t|":
        for index, line in enumerate(lines[:_HEADER_SEARCH]):
            cells = _cells(line, delimiter)
            names = [re.sub(r"[^a-z]", "", cell.lower()) for cell in cells]
            columns = {
                key: names.index(name) for key, known in _COLUMNS.items() for name in reversed(known) if name in names
            }
            if columns.keys() >= _NEEDED:
                _check_each_once(cells, columns, index + 1)
                return _Header(index, delimiter, cells, columns)
    raise MotionError(
        "No header has the columns participant, stimulus and answer. Name them so; confidence is optional."
    )


def _check_each_once(cells: list[str], columns: dict[str, int], line: int) -> None:
    lowered = [cell.lower() for cell in cells]
    for index in columns.values():
        if lowered.count(lowered[index]) > 1:
            raise MotionError(f"Line {line} has two columns '{cells[index]}'. Rename the one that is not to be read.")


def _unclosed(line: int) -> MotionError:
    return MotionError(
        f"Line {line} opens a quote that is not closed in its cell, and would swallow answers. Close or delete it."
    )


def _swallows_answers(row: list[str], lines: list[str], header: _Header) -> bool:
    """Whether a row of several lines is really several rows, which a stray quote has joined."""

    def answers_by_itself(line: str) -> bool:
        return any(header.is_answer(_cells(text, header.delimiter)) for text in (line, line.replace('"', "")))

    return sum(map(answers_by_itself, lines)) > int(header.is_answer(row))


def _rows(lines: list[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    """Each row under the header, with the number of its first line."""
    # The blank line at the end is a row of its own, unless a quote is still open.
    below = [f"{line}\n" for line in (*lines[header.index + 1 :], "")]
    reader = csv.reader(below, delimiter=header.delimiter, skipinitialspace=True)
    while (start := reader.line_num) < len(below):
        line = header.index + start + 2
        try:
            row = [cell.strip() for cell in next(reader)]
        except csv.Error:  # a cell of over 128 kB
            raise _unclosed(line) from None
        own_lines = below[start : reader.line_num]
        runs_to_the_end = reader.line_num == len(below)
        if len(own_lines) > 1 and (runs_to_the_end or _swallows_answers(row, own_lines, header)):
            raise _unclosed(line)
        if row != header.cells:
            yield line, row


def _confidence(cell: str, line: int) -> float | None:
    if cell.lower() in _NO_CONFIDENCE:
        return None
    with suppress(ValueError):
        if 1 <= (value := float(cell.replace(",", "."))) <= 7:
            return value
    raise MotionError(f"Line {line} has the confidence '{excerpt(cell)}'. It must be a number from 1 to 7.")


def _response(cells: dict[str, str], line: int, stimuli: Collection[str]) -> Response:
    name = _BLIND_NAME.search(cells["stimulus"].lower())
    if not name or name[0] not in stimuli:
        raise MotionError(
            f"Line {line} names '{excerpt(cells['stimulus'])}', which is not in this study. Check the study's folder."
        )
    if not cells["participant"]:
        raise MotionError(f"Line {line} has no participant. Fill it in on every row.")
    if cells["answer"].lower() not in ANSWERS:
        raise MotionError(f"Line {line} needs 'child' or 'adult' in place of '{excerpt(cells['answer'])}'.")
    confidence = _confidence(cells.get("confidence", ""), line)
    return Response(cells["participant"], name[0], cells["answer"].lower(), confidence)


def read_responses(path: Path, stimuli: Collection[str]) -> tuple[list[Response], list[Note]]:
    """`stimuli` are the study's blind names. Instructions, and trials without an answer, are passed over."""
    lines = read_text(path).split("\n")
    header = _find_header(lines)
    found: list[Response] = []
    doubtful: list[int] = []
    for line, row in _rows(lines, header):
        cells = header.named(row)
        is_cut_short = len(row) <= header.columns["answer"]
        if cells["stimulus"] and cells["answer"]:
            found.append(_response(cells, line, stimuli))
        elif cells["answer"].lower() in ANSWERS or (is_cut_short and _BLIND_NAME.search(" ".join(row))):
            doubtful.append(line)
    if not found:
        raise MotionError("The file has a header but no answers. Export the responses again.")
    if not doubtful:
        return found, []
    note = f"{path.name}: {len(doubtful)} row(s), from line {doubtful[0]}, lack a stimulus or end early. Not counted."
    return found, [Note.warning(note)]
