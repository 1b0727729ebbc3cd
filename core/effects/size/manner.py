"""How children move differently from small adults.

In Kinder-Gator, the parts that an action uses move about as far in children as in adults; it is the idle parts that
move two or three times as far. So each part's own movement is amplified only up to a cap, and busy arms draw the
trunk and hips along. Times are in beats, √(leg / g), which is 0.25 s at seven years.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.expressivity import Wrists
from ...analysis.flight import grounded
from ...anatomy import body_parts, measurements
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.posing import shifted, turned
from ...maths import rotations
from ...maths.filters import cubic_at, derivative, smooth
from ...maths.moves import capped
from ...maths.vectors import HORIZONTAL, Array, Y, Z, length, ramp, smoothstep
from ...solve import foot_placement, leg_reach


@dataclass(frozen=True)
class Coefficients:
    """Fitted by benchmarks/child_fit.py to Kinder-Gator (Aloba et al. 2018)."""

    trunk_gain: float = 0.83  # share of its own movement that is added, below the cap
    trunk_drive: float = 0.074  # radians for an arm length of the wrists' movement
    recoil: float = 0.09  # the same, against their quick movement
    twist_drive: float = 1.1  # the same, for turning the shoulders
    abruptness: float = 0.9  # share of trunk's and hips' own quick movement that is added
    head_gain: float = 0.27
    head_snap: float = 1.8  # share of its own quick movement
    wander_gain: float = 2.5
    bounce_gain: float = 3.8
    dip: float = 0.034  # leg lengths, while the arms are busy
    hurry: float = 1.1  # how much of their time the arms' moves give to the holds
    arm_gain: float = 0.87
    arm_trim: float = 0.18  # share of the arms' slow movement that is taken away
    fidget: float = 0.014  # radians, and leg lengths


@dataclass(frozen=True)
class Manner:
    """How much of each difference, where 1 is a seven-year-old's."""

    sway: float
    bounce: float
    quickness: float
    stride: float
    looseness: float
    unevenness: float
    seed: int


_LONGER_STRIDE = 0.15  # children's is 10 to 20% longer for their legs
_LONG_STRIDE = (1.6, 2.2)  # leg lengths over which a stride runs out of room to grow
_TRAVELLING_SPEED = 0.25  # natural speeds
_TRAVELLER_IDLENESS = 0.25  # what is left of the manner at that speed
_NOISE_BEATS = (3, 10)  # the shortest and the longest swing
_GAIN_SPREAD = 0.2  # the logarithm of the ratio by which gains vary

# The wrists' speed, in arm lengths a beat, that counts for most of each.
_BUSY_SPEED = 0.25
_HURRYING_SPEED = 0.35
_DIPPING_SPEED = 0.45

_TRUNK_CAP = np.radians(11)
_HEAD_CAP = np.radians(8)
_ARM_CAP = np.radians(20)
_WANDER_CAP = 0.07  # leg lengths
_BOUNCE_CAP = 0.05  # leg lengths
_JOLT_CAP = 0.01  # leg lengths

# Shares of the trunk's sway. Triples are for bowing, tilting and twisting.
_IDLENESS_EXPONENTS = np.array([0.4, 0.7, 0.4])
_RIGHTING = 0.7 * np.array([1, 0.3, 0])  # chosen by eye: a fit would bend the spine into an S
_ARMS_KEEP_AIM = 0.7
_HEAD_KEEPS_AIM = 0.2
_ARCHING = 0.4  # for raised hands, against the tilt for one
_SEAT_BACK = 0.8  # share of the hips' dip


def _noise(times: Array, period: float | None, beat: float, seed: int) -> Array:
    """Eight smooth signals of spread 1, (frames, 8), each the sum of four sines. They repeat with a loop."""
    random = np.random.default_rng(seed)
    shortest, longest = np.log(_NOISE_BEATS)
    hz = 1 / (beat * np.exp(random.uniform(shortest, longest, (8, 4))))
    phases = random.uniform(0, 2 * np.pi, (8, 4))
    if period:
        hz = np.maximum(np.round(hz * period), 1) / period
    return np.asarray(np.sin(2 * np.pi * hz * times[:, None, None] + phases).sum(axis=2) / np.sqrt(2))


class _Child:
    def __init__(self, motion: Motion, manner: Manner, fitted: Coefficients, period: float | None) -> None:
        self.motion = motion
        self.manner = manner
        self.fitted = fitted
        self.roles = motion.skeleton.humanoid("A child's manner")
        self.leg = measurements.leg_length(motion)
        self.beat = measurements.beat(motion)
        self.facing = rotations.about(Z, signals.heading(motion))  # (frames, 4)
        self.hips = signals.body_path(motion)  # (frames, 3)

        path = self.blurred(self.hips, beats=2, mirrored=False) * HORIZONTAL
        speed = length(derivative(path, motion.rate) - signals.belt(motion)) * self.beat / self.leg
        # A traveller's legs and trunk are not idle, and more sway would read as drunk.
        self.stays = 1 - smoothstep(speed / _TRAVELLING_SPEED)  # (frames,)
        self.idle = _TRAVELLER_IDLENESS + (1 - _TRAVELLER_IDLENESS) * self.stays  # (frames,)

        self.wrists = np.zeros((len(motion), 2, 3))
        if self.roles.arms:
            self.wrists = self.blurred(Wrists.of(motion).points, beats=0.2)
        self.arm_speed = length(derivative(self.wrists, motion.rate)).max(axis=1) * self.beat  # (frames,)

        times = motion.times - motion.loop_view.margin / motion.rate
        noise = manner.unevenness * _noise(times, period, self.beat, manner.seed)
        busy = self.blurred(self.blurred(self.arms_above(_BUSY_SPEED), beats=0.8), beats=1.5)
        fidget = fitted.fidget * noise[:, :5] * (busy * self.idle)[:, None]
        self.trunk_fidget = fidget[:, :3]
        self.hips_fidget = np.pad(fidget[:, 3:], [(0, 0), (0, 1)])  # (frames, 3), level
        self.arm_variation = np.exp(_GAIN_SPREAD * noise[:, 5:7])  # (frames, 2)
        self.body_variation = np.exp(_GAIN_SPREAD * noise[:, 7])  # (frames,)

    def blurred(self, values: Array, beats: float, mirrored: bool = True) -> Array:
        return smooth(values, beats * self.beat, self.motion.rate, mirrored)

    def quick_part(self, values: Array, beats: float, mirrored: bool = True) -> Array:
        return np.asarray(values - self.blurred(values, beats, mirrored))

    def arms_above(self, speed: float) -> Array:
        """From 0 to 1 as the faster wrist passes this speed, (frames,)."""
        return np.asarray(np.tanh((self.arm_speed / speed) ** 2))

    def swing(self, turns: Array, beats: float) -> Array:
        """How turns (frames, 4) move about their average over this long, as small rotation vectors (frames, 3)."""
        turns = rotations.continuous(turns)
        without_noise = rotations.normalized(self.blurred(turns, beats=0.12))
        change = rotations.difference(without_noise, rotations.normalized(self.blurred(turns, beats)))
        return np.asarray(2 * change[:, :1] * change[:, 1:])

    def body_swing(self, world: Array, beats: float) -> Array:
        """The swing of world rotations in the body's own axes."""
        return self.swing(rotations.relative(self.facing, world), beats)

    def turned(self, motion: Motion, joint: int, by: Array) -> Motion:
        """By rotation vectors in the body's own axes, (frames, 3)."""
        return turned(motion, joint, rotations.rotate(self.facing, by))

    def hurried_frames(self) -> Array:
        """The fractional frame that the arms show at each frame, (frames,). Moves hurry and holds linger."""
        lasts = 1 / (1 + self.fitted.hurry * self.manner.quickness * self.arms_above(_HURRYING_SPEED))
        gained = np.cumsum(lasts / self.blurred(lasts, beats=2) - 1)
        frames = np.arange(len(self.motion))
        clear_of_ends = smoothstep(np.minimum(frames, frames[::-1]) / (2 * self.beat * self.motion.rate))
        clock = np.maximum.accumulate(frames + self.quick_part(gained, beats=2, mirrored=False) * clear_of_ends)
        return np.asarray(np.interp(frames, clock, frames))

    def with_arms(self, motion: Motion) -> Motion:
        """Both arms on one hurried clock; then each swing goes a little too far."""
        joints = np.flatnonzero(body_parts.mask(motion.skeleton, "arms"))
        turns = np.array(motion.rotations)
        turns[:, joints] = rotations.normalized(cubic_at(turns[:, joints], self.hurried_frames()))
        for side, arm in enumerate(self.roles.arms):
            gain = self.fitted.arm_gain * self.manner.looseness * self.arm_variation[:, side, None]
            for joint in arm.joints:
                trim = self.fitted.arm_trim * self.manner.quickness * self.swing(turns[:, joint], beats=5)
                push = capped(gain * self.swing(turns[:, joint], beats=0.7), _ARM_CAP) - trim
                turns[:, joint] = rotations.turned_by(push, turns[:, joint])
        return replace(motion, rotations=turns)

    def trunk_sway(self) -> Array:
        """Radians of bowing, tilting and twisting, (frames, 3)."""
        fitted = self.fitted
        trunk = Wrists.of(self.motion).trunk if self.roles.arms else placement(self.motion, self.roles.chest).rotation
        left, right = np.moveaxis(self.quick_part(self.wrists, beats=10), 1, 0)
        quick = self.quick_part(self.wrists, beats=0.4)
        # Raised hands arch the back, and one hand that rises or reaches takes its shoulder along.
        drive = np.column_stack([-_ARCHING * (left + right)[:, 2], (right - left)[:, 2], (left - right)[:, 1]])
        drive *= [fitted.trunk_drive, fitted.trunk_drive, fitted.twist_drive]
        drive[:, 2] *= self.idle**2  # a walker's shoulders follow the arms already
        drive += fitted.abruptness * self.body_swing(trunk, beats=0.3)
        drive[:, 0] += fitted.recoil * (quick[..., 2] - quick[..., 1]).sum(axis=1)
        gain = self.manner.sway * self.body_variation[:, None]
        sway = gain * (fitted.trunk_gain * self.body_swing(trunk, beats=6) + drive)
        sway *= self.idle[:, None] ** _IDLENESS_EXPONENTS
        return capped(sway + self.trunk_fidget, _TRUNK_CAP * max(self.manner.sway, 1))

    def with_trunk(self, motion: Motion) -> Motion:
        roles = self.roles
        sway = self.trunk_sway()
        spine = motion.skeleton.between(roles.hips, roles.chest)
        lower_back = spine[: max(len(spine) // 2, 1)]
        motion = self.turned(motion, roles.hips, sway / 2)
        for joint in lower_back:
            motion = self.turned(motion, joint, sway / 2 / len(lower_back))
        # The chest rights itself a little, and the arms keep their aim.
        righting = sway * _RIGHTING
        motion = self.turned(motion, roles.chest, -righting)
        for arm in roles.arms:
            motion = self.turned(motion, arm.upper, _ARMS_KEEP_AIM * (righting - sway))
        return motion if roles.head is None else self.with_head(motion, roles.head, sway)

    def with_head(self, motion: Motion, head: int, sway: Array) -> Motion:
        """The head keeps looking where it did, and swings further by itself. A rig without a neck bends the chest."""
        neck = motion.skeleton.between(self.roles.chest, head)
        has_neck = len(neck) > 1
        if not has_neck:
            neck = [self.roles.chest]
        world = placement(self.motion, neck[-1]).rotation
        slow = self.fitted.head_gain * self.body_swing(world, beats=6)
        quick = self.fitted.head_snap * self.body_swing(world, beats=0.4)
        nod = capped(self.manner.looseness * (slow + quick), _HEAD_CAP) * self.idle[:, None]
        if has_neck:
            nod -= _HEAD_KEEPS_AIM * sway
        for joint in neck:
            motion = self.turned(motion, joint, nod / len(neck))
        return motion

    def hips_shift(self) -> Array:
        """In metres, (frames, 3)."""
        fitted = self.fitted
        manner = self.manner
        path = self.blurred(self.hips, beats=0.15, mirrored=False) / self.leg

        wander = self.quick_part(path, beats=4, mirrored=False) * self.stays[:, None] * HORIZONTAL
        shift = capped(fitted.wander_gain * manner.sway * wander, _WANDER_CAP)
        shift += rotations.rotate(self.facing, self.hips_fidget)
        jolt = self.quick_part(path, beats=0.3, mirrored=False)
        shift += capped(fitted.abruptness * manner.bounce * self.idle[:, None] * jolt, _JOLT_CAP)

        rise = self.quick_part(path, beats=2, mirrored=False)[:, 2]
        gain = fitted.bounce_gain * manner.bounce * self.idle * self.body_variation
        bounce = _BOUNCE_CAP * np.tanh(gain * rise / _BOUNCE_CAP)
        # Straight legs cannot lift the hips, so all of the bounce is downwards.
        bounce -= leg_reach.rise_envelope(bounce, self.beat, self.motion.rate) * np.maximum(self.idle, 0.5)
        dip = fitted.dip * manner.bounce * self.blurred(self.arms_above(_DIPPING_SPEED), beats=0.35) * self.stays
        shift += np.outer(bounce - dip, Z)

        # Knees bend as the seat goes back.
        back = _SEAT_BACK * (dip - bounce * (self.idle - _TRAVELLER_IDLENESS))
        shift += rotations.rotate(self.facing, np.outer(back, Y))
        return np.asarray(self.leg * shift * grounded(self.motion)[:, None])


def childlike(motion: Motion, manner: Manner, period: float | None, fitted: Coefficients) -> Motion:
    """The clip in a child's manner. Its feet are near their places, and still need planting."""
    child = _Child(motion, manner, fitted, period)
    result = child.with_arms(motion) if child.roles.arms else motion
    result = shifted(child.with_trunk(result), child.hips_shift())
    longer = 0.0
    if (stride := foot_placement.stride_in_legs(motion)) and not foot_placement.is_tied_to_scene(motion):
        longer = _LONGER_STRIDE * manner.stride * (1 - float(ramp(stride, *_LONG_STRIDE)))
    return foot_placement.stepping(motion, result, stride=1 + longer)
