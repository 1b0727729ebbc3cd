"""What each step of a recipe did to time, so that a moment can be followed through the stack and into another one.

A moment's `origin` is the clip that it came from and its seconds there, which no change of a step's settings moves.
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np

from ..maths.vectors import Array
from ..notes import Remark
from .timing import TimeMap

_STRAIGHT = 1e-6  # change of a map's slope, under which a knot says nothing


@dataclass(frozen=True)
class Join:
    clip: str  # the name of the one that follows
    at: float  # seconds of the result
    entry: float  # the same moment in that clip
    is_hold: bool = False  # no clip follows, but keys that the artist set after the end


@dataclass(frozen=True, eq=False)
class Timing:
    """Of one step."""

    time_map: TimeMap | None = None
    joins: tuple[Join, ...] = ()
    duration: float | None = None  # of its result, if that is known
    kept_world: bool = False  # it may then have added or dropped steps
    remarks: tuple[Remark, ...] = ()  # for its box, at moments of its own result


Timeline: TypeAlias = Sequence[Timing]
Origins: TypeAlias = tuple[Array, Array]  # each moment's clip, which is "" for the source, and its seconds there


def duration(timeline: Timeline) -> float:
    """Of the result. Infinite if it is not known."""
    return next((timing.duration for timing in reversed(timeline) if timing.duration is not None), np.inf)


def forward(timeline: Timeline, seconds: Array) -> Array:
    """Where moments of the input are in the result. One that was cut off lies where it would have come."""
    for timing in timeline:
        seconds = timing.time_map(seconds) if timing.time_map else seconds
    return seconds


def backward(timeline: Timeline, seconds: Array) -> Array:
    for timing in reversed(timeline):
        seconds = timing.time_map.inverse()(seconds) if timing.time_map else seconds
    return seconds


def _labelled_joins(timeline: Timeline) -> list[tuple[str, int, Join]]:
    """Each with a label that tells two uses of one clip apart, and with its step's index."""
    uses = Counter[str]()
    found = []
    for index, timing in enumerate(timeline):
        for join in timing.joins:
            uses[join.clip] += 1
            found.append((f"{uses[join.clip]} {join.clip}", index, join))
    return found


def origins(timeline: Timeline, seconds: Array) -> Origins:
    """Of moments of the result, (moments,)."""
    clips = np.full(len(seconds), "", object)
    own = np.array(backward(timeline, seconds))
    for label, index, join in _labelled_joins(timeline):
        since = backward(timeline[index + 1 :], seconds) - join.at
        clips[since >= 0] = label
        own[since >= 0] = join.entry + since[since >= 0]
    return clips, own


def landings(timeline: Timeline, moments: Origins) -> Array:
    """Where these are in the result, (moments,). NaN for one whose clip is not there, or has given way to another."""
    clips, own = moments
    seconds = np.where(clips == "", forward(timeline, own), np.nan)
    for label, index, join in _labelled_joins(timeline):
        seconds[clips == label] = forward(timeline[index + 1 :], join.at + own[clips == label] - join.entry)
    return np.where(origins(timeline, np.nan_to_num(seconds))[0] == clips, seconds, np.nan)


def in_order(seconds: Array) -> Array:
    """Which landings, (moments,), are there and come after all before them."""
    known = np.nan_to_num(seconds, nan=-np.inf)
    return np.asarray(known > np.maximum.accumulate(np.append(-np.inf, known[:-1])))


def between(old: Timeline, new: Timeline, seconds: Array) -> TimeMap | None:
    """From one result of a source to another, at these moments of the first. None if nothing moves."""
    landed = landings(new, origins(old, seconds))
    kept = in_order(landed)
    if kept.sum() < 2 or np.abs(landed - seconds)[kept].max() < 1e-6:
        return None
    return TimeMap(seconds[kept], landed[kept])


def joins_in(timeline: Timeline) -> list[Join]:
    """At their moments in the result, apart from holds and those that a later join has cut off."""
    found: list[Join] = []
    for _, index, join in _labelled_joins(timeline):
        at = float(forward(timeline[index + 1 :], np.array(join.at)))
        found = [*(earlier for earlier in found if earlier.at < at), replace(join, at=at)]
    return [join for join in found if not join.is_hold]


def _knots(time_map: TimeMap) -> list[list[float]]:
    slopes = np.diff(time_map.result) / np.diff(time_map.source)
    bends = np.concatenate([[True], np.abs(np.diff(slopes)) > _STRAIGHT, [True]])
    return [time_map.source[bends].tolist(), time_map.result[bends].tolist()]


def moved_remarks(remarks: Sequence[Remark], moved: Callable[[Array], Array]) -> tuple[Remark, ...]:
    return tuple(own if own.at is None else replace(own, at=float(moved(np.array(own.at)))) for own in remarks)


def packed(timeline: Timeline) -> str:
    def entry(own: Timing) -> list[Any]:
        knots, remarks = own.time_map and _knots(own.time_map), [list(map(astuple, own.remarks))] * bool(own.remarks)
        return [knots, list(map(astuple, own.joins)), own.duration, own.kept_world, *remarks]

    return json.dumps(list(map(entry, timeline)))


def _timing(
    knots: Any, joins: Any, duration: float | None = None, kept_world: bool = False, remarks: Any = ()
) -> Timing:
    time_map = knots and TimeMap(np.array(knots[0]), np.array(knots[1]))
    return Timing(time_map, tuple(starmap(Join, joins)), duration, kept_world, tuple(starmap(Remark, remarks)))


def unpacked(text: str) -> list[Timing]:
    return list(starmap(_timing, json.loads(text)))
