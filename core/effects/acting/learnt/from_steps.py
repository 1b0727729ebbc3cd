"""Learning from two walks, or two runs. They are aligned by the phase of the stride."""

from dataclasses import dataclass

import numpy as np

from ....analysis import signals
from ....anatomy import measurements
from ....contact.feet import lifts
from ....maths import quat
from ....maths.filters import derivative
from ....maths.vectors import Array, ramp, unit
from .gains import band_gains
from .leg_signals import foot_pitches, leg_signals
from .model import FOOT_BACKS, FOOT_PITCHES, FOOT_SIDES, IN_ARMS, IN_TRUNK, TRUNK, WEAKEST_WAVE, Example, evened, waves
from .standard import Standard

_LEAST_STRIDES = 0.6
_TURNING = (0.06, 0.16)  # radians a beat, over which a stretch counts less
_TURN_COUNTS = 0.05
_STRIDES_FOR_UNREST = (2.5, 5)
_CHANCE_UNREST = 1.3  # times the neutral clip's, which any two takes may differ by
# How much of a walk's carriage holds without the steps, by bone and axis. Part of a lean is only there to get along,
# and so are arms that are held forward and bent.
_STANDING_ARM = [[1, 1, 1], [0.4, 0.8, 0.8], [0.5, 0.5, 0.5], [1, 1, 1]]
_STANDING_SHARES = np.array([*np.full((len(TRUNK), 3), 0.85), *_STANDING_ARM, *_STANDING_ARM])
_STRIDE = waves(np.linspace(0, 1, 32, endpoint=False))  # one, evenly sampled
_NEARLY_LOWEST = 0.1  # of the sum of the sines at which upper arm and forearm point down
_SMALL_SWING = np.radians(1)
_SMALL_LIFT = 0.005  # leg lengths
_SMALL_ROLL = np.radians(2)
_SHUFFLING_PACE = 0.8
_LEAST_SWING = 0.15
_STRIDE_RANGE = (0.25, 1.6)
_LIFT_RANGE = (0.3, 2.5)
_ROLL_RANGE = (0.3, 1.15)


def strides_in(clip: Standard) -> float:
    return float(np.gradient(clip.strides.phases) @ clip.strides.stepping)


def steps(clip: Standard) -> bool:
    """Whether there is enough of a walk or run in the clip to learn from."""
    return strides_in(clip) > _LEAST_STRIDES and clip.strides.stepping.mean() > 0.25


@dataclass(frozen=True, eq=False)
class _Fit:
    table: Array  # (waves, ...)
    unrest: Array  # (...): the spread of the slow part of what is left


class _Walker:
    """A clip's steps, of which the straight and steady count most."""

    def __init__(self, clip: Standard) -> None:
        self.clip = clip
        strides = clip.strides
        turning = np.abs(derivative(signals.heading(clip.motion), clip.motion.rate)) * clip.beat
        straight = 1 - ramp(clip.blurred(turning, beats=1), *_TURNING)
        under_way = ramp(strides.speed / np.average(strides.speed, weights=strides.stepping), 0.5, 0.9)
        self.weights = strides.stepping**2 * np.maximum(straight * under_way, _TURN_COUNTS)
        self.cadence = float(self.mean(np.gradient(strides.phases))) * clip.motion.rate * clip.beat  # strides a beat
        self.stride = self.mean(strides.speed) / self.cadence

    def mean(self, values: Array) -> Array:
        return np.asarray(np.average(values, axis=0, weights=self.weights))

    def fit(self, values: Array) -> _Fit:
        """Of (frames, ...), to the stride's waves."""
        basis = waves(self.clip.strides.phases)
        flat = values.reshape(len(values), -1)
        root = np.sqrt(self.weights)[:, None]
        table = np.linalg.lstsq(basis * root, flat * root, rcond=WEAKEST_WAVE)[0]
        left = self.clip.blurred((flat - basis @ table) * self.clip.strides.stepping[:, None], beats=0.4)
        shape = values.shape[1:]
        return _Fit(table.reshape(-1, *shape), np.sqrt(self.mean(left**2)).reshape(shape))

    def lowest_arms(self, table: Array) -> Array:
        """The turns, (bones, 3), of a table's arms as each swings through its lowest, where it would come to rest."""
        heights = _STRIDE @ self.fit(self.clip.arm_lines[..., 2].sum(axis=2)).table
        rotations = np.array(table[0])
        for arm, height in zip(IN_ARMS, heights.T, strict=True):
            low = np.exp((height.min() - height) / _NEARLY_LOWEST)
            rotations[arm] = np.tensordot(low @ _STRIDE / low.sum(), table[:, arm], 1)
        return rotations

    def legs(self) -> _Fit:
        return self.fit(leg_signals(self.clip, 1 / self.cadence))

    def lift(self) -> Array:
        """The feet's mean height, (2,)."""
        return np.asarray(self.mean(lifts(self.clip.clip)) / measurements.leg_length(self.clip.clip) + _SMALL_LIFT)

    def roll(self) -> float:
        """The spread of the feet's pitch."""
        return float(np.sqrt(self.mean(foot_pitches(self.clip) ** 2).mean()) + _SMALL_ROLL)


def _excess(styled: Array, neutral: Array) -> Array:
    """The spread that must be added to the one to get the other."""
    return np.asarray(np.sqrt(np.maximum(styled**2 - (_CHANCE_UNREST * neutral) ** 2, 0)))


def _size(harmonics: Array) -> Array:
    """Of each bone's swing, (bones,), from (waves - 1, bones, 3)."""
    return np.asarray(np.sqrt((harmonics**2).sum(axis=(0, 2)) / 2) + _SMALL_SWING)


def _standing(carriage: Array) -> Array:
    """What holds of a walk's carriage, (bones, 3), without the steps. The head ends up looking just as low."""
    whole = evened(carriage)
    kept = _STANDING_SHARES * whole
    kept[TRUNK.index("Head")] += (whole - kept)[IN_TRUNK].sum(axis=0)
    return np.asarray(kept)


def learnt_from_steps(neutral: Standard, styled: Standard) -> Example:
    plain = _Walker(neutral)
    acted = _Walker(styled)
    usual = quat.mean(neutral.rotations[plain.weights > plain.weights.mean() / 2])
    before = plain.fit(quat.to_vector(quat.difference(neutral.rotations, usual)))
    after = acted.fit(quat.to_vector(quat.difference(styled.rotations, usual)))
    legs_before = plain.legs()
    legs_after = acted.legs()
    # A smaller swing is a share of the clip's own. Taking away a fixed amount could reverse it.
    swing = np.clip(_size(after.table[1:]) / _size(before.table[1:]), _LEAST_SWING, 1)
    # Rotation vectors do not subtract, so the change is taken at each phase, and fitted again.
    acted_rotations, plain_rotations = (
        quat.from_vector(np.tensordot(_STRIDE, fit.table, 1)) for fit in (after, before)
    )
    change = np.tensordot(np.linalg.pinv(_STRIDE), quat.to_vector(quat.difference(acted_rotations, plain_rotations)), 1)
    long_enough = float(ramp(min(strides_in(neutral), strides_in(styled)), *_STRIDES_FOR_UNREST))
    tempo = float(acted.cadence / plain.cadence)
    stride = float(np.clip(acted.stride / plain.stride, *_STRIDE_RANGE))
    roll = float(np.clip(acted.roll() / plain.roll(), *_ROLL_RANGE))
    scaled_legs = np.array(legs_before.table)
    scaled_legs[:, FOOT_BACKS] *= stride
    scaled_legs[:, FOOT_PITCHES] *= roll
    return Example(
        pace=min(tempo, max(tempo * stride, _SHUFFLING_PACE)),  # quick steps are no haste if they are short
        tempo=tempo,
        carriage=change[0],
        standing=_standing(acted.lowest_arms(after.table) - plain.lowest_arms(before.table)),
        hands=(acted.mean(styled.arm_lines) - plain.mean(neutral.arm_lines)).mean(axis=(0, 1)),
        elbows=plain.mean(neutral.elbows),
        gains=band_gains(neutral, plain.weights, styled, acted.weights, tempo),
        unrest=long_enough * _excess(after.unrest, before.unrest),
        weave=long_enough * float(_excess(legs_after.unrest[FOOT_SIDES], legs_before.unrest[FOOT_SIDES]).mean()),
        running=float(plain.mean(neutral.strides.running)),
        direction=unit(plain.mean(neutral.strides.direction)),
        stride=stride,
        lift=np.clip(acted.lift() / plain.lift(), *_LIFT_RANGE),
        roll=roll,
        legs=legs_after.table - scaled_legs,
        swing=swing,
        cycle=change[1:] + (1 - swing[:, None]) * before.table[1:],
    )
