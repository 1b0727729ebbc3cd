"""Keeping hands on what they touched, after the body or its motion has changed."""

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import place, positions
from ..clip.motion import Motion
from ..maths import rotations
from ..maths.filters import envelope, smooth
from ..maths.vectors import Array, angle_between, length, smoothstep, unit
from . import ik


def _palms(motion: Motion) -> Array:
    at = positions(motion, [joint for arm in motion.skeleton.humanoid("Hands").arms for joint in (arm.lower, arm.end)])
    return np.asarray(at[:, 1::2] + 0.3 * (at[:, 1::2] - at[:, ::2]))


def _near(distance: Array, within: float) -> Array:
    return 1 - smoothstep((distance - within) / (0.5 * within))


def _shifts(before: Motion, after: Motion, head_size: float) -> tuple[Array, Array]:
    """How far each palm is from where it belongs, (frames, 2, 3), and how much that matters."""
    roles, leg, rate = before.skeleton.humanoid("Hands"), measurements.leg_length(before), before.rate
    was, now = _palms(before), _palms(after)
    shifts, weights = np.zeros(was.shape), np.zeros(was.shape[:2])
    for side, (arm, limb) in enumerate(zip(roles.arms, roles.legs, strict=True)):
        lines = np.diff(positions(before, arm.joints), axis=1)
        akimbo = smoothstep(angle_between(lines[:, 0], lines[:, 1]) / np.radians(20) - 1.5)  # not just hanging there
        anchors: list[tuple[int, int, float, Array | float, float]] = [
            (roles.hips, limb.upper, 0.24, akimbo, 1.0),
            (limb.lower, limb.lower, 0.14, 1.0, 1.0),
            (limb.end, limb.end, 0.2, 1.0, 1.0),
        ]
        anchors += [] if roles.head is None else [(roles.head, roles.head, 0.24, 1.0, head_size)]
        for joint, centre, within, counts, size in anchors:
            old, new = place(before, [joint, centre]), place(after, [joint])[joint]
            local = rotations.unrotate(old[joint].rotation, was[:, side] - old[joint].position)
            middle = old[centre].position + (joint == roles.head) * 0.07 * leg * unit(
                old[centre].position - old[roles.hips].position
            )
            rests = 1 - smoothstep(length(np.gradient(smooth(local, 0.04, rate), axis=0)) * rate / leg / 0.5 - 1)
            weight = counts * rests * _near(length(was[:, side] - middle), within * leg)
            weight = envelope(smooth(weight, 0.04, rate, mirrored=True), 0.08, rate)
            shifts[:, side] += weight[:, None] * (
                new.position + rotations.rotate(new.rotation, size * local) - now[:, side]
            )
            weights[:, side] += weight
        floor = envelope(_near(was[:, side, 2] - before.setup.floor, 0.1 * leg), 0.08, rate)
        shifts[:, side] += floor[:, None] * (was - now)[:, side]
        weights[:, side] += floor
    shifts /= np.maximum(weights, 1)[..., None]
    # Hands that met keep their places about the point between them.
    met = envelope(_near(length(was[:, 0] - was[:, 1]), 0.16 * leg), 0.08, rate)[:, None]
    old_chest, new_chest = (place(clip, [roles.chest])[roles.chest].rotation for clip in (before, after))
    turn = rotations.multiply(new_chest, rotations.inverse(old_chest))
    gap = met * (rotations.rotate(turn, was[:, 0] - was[:, 1]) - (now + shifts)[:, 0] + (now + shifts)[:, 1]) / 2
    return shifts + np.stack([gap, -gap], axis=1), weights + met


def with_touches(before: Motion, after: Motion, head_size: float = 1.0) -> Motion:
    """Both clips have the same frames and legs. Hands return to each other, the head, hips, knees, feet or floor."""
    arms = before.skeleton.humanoid("Hands").arms
    if not arms or len(before) < 3:
        return after
    hinges, result = ik.hinges(before), after
    shifts, weights = _shifts(before, after, head_size)
    wanted = _palms(after) + shifts
    for _ in range(3 * bool(weights.any())):  # the palm turns with the forearm, so it takes a few tries
        missing = (wanted - _palms(result)) * (weights > 0)[..., None]
        for side, arm in enumerate(arms):
            target = place(result, [arm.end])[arm.end].position + missing[:, side] / 1.15
            result = ik.reach(result, arm, hinges[arm], target).motion
    return result
