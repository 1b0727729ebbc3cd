"""Filters along time, the first axis: (frames, ...) in and out. None of them shifts anything in time."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .vectors import Array, smoothstep

_NARROWEST_BLUR = 0.2  # samples: a smaller standard deviation changes nothing
_ROUGH_WINDOW = 36  # samples


def derivative(values: Array, rate: float) -> Array:
    """The change in a second, by central differences."""
    return np.asarray(np.gradient(values, axis=0) * rate)


def padded(values: Array, reach: int, mirrored: bool = False) -> Array:
    """Continued past both ends: by point reflection, which keeps the end values and slopes.

    Mirroring keeps the mean instead.
    """
    if 0 < reach < len(values):  # the usual case, and numpy's pad is slow
        before = values[1 : reach + 1][::-1]
        after = values[-reach - 1 : -1][::-1]
        if mirrored:
            return np.concatenate([before, values, after])
        return np.concatenate([2 * values[0] - before, values, 2 * values[-1] - after])
    widths = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    if len(values) < 2:
        return np.pad(values, widths, "edge")
    return np.pad(values, widths, "reflect", reflect_type="even" if mirrored else "odd")


def cubic_at(values: Array, at: Array) -> Array:
    """Catmull-Rom interpolation, which unlike straight lines keeps a parabola's acceleration.

    `values` is (frames, joints, n) and `at` is (samples,), in frames. Returns (samples, joints, n).
    """
    if len(values) < 3:
        t = np.clip(at, 0, len(values) - 1)[:, None, None]
        return np.asarray(values[0] * (1 - t) + values[-1] * t)
    before, after = (3 * (v[0] - v[1]) + v[2] for v in (values, values[::-1]))
    # Time goes last, where numpy's loops are fastest.
    longer = np.ascontiguousarray(np.concatenate([before[None], values, after[None]]).T)
    at = np.clip(at, 0, len(values) - 1)
    i = np.minimum(at.astype(int), len(values) - 2)
    t = at - i
    weights = (t * (t * (2 - t) - 1), t * t * (3 * t - 5) + 2, t * (t * (4 - 3 * t) + 1), t * t * (t - 1))
    return np.asarray(sum(longer.take(i + k, axis=-1) * (weight / 2) for k, weight in enumerate(weights))).T


def resampled(values: Array, at: Array) -> Array:
    """As `cubic_at`, for values of any shape, (frames, ...)."""
    return cubic_at(values.reshape(len(values), -1, 1), at).reshape(len(at), *values.shape[1:])


def _by_column(values: Array, work: Callable[[Array], Array], level: float = 1) -> Array:
    """Filter each channel that moves; the others are only multiplied by `level`."""
    result = np.array(values.reshape(len(values), -1).T, float, order="C")
    moving = np.ptp(result, axis=1) > 0
    for index in np.flatnonzero(moving):
        result[index] = work(result[index])
    result[~moving] *= level
    return result.T.reshape(values.shape)


def smooth(values: Array, seconds: float, rate: float, mirrored: bool = False) -> Array:
    """A Gaussian blur whose standard deviation is this long."""
    sigma = seconds * rate
    if sigma < _NARROWEST_BLUR:
        return values
    reach = int(4 * sigma) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    kernel /= kernel.sum()
    return _by_column(values, lambda column: np.convolve(padded(column, reach, mirrored), kernel, "valid"))


def _fast_fft_size(least: int) -> int:
    """The first size from this one that is 4, 5 or 6 times a power of two."""
    return min(base << max(int(np.ceil(np.log2(least / base))), 0) for base in (4, 5, 6))


def with_gain(
    values: Array, rate: float, gain: Callable[[Array], Array], settles_in: float, mirrored: bool = False
) -> Array:
    """Multiply each frequency, in Hz, by a gain. `settles_in` is how many seconds the filter looks around."""
    reach = min(int(settles_in * rate) + 2, 4 * len(values))
    size = len(values) + 2 * reach
    fast_size = _fast_fft_size(size)
    gains = gain(np.fft.rfftfreq(fast_size, 1 / rate))

    def work(column: Array) -> Array:
        longer = padded(column, reach, mirrored)
        trend = np.linspace(longer[0], longer[-1], size)  # taken out so that the ends meet
        spectrum = np.fft.rfft(longer - trend, fast_size)
        filtered = np.fft.irfft(spectrum * gains, fast_size)[:size] + gains[0] * trend
        return np.asarray(filtered[reach:-reach])

    return _by_column(values, work, gains[0])


def low_pass(values: Array, cutoff: float, rate: float) -> Array:
    """A second-order Butterworth filter run both ways: half the amplitude is left at the cutoff."""
    return with_gain(values, rate, lambda hz: 1 / (1 + (hz / cutoff) ** 4), 2 / cutoff)


def median(values: Array, samples: int, mirrored: bool = False) -> Array:
    """A running median over an odd number of samples."""
    reach = samples // 2
    if reach < 1:
        return values

    def work(column: Array) -> Array:
        windows = sliding_window_view(padded(column, reach, mirrored), 2 * reach + 1)
        return np.partition(windows, reach)[:, reach]

    return _by_column(values, work)


def short_median(values: Array) -> Array:
    """Along the first axis, as `np.median`, whose overhead outweighs the work on a few values."""
    ordered = np.sort(values, axis=0)
    return np.asarray((ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2)


def rough_median(values: Array, samples: int) -> Array:
    """A mirrored running median of a curve, (frames,), from so few of its samples that a wide one costs no more."""
    step = max(samples // _ROUGH_WINDOW, 1)
    thin = median(values[::step], samples // step, mirrored=True)
    return np.asarray(np.interp(np.arange(len(values)) / step, np.arange(len(thin)), thin))


def _with_ends_held(values: Array, reach: int) -> Array:
    return values.take(np.arange(-reach, len(values) + reach), axis=0, mode="clip")


def envelope(values: Array, seconds: float, rate: float) -> Array:
    """A smooth curve, nowhere below the values, (frames, ...), that is zero further than twice this long from any."""
    reach = max(round(seconds * rate), 1)
    peaks = running_max(_with_ends_held(values, reach), reach)
    kernel = np.hanning(2 * reach + 3)[1:-1]
    return np.asarray(np.apply_along_axis(np.convolve, 0, peaks, kernel / kernel.sum(), "valid"))


def bridged(values: Array, known: Array) -> Array:
    """Values, (frames, columns), with straight lines across all but the known frames, which are a mask or indices."""
    frames = np.arange(len(values))
    return np.column_stack([np.interp(frames, frames[known], column) for column in values[known].T])


def runs(mask: Array) -> list[tuple[int, int]]:
    """Start and stop of each stretch of a mask, (frames,), that is true."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def running_max(values: Array, reach: int) -> Array:
    """The greatest within this many samples on either side."""
    result = _with_ends_held(values, reach)
    covered = 1
    while covered < 2 * reach + 1:  # each round doubles the window
        step = min(covered, 2 * reach + 1 - covered)
        result = np.maximum(result[:-step], result[step:])
        covered += step
    return result


def widened(mask: Array, reach: int) -> Array:
    """True within this many samples of a true one."""
    return running_max(mask, reach)


def extended(values: Array, held: Array, ease: float, coasting: float = 0.0) -> Array:
    """Carry the held frames' values into the gaps, fading over `ease` samples, and their slope for a share of those.

    `values` and the result are (frames, channels), and `held` is (frames,).
    """
    result = np.where(held[:, None], values, 0.0)
    count = len(held)
    frames = np.arange(count)
    gaps = frames[~held]
    previous = np.maximum.accumulate(np.where(held, frames, -1))[gaps]
    following = np.minimum.accumulate(np.where(held, frames, count)[::-1])[::-1][gaps]
    between_holds = (previous >= 0) & (following < count)
    spans = np.where(between_holds, np.minimum(ease, following - previous), ease)
    for edges, inward in ((previous, -1), (following, 1)):
        near = (edges >= 0) & (edges < count) & (np.abs(gaps - edges) <= spans)
        edge, span = edges[near], spans[near, None]
        away = np.abs(gaps[near] - edge)[:, None]
        carried = values[edge] * (1 - smoothstep(away / span))
        if coasting:
            inner = np.clip(edge + inward, 0, count - 1)
            slope = (values[edge] - values[inner]) * held[inner, None]
            carried += slope * away * np.maximum(1 - away / np.minimum(span, coasting * ease), 0) ** 2
        result[gaps[near]] += carried
    return result
