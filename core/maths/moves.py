"""Cutting a movement into single moves, and exaggerating each at its own time scale."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import rotations
from .filters import smooth
from .vectors import Array, length, smoothstep

USUAL_MOVE = 0.4  # seconds
_SHORTEST, _LONGEST = 0.15, 1.2
_AT_ONCE = 2048  # frames
_PEAK_TO_MEAN = 1.875  # speed of a minimum-jerk move


@dataclass(frozen=True)
class Move:
    start: int
    stop: int
    peak: float  # speed
    distance: float

    @property
    def seconds(self) -> float:
        return min(max(_PEAK_TO_MEAN * self.distance / self.peak, _SHORTEST), _LONGEST)


def find_moves(speed: Array, rate: float, least_distance: float) -> list[Move]:
    """The stretches between clear dips in speed that cover at least this distance."""
    falling = np.diff(speed) < 0
    dips = [0, *(np.flatnonzero(falling[:-1] & ~falling[1:]) + 1).tolist(), len(speed)]
    peaks = np.maximum.reduceat(speed, dips[:-1]).tolist()
    spans = [[0, dips[1], peaks[0]]]
    for dip, low, stop, peak in zip(dips[1:], speed[dips[1:-1]].tolist(), dips[2:], peaks[1:], strict=False):
        if low > 0.6 * min(spans[-1][2], peak):  # only a waver
            spans[-1][1:] = stop, max(spans[-1][2], peak)
        else:
            spans.append([dip, stop, peak])
    covered = (np.append(0, np.cumsum(speed)) / rate).tolist()
    return [
        Move(a, b, peak, covered[b] - covered[a]) for a, b, peak in spans if covered[b] - covered[a] > least_distance
    ]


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

    def _kernels(self, sigmas: Array, rate: float) -> tuple[Array, Array]:
        """Lags, and a row for each σ in frames: minus σ² times the smoothed acceleration, or σ times the velocity."""
        reaches, sigmas = (3.5 * sigmas).astype(int)[:, None] + 1, sigmas[:, None]
        lags = np.arange(-reaches.max(), reaches.max() + 1)
        bells = np.maximum(np.exp(-0.5 * (lags / sigmas) ** 2) - np.exp(-0.5 * (reaches / sigmas) ** 2), 0)
        return lags, (-sigmas if self.by_velocity else lags) * bells / (rate * bells.sum(axis=1, keepdims=True))

    def offsets(self, velocity: Array, rate: float, noise: float) -> Array:
        """What to add to a signal with this velocity, (frames, 3). Moves no larger than the noise get nothing."""
        count = len(velocity)
        calm = smooth(velocity, 0.03, rate, mirrored=True)
        speed = length(calm)
        if not (moves := find_moves(speed, rate, noise) if speed.sum() > noise * rate else []):
            return np.zeros(velocity.shape)
        starts, stops, seconds = map(
            np.array, zip(*((move.start, move.stop, move.seconds) for move in moves), strict=True)
        )
        spans = np.column_stack([starts, stops]).ravel()

        def over_moves(how: np.ufunc, values: Array) -> Array:
            return np.asarray(how.reduceat(np.concatenate([values, values[-1:]]), spans)[::2])

        # Shaking covers distance too, but gets nowhere.
        path = np.cumsum(calm, axis=0) / rate
        gates = smoothstep(length(over_moves(np.maximum, path) - over_moves(np.minimum, path)) / noise - 1)
        middles = over_moves(np.add, speed * np.arange(count)) / over_moves(np.add, speed)
        sigmas = 0.7 * self.duration * (seconds / USUAL_MOVE) ** self.adapt * rate
        lags, kernels = self._kernels(sigmas, rate)
        kernels *= gates[:, None]

        # Each frame spreads its velocity over its neighbours, by its own move's kernel.
        reach = int(lags[-1])
        sources = np.arange(-reach, count + reach)
        inside = np.clip(sources, 0, count - 1)  # a move that the clip's end cuts off goes on
        owners = np.maximum(np.searchsorted(starts, inside, "right") - 1, 0)
        pushes = velocity[inside] * ((inside >= starts[owners]) & (inside < stops[owners]))[:, None]
        result = np.zeros((count, 3))
        for first in range(0, count, _AT_ONCE):
            frames = np.arange(first, min(first + _AT_ONCE, count))
            near = slice(first, frames[-1] + 2 * reach + 1)
            own = sliding_window_view(owners[near], len(lags))
            weights = kernels[own, np.arange(len(lags))[::-1]]
            late = (
                0.0
                if self.overshoot == self.wind_up
                else smoothstep((frames[:, None] - middles[own]) / (2 * sigmas[own]) + 0.5)
            )
            weights *= self.wind_up + (self.overshoot - self.wind_up) * late
            result[frames] = np.einsum("fl,fal->fa", weights, sliding_window_view(pushes[near], len(lags), axis=0))
        return result


def capped(offsets: Array, most: float) -> Array:
    size = np.maximum(length(offsets), 1e-12)[:, None]
    return np.asarray(offsets * most * np.tanh(size / most) / size)
