"""Putting both feet where an effect wants them."""

import numpy as np

from . import body, ik, rotations
from .contacts import GRAVITY
from .filters import envelope, smooth
from .kinematics import place, positions
from .motion import Motion
from .planting import overreach
from .posing import shifted
from .vectors import Array, Z


def ankles(motion: Motion) -> tuple[Array, Array]:
    """Positions (frames, 2, 3) and world rotations (frames, 2, 4)."""
    ends = [leg.end for leg in motion.skeleton.humanoid("Placing feet").legs]
    world = place(motion, ends)
    return np.stack([world[j].position for j in ends], axis=1), np.stack([world[j].rotation for j in ends], axis=1)


def with_ankles(motion: Motion, targets: Array, turns: Array, standing: Array, like: Motion | None = None) -> Motion:
    """The legs bent to these ankles. The hips sink where a standing foot, (frames, 2), is out of reach.

    Knees bend the way that they do in `like`.
    """
    legs, size = motion.skeleton.humanoid("Placing feet").legs, body.leg_length(motion)
    beat = np.sqrt(size / GRAVITY)
    short = np.stack([overreach(positions(motion, leg.joints), targets[:, i]) for i, leg in enumerate(legs)], axis=1)
    bearing = np.minimum(2 * smooth(standing.astype(float), 0.25 * beat, motion.rate, mirrored=True), 1)
    drop = envelope(np.clip((short * bearing).max(axis=1), 0, 0.2 * size), 0.5 * beat, motion.rate)
    result, hinges = shifted(motion, -drop[:, None] * Z) if drop.max() > 1e-6 else motion, ik.hinges(like or motion)
    for side, leg in enumerate(legs):
        result = ik.reach(result, leg, hinges[leg], targets[:, side], rotations.normalized(turns[:, side])).motion
    return result
