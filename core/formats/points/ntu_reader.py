"""The .skeleton files of NTU RGB+D (Shahroudy et al. 2016): Kinect v2 joints of everyone in view."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...errors import MotionError
from ...maths.vectors import Array
from ...notes import Note
from ..fitting.cloud import Cloud
from ..fitting.layouts import LAYOUTS
from ..text import number, read_lines

_RATE = 30.0
_LAYOUT = LAYOUTS["kinect2"]

_Row = tuple[int, list[str]]


def _next(rows: Iterator[_Row]) -> _Row:
    if (row := next(rows, None)) is None:
        raise MotionError("The file is cut off. Copy it again.")
    return row


def _count(rows: Iterator[_Row], what: str) -> int:
    line, words = _next(rows)
    if len(words) != 1 or (count := number(words[0], line)) % 1 or count < 0:
        raise MotionError(f"Line {line} should hold the number of {what}. Use the data set's own file.")
    return int(count)


def _joints(rows: Iterator[_Row]) -> Array:
    if (count := _count(rows, "joints")) != len(_LAYOUT.joints):
        raise MotionError(f"A body has {count} joints, where NTU's have 25. Use the data set's own file.")
    joints = []
    for line, words in (_next(rows) for _ in range(count)):
        if len(words) < 3:
            raise MotionError(f"Line {line} should hold a joint's X, Y and Z. Copy the file again.")
        joints.append([np.nan if word.lower() == "nan" else number(word, line) for word in words[:3]])
    return np.array(joints)


def read_ntu(path: Path, given_rate: float | None, subject: str | None) -> Cloud:
    lines = [(line, text.replace(";", " ").split()) for line, text in read_lines(path)]
    lines = [(line, words) for line, words in lines if words]
    first = next((index for index, (_, words) in enumerate(lines) if words[0].isdecimal()), 0)  # under any title
    rows = iter(lines[first:])
    people: dict[str, dict[int, Array]] = defaultdict(dict)  # their joints, by the frame
    for frame in range(_count(rows, "frames")):
        for _ in range(_count(rows, "bodies")):
            _, (person, *_) = _next(rows)
            people[person][frame] = _joints(rows)
    if not people:
        raise MotionError("Nobody was tracked in this take. Use another.")
    # The sensor also takes furniture for people, now and then.
    ranked = sorted(people.values(), key=lambda seen: -len(seen))
    if subject not in (None, *map(str, range(1, len(ranked) + 1))):
        raise MotionError(f"The take has no subject '{subject}'. Give a number from 1 to {len(ranked)}.")
    chosen = ranked[int(subject or 1) - 1]
    notes = []
    if len(ranked) > 1 and not subject:
        notes.append(Note.assumed(f"Of {len(ranked)} people this is the first. Give another's number as Subject."))
    points = np.array(list(chosen.values()))
    points[(points == 0).all(axis=2) | np.isnan(points).any(axis=2)] = np.nan
    rate = given_rate or _RATE
    times = np.array(list(chosen)) / rate
    return Cloud(tuple(_LAYOUT.joints), points, times, rate, 1.0, _LAYOUT, is_level=False, notes=tuple(notes))
