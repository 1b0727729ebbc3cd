"""A child's hips: the weight goes from leg to leg, and the bounce goes up as much as down."""

import numpy as np

from ....analysis.bends import bends
from ....analysis.carriage import on_feet
from ....analysis.flight import grounded
from ....contact.feet import find_contacts
from ....maths import quat
from ....maths.filters import derivative, envelope
from ....maths.moves import capped
from ....maths.vectors import HORIZONTAL, Array, X, ramp
from .cues import Cues, Whim
from .footwork import Footwork
from .trunk import vigour

_SETTLING = 1.3  # how soon the weight comes to rest on one leg, for a signal of spread 1
_WITH_THE_HAND = 1.5  # for an arm length: the weight goes under a hand that rises
_PELVIS_TURN = np.array([0, -1, 0.6])  # with the weight on the left, the right hip drops and comes forward
_WANDER_CAP = 0.07  # leg lengths
_HIGHEST_RISE = 0.055  # leg lengths: onto the toes
_DEEPEST_DIP = 0.03  # leg lengths, which bend a straight knee by 28°
_DEEPER_SQUAT = 0.06  # leg lengths more, where both knees are bent already, as before a jump
_SQUATTING = np.radians([20, 50])
_TRAVELLER_RISE = 0.15  # share of the added bounce
_REACHING_UP = (0.1, 0.8)  # arm lengths above where the hands have been of late
_SPRINGING_SPEED = 0.5  # arm lengths a beat

# A walking child's standing knee is bent by 6 to 19° (Schwartz et al. 2008). An adult capture's is often softer.
_SOFT_KNEE = np.radians([8, 26, 70])  # where straightening begins, is greatest, and ends
_STRAIGHTER_WALK = np.radians(13)
_MOST_STRAIGHTENING = 1.1  # times those


def restless_weight(cues: Cues) -> Array:
    """From 1 on the left foot to -1 on the right, (frames,), while the body stands on both."""
    on_both = cues.blurred(find_contacts(cues.motion).any(axis=2).all(axis=1).astype(float), beats=1) ** 2
    whim = cues.whims(Whim.WEIGHT, (5, 16), 1)[:, 0]
    left, right = cues.quick_part(cues.wrists[..., 2], beats=4).T
    return np.asarray(np.tanh(_SETTLING * whim + _WITH_THE_HAND * (left - right)) * on_both * cues.stays * cues.stands)


def weight_with_steps(cues: Cues, weight: Array, feet: Footwork) -> Array:
    """The weight, (frames,), as much as the sway asks for. It is off a foot before that steps."""
    lifting = envelope(feet.catching.astype(float), cues.beat, cues.motion.rate)
    return np.asarray(cues.manner.sway * (weight * (1 - lifting.max(axis=1)) + lifting[:, 1] - lifting[:, 0]))


def pelvis_turn(cues: Cues, weight: Array) -> Array:
    """Rotation vectors in the body's axes, (frames, 3)."""
    return np.outer(cues.fitted.hip_drop * weight, _PELVIS_TURN)


def loose_heels(cues: Cues, weight: Array) -> Array:
    """Radians by which the unloaded heel lifts, (frames, 2), which bends its knee."""
    unloaded = np.outer(weight, [-1, 1]).clip(0)
    return np.asarray(cues.fitted.loose_knee * unloaded * np.minimum(unloaded, 1))


def straighter_knees(cues: Cues) -> Array:
    """Radians to add to each knee's bend, (frames, 2): soft ones straighten, so that dips start from higher up."""
    bend = bends(cues.motion)[:, :2]
    least, softest, most = _SOFT_KNEE
    soft = ramp(bend, least, softest) * (1 - ramp(bend, softest, most))
    soft = cues.blurred(soft, beats=0.4)  # or a knee that passes quickly through that range would snap
    straighter = (_STRAIGHTER_WALK + (cues.fitted.knee_opening - _STRAIGHTER_WALK) * cues.stays) * cues.stands
    return np.asarray(-min(cues.manner.bounce, _MOST_STRAIGHTENING) * soft * straighter[:, None])


def level_shift(cues: Cues, weight: Array, feet: Footwork) -> Array:
    """In metres, (frames, 3): over the feet, with the weight shift, and wandering further than the adult's."""
    bearing = cues.blurred(feet.contacts.any(axis=2).astype(float), beats=0.6) + 0.3
    over_feet = (feet.offsets * bearing[..., None]).sum(axis=1) / bearing.sum(axis=1)[:, None]
    path = cues.blurred(cues.hips, beats=0.15, mirrored=False) / cues.leg
    wander = cues.quick_part(path, beats=2, mirrored=False) * HORIZONTAL
    wander = capped(cues.fitted.wander_gain * cues.manner.sway * wander, _WANDER_CAP)
    wander *= (cues.stays * grounded(cues.motion))[:, None]
    own = wander + cues.fitted.weight_shift * weight[:, None] * quat.rotate(cues.facing, X)
    return np.asarray(cues.blurred(over_feet, beats=0.5) * HORIZONTAL + cues.leg * own)


def bounce(cues: Cues) -> Array:
    """In metres, (frames,): more of the hips' own rise and fall, and a spring that goes with the hands."""
    fitted = cues.fitted
    height = cues.blurred(cues.hips[:, 2], beats=0.15, mirrored=False) / cues.leg
    own = fitted.bounce_gain * cues.quick_part(height, beats=2.5, mirrored=False)
    rising = derivative(cues.wrists[..., 2], cues.motion.rate).sum(axis=1) * cues.beat
    reaching_up = ramp(cues.quick_part(cues.wrists[..., 2].max(axis=1), beats=5), *_REACHING_UP)
    spring = fitted.spring * cues.blurred(np.tanh(rising / _SPRINGING_SPEED), beats=0.3)
    spring += fitted.tiptoe * cues.blurred(reaching_up, beats=0.4)
    # A traveller only rises: it is to be no lower on its legs than the adult.
    travelling = _TRAVELLER_RISE * cues.blurred(np.maximum(own, 0), beats=0.2) * (1 - cues.stays)
    rise = cues.manner.bounce * vigour(cues) * ((own + spring) * cues.stays + travelling)
    squatting = cues.blurred(ramp(bends(cues.motion)[:, :2].min(axis=1), *_SQUATTING), beats=0.3)
    cap = np.where(rise > 0, _HIGHEST_RISE, _DEEPEST_DIP + _DEEPER_SQUAT * squatting) * max(cues.manner.bounce, 1)
    rise = cues.blurred(cap * np.tanh(rise / cap), beats=0.1)
    return np.asarray(cues.leg * rise * grounded(cues.motion) * on_feet(cues.motion))
