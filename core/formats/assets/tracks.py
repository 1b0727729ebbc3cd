"""One animated property of a file: its keys, what lies between them, and how it follows a change of timing."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...clip.timing import TimeMap
from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array, length
from ..text import MAX_NUMBER

INSTANT = 2e-4  # seconds within which two times are one: files keep them as 32-bit floats
_ON_THE_KEY = 1e-6  # seconds


@dataclass(frozen=True, eq=False)
class KeyCurve:
    times: Array  # (keys,), in seconds
    values: Array  # (keys, n)
    stepped: Array  # (keys,): whether each holds until the next
    slopes: Array | None = None  # (keys, in and out, n), a second, where the curve is cubic
    is_rotation: bool = False  # the values are quaternions

    def __post_init__(self) -> None:
        numbers = (self.times, self.values, *([] if self.slopes is None else [self.slopes]))
        if not all((np.abs(array) < MAX_NUMBER).all() for array in numbers):
            raise MotionError("An animation track holds values that are no numbers. Export the file again.")
        if not 0 < len(self.times) == len(self.values) or (self.times[1:] < self.times[:-1]).any():
            raise MotionError("An animation track's keys are missing or out of order. Export the file again.")

    @staticmethod
    def through(times: Array, values: Array, stepped: bool = False, is_rotation: bool = False) -> "KeyCurve":
        """With a key at each time, or only at the ends if nothing changes."""
        if len(times) > 2 and (np.ptp(values, axis=0) <= 1e-9 * np.abs(values).max()).all():
            times, values = times[[0, -1]], values[[0, -1]]
        return KeyCurve(
            times, quat.continuous(values) if is_rotation else values, np.full(len(times), stepped), None, is_rotation
        )

    def reduced(self, leeway: float) -> "KeyCurve":
        """With as few of its keys as keep it within this distance of the others. It must not be cubic."""
        if len(self.times) < 3:
            return self
        kept = np.array([0, len(self.times) - 1])
        while True:
            fewer = replace(self, times=self.times[kept], values=self.values[kept], stepped=self.stepped[kept])
            miss = length(fewer.at(self.times) - self.values)
            miss[kept] = 0
            piece = np.minimum(np.searchsorted(kept, np.arange(len(miss)), "right"), len(kept) - 1) - 1
            worst = np.flatnonzero((miss > leeway) & (miss == np.maximum.reduceat(miss, kept[:-1])[piece]))
            if not len(worst):
                return fewer
            kept = np.union1d(kept, worst)

    @cached_property
    def varies(self) -> bool:
        has_slope = self.slopes is not None and self.slopes.any()
        return bool(has_slope or np.ptp(self.values, axis=0).max() > 1e-7 * np.abs(self.values).max())

    @property
    def jumps(self) -> bool:
        """Whether it moves in steps only."""
        return self.varies and bool(self.stepped[:-1].all())

    def at(self, times: Array) -> Array:
        """(times, n). The first and last value hold beyond the keys."""
        if len(times) == len(self.times) and np.abs(times - self.times).max() < _ON_THE_KEY:  # as in a baked clip
            return quat.normalized(self.values) if self.is_rotation else self.values
        last = len(self.times) - 1
        before = np.clip(np.searchsorted(self.times, times + INSTANT, side="right") - 1, 0, last)
        after = np.minimum(before + 1, last)
        span = (self.times[after] - self.times[before])[:, None]
        passed = (times - self.times[before])[:, None]
        share = np.clip(passed / np.where(span > 0, span, np.inf), 0, 1)
        share[self.stepped[before]] = 0
        start, end = self.values[before], self.values[after]
        if self.slopes is not None:
            leaving, arriving = span * self.slopes[before, 1], span * self.slopes[after, 0]
            bulge = (1 - share) * (leaving - end + start) - share * (arriving - end + start)
            values = start + share * (end - start) + share * (1 - share) * bulge
            return quat.normalized(values) if self.is_rotation else np.asarray(values)
        if self.is_rotation:
            return quat.slerp(quat.normalized(start), quat.normalized(end), share[:, 0])
        return np.asarray(start + share * (end - start))

    def retimed(self, time_map: TimeMap, frames: Array) -> "KeyCurve":
        """At the times of a result's frames, (frames,), and wherever its own keys land between them."""
        if not self.varies:
            ends = np.unique(frames[[0, -1]])
            return replace(
                self, times=ends, values=self.at(ends), stepped=np.full(len(ends), self.stepped[0]), slopes=None
            )
        landing = time_map(self.times)
        landing = landing[(landing > frames[0]) & (landing < frames[-1])]
        is_stretched_evenly = len(time_map.source) == 2 and self.slopes is None
        needed = frames[[0, -1]] if self.jumps or is_stretched_evenly else frames
        times = np.union1d(needed, landing)
        times = times[np.diff(times, append=np.inf) > INSTANT]
        sources = np.clip(time_map.inverse()(times), *time_map.source[[0, -1]])
        return KeyCurve.through(times, self.at(sources), self.jumps, self.is_rotation)
