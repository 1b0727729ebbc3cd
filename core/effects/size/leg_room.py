"""Setting the feet further apart on a character whose legs are thicker than the clip's."""

import numpy as np

from ...analysis import overlap
from ...anatomy import solids
from ...clip.motion import Motion
from ...maths.vectors import Array
from ...solve import foot_placement

_USUAL = 95  # percentile of the clip: a rarer brush is left to the solver

# In leg lengths.
_UNSEEN = 0.03
_WIDEST = 0.15


def _depths(motion: Motion) -> Array:
    """How deep the shins are in each other, in leg lengths, (samples,)."""
    placed = solids.thinned(motion)
    shins = overlap.numbered(placed.body, [("left_shin", "right_shin")])
    return np.asarray(-overlap.gaps(placed, shins)[:, 0] / placed.body.leg)


def with_room_for_legs(result: Motion, clip: Motion) -> Motion:
    """The solver moves no standing foot, so the whole clip gets one wider stance."""
    deeper = float(np.percentile(_depths(result), _USUAL) - np.percentile(_depths(clip), _USUAL))
    if deeper <= _UNSEEN:
        return result
    widen = min(deeper - _UNSEEN, _WIDEST) * solids.collision_shapes(result).leg
    return foot_placement.stepping(result, result, widen=widen)
