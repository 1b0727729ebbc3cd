"""Keeping hands on what they touched, after the body or its motion has changed."""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import paths, placement, positions
from ..clip.motion import Motion
from ..clip.skeleton import ends
from ..maths import rotations
from ..maths.filters import derivative, envelope, smooth
from ..maths.vectors import Array, angle_between, length, ramp, smoothstep, unit
from . import ik

_PALM = 0.3  # forearm lengths beyond the wrist
_PALM_LEVERAGE = 1.15  # how much further the palm moves than the wrist
_TRIES = 3
_AKIMBO = (np.radians(30), np.radians(50))  # the elbow's bend over which a hand comes to rest on the hip
_RESTING_SPEED = (0.5, 1.0)  # leg lengths a second over which a hand stops resting on what it is near
_BLUR = 0.04  # seconds
_FADE = 0.08  # seconds

# In leg lengths: how near a palm must be to touch.
_AT_HIP = 0.24
_AT_KNEE = 0.14
_AT_FOOT = 0.2
_AT_HEAD = 0.24
_AT_FLOOR = 0.1
_AT_OTHER_HAND = 0.16
_HEAD_CENTRE = 0.07  # above the head joint


@dataclass(frozen=True, eq=False)
class _Anchor:
    """A part of the body that a hand may rest on."""

    joint: int  # which carries the hand along
    centre: Array  # (frames, 3)
    within: float  # leg lengths
    weight: Array | float = 1.0
    growth: float = 1.0  # how much the part was enlarged


def _palms(motion: Motion) -> Array:
    """(frames, 2, 3)."""
    arms = motion.skeleton.humanoid("Hands").arms
    wrists = positions(motion, ends(arms))
    elbows = positions(motion, [arm.lower for arm in arms])
    return np.asarray(wrists + _PALM * (wrists - elbows))


def _near(distance: Array, within: float) -> Array:
    return 1 - smoothstep((distance - within) / (0.5 * within))


def _anchors(motion: Motion, side: int, head_size: float) -> list[_Anchor]:
    roles = motion.skeleton.humanoid("Hands")
    leg = roles.legs[side]
    hip, knee, ankle = paths(motion, leg.joints)
    shoulder, elbow, wrist = paths(motion, roles.arms[side].joints)
    akimbo = ramp(angle_between(elbow - shoulder, wrist - elbow), *_AKIMBO)  # not just hanging there
    anchors = [
        _Anchor(roles.hips, hip, _AT_HIP, weight=akimbo),
        _Anchor(leg.lower, knee, _AT_KNEE),
        _Anchor(leg.end, ankle, _AT_FOOT),
    ]
    if roles.head is not None:
        hips, head = paths(motion, [roles.hips, roles.head])
        centre = head + _HEAD_CENTRE * measurements.leg_length(motion) * unit(head - hips)
        anchors.append(_Anchor(roles.head, centre, _AT_HEAD, growth=head_size))
    return anchors


def _shifts(before: Motion, after: Motion, head_size: float) -> tuple[Array, Array]:
    """How far each palm is from where it belongs, (frames, 2, 3), and how much that matters, (frames, 2)."""
    leg = measurements.leg_length(before)
    rate = before.rate
    was = _palms(before)
    now = _palms(after)
    shifts = np.zeros(was.shape)
    weights = np.zeros(was.shape[:2])
    for side in range(2):
        for anchor in _anchors(before, side, head_size):
            old = placement(before, anchor.joint)
            new = placement(after, anchor.joint)
            local = rotations.unrotate(old.rotation, was[:, side] - old.position)
            speed = length(derivative(smooth(local, _BLUR, rate), rate)) / leg
            rests = 1 - ramp(speed, *_RESTING_SPEED)
            weight = anchor.weight * rests * _near(length(was[:, side] - anchor.centre), anchor.within * leg)
            weight = envelope(smooth(weight, _BLUR, rate, mirrored=True), _FADE, rate)
            wanted = new.position + rotations.rotate(new.rotation, anchor.growth * local)
            shifts[:, side] += weight[:, None] * (wanted - now[:, side])
            weights[:, side] += weight
        on_floor = envelope(_near(was[:, side, 2] - before.setup.floor, _AT_FLOOR * leg), _FADE, rate)
        shifts[:, side] += on_floor[:, None] * (was - now)[:, side]
        weights[:, side] += on_floor
    shifts /= np.maximum(weights, 1)[..., None]

    # Hands that met keep their places about the point between them.
    apart = was[:, 0] - was[:, 1]
    met = envelope(_near(length(apart), _AT_OTHER_HAND * leg), _FADE, rate)[:, None]
    chest = before.skeleton.humanoid("Hands").chest
    turn = rotations.difference(placement(after, chest).rotation, placement(before, chest).rotation)
    left, right = np.moveaxis(now + shifts, 1, 0)
    gap = met * (rotations.rotate(turn, apart) - left + right) / 2
    return shifts + np.stack([gap, -gap], axis=1), weights + met


def with_touches(before: Motion, after: Motion, head_size: float = 1.0) -> Motion:
    """Both clips have the same frames and legs. Hands return to each other, the head, hips, knees, feet or floor."""
    arms = before.skeleton.humanoid("Hands").arms
    if not arms or len(before) < 3:
        return after
    shifts, weights = _shifts(before, after, head_size)
    if not weights.any():
        return after
    wanted = _palms(after) + shifts
    hinges = ik.hinges(before)
    result = after
    for _ in range(_TRIES):  # the palm turns with the forearm
        missing = (wanted - _palms(result)) * (weights > 0)[..., None]
        for side, arm in enumerate(arms):
            target = placement(result, arm.end).position + missing[:, side] / _PALM_LEVERAGE
            result = ik.reach(result, arm, hinges[arm], target).motion
    return result
