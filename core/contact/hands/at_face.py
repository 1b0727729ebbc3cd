"""When a hand holds something at the face, such as a cup or a telephone, or guards it.

Lengths are in arm lengths and times in beats. The limits were chosen with CMU's takes of drinking in view.
"""

import numpy as np

from ...maths.vectors import Array, length, unit
from .arms import Arms

# Pairs are the limit for it to begin, and the one for it to last.
_IN_FRONT = (0.68, 0.78)  # from the head's surface: the hand may be at the far end of a bottle
_BESIDE = (0.25, 0.35)
_BELOW_SHOULDER = (0.12, 0.35)
_STILL = (0.1, 0.35)  # in a beat, as the head sees it
_FACED = 0.65  # cosine from the way that the head faces
_BENT = np.radians(65)
_SHORTEST = 1.0
_EVIDENCE = 0.3  # share of a stay that must show it


def find_at_face(arms: Arms) -> Array:
    """(samples, 2)."""
    if "head" not in arms.solids.body.names:
        return np.zeros((len(arms), 2), bool)
    palms = arms.seen_from("head", arms.palms)
    gaps = arms.solids.gap(arms.solids.body.names.index("head"), palms * arms.size) / arms.size
    speeds, is_faced = length(arms.velocity(palms)), -unit(palms)[..., 1] > _FACED
    begins, lasts = (
        ((gaps < beside) | (is_faced & (gaps < in_front)))
        & (arms.lines[..., 2] > -below)
        & (speeds < still)
        & (arms.bends > _BENT)
        for in_front, beside, below, still in zip(_IN_FRONT, _BESIDE, _BELOW_SHOULDER, _STILL, strict=True)
    )
    return np.column_stack([arms.spells(begins[:, side], lasts[:, side], _SHORTEST, _EVIDENCE) for side in range(2)])
