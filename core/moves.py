"""Cutting a movement into single moves, and exaggerating each at its own time scale."""

from dataclasses import dataclass

import numpy as np

from . import rotations
from .filters import smooth
from .vectors import Array, length, smoothstep

USUAL_MOVE = 0.4  # seconds
_SHORTEST, _LONGEST = 0.15, 1.2
_PEAK_TO_MEAN = 1.875  # speed of a minimum-jerk move


@dataclass(frozen=True)
class Move:
    start: int
    stop: int
    peak: float  # speed
    distance: float

    @property
    def seconds(self) -> float:
        return float(np.clip(_PEAK_TO_MEAN * self.distance / self.peak, _SHORTEST, _LONGEST))


def find_moves(speed: Array, rate: float, least_distance: float) -> list[Move]:
    """The stretches between clear dips in speed that cover at least this distance."""
    falling = np.diff(speed) < 0
    dips = [0, *(np.flatnonzero(falling[:-1] & ~falling[1:]) + 1).tolist(), len(speed)]
    peaks = np.maximum.reduceat(speed, dips[:-1]).tolist()
    spans = [[0, dips[1], peaks[0]]]
    for dip, stop, peak in zip(dips[1:], dips[2:], peaks[1:], strict=False):
        if speed[dip] > 0.6 * min(spans[-1][2], peak):  # only a waver
            spans[-1][1:] = stop, max(spans[-1][2], peak)
        else:
            spans.append([dip, stop, peak])
    covered = np.append(0, np.cumsum(speed)) / rate
    moves = [Move(start, stop, peak, float(covered[stop] - covered[start])) for start, stop, peak in spans]
    return [move for move in moves if move.distance > least_distance]


def angular_velocity(turns: Array, rate: float) -> Array:
    """In the parent's frame, for each frame, from rotations (frames, 4)."""
    steps = rotations.to_vector(rotations.multiply(turns[1:], rotations.inverse(turns[:-1])))
    return np.asarray(np.gradient(np.cumsum(np.vstack([np.zeros(3), steps]), axis=0), axis=0) * rate)


@dataclass(frozen=True)
class Exaggeration:
    duration: float  # of the wind-up before a usual move
    adapt: float = 1.0  # how far that follows each move's own length
    wind_up: float = 1.0
    overshoot: float = 1.0
    by_velocity: bool = False

    def offsets(self, velocity: Array, rate: float, noise: float) -> Array:
        """What to add to a signal with this velocity, (frames, 3). Moves no larger than the noise get nothing."""
        result, calm = np.zeros(velocity.shape), smooth(velocity, 0.03, rate, mirrored=True)
        speed = length(calm)
        for move in find_moves(speed, rate, noise) if speed.sum() > noise * rate else ():
            # Shaking covers distance too, but gets nowhere.
            extent = length(np.ptp(np.cumsum(calm[move.start : move.stop], axis=0), axis=0)) / rate
            if extent <= noise:
                continue
            sigma = 0.7 * self.duration * (move.seconds / USUAL_MOVE) ** self.adapt * rate
            reach = int(3.5 * sigma) + 1
            lags = np.arange(-reach, reach + 1)
            bell = np.exp(-0.5 * (lags / sigma) ** 2)
            bell = np.maximum(bell - bell[0], 0) / (bell - bell[0]).sum()
            # Minus σ² times the smoothed acceleration; or Sato's form, minus σ times the smoothed velocity.
            kernel = (-sigma * bell if self.by_velocity else lags * bell) / rate
            frames = np.arange(move.start - 2 * reach, move.stop + 2 * reach)
            source = np.clip(frames, 0, len(velocity) - 1)  # a move that the clip's end cuts off goes on
            own = velocity[source] * ((source >= move.start) & (source < move.stop))[:, None]
            push = np.column_stack([np.convolve(column, kernel, "valid") for column in own.T])
            frames = frames[reach:-reach]
            middle = np.average(np.arange(move.start, move.stop), weights=speed[move.start : move.stop])
            amount = self.wind_up + (self.overshoot - self.wind_up) * smoothstep((frames - middle) / (2 * sigma) + 0.5)
            inside = (frames >= 0) & (frames < len(velocity))
            result[frames[inside]] += (push * amount[:, None])[inside] * smoothstep(extent / noise - 1)
        return result


def capped(offsets: Array, most: float) -> Array:
    size = np.maximum(length(offsets), 1e-12)[:, None]
    return np.asarray(offsets * most * np.tanh(size / most) / size)
