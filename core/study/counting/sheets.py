"""A file of answers as a header and rows, whoever wrote it."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...errors import MotionError
from ...formats.text import read_text

BLIND_NAME = re.compile(r"s[0-9a-f]{10}")
# Each column's names. Where a header has several, the earlier wins.
PARTICIPANT = ("participant", "viewer", "subject", "participantid", "subjectid")
STIMULUS = ("stimulus", "video", "pair")
ANSWER = ("answer", "response")
_HEADER_SEARCH = 30  # lines
# PsychoPy puts quotes around a cell with a comma, but does not double those inside it, as in ['yes', "don't know"].
_PSYCHOPYS_CELL = re.compile(r'(?<![^,\n])(?:"((?:(?!,").){1,10000}?)",(?! )|([^,\n]*),)', re.DOTALL)


class NoAnswersError(MotionError):
    """The file is something other than a viewer's answers."""


def plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def at(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Header(Row):
    delimiter: str

    @cached_property
    def _names(self) -> list[str]:
        return [plain(cell) for cell in self.cells]

    def column(self, *names: str) -> int | None:
        # Failing the name itself, a numbered one will do, as in "Answer 1".
        for own in (self._names, [re.sub(r"\d", "", name) for name in self._names]):
            for name in map(plain, names):
                if name in own:
                    return self._only(own.index(name))
        return None

    def _only(self, column: int) -> int:
        if [cell.lower() for cell in self.cells].count(self.cells[column].lower()) > 1:
            raise MotionError(
                f"Line {self.line} has two columns '{self.cells[column]}'. Rename the one that is not to be read."
            )
        return column

    @cached_property
    def stimulus_columns(self) -> list[int]:
        return [column for name in STIMULUS if (column := self.column(name)) is not None]

    @property
    def answer_column(self) -> int | None:
        """One that is named for no question. jsPsych's own `response` is read screen by screen instead."""
        return self.column(*(ANSWER[:1] if self.is_from_jspsych else ANSWER))

    def blind_names(self, row: Row) -> list[str]:
        return [name for column in self.stimulus_columns for name in BLIND_NAME.findall(row.at(column).lower())]

    @cached_property
    def is_from_jspsych(self) -> bool:
        return "trialtype" in self._names and "response" in self._names and "trialindex" in self._names

    @cached_property
    def is_from_psychopy(self) -> bool:
        return any(name == "psychopyversion" or name.endswith("thisrepn") for name in self._names)

    @property
    def is_log(self) -> bool:
        """Whether a program wrote it: for one viewer, and with rows for other things than answers."""
        return self.is_from_jspsych or self.is_from_psychopy


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _find_header(lines: list[str], questions: Sequence[str]) -> Header:
    for delimiter in ",;\t|":
        for number, line in enumerate(lines[:_HEADER_SEARCH], 1):
            header = Header(number, _cells(line, delimiter), delimiter)
            answers = [*ANSWER, *questions, *(cell for cell in header.cells if cell.lower().endswith(".keys"))]
            is_whole = None not in (header.column(*PARTICIPANT), header.column(*answers))
            if header.stimulus_columns and (header.is_log or is_whole):
                return header
    raise NoAnswersError(
        "No header has the columns participant, stimulus and answer. Name them so. "
        "A question's name may stand in place of 'answer'."
    )


def _unclosed(line: int) -> MotionError:
    return MotionError(
        f"Line {line} opens a quote that is not closed in its cell, and would swallow answers. Close or delete it."
    )


def _swallows_answers(row: Row, lines: list[str], header: Header) -> bool:
    """Whether a row of several lines is really several rows, which a stray quote has joined."""

    def is_a_trial_by_itself(line: str) -> bool:
        readings = (Row(0, _cells(text, header.delimiter)) for text in (line, line.replace('"', "")))
        return any(map(header.blind_names, readings))

    return sum(map(is_a_trial_by_itself, lines)) > int(bool(header.blind_names(row)))


def _rows(lines: list[str], header: Header) -> Iterator[Row]:
    # The blank line at the end is a row of its own, unless a quote is still open.
    below = [f"{line}\n" for line in (*lines[header.line :], "")]
    reader = csv.reader(below, delimiter=header.delimiter, skipinitialspace=True)
    while (start := reader.line_num) < len(below):
        line = header.line + start + 1
        try:
            row = Row(line, [cell.strip() for cell in next(reader)])
        except csv.Error:  # a cell of over 128 kB
            raise _unclosed(line) from None
        own_lines = below[start : reader.line_num]
        runs_to_the_end = reader.line_num == len(below)
        if len(own_lines) > 1 and (runs_to_the_end or _swallows_answers(row, own_lines, header)):
            raise _unclosed(line)
        if row.cells != header.cells:
            yield row


def _with_quotes_doubled(cell: re.Match[str]) -> str:
    return '"{}",'.format((cell[1] or cell[2]).replace('"', '""'))


def read_sheet(path: Path, questions: Sequence[str]) -> tuple[Header, list[Row]]:
    lines = read_text(path).split("\n")
    header = _find_header(lines, questions)
    if header.is_from_psychopy and lines[header.line - 1].endswith(","):  # and not since saved by a spreadsheet
        lines[header.line :] = _PSYCHOPYS_CELL.sub(_with_quotes_doubled, "\n".join(lines[header.line :])).split("\n")
    return header, list(_rows(lines, header))
