"""Which trials each list has, and the lists as tables."""

import json
import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from .parts import Pair, Stimulus, Study
from .questions import Question

Trial: TypeAlias = Stimulus | Pair
Row: TypeAlias = dict[str, object]


def videos_of(trial: Trial) -> list[str]:
    return [each.video for each in trial.shown] if isinstance(trial, Pair) else [trial.video]


def blind_columns(trial: Trial) -> Row:
    return {"stimulus": trial.name, **dict(zip(("video", "second_video"), videos_of(trial), strict=False))}


def _is_in_list(trial: Trial, number: int, per_list: int | None) -> bool:
    """Each list starts further on, in every condition alike, so that actors are paired and seen equally."""
    if isinstance(trial, Pair):
        return trial.parity == number % 2 and _is_in_list(trial.leader, number, per_list)
    if not (trial.actor and per_list):
        return True
    actors = trial.condition.actors
    first = number * math.gcd(len(actors), per_list)
    return (actors.index(trial.actor) - first) % len(actors) < per_list


def trial_lists(study: Study) -> list[list[Trial]]:
    plan = study.plan
    trials: Sequence[Trial] = study.pairs or study.stimuli
    lists = []
    for number in range(plan.lists):
        chosen = [each for each in trials if _is_in_list(each, number, plan.actors_per_list)]
        order = np.random.default_rng([plan.seed, number]).permutation(len(chosen))
        lists.append([chosen[index] for index in order])
    return lists


def plain_rows(trials: Sequence[Trial], questions: Sequence[Question]) -> list[Row]:
    asked: Row = {}
    for question in questions:
        asked[f"question_{question.name}"] = question.text
        if question.options:
            asked[f"choices_{question.name}"] = "|".join(question.options)
    return [{"trial": number, **blind_columns(trial), **asked} for number, trial in enumerate(trials, 1)]


def psychopy_rows(trials: Sequence[Trial], questions: Sequence[Question]) -> list[Row]:
    """PsychoPy makes a variable of each column, and runs a cell between square brackets as Python."""
    asked: Row = {}
    for question in questions:
        asked[f"question_{question.name}"] = f"{question.text} " if question.text.endswith("]") else question.text
        if question.buttons:
            # It first turns a backslash and an n into a line break, even inside a list.
            as_list = json.dumps(question.buttons, ensure_ascii=False).replace("\\\\", "\\x5c")
            asked[f"choices_{question.name}"] = as_list
    return [{"trial_number": number, **blind_columns(trial), **asked} for number, trial in enumerate(trials, 1)]
