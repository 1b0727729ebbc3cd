"""How a body is carried at each moment: upright or lying, on its feet or on something else."""

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion, remembered
from ..clip.skeleton import ends, uppers
from ..maths.filters import envelope, smooth
from ..maths.vectors import Array, Z, angle_between, ramp
from .touches import NOTHING, PARTS, WORLD, find_anchors

_TIPPING = np.radians([35, 80])  # of the trunk from the vertical, over which it stops being upright
_RISING = (0.3, 0.7)  # leg lengths of the hips above the lower ankle, over which a body comes to stand
_BEARING = [PARTS.index(part) for part in ("left_knee", "right_knee", "seat", "back")]
_HANDS = [PARTS.index(part) for part in ("left_hand", "right_hand")]
_BLUR = 0.4  # beats
_SETTLING = 1.0  # beats
_REACHING = 2.0  # beats from one handhold to the next


@remembered
def upright(motion: Motion) -> Array:
    """From 1 to 0 as the trunk goes level, as in lying or on all fours, and 0 upside down, (frames,)."""
    roles = motion.skeleton.humanoid("A posture")
    seat = positions(motion, uppers(roles.legs)).mean(axis=1)
    collar = positions(motion, uppers(roles.arms) or [roles.top]).mean(axis=1)
    weight = 1 - ramp(angle_between(collar - seat, Z), *_TIPPING)
    return smooth(weight, _BLUR * measurements.beat(motion), motion.rate, mirrored=True)


@remembered
def on_feet(motion: Motion) -> Array:
    """From 1 to 0 as the body squats, kneels, sits or lies, (frames,)."""
    legs = motion.skeleton.humanoid("A posture").legs
    beat = measurements.beat(motion)
    height = positions(motion, uppers(legs))[..., 2].mean(axis=1) - positions(motion, ends(legs))[..., 2].min(axis=1)
    risen = smooth(ramp(height / measurements.leg_length(motion), *_RISING), _BLUR * beat, motion.rate, mirrored=True)
    borne = (find_anchors(motion).anchors[:, _BEARING] == WORLD).any(axis=1)
    return np.asarray(risen * (1 - envelope(borne.astype(float), _SETTLING * beat, motion.rate)))


def busy_hands(motion: Motion) -> Array:
    """From 0 to 1 as each hand comes to rest on the body or the world, (frames, 2)."""
    touching = find_anchors(motion).anchors[:, _HANDS] != NOTHING
    return envelope(touching.astype(float), _SETTLING * measurements.beat(motion), motion.rate)


@remembered
def holding_on(motion: Motion) -> Array:
    """From 0 to 1 as the body comes to hold on to a ladder, a rail or the like, (frames,)."""
    touches = find_anchors(motion)
    holding = (touches.anchors[:, _HANDS] == WORLD).any(axis=1) & touches.on_furniture
    return envelope(holding.astype(float), _REACHING * measurements.beat(motion), motion.rate)
