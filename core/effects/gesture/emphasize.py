"""Cartoon emphasis (Sato and Nakajima, with the filter of Wang et al. 2006)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy import body_parts, measurements
from ...anatomy.measurements import GRAVITY
from ...clip.kinematics import orientations, placement
from ...clip.motion import Motion
from ...clip.posing import shifted
from ...clip.skeleton import Skeleton
from ...maths import quat
from ...maths.filters import derivative, smooth
from ...maths.moves import Exaggeration, angular_velocity, capped
from ...maths.vectors import HORIZONTAL, Array, Z, length, ramp
from ...settings import setting
from ...solve.constraints import LIMITS
from ..base import Context
from ..proposal import Proposal

_WIDEST = np.radians(25)  # at strength 1
_TRAVEL_NOISE = 0.015  # leg lengths
_FARTHEST = 0.14  # leg lengths, at strength 1
_SIDEWAYS_SHARE = 0.4  # planted feet leave less room sideways

_LAG = 0.04  # seconds for each link of a chain, at overlap 1
_SPIN_BLUR = 0.05  # seconds
_DRAGGING_SPIN = (0.5, 1.0)  # radians a second over which a parent begins to drag its child
_CREATURE_TRUNK_DEPTH = 3  # joints from the root that do not trail

_MOST_STRETCH = 0.14  # the logarithm of the scale, at squash 1
_STRETCH_BY_SPEED = 3  # for the squared vertical speed, in natural speeds
_SQUASH_BY_IMPACT = 1.2  # for the upward acceleration, in g
_SOFT_IMPACT = 0.3  # g, below which it hardly counts
_HEIGHT_BLUR = 0.04  # seconds
_STRETCH_BLUR = 0.03  # seconds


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
    limits: str = setting("all", label="Joint Limits", tip="Which joints may not bend backwards", choices=LIMITS)
    method: str = setting(
        "acceleration",
        tip="What is taken from the motion",
        choices={"acceleration": "Wind-up and overshoot", "velocity": "Sato and Nakajima's form: wind-up only"},
    )


def _turned(motion: Motion, exaggeration: Exaggeration, strengths: Array) -> Motion:
    """With each joint's turning exaggerated by its strength, (joints,)."""
    rotations = np.array(motion.rotations)
    turning = np.ptp(rotations, axis=0).any(axis=1)
    for joint in np.flatnonzero(turning & (strengths > 0)):
        push = capped(exaggeration.turn_offsets(rotations[:, joint], motion.rate), _WIDEST)
        rotations[:, joint] = quat.turned_by(strengths[joint] * push, rotations[:, joint])
    return replace(motion, rotations=rotations)


def _moved(motion: Motion, exaggeration: Exaggeration, strength: float) -> Motion:
    leg = measurements.leg_length(motion) or 1.0

    def push(path: Array) -> Array:
        offsets = exaggeration.offsets(derivative(path, motion.rate), motion.rate, _TRAVEL_NOISE * leg)
        return strength * capped(offsets, _FARTHEST * leg)

    if not signals.has_body(motion):  # a creature's root, or a control rig's handles
        translations = np.array(motion.translations)
        for joint in np.flatnonzero(np.ptp(translations, axis=0).any(axis=1)):
            translations[:, joint] += push(translations[:, joint])
        return replace(motion, translations=translations)
    hips = signals.body_path(motion)
    # Rising and falling are moves of their own, even in the middle of a run.
    shift = push(hips * Z) + _SIDEWAYS_SHARE * push(hips * HORIZONTAL)
    return shifted(motion, shift) if shift.any() else motion


def _trailing_joints(motion: Motion) -> list[int]:
    skeleton = motion.skeleton
    roles = skeleton.roles
    if roles is None and not skeleton.driven:
        return [j for j in range(len(skeleton)) if len(skeleton.lineage(j)) > _CREATURE_TRUNK_DEPTH]
    if roles is None or not signals.has_body(motion):
        return []
    joints = [roles.chest, roles.head, *(joint for arm in roles.arms for joint in (arm.lower, arm.end))]
    return sorted(j for j in joints if j is not None and j != roles.hips)


def _overlapped(motion: Motion, lag: float) -> Motion:
    """Each link turns against its parent's turning, so a move arrives later the further out it goes."""
    if not lag:
        return motion
    world = orientations(motion)
    rotations = np.array(motion.rotations)
    for joint in _trailing_joints(motion):
        parent = world[:, motion.skeleton.parents[joint]]
        spin = smooth(angular_velocity(parent, motion.rate), _SPIN_BLUR, motion.rate, mirrored=True)
        drag = capped(-lag * spin * ramp(length(spin), *_DRAGGING_SPIN)[:, None], _WIDEST)
        rotations[:, joint] = quat.turned_by(quat.unrotate(parent, drag), rotations[:, joint])
    return replace(motion, rotations=rotations)


def _squashing_joint(skeleton: Skeleton) -> int:
    if skeleton.roles and (spine := skeleton.spine()):
        return spine[0]  # not the hips: their scale would reach the planted feet
    forks = [joint for joint in skeleton.bones() if len(skeleton.children(joint)) > 1]
    return forks[0] if forks else skeleton.real_count - 1


def _squashed(before: Motion, after: Motion, amount: float) -> Motion:
    rate = before.rate
    joint = _squashing_joint(after.skeleton)
    trunk = placement(before, joint)
    rising = derivative(smooth(trunk.position[:, 2], _HEIGHT_BLUR, rate), rate)
    impact = np.maximum(derivative(rising, rate), 0) / GRAVITY
    speed = rising / (measurements.natural_speed(before) or np.sqrt(GRAVITY))
    pull = _STRETCH_BY_SPEED * speed**2 - _SQUASH_BY_IMPACT * impact**2 / (_SOFT_IMPACT + impact)
    stretch = np.exp(_MOST_STRETCH * amount * smooth(np.tanh(pull), _STRETCH_BLUR, rate))
    upright_axis = np.argmax(np.abs(quat.unrotate(trunk.rotation, Z).mean(axis=0)))
    volume_keeping = np.where(np.arange(3) == upright_axis, 1, -0.5)
    scales = np.array(after.scales)
    scales[:, joint] *= stretch[:, None] ** volume_keeping
    return replace(after, scales=scales)


def emphasize(motion: Motion, settings: Emphasize, context: Context) -> Proposal:
    if not settings.strength:
        return Proposal(motion)
    exaggeration = Exaggeration(
        settings.duration, settings.adapt, settings.wind_up, settings.overshoot, settings.method == "velocity"
    )
    strengths = np.full(len(motion.skeleton), settings.strength)
    if signals.has_body(motion):
        strengths[body_parts.mask(motion.skeleton, "lower_body")] *= settings.legs
    result = _turned(motion, exaggeration, strengths)
    result = _moved(result, exaggeration, settings.strength)
    result = _overlapped(result, _LAG * settings.overlap * settings.strength)
    if settings.squash:
        result = _squashed(motion, result, settings.squash * settings.strength)
    return Proposal(result, same_footsteps=True, limits=settings.limits)
