"""How planted feet slip, which both ways of locking them take out."""

from dataclasses import dataclass

import numpy as np

from ..analysis.soles import HEEL, TOE, Sole, belt_velocity, stacked_points
from ..clip.motion import Motion
from ..maths.vectors import Array, Z, reject


@dataclass(frozen=True, eq=False)
class Planted:
    motion: Motion
    belt: Array  # (3,): the ground's velocity
    drop: float  # the most that the hips were lowered, in metres
    miss: float  # the most that a planted foot fell short of its place


def slips(foot: Sole, down: Array, ground_step: Array) -> Array:
    """How far the bearing point moves over the ground from each frame to the next, (frames - 1, 3).

    `down` is (frames, heel and toe), and `ground_step` is (3,).
    """
    steps = np.diff(foot.points, axis=0) - ground_step
    held = down[1:] & down[:-1]
    on_toe = held[:, TOE] | (~held[:, HEEL] & down[1:, TOE])
    return np.where(on_toe[:, None], steps[:, TOE], steps[:, HEEL])


def both_slips(feet: list[Sole], contacts: Array, ground_step: Array) -> Array:
    """(frames - 1, left and right, 3)."""
    return np.stack([slips(foot, contacts[:, side], ground_step) for side, foot in enumerate(feet)], axis=1)


def stays_down(contacts: Array) -> Array:
    """Which feet stand from each frame to the next, (frames - 1, 2)."""
    standing = contacts.any(axis=2)
    return np.asarray(standing[1:] & standing[:-1])


def fitted_belt(motion: Motion, feet: list[Sole], contacts: Array) -> Array:
    """On a treadmill, the mean velocity of the planted feet, (3,), so that locking them leaves it as it was."""
    belt = belt_velocity(motion, stacked_points(feet), contacts)
    if not belt.any():
        return belt
    mean_step = both_slips(feet, contacts, np.zeros(3))[stays_down(contacts)].mean(axis=0)
    return reject(mean_step, Z) * motion.rate
