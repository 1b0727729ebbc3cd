"""How children move differently from small adults.

In Kinder-Gator, the parts that an action uses move about as far in children as in adults; it is the idle parts that
move two or three times as far. So each part's own movement is amplified only up to a cap, and busy arms draw the
trunk and hips along. Times are in beats, √(leg / g), which is 0.25 s at seven years.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.contacts import GRAVITY, find_contacts
from ...analysis.dynamics import point_masses
from ...analysis.expressivity import Wrists
from ...analysis.symptoms import flights, grounded, main_joints
from ...anatomy import body_parts, measurements
from ...clip import timing
from ...clip.kinematics import place, positions
from ...clip.motion import Motion
from ...clip.posing import shifted, turned
from ...maths import rotations
from ...maths.filters import envelope, smooth
from ...maths.moves import capped
from ...maths.vectors import Array, Y, Z, length, smoothstep
from ...solve import foot_placement
from ...solve.joint_limits import within_limits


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


_RIGHTING = 0.7  # chosen by eye: a fit would bend the spine into an S
_LONGER_STRIDE = 0.15  # children's is 10 to 20% longer for their legs
_TRUNK_CAP, _HEAD_CAP, _ARM_CAP = np.radians([11, 8, 20])
_WANDER_CAP, _BOUNCE_CAP = 0.07, 0.05  # leg lengths


def _noise(times: Array, period: float | None, beat: float, seed: int) -> Array:
    """Eight smooth signals of spread 1, with swings of 3 to 10 beats. They repeat with a loop."""
    random = np.random.default_rng(seed)
    hz, phases = (
        1 / (beat * np.exp(random.uniform(np.log(3), np.log(10), (8, 4)))),
        random.uniform(0, 2 * np.pi, (8, 4)),
    )
    hz = np.maximum(np.round(hz * period), 1) / period if period else hz
    return np.asarray(np.sin(2 * np.pi * hz * times[:, None, None] + phases).sum(axis=2) / np.sqrt(2))


class _Child:
    def __init__(self, motion: Motion, manner: Manner, fitted: Coefficients, period: float | None) -> None:
        self.motion, self.manner, self.fitted = motion, manner, fitted
        self.roles, self.leg = motion.skeleton.humanoid("A child's manner"), measurements.leg_length(motion)
        self.beat, self.facing = float(np.sqrt(self.leg / GRAVITY)), rotations.about(Z, signals.heading(motion))
        self.hips = positions(motion, [self.roles.hips])[:, 0]
        speed = length(
            np.gradient(self.calm(self.hips, 2, False) * [1, 1, 0], axis=0) * motion.rate - signals.belt(motion)
        )
        # A traveller's legs and trunk are not idle, and more sway would read as drunk.
        self.at_rest = 1 - 0.75 * smoothstep(speed * self.beat / self.leg / 0.25)
        self.wrists = self.calm(Wrists.of(motion).points, 0.2) if self.roles.arms else np.zeros((len(motion), 2, 3))
        self.arm_speed = length(np.gradient(self.wrists, axis=0)).max(axis=1) * motion.rate * self.beat
        self.busy = self.calm(np.tanh((self.arm_speed / 0.25) ** 2), 0.8)
        noise = manner.unevenness * _noise(
            motion.times - motion.loop_view.margin / motion.rate, period, self.beat, manner.seed
        )
        self.fidget = fitted.fidget * noise[:, :5] * (self.calm(self.busy, 1.5) * self.at_rest)[:, None]
        self.varied = np.exp(0.2 * noise[:, 5:])

    def calm(self, values: Array, beats: float, mirrored: bool = True) -> Array:
        return smooth(values, beats * self.beat, self.motion.rate, mirrored)

    def swing(self, turns: Array, slowest: float) -> Array:
        """A rotation's movement about its slow average, without capture noise, as small rotation vectors."""
        turns = rotations.continuous(turns)
        fast, slow = (rotations.normalized(self.calm(turns, beats)) for beats in (0.12, slowest))
        change = rotations.multiply(fast, rotations.inverse(slow))
        return np.asarray(2 * change[:, :1] * change[:, 1:])

    def own_swing(self, turns: Array) -> Array:
        return self.swing(rotations.relative(self.facing, turns), 6)

    def with_arms(self, motion: Motion) -> Motion:
        """Moves hurry and holds linger, on one clock for both arms; then each swing goes a little too far."""
        joints = np.flatnonzero(body_parts.mask(motion.skeleton, "arms"))
        ticks = 1 / (1 + self.fitted.hurry * self.manner.quickness * np.tanh((self.arm_speed / 0.35) ** 2))
        gained = np.cumsum(ticks / self.calm(ticks, 2) - 1)
        frames = np.arange(len(motion))
        ends = smoothstep(np.minimum(frames, frames[::-1]) / (2 * self.beat * motion.rate))
        clock = np.maximum.accumulate(frames + (gained - self.calm(gained, 2, False)) * ends)
        turns = np.array(motion.rotations)
        turns[:, joints] = rotations.normalized(timing.curve_at(turns[:, joints], np.interp(frames, clock, frames)))
        for side, arm in enumerate(self.roles.arms):
            gain = self.fitted.arm_gain * self.manner.looseness * self.varied[:, side, None]
            for joint in arm.joints:
                trim = self.fitted.arm_trim * self.manner.quickness * self.swing(turns[:, joint], 5)
                push = capped(gain * self.swing(turns[:, joint], 0.7), _ARM_CAP) - trim
                turns[:, joint] = rotations.multiply(rotations.from_vector(push), turns[:, joint])
        return within_limits(motion, replace(motion, rotations=turns), self.roles.arms)

    def with_trunk(self, motion: Motion) -> Motion:
        roles, fitted, sway = self.roles, self.fitted, self.manner.sway
        held, quick = (self.wrists - self.calm(self.wrists, beats) for beats in (10, 0.4))
        left, right = np.moveaxis(held, 1, 0)
        trunk = Wrists.of(self.motion).trunk if roles.arms else place(self.motion, [roles.chest])[roles.chest].rotation
        # Raised hands arch the back, and one hand that rises or reaches takes its shoulder along.
        drive = np.column_stack([-0.4 * (left + right)[:, 2], (right - left)[:, 2], (left - right)[:, 1]])
        drive *= [fitted.trunk_drive, fitted.trunk_drive, fitted.twist_drive]
        drive[:, 2] *= self.at_rest**2  # a walker's shoulders follow the arms already
        drive += fitted.abruptness * self.swing(rotations.relative(self.facing, trunk), 0.3)
        drive[:, 0] += fitted.recoil * (quick[..., 2] - quick[..., 1]).sum(axis=1)
        push = sway * self.varied[:, 2:] * (fitted.trunk_gain * self.own_swing(trunk) + drive)
        push = capped(push * self.at_rest[:, None] ** [0.4, 0.7, 0.4] + self.fidget[:, :3], _TRUNK_CAP * max(sway, 1))
        spine = motion.skeleton.between(roles.hips, roles.chest)
        lower = spine[: max(len(spine) // 2, 1)]
        for joint, share in ((roles.hips, 0.5), *((joint, 0.5 / len(lower)) for joint in lower)):
            motion = turned(motion, joint, rotations.rotate(self.facing, share * push))
        # The chest rights itself a little, and the arms keep their aim.
        righting = push * [_RIGHTING, 0.3 * _RIGHTING, 0]
        motion = turned(motion, roles.chest, rotations.rotate(self.facing, -righting))
        for arm in roles.arms:
            motion = turned(motion, arm.upper, rotations.rotate(self.facing, 0.7 * (righting - push)))
        if roles.head is None:
            return motion
        # The head keeps looking where it did, and swings further by itself. A rig without a neck bends the chest.
        neck = motion.skeleton.between(roles.chest, roles.head)
        neck = neck if len(neck) > 1 else [roles.chest]
        own = place(self.motion, neck[-1:])[neck[-1]].rotation
        nod = fitted.head_gain * self.own_swing(own) + fitted.head_snap * self.swing(
            rotations.relative(self.facing, own), 0.4
        )
        nod = capped(self.manner.looseness * nod, _HEAD_CAP) * self.at_rest[:, None]
        for joint in neck:
            motion = turned(
                motion, joint, rotations.rotate(self.facing, (nod - 0.2 * push * (joint != roles.chest)) / len(neck))
            )
        return motion

    def hips_shift(self) -> Array:
        fitted, manner, rate = self.fitted, self.manner, self.motion.rate
        quick = self.calm(self.hips, 0.15, False) / self.leg
        own, rise = (quick - self.calm(quick, beats, False) for beats in (4, 2))
        own = own * ((self.at_rest - 0.25) / 0.75)[:, None] * [1, 1, 0]
        level = capped(fitted.wander_gain * manner.sway * own, _WANDER_CAP) + rotations.rotate(
            self.facing, np.pad(self.fidget[:, 3:], [(0, 0), (0, 1)])
        )
        bounce = _BOUNCE_CAP * np.tanh(
            fitted.bounce_gain * manner.bounce * self.at_rest * self.varied[:, 2] * rise[:, 2] / _BOUNCE_CAP
        )
        # Straight legs cannot lift the hips, so all of the bounce is downwards.
        bounce -= envelope(np.maximum(bounce, 0), 1.2 * self.beat, rate) * np.maximum(self.at_rest, 0.5)
        dip = (
            fitted.dip
            * manner.bounce
            * self.calm(np.tanh((self.arm_speed / 0.45) ** 2), 0.35)
            * (self.at_rest - 0.25)
            / 0.75
        )
        level += capped(
            fitted.abruptness * manner.bounce * self.at_rest[:, None] * (quick - self.calm(quick, 0.3, False)), 0.01
        )
        level += rotations.rotate(
            self.facing, np.outer(0.8 * (dip - bounce * (self.at_rest - 0.25)), Y)
        )  # knees bend as the seat goes back
        return np.asarray(self.leg * (level + np.outer(bounce - dip, Z)) * grounded(self.motion)[:, None])


def childlike(motion: Motion, manner: Manner, period: float | None, fitted: Coefficients) -> Motion:
    """The clip in a child's manner. Its feet are near their places, and still need planting."""
    child = _Child(motion, manner, fitted, period)
    result = child.with_trunk(child.with_arms(motion) if child.roles.arms else motion)
    stride = foot_placement.stride_in_legs(motion)
    # A stride that is long already has no room to grow.
    longer = _LONGER_STRIDE * manner.stride * float(smoothstep((2.2 - stride) / 0.6)) if stride else 0.0
    return foot_placement.stepping(motion, shifted(result, child.hips_shift()), 1 + longer)


def falling_like(before: Motion, after: Motion) -> Motion:
    """Swinging limbs and sinking hips bend the path of the centre of mass. In flight, take that out again."""
    airborne = flights(before, find_contacts(before), main_joints(before))
    if not airborne:
        return after
    (masses, old), (_, new) = point_masses(before), point_masses(after)
    lost, lift = (old - new)[..., 2] @ masses, np.zeros(len(before))
    for start, stop in airborne:
        lift[start:stop] = lost[start:stop] - np.linspace(lost[start], lost[stop - 1], stop - start)
    return shifted(after, np.outer(lift, Z))
