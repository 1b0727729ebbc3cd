"""A rounded box around points on a body, some of which may lie inside it or on things that it wears."""

import numpy as np

from .vectors import Array

_OUTER_LAYER = 0.94  # the share of one side's points that end up inside the box
_COLUMN = 0.65  # of the half sides: a side is measured in its middle, where the corners do not draw it in
_FEWEST_ON_A_SIDE = 3
# A cape, a shield or a plait is on one side only, and has air between it and the body. A calf or a belly has none.
_AIR = (1.3, 1.7)  # times the opposite side's reach
_SPARSE = 0.3  # as many points as lie nearer, at most, still count as air
_INNER_LAYER = 0.2  # the least share of a side's points that are taken for the body under such a thing
_ROUNDS = 3
_ROUNDNESS = np.linspace(0.3, 1, 15)  # of the largest radius that fits
_OUTSIDE_WEIGHT = 3  # leaving a point outside is so much worse than enclosing air
_STRAY = 0.3  # of the shortest half side: a point that misses by more has no say in the radius


def _outer_layer(ordered: Array) -> float:
    return float(ordered[int(_OUTER_LAYER * (len(ordered) - 1))])


def _reach(ordered: Array, opposite: float) -> float:
    """How far the body goes on one side, by the rising distances of that side's points."""
    near, beyond = np.searchsorted(ordered, opposite * np.array(_AIR))
    hangs_clear = near > _INNER_LAYER * len(ordered) and beyond - near < _SPARSE * near
    return _outer_layer(ordered[:near] if hangs_clear else ordered)


def _ends(along: Array, otherwise: float) -> tuple[float, float]:
    """Where the body ends below and above zero, by the points of a column through it, (points,)."""
    sides = [np.sort(-along[along < 0]), np.sort(along[along > 0])]
    below, above = (side if len(side) >= _FEWEST_ON_A_SIDE else np.array([otherwise]) for side in sides)
    return -_reach(below, _outer_layer(above)), _reach(above, _outer_layer(below))


def around(points: Array, inside: Array) -> tuple[Array, Array]:
    """The middle and the half sides, (axes,) each, for points (points, axes) and a place inside the body."""
    offsets = points - inside
    middle = np.zeros(len(inside))
    half = np.median(np.abs(offsets), axis=0) / _COLUMN
    for _ in range(_ROUNDS):
        central = np.abs(offsets - middle) <= _COLUMN * half
        columns = [np.delete(central, axis, axis=1).all(axis=1) for axis in range(len(inside))]
        low, high = np.transpose([_ends(offsets[column, axis], half[axis]) for axis, column in enumerate(columns)])
        middle = (low + high) / 2
        half = (high - low) / 2
    return inside + middle, half


def corner_radius(offsets: Array, half: Array) -> float:
    """The rounding that best suits points, (points, axes), measured from the middle of a box with these half sides."""
    radii = _ROUNDNESS * half.min()
    beyond = np.abs(offsets) - (half - radii[:, None, None])
    misses = np.linalg.norm(np.maximum(beyond, 0), axis=-1) - radii[:, None]
    costs = np.where(misses > 0, _OUTSIDE_WEIGHT * misses, -misses)
    return float(radii[np.minimum(costs, _STRAY * half.min()).sum(axis=1).argmin()])
