"""Tables of points, whose times may be uneven, or in any unit."""

from pathlib import Path

import numpy as np

from ...anatomy.recognition import Corrections
from ...errors import MotionError
from ...maths.vectors import Array
from ...notes import Note
from ..fitting.cloud import Cloud
from ..fitting.gaps import LONG_GAP
from .table_text import Table, read_table_text

USUAL_RATE = 30.0
_SECONDS_IN = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ticks": 1e-7, "ns": 1e-9}
_WIDEST_FRAME_STEP = 4  # whole numbers that rise by no more count frames
_EVEN_TIMES = 0.05  # the spread of the steps, as a share of one
_OWN_RATES = (5, 2000)  # frames a second
_MOST_FRAMES_A_ROW = 50  # with `_SPARE_FRAMES`: more is a leap of the clock, and no gap to bridge
_SPARE_FRAMES = 1000


def _counted_times(frames: Array, given_rate: float | None) -> tuple[Array, float, list[Note]]:
    if given_rate:
        return frames / given_rate, given_rate, []
    note = Note.assumed(f"The table holds no times, so {USUAL_RATE:g} fps is assumed. Set the rate to change it.")
    return frames / USUAL_RATE, USUAL_RATE, [note]


def _times(table: Table, given_rate: float | None) -> tuple[Array, float, list[Note]]:
    """Each row's time in seconds, (rows,), and the rate to sample at."""
    if table.clock is not None and (blank := np.isnan(table.clock)).any():
        raise MotionError(f"Line {table.lines[np.argmax(blank)]} has no time. Fill it in, or delete that line.")
    if table.clock is None or np.ptp(table.clock) == 0:
        return _counted_times(np.arange(len(table.points)), given_rate)
    steps = np.diff(np.unique(table.clock))
    step = float(np.median(steps))
    clock = table.clock - table.clock.min()
    if table.is_as_written and not given_rate:
        return clock / 1000, round(1000 / float(steps.mean()), 3), []
    looks_counted = not table.clock_unit and step <= _WIDEST_FRAME_STEP and (clock % 1 == 0).all()
    if table.clock_unit == "frames" or looks_counted:
        return _counted_times(clock, given_rate)
    # Of the usual units, only one makes a frame last a believable time.
    second = _SECONDS_IN.get(table.clock_unit) or min(
        _SECONDS_IN.values(), key=lambda size: abs(np.log(size * step * USUAL_RATE))
    )
    own = 1 / (second * float(steps.mean()))
    is_even = np.ptp(steps) < _EVEN_TIMES * step and _OWN_RATES[0] <= own <= _OWN_RATES[1]
    rate = round(own, 2) if is_even else USUAL_RATE * max(round(own / USUAL_RATE), 1)
    return clock * second, given_rate or rate, []


def _check_take(table: Table, times: Array, seen: Array) -> None:
    """`seen` is (rows, joints)."""
    if (back := np.diff(times) < -LONG_GAP).any():
        raise MotionError(
            f"Time runs backwards at line {table.lines[np.argmax(back) + 1]}. Keep one take in a file, in order."
        )
    if not seen.any():
        raise MotionError("No point is ever tracked. Use a take that shows the whole body.")
    if np.ptp(times[seen.any(axis=1)]) * USUAL_RATE > _MOST_FRAMES_A_ROW * len(times) + _SPARE_FRAMES:
        raise MotionError(
            f"Time leaps ahead at line {table.lines[np.argmax(np.diff(times)) + 1]}. Keep one take in a file."
        )


def read_table(path: Path, corrections: Corrections) -> Cloud:
    table = read_table_text(path, corrections.layout)
    times, rate, notes = _times(table, corrections.rate)
    _check_take(table, times, np.isfinite(table.points[..., 0]))
    unit = 1.0 if table.is_as_written else None
    return Cloud(table.names, table.points, times, rate, unit, table.layout, table.is_as_written, tuple(notes))
