"""Array types, and operations on vectors along the last axis, (..., 3)."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

X, Y, Z = np.eye(3)
HORIZONTAL = X + Y  # a factor that drops the height
TINY = 1e-12
_MEDIAN_ROUNDS = 12


def gathered(*components: Array) -> Array:
    """Vectors from their components. Each stays in one piece in memory, where the next sum finds it fastest."""
    stacked = np.array(components)
    return stacked.transpose(*range(1, stacked.ndim), 0)


def side_by_side(parts: Sequence[Array]) -> Array:
    """Arrays (frames, n) as (frames, parts, n), with each component in one piece in memory as in `gathered`."""
    return np.array([part.T for part in parts]).transpose(2, 0, 1)


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def length(v: Array) -> Array:
    return np.asarray(np.sqrt(dot(v, v)))


def unit(v: Array) -> Array:
    """Vectors of length one. A zero vector stays zero."""
    return np.asarray(v / np.maximum(length(v), TINY)[..., None])


def at_most(v: Array, most: float) -> Array:
    """Vectors that are longer, cut to this length."""
    return np.asarray(v * (most / np.maximum(length(v), most))[..., None])


def cross(a: Array, b: Array) -> Array:
    # Several times as fast as numpy's on the short arrays of a redo.
    ax, ay, az = a[..., 0], a[..., 1], a[..., 2]
    bx, by, bz = b[..., 0], b[..., 1], b[..., 2]
    return gathered(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def reject(v: Array, axis: Array) -> Array:
    """The part of v at right angles to a unit axis."""
    return np.asarray(v - dot(v, axis)[..., None] * axis)


def angle_between(a: Array, b: Array) -> Array:
    return np.asarray(np.arctan2(length(cross(a, b)), dot(a, b)))


def perpendicular(v: Array) -> Array:
    """Some unit vector at right angles to v."""
    return unit(cross(v, np.eye(3)[np.argmin(np.abs(v), axis=-1)]))


def snap_to_axis(v: Array, within_degrees: float) -> Array:
    """The nearest coordinate axis if one is that close to the single vector v, else v as a unit vector."""
    direction = unit(v)
    nearest = int(np.argmax(np.abs(direction)))
    if abs(direction[nearest]) < np.cos(np.radians(within_degrees)):
        return direction
    return np.asarray(np.eye(3)[nearest] * np.sign(direction[nearest]))


def accumulated(steps: Array) -> Array:
    """The path from the origin, (frames, 3), that takes these steps, (frames - 1, 3)."""
    return np.cumsum(np.vstack([np.zeros(3), steps]), axis=0)


def per_frame(factors: Array, like: Array) -> Array:
    """Factors (frames,), shaped (frames, 1, ...) to multiply an array with as many axes as `like`."""
    return factors.reshape(-1, *[1] * (like.ndim - 1))


def smoothstep(t: Array | float) -> Array:
    """Ease from 0 to 1 as t does, flat outside."""
    t = np.clip(t, 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def ramp(values: Array | float, start: float, end: float) -> Array:
    """Ease from 0 to 1 as the values go from start to end."""
    return smoothstep((values - start) / (end - start))


def spatial_median(v: Array) -> Array:
    """The point with the least distance to all along the first axis (Weiszfeld's iteration).

    Unlike the median of each component, it is the same whichever way a rigger turned the bone's axes.
    """
    if not np.ptp(v, axis=0).any():
        return np.asarray(v[0])
    centre = v.mean(axis=0)
    for _ in range(_MEDIAN_ROUNDS):
        distance = length(v - centre)[..., None]
        weights = 1 / (distance + 1e-3 * distance.mean(axis=0) + TINY)
        centre = (v * weights).sum(axis=0) / weights.sum(axis=0)
    return np.asarray(centre)


def nearest_on_line(point: Array, a: Array, b: Array) -> Array:
    """The nearest point between a and b. All are (..., axes)."""
    share = np.clip(dot(point - a, b - a) / np.maximum(dot(b - a, b - a), TINY), 0, 1)
    return np.asarray(a + share[..., None] * (b - a))
