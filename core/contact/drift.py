"""The slow drift in height of a capture from video or an inertial suit, told from stairs and ramps.

The limits were chosen with one take from video, and CMU's stairs and uneven ground, in view.
"""

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..maths.filters import derivative, median, smooth
from ..maths.vectors import Array, length
from .soles import sole_points

# In leg lengths.
_LEAST_DRIFT, _MOST_DRIFT = 0.06, 0.4
_FASTEST_DRIFT = 0.08  # in a second
_A_STEP = 0.085  # between two feet that both stand
_LOWEST_HIPS = 0.6
_SOLE = 0.02
_RAMP_RUN = 2.0
_OFF_THE_RAMP = 0.25  # share of the heights' spread

# In seconds.
_SHORTEST_TAKE = 3.0
_BLUR = 0.6
_BOTH_STAND = 0.12


def _lies_on_a_ramp(places: Array, heights: Array) -> bool:
    """Whether the heights, (frames,), follow from the places, (frames, 2). Both are in leg lengths."""
    terms = np.column_stack([places, np.ones(len(places))])
    unexplained = heights - terms @ np.linalg.lstsq(terms, heights, rcond=None)[0]
    return bool(length(np.ptp(places, axis=0)) > _RAMP_RUN and unexplained.std() < _OFF_THE_RAMP * heights.std())


def find_drift(motion: Motion, contacts: Array) -> Array | None:
    """Metres, (frames,), by which the ground under the contacts is off the floor, if it drifts."""
    leg, down = measurements.leg_length(motion), contacts.any(axis=2)
    standing = np.flatnonzero(down.any(axis=1))
    if len(standing) < _SHORTEST_TAKE * motion.rate or motion.loop_view.margin:  # a loop that rises, climbs
        return None
    points = sole_points(motion) / leg
    heights = points[..., 2].min(axis=2)
    hips = placement(motion, motion.skeleton.humanoid("Finding drift").hips).position[:, 2] / leg
    if (hips - heights.min(axis=1)).min() < _LOWEST_HIPS:  # the feet of one who sits or lies say nothing of the floor
        return None
    lowest = np.where(down, heights, np.inf).min(axis=1)[standing]
    ground = smooth(np.interp(np.arange(len(motion)), standing, lowest), _BLUR, motion.rate, mirrored=True)
    between_feet = np.abs(np.diff(heights, axis=1))[:, 0] * down.all(axis=1)
    has_steps = median(between_feet, round(2 * _BOTH_STAND * motion.rate)).max() > _A_STEP
    is_slow = np.abs(derivative(ground, motion.rate)).max() < _FASTEST_DRIFT
    if has_steps or not (is_slow and _LEAST_DRIFT < np.ptp(ground) < _MOST_DRIFT):
        return None
    if _lies_on_a_ramp(points[standing, ..., :2].mean(axis=(1, 2)), lowest):
        return None
    return np.asarray(leg * (ground - np.clip(motion.setup.floor / leg + _SOLE, ground.min(), ground.max())))
