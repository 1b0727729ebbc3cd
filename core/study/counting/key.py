"""What a study's folder says of its blind names and its questions."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...errors import MotionError
from ...formats.text import read_text
from ...settings import build
from ..parts import VERSION
from ..questions import DONG, Question
from ..rebuilding import REPLACED


@dataclass(frozen=True)
class Shown:
    """What a blind name stands for."""

    condition: str
    action: str
    correct_answer: str  # empty where there is none
    intervals: tuple[str, ...] = ()  # a pair's conditions, in the order shown


@dataclass(frozen=True)
class Key:
    shown: dict[str, Shown]
    questions: tuple[Question, ...]
    pairs: dict[tuple[str | None, str], str]  # each one's blind name, by those of its two videos
    trials_in_a_list: int = 0  # in the shortest, if the folder has the lists

    def right_answers(self, question: Question) -> dict[str, str]:
        """The right option for each blind name that has one."""
        if question.kind == "interval":
            return {
                name: question.options[each.intervals.index(each.correct_answer)]
                for name, each in self.shown.items()
                if each.correct_answer
            }
        by_answer = {name: question.option_like(each.correct_answer) for name, each in self.shown.items()}
        by_action = {name: question.option_like(each.action) for name, each in self.shown.items()}
        found = by_action if all(by_action.values()) and not any(by_answer.values()) else by_answer
        return {name: option for name, option in found.items() if option}


def _shown(row: dict[str, Any]) -> Shown:
    intervals = (row["first"], row["second"]) if "first" in row else ()
    if intervals and row["correct_answer"] not in ("", *intervals):
        raise ValueError
    return Shown(str(row["condition"]), str(row["action"]), str(row["correct_answer"]), intervals)


def _as_replaced(shown: Shown) -> Shown:
    return replace(shown, condition=f"{shown.condition} (replaced)")


def _videos(row: dict[str, Any]) -> tuple[str | None, str]:
    return Path(row["video"]).stem, Path(row["second_video"]).stem


def read_key(folder: Path) -> Key:
    path = folder / "manifest.json"
    try:
        manifest = dict(json.loads(read_text(path))) if path.exists() else {}
        is_newer = manifest.get("version", VERSION) > VERSION
        questions = () if is_newer else tuple(build(Question, each) for each in manifest.get("questions", ()))
        path = folder / ("pairs.json" if any(each.kind == "interval" for each in questions) else "conditions.json")
        rows = [] if is_newer else json.loads(read_text(path))
        shown = {row["stimulus"]: _shown(row) for row in rows}
        if (path := folder / REPLACED).exists() and not is_newer:
            rows += (replaced := json.loads(read_text(path)))
            shown |= {row["stimulus"]: _as_replaced(_shown(row)) for row in replaced}
        lengths = []
        for path in folder.glob("lists/list_*.json"):
            lengths.append(len(json.loads(read_text(path))))
        pairs = {_videos(row): row["stimulus"] for row in rows if "first" in row}
    except (MotionError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise MotionError(f"{folder} has no readable {path.name}. Give the folder that `stimuli` wrote.") from None
    if is_newer:
        raise MotionError(f"{folder} was written by a newer Motion Style. Update this one.")
    return Key(shown, questions or DONG, pairs, min(lengths, default=0))
