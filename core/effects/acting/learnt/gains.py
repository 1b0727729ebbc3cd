"""How much larger or smaller each part's sway, swing and sharpness are."""

import numpy as np

from ....maths.vectors import Array
from .model import BANDS, BONES, PARTS
from .standard import Standard

_NOISE = np.radians([1.5, 1, 0.5])  # in each band: sizes below this are not compared
_RANGE = (0.35, 2.5)


def _sizes(clip: Standard, weights: Array, tempo: float) -> Array:
    """(parts, bands), in radians. The bands follow the tempo, which is a trait of its own."""
    energy = np.array([np.average(clip.swing(a / tempo, b / tempo) ** 2, axis=0, weights=weights) for a, b in BANDS])
    return np.array([np.sqrt(energy[:, bones].sum(axis=2).mean(axis=1)) + _NOISE for bones in PARTS.values()])


def band_gains(
    neutral: Standard, neutral_weights: Array, styled: Standard, styled_weights: Array, tempo: float
) -> Array:
    """(parts, bands). The weights say how much each frame counts."""
    return np.asarray(np.clip(_sizes(styled, styled_weights, tempo) / _sizes(neutral, neutral_weights, 1), *_RANGE))


def by_bone(gains: Array) -> Array:
    """From (parts, bands) to (bones, bands)."""
    each = np.ones((len(BONES), len(BANDS)))
    for bones, part_gains in zip(PARTS.values(), gains, strict=True):
        each[bones] = part_gains
    return each
