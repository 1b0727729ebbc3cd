"""Keeping a body's flight as gravity has it."""

import numpy as np

from ..analysis.flight import centre_height, flights, main_joints
from ..clip.motion import Motion
from ..clip.posing import shifted
from ..contact.feet import find_contacts
from ..maths.vectors import Array, Z


def falling_like(source: Motion, result: Motion, active: Array) -> Motion:
    """Swinging limbs and sinking hips bend the path of the centre of mass. In flight, take that out again.

    `active` weighs each frame, (frames,).
    """
    airborne = flights(source, find_contacts(source), main_joints(source))
    if not airborne:
        return result
    lost = centre_height(source) - centre_height(result)
    lift = np.zeros(len(source))
    for start, stop in airborne:
        lift[start:stop] = lost[start:stop] - np.linspace(lost[start], lost[stop - 1], stop - start)
    return shifted(result, np.outer(lift * active, Z))
