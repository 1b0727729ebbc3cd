"""Cutting a movement into single moves, and exaggerating each at its own time scale."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import quat
from .filters import cubic_at, derivative, smooth
from .vectors import Array, accumulated, length, smoothstep

USUAL_MOVE = 0.4  # seconds
_SHORTEST_MOVE = 0.15  # seconds
_LONGEST_MOVE = 1.2  # seconds
_PEAK_TO_MEAN = 1.875  # speed of a minimum-jerk move
_WAVER = 0.6  # share of the lower peak above which a dip does not part two moves
_TURN_NOISE = np.radians(3)
_VELOCITY_BLUR = 0.03  # seconds
_SIGMA_SHARE = 0.7  # of the wind-up's duration
_KERNEL_REACH = 3.5  # standard deviations
_FINEST_SIGMA = 1.15  # samples, of the shortest move, down to which a clip is thinned
_LOWEST_RATE = 29  # samples a second
_THINNING_BLUR = 0.4  # thinned samples
_FEWEST_SAMPLES = 8
_AT_ONCE = 2048  # frames


@dataclass(frozen=True)
class Move:
    start: int
    stop: int
    peak: float  # speed
    distance: float

    @property
    def seconds(self) -> float:
        return min(max(_PEAK_TO_MEAN * self.distance / self.peak, _SHORTEST_MOVE), _LONGEST_MOVE)


def find_moves(speed: Array, rate: float, least_distance: float) -> list[Move]:
    """The stretches between clear dips in speed, (frames,), that cover at least this distance."""
    falling = np.diff(speed) < 0
    dips = (np.flatnonzero(falling[:-1] & ~falling[1:]) + 1).tolist()
    first_peak, *later_peaks = np.maximum.reduceat(speed, [0, *dips]).tolist()
    starts = [0]
    peaks = [first_peak]
    for dip, low, peak in zip(dips, speed[dips].tolist(), later_peaks, strict=True):
        if low > _WAVER * min(peaks[-1], peak):
            peaks[-1] = max(peaks[-1], peak)
        else:
            starts.append(dip)
            peaks.append(peak)
    covered = (np.append(0, np.cumsum(speed)) / rate).tolist()
    moves = []
    for (start, stop), peak in zip(pairwise([*starts, len(speed)]), peaks, strict=True):
        distance = covered[stop] - covered[start]
        if distance > least_distance:
            moves.append(Move(start, stop, peak, distance))
    return moves


def angular_velocity(rotations: Array, rate: float) -> Array:
    """In the parent's frame, (frames, 3), from rotations (frames, 4)."""
    steps = quat.to_vector(quat.difference(rotations[1:], rotations[:-1]))
    return derivative(accumulated(steps), rate)


def _over_moves(how: np.ufunc, values: Array, starts: Array, stops: Array) -> Array:
    """The sum, least or greatest of values (frames, ...) in each move, (moves, ...)."""
    borders = np.column_stack([starts, stops]).ravel()
    return np.asarray(how.reduceat(np.concatenate([values, values[-1:]]), borders)[::2])


@dataclass(frozen=True)
class Exaggeration:
    duration: float  # of the wind-up before a usual move
    adapt: float = 1.0  # how far that follows each move's own length
    wind_up: float = 1.0
    overshoot: float = 1.0
    by_velocity: bool = False

    def _kernels(self, sigmas: Array, rate: float) -> tuple[Array, Array]:
        """Lags (lags,), and kernels (moves, lags) for σ in frames, (moves,).

        Each gives minus σ² times the smoothed acceleration, or minus σ times the velocity.
        """
        sigmas = sigmas[:, None]
        reaches = (_KERNEL_REACH * sigmas).astype(int) + 1
        lags = np.arange(-reaches.max(), reaches.max() + 1)
        bells = np.maximum(np.exp(-0.5 * (lags / sigmas) ** 2) - np.exp(-0.5 * (reaches / sigmas) ** 2), 0)
        factors = -sigmas if self.by_velocity else lags
        return lags, factors * bells / (rate * bells.sum(axis=1, keepdims=True))

    def turn_offsets(self, rotations: Array, rate: float) -> Array:
        """The rotation vectors, (frames, 3), to add to rotations (frames, 4)."""
        return self.offsets(angular_velocity(rotations, rate), rate, _TURN_NOISE)

    def offsets(self, velocity: Array, rate: float, noise: float) -> Array:
        """What to add to a signal with this velocity, (frames, 3). Moves no larger than the noise get nothing."""
        step = int(min(float(self._sigmas(np.array(_SHORTEST_MOVE), rate)) / _FINEST_SIGMA, rate / _LOWEST_RATE))
        if step < 2 or len(velocity) < _FEWEST_SAMPLES * step:
            return self._offsets(velocity, rate, noise)
        # What is added is smooth, so a high rate only multiplies the work.
        count = (len(velocity) - 1) // step + 1
        at = np.linspace(0, len(velocity) - 1, count)
        calm = smooth(velocity, _THINNING_BLUR * step, rate=1, mirrored=True)
        thinned = cubic_at(calm[:, None], at)[:, 0]
        found = self._offsets(thinned, rate / at[1], noise)
        return cubic_at(found[:, None], np.arange(len(velocity)) / at[1])[:, 0]

    def _sigmas(self, seconds: Array, rate: float) -> Array:
        """In frames, for moves that last so long."""
        return np.asarray(_SIGMA_SHARE * self.duration * (seconds / USUAL_MOVE) ** self.adapt * rate)

    def _offsets(self, velocity: Array, rate: float, noise: float) -> Array:
        count = len(velocity)
        blurred = smooth(velocity, _VELOCITY_BLUR, rate, mirrored=True)
        speed = length(blurred)
        moves = find_moves(speed, rate, noise) if speed.sum() > noise * rate else []
        if not moves:
            return np.zeros(velocity.shape)
        starts = np.array([move.start for move in moves])
        stops = np.array([move.stop for move in moves])
        sigmas = self._sigmas(np.array([move.seconds for move in moves]), rate)
        lags, kernels = self._kernels(sigmas, rate)
        distances = _over_moves(np.add, speed, starts, stops)
        middles = _over_moves(np.add, speed * np.arange(count), starts, stops) / distances

        # Shaking covers distance too, but gets nowhere.
        path = np.cumsum(blurred, axis=0) / rate
        extents = length(_over_moves(np.maximum, path, starts, stops) - _over_moves(np.minimum, path, starts, stops))
        kernels *= smoothstep(extents / noise - 1)[:, None]

        # Each frame spreads its velocity over its neighbours, by its own move's kernel.
        reach = int(lags[-1])
        sources = np.arange(-reach, count + reach)
        inside = np.clip(sources, 0, count - 1)  # a move that the clip's end cuts off goes on
        move_at = np.maximum(np.searchsorted(starts, inside, "right") - 1, 0)
        in_move = (inside >= starts[move_at]) & (inside < stops[move_at])
        pushes = velocity[inside] * in_move[:, None]
        result = np.zeros((count, 3))
        for first in range(0, count, _AT_ONCE):
            frames = np.arange(first, min(first + _AT_ONCE, count))
            near = slice(first, frames[-1] + 2 * reach + 1)
            near_moves = sliding_window_view(move_at[near], len(lags))
            weights = kernels[near_moves, np.arange(len(lags))[::-1]]
            if self.overshoot == self.wind_up:
                weights *= self.wind_up
            else:
                past_middle = smoothstep((frames[:, None] - middles[near_moves]) / (2 * sigmas[near_moves]) + 0.5)
                weights *= self.wind_up + (self.overshoot - self.wind_up) * past_middle
            result[frames] = np.einsum("fl,fal->fa", weights, sliding_window_view(pushes[near], len(lags), axis=0))
        return result


def capped(offsets: Array, most: float) -> Array:
    """Vectors (..., 3) whose length levels off at `most`."""
    size = np.maximum(length(offsets), 1e-12)[..., None]
    return np.asarray(offsets * most * np.tanh(size / most) / size)
