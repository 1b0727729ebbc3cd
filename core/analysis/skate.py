"""How fast the foot that bears the body slides.

A runner's foot brushes the floor as it comes and goes, at the speed of the swing, and nobody sees a slide in that.
What shows is a foot that moves while the weight is on it, and for longer than an impact or a pivot takes.
"""

import numpy as np

from ..anatomy import measurements
from ..clip import timing
from ..clip.motion import Motion
from ..contact.soles import estimate_treadmill, level_hips_path, sole_points
from ..maths.filters import derivative, median, rough_median, smooth
from ..maths.vectors import Array, length

# In leg lengths.
_IN_PLACE = 0.6  # the range of the hips
_NEAR_GROUND = 0.03
_ON_TREADMILL = 0.024  # above the feet's low level

# In beats.
_SOLE_BLUR = 0.034
_TREADMILL_WINDOW = 1.7
_SLIDE_WINDOW = 3.2  # of bearing: a slide counts once it fills half of this

_BOX_DEVIATION = 12**-0.5  # the standard deviation of an even window, in its lengths

# In natural speeds.
_SLOWEST_TREADMILL = 0.07
_CLEAR_TREADMILL = 0.24
_FAST_WALK = 0.42
_WALKING_ALLOWANCE = {0.05: 1, 0.12: 0.7, 0.24: 0.7, _FAST_WALK: 1}  # the factor on the limits at each speed


def _changing_treadmill(motion: Motion, points: Array) -> Array:
    """The ground's velocity, (frames, 2), under soles (frames, 4, 3) that stay in place and go from walk to run."""
    lowest = points[..., 2].argmin(axis=1)
    height = points[..., 2].min(axis=1)
    down = height < np.percentile(height, 30) + _ON_TREADMILL * measurements.leg_length(motion)
    velocity = derivative(points[..., :2], motion.rate)[np.arange(len(points)), lowest]
    window = round(_TREADMILL_WINDOW * measurements.beat(motion) * motion.rate)
    treadmill = timing.nearest(median(velocity[down], window, mirrored=True), np.cumsum(down) - 1)
    return np.where(length(treadmill)[:, None] > _SLOWEST_TREADMILL * measurements.natural_speed(motion), treadmill, 0)


def ground_velocity(motion: Motion) -> Array:
    """How the ground moves under a clip that is in place, (frames, 2); zero for any other."""
    points = sole_points(motion)
    treadmill = np.tile(estimate_treadmill(motion, points)[:2], (len(motion), 1))
    if length(np.ptp(level_hips_path(motion), axis=0)) >= _IN_PLACE * measurements.leg_length(motion):
        return treadmill
    changing = _changing_treadmill(motion, points.reshape(len(motion), -1, 3))
    is_clear = np.percentile(length(changing), 90) > _CLEAR_TREADMILL * measurements.natural_speed(motion)
    return changing if treadmill.any() or is_clear else treadmill


def sustained(velocity: Array, bearing: Array, beat: float, wobbles: bool = False) -> Array:
    """The speed, (samples,), of what lasts in a velocity, (samples, axes), while a part bears, (samples,).

    An impact does not last. Going to and fro counts only with `wobbles`. `beat` is in samples.
    """
    window = round(_SLIDE_WINDOW * beat)
    speed = np.zeros(len(velocity))
    if bearing.sum() <= min(window, len(velocity) / 2) / 2:
        return speed
    speed[bearing] = rough_median(length(velocity[bearing]), window)
    if not wobbles:
        drift = smooth(velocity[bearing], _SLIDE_WINDOW * _BOX_DEVIATION, beat, mirrored=True)
        speed[bearing] = np.minimum(speed[bearing], length(drift))
    return speed


def stillest_sole(motion: Motion, ground: Array, contacts: Array) -> tuple[Array, Array]:
    """The level velocity over the ground of the stillest sole point that is down, (frames, 2), and when any is."""
    points = sole_points(motion).reshape(len(motion), -1, 3)
    heights = points[..., 2]
    # A foot that slides fast is no contact, and one on a stair is not low.
    low = heights < np.percentile(heights, 10, axis=0) + _NEAR_GROUND * measurements.leg_length(motion)
    down = low | contacts.reshape(low.shape)
    paths = smooth(points[..., :2], _SOLE_BLUR * measurements.beat(motion), motion.rate)
    steps = np.diff(paths, axis=0) * motion.rate - ground[1:, None]
    # A frame is as still as the stiller of its two steps, so that low rates do not make a landing a slide.
    candidates = np.concatenate([np.concatenate([steps[:1], steps]), np.concatenate([steps, steps[-1:]])], axis=1)
    stillest = np.where(np.tile(down, 2), length(candidates), np.inf).argmin(axis=1)
    return candidates[np.arange(len(motion)), stillest], down.any(axis=1)


def skate_allowance(motion: Motion, ground: Array) -> Array:
    """The factor on the limits, (frames,). A slide is seen against the body's speed: the least shows in a slow walk."""
    velocity = derivative(level_hips_path(motion)[:, :2], motion.rate) - ground
    speed = length(velocity) / measurements.natural_speed(motion)
    walking = np.interp(np.median(speed), list(_WALKING_ALLOWANCE), list(_WALKING_ALLOWANCE.values()))
    running = smooth(speed, measurements.beat(motion), motion.rate, mirrored=True) / _FAST_WALK
    return np.maximum(walking, running)
