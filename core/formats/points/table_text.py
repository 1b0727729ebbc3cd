"""From a table's text to joint positions and times."""

import re
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from ...errors import MotionError, UsageError, suggestion
from ...maths.vectors import Array, length
from ..fitting.cloud import by_name
from ..fitting.layouts import LAYOUTS, Layout, listed
from ..text import MAX_NUMBER, Line, read_lines, wrong_width
from .cells import cell_number, cells_of, is_number
from .common import check_count

MAX_COLUMNS = 20_000
_HEADER_SEARCH = 60  # lines
_FEWEST_NUMBERS = 30  # in a row of data
_LONGEST_LOOK = 20_000  # characters of a line, in the search for that row
_MOST_COLUMNS_A_POINT = 20  # with its turn, velocity and the like
_WIDTH_SEARCH = 50  # rows
# Against the longest limb bone.
_SHORTEST_LIMB_BONE = 0.3
_LONGEST_BONE = 1.6
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A|##)")  # but not a spreadsheet's #VALUE!
_WRITTEN_HEADER = re.compile(r'Timestamp,.*X"?,.*Y"?,.*Z"?')
# "LeftKneeX", "left_knee.pos.x (m)" or "x_left_knee".
_AXIS_LAST = re.compile(
    r"(?P<name>.+?)(?:[ _.:-]+pos(?:ition)?)?[ _.:-]*(?P<axis>[xyz])(?: ?[(\[].*[)\]])?", re.IGNORECASE
)
_AXIS_FIRST = re.compile(r"(?P<axis>[xyz])[ _.:-]+(?P<name>.+)", re.IGNORECASE)
_TIME_NAMES = ("timestamp", "time", "t", "relativetime", "seconds", "milliseconds", "ms")
_FRAME_NAMES = ("frame", "framenumber", "frameindex", "frameid", "framenum", "frames")


@dataclass(frozen=True, eq=False)
class Table:
    names: tuple[str, ...]
    layout: Layout | None  # if they are a depth sensor's
    points: Array  # (rows, joints, 3), NaN where the sensor lost a joint
    lines: list[int]
    clock: Array | None  # a time or frame number for each row
    clock_unit: str  # "frames", "s", "ms", or "" if the table does not say
    is_as_written: bool  # it opens as those do that we write


@dataclass(frozen=True)
class _Columns:
    names: list[str]
    layout: Layout | None
    joints: list[int]  # X, Y and Z of each, in the order of the names
    clock: int | None
    clock_unit: str = ""

    @property
    def wanted(self) -> list[int]:
        return self.joints if self.clock is None else [*self.joints, self.clock]


def _count_numbers(text: str, delimiter: str) -> int:
    return sum(is_number(cell) for cell in cells_of(text[:_LONGEST_LOOK], delimiter))


def _find_data(lines: list[Line]) -> tuple[int, str]:
    """The first row of numbers, and what separates them. Commas come last: they may be decimal."""
    is_small_rig = bool(lines and _WRITTEN_HEADER.fullmatch(lines[0][1]) and lines[0][1].count(",") < _FEWEST_NUMBERS)
    fewest = 4 if is_small_rig else _FEWEST_NUMBERS
    for index, (line, text) in enumerate(lines[:_HEADER_SEARCH]):
        for delimiter in "\t; |,":
            if text.count(delimiter) > MAX_COLUMNS and delimiter != " ":
                raise MotionError(
                    f"Line {line} passes the limit of {MAX_COLUMNS} columns. Export one person at a time."
                )
            if _count_numbers(text, delimiter) >= fewest and not (delimiter == " " and ", " in text):
                return index, delimiter
    raise MotionError(
        "No rows of joint positions were found. A table has a row for each frame, with X, Y and Z of each point."
    )


def _key(name: str) -> str:
    return re.sub(r"\(.*?\)|\[.*?\]|[^a-z0-9]", "", name.lower())


def _column_names(header: list[list[str]]) -> list[list[str]]:
    """Ways to read the header: each row alone, or a row of joints spread over a row of X, Y and Z."""
    readings = list(header)
    for joints, parts in combinations(header[-4:], 2):
        names = []
        joint = ""
        for index, part in enumerate(parts):
            joint = (joints[index] if index < len(joints) else "") or joint
            names.append(joint + part)
        readings.append(names)
    return readings


def _clock(names: list[str]) -> tuple[int | None, str]:
    """Its column and its unit."""
    keys = [_key(name) for name in names]
    clock = next((keys.index(key) for key in _TIME_NAMES + _FRAME_NAMES if key in keys), None)
    if clock is None:
        clock = next((i for i, key in enumerate(keys) if key.startswith("time")), None)
    return clock, "" if clock is None else _clock_unit(names[clock])


def _twice(name: str) -> MotionError:
    return MotionError(f"The header has two columns '{name}'. Keep one person's columns, and delete the rest.")


def _of_a_sensor(names: list[str]) -> _Columns | None:
    keys = [re.sub(r"(position|pos)(?=[xyz]$)", "", _key(name)) for name in names]
    for layout in LAYOUTS.values():
        wanted = [joint + axis for joint in layout.joints for axis in "XYZ"]
        if all(name.lower() in keys for name in wanted):
            if twice := [name for name in wanted if keys.count(name.lower()) > 1]:
                raise _twice(twice[0])
            return _Columns(layout.joints, layout, [keys.index(name.lower()) for name in wanted], *_clock(names))
    return None


def _points_named(names: list[str]) -> dict[str, dict[str, list[int]]]:
    """For each point, the columns of each axis."""
    points: dict[str, dict[str, list[int]]] = {}
    for column, name in enumerate(names):
        if found := _AXIS_FIRST.fullmatch(name) or _AXIS_LAST.fullmatch(name):
            point = re.sub(r"^'(?=\s*[=+@-])", "", found["name"])  # which kept it from being a formula
            points.setdefault(point, {}).setdefault(found["axis"].upper(), []).append(column)
    return {point: axes for point, axes in points.items() if len(axes) > 1}


def _by_header(header: list[list[str]]) -> _Columns | None:
    readings = _column_names(header)
    if found := next(filter(None, map(_of_a_sensor, readings)), None):
        return found
    names = max(readings, key=lambda names: len(_points_named(names)), default=[])
    points = _points_named(names)
    if not points or len(names) > _MOST_COLUMNS_A_POINT * len(points):
        return None
    check_count(len(points))
    for point, axes in points.items():
        for axis in "XYZ":
            if axis not in axes:
                raise MotionError(f"The header has no column '{point}{axis}'. A table needs X, Y and Z of each point.")
            if len(axes[axis]) > 1:
                raise _twice(point + axis)
    return _Columns(list(points), None, [axes[axis][0] for axes in points.values() for axis in "XYZ"], *_clock(names))


def _clock_unit(name: str) -> str:
    if _key(name) in _FRAME_NAMES:
        return "frames"
    words = re.findall("[a-z]+", name.lower())
    if {"ms", "milliseconds"} & set(words):
        return "ms"
    return "s" if {"s", "sec", "seconds"} & set(words) else ""


def _is_a_body(points: Array, layout: Layout) -> bool:
    """Whether (rows, joints, 3) has bones of human proportions, which a wrong reading of the columns has not."""
    at = by_name(points[np.isfinite(points).all(axis=(1, 2))], layout.joints)
    spans = {joint: length(at[joint] - at[parent]) for joint, parent in layout.parents.items() if parent}
    if not len(spans["Head"]):
        return False
    usual = {joint: float(np.median(span)) for joint, span in spans.items()}
    limbs = np.array(
        [[usual[part + side] for part in ("Knee", "Ankle", "Elbow", "Wrist")] for side in ("Left", "Right")]
    )
    hands = max(usual["HandLeft"], usual["HandRight"])
    limbs_are_alike = limbs.min() > max(_SHORTEST_LIMB_BONE * limbs.max(), hands)
    return bool(limbs_are_alike and max(usual.values()) < _LONGEST_BONE * limbs.max())


def _by_numbers(rows: Array, chosen: str | None) -> _Columns:
    width = rows.shape[1]
    fits = []
    for layout in [LAYOUTS[chosen]] if chosen else LAYOUTS.values():
        for stride in (3, 4):  # a fourth number is the tracking state or a confidence
            if 0 <= (lead := width - stride * len(layout.joints)) <= 2:
                columns = [lead + stride * joint + axis for joint in range(len(layout.joints)) for axis in range(3)]
                if chosen or _is_a_body(rows[:, columns].reshape(len(rows), -1, 3), layout):
                    fits.append(_Columns(layout.joints, layout, columns, lead - 1 if lead else None))
    if len(fits) == 1:
        return fits[0]
    if chosen:
        joints = len(LAYOUTS[chosen].joints)
        raise MotionError(
            f"The rows have {width} numbers, but {chosen} needs {3 * joints} or {4 * joints}, after a time or "
            "frame number at most. Check the layout."
        )
    raise MotionError(
        f"The table has no header that names a known set of joints, and its {width} columns do not make one "
        f"plain. Choose the layout: {listed()}."
    )


def _values(rows: list[Line], delimiter: str, columns: list[int], width: int) -> Array:
    """These columns as numbers, (rows, columns), with NaN for what is missing."""
    values = np.empty((len(rows), len(columns)))
    for index, (line, text) in enumerate(rows):
        cells = cells_of(text, delimiter)
        if len(cells) < width or any(cells[width:]):
            raise wrong_width(line, len(cells), "cells", width, is_last=index == len(rows) - 1)
        try:
            values[index] = [float(cells[column]) for column in columns]
            if (np.abs(values[index]) < MAX_NUMBER).all():
                continue
        except ValueError:
            pass
        values[index] = [cell_number(cells[column], line) for column in columns]
    return values


def read_table_text(path: Path, chosen: str | None) -> Table:
    if chosen is not None and chosen not in LAYOUTS:
        raise UsageError(f"There is no layout '{chosen}'. {suggestion(chosen, LAYOUTS)}")
    lines = [(line, text) for line, text in read_lines(path) if text.strip(' \t,;"')]
    start, delimiter = _find_data(lines)
    above = [text for _, text in lines[:start]]
    rows = [row for row in lines[start:] if not _COMMENT.match(row[1]) and row[1] not in above]
    found = _by_header([cells_of(text.lstrip("#"), delimiter) for text in above])
    opening = [cells_of(text, delimiter) for _, text in rows[:_WIDTH_SEARCH]]
    filled = 1 + max(index for cells in opening for index, cell in enumerate(cells) if cell)
    width = min(len(opening[0]), filled)
    if found is None or (chosen and not found.layout):
        if chosen is None and any(
            len(cells_of(text, delimiter)) >= width and re.search("[a-zA-Z]{3}", text) for text in above
        ):
            raise MotionError(
                "The header names no points, as in LeftKneeX, LeftKneeY, LeftKneeZ. If the columns are in "
                f"Kinect's order, choose the layout: {listed()}."
            )
        everything = _values(rows, delimiter, list(range(width)), width)
        found = _by_numbers(everything, chosen)
        values = everything[:, found.wanted]
    else:
        values = _values(rows, delimiter, found.wanted, max(width, max(found.wanted) + 1))
    points = values[:, : len(found.joints)].reshape(len(rows), -1, 3)
    clock = None if found.clock is None else values[:, -1]
    opens_with_timestamp = any(_key(cells_of(text, delimiter)[0]) == "timestamp" for text in above)
    is_as_written = opens_with_timestamp and not found.layout and values[0, -1] == 0
    is_lost = (points == 0).all(axis=2) & (not is_as_written)  # a rig's root may well stand at the origin
    points[is_lost | np.isnan(points).any(axis=2)] = np.nan
    numbers = [line for line, _ in rows]
    return Table(tuple(found.names), found.layout, points, numbers, clock, found.clock_unit, bool(is_as_written))
