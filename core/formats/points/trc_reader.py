"""The markers of a TRC file, as Motion Analysis, OpenSim, OpenCap and Pose2Sim write it."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...clip.timing import check_length
from ...errors import MotionError
from ...maths.vectors import Array
from ...notes import Note
from ..fitting.cloud import Cloud
from ..text import MAX_NUMBER, Line, read_lines, wrong_width
from .cells import cell_number, cells_of, is_number
from .common import check_count, frame_rate, unit_named

_HEADER_SEARCH = 60  # lines
_NAMES_LINE = re.compile(r"\W*frame\s*#?[\"']?\s*?([\t;,| ])[\s\"']*time", re.IGNORECASE)
_MOSTLY_REPEATED = 0.6  # the share of distinct names
_LEAD = 2  # the frame's number and its time


def _stated(above: list[Line], delimiter: str) -> dict[str, str]:
    """The header's values by their keys in lower case, which stand on the line above them."""
    for (_, keys), (_, values) in pairwise(above):
        if "datarate" in keys.lower():
            return dict(zip(cells_of(keys.lower(), delimiter), cells_of(values, delimiter), strict=False))
    return {}


def _values(rows: list[Line], delimiter: str, width: int) -> Array:
    """(rows, width). Writers leave off the empty cells at a row's end, and add unnamed markers there."""
    values = np.full((len(rows), width), np.nan)
    for index, (line, text) in enumerate(rows):
        cells = cells_of(text, delimiter)[:width]
        filled = len("\t".join(cells).rstrip("\t").split("\t"))
        if filled < width and (delimiter == " " or (filled - _LEAD) % 3):
            raise wrong_width(line, filled, "cells", width, is_last=index == len(rows) - 1)
        try:
            values[index, : len(cells)] = [float(cell or "nan") for cell in cells]
            if not (np.abs(values[index]) >= MAX_NUMBER).any():
                continue
        except ValueError:
            pass
        values[index, : len(cells)] = [cell_number(cell, line) for cell in cells]
    return values


def _rate(stated: str, times: Array) -> float:
    if is_number(stated) and (rate := cell_number(stated, 0)) > 0:
        return frame_rate(rate)
    if len(times) < 2 or not times[-1] > times[0]:
        raise MotionError("The file states no rate, and its times do not rise. Give its rate.")
    return frame_rate((len(times) - 1) / float(times[-1] - times[0]))


def _by_person(names: list[str]) -> tuple[str, ...]:
    """A list that starts over is of several people, who are then the subjects 1, 2 and so on."""
    if len(set(names)) > _MOSTLY_REPEATED * len(names):
        return tuple(names)
    seen, found = Counter[str](), []
    for name in names:
        seen[name] += 1
        found.append(f"{seen[name]}:{name}")
    return tuple(found)


def read_trc(path: Path, given_rate: float | None) -> Cloud:
    lines = [(line, text) for line, text in read_lines(path) if text.strip(' \t,;|"')]
    start, found = next(
        (
            (index, found)
            for index, (_, text) in enumerate(lines[:_HEADER_SEARCH])
            if (found := _NAMES_LINE.match(text))
        ),
        (0, None),
    )
    if found is None:
        raise MotionError("No line starts with 'Frame#' and 'Time', before the markers' names. Export the TRC again.")
    delimiter = "\t" if "\t" in lines[start][1] else found[1]
    names = [name for name in cells_of(lines[start][1], delimiter)[_LEAD:] if name]
    check_count(len(names))
    rows = lines[start + 1 :]
    rows = rows[next((i for i, (_, text) in enumerate(rows) if is_number(cells_of(text, delimiter)[0])), len(rows)) :]
    if not rows:
        raise MotionError("The file holds no frames. Export it again.")
    check_length(len(rows), len(names))
    values = _values(rows, delimiter, _LEAD + 3 * len(names))
    points = values[:, _LEAD:].reshape(len(rows), -1, 3)
    points[(points == 0).all(axis=2) | np.isnan(points).any(axis=2)] = np.nan
    stated = _stated(lines[:start], delimiter)
    rate = given_rate or _rate(stated.get("datarate", ""), values[:, 1])
    notes = []
    # Pose2Sim states the number of its last frame, so one more or fewer means nothing.
    if (count := stated.get("numframes", "")).isdecimal() and len(rows) < float(count) - 1:
        notes.append(Note.warning(f"The file states {count} frames, and holds {len(rows)}. It may be cut off."))
    unit = unit_named(stated.get("units", ""))
    return Cloud(_by_person(names), points, np.arange(len(rows)) / rate, rate, unit, notes=tuple(notes))
