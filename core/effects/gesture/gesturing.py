"""Changing where the wrists go and how hard, each by one amount that can be solved for."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from ...analysis.gesture.wrists import Wrists, with_arms
from ...clip.kinematics import placement, positions
from ...clip.motion import Motion
from ...clip.posing import with_world
from ...clip.skeleton import Limb, ends, joints_of, uppers
from ...maths import quat
from ...maths.filters import envelope, smooth
from ...maths.moves import Exaggeration
from ...maths.vectors import Array, length, ramp
from ...solve import two_bone

_FULL_REACH = 0.99  # arm lengths
_SHRUG = 0.15  # share of the arm's swing that the collarbone takes
_NOISE = 0.03  # seconds: a capture's jitter is not multiplied with the gesture
_SNAP_BLUR = 0.1  # seconds
_SNAP = (0.05, 0.15)  # arm lengths off the smooth course of the change, over which that becomes a snap
_NEWTON_STEPS = 6
_HARDER = Exaggeration(duration=0.06, adapt=0.5)
_SOFTER = 0.025  # seconds of blur for an amount of -1


def _within_reach(wanted: Array, was: Array, shoulders: Array, give: Array) -> Array:
    """The nearest points that the arms reach, all (frames, 2, 3), when each axis yields by its `give`, (3,)."""
    line = wanted - shoulders
    reach = np.maximum(length(was - shoulders), _FULL_REACH)
    pull = np.zeros(reach.shape)
    for _ in range(_NEWTON_STEPS):  # on the reciprocal length, which is nearly straight in the pull
        shrink = 1 + pull[..., None] * give
        size = np.maximum(length(line / shrink), 1e-9)
        slope = (line**2 * give / shrink**3).sum(axis=-1) / size**3
        pull = np.maximum(pull + (1 / reach - 1 / size) / np.maximum(slope, 1e-9), 0)
    return np.asarray(shoulders + line / (1 + pull[..., None] * give))


def with_wrist_at(motion: Motion, arm: Limb, hinge: Array, target: Array) -> Motion:
    """The wrist keeps its bend on the way to the target, (frames, 3), and the hand goes with the forearm."""
    hand = motion.rotations[:, arm.end]
    if (collarbone := motion.skeleton.collarbone(arm)) is not None:
        pivot = placement(motion, collarbone)
        swing = quat.between(placement(motion, arm.end).position - pivot.position, target - pivot.position)
        shrug = quat.slerp(quat.IDENTITY, swing, _SHRUG)
        motion = with_world(motion, collarbone, quat.multiply(shrug, pivot.rotation))
    motion = two_bone.solve(motion, arm, hinge, target).motion
    rotations = np.array(motion.rotations)
    rotations[:, arm.end] = hand
    return replace(motion, rotations=rotations)


def _without_snaps(moves: Array, arm: float, rate: float) -> Array:
    """A wrist that is wanted far out of reach would whip round its shoulder. The moves are (frames, 2, 3)."""
    quiet = smooth(moves, _NOISE, rate)
    calm = smooth(moves, _SNAP_BLUR, rate)
    snapping = envelope(ramp(length(quiet - calm) / arm, *_SNAP), _SNAP_BLUR, rate)
    return np.asarray(quiet + snapping[..., None] * (calm - quiet))


def spread(motion: Motion, gains: Array, hinges: dict[Limb, Array], give: Array) -> Motion:
    """Multiply the wrists' coordinates in the trunk's frame by gains, (3,), as far as the arms reach."""
    arms = with_arms(motion).arms
    wrists = Wrists.of(motion)
    shoulders = positions(motion, uppers(arms))
    sockets = quat.unrotate(wrists.trunk[:, None], shoulders - wrists.hips[:, None]) / wrists.arm
    wanted = _within_reach(wrists.points * gains, wrists.points, sockets, give)
    moves = wrists.arm * quat.rotate(wrists.trunk[:, None], wanted - wrists.points)
    targets = positions(motion, ends(arms)) + _without_snaps(moves, wrists.arm, motion.rate)
    for side, arm in enumerate(arms):
        motion = with_wrist_at(motion, arm, hinges[arm], targets[:, side])
    return motion


def forceful(motion: Motion) -> Callable[[float], Motion]:
    """The clip with arm moves that start and stop harder, or softer for an amount below zero."""
    joints = joints_of(with_arms(motion).arms)
    pushes = np.stack([_HARDER.turn_offsets(motion.rotations[:, joint], motion.rate) for joint in joints], axis=1)

    def by(amount: float) -> Motion:
        rotations = np.array(motion.rotations)
        if amount < 0:
            rotations[:, joints] = quat.normalized(smooth(rotations[:, joints], -_SOFTER * amount, motion.rate))
        else:
            rotations[:, joints] = quat.turned_by(amount * pushes, rotations[:, joints])
        return replace(motion, rotations=rotations)

    return by


def arm_mask(motion: Motion, sides: Iterable[int] = (0, 1)) -> Array:
    """From the collarbones to the wrists, (joints,)."""
    skeleton = motion.skeleton
    roles = with_arms(motion)
    return skeleton.mask(joint for side in sides for joint in skeleton.between(roles.chest, roles.arms[side].end))
