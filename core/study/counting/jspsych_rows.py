"""The answers in jsPsych's own CSV, where each screen has a row and a button is recorded by its index."""

import html
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...errors import MotionError
from ...formats.text import excerpt
from ...notes import Note
from ..questions import Question
from .answers import Cell, Coding
from .key import Key
from .sheets import Header, Row, plain

_CHOICES = ("choice", "interval")
_KINDS_IN = {"survey-text": ("text",), "survey-likert": ("rating",), "survey-multi-choice": _CHOICES}
_GOING_ON = {"0", "enter"}  # all that a lone button, or a key to go on, ever records
_VIDEO = "the video's screen"


@dataclass(frozen=True)
class _Reply:
    line: int
    trial: str  # its blind name
    screen: str  # the same in every trial
    kinds: tuple[str, ...]  # of the questions that it can answer
    text: str
    coding: Coding
    question: Question | None  # if the row tells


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


def trials_by_line(header: Header, rows: Sequence[Row], key: Key) -> dict[int, str]:
    """A screen belongs to the last video, or to the pair that the last two are."""
    found: dict[int, str] = {}
    trial, first_video = None, None
    for row in rows:
        if names := header.blind_names(row):
            trial = next((name for name in names if name in key.shown), key.pairs.get((first_video, names[0])))
            first_video = None if trial else names[0]
        if trial:
            found[row.line] = trial
    return found


def _replies(header: Header, rows: Sequence[Row], trials: dict[int, str], key: Key) -> Iterator[_Reply]:
    plugins, responses, labels, stimuli = map(header.column, ("trial_type", "response", "question", "stimulus"))
    for row in rows:
        plugin, response, trial = row.at(plugins), row.at(responses), trials.get(row.line)
        if trial is None or response in ("", "null"):
            continue
        told = question_named(row.at(labels), key.questions) or question_named(row.at(stimuli), key.questions)
        if plugin not in _KINDS_IN:
            screen = _VIDEO if header.blind_names(row) else row.at(stimuli)
            coding: Coding = "index" if "button" in plugin else "pressed"
            yield _Reply(row.line, trial, screen, (*_CHOICES, "rating"), response, coding, told)
            continue
        for name, value in _survey(response).items():
            coding = "index" if plugin == "survey-likert" else "written"
            question = question_named(name, key.questions) or told
            yield _Reply(row.line, trial, f"{plugin} {name}", _KINDS_IN[plugin], str(value).strip(), coding, question)


def _ambiguous(screen: str, question: Question) -> MotionError:
    return MotionError(
        f"It is not plain whether {excerpt(screen)} answers '{question.name}'. In the timeline, give the screen "
        f'that does data: {{question: "{question.name}"}}, or add such a column to the file.'
    )


def _guesses(replies: list[_Reply], questions: Sequence[Question]) -> dict[str, Question]:
    """Screens that name no question follow the questions' order, if they come in most trials."""
    by_screen = defaultdict(list)
    for reply in replies:
        if reply.question is None:
            by_screen[reply.screen].append(reply)
    trials = len({reply.trial for reply in replies})
    regular = {screen: own for screen, own in by_screen.items() if 2 * len({each.trial for each in own}) > trials}
    varied = [screen for screen, own in regular.items() if {each.text for each in own} - _GOING_ON]
    waiting = [question for question in questions if all(reply.question != question for reply in replies)]
    found = {}
    for screen, own in regular.items():
        question = next((question for question in waiting if question.kind in own[0].kinds), None)
        if question is None or (screen not in varied and screen != _VIDEO):
            continue
        is_shown_again = 2 * sum(count > 1 for count in Counter(each.trial for each in own).values()) > trials
        may_be_a_lone_button = screen not in varied and any(question.kind in regular[each][0].kinds for each in varied)
        if may_be_a_lone_button or (is_shown_again and sum(each.kind in own[0].kinds for each in waiting) > 1):
            raise _ambiguous(screen, question)
        found[screen] = question
        waiting.remove(question)
    return found


def cells_by_line(
    header: Header, rows: Sequence[Row], key: Key, answered: Sequence[Question]
) -> tuple[dict[int, list[Cell]], list[Note]]:
    """`answered` are the questions that have a column of their own."""
    replies = list(_replies(header, rows, trials_by_line(header, rows, key), key))
    guesses = _guesses(replies, [question for question in key.questions if question not in answered])
    found = defaultdict(list)
    for reply in replies:
        if question := reply.question or guesses.get(reply.screen):
            found[reply.line].append(Cell(question, reply.text, reply.coding))
    notes = [
        Note.assumed(f"Read {excerpt(screen)} as the answers to '{question.name}'.")
        for screen, question in guesses.items()
    ]
    return found, notes
