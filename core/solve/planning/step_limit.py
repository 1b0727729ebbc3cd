"""Keeping every step within what the legs can do, where there was no cycle to repeat.

A step that is too long hands its excess to its neighbours. If they cannot take it, the start or the end gives way.
"""

from collections.abc import Sequence

import numpy as np

from ...maths.vectors import HORIZONTAL, Array, length, unit
from .path_warp import Foothold, Waypoint

# Chosen by eye, on a toddler's run-up and kick.
_LONGEST_STEP = 1.05  # leg lengths
_MOST_ADDED = 0.08  # leg lengths, to a step that was nearly so long already
_LONGER_FLIGHT = 0.45  # share of its length
_TOLERANCE = 0.03  # leg lengths
_ROUNDS = 400
_SETTLED = 0.001  # metres


def _steps(footholds: Sequence[Foothold]) -> Array:
    """Each foothold after the other foot's last one, as indices, (steps, 2)."""
    last: dict[int, int] = {}
    found = []
    for index, own in enumerate(footholds):
        if 1 - own.side in last:
            found.append((last[1 - own.side], index))
        last[own.side] = index
    return np.array(found, int).reshape(-1, 2)


def _ways(places: Array, steps: Array) -> Array:
    return np.asarray(places[steps[:, 1]] - places[steps[:, 0]])


def _relaxed(places: Array, steps: Array, longest: Array, is_free: Array) -> Array:
    """The places, (footholds, 3), drawn together wherever a step is longer than allowed, (steps,)."""
    places = np.array(places)
    for _ in range(_ROUNDS):
        ways = _ways(places, steps)
        excess = np.maximum(length(ways) - longest, 0) * is_free[steps].any(axis=1)
        if excess.max() < _SETTLED:
            break
        pull = unit(ways) * excess[:, None] / 3
        for ends, sign in zip(steps.T, (1, -1), strict=True):
            np.add.at(places, ends, sign * pull * is_free[ends, None])
    return places


def shifts_within_reach(
    footholds: Sequence[Foothold], waypoints: Sequence[Waypoint], in_flight: Array, leg: float
) -> Array:
    """The level way, (footholds, 3), by which each must move. They go from end to end. `in_flight` is (frames,)."""
    steps = _steps(footholds)
    if not len(steps):
        return np.zeros((len(footholds), 3))
    places, offsets = np.array([(own.place, own.offset) for own in footholds]).swapaxes(0, 1) * HORIZONTAL
    starts, stops = np.array([(own.start, own.stop) for own in footholds]).T
    flying = _ways(np.cumsum(in_flight)[starts], steps) / np.maximum(_ways(starts, steps), 1)
    stretched = (1 + _LONGER_FLIGHT * flying) * length(_ways(places - offsets, steps)) + _MOST_ADDED * leg
    longest = np.maximum(stretched, _LONGEST_STEP * leg)

    at_start, at_end = starts == 0, stops == len(in_flight)
    side_by_side = at_start[steps].all(axis=1) | at_end[steps].all(axis=1)  # they leave their mark together
    longest = np.where(side_by_side, np.minimum(longest, length(_ways(places, steps))), longest)
    is_free = np.array([not (own.is_fixed or own.is_at_any(waypoints)) for own in footholds])
    choices = (at_start | at_end, at_end, at_start, np.zeros(len(footholds), bool))
    options = [_relaxed(places, steps, longest, is_free & ~held) for held in choices]
    can_change = is_free[steps].any(axis=1)
    excess = np.array([((length(_ways(own, steps)) - longest) * can_change).max(initial=0) for own in options])
    return np.asarray(options[int(np.argmax(excess < excess.min() + _TOLERANCE * leg))] - places)
