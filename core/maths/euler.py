"""Euler angles in radians, indexed by axis (x, y, z).

An order names the axes as they are applied, as Blender does: "XYZ" is Rz·Ry·Rx.
"""

import numpy as np

from . import quat
from .vectors import Array

_DEGENERATE = 1e-7  # the length below which a vector has no direction


def _axes(order: str) -> tuple[int, int, int]:
    first, middle, last = ("XYZ".index(axis) for axis in order)
    return first, middle, last


def _wrapped(radians: Array) -> Array:
    return np.asarray((radians + np.pi) % (2 * np.pi) - np.pi)


def to_quaternion(angles: Array, order: str) -> Array:
    """From (..., 3) to (..., 4)."""
    i, j, k = _axes(order)
    handed = 1 if (j - i) % 3 == 1 else -1
    half = np.moveaxis(angles, -1, 0) / 2
    ci, cj, ck = np.cos(half[[i, j, k]])
    si, sj, sk = np.sin(half[[i, j, k]])
    q = np.empty((*angles.shape[:-1], 4))
    q[..., 0] = ci * cj * ck + handed * si * sj * sk
    q[..., 1 + i] = si * cj * ck - handed * ci * sj * sk
    q[..., 1 + j] = ci * sj * ck + handed * si * cj * sk
    q[..., 1 + k] = ci * cj * sk - handed * si * sj * ck
    return q


def from_quaternions(q: Array, order: str, near: Array | None = None) -> Array:
    """Continuous curves (frames, 3) for rotations (frames, 4), starting close to the angles `near`."""
    i, j, k = _axes(order)
    handed = 1 if (j - i) % 3 == 1 else -1
    w, qi, qj, qk = q[:, 0], q[:, 1 + i], q[:, 1 + j], handed * q[:, 1 + k]
    # Half the sum and half the difference of the outer angles stay well defined right up to
    # gimbal lock, where only one of them is lost (Bernardes and Viollet 2022).
    sum_size = np.hypot(w - qj, qi + qk)
    difference_size = np.hypot(w + qj, qk - qi)
    half_sum = _held(np.arctan2(qi + qk, w - qj), sum_size > _DEGENERATE)
    half_difference = _held(np.arctan2(qk - qi, w + qj), difference_size > _DEGENERATE)
    angles = np.empty((len(q), 3))
    angles[:, i] = half_sum - half_difference
    angles[:, j] = 2 * np.arctan2(difference_size, sum_size) - np.pi / 2
    angles[:, k] = handed * (half_sum + half_difference)
    start = np.zeros(3) if near is None else near
    return continuous(np.vstack([start, angles]), order)[1:]


def _held(values: Array, defined: Array) -> Array:
    """Replace undefined samples of (frames, ...) with the last defined one. `defined` is (frames,)."""
    latest = np.maximum.accumulate(np.where(defined, np.arange(len(values)), np.argmax(defined)))
    return np.asarray(values[latest])


def continuous(angles: Array, order: str) -> Array:
    """The same rotations, (frames, 3), without wraps or gimbal flips. The first sample stays as it is."""
    twin = angles + np.pi
    middle = _axes(order)[1]
    twin[:, middle] = np.pi - angles[:, middle]
    stay = np.abs(_wrapped(angles[1:] - angles[:-1])).sum(axis=1)
    switch = np.abs(_wrapped(twin[1:] - angles[:-1])).sum(axis=1)
    switched = np.concatenate([[0], np.cumsum(switch < stay)]) % 2 == 1
    return np.asarray(np.unwrap(np.where(switched[:, None], twin, angles), axis=0))


def axis_angle_to_quaternion(values: Array) -> Array:
    """From Blender's (angle, x, y, z), (..., 4). A zero axis means no rotation."""
    size = np.linalg.norm(values[..., 1:], axis=-1, keepdims=True)
    return quat.from_vector(values[..., 1:] / np.where(size > 0, size, 1) * values[..., :1])


def axis_angle_from_quaternions(q: Array) -> Array:
    """Continuous (angle, x, y, z) curves for rotations (frames, 4)."""
    q = quat.continuous(q)
    sine = np.linalg.norm(q[:, 1:], axis=1)
    turned = sine > _DEGENERATE
    if not turned.any():
        return np.tile([0.0, 0.0, 1.0, 0.0], (len(q), 1))
    axis = _held(q[:, 1:] / np.maximum(sine, _DEGENERATE)[:, None], turned)
    axis = axis * quat.sign_flips(axis)[:, None]
    half = np.unwrap(np.arctan2((q[:, 1:] * axis).sum(axis=1), q[:, 0]))
    return np.column_stack([2 * half, axis])
