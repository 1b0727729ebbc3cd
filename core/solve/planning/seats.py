"""Sitting down on a seat that was made for another body: sliding or hopping onto it, and letting the legs dangle.

Lengths are in the sitter's leg lengths, and times in beats. The constants were chosen by eye.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis.carriage import upright
from ...anatomy import measurements
from ...anatomy.solids import collision_shapes
from ...clip.kinematics import paths, placement, positions
from ...clip.motion import Motion
from ...clip.posing import turned, with_feet_attached
from ...clip.skeleton import uppers
from ...contact.contact import Contact
from ...contact.foot_targets import FootTargets
from ...contact.soles import Sole
from ...maths import quat
from ...maths.filters import envelope, smooth
from ...maths.vectors import HORIZONTAL, Array, Z, angle_between, cross, length, ramp, smoothstep, unit

# A shorter thigh sits nearer the edge, so that the knee is past it.
_TO_THE_EDGE = 0.75  # share of what the thigh is shorter by
_FURTHEST_FORWARD = 0.13  # in the legs of the body that the seat was made for
_ON_THE_SEAT = 0.03
_STANDING_BEFORE = 0.55  # how far from their seat the hips of a standing body are
_GETTING_THERE = 7.0
_THIGH_SLOPE = 0.25  # the sine of how far a thigh can point down over the edge
_HOP_FROM = 0.88  # the height of the seated hips over the ankles, from which a body cannot slide on
_HIGHEST_HOP = 1.5
_HOP = 1.7
_HOP_ARC = 0.07
_CROUCH = 0.4  # share of its own sitting down that a body makes before it hops
_LIFTING_OFF = 0.6
_SWING_PERIOD = 4.6  # of a shin that hangs
_SWING = np.radians(9)
_SWING_COMES_AND_GOES = 5.3  # periods
_BOW_WITHOUT_FEET = np.radians(50)
_TOES_HANG = np.radians(22)


def between_hips(motion: Motion) -> Array:
    """Between the hip joints, (frames, 3)."""
    return np.asarray(positions(motion, uppers(motion.skeleton.humanoid("Sitting").legs)).mean(axis=1))


def _thighs(motion: Motion) -> Array:
    """From each hip to its knee, (frames, 2, 3)."""
    legs = motion.skeleton.humanoid("Sitting").legs
    return np.stack([np.diff(paths(motion, leg.joints[:2]), axis=0)[0] for leg in legs], axis=1)


def underside(motion: Motion, frames: slice) -> float:
    return float(np.median(collision_shapes(motion).only(["pelvis"]).on(motion.take(frames)).undersides()))


def seat_offset(motion: Motion, original: Motion, seat: Contact) -> Array:
    """The way, (3,), from where the proposal sits to where it is on the original's seat."""
    thighs, own_thighs = (_thighs(clip)[seat.frames] for clip in (original, motion))
    shorter = _TO_THE_EDGE * np.median(length(thighs) - length(own_thighs))
    forward = np.clip(shorter, 0, _FURTHEST_FORWARD * measurements.leg_length(original))
    offset = np.median((between_hips(original) - between_hips(motion))[seat.frames], axis=0)
    offset += forward * unit(thighs.mean(axis=(0, 1)) * HORIZONTAL)
    offset[2] = underside(original, seat.frames) - underside(motion, seat.frames)
    return np.asarray(offset)


@dataclass(frozen=True, eq=False)
class Seated:
    motion: Motion  # the proposal, before the offsets
    hips: Array  # (frames, 3): its offsets
    feet: FootTargets
    contacts: Array  # (frames, 2, 2)
    too_high: float = 0.0  # how many times as large the body would have to be to hop onto it


class Sitting:
    """One spell on a seat, with the way onto it and off it."""

    def __init__(self, motion: Motion, seat: Contact, offset: Array) -> None:
        self.motion, self.seat, self.offset = motion, seat, offset
        self.leg, self.beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
        self.own_hips = between_hips(motion)
        self.is_lying = bool(np.median(upright(motion)[seat.frames]) < 0.5)
        reach = round(_GETTING_THERE * self.beat)
        # The frames on either side, from the seat outward.
        self.ways = (
            np.arange(seat.start, max(seat.start - reach, -1), -1),
            np.arange(seat.stop - 1, len(motion))[:reach],
        )
        self.share = np.zeros(len(motion))  # from 0 while it stands to 1 on the seat
        self.share[seat.frames] = 1
        for way in self.ways:
            away = np.maximum.accumulate(length(self.own_hips[way] - self.own_hips[way[0]])) / self.leg
            is_cut_off = way[-1] in (0, len(motion) - 1)
            far = _STANDING_BEFORE if is_cut_off else np.clip(away[-1], 2 * _ON_THE_SEAT, _STANDING_BEFORE)
            fading = 1 if is_cut_off else 1 - ramp(np.arange(len(way)) / reach, 0.7, 1)
            self.share[way] = (1 - ramp(away, _ON_THE_SEAT, far)) * fading

    def _hopping(self, path: Array) -> tuple[Array, Array]:
        """The hips' offsets, (frames, 3), and how far the hop has got, (frames,). `path` is the offsets without it."""
        hop = np.zeros(len(path))
        hop[self.seat.frames] = 1
        crouching = np.array(path)
        for way in self.ways:
            landed = np.argmin(np.abs(self.share[way] - 0.9))
            hop[way] = (
                np.clip(1 - (np.arange(len(way)) - landed) / (_HOP * self.beat), 0, 1)
                if self.share[way[-1]] < 0.9
                else 1
            )
            standing = way[min(np.searchsorted(-self.share[way], 0), len(way) - 1)]
            sunk = self.own_hips[way] - self.own_hips[standing]
            crouching[way] -= (1 - _CROUCH) * sunk * (self.share[way] > 0)[:, None]
        # It is up before it is over the edge.
        share = np.column_stack([ramp(hop, 0.25, 1), ramp(hop, 0.25, 1), ramp(hop, 0, 0.8)])
        arc = _HOP_ARC * self.leg * np.sin(np.pi * hop**1.5) ** 2
        return crouching + share * (self.offset - crouching) + np.outer(arc, Z), hop

    def _hanging(self, hips: Array, foot: Sole, side: int) -> tuple[Array, Array]:
        """Where an ankle hangs from a thigh on the seat, and the turn of its swinging shin. Both are (frames, 3)."""
        hip, knee, ankle = paths(self.motion, self.motion.skeleton.humanoid("Sitting").legs[side].joints)
        forward = unit((knee - hip) * HORIZONTAL)
        line = unit(knee - hip)
        slope = np.minimum(line[:, 2:], -_THIGH_SLOPE / 2)
        thigh = length(knee - hip)[:, None] * (np.sqrt(1 - slope**2) * forward + slope * Z)
        phase = 2 * np.pi * (np.arange(len(hip)) - self.seat.start) / (_SWING_PERIOD * self.beat)
        sitting = np.arange(len(hip)) - self.seat.start, self.seat.stop - 1 - np.arange(len(hip))
        swing = _SWING * np.sin(phase + side * np.pi) * np.cos(phase / _SWING_COMES_AND_GOES / 2) ** 2
        swing = (swing * ramp(np.minimum(*sitting) / self.beat, 0, _SWING_PERIOD))[:, None] * cross(forward, Z)
        shin = quat.rotate(quat.from_vector(swing), -length(ankle - knee)[:, None] * Z)
        pointed = -np.arcsin(unit(np.diff(foot.points, axis=1))[..., 2])
        return hip + hips + thigh + shin, swing + np.maximum(_TOES_HANG - pointed, 0) * cross(Z, forward)

    def _sitting_up(self, motion: Motion, weights: Array) -> Motion:
        """A body bows to get its weight over its feet, and would topple with those in the air, (frames,)."""
        roles = motion.skeleton.humanoid("Sitting")
        trunk = placement(motion, roles.top).position - self.own_hips
        bow = angle_between(trunk, Z)
        less = smooth((bow - _BOW_WITHOUT_FEET * np.tanh(bow / _BOW_WITHOUT_FEET)) * weights, _LIFTING_OFF, self.beat)
        return turned(motion, roles.hips, less[:, None] * unit(cross(trunk, Z)))

    def _dangles(self, feet: FootTargets, own_feet: FootTargets, side: int) -> bool:
        """Whether the foot would reach its place only if the thigh went through the seat."""
        frames = self.seat.frames
        hip, knee, ankle = paths(self.motion, self.motion.skeleton.humanoid("Sitting").legs[side].joints)[:, frames]
        reach = np.median(length(ankle - knee) + _THIGH_SLOPE * length(knee - hip))
        own_height = np.median(hip[:, 2] - own_feet.ankles[frames, side, 2])
        height = np.median(hip[:, 2] + self.offset[2] - feet.ankles[frames, side, 2])
        return bool(height > max(reach, own_height + _ON_THE_SEAT * self.leg))

    def onto_seat(self, before: Seated, own_feet: FootTargets) -> Seated:
        """`before` is how the proposal has been moved so far, and `own_feet` are as it proposed them."""
        feet, contacts = before.feet, np.array(before.contacts)
        stands_on = feet.ankles[self.ways[0][-1] : self.seat.start + 1, :, 2].min(axis=1).max()
        height = (self.own_hips[self.seat.start, 2] + self.offset[2] - stands_on) / self.leg
        if height > _HOP_FROM and self.offset[2] > _ON_THE_SEAT * self.leg:
            hips, hop = self._hopping(before.hips)
            off_the_ground, share = ramp(hop, 0.2, 0.9), np.maximum(self.share, smoothstep(3 * hop))
        else:
            hips, share = before.hips + self.share[:, None] * (self.offset - before.hips), self.share
            off_the_ground = smooth(ramp(share, 0.8, 1), _LIFTING_OFF / 2, self.beat, mirrored=True)
        dangling = [side for side in range(2) if self._dangles(feet, own_feet, side)]
        motion = before.motion
        if len(dangling) == 2 and not self.is_lying:
            motion = with_feet_attached(motion, self._sitting_up(motion, envelope(off_the_ground, _HOP / 2, self.beat)))
        for side in dangling:
            ankle, turn = self._hanging(hips, feet.soles()[side], side)
            weights = np.outer(off_the_ground, np.arange(2) == side)[..., None]
            shift = ankle[:, None] - feet.ankles
            shift[..., 2] = np.maximum(shift[..., 2], 0)
            # It lifts before it leaves its place.
            feet = feet.moved(shift * weights ** [2, 2, 1]).turned(quat.from_vector(weights * turn[:, None]))
            contacts[off_the_ground > 0.1, side] = False
        feet = replace(feet, stance=feet.stance and feet.stance.faded(1 - share))
        return Seated(motion, hips, feet, contacts, height / _HIGHEST_HOP if self.offset[2] > 0 else 0.0)
