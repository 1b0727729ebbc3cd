"""Setting the feet further apart on a character whose legs are thicker than the clip's."""

import numpy as np

from ...analysis import overlap
from ...anatomy import solids
from ...clip.motion import Motion
from ...contact.foot_targets import FootTargets
from ...maths.vectors import Array
from ..stride import widened

_USUAL = 95  # percentile of the clip: a rarer brush is left to the solver

# In leg lengths.
_UNSEEN = 0.03
_WIDEST = 0.15


def _depths(motion: Motion) -> Array:
    """How deep the shins are in each other, in leg lengths, (samples,)."""
    placed = solids.thinned(motion)
    shins = overlap.numbered(placed.body, [("left_shin", "right_shin")])
    return np.asarray(-overlap.gaps(placed, shins)[:, 0] / placed.body.leg)


def feet_with_room(result: Motion, clip: Motion) -> FootTargets:
    """The solver moves no standing foot, so the whole clip gets one wider stance."""
    deeper = float(np.percentile(_depths(result), _USUAL) - np.percentile(_depths(clip), _USUAL))
    wider = float(np.clip(deeper - _UNSEEN, 0, _WIDEST)) * solids.collision_shapes(result).leg
    return widened(result, FootTargets.of(result), wider)
