"""Dong et al.'s way of holding feet: leave the pose alone and move the whole body."""

import numpy as np

from ...analysis.foot_slip import both_slips, fitted_treadmill, stays_down
from ...anatomy import measurements
from ...clip.motion import Motion
from ...clip.posing import shifted
from ...contact.soles import sole_points, soles
from ...maths.filters import runs, smooth
from ...maths.vectors import Array, accumulated

_WEIGHT_SHIFT = 0.2  # seconds in which a foot takes or gives up the weight
_HEIGHT_BLUR = 0.03  # seconds
_LEAST_STAIRS = 0.2  # leg lengths between the lowest stand and the highest


def _loads(held: Array, rate: float) -> Array:
    """With both feet down, the weight passes gradually from the one that is about to lift. Both are (steps, 2)."""
    loads = np.zeros(held.shape)
    for side in range(2):
        for start, stop in runs(held[:, side]):
            since_landing = np.arange(1, stop - start + 1)
            from_either_end = np.minimum(since_landing, since_landing[::-1])
            loads[start:stop, side] = np.minimum(from_either_end, _WEIGHT_SHIFT * rate) ** 2
    return loads


def _height_shift(motion: Motion, standing: Array) -> Array:
    """What brings the lowest standing foot to one level, (frames,). `standing` is (frames, 2)."""
    foot_heights = sole_points(motion)[..., 2].min(axis=2)
    supported = standing.any(axis=1)
    lowest = np.where(standing, foot_heights, np.inf).min(axis=1)[supported]
    above = lowest - max(np.median(lowest), motion.setup.floor)
    if np.ptp(above) > _LEAST_STAIRS * measurements.leg_length(motion):
        return np.zeros(len(motion))
    frames = np.arange(len(motion))
    return -smooth(np.interp(frames, frames[supported], above), _HEIGHT_BLUR, motion.rate)


def plant_by_hips(motion: Motion, contacts: Array) -> Motion:
    """The supporting foot stays put at these contacts, (frames, 2, 2)."""
    feet = soles(motion)
    treadmill = fitted_treadmill(motion, feet, contacts)
    held = stays_down(contacts)
    if not held.any():
        return motion
    supported = np.flatnonzero(held.any(axis=1))
    loads = _loads(held, motion.rate)[supported, :, None]
    slip = (both_slips(feet, contacts, treadmill / motion.rate)[supported] * loads).sum(axis=1) / loads.sum(axis=1)
    # Through a flight the body keeps the correction's speed, as it would keep its own.
    steps = np.column_stack([np.interp(np.arange(len(held)), supported, column) for column in slip.T])
    shift = -accumulated(steps)
    shift -= shift[motion.loop_view.margin]
    shift[:, 2] = _height_shift(motion, contacts.any(axis=2))
    return shifted(motion, shift)
