"""Feet that slide over the floor on purpose, as in a lunge that was keyed by hand.

Skate is travel that does not match the steps, a whole body that drifts, or a foot that creeps or jitters. A glide is
none of these: outside a walk or run, a standing foot moves briskly, and by itself.
"""

import numpy as np

from ..anatomy import measurements
from ..clip.motion import Motion, cached
from ..contact.feet import find_contacts
from ..contact.soles import estimate_treadmill, level_hips_path, sole_points
from ..maths.filters import runs, smooth, widened
from ..maths.vectors import HORIZONTAL, Array, accumulated, length
from .gait import find_gait

# In leg lengths.
_LEAST_GLIDE = 0.08
_LEAST_WALK = 1.0  # that the hips cover in the time below

# In beats.
_GLIDE_TIME = 2.5  # in which the least glide must be covered
_WALK_TIME = 8.0
_EASING = 4.0  # before and after, in which the foot may gather way, settle or come back
_BLUR = 0.15

_OF_TRAVEL = 0.6  # share of the hips' travel that a glide covers at least
_BY_ITSELF = 0.4  # share of a glide that the other foot does not share, or the hips while that is lifted


def _slide(points: Array) -> Array:
    """The level path, (frames, 3), of the stiller of a heel and toe, (frames, 2, 3). A pivot is no slide."""
    steps = np.diff(points, axis=0) * HORIZONTAL
    stiller = length(steps).argmin(axis=1)
    return accumulated(steps[np.arange(len(steps)), stiller])


def _covered(motion: Motion, path: Array, beats: float) -> Array:
    """How far a path, (frames, 3), gets in this time around each frame, (frames, 3)."""
    beat = measurements.beat(motion)
    path = smooth(path, _BLUR * beat, motion.rate)
    frames = np.arange(len(path))
    reach = max(round(beats / 2 * beat * motion.rate), 1)
    return np.asarray(path[np.minimum(frames + reach, len(path) - 1)] - path[np.maximum(frames - reach, 0)])


def _in_stand(motion: Motion, slide: Array, hips: Array, partner: Array) -> Array:
    """When a foot glides in one stand, (frames,), from its path and the others', (frames, 3)."""
    slid, travel, shared = (_covered(motion, path, _GLIDE_TIME) for path in (slide, hips, partner))
    distance = length(slid)
    brisk = distance > _LEAST_GLIDE * measurements.leg_length(motion)
    outruns = distance > _OF_TRAVEL * length(travel)
    by_itself = length(slid - shared) > _BY_ITSELF * distance
    return widened(brisk & outruns & by_itself, round(_EASING * measurements.beat(motion) * motion.rate))


def _walking(motion: Motion, hips: Array) -> Array:
    """When steps carry the hips, (frames, 3), somewhere, (frames,)."""
    gait = find_gait(motion)
    if not gait:
        return np.zeros(len(motion), bool)
    far = length(_covered(motion, hips, _WALK_TIME)) > _LEAST_WALK * measurements.leg_length(motion)
    return np.asarray(gait.stepping & far)


@cached
def find_glides(motion: Motion) -> Array:
    """When each standing foot glides, (frames, 2). One that the user marked as planted never does."""
    gliding = np.zeros((len(motion), 2), bool)
    if motion.contacts is not None or len(motion) < 2:
        return gliding
    contacts = find_contacts(motion)
    standing = contacts.any(axis=2)
    points = sole_points(motion)
    ground = np.outer(motion.times, estimate_treadmill(motion, points, contacts))
    hips = level_hips_path(motion) - ground
    slides = [_slide(points[:, side] - ground[:, None]) for side in range(2)]
    for side, other in ((0, 1), (1, 0)):
        other_stands = standing[1:, other] & standing[:-1, other]
        partner = accumulated(np.where(other_stands[:, None], np.diff(slides[other], axis=0), np.diff(hips, axis=0)))
        for start, stop in runs(standing[:, side]):
            stand = slice(start, stop)
            if length(np.ptp(slides[side][stand], axis=0)) > _LEAST_GLIDE * measurements.leg_length(motion):
                gliding[stand, side] = _in_stand(motion, slides[side][stand], hips[stand], partner[stand])
    return gliding & ~_walking(motion, hips)[:, None] if gliding.any() else gliding
