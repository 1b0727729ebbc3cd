"""How far two hands that are on one thing come apart."""

from itertools import pairwise

import numpy as np

from ..anatomy import measurements
from ..anatomy.solids import collision_shapes
from ..clip.motion import Motion
from ..contact.contact import HANDS
from ..contact.hands.uses import GRIP, find_uses
from ..maths.filters import runs
from ..maths.vectors import Array, length

_RIGID = 0.03  # leg lengths between the quartiles of the distance, in a grip whose hands do not slide
_BRIEFLY = 5.0  # beats. A grip that lets go for no longer has opened, and not ended


def _apart(motion: Motion) -> Array:
    left, right = collision_shapes(motion).only(HANDS).on(motion).centres.swapaxes(0, 1)
    return length(left - right)


def grip_gaps(motion: Motion, source: Motion | None = None) -> Array | None:
    """In metres, (frames,). None without a grip.

    They are measured from the distance in a source that keeps time with the clip, or else from each grip's usual one.
    """
    if not (grips := find_uses(source or motion)[:, GRIP]).any():
        return None
    apart = _apart(motion)
    if source:
        at = np.linspace(0, len(source) - 1, len(motion))
        was = np.interp(at, np.arange(len(source)), _apart(source))
        scale = measurements.leg_length(motion) / measurements.leg_length(source)
        # On another body the thing may have kept its size or not.
        gaps = np.abs(apart - np.clip(apart, min(scale, 1) * was, max(scale, 1) * was))
        return np.asarray(gaps * grips[np.round(at).astype(int)])
    reach, gaps = round(_BRIEFLY * measurements.beat(motion) * motion.rate), np.zeros(len(motion))
    spans = np.array(grips)
    for (_, stop), (start, _) in pairwise(runs(grips)) if motion.hand_uses is None else ():
        spans[stop:start] = start - stop < reach
    for start, stop in runs(spans):
        least, usual, most = np.percentile(apart[start:stop][grips[start:stop]], [25, 50, 75])
        may_slide = motion.hand_uses is None and most - least > _RIGID * measurements.leg_length(motion)
        gaps[start:stop] = np.maximum(apart[start:stop] - usual, 0) * ~(grips[start:stop] & may_slide)
    return gaps
