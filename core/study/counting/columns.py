"""Which column answers which question, where a row holds a whole trial: in PsychoPy's files, and in plain tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import MotionError
from ...notes import Note
from ..questions import Question
from .answers import Cell, meaning
from .sheets import ANSWER, Header, Row

# A component's answer, which may have its loop's name in front.
_COMPONENT = re.compile(r"(?:\w+\.)*(\w+)\.(keys|response|rating|text|clicked_name)")
_NO_ANSWER = {"", "none", "space", "return", "enter"}  # all that a key to go on ever records


@dataclass(frozen=True)
class Column:
    index: int
    question: Question
    is_component: bool = False

    def cell(self, row: Row) -> Cell:
        return Cell(self.question, row.at(self.index), "pressed" if self.is_component else "written")


def _components(header: Header, trials: Sequence[Row], questions: Sequence[Question]) -> dict[str, int]:
    """Those that recorded something in the trials, by name."""
    idle = _NO_ANSWER - {key.lower() for question in questions for key in question.keys}
    found: dict[str, int] = {}
    for index, cell in enumerate(header.cells):
        if (match := _COMPONENT.fullmatch(cell.lower())) and any(row.at(index).lower() not in idle for row in trials):
            found.setdefault(match[1], index)
    return found


def _named_after(question: Question, components: dict[str, int]) -> str | None:
    holding = [name for name in components if f"_{question.name}_" in f"_{name}_"]
    return min(holding, key=len, default=None)


def _in_order(header: Header, components: dict[str, int], questions: Sequence[Question]) -> list[Column]:
    """Components with names such as key_resp and slider_2 are taken to follow the questions."""
    found = []
    for is_text in (False, True):
        asked = [question for question in questions if (question.kind == "text") == is_text]
        indices = [index for index in components.values() if header.cells[index].endswith(".text") == is_text]
        if asked and len(indices) > len(asked):
            names = ", ".join(header.cells[index] for index in indices)
            raise MotionError(
                f"Any of {names} could answer '{asked[0].name}'. Put '{asked[0].name}' in the name of the one that "
                f"does, as in {asked[0].name}_resp.{'text' if is_text else 'keys'}."
            )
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
    found: dict[str, Column] = {}
    for question in sorted(questions, key=lambda question: -len(question.name)):  # "mood_2" before "mood"
        if name := _named_after(question, components):
            found[question.name] = Column(components.pop(name), question, True)
    general = header.column(*(ANSWER[:1] if header.is_from_jspsych else ANSWER))
    if general is not None and not {question.name for question in questions} & set(ANSWER):
        found.setdefault(questions[0].name, Column(general, questions[0]))
    for question in questions:
        index = header.column(question.name)
        is_taken = index in [column.index for column in found.values()]
        if index is None or is_taken or (header.is_from_jspsych and question.name == "response"):
            continue
        if not header.is_log or _holds_answers(Column(index, question), trials):
            found.setdefault(question.name, Column(index, question))
    guessed = _in_order(header, components, [question for question in questions if question.name not in found])
    notes = [
        Note.assumed(f"Read the column {header.cells[column.index]} as the answers to '{column.question.name}'.")
        for column in guessed
    ]
    return [*found.values(), *guessed], notes
