"""How large, quick and whole-hearted strokes and kicks are. The constants were chosen by eye.

Each move starts and ends on its own frames, so a clip keeps its timing. The solver gives a strike its line.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...analysis import signals
from ...analysis.carriage import free_arms, hanging_arms, on_feet, upright
from ...analysis.kicks import find_kicks
from ...analysis.strides import find_strides
from ...anatomy import measurements
from ...clip.kinematics import paths, placement, positions
from ...clip.motion import Motion, cached
from ...clip.posing import turned, with_feet_attached, with_world
from ...clip.skeleton import Limb, ends, uppers
from ...contact.contact import fixed_contacts
from ...contact.feet import clearances, find_contacts
from ...contact.hands.uses import AIM, AT_FACE, GRIP, REACH, STRIKE, find_uses
from ...maths import quat
from ...maths.filters import cubic_at, derivative, envelope, runs, smooth
from ...maths.moves import Exaggeration, capped, find_moves
from ...maths.vectors import Array, Z, angle_between, cross, length, ramp, unit
from .controls import Effort
from .pose import Pose, swinging

# In beats.
_STROKE_BLUR = 1.3  # what is quicker is a stroke, and what is slower the pose that it is made in
_TRUNK_BLUR = 2.5
_EASING = 0.8
_AROUND_A_STRIKE = 1.5
_WIND_UP = 0.4
_NOISE = 0.08

_SMALLEST_STROKE = 0.12  # limb lengths
_BRISK = (0.1, 0.3)  # limb lengths in a beat, over which a move comes to be a stroke
_SHARPNESS = np.linspace(
    -1.2, 3, 22
)  # the logarithms of a move's pace at its peak over that at its ends, to choose from
_MOST_ADDED = np.radians(35)
_MOST_WOUND_UP = np.radians(22)
_HANGING = np.radians(35)  # from the vertical. A lower elbow would come into the ribs
_HIGHEST_ARM = np.radians(155)
_RAISE_POWER = 0.6  # of the size
_MOST_ADDED_TO_TRUNK = np.radians(5)  # for each joint
_DRIVEN = 11.0  # degrees of the trunk, for an arm length of a stroke
_MOST_DRIVING = 0.5  # arm lengths
_FLUNG = (2.0, 3.2)  # arm lengths in a beat, over which an arm can be flung no harder
_RUNNING_UP = 0.45  # natural speeds
_KICK_LIFT = (0.08, 0.5)  # leg lengths, over which a foot comes to be in its kick
_KICK_ANGLES = np.linspace(0.4, 1.4, 41)  # factors to choose from
_HIGHEST_KICK = np.radians(130)


def _blurred(clip: Motion, values: Array, beats: float) -> Array:
    return smooth(values, beats * measurements.beat(clip), clip.rate, mirrored=True)


def _around(clip: Motion, frames: Array, beats: float) -> Array:
    return envelope(frames.astype(float), beats * measurements.beat(clip), clip.rate)


@cached
def gesturing(clip: Motion) -> Array:
    """From 0 to 1, (frames, 2): how far each arm neither swings with the steps nor holds, touches or aims."""
    uses, strides = find_uses(clip), find_strides(clip)
    taken = _around(clip, uses[:, [GRIP]] | uses[:, AIM] | uses[:, REACH], _EASING)
    in_step = strides.stepping[:, None] * np.maximum(hanging_arms(clip) * swinging(clip), strides.running[:, None])
    taken = np.maximum(taken, _around(clip, uses[:, AT_FACE], _EASING) * (1 - _striking(clip)))
    return np.asarray(free_arms(clip) * (1 - taken) * (1 - in_step) * upright(clip)[:, None])


def _striking(clip: Motion) -> Array:
    return _around(clip, find_uses(clip)[:, STRIKE], _AROUND_A_STRIKE)


def _speed(clip: Motion, limb: Limb) -> Array:
    """Of its end against its root, in its lengths a second, (frames,)."""
    root, _, end = paths(clip, limb.joints)
    return length(derivative(_blurred(clip, (end - root) / measurements.limb_length(clip, limb), _NOISE), clip.rate))


def _frames_shown(clip: Motion, limb: Limb, factor: float) -> Array:
    """For each frame the clip's, whole or not, at which each move of the limb is so many times as fast at its peak."""
    speed, frames = _speed(clip, limb), np.arange(len(clip), dtype=float)
    shown = frames.copy()
    for move in find_moves(speed, clip.rate, _SMALLEST_STROKE):
        own = slice(move.start, move.stop + 1)
        if len(frames[own]) < 4:
            continue
        shares = (speed[own][1:] + speed[own][:-1]) / 2
        shares /= shares.max()
        lasts = np.exp(-np.outer(_SHARPNESS, shares))
        wanted = factor ** float(ramp(move.peak * measurements.beat(clip), *_BRISK))
        top_speeds = np.maximum.accumulate((shares * lasts.mean(axis=1, keepdims=True) / lasts).max(axis=1))
        steps = np.exp(-np.interp(wanted, top_speeds, _SHARPNESS) * shares)
        shown[own] = np.interp(frames[own], move.start + np.append(0, np.cumsum(steps / steps.mean())), frames[own])
    return np.asarray(frames + _blurred(clip, shown - frames, _NOISE))


def _at_speed(clip: Motion, motion: Motion, limb: Limb, factor: float, share: Array) -> Motion:
    if factor == 1 or not share.any():
        return motion
    frames, rotations = np.arange(len(clip)), np.array(motion.rotations)
    shown = np.clip(frames + share * (_frames_shown(clip, limb, factor) - frames), 0, frames[-1])
    joints = motion.skeleton.between(motion.skeleton.parents[limb.upper], limb.lower)
    joints += [] if motion.skeleton.is_loose(limb) else motion.skeleton.between(limb.lower, limb.end)
    rotations[:, joints] = quat.normalized(cubic_at(quat.continuous(rotations[:, joints]), shown))
    return replace(motion, rotations=rotations)


def _with_swing(clip: Motion, motion: Motion, joints: Sequence[int], gain: Array, beats: float, most: float) -> Motion:
    """With this share, (frames,), of what the joints do within so many beats added."""
    if not gain.any():
        return motion
    rotations = np.array(motion.rotations)
    own = quat.continuous(rotations[:, joints])
    swing = quat.swing(own, quat.normalized(_blurred(clip, own, beats)))
    rotations[:, joints] = quat.turned_by(capped(gain[:, None, None] * swing, most), own)
    return replace(motion, rotations=rotations)


def _raised(clip: Motion, motion: Motion, arm: Limb, factor: Array) -> Motion:
    """With the elbow so many times as far from hanging, (frames,). The forearm points as it did."""
    if (factor == 1).all():
        return motion
    shoulder, elbow, _ = paths(motion, arm.joints)
    line, forearm = unit(elbow - shoulder), placement(motion, arm.lower).rotation
    angle = angle_between(line, -Z)
    more = (factor - 1) * np.maximum(angle - _HANGING, 0)
    more = np.minimum(more, np.maximum(_HIGHEST_ARM - angle, 0) / 2)
    # The sine leaves an arm alone that points straight up, where it has no one way down.
    turn = _blurred(clip, more[:, None] * capped(3 * cross(-Z, line), 1), 0.3)
    lowered = turned(motion, arm.upper, turn)
    return with_world(lowered, arm.lower, quat.turned_by(turn * (1 - np.minimum(angle / np.pi, 0.6))[:, None], forearm))


def _wound_up(clip: Motion, motion: Motion, arm: Limb, effort: Effort, share: Array) -> Motion:
    if not ((effort.wind_up or effort.follow_through) and share.any()):
        return motion
    more = Exaggeration(_WIND_UP * measurements.beat(clip), 0.7, effort.wind_up, effort.follow_through)
    rotations = np.array(motion.rotations)
    for joint in arm.joints:
        offsets = capped(more.turn_offsets(clip.rotations[:, joint], clip.rate), _MOST_WOUND_UP)
        rotations[:, joint] = quat.turned_by(share[:, None] * offsets, rotations[:, joint])
    return replace(motion, rotations=rotations)


def _strokes(clip: Motion) -> Array:
    """How far each gesturing wrist is from its mean place about then, in arms: left, back and up, (frames, 2, 3)."""
    arms = clip.skeleton.humanoid("Effort").arms
    lines = (positions(clip, ends(arms)) - positions(clip, uppers(arms))) / measurements.limb_length(clip, arms[0])
    lines = quat.unrotate(quat.about(Z, signals.heading(clip))[:, None], lines)
    strokes = _blurred(clip, lines, 0.4) - _blurred(clip, lines, _TRUNK_BLUR)
    return np.asarray(capped(strokes, _MOST_DRIVING) * gesturing(clip)[..., None])


def joining_in(clip: Motion, effort: Effort) -> Pose:
    """The trunk goes with the hands, also in a clip where it holds quite still."""
    if effort.trunk_effort <= 1 or not clip.skeleton.humanoid("Effort").arms:
        return Pose()
    strokes = _DRIVEN * (effort.trunk_effort - 1) * _strokes(clip) * (1 - _striking(clip).max(axis=1))[:, None, None]
    (left, right), (aside, back, up) = strokes.swapaxes(0, 1), strokes.sum(axis=1).T
    return Pose(
        lean=-(back + up) / 3,
        tilt=aside / 2 + (right[:, 2] - left[:, 2]) / 2,
        twist=left[:, 1] - right[:, 1] + aside / 2,
        head_pitch=-up / 2,
        head_tilt=aside / 3,
    )


def with_strokes(clip: Motion, motion: Motion, effort: Effort) -> Motion:
    """`motion` is the clip with any earlier change."""
    roles = clip.skeleton.humanoid("Effort")
    if not roles.arms or replace(effort, kick_height=1.0) == Effort():
        return motion
    # A clip starts and ends in its own poses. A loop's ends are out of view.
    inside = ramp(np.minimum(clip.times, clip.duration - clip.times) / measurements.beat(clip), 0, _EASING)
    shares = gesturing(clip)
    free = shares * (1 - _striking(clip).max(axis=1, keepdims=True))  # a blow must go as far as it did
    hitting = _around(clip, find_uses(clip)[:, STRIKE], _EASING / 2)  # where the solver has each frame's own line
    for arm, share, own, hits in zip(roles.arms, shares.T, free.T, hitting.T, strict=True):
        has_room = 1 - _around(clip, ramp(_speed(clip, arm) * measurements.beat(clip), *_FLUNG), _EASING)
        motion = _wound_up(clip, motion, arm, effort, inside * share * np.maximum(has_room, share - own))
        gain = (effort.stroke_size - 1) * inside * own * (has_room if effort.stroke_size > 1 else 1)
        motion = _with_swing(clip, motion, arm.joints, gain, _STROKE_BLUR, _MOST_ADDED)
        motion = _raised(clip, motion, arm, effort.stroke_size ** (_RAISE_POWER * own))
        motion = _at_speed(clip, motion, arm, effort.stroke_speed, share * (1 - hits))
    is_up = _around(clip, (free * (1 - hanging_arms(clip) * swinging(clip))).max(axis=1), _EASING)
    gain = (effort.trunk_effort - 1) * inside * is_up * (1 - find_strides(clip).stepping)
    trunk = clip.skeleton.between(roles.hips, roles.top)
    return _with_swing(clip, motion, trunk, gain, _TRUNK_BLUR, _MOST_ADDED_TO_TRUNK)


@cached
def kicks_in(clip: Motion) -> list[tuple[int, slice]]:
    """The side of each kick, and the frames in which that foot is off the ground. A step up a ladder is none."""
    down, found = find_contacts(clip).any(axis=2), []
    is_standing = (on_feet(clip) > 0.5) & (upright(clip) > 0.3) & (find_strides(clip).speed < _RUNNING_UP)
    for kick in find_kicks(clip):
        spells = [slice(*own) for own in runs(~down[:, kick.side]) if own[0] <= kick.frame < own[1]]
        if spells and is_standing[kick.frame] and down[spells[0], 1 - kick.side].mean() > 0.5:
            found.append((kick.side, spells[0]))
    return (
        [] if found and fixed_contacts(clip) else [own for index, own in enumerate(found) if own not in found[:index]]
    )


def with_kicks(clip: Motion, effort: Effort) -> Motion:
    """The clip with each kicking leg swung higher or lower about its hip, and at its speed."""
    motion, size = clip, measurements.leg_length(clip)
    for side, frames in kicks_in(clip) if effort.kick_height != 1 or effort.stroke_speed != 1 else ():
        leg = clip.skeleton.humanoid("Effort").legs[side]
        hip, _, ankle = paths(clip, leg.joints)
        lifts, share = ankle[:, 2] - ankle[max(frames.start - 1, 0) : frames.stop + 1, 2].min(), np.zeros(len(clip))
        share[frames] = ramp(clearances(clip)[frames, side] / size, *_KICK_LIFT)
        share, line = _blurred(clip, share, 0.15), ankle - hip
        angles, top = angle_between(line, -Z), frames.start + int(lifts[frames].argmax())
        tried = np.minimum(_KICK_ANGLES * angles[top], max(angles[top], _HIGHEST_KICK))
        heights = lifts[top] + length(line[top]) * (np.cos(angles[top]) - np.cos(tried))
        factor = np.interp(effort.kick_height * lifts[top], heights, tried) / angles[top]
        motion = turned(
            motion, leg.upper, ((factor - 1) * share * angles)[:, None] * capped(3 * cross(-Z, unit(line)), 1)
        )
        motion = _at_speed(clip, motion, leg, effort.stroke_speed**0.5, share)
    return motion if motion is clip else with_feet_attached(clip, motion)
