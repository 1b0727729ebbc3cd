"""A child's arms: quick, held out a little, and out of step with each other."""

from dataclasses import replace

import numpy as np

from ....analysis.bends import hinges, signed_bend
from ....analysis.carriage import free_arms, hanging_arms
from ....anatomy.standard_pose import carried_axis
from ....clip.kinematics import placement
from ....clip.motion import Motion
from ....clip.posing import turned
from ....maths import quat
from ....maths.filters import cubic_at, envelope
from ....maths.moves import capped
from ....maths.vectors import Array, Y, ramp, smoothstep
from .cues import Cues, Whim

_HURRYING_SPEED = 0.35  # arm lengths a beat
_FLUNG_SPEED = (2, 3.5)  # the same: an arm that is flung so hard already would only jerk
_MOST_SWING = np.radians(20)
_LOOSER_OUTWARDS = (1, 1.8, 1.8)  # shoulder, elbow and wrist
_MOST_BEND = np.radians(18)
_UNEQUAL_SPREAD = 0.6  # share of the spread
_STILL_ARM_STRAYS = 0.3
_SWINGS = (4, 12)  # beats in which the inequalities come and go


def _clear_of_ends(cues: Cues) -> Array:
    """From 0 at the clip's ends to 1, (frames,)."""
    frames = np.arange(len(cues.motion))
    return smoothstep(np.minimum(frames, frames[::-1]) / (2 * cues.beat * cues.motion.rate))


def _hurried_frames(cues: Cues) -> Array:
    """The fractional frame that the arms show at each frame, (frames,). Moves hurry and holds linger."""
    lasts = 1 / (1 + cues.fitted.hurry * cues.manner.quickness * cues.arms_above(_HURRYING_SPEED))
    gained = np.cumsum(lasts / cues.blurred(lasts, beats=2) - 1)
    frames = np.arange(len(cues.motion))
    clock = np.maximum.accumulate(frames + cues.quick_part(gained, beats=2, mirrored=False) * _clear_of_ends(cues))
    return np.asarray(np.interp(frames, clock, frames))


def _on_their_own_clocks(cues: Cues, free: Array) -> Motion:
    """Both arms hurry, and one is ahead of the other while they are free, (frames, 2)."""
    motion = cues.motion
    lag = cues.fitted.arm_lag / 2 * cues.lopsided(Whim.LAG, _SWINGS) * cues.beat * motion.rate
    shown = _hurried_frames(cues)[:, None] + lag * free * _clear_of_ends(cues)[:, None]
    rotations = np.array(motion.rotations)
    for side, arm in enumerate(cues.roles.arms):
        collarbone = motion.skeleton.collarbone(arm)
        joints = motion.skeleton.subtree(arm.upper if collarbone is None else collarbone)
        rotations[:, joints] = quat.normalized(cubic_at(rotations[:, joints], shown[:, side]))
    return replace(motion, rotations=rotations)


def _with_unequal_swings(cues: Cues, motion: Motion, free: Array) -> Motion:
    """Each quick swing goes a little too far, and one arm's slow moves are larger than the other's."""
    fitted = cues.fitted
    overshoot = fitted.arm_gain * cues.manner.looseness
    sizes = fitted.arm_inequality * cues.lopsided(Whim.ARM_SIZE, _SWINGS) - fitted.arm_trim * cues.manner.quickness
    rotations = np.array(motion.rotations)
    for side, arm in enumerate(cues.roles.arms):
        for joint, looseness in zip(arm.joints, _LOOSER_OUTWARDS, strict=True):
            quick = capped(looseness * overshoot * cues.swing(rotations[:, joint], beats=0.7), _MOST_SWING)
            slow = sizes[:, side, None] * cues.swing(rotations[:, joint], beats=5)
            rotations[:, joint] = quat.turned_by((quick + slow) * free[:, side, None], rotations[:, joint])
    return replace(motion, rotations=rotations)


def _carried_unequally(cues: Cues, motion: Motion, free: Array) -> Motion:
    """One elbow is more bent than the other, and hanging arms are held out."""
    fitted = cues.fitted
    more_bend = fitted.elbow_inequality * cues.lopsided(Whim.ELBOWS, _SWINGS) * free
    more_bend -= fitted.elbow_opening * cues.manner.looseness * free * cues.stays[:, None]
    spread = fitted.arm_spread * cues.manner.looseness * (1 + _UNEQUAL_SPREAD * cues.lopsided(Whim.SPREAD, _SWINGS))
    spread *= hanging_arms(cues.motion) * free * cues.stands[:, None]
    back = carried_axis(cues.motion, cues.roles.chest, Y)
    for side, (arm, outwards) in enumerate(zip(cues.roles.arms, (-1, 1), strict=True)):
        hinge = hinges(cues.motion)[arm]
        bend = cues.blurred(signed_bend(motion, arm, hinge)[0].clip(0), beats=0.3)
        # The sine leaves a straight arm straight, and a folded one folded.
        added = _MOST_BEND * np.tanh(more_bend[:, side] * np.sin(bend) / _MOST_BEND)
        axis = quat.rotate(placement(motion, arm.upper).rotation, hinge)
        motion = turned(motion, arm.lower, added[:, None] * axis)
        motion = turned(motion, arm.upper, outwards * spread[:, side, None] * back)
    return motion


def _astray(cues: Cues, motion: Motion, free: Array) -> Motion:
    """No two repeats take quite the same course. An arm that holds still strays less."""
    moving = cues.blurred(np.tanh(cues.wrist_speeds / _HURRYING_SPEED), beats=1)
    share = (_STILL_ARM_STRAYS + (1 - _STILL_ARM_STRAYS) * moving) * free * (cues.idle * cues.stands)[:, None]
    whims = cues.fitted.arm_wander * cues.whims(Whim.AIM, (2.5, 8), 6).reshape(-1, 2, 3)
    for side, arm in enumerate(cues.roles.arms):
        motion = cues.turned(motion, arm.upper, whims[:, side] * share[:, side, None])
    return motion


def with_arms(cues: Cues) -> Motion:
    flung = envelope(ramp(cues.wrist_speeds, *_FLUNG_SPEED), cues.beat, cues.motion.rate)
    free = free_arms(cues.motion) * (1 - flung)
    motion = _on_their_own_clocks(cues, free)
    motion = _with_unequal_swings(cues, motion, free)
    return _astray(cues, _carried_unequally(cues, motion, free), free)
