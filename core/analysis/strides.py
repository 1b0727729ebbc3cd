"""The stretches of a clip that walk or run, in any direction, and where in the stride each moment is."""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip import cycles
from ..clip.kinematics import paths
from ..clip.looping import with_neighbours
from ..clip.motion import Motion, cached
from ..clip.skeleton import ends
from ..contact.feet import find_contacts
from ..contact.soles import sole_points, treadmill_velocity
from ..maths import quat
from ..maths.filters import derivative, envelope, smooth
from ..maths.vectors import HORIZONTAL, Array, Z, dot, length, ramp, unit
from . import signals
from .carriage import on_feet, upright
from .gait import find_gait
from .kicks import find_kicks

_LEAST_STEP = 0.06  # leg lengths by which a foot must get ahead of the other
_USUAL_STEP = 1.9  # beats
_LONGEST_STEP = 5.5  # beats
_QUICKEST_STRIDES = (0.75, 0.95)  # in a beat: a sprinter makes 0.7
_ON_THE_SPOT = 0.5  # leg lengths
_WALKING_SPEED = (0.015, 0.05)  # natural speeds, forward
_OTHER_WAYS_SPEED = (0.05, 0.1)
_SIDEWAYS = (0.6, 0.85)  # sines
_LUNGING_SPEED = (0.1, 0.2)  # natural speeds, below which a kick may be all that moves the body
_AROUND_A_KICK = 3.0  # beats
_MOSTLY = 0.6  # share of the time under way
_AIRBORNE = (0.03, 0.15)  # share of the time, over which a walk becomes a run
_RUNNING_SPEED = (0.4, 0.6)  # natural speeds, below which nothing is a run
_OTHER_GAIT = 0.6  # difference in running


@dataclass(frozen=True, eq=False)
class Strides:
    """The first axis is the frames."""

    phases: Array  # in strides: the left foot swings past the right at whole numbers
    stepping: Array  # from 0 to 1
    running: Array  # from 0 to 1
    speed: Array  # in natural speeds
    direction: Array  # (frames, 2): ahead and to the left

    @property
    def usual_direction(self) -> Array:
        return np.asarray(self.stepping @ self.direction / max(self.stepping.sum(), 1))

    @property
    def usual_running(self) -> float:
        """From 0 for a walk, or no steps at all, to 1 for a run."""
        return float(self.running @ self.stepping / max(self.stepping.sum(), 1))

    def at(self, frames: slice) -> "Strides":
        return Strides(*(values[frames] for values in vars(self).values()))


def same_gait(a: Strides, b: Strides) -> bool:
    """False if one walks and the other runs, or if they go opposite ways."""
    return bool(abs(a.usual_running - b.usual_running) < _OTHER_GAIT and a.usual_direction @ b.usual_direction > -0.25)


def _passes(ahead: Array) -> tuple[Array, Array]:
    """The fractional frames at which one foot passes the other, and whether it is the left. Both are (passes,).

    `ahead` is how far the left is in front, (frames,).
    """
    clear = np.flatnonzero(np.abs(ahead) > _LEAST_STEP)
    changes = np.flatnonzero(np.diff(np.sign(ahead[clear])))
    before, after = clear[changes], clear[changes + 1]
    share = ahead[before] / (ahead[before] - ahead[after])
    return before + share * (after - before), ahead[after] > 0


def _phases(ahead: Array, beat: float) -> tuple[Array, Array]:
    """The phase, and whether the feet take turns, both (frames,). `beat` is in frames."""
    frames = np.arange(len(ahead))
    passes, is_left = _passes(ahead)
    if len(passes) == 1 and len(ahead) < 2 * _USUAL_STEP * beat:  # a single step, cut from a walk
        return (not is_left[0]) / 2 + (frames - passes[0]) / (2 * _USUAL_STEP * beat), np.ones(len(ahead), bool)
    steps = np.diff(passes)
    regular = steps < _LONGEST_STEP * beat
    if not regular.any():
        return np.zeros(len(ahead)), np.zeros(len(ahead), bool)
    in_turn = np.zeros(len(ahead), bool)
    knots = dict(zip(passes, (np.arange(len(passes)) + (not is_left[0])) / 2, strict=True))
    # A run of steps reaches half a step beyond its first and last pass, or to an end of the clip that is a step away.
    for index in np.flatnonzero(regular):
        first, last, step = passes[index], passes[index + 1], steps[index]
        start = 0 if first < 1.2 * step else first - step / 2
        stop = frames[-1] if frames[-1] - last < 1.2 * step else last + step / 2
        in_turn |= (frames >= start) & (frames <= stop)
        for outer, edge, way in ((index - 1, first, -1), (index + 1, last, 1)):
            if outer not in range(len(steps)):
                knots[edge + way * 1.2 * step] = knots[edge] + way * 0.6
            elif not regular[outer]:
                knots[edge + way * 0.49 * step] = knots[edge] + way * 0.245
    moments = sorted(knots)
    return np.interp(frames, moments, [knots[moment] for moment in moments]), in_turn


def _velocity(motion: Motion) -> Array:
    """The body's over the ground, (frames, 3). On the spot with no steady belt, the lower foot is the ground."""
    path = signals.body_path(motion) * HORIZONTAL
    treadmill = treadmill_velocity(motion)
    if treadmill.any() or np.ptp(path, axis=0).max() > _ON_THE_SPOT * measurements.leg_length(motion):
        return np.asarray(derivative(path, motion.rate) - treadmill)
    feet = sole_points(motion).mean(axis=2)
    lower = feet[..., 2].argmin(axis=1)
    return np.asarray(derivative(path[:, None] - feet, motion.rate)[np.arange(len(motion)), lower])


@cached
def find_strides(motion: Motion) -> Strides:
    """From the ankles' passing, which a shuffle shows as plainly as a march."""
    if (seam := cycles.seam(motion)) != "none":
        longer = with_neighbours(motion, seam)
        return find_strides(longer).at(slice(longer.loop_view.margin, longer.loop_view.margin + len(motion)))
    beat = measurements.beat(motion)

    def blurred(values: Array, beats: float) -> Array:
        return smooth(values.astype(float), beats * beat, motion.rate, mirrored=True)

    facing = quat.about(Z, signals.heading(motion))

    def ahead_and_left(vectors: Array) -> Array:
        return np.asarray(quat.unrotate(facing, vectors)[:, 1::-1] * [-1, 1])

    velocity = blurred(ahead_and_left(_velocity(motion)), beats=1.2) / measurements.natural_speed(motion)
    # Hips are often turned a little from the way that a walk goes.
    sideways = ramp(np.abs(unit(velocity)[:, 1]), *_SIDEWAYS) * ramp(length(velocity), *_OTHER_WAYS_SPEED)
    direction = unit(np.column_stack([velocity[:, 0] + _WALKING_SPEED[0], velocity[:, 1] * sideways]))
    left, right = paths(motion, ends(motion.skeleton.humanoid("A stride").legs))
    apart = smooth(ahead_and_left(left - right), 0.1 * beat, motion.rate) / measurements.leg_length(motion)
    apart[:, 1] -= blurred(apart[:, 1], beats=2.5)  # in a side-step the feet only part and close
    speed = dot(velocity, direction)
    is_under_way = np.where(direction[:, 0] > 0.5, ramp(speed, *_WALKING_SPEED), ramp(speed, *_OTHER_WAYS_SPEED))
    phases, in_turn = _phases(dot(apart, direction), beat * motion.rate)
    if (is_under_way * in_turn).sum() < _MOSTLY * is_under_way.sum():  # in a limp or a shuffle one foot may stay ahead
        other = _phases(dot(apart - blurred(apart, beats=2.5), direction), beat * motion.rate)
        if (is_under_way * other[1]).sum() > _MOSTLY * is_under_way.sum() and find_gait(motion):
            phases, in_turn = other
    stepping = in_turn * is_under_way * upright(motion) * on_feet(motion)
    if kicks := find_kicks(motion):  # a kicking foot passes the other one twice
        kicking = envelope(
            np.isin(range(len(motion)), [own.frame for own in kicks]) * 1.0, _AROUND_A_KICK * beat, motion.rate
        )
        stepping *= 1 - ramp(kicking, 0, 0.5) * (1 - ramp(speed, *_LUNGING_SPEED))
    airborne = blurred(~find_contacts(motion).any(axis=(1, 2)), beats=2)
    # Feet that pass twice in an instant are pivoting or stumbling.
    phases = smooth(phases, 0.3 * beat, motion.rate)
    too_quick = ramp(derivative(phases, motion.rate) * beat, *_QUICKEST_STRIDES)
    stepping = blurred(stepping * (1 - envelope(too_quick, beat, motion.rate)), beats=0.8)
    running = ramp(airborne, *_AIRBORNE) * ramp(speed, *_RUNNING_SPEED)
    return Strides(phases, stepping, running, speed, direction)
