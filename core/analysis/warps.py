"""Which moment of another clip goes with each frame of one, and the plain ways to pair them."""

from dataclasses import dataclass

import numpy as np

from ..clip import cycles
from ..clip.motion import Motion
from ..maths import quat
from ..maths.filters import smooth
from ..maths.vectors import Array
from .signals import Signals

_COMING_TO_REST = 0.1  # seconds
_MOST_HURRY = 1.5  # times as fast, that a loop may play to fit into another


@dataclass(frozen=True, eq=False)
class Warp:
    """The other clip's time for each frame of the base. Past a `window` it goes round again."""

    times: Array  # (frames,)
    window: tuple[float, float] | None = None
    paced: Array | None = None  # (frames,): where the other's speed means anything

    def wrapped(self, times: Array) -> tuple[Array, Array]:
        """Times inside the other clip, and the laps made. All are (frames,)."""
        if self.window is None:
            return times, np.zeros(len(times))
        start, end = self.window
        laps, into = np.divmod(times - start, end - start)
        return start + into, laps

    def follow(self, other: Signals, rate: float, times: Array) -> Signals:
        """The other clip at these of its times, (frames,)."""
        inside, laps = self.wrapped(times)
        sampled = other.at(inside * rate)
        if self.window is None:
            return sampled
        # No two cycles are alike, so the difference between the window's ends is spread across it.
        start, end = self.window
        edges = other.at(np.array([start, end]) * rate)
        share = ((inside - start) / (end - start))[:, None, None] - 0.5
        gap = quat.to_vector(quat.relative(edges.rotations[1], edges.rotations[0]))
        return Signals(
            quat.multiply(sampled.rotations, quat.from_vector(share * gap)),
            sampled.translations + share * (edges.translations[0] - edges.translations[1]),
            sampled.travel + laps[:, None] * (edges.travel[1] - edges.travel[0]),
        )


def _even_times(base: Motion, other: Motion) -> Array:
    return base.times * other.duration / base.duration


def evenly(base: Motion, other: Motion) -> Warp:
    """From end to end at one speed."""
    return Warp(_even_times(base, other))


def at_own_pace(base: Motion, other: Motion) -> Warp:
    """The other clip plays once, or round and round if it is a loop. Under a loop, it is made to close."""
    other_loops = cycles.seam(other) != "none"
    if cycles.seam(base) != "none" and other_loops and other.duration < _MOST_HURRY * base.duration:
        return Warp(max(round(base.duration / other.duration), 1) * _even_times(base, other), (0, other.duration))
    if cycles.seam(base) != "none":
        shown = min(base.duration, other.duration)
        return Warp(base.times * shown / base.duration, (0, shown))
    if other_loops:
        return Warp(base.times, (0, other.duration))
    return Warp(smooth(np.minimum(base.times, other.duration), _COMING_TO_REST, base.rate))
