"""Inverse dynamics. A torque is what a segment's parent gives it, in the world's axes, (frames, segments, 3)."""

import numpy as np

from ...anatomy import measurements
from ...anatomy.measurements import GRAVITY
from ...clip.motion import Motion
from ...clip.skeleton import SIDES
from ...contact.feet import find_contacts
from ...contact.soles import HEEL, TOE, sole_points
from ...contact.touches import rests_on_world
from ...maths import quat
from ...maths.filters import smooth
from ...maths.vectors import HORIZONTAL, Array, Z, cross, length, nearest_on_line
from ..dynamics import LEAST_LOAD, acceleration
from . import body
from .body import Placed

CUTOFF = 2.2  # cycles in a beat, above which a clip holds only noise: 7.5 Hz for an adult
_LANDING = 0.1  # beats in which a foot takes the weight


def _about_joints(placed: Placed, forces: Array, moments: Array | float = 0.0) -> Array:
    """Of the force on each centre and the moment about it, summed over all that a joint bears."""
    carried = placed.body.carried
    return np.asarray(carried @ (moments + cross(placed.centres, forces)) - cross(placed.origins, carried @ forces))


def holding(placed: Placed) -> Array:
    """Those that bear the segments' weight."""
    return _about_joints(placed, np.outer(GRAVITY * placed.body.masses, Z))


def _forces(placed: Placed) -> Array:
    return np.asarray(placed.body.masses[:, None] * (acceleration(placed.centres, placed.rate) + GRAVITY * Z))


def hanging(placed: Placed) -> Array:
    """Those that give this motion to a body that hangs from its pelvis, and touches nothing."""
    spins = quat.to_vector(quat.difference(placed.rotations[1:], placed.rotations[:-1])) * placed.rate
    momenta = ((placed.inertias[1:] + placed.inertias[:-1]) / 2 @ spins[..., None])[..., 0]
    moments = np.pad(np.diff(momenta, axis=0) * placed.rate, [(1, 1), (0, 0), (0, 0)], "edge")
    return _about_joints(placed, _forces(placed), moments)


def ground_forces(motion: Motion, placed: Placed) -> tuple[Array, Array]:
    """On each foot, and where they act, both (frames, 2, 3). Two feet share by how near the pressure is to each."""
    force = _forces(placed).sum(axis=1)
    moment = hanging(placed)[:, 0] + cross(placed.origins[:, 0], force)
    soles = sole_points(motion)
    level = soles[..., 2].min(axis=(1, 2))[:, None]
    load = np.maximum(force[:, 2:], LEAST_LOAD * placed.weight)
    pressure = (cross(Z, moment) + level * force) * HORIZONTAL / load + level * Z
    points = nearest_on_line(pressure[:, None], soles[:, :, HEEL], soles[:, :, TOE])
    standing = find_contacts(motion).any(axis=2) & ~rests_on_world(motion)[:, None]
    down = smooth(standing.astype(float), _LANDING * measurements.beat(motion), motion.rate, mirrored=True)
    nearness = down / (length(points - pressure[:, None]) + 1e-3 * motion.skeleton.stature)
    shares = nearness / np.maximum(nearness.sum(axis=1, keepdims=True), 1e-9) * down.max(axis=1, keepdims=True)
    return shares[..., None] * force[:, None], points


def standing(placed: Placed, forces: Array, points: Array) -> Array:
    """Those of a body with these forces on its feet. What is left at the pelvis, nothing could give."""
    torques = hanging(placed)
    for side, name in enumerate(SIDES):
        bearing = np.flatnonzero(placed.body.carried[:, placed.body.names.index(f"{name}_foot")])
        torques[:, bearing] -= cross(points[:, side, None] - placed.origins[:, bearing], forces[:, side, None])
    return torques


def efforts(motion: Motion) -> dict[str, Array]:
    """For each segment but the pelvis, the share of a fit body's strength that its joint needs, (frames,)."""
    own = body.of_clip(motion)
    placed = Placed.of(own, motion).without_noise(CUTOFF / measurements.beat(motion))
    shares = length(standing(placed, *ground_forces(motion, placed))) / own.strengths
    return dict(zip(own.names[1:], shares.T[1:], strict=True))
