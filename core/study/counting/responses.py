"""Reading viewers' answers from a file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from ...errors import MotionError
from ...formats.text import excerpt
from ...notes import Note
from .answers import Cell, checked, guess_in, meaning
from .columns import find_columns
from .jspsych_rows import cells_by_line, question_named, trials_by_line
from .key import Key
from .sheets import BLIND_NAME, PARTICIPANT, Header, NoAnswersError, Row, read_sheet


@dataclass(frozen=True)
class Response:
    viewer: str
    stimulus: str  # its blind name
    question: str
    answer: str | float


class _Reader:
    def __init__(self, header: Header, rows: Sequence[Row], key: Key, file_name: str) -> None:
        self.header = header
        self.key = key
        self.doubtful: list[int] = []  # lines
        self._viewer = header.column(*PARTICIPANT)
        self._question = header.column("question")
        self._answer = header.answer_column
        self._columns, self.notes = find_columns(header, list(filter(header.blind_names, rows)), key.questions)
        self._videos = {name for both in key.pairs for name in both}
        self._trials: dict[int, str] = {}
        self._logged: dict[int, list[Cell]] = {}
        if header.is_from_jspsych:
            self._trials = trials_by_line(header, rows, key)
            self._logged, notes = cells_by_line(header, rows, key, [column.question for column in self._columns])
            self.notes += notes
        # A log may name its viewer on one row, or on none.
        viewers = {row.at(self._viewer) for row in rows if not self._is_shifted(row)} - {""}
        self._only_viewer = min(viewers, default=file_name) if header.is_log and len(viewers) < 2 else ""

    def _is_shifted(self, row: Row) -> bool:
        """By quotes in a viewer's text, which PsychoPy does not mark."""
        return self.header.is_from_psychopy and len(row.cells) > len(self.header.cells)

    def _cells(self, row: Row) -> list[Cell]:
        """Those that stand under a heading of their own."""
        cells = [column.cell(row) for column in self._columns]
        question = question_named(row.at(self._question), self.key.questions)
        if question and self._answer is not None:
            others = [cell for cell, at in zip(cells, self._columns, strict=True) if at.index != self._answer]
            return [Cell(question, row.at(self._answer)), *others]
        return cells

    def _stimulus(self, row: Row, is_answered: bool) -> str | None:
        names = self.header.blind_names(row)
        if known := [name for name in names if name in self.key.shown]:
            return known[0]
        if self.header.is_from_jspsych and names and names[0] in self._videos:
            return None
        written = row.at(self.header.stimulus_columns[0])
        if (names and self.header.is_log) or (written and is_answered and not self.header.is_log):
            raise MotionError(
                f"Line {row.line} names '{excerpt(names[0] if names else written)}', which is not a trial of this "
                "study. Check the study's folder."
            )
        return None

    def _is_doubtful(self, row: Row, cells: list[Cell]) -> bool:
        """Whether a row that gave nothing was meant to."""
        if any(cell.question.options and meaning(cell) for cell in cells) and not self.header.is_log:
            return True
        is_cut_short = len(row.cells) <= min((column.index for column in self._columns), default=0)
        return is_cut_short and bool(BLIND_NAME.search(" ".join(row.cells)))

    def responses(self, row: Row) -> Iterator[Response]:
        if self._is_shifted(row):
            self.doubtful.append(row.line)
            return
        cells = [cell for cell in self._cells(row) if not cell.is_blank]
        stimulus = self._stimulus(row, bool(cells))
        if self.header.is_from_jspsych:
            answered = {cell.question for cell in cells}
            logged = [cell for cell in self._logged.get(row.line, ()) if not cell.is_blank]
            is_a_reply = stimulus or logged or row.at(self._question)  # a property that is on every row is none
            cells = [*(cells if is_a_reply else []), *(cell for cell in logged if cell.question not in answered)]
            stimulus = self._trials.get(row.line)
        if not (stimulus and cells):
            self.doubtful += [row.line] if self._is_doubtful(row, cells) else []
            return
        viewer = normalize("NFKC", row.at(self._viewer)) or self._only_viewer
        if not viewer:
            raise MotionError(f"Line {row.line} has no participant. Fill it in on every row.")
        for cell in cells:
            yield Response(viewer, stimulus, cell.question.name, checked(cell, row.line))
            if (note := guess_in(cell)) and note not in self.notes:
                self.notes.append(note)


def read_responses(path: Path, key: Key) -> tuple[list[Response], list[Note]]:
    """Instructions, and trials without an answer, are passed over."""
    header, rows = read_sheet(path, [question.name for question in key.questions])
    reader = _Reader(header, rows, key, path.stem)
    found = [response for row in rows for response in reader.responses(row)]
    if not found:
        raise NoAnswersError("The file has a header but no answers. Export the responses again.")
    if not (lines := reader.doubtful):
        return found, reader.notes
    note = f"{path.name}: {len(lines)} row(s), from line {lines[0]}, lack a stimulus or are misshapen. Not counted."
    return found, [*reader.notes, Note.warning(note)]
