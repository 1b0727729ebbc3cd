"""Choosing few keys for a sampled curve."""

import numpy as np

from .vectors import Array, length, smoothstep


def hermite(start: Array, end: Array, start_slope: Array, end_slope: Array, span: Array, u: Array) -> Array:
    """The cubic between two keys that lie `span` apart, as u goes from 0 to 1. The arrays broadcast."""
    tangents = span * u * (1 - u) * ((1 - u) * start_slope - u * end_slope)
    return np.asarray(start + (end - start) * smoothstep(u) + tangents)


def few_keys(frames: Array, values: Array, tolerance: float) -> tuple[Array, Array]:
    """The samples to keep, and each one's slope, so that cubic pieces between them stay within the tolerance.

    `frames` is (samples,) and `values` is (samples, components). All components share their keys, and the results
    are (keys,) and (keys, components).
    """
    slopes = np.gradient(values, frames, axis=0)
    samples = np.arange(len(frames))
    kept = np.array([0, len(frames) - 1])
    while True:
        piece = np.minimum(np.searchsorted(kept, samples, "right"), len(kept) - 1) - 1
        before = kept[piece]
        after = kept[piece + 1]
        span = (frames[after] - frames[before])[:, None]
        u = (frames - frames[before])[:, None] / span
        miss = length(hermite(values[before], values[after], slopes[before], slopes[after], span, u) - values)
        worst_of_piece = np.maximum.reduceat(miss, kept[:-1])[piece]
        worst = np.flatnonzero((miss > max(tolerance, 1e-9)) & (miss == worst_of_piece))
        if not len(worst):
            return kept, slopes[kept]
        kept = np.union1d(kept, worst)
