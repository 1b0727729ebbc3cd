"""What a cell means as the answer to a question."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ...errors import MotionError
from ...formats.text import excerpt, plain_numbers
from ...notes import Note
from ..questions import Question

# An index counts buttons from 0, as jsPsych does. What is pressed is a key, or a slider's tick from 1.
Coding = Literal["written", "index", "pressed"]

_BLANKS = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-", "[]", "--")
_GUARD = re.compile(r"^'(?=[=+\-@])")  # that keeps a spreadsheet from running a cell
_LAST_OF_A_LIST = re.compile(r"""\[.*?['"]([^'"]*)['"]\]""")  # where PsychoPy stores all keys


@dataclass(frozen=True)
class Cell:
    question: Question
    text: str
    coding: Coding = "written"

    @property
    def is_blank(self) -> bool:
        if self.question.kind == "text":
            return not self.text or (self.coding != "written" and self.text in ("None", "null"))
        is_an_option = self.coding == "written" and self.question.option_like(self.text)
        return self.text.lower() in _BLANKS and not is_an_option


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return float(plain_numbers(text))
    return None


def _button_at(question: Question, text: str, first: int) -> str | None:
    return next((button for place, button in enumerate(question.buttons, first) if place == _number(text)), None)


def _key_in(text: str) -> str:
    last = _LAST_OF_A_LIST.fullmatch(text)
    return (last[1] if last else text).casefold()


def _plainly(question: Question, key: str) -> str | None:
    """The button that the study's keys, or the key itself, name."""
    by_key = {own.casefold(): button for own, button in zip(question.keys, question.buttons, strict=False)}
    if key in by_key:
        return by_key[key]
    key = key.removeprefix("num_")
    if question.kind == "rating":
        return key
    alike = [option for option in question.options if _number(key) is not None and _number(option) == _number(key)]
    return question.option_like(key) or next(iter(alike), None)


def _likely_keys(question: Question, key: str) -> dict[str, str]:
    """For a question that lists none: the options' numbers from 1, or their initials."""
    if question.keys or any(_number(option) is not None for option in question.options):
        return {}
    if _number(key.removeprefix("num_")) is not None:
        return {str(number): option for number, option in enumerate(question.options, 1)}
    initials = [option[0].casefold() for option in question.options]
    return {own: option for own, option in zip(initials, question.options, strict=True) if initials.count(own) == 1}


def _pressed(question: Question, text: str) -> str | None:
    key = _key_in(text)
    return _plainly(question, key) or _likely_keys(question, key).get(key.removeprefix("num_").removesuffix(".0"))


def guess_in(cell: Cell) -> Note | None:
    """A note, if the cell is a key whose meaning the study does not give."""
    key = _key_in(cell.text)
    if cell.coding != "pressed" or not cell.question.options or _plainly(cell.question, key):
        return None
    read = ", ".join(f"{own} as {option}" for own, option in _likely_keys(cell.question, key).items())
    return Note.assumed(f"Read {read}. If that is wrong, list the 'keys' of '{cell.question.name}' in the study.")


def meaning(cell: Cell) -> str | float | None:
    """An option as the study spells it, a rating, or text. None if the cell is no answer to its question."""
    question = cell.question
    text = _GUARD.sub("", " ".join(cell.text.split()))
    if question.kind == "text":
        return text
    if cell.coding == "index":
        text = _button_at(question, text, 0) or ""
    elif cell.coding == "pressed" or text.casefold() in map(str.casefold, question.keys):
        text = (cell.coding == "written" and question.option_like(text)) or _pressed(question, text) or ""
    if question.kind != "rating":
        return question.option_like(text)
    rating = _number(text)
    return rating if rating is not None and question.scale[0] <= rating <= question.scale[1] else None


def checked(cell: Cell, line: int) -> str | float:
    if (found := meaning(cell)) is not None:
        return found
    question, given = cell.question, excerpt(cell.text)
    if cell.coding == "index":
        raise MotionError(
            f"Line {line} has button {given}, and '{question.name}' has only 0 to {len(question.buttons) - 1}. "
            "Check the study's folder."
        )
    if question.kind == "rating":
        low, high = question.scale
        problem = f"Line {line} has the {question.name} '{given}'. It must be a number from {low} to {high}."
    else:
        options = [f"'{option}'" for option in question.options]
        problem = f"Line {line} needs {', '.join(options[:-1])} or {options[-1]} in place of '{given}'."
    way_out = " If that is a key, list the question's 'keys' in the study's file, and run `stimuli --no-videos` again."
    raise MotionError(problem + (way_out if cell.coding == "pressed" else ""))
