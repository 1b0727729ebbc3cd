"""Each wrist's gestures, from rest to rest, and the strokes in them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...anatomy import measurements
from ...clip.motion import Motion
from ...contact.soles import treadmill_velocity
from ...maths.filters import derivative, runs, smooth
from ...maths.moves import find_moves
from ...maths.vectors import HORIZONTAL, Array, dot, length, ramp, unit
from .. import signals
from .wrists import Wrists

# In arm lengths.
_SMALLEST_MOVE = 0.04
_AWAY = 0.2  # from rest, or half of the farthest that any wrist goes
_LOW = 0.12  # above its lowest, where a wrist rests
_ABOVE_A_SWING = 0.7  # over the hips, where a walker's arm comes only to gesture

# In seconds.
_BLUR = 0.03
_SHORTEST_REST = 0.4
_LONGEST_TURN = 0.6  # between a sweep and the one back
_LONGEST_PAUSE = 1.2  # at rest, between two of the same gesture
_STRIDE_BLUR = 0.5

_WALKING = (0.1, 0.2)  # natural speeds
_UNDER_WAY = 0.15  # share of a move's peak speed
_BACK = -0.3  # the cosine between two sweeps
_SAME_WAY = 0.35  # share of a stroke by which its repeat may differ
_ALIKE = 2.5  # times as long as each other, at most


@dataclass(frozen=True, eq=False)
class Sweep:
    """A move of a wrist one way, between two frames."""

    start: int
    stop: int
    way: Array  # (3,), in arm lengths

    @property
    def size(self) -> float:
        return float(length(self.way))


@dataclass(frozen=True, eq=False)
class Series:
    """One stroke, or sweeps to and fro."""

    side: int
    sweeps: tuple[Sweep, ...]

    @property
    def strokes(self) -> int:
        return (len(self.sweeps) + 1) // 2

    @property
    def size(self) -> float:
        return float(np.mean([sweep.size for sweep in self.sweeps]))

    @property
    def start(self) -> int:
        return self.sweeps[0].start

    @property
    def stop(self) -> int:
        return self.sweeps[-1].stop


@dataclass(frozen=True, eq=False)
class Excursion:
    """One gesture of one wrist."""

    side: int
    start: int
    stop: int
    size: float  # its farthest from rest, in arm lengths
    series: tuple[Series, ...]


@dataclass(frozen=True, eq=False)
class Gestures:
    wrists: Wrists
    points: Array  # (frames, 2, 3): the wrists' without capture noise
    rests: tuple[int, int]  # a frame on which each wrist rests
    excursions: tuple[Excursion, ...]

    @property
    def series(self) -> list[Series]:
        """In the order of time. Of two at once, the one whose wrist goes further."""
        everything = [series for excursion in self.excursions for series in excursion.series]
        found: list[Series] = []
        for series in sorted(everything, key=lambda series: -series.size * series.strokes):
            if all(series.stop <= other.start or other.stop <= series.start for other in found):
                found.append(series)
        joined: list[Series] = []
        for series in sorted(found, key=lambda series: series.start):
            if joined and (longer := _continued(joined[-1], series, self.wrists.rate)):
                joined[-1] = longer
            else:
                joined.append(series)
        return joined


def walking(motion: Motion) -> Array:
    """From 0 to 1 as the body goes somewhere, or would off its treadmill, (frames,)."""
    path = smooth(signals.body_path(motion) * HORIZONTAL, _STRIDE_BLUR, motion.rate)
    speed = length(derivative(path, motion.rate) - treadmill_velocity(motion))
    return ramp(speed / measurements.natural_speed(motion), *_WALKING)


def _rest(path: Array, speed: Array) -> int:
    low = np.flatnonzero(path[:, 2] <= np.percentile(path[:, 2], 3) + _LOW)
    return int(low[np.argmin(speed[low])])


def _sweeps(path: Array, speed: Array, rate: float) -> list[Sweep]:
    found = []
    for move in find_moves(speed, rate, _SMALLEST_MOVE):
        moving = move.start + np.flatnonzero(speed[move.start : move.stop] >= _UNDER_WAY * move.peak)
        start, stop = max(int(moving[0]) - 1, move.start), min(int(moving[-1]) + 1, len(path) - 1)
        found.append(Sweep(start, stop, path[stop] - path[start]))
    return [sweep for sweep in found if sweep.size > _SMALLEST_MOVE]


def _goes_back(first: Sweep, second: Sweep, rate: float) -> bool:
    is_soon = second.start - first.stop < _LONGEST_TURN * rate
    is_alike = 1 / _ALIKE < first.size / second.size < _ALIKE
    return is_soon and is_alike and bool(dot(unit(first.way), unit(second.way)) < _BACK)


def _series(side: int, sweeps: list[Sweep], away: Array, rate: float) -> tuple[Series, ...]:
    """Those with repeats, or else the one sweep that takes the wrist furthest out."""
    chains = [[sweeps[0]]]
    for first, second in pairwise(sweeps):
        if not _goes_back(first, second, rate):
            chains.append([])
        chains[-1].append(second)
    if repeated := tuple(Series(side, tuple(chain)) for chain in chains if len(chain) > 2):
        return repeated
    outward = [sweep for sweep in sweeps if away[sweep.stop] > away[sweep.start]]
    return (Series(side, (max(outward, key=lambda sweep: away[sweep.stop] * sweep.size),)),) if outward else ()


def _continued(earlier: Series, later: Series, rate: float) -> Series | None:
    """The two as one, if the later makes the same stroke again after a short rest."""
    last, (first, *others) = earlier.sweeps[-1], later.sweeps
    is_soon = first.start - last.stop < (_LONGEST_PAUSE + _LONGEST_TURN) * rate
    if others or earlier.side != later.side or not is_soon or length(first.way - last.way) > _SAME_WAY * last.size:
        return None
    return Series(earlier.side, (*earlier.sweeps, Sweep(last.stop, first.start, -last.way), first))


def _spans(is_away: Array, sweeps: list[Sweep], rate: float) -> list[tuple[int, int]]:
    """From the start of the sweep that leaves rest to the end of the one that comes back."""
    busy = np.array(is_away)
    for sweep in sweeps:
        busy[sweep.start : sweep.stop + 1] |= is_away[sweep.start : sweep.stop + 1].any()
    for start, stop in runs(~busy):
        busy[start:stop] = start > 0 and stop < len(busy) and stop - start < _SHORTEST_REST * rate
    return runs(busy)


def find_gestures(motion: Motion) -> Gestures:
    wrists = Wrists.of(motion)
    points = smooth(wrists.points, _BLUR, motion.rate)
    speeds = length(wrists.rate_of(points))
    left, right = (_rest(points[:, side], speeds[:, side]) for side in range(2))
    away = length(points - points[[left, right], [0, 1]])
    is_away = away > min(_AWAY, away.max() / 2)
    is_away &= (points[..., 2] > _ABOVE_A_SWING) | (walking(motion)[:, None] < 0.5)
    found = []
    for side in range(2):
        sweeps = _sweeps(points[:, side], speeds[:, side], motion.rate)
        for start, stop in _spans(is_away[:, side], sweeps, motion.rate):
            if own := [sweep for sweep in sweeps if start <= sweep.start and sweep.stop < stop]:
                series = _series(side, own, away[:, side], motion.rate)
                found.append(Excursion(side, start, stop, float(away[start:stop, side].max()), series))
    return Gestures(wrists, points, (left, right), tuple(found))
