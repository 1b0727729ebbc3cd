"""From a table's text to joint positions and times."""

import csv
import re
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from ..errors import MotionError, UsageError, suggestion
from ..maths.vectors import Array, length
from .layouts import LAYOUTS, Layout, listed
from .skeleton_fit import by_joint
from .text import MAX_NUMBER, Line, excerpt, number, plain_numbers, read_lines

MAX_COLUMNS = 20_000
_HEADER_SEARCH = 60  # lines
_FEWEST_NUMBERS = 30  # in a row of data
_LONGEST_LOOK = 20_000  # characters of a line, in the search for that row
_WIDTH_SEARCH = 50  # rows
# Against the longest limb bone.
_SHORTEST_LIMB_BONE = 0.3
_LONGEST_BONE = 1.6
_MISSING = frozenset(
    ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "inf", "-inf", "infinity", "-infinity", "∞", "-∞")
)
_NUMBER = re.compile(r"[-+\u2212]?(\d[\d., ]*|[.,]\d+)([eE][-+]?\d+)?")
# A spreadsheet may group a timestamp's thousands: 36,794,471.6 or 36.794.471,6, or with any kind of space.
_GROUPED = re.compile(r"(\d{1,3}([,.'\s])\d{3}(?:\2\d{3})*)(?!\2)[.,](\d+)|\d{1,3}(?:[,.'\s]\d{3}){2,}")
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A|##)")  # but not a spreadsheet's #VALUE!
_TIME_NAMES = ("timestamp", "time", "t", "relativetime", "seconds", "milliseconds", "ms")
_FRAME_NAMES = ("frame", "framenumber", "frameindex", "frameid", "framenum", "frames")


@dataclass(frozen=True, eq=False)
class Table:
    layout: Layout
    points: Array  # (rows, joints, 3), NaN where the sensor lost a joint
    lines: list[int]
    clock: Array | None  # a time or frame number for each row
    clock_unit: str  # "frames", "s", "ms", or "" if the table does not say


@dataclass(frozen=True)
class _Columns:
    layout: Layout
    joints: list[int]  # X, Y and Z of each, in the layout's order
    clock: int | None
    clock_unit: str = ""

    @property
    def wanted(self) -> list[int]:
        return self.joints if self.clock is None else [*self.joints, self.clock]


def _cells(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return text.replace('"', "").split()
    try:
        cells = (
            next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            if '"' in text
            else text.split(delimiter)
        )
    except csv.Error:
        cells = text.split(delimiter)
    return [cell.strip() for cell in cells]


def _count_numbers(text: str, delimiter: str) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) and " " not in cell for cell in _cells(text[:_LONGEST_LOOK], delimiter))


def _find_data(lines: list[Line]) -> tuple[int, str]:
    """The first row of numbers, and what separates them. Commas come last: they may be decimal."""
    for index, (line, text) in enumerate(lines[:_HEADER_SEARCH]):
        for delimiter in "\t; |,":
            if text.count(delimiter) > MAX_COLUMNS and delimiter != " ":
                raise MotionError(
                    f"Line {line} passes the limit of {MAX_COLUMNS} columns. Export one person at a time."
                )
            if _count_numbers(text, delimiter) >= _FEWEST_NUMBERS and not (delimiter == " " and ", " in text):
                return index, delimiter
    raise MotionError(
        f"No rows of joint positions were found. A table has a row for each frame, laid out as {listed()}."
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


def _by_header(header: list[list[str]]) -> _Columns | None:
    lacking: list[str] = []
    for names in _column_names(header):
        keys = [re.sub(r"(position|pos)(?=[xyz]$)", "", _key(name)) for name in names]
        for layout in LAYOUTS.values():
            wanted = [joint + axis for joint in layout.joints for axis in "XYZ"]
            missing = [name for name in wanted if name.lower() not in keys]
            if missing:
                if len(missing) < (len(lacking) or len(wanted) / 3):
                    lacking = missing
                continue
            if twice := [name for name in wanted if keys.count(name.lower()) > 1]:
                raise MotionError(
                    f"The header has two columns '{twice[0]}'. Keep one person's columns, and delete the rest."
                )
            clock = next((keys.index(key) for key in _TIME_NAMES + _FRAME_NAMES if key in keys), None)
            if clock is None:
                clock = next((i for i, key in enumerate(keys) if key.startswith("time")), None)
            columns = [keys.index(name.lower()) for name in wanted]
            return _Columns(layout, columns, clock, "" if clock is None else _clock_unit(names[clock]))
    if lacking:
        raise MotionError(
            f"The header has no column '{lacking[0]}'. A table needs X, Y and Z of every joint of {listed()}."
        )
    return None


def _clock_unit(name: str) -> str:
    if _key(name) in _FRAME_NAMES:
        return "frames"
    words = re.findall("[a-z]+", name.lower())
    if {"ms", "milliseconds"} & set(words):
        return "ms"
    return "s" if {"s", "sec", "seconds"} & set(words) else ""


def _is_a_body(points: Array, layout: Layout) -> bool:
    """Whether (rows, joints, 3) has bones of human proportions, which a wrong reading of the columns has not."""
    at = by_joint(points[np.isfinite(points).all(axis=(1, 2))], layout)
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
                    fits.append(_Columns(layout, columns, lead - 1 if lead else None))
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
        cells = _cells(text, delimiter)
        if len(cells) < width or any(cells[width:]):
            cut_off = index == len(rows) - 1 and len(cells) < width
            advice = "The file is cut off: copy it again, or delete that line." if cut_off else "Mend or delete it."
            raise MotionError(f"Line {line} has {len(cells)} cells where a frame has {width}. {advice}")
        try:
            values[index] = [float(cells[column]) for column in columns]
            if (np.abs(values[index]) < MAX_NUMBER).all():
                continue
        except ValueError:
            pass
        values[index] = [_number(cells[column], line) for column in columns]
    return values


def _number(cell: str, line: int) -> float:
    if cell.lower() in _MISSING:
        return np.nan
    if grouped := _GROUPED.fullmatch(cell):
        cell = re.sub(r"\D", "", grouped.group(1) or cell) + "." + (grouped.group(3) or "0")
    return number(plain_numbers(cell) if _NUMBER.fullmatch(cell) else excerpt(cell), line)


def read_table_text(path: Path, chosen: str | None) -> Table:
    if chosen is not None and chosen not in LAYOUTS:
        raise UsageError(f"There is no layout '{chosen}'. {suggestion(chosen, LAYOUTS)}")
    lines = [(line, text) for line, text in read_lines(path) if text.strip(' \t,;"')]
    start, delimiter = _find_data(lines)
    above = [text for _, text in lines[:start]]
    rows = [row for row in lines[start:] if not _COMMENT.match(row[1]) and row[1] not in above]
    found = _by_header([_cells(text.lstrip("#"), delimiter) for text in above])
    opening = [_cells(text, delimiter) for _, text in rows[:_WIDTH_SEARCH]]
    filled = 1 + max(index for cells in opening for index, cell in enumerate(cells) if cell)
    width = min(len(opening[0]), filled)
    if found is None:
        if chosen is None and any(
            len(_cells(text, delimiter)) >= width and re.search("[a-zA-Z]{3}", text) for text in above
        ):
            raise MotionError(
                "The header names no known set of joints. If the columns are in Kinect's order, choose the "
                f"layout: {listed()}."
            )
        everything = _values(rows, delimiter, list(range(width)), width)
        found = _by_numbers(everything, chosen)
        values = everything[:, found.wanted]
    else:
        values = _values(rows, delimiter, found.wanted, max(width, max(found.wanted) + 1))
    points = values[:, : len(found.joints)].reshape(len(rows), -1, 3)
    points[(points == 0).all(axis=2) | np.isnan(points).any(axis=2)] = np.nan
    clock = None if found.clock is None else values[:, -1]
    return Table(found.layout, points, [line for line, _ in rows], clock, found.clock_unit)
