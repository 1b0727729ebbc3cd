"""Values that are smooth but for leaps at known times, which no interpolation may cross."""

import numpy as np

from .filters import cubic_at
from .vectors import Array

JUST_BEFORE = 0.02  # frames: the nearest that two keys may lie and still be two
_SAME_TIME = 1e-3
_LEAST = 1e-3
_SHARPER = 3  # than the values bend by themselves


def side_of(leaps: Array, times: Array) -> Array:
    """How many leaps each time is past. At a leap the new value holds."""
    return np.searchsorted(leaps, times + _SAME_TIME)


def _continued(values: Array, at: Array) -> Array:
    """As `cubic_at`, and up to a sample beyond each end along the parabola there."""
    found = cubic_at(values, at)
    for end, beyond in ((values, -at), (values[::-1], at - len(values) + 1)):
        t = np.clip(beyond, 0, 1)[:, None, None]
        if len(end) > 1:
            found = found + t * (end[0] - end[1])
        if len(end) > 2:
            found = found + t * (t + 1) / 2 * (end[0] - 2 * end[1] + end[2])
    return found


def sampled(values: Array, sides: Array, at: Array, wanted_sides: Array) -> Array:
    """`values` is (samples, n) and `at` is in samples. Each result comes from the samples on its own side alone."""
    if sides[0] == sides[-1]:
        return cubic_at(values[:, None], at)[:, 0]
    found = np.empty((len(at), values.shape[1]))
    known = np.unique(sides)
    nearest = known[np.abs(wanted_sides[:, None] - known).argmin(axis=1)]
    for side in known:
        own, asked = np.flatnonzero(sides == side), nearest == side
        found[asked] = _continued(values[own, None], np.clip(at[asked], 0, len(values) - 1) - own[0])[:, 0]
    return found


def is_leap(values: Array) -> bool:
    """Whether the last of four evenly spaced values, (4, ...), breaks with the three before it."""
    bend, change = np.abs(np.diff(values, 2, axis=0))
    return bool((change > _SHARPER * bend + _LEAST).any())


def with_edges(times: Array, values: Array, leaps: Array) -> tuple[Array, Array]:
    """Evenly spaced samples, (samples, n), with one more at each leap that they show and one just before it."""
    sides = side_of(leaps, times)
    firsts = np.searchsorted(sides, np.arange(len(leaps)) + 1)
    shown = [
        leap
        for leap, first in zip(leaps, firsts, strict=True)
        if 0 < first < len(times) and is_leap(values[np.maximum(np.arange(first - 3, first + 1), 0)])
    ]
    if not shown:
        return times, values
    edges = np.ravel([(leap - JUST_BEFORE, leap) for leap in shown])
    at_edges = sampled(values, sides, np.interp(edges, times, np.arange(len(times))), side_of(leaps, edges))
    kept = np.abs(times[:, None] - edges).min(axis=1) > JUST_BEFORE * 0.75
    times, values = np.concatenate([times[kept], edges]), np.concatenate([values[kept], at_edges])
    order = np.argsort(times)
    return times[order], values[order]
