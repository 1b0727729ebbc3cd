"""What viewers are asked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import UsageError
from ..settings import build, setting

_NAME = re.compile(r"[a-z][a-z0-9_]{0,29}")
_OTHER_COLUMNS = ("participant", "viewer", "subject", "stimulus", "video", "question", "trial", "rt")
_MOST_OPTIONS = 50
_MOST_POINTS = 21  # on a scale, where each is a button
_INTERVALS = ("First", "Second")
_KEYS_OF = {
    "choice": {"options", "keys", "screens"},
    "interval": {"options", "keys", "screens"},
    "rating": {"scale", "labels", "keys"},
    "text": set(),
}


@dataclass(frozen=True)
class Question:
    name: str = setting("", tip="A short word for tables and file names. q1, q2 and so on, if left out")
    text: str = setting("", tip="What the viewer reads")
    kind: str = setting(
        "choice",
        tip="How it is answered. If left out, a question with a `scale` is a rating",
        choices={
            "choice": "One of the options",
            "rating": "A whole number on the scale",
            "text": "In the viewer's own words",
            "interval": "The first or the second of two videos",
        },
    )
    options: tuple[str, ...] = setting((), tip="Of a choice. For an interval, two words in place of First and Second")
    scale: tuple[int, ...] = setting((1, 7), limits=(-100, 100), tip="A rating's lowest and highest number")
    labels: tuple[str, ...] = setting((), tip="What a rating's two ends mean")
    keys: tuple[str, ...] = setting((), tip="The key that stands for each option or number in your PsychoPy experiment")
    screens: bool = setting(False, tip="Leave out viewers whose answers to this question are below chance")

    @property
    def buttons(self) -> tuple[str, ...]:
        """All that can be answered, in the order shown. Nothing, for free text."""
        if self.kind == "rating":
            return tuple(str(point) for point in range(self.scale[0], self.scale[1] + 1))
        return self.options

    def option_like(self, word: str) -> str | None:
        return next((option for option in self.options if option.casefold() == word.casefold()), None)


# Dong et al. 2017, section 6.
DONG = (
    Question("age", "Does this motion belong to a child or an adult?", options=("child", "adult"), screens=True),
    Question("confidence", "How confident are you, from 1 (not at all) to 7 (fully)?", "rating"),
    Question("action", "What is the action being performed?", "text"),
)


def _check_answers(question: Question) -> None:
    name, scale, options = question.name, question.scale, question.options
    if question.kind == "choice" and not 2 <= len(options) <= _MOST_OPTIONS:
        raise UsageError(f"'{name}' needs 2 to {_MOST_OPTIONS} 'options', or a 'kind' such as \"rating\" or \"text\".")
    if question.kind == "interval" and len(options) != 2:
        raise UsageError(f"'{name}' is about two videos. Give it two 'options', or none.")
    if len(scale) != 2 or not 1 <= scale[1] - scale[0] < _MOST_POINTS:
        raise UsageError(f"'{name}' needs a 'scale' of 2 to {_MOST_POINTS} points, given by its ends, such as [1, 7].")
    if len(question.labels) not in (0, 2):
        raise UsageError(f"'{name}' needs two 'labels', one for each end of its scale, or none.")
    if question.keys and len(question.keys) != len(question.buttons):
        raise UsageError(f"'{name}' has {len(question.buttons)} answers. Give as many 'keys', or none.")
    for key, words in (("options", options), ("keys", question.keys)):
        if len({word.casefold() for word in words if word}) < len(words):
            raise UsageError(f"'{name}' has an empty or a repeated word among its '{key}'. Make each different.")


def _question(table: Mapping[str, Any], number: int) -> Question:
    for key in ("options", "keys"):
        if isinstance(words := table.get(key), list):
            table = {**table, key: [str(word) if type(word) is int else word for word in words]}
    question = build(Question, {"kind": "rating" if "scale" in table else "choice", **table})
    name = question.name.lower() or f"q{number}"
    if not _NAME.fullmatch(name) or name in _OTHER_COLUMNS or name.endswith("_confusion"):
        raise UsageError(
            f"Question {number} cannot be named '{name}', since its name is given to columns and files. "
            'Choose another short word of plain letters, digits and _, such as "mood".'
        )
    if not question.text.strip():
        raise UsageError(f"Question {number} needs a 'text', which the viewer reads.")
    if unused := sorted(table.keys() - {"name", "text", "kind"} - _KEYS_OF[question.kind]):
        raise UsageError(f"'{name}' is of the kind '{question.kind}', which has no '{unused[0]}'. Change one of them.")
    options = tuple(" ".join(option.split()) for option in question.options)
    if question.kind == "interval":
        options = options or _INTERVALS
    question = replace(question, name=name, options=options)
    _check_answers(question)
    return question


def read_questions(tables: Sequence[Mapping[str, Any]]) -> tuple[Question, ...]:
    questions = tuple(_question(table, number) for number, table in enumerate(tables, 1))
    names = [question.name for question in questions]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"Two questions are named '{name}'. Give each its own name.")
    return questions or DONG
