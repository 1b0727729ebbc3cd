"""What the manner reads from the adult's clip."""

from enum import IntEnum, auto

import numpy as np

from ....analysis import signals
from ....analysis.carriage import on_feet, upright
from ....analysis.gesture.wrists import Wrists
from ....anatomy import measurements
from ....clip.motion import Motion
from ....clip.posing import turned
from ....contact.contact import on_open_floor
from ....contact.soles import treadmill_velocity
from ....maths import quat
from ....maths.filters import derivative, smooth
from ....maths.noise import wandering
from ....maths.vectors import HORIZONTAL, Array, Z, length, smoothstep
from .traits import Manner

_TRAVELLING_SPEED = 0.25  # natural speeds
_TRAVELLER_IDLENESS = 0.25  # what is left of the manner at that speed
_LEAN_OF_HABIT = 0.8  # of a lopsided signal: the share of its spread that always favours one side
_NOISE_BLUR = 0.12  # beats: what is quicker is the capture's noise, and is never amplified


class Whim(IntEnum):
    """Each has its own seeded signal."""

    LAG = auto()
    ARM_SIZE = auto()
    ELBOWS = auto()
    SPREAD = auto()
    VIGOUR = auto()
    WEIGHT = auto()
    DRIFT = auto()
    FOOTFALL = auto()
    LIFT = auto()
    AIM = auto()
    HEAD = auto()


class Cues:
    def __init__(self, motion: Motion, manner: Manner, period: int | None) -> None:
        """`period` is a loop's, in frames."""
        self.motion = motion
        self.manner = manner
        self.fitted = manner.fitted
        self.period = period
        self.roles = motion.skeleton.humanoid("A child's manner")
        self.leg = measurements.leg_length(motion)
        self.beat = measurements.beat(motion)
        self.facing = quat.about(Z, signals.heading(motion))  # (frames, 4)
        self.hips = signals.body_path(motion)  # (frames, 3)

        path = self.blurred(self.hips, beats=2, mirrored=False) * HORIZONTAL
        speed = length(derivative(path, motion.rate) - treadmill_velocity(motion)) * self.beat / self.leg
        # A traveller's legs and trunk are not idle, and more sway would read as drunk.
        self.stays = 1 - smoothstep(speed / _TRAVELLING_SPEED)  # (frames,)
        self.idle = _TRAVELLER_IDLENESS + (1 - _TRAVELLER_IDLENESS) * self.stays  # (frames,)
        self.stands = on_feet(motion) * upright(motion)  # (frames,)
        self.on_open_floor = on_open_floor(motion)  # (frames,)

        self.wrists = np.zeros((len(motion), 2, 3))
        if self.roles.arms:
            self.wrists = self.blurred(Wrists.of(motion).points, beats=0.2)
        self.wrist_speeds = length(derivative(self.wrists, motion.rate)) * self.beat  # (frames, 2)

    def blurred(self, values: Array, beats: float, mirrored: bool = True) -> Array:
        return smooth(values, beats * self.beat, self.motion.rate, mirrored)

    def quick_part(self, values: Array, beats: float, mirrored: bool = True) -> Array:
        return np.asarray(values - self.blurred(values, beats, mirrored))

    def arms_above(self, speed: float) -> Array:
        """From 0 to 1 as the faster wrist passes this many arm lengths a beat, (frames,)."""
        return np.asarray(np.tanh((self.wrist_speeds.max(axis=1) / speed) ** 2))

    def swing(self, rotations: Array, beats: float) -> Array:
        """How turns (frames, 4) move about their average over this long, as small rotation vectors (frames, 3)."""
        rotations = quat.continuous(rotations)
        without_noise = quat.normalized(self.blurred(rotations, _NOISE_BLUR))
        return quat.swing(without_noise, quat.normalized(self.blurred(rotations, beats)))

    def body_swing(self, world: Array, beats: float) -> Array:
        """The swing of world rotations in the body's own axes."""
        return self.swing(quat.relative(self.facing, world), beats)

    def turned(self, motion: Motion, joint: int, by: Array) -> Motion:
        """By rotation vectors in the body's own axes, (frames, 3)."""
        return turned(motion, joint, quat.rotate(self.facing, by))

    def whims(self, whim: Whim, beats: tuple[float, float], count: int) -> Array:
        """Seeded signals, (frames, count), whose spread is the unevenness and whose swings last so many beats."""
        motion = self.motion
        times = motion.times - motion.loop_view.margin / motion.rate
        period = self.period and self.period / motion.rate
        swings = (beats[0] * self.beat, beats[1] * self.beat)
        return self.manner.unevenness * wandering(times, period, swings, [self.manner.seed, whim], count)

    def lopsided(self, whim: Whim, beats: tuple[float, float]) -> Array:
        """A signal for the left and its opposite for the right, (frames, 2), that mostly favours one side."""
        habit = _LEAN_OF_HABIT * np.random.default_rng([whim, self.manner.seed]).choice([-1, 1])
        changing = np.sqrt(1 - _LEAN_OF_HABIT**2) * self.whims(whim, beats, 1)
        return np.asarray((self.manner.unevenness * habit + changing) * [1, -1])
