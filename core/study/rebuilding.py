"""Building a study in a folder that has it already. Answers go by blind names, so a name never shows something new."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np

from ..errors import MotionError
from .dots import Dots
from .parts import Stimulus, Study, blind_name
from .trials import Row

REPLACED = "replaced.json"  # the key to the trials that earlier builds showed
_SAME_PLACE = 2e-3  # picture heights: under a pixel
_MOST_REBUILDS = 1000


def dots_file(out: Path, name: str) -> Path:
    return out / "dots" / f"{name}.csv"


def _names(stimulus: Stimulus) -> Iterator[str]:
    yield stimulus.name
    yield from (blind_name(stimulus.name, number) for number in count(2))


def _rows(path: Path) -> list[Row]:
    try:
        return [row for row in json.loads(path.read_text(encoding="utf-8")) if row["stimulus"]]
    except (OSError, ValueError, TypeError, KeyError):
        return []


def _holds_others(path: Path, dots: Dots) -> bool:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            old = np.array([[row["x"], row["y"]] for row in csv.DictReader(file)], float)
    except (OSError, ValueError, KeyError):
        return False
    new = dots.places.reshape(-1, 2)
    return old.shape != new.shape or bool(np.abs(old - new).max() > _SAME_PLACE)


def named_in(out: Path, stimulus: Stimulus, dots: Dots) -> Stimulus:
    """Under its first name that has not shown other dots."""
    return replace(stimulus, name=next(own for own in _names(stimulus) if not _holds_others(dots_file(out, own), dots)))


def newly_named(stimuli: Iterable[Stimulus], out: Path) -> list[Stimulus]:
    """Those that take the place of one that the folder's key has."""
    old = {
        tuple(map(row.get, ("condition", "actor", "action"))): row["stimulus"] for row in _rows(out / "conditions.json")
    }
    return [own for own in stimuli if old.get((own.condition.name, own.actor, own.action), own.name) != own.name]


def renamed(study: Study, stimuli: Mapping[str, Stimulus]) -> Study:
    """With these in the place of the stimuli of those names."""
    pairs = []
    for pair in study.pairs:
        first, second = (stimuli[each.name] for each in pair.shown)
        name = blind_name(study.plan.seed, first.name, second.name)
        pairs.append(replace(pair, name=name, shown=(first, second), leader=stimuli[pair.leader.name]))
    return replace(study, stimuli=tuple(stimuli.values()), pairs=tuple(pairs))


def check_folder(study: Study, out: Path) -> None:
    """The tables that explain another study's names must not be lost."""
    unexplained = {row["stimulus"] for row in _rows(out / "conditions.json")} - {each.name for each in study.stimuli}
    for each in study.stimuli if unexplained else ():
        unexplained -= set(islice(_names(each), _MOST_REBUILDS))
    compared = {" vs ".join(pair.comparison.conditions) for pair in study.pairs}
    if unexplained or not {row.get("condition") for row in _rows(out / "pairs.json")} <= compared:
        raise MotionError(f"{out} holds another study, whose key would be lost. Choose an empty folder.")


def replaced_rows(study: Study, out: Path) -> list[Row]:
    """Of all the trials that the folder has shown, and that the study no longer has."""
    shown = [*_rows(out / REPLACED), *_rows(out / ("pairs.json" if study.pairs else "conditions.json"))]
    present = {each.name for each in study.pairs or study.stimuli}
    return list({row["stimulus"]: row for row in shown if row["stimulus"] not in present}.values())
