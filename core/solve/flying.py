"""Keeping a body's flight as gravity has it."""

import numpy as np

from ..analysis.flight import centre_height
from ..clip.motion import Motion
from ..clip.posing import shifted
from ..maths.filters import runs
from ..maths.vectors import Array, Z


def restore_flight(motion: Motion, heights: Array, active: Array) -> Motion:
    """Swinging limbs and sinking hips bend the path of the centre of mass. Give it the curve of these heights again.

    They are NaN on the ground, and `active` weighs each frame. Both are (frames,).
    """
    if np.isnan(heights).all():
        return motion
    lost = heights - centre_height(motion)
    lift = np.zeros(len(motion))
    for start, stop in runs(~np.isnan(heights)):
        lift[start:stop] = lost[start:stop] - np.linspace(lost[start], lost[stop - 1], stop - start)
    return shifted(motion, np.outer(lift * active, Z))
