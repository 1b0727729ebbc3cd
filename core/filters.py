"""Filters along time, the first axis. None of them shifts anything in time."""

import numpy as np

from .vectors import Array


def padded(values: Array, reach: int) -> Array:
    """Continued past both ends by point reflection, which keeps the end values and their slopes."""
    widths = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    if len(values) < 2:
        return np.pad(values, widths, "edge")
    return np.pad(values, widths, "reflect", reflect_type="odd")


def convolve(values: Array, kernel: Array) -> Array:
    """With a symmetric kernel of odd length."""
    columns = padded(values, len(kernel) // 2).reshape(len(values) + len(kernel) - 1, -1).T
    return np.stack([np.convolve(column, kernel, "valid") for column in columns], axis=1).reshape(values.shape)


def smooth(values: Array, seconds: float, rate: float) -> Array:
    """A Gaussian blur whose standard deviation is this long."""
    sigma = seconds * rate
    if sigma < 0.2:
        return values
    kernel = np.exp(-0.5 * (np.arange(-int(4 * sigma) - 1, int(4 * sigma) + 2) / sigma) ** 2)
    return convolve(values, kernel / kernel.sum())
