"""Putting both feet where an effect wants them."""

import numpy as np

from ..analysis import signals
from ..analysis.contacts import GRAVITY, find_contacts
from ..analysis.gait import find_gait
from ..anatomy import measurements
from ..clip.kinematics import place, positions
from ..clip.motion import Motion
from ..clip.posing import shifted, with_feet_attached
from ..maths import rotations
from ..maths.filters import envelope, smooth
from ..maths.vectors import Array, X, Z, dot, length, smoothstep, unit
from . import ik
from .foot_lock import overreach


def ankles(motion: Motion) -> tuple[Array, Array]:
    """Positions (frames, 2, 3) and world rotations (frames, 2, 4)."""
    ends = [leg.end for leg in motion.skeleton.humanoid("Placing feet").legs]
    world = place(motion, ends)
    return np.stack([world[j].position for j in ends], axis=1), np.stack([world[j].rotation for j in ends], axis=1)


def with_ankles(motion: Motion, targets: Array, turns: Array, standing: Array, like: Motion | None = None) -> Motion:
    """The legs bent to these ankles. The hips sink where a standing foot, (frames, 2), is out of reach.

    Knees bend the way that they do in `like`.
    """
    legs, size = motion.skeleton.humanoid("Placing feet").legs, measurements.leg_length(motion)
    beat = np.sqrt(size / GRAVITY)
    short = np.stack([overreach(positions(motion, leg.joints), targets[:, i]) for i, leg in enumerate(legs)], axis=1)
    bearing = np.minimum(2 * smooth(standing.astype(float), 0.25 * beat, motion.rate, mirrored=True), 1)
    drop = envelope(np.clip((short * bearing).max(axis=1), 0, 0.2 * size), 0.5 * beat, motion.rate)
    result, hinges = shifted(motion, -drop[:, None] * Z) if drop.max() > 1e-6 else motion, ik.hinges(like or motion)
    for side, leg in enumerate(legs):
        result = ik.reach(result, leg, hinges[leg], targets[:, side], rotations.normalized(turns[:, side])).motion
    return result


def _path_and_velocity(motion: Motion) -> tuple[Array, Array]:
    """The hips' level path without the sway of single steps, and their velocity over the ground or the belt."""
    hips = positions(motion, [motion.skeleton.humanoid("A stride").hips])[:, 0] * [1, 1, 0]
    path = smooth(hips, 1.2 * np.sqrt(measurements.leg_length(motion) / GRAVITY), motion.rate)
    return path, np.gradient(path, axis=0) * motion.rate - signals.belt(motion)


def stride_in_legs(motion: Motion) -> float:
    """The length of a walk's or run's stride. Zero for any other clip, and for steps on the spot."""
    if not (gait := find_gait(motion)):
        return 0.0
    covered = length(_path_and_velocity(motion)[1])[gait.stepping].sum() / motion.rate
    stride = float(covered / max(np.gradient(gait.phases)[gait.stepping].sum(), 0.5) / measurements.leg_length(motion))
    return stride if stride > 0.5 else 0.0


def stepping(before: Motion, after: Motion, stride: float = 1.0, widen: float = 0.0) -> Motion:
    """The changed body on the feet that it had before, with steps so many times as long and so many metres wider."""
    (targets, turns), standing = ankles(before), find_contacts(before).any(axis=2)
    if stride != 1:
        path, velocity = _path_and_velocity(before)
        ahead = (
            unit(velocity)
            * smoothstep(length(velocity) / np.sqrt(GRAVITY * measurements.leg_length(before)) / 0.1)[:, None]
        )
        travel = (stride - 1) * (path - path[before.loop_view.margin])
        after = signals.carried(after, travel)
        targets = (
            targets
            + travel[:, None]
            + (stride - 1) * dot(targets - path[:, None], ahead[:, None])[..., None] * ahead[:, None]
        )
    if widen:
        left = rotations.rotate(rotations.about(Z, signals.heading(before)), X)
        targets = targets + widen / 2 * np.stack([left, -left], axis=1)
    return with_ankles(with_feet_attached(before, after), targets, turns, standing, before)
