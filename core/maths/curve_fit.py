"""Choosing few keys for a sampled curve."""

import numpy as np

from .vectors import Array, length


def few_keys(frames: Array, values: Array, tolerance: float) -> tuple[Array, Array]:
    """The samples to keep, and each one's slope, so that cubic pieces between them stay within the tolerance.

    `values` is (frames, components), and all components share their keys.
    """
    slopes, kept, every = np.gradient(values, frames, axis=0), np.array([0, len(frames) - 1]), np.arange(len(frames))
    while True:
        piece = np.minimum(np.searchsorted(kept, every, "right"), len(kept) - 1) - 1
        a, b = kept[piece], kept[piece + 1]
        span = (frames[b] - frames[a])[:, None]
        u = (frames - frames[a])[:, None] / span
        curve = (
            values[a]
            + (values[b] - values[a]) * u * u * (3 - 2 * u)
            + span * u * (1 - u) * ((1 - u) * slopes[a] - u * slopes[b])
        )
        miss = length(curve - values)
        worst = np.flatnonzero((miss > max(tolerance, 1e-9)) & (miss == np.maximum.reduceat(miss, kept[:-1])[piece]))
        if not len(worst):
            return kept, slopes[kept]
        kept = np.union1d(kept, worst)
