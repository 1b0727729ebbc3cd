"""More of the body joining in the gestures, or the lesser ones giving way to rest."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...analysis import bends
from ...analysis.carriage import busy_hands
from ...analysis.gesture import habits
from ...analysis.gesture.strokes import Excursion, Gestures, find_gestures, walking
from ...analysis.gesture.wrists import with_arms
from ...clip import cycles
from ...clip.edit import Edit
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...clip.posing import mix, turned
from ...clip.skeleton import ends
from ...maths import quat
from ...maths.filters import envelope, smooth
from ...maths.moves import capped
from ...maths.vectors import Array, X, Y, Z, length, smoothstep
from ...notes import Note
from ..base import Context
from .gesturing import with_wrist_at
from .search import find_amount, shortfall

_LEEWAY = 2.0  # times the amount that was asked for

# For an amount of 1.
_ECHO = 0.3  # share of the working wrist's way that the idle one goes
_FORWARD = 0.8  # of its rise, so that the elbow bends and the shoulder does not shrug
_FARTHEST_ECHO = 0.7  # arm lengths
_TWIST, _LEAN, _TILT = np.radians([7, 3, 4])  # for an arm length of the wrists' way
_NOD, _MOST_NOD = np.radians([7, 8])  # for an arm length a second of a stroke's own speed, and at most
_CALM = 0.7  # share of the idle movement that goes

_MOST_SHRINKING = np.radians(140)  # from rest. A gesture that goes further stays or goes whole, or the arm would flip
_AS_GREAT = 0.8  # share of the greatest gesture, from which the other hand's is part of it
# In seconds.
_BLUR = 0.07
_DELAY = 0.08
_EASE = 0.15
_POSTURE = 0.8


def _during(motion: Motion, excursions: list[Excursion], weights: list[float]) -> Array:
    """For each arm, (frames, 2)."""
    found = np.zeros((len(motion), 2))
    for excursion, weight in zip(excursions, weights, strict=True):
        found[excursion.start : excursion.stop, excursion.side] = weight
    return envelope(found, _EASE, motion.rate)


def _working(motion: Motion, gestures: Gestures) -> Array:
    """From 0 to 1 as each arm gestures, (frames, 2)."""
    return _during(motion, list(gestures.excursions), [1.0] * len(gestures.excursions))


def _livelier(motion: Motion, gestures: Gestures) -> Callable[[float], Motion]:
    roles, trunk = with_arms(motion), gestures.wrists.trunk
    working = _working(motion, gestures)
    ways = (gestures.points - gestures.points[gestures.rests, [0, 1]]) * working[..., None]
    delayed = np.clip(np.arange(len(motion)) - round(_DELAY * motion.rate), 0, None)
    ways = smooth(ways, _BLUR, motion.rate, mirrored=True)

    echoes = ways[delayed, ::-1] * [-1, 1, 1]
    echoes[..., 1] -= _FORWARD * np.abs(echoes[..., 2])
    echoes[..., 0] = np.abs(echoes[..., 0]) * [1, -1]  # away from the body
    echoes = smooth(echoes, _BLUR, motion.rate, mirrored=True) * ((1 - working) * (1 - busy_hands(motion)))[..., None]

    # The shoulder goes with its hand, and the trunk bends away from a raised one.
    lead = length(ways[:, 0]) - length(ways[:, 1])
    bend = np.outer(-_TWIST * lead, Z) - np.outer(_TILT * (ways[:, 0, 2] - ways[:, 1, 2]), Y)
    bend += np.outer(_LEAN * length(ways).sum(axis=1), X)
    speed = smooth(length(gestures.wrists.rate_of(ways)).max(axis=1), _BLUR, motion.rate, mirrored=True)
    nod = capped(np.outer(_NOD * (speed - smooth(speed, 4 * _BLUR, motion.rate, mirrored=True))[delayed], X), _MOST_NOD)
    spine, hinges = motion.skeleton.spine(), bends.hinges(motion)

    def by(amount: float) -> Motion:
        result = motion
        for joint in spine:
            result = turned(result, joint, quat.rotate(trunk, amount * bend / len(spine)))
        if roles.head is not None:  # which goes on looking where it did
            result = turned(result, roles.head, quat.rotate(trunk, amount * (nod - 0.7 * bend)))
        moves = gestures.wrists.arm * quat.rotate(trunk[:, None], capped(amount * _ECHO * echoes, _FARTHEST_ECHO))
        targets = positions(result, ends(roles.arms)) + moves
        for side, arm in enumerate(roles.arms):
            if moves[:, side].any():
                result = with_wrist_at(result, arm, hinges[arm], targets[:, side])
        return result

    return by


def _lesser_first(gestures: Gestures) -> tuple[list[Excursion], list[Excursion]]:
    """The lesser gestures from the least up, and the greatest, which may be of two hands."""
    ranked = sorted(gestures.excursions, key=lambda excursion: excursion.size)
    main = [
        own
        for own in ranked
        if own.size >= _AS_GREAT * ranked[-1].size and own.start < ranked[-1].stop and ranked[-1].start < own.stop
    ]
    return [own for own in ranked if own not in main], main


def _quieter(motion: Motion, gestures: Gestures) -> Callable[[float], Motion]:
    """The lesser gestures are all gone at an amount of 1, and the greatest at 2."""
    skeleton, roles = motion.skeleton, with_arms(motion)
    lesser, main = _lesser_first(gestures)
    lengths = np.array([own.stop - own.start for own in lesser], float)
    arms = [skeleton.mask(skeleton.subtree(skeleton.between(roles.chest, arm.end)[0])) for arm in roles.arms]
    trunk = skeleton.mask(skeleton.between(roles.hips, roles.top))
    resting = np.array(motion.rotations)
    for arm, frame in zip(arms, gestures.rests, strict=True):
        resting[:, arm] = motion.rotations[frame, arm]
    posture = quat.normalized(smooth(motion.rotations[:, trunk], _POSTURE, motion.rate, mirrored=True))
    resting[:, trunk] = posture
    idle = 1 - _working(motion, gestures)
    stands = 1 - walking(motion)[:, None]  # a walker's swing and sway are no gestures
    free = 1 - busy_hands(motion)
    angles = quat.angle(motion.rotations, resting)
    shrinks = np.array([angles[own.start : own.stop, arms[own.side]].max() < _MOST_SHRINKING for own in lesser + main])

    def by(amount: float) -> Motion:
        gone = (amount * lengths.sum() - np.cumsum(lengths)) / lengths + 1
        gone = np.clip(np.append(gone, [amount - 1] * len(main)), 0, 1)
        calm = _CALM * min(amount, 1) * stands
        weights = _during(motion, lesser + main, np.where(shrinks, gone, np.round(gone)).tolist())
        weights = np.maximum(weights, calm * idle) * free
        return mix(motion, replace(motion, rotations=resting), weights @ np.array(arms) + calm * trunk)

    return by


def activated(motion: Motion, activation: float, context: Context) -> Edit:
    if not activation:
        return Edit(motion)
    gestures = find_gestures(motion)
    if activation > 0 and not gestures.excursions:
        return Edit(motion, notes=(Note.done("The hands make no gesture here that the body could join in."),))
    by = (_livelier if activation > 0 else _quieter)(motion, gestures)
    closing = np.ones(len(motion))
    if cycles.seam(motion) != "none":  # a loop stays closed
        closing = smoothstep(np.minimum(motion.times, motion.times[::-1]) / (2 * _EASE))

    def changed(amount: float) -> Motion:
        return mix(motion, by(amount), np.outer(closing, np.ones(len(motion.skeleton))))

    start = habits.activity(motion)

    def reached(amount: float) -> float:
        return (
            float(np.sign(activation)) * habits.activation(habits.activity(changed(amount)) / start) if amount else 0.0
        )

    most = _LEEWAY * abs(activation)
    most = min(most, max(-activation, 1)) if activation < 0 else most
    amount = find_amount(reached, abs(activation), 0, most)
    notes = shortfall("activation", activation, np.sign(activation) * min(reached(amount), abs(activation)))
    return Edit(mix(motion, changed(amount), np.outer(context.frames, context.joints)), notes=tuple(notes))
