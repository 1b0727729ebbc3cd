"""Cartoon emphasis (Sato and Nakajima, with the filter of Wang et al. 2006)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.contacts import GRAVITY
from ...anatomy import body_parts, measurements
from ...clip.edit import Edit
from ...clip.kinematics import orientations, place, positions
from ...clip.motion import Motion
from ...clip.posing import shifted
from ...maths import rotations
from ...maths.filters import smooth
from ...maths.moves import Exaggeration, angular_velocity, capped
from ...maths.vectors import Array, Z, length, smoothstep
from ...settings import setting
from ...solve.joint_limits import within_limits
from ..base import Context

_NOISE = np.radians(3)
_WIDEST = np.radians(25)  # at strength 1
_TRAVEL_NOISE, _FARTHEST = 0.015, 0.14  # leg lengths
_LAG = 0.04  # seconds for each link of a chain, at overlap 1


@dataclass(frozen=True)
class Emphasize:
    """Add cartoon wind-up before each move and overshoot after it"""

    strength: float = setting(1.0, limits=(0, 4), neutral=0, tip="How far moves wind up and overshoot")
    duration: float = setting(0.15, limits=(0.02, 1), unit="s", tip="How long the wind-up lasts before a move of 0.4 s")
    wind_up: float = setting(
        1.0, limits=(0, 4), usual=(0, 2), label="Wind-up", tip="The share of the strength before a move"
    )
    overshoot: float = setting(1.0, limits=(0, 4), usual=(0, 2), tip="The share of the strength after a move")
    adapt: float = setting(1.0, limits=(0, 1), advanced=True, tip="How far the duration follows each move's own length")
    legs: float = setting(
        0.4,
        limits=(0, 2),
        usual=(0, 1),
        advanced=True,
        tip="The share of the strength that a humanoid's hips and legs turn by",
    )
    overlap: float = setting(
        0.5, limits=(0, 4), usual=(0, 2), tip="How much forearms, hands, spine and head trail behind"
    )
    squash: float = setting(
        0.0, limits=(0, 4), usual=(0, 2), tip="Squash the body on impact and stretch it at speed, keeping its volume"
    )
    limits: str = setting(
        "knees",
        label="Joint Limits",
        tip="Which joints may not bend backwards",
        choices={"none": "Any may", "knees": "Knees may not", "all": "Knees and elbows may not"},
    )
    method: str = setting(
        "acceleration",
        tip="What is taken from the motion",
        choices={"acceleration": "Wind-up and overshoot", "velocity": "Sato and Nakajima's form: wind-up only"},
    )


def _turned(motion: Motion, shape: Exaggeration, strengths: Array) -> Motion:
    turns = np.array(motion.rotations)
    for joint in np.flatnonzero(np.ptp(turns, axis=0).any(axis=1) & (strengths > 0)):
        push = capped(shape.offsets(angular_velocity(turns[:, joint], motion.rate), motion.rate, _NOISE), _WIDEST)
        turns[:, joint] = rotations.multiply(rotations.from_vector(strengths[joint] * push), turns[:, joint])
    return replace(motion, rotations=turns)


def _moved(motion: Motion, shape: Exaggeration, strength: float) -> Motion:
    leg = measurements.leg_length(motion) or 1.0

    def push(path: Array) -> Array:
        return strength * capped(
            shape.offsets(np.gradient(path, axis=0) * motion.rate, motion.rate, _TRAVEL_NOISE * leg), _FARTHEST * leg
        )

    if not signals.has_body(motion):  # a creature's root, or a control rig's handles
        translations = np.array(motion.translations)
        for joint in np.flatnonzero(np.ptp(translations, axis=0).any(axis=1)):
            translations[:, joint] += push(translations[:, joint])
        return replace(motion, translations=translations)
    hips = positions(motion, [motion.skeleton.humanoid("Emphasis").hips])[:, 0]
    # Rising and falling are moves of their own, even in the middle of a run. Planted feet leave less room sideways.
    shift = push(hips * Z) + 0.4 * push(hips * [1, 1, 0])
    return shifted(motion, shift) if shift.any() else motion


def _trailing_joints(motion: Motion) -> list[int]:
    skeleton = motion.skeleton
    if skeleton.roles is None:
        return [j for j in range(len(skeleton)) if len(skeleton.lineage(j)) > 3] * (not skeleton.driven)
    if not signals.has_body(motion):
        return []
    roles = skeleton.roles
    joints = [roles.chest, roles.head, *(joint for arm in roles.arms for joint in (arm.lower, arm.end))]
    return sorted(j for j in joints if j is not None and j != roles.hips)


def _overlapped(motion: Motion, lag: float) -> Motion:
    """Each link turns against its parent's turning, so a move arrives later the further out it goes."""
    world, turns = orientations(motion), np.array(motion.rotations)
    for joint in _trailing_joints(motion) if lag else ():
        above = world[:, motion.skeleton.parents[joint]]
        spin = smooth(angular_velocity(above, motion.rate), 0.05, motion.rate, mirrored=True)
        drag = capped(-lag * spin * smoothstep(length(spin) / 0.5 - 1)[:, None], _WIDEST)
        turns[:, joint] = rotations.multiply(rotations.from_vector(rotations.unrotate(above, drag)), turns[:, joint])
    return replace(motion, rotations=turns)


def _squashed(before: Motion, after: Motion, amount: float) -> Motion:
    skeleton, roles = after.skeleton, after.skeleton.roles
    if roles and roles.chest != roles.hips:
        joint = skeleton.between(roles.hips, roles.chest)[0]  # not the hips: their scale would reach the planted feet
    else:
        joint = next(
            (j for j in range(len(skeleton)) if skeleton.names[j] and len(skeleton.children(j)) > 1), len(skeleton) - 1
        )
    placed = place(before, [joint])[joint]
    rising = np.gradient(smooth(placed.position[:, 2], 0.04, before.rate)) * before.rate
    braking = np.maximum(np.gradient(rising) * before.rate, 0) / GRAVITY
    pace = np.sqrt(GRAVITY * (measurements.leg_length(before) or 1.0))
    stretch = np.exp(
        0.14
        * amount
        * smooth(np.tanh(3 * (rising / pace) ** 2 - 1.2 * braking**2 / (0.3 + braking)), 0.03, before.rate)
    )
    along = np.argmax(np.abs(rotations.unrotate(placed.rotation, Z).mean(axis=0)))
    scales = np.array(after.scales)
    scales[:, joint] *= stretch[:, None] ** np.where(np.arange(3) == along, 1, -0.5)
    return replace(after, scales=scales)


def emphasize(motion: Motion, settings: Emphasize, context: Context) -> Edit:
    if not settings.strength:
        return Edit(motion)
    shape = Exaggeration(
        settings.duration, settings.adapt, settings.wind_up, settings.overshoot, settings.method == "velocity"
    )
    strengths, roles = np.full(len(motion.skeleton), settings.strength), motion.skeleton.roles
    if signals.has_body(motion):
        strengths[body_parts.mask(motion.skeleton, "lower_body")] *= settings.legs
    result = _moved(_turned(motion, shape, strengths), shape, settings.strength)
    result = _overlapped(result, _LAG * settings.overlap * settings.strength)
    if roles and signals.has_body(motion) and settings.limits != "none":
        result = within_limits(motion, result, roles.legs + roles.arms * (settings.limits == "all"))
    if settings.squash:
        result = _squashed(motion, result, settings.squash * settings.strength)
    return Edit(result, same_footsteps=True)
