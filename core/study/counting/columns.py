"""Which column answers which question, where a row holds a whole trial: in PsychoPy's files, and in plain tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...errors import MotionError
from ...notes import Note
from ..questions import Question
from .answers import Cell, meaning
from .sheets import ANSWER, Header, Row

# A component's answer, which may have its loop's name in front.
_COMPONENT = re.compile(r"(?:\w+\.)*(\w+)\.(keys|response|rating|text|clicked_name)", re.IGNORECASE)
_PRACTICE = re.compile(r"_(prac|pract|practi[cs]e|training|warmup|demo)_")
_NO_ANSWER = {"", "none", "space", "return", "enter"}  # all that a key to go on ever records


@dataclass(frozen=True)
class Column:
    index: int
    question: Question
    is_component: bool = False

    def cell(self, row: Row) -> Cell:
        return Cell(self.question, row.at(self.index), "pressed" if self.is_component else "written")


def _components(header: Header, trials: Sequence[Row], questions: Sequence[Question]) -> dict[str, int]:
    """Those that recorded something in the trials, by the words of their names with _ around each."""
    idle = _NO_ANSWER - {key.lower() for question in questions for key in question.keys}
    found: dict[str, int] = {}
    for index, cell in enumerate(header.cells):
        if (match := _COMPONENT.fullmatch(cell)) and any(row.at(index).lower() not in idle for row in trials):
            found.setdefault(_in_words(match[1]), index)
    return found


def _in_words(name: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
    return f"_{'_'.join(words).lower()}_"


def _share_trials(indices: Sequence[int], trials: Sequence[Row]) -> bool:
    """As the components of one block do, and those of different blocks do not."""
    return any(sum(bool(row.at(index)) for index in indices) > 1 for row in trials)


def _ambiguous(header: Header, indices: Sequence[int], question: Question) -> MotionError:
    names = ", ".join(header.cells[index] for index in indices)
    return MotionError(
        f"Any of {names} could answer '{question.name}'. Have '{question.name}' in the heading of just those that "
        f"do, as in {question.name}_resp.{'text' if question.kind == 'text' else 'keys'}."
    )


def _by_name(
    header: Header, trials: Sequence[Row], components: dict[str, int], questions: Sequence[Question]
) -> list[Column]:
    """Takes them out of `components`. A question may have one in each block."""
    found = []
    for question in sorted(questions, key=lambda question: -len(question.name)):  # "mood_2" before "mood"
        indices = [components.pop(name) for name in list(components) if _in_words(question.name) in name]
        if _share_trials(indices, trials):
            raise _ambiguous(header, indices, question)
        found += [Column(index, question, True) for index in indices]
    return found


def _in_order(
    header: Header, trials: Sequence[Row], components: dict[str, int], questions: Sequence[Question]
) -> list[Column]:
    """Components with names such as key_resp and slider_2 are taken to follow the questions."""
    found = []
    for is_text in (False, True):
        asked = [question for question in questions if (question.kind == "text") == is_text]
        indices = [index for index in components.values() if header.cells[index].endswith(".text") == is_text]
        is_one_block = all(_share_trials(pair, trials) for pair in pairwise(indices))
        if asked and (len(indices) > len(asked) or not is_one_block):
            raise _ambiguous(header, indices, asked[0])
        found += [Column(index, question, True) for index, question in zip(indices, asked, strict=False)]
    return found


def _holds_answers(column: Column, trials: Sequence[Row]) -> bool:
    """A log's `age` may well be the viewer's own."""
    cells = [column.cell(row) for row in trials]
    return all(cell.is_blank or meaning(cell) is not None for cell in cells)


def find_columns(
    header: Header, trials: Sequence[Row], questions: Sequence[Question]
) -> tuple[list[Column], list[Note]]:
    components = _components(header, trials, questions)
    practice = [components.pop(name) for name in list(components) if _PRACTICE.search(name)]
    found = _by_name(header, trials, components, questions)

    def waiting() -> list[Question]:
        return [question for question in questions if all(column.question != question for column in found)]

    general = header.answer_column
    if general is not None and questions[0] in waiting() and all(each.name not in ANSWER for each in questions):
        found.append(Column(general, questions[0]))
    for question in waiting():
        index = header.column(question.name)
        is_taken = index in [column.index for column in found]
        if index is None or is_taken or (header.is_from_jspsych and question.name == "response"):
            continue
        if not header.is_log or _holds_answers(Column(index, question), trials):
            found.append(Column(index, question))
    guessed = _in_order(header, trials, components, waiting())
    notes = [
        f"Read the column {header.cells[each.index]} as the answers to '{each.question.name}'." for each in guessed
    ]
    notes += [f"The column {header.cells[index]} was taken for practice, and not counted." for index in practice]
    return [*found, *guessed], list(map(Note.assumed, notes))
