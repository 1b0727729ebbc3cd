"""Comparing poses, wherever on the floor they are and whichever way they face."""

import numpy as np

from . import quat
from .rigid import Rigid
from .vectors import HORIZONTAL, Array, Z


def _on_the_floor(points: Array) -> Array:
    """About their middle, as complex numbers, (..., joints)."""
    level = points[..., 0] + 1j * points[..., 1]
    return np.asarray(level - level.mean(axis=-1, keepdims=True))


def move_onto(points: Array, others: Array) -> tuple[Rigid, float]:
    """The turn and shift over the floor that bring one pose, (joints, 3), nearest to another, and the radians."""
    angle = float(np.angle(np.vdot(_on_the_floor(points), _on_the_floor(others))))
    turn = quat.about(Z, np.array(angle))
    return Rigid((others.mean(axis=0) - quat.rotate(turn, points.mean(axis=0))) * HORIZONTAL, turn), angle


def misses(points: Array, others: Array) -> Array:
    """How far each joint is from its place in other poses, (poses, joints, 3), after that move. (poses, joints)."""
    ours, theirs = _on_the_floor(points), _on_the_floor(others)
    turned = ours * np.exp(1j * np.angle(theirs @ ours.conj()))[:, None]
    return np.asarray(np.hypot(np.abs(theirs - turned), others[..., 2] - points[:, 2]))
