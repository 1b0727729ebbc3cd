"""How fast a clip covers the ground, whether it travels or plays in place."""

import numpy as np

from ..clip.motion import Motion, cached
from ..contact.feet import find_contacts
from ..contact.soles import estimate_treadmill, sole_points, treadmill_velocity
from ..maths.vectors import Array, length
from . import signals


@cached
def ground_velocity(motion: Motion) -> Array:
    """The usual velocity of the ground under a clip that is in place, (3,); zero for any other."""
    if not motion.skeleton.roles or len(motion) < 2:
        return np.zeros(3)
    if not (rough := treadmill_velocity(motion)).any():
        return rough
    fitted = estimate_treadmill(motion, sole_points(motion), find_contacts(motion))
    return fitted if fitted.any() else rough


def travel_speed(motion: Motion) -> float:
    """Metres a second over the ground."""
    clip = motion.performance()
    if len(clip) < 2:
        return 0.0
    path = signals.body_path(clip) - np.outer(clip.times, ground_velocity(clip))
    # A second apart, to skip the sway.
    stops = np.linspace(0, len(clip) - 1, max(int(clip.duration), 1) + 1).round().astype(int)
    return float(length(np.diff(path[stops, :2], axis=0)).sum() / clip.duration)


def surge(treadmill: Array, moments: Array, loops: bool) -> Array:
    """The shift, (frames, 3), that keeps the ground at one speed when a clip in place is played at these moments.

    The body then runs ahead and falls back, as it does over real ground. A loop stays where it is on average.
    """
    behind = np.linspace(moments[0], moments[-1], len(moments)) - moments
    return np.outer(behind - loops * behind[:-1].mean(), treadmill)
