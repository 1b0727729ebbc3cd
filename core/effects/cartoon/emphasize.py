"""Cartoon emphasis: each joint through the filter of Sato and Nakajima and Wang et al., and each hit along its line."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.strides import find_strides
from ...anatomy import body_parts, measurements
from ...clip.kinematics import orientations
from ...clip.motion import Motion
from ...clip.posing import mix, shifted
from ...maths import quat
from ...maths.filters import derivative, smooth
from ...maths.moves import Exaggeration, angular_velocity, capped
from ...maths.vectors import HORIZONTAL, Array, Z, length, ramp
from ...notes import Note
from ...settings import setting
from ...solve.constraints import LIMITS
from .. import scope
from ..base import Context
from ..proposal import Proposal
from . import wind_up
from .squash import squashed

_USUAL_DURATION = 0.15  # seconds
_FROM_AN_END = 0.15  # seconds in which the change fades in and out
_A_GAIT = 0.8  # the least that such a clip is stepping at any moment
_CANNOT_STRETCH = Note.assumed("A VRM animation cannot scale or move its bones, so squash and stretch were left out.")

_WIDEST = np.radians(25)  # at strength 1
_TRAVEL_NOISE = 0.015  # leg lengths
_FARTHEST = 0.14  # leg lengths, at strength 1
_SIDEWAYS_SHARE = 0.4  # planted feet leave less room sideways

_LAG = 0.04  # seconds for each link of a chain, at overlap 1
_SPIN_BLUR = 0.05  # seconds
_DRAGGING_SPIN = (0.5, 1.0)  # radians a second over which a parent begins to drag its child
_CREATURE_TRUNK_DEPTH = 3  # joints from the root that do not trail


@dataclass(frozen=True)
class Emphasize:
    """Add cartoon wind-up before each move and overshoot after it"""

    strength: float = setting(1.0, limits=(0, 4), neutral=0, tip="How far moves wind up and overshoot")
    duration: float = setting(
        _USUAL_DURATION, limits=(0.02, 1), unit="s", tip="How long the wind-up lasts before a move of 0.4 s"
    )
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
        0.0,
        limits=(0, 4),
        usual=(0, 2),
        tip="Squash the trunk on impact, and stretch it at speed and an arm as it strikes",
    )
    limits: str = setting("all", label="Joint Limits", tip="Which joints may not bend backwards", choices=LIMITS)
    method: str = setting(
        "path",
        tip="How moves are exaggerated",
        choices={
            "path": "Strikes, throws and kicks along their line, and all else joint by joint",
            "acceleration": "Joint by joint",
            "velocity": "Joint by joint in Sato and Nakajima's form, with wind-up only",
        },
    )

    @property
    def reads_the_body(self) -> bool:
        return self.method == "path"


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


def _by_joint(motion: Motion, settings: Emphasize) -> Motion:
    exaggeration = Exaggeration(
        settings.duration, settings.adapt, settings.wind_up, settings.overshoot, settings.method == "velocity"
    )
    strengths = np.full(len(motion.skeleton), settings.strength)
    if signals.has_body(motion):
        strengths[body_parts.mask(motion.skeleton, "lower_body")] *= settings.legs
    result = _moved(_turned(motion, exaggeration, strengths), exaggeration, settings.strength)
    return _overlapped(result, _LAG * settings.overlap * settings.strength)


def _between_the_ends(motion: Motion) -> Array:
    """A weight, (frames,), that leaves an action its first and last pose. A walk or a run has none."""
    margin, frames = motion.loop_view.margin, np.arange(len(motion))
    strides = find_strides(motion)
    if strides.stepping[margin : len(motion) - margin].min() > _A_GAIT and np.ptp(strides.phases) > 1:
        return np.ones(len(motion))
    from_an_end = np.minimum(np.abs(frames - margin), np.abs(frames[::-1] - margin)) / motion.rate
    return ramp(from_an_end, 0, _FROM_AN_END)


def emphasize(motion: Motion, settings: Emphasize, context: Context) -> Proposal:
    if not settings.strength:
        return Proposal(motion)
    strength, everything = settings.strength, np.ones(len(motion.skeleton), bool)
    proposal, overshoots = Proposal(_by_joint(motion, settings)), np.zeros((len(motion), 2))
    inside = np.ones(len(motion))
    if settings.reads_the_body and signals.has_body(motion):
        time = (settings.duration / _USUAL_DURATION) ** 0.5
        amounts = wind_up.Amounts(strength * settings.wind_up, strength * settings.overshoot, time)
        elsewhere = mix(motion, proposal.motion, np.outer(1 - wind_up.around_hits(motion), everything))
        inside = _between_the_ends(motion)
        proposal = scope.faded(motion, wind_up.with_hits(motion, elsewhere, amounts), inside, everything)
        overshoots = wind_up.arm_overshoots(motion, amounts) / strength
    if settings.squash and motion.skeleton.fixed_scale:
        proposal = replace(proposal, notes=(_CANNOT_STRETCH,))
    elif settings.squash:
        proposal = replace(
            proposal, motion=squashed(motion, proposal.motion, inside * settings.squash * strength, overshoots)
        )
    return replace(proposal, same_footsteps=True, may_change=inside, limits=settings.limits)
