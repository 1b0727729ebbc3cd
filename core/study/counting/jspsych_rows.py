"""The answers in jsPsych's own CSV, where each screen has a row and a button is recorded by its index."""

import html
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..questions import Question
from .answers import Cell
from .sheets import Header, Row, plain

_KINDS_IN = {"survey-text": ("text",), "survey-likert": ("rating",), "survey-multi-choice": ("choice", "interval")}


def question_named(label: str, questions: Sequence[Question]) -> Question | None:
    """By its name, or by its text anywhere in the label."""
    shown = html.unescape(label)
    named = [question for question in questions if plain(question.name) == plain(label)]
    quoted = [question for question in questions if question.text in shown]
    return named[0] if named else max(quoted, key=lambda question: len(question.text), default=None)


def _survey(response: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(response), dict):
            return found
    return {}


class Screens:
    """Goes through a file's rows in order, since those after a video's row do not name it again."""

    def __init__(self, header: Header, questions: Sequence[Question]) -> None:
        self._questions = questions
        self._plugin = header.column("trial_type")
        self._response = header.column("response")
        self._labels = [header.column("question"), header.column("stimulus")]
        self.stimulus: str | None = None
        self._waiting: list[Question] = []

    def _take(self, question: Question | None) -> Question | None:
        if question in self._waiting:
            self._waiting.remove(question)
        return question

    def _next(self, *kinds: str) -> Question | None:
        return next((question for question in self._waiting if question.kind in kinds), None)

    def _in_a_survey(self, plugin: str, response: str, labelled: Question | None) -> Iterator[Cell]:
        for name, value in _survey(response).items():
            question = question_named(name, self._questions) or labelled
            if question is None and name[:1] == "Q" and name[1:].isdigit():  # it was given no name
                question = self._next(*_KINDS_IN[plugin])
            if question := self._take(question):
                yield Cell(question, str(value).strip(), "index" if plugin == "survey-likert" else "written")

    def cells(self, row: Row, stimulus: str | None) -> list[Cell]:
        plugin, response = row.at(self._plugin), row.at(self._response)
        if stimulus and (stimulus != self.stimulus or not self._waiting):
            self.stimulus, self._waiting = stimulus, list(self._questions)
        if self.stimulus is None or response in ("", "null"):
            return []
        labelled = next(filter(None, (question_named(row.at(at), self._questions) for at in self._labels)), None)
        if plugin in _KINDS_IN:
            return list(self._in_a_survey(plugin, response, labelled))
        # A screen that neither shows the video nor follows it may be a pause, with a button to go on.
        follows = stimulus or len(self._waiting) == len(self._questions)
        question = labelled or (self._next("choice", "interval", "rating") if follows else None)
        if question := self._take(question):
            return [Cell(question, response, "index" if "button" in plugin else "pressed")]
        return []
