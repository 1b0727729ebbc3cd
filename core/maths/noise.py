"""Smooth, seeded variation."""

import numpy as np

from .vectors import Array

_SINES = 3


def wandering(times: Array, period: float | None, swings: tuple[float, float], seed: list[int], count: int) -> Array:
    """Signals of spread 1, (frames, count), whose swings last between the two numbers of seconds.

    They repeat with a loop of this period. A swing that is too slow for the loop holds still.
    """
    random = np.random.default_rng(seed)
    shortest, longest = np.log(swings)
    # One sine from each third of the range, so that no seed is all slow or all quick.
    places = (np.arange(_SINES) + random.uniform(size=(count, _SINES))) / _SINES
    hz = np.exp(-(shortest + places * (longest - shortest)))
    phases = random.uniform(0, 2 * np.pi, (count, _SINES))
    if period:
        hz = np.round(hz * period) / period
    return np.asarray(np.sin(2 * np.pi * hz * times[:, None, None] + phases).sum(axis=2) * np.sqrt(2 / _SINES))
