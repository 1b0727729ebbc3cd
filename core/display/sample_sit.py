"""The sample's longest clip: it sets off, walks up to a bench, turns round and sits down."""

from itertools import pairwise

import numpy as np

from ..clip.motion import Motion
from ..maths.filters import smooth
from ..maths.vectors import Array, ramp
from .puppet import HIPS_HEIGHT, RATE, SIGN, Puppet, curve

SEAT_HEIGHT = 0.45  # metres, like all lengths here

_STEP, _STEPS, _STEP_TIME = 0.64, 7, 0.55
_WAIT = 0.7  # seconds
_SEAT_BEHIND = 0.44  # the ankles
_HIPS_OVER_SEAT = 0.135
_SITTING_DOWN, _SEATED = 1.4, 2.6  # seconds


def _footprints() -> Array:
    """Left and right in turn, from where both stand: the second of landing, ahead, left, and degrees turned."""
    prints = [(0.0, 0.0, 0.0, 0.0)] * 2
    for number in range(_STEPS):
        prints.append((_WAIT + _STEP_TIME * (number + 1), 0.5 + _STEP * number, 0, 0))
    # It turns to its right, stepping out with that foot first.
    for seconds, ahead, left, heading in (
        (0.55, 0.45, 0, -35),
        (0.6, 0.2, 0, -85),
        (0.6, 0, 0, -145),
        (0.6, 0, 0, -180),
        (0.55, 0, 0, -180),
    ):
        prints.append((prints[-1][0] + seconds, prints[-1][1] + ahead, left, heading))
    return np.array(prints)


def _stepping(body: Puppet, side: str, prints: Array) -> Array:
    """One foot over its own footprints. Returns its way ahead, to the left and round, (frames, 3)."""
    place, pitch, lift = np.tile(prints[0, 1:], (len(body.t), 1)), np.zeros(len(body.t)), np.zeros(len(body.t))
    for before, after in pairwise(prints):
        phase = (body.t - after[0]) / (2 * _STEP_TIME) + 1  # of a walk's cycle, which ends as the foot lands
        stride = min(abs(after[1] - before[1]) / (2 * _STEP), 1)
        place += np.outer(curve(phase, {0.6: 0, 0.79: 0.52, 1: 1}), after[1:] - before[1:])
        rolling = {0.33: 0.0, 0.5: -17, 0.67: -58, 0.85: -5, 1: 18, 1.11: 0}
        pitch += (0.15 + 0.85 * stride) * curve(phase, rolling)
        lift += curve(phase, {0.6: 0, 0.72: 0.045, 0.88: 0.03, 1: 0})
    body.foot(side, ahead=place[:, 0], up=lift, pitch=pitch, left=place[:, 1], heading=place[:, 2])
    return np.asarray(place)


def sit() -> Motion:
    prints = _footprints()
    stands_still = prints[-1, 0] + 0.1
    body = Puppet(stands_still + _SITTING_DOWN + _SEATED)
    feet = np.array([_stepping(body, side, prints[first::2]) for first, side in enumerate(SIGN)])
    ahead, left, heading = smooth(feet.mean(axis=0), 0.2, RATE, mirrored=True).T
    lead = smooth((feet[0, :, 0] - feet[1, :, 0]) / _STEP, 0.06, RATE, mirrored=True)  # of the left foot, to 1
    pace = smooth(np.gradient(ahead), 0.2, RATE, mirrored=True) * RATE / (_STEP / _STEP_TIME)
    on_left = smooth(np.gradient(-lead) * RATE * _STEP_TIME / np.pi, 0.1, RATE, mirrored=True)

    since = (body.t - stands_still) / _SITTING_DOWN
    down, back = ramp(since, 0.05, 0.9), ramp(since, 0, 1)
    bow = 38 * curve(since, {0: 0, 0.6: 1, 1.25: 0.08})
    bob = -0.012 - 0.008 * pace - 0.036 * smooth(lead**2, 0.05, RATE, mirrored=True)
    up = bob + down * (SEAT_HEIGHT + _HIPS_OVER_SEAT - HIPS_HEIGHT - bob)
    body.hips(left=left + 0.025 * on_left, ahead=ahead + 0.03 * pace + _SEAT_BEHIND * back, up=up)
    body.turn("Hips", bow=2 * pace + 0.6 * bow, tilt=-2.5 * on_left, twist=heading - 6 * lead)
    body.turn("Spine", bow=1 + 0.25 * bow, tilt=2 * on_left, twist=5 * lead)
    body.turn("Chest", bow=0.15 * bow, tilt=on_left, twist=5 * lead)
    sooner = np.interp(body.t + 0.3, body.t, heading) - heading
    body.turn("Head", bow=-1 - 0.45 * bow, twist=sooner - 3.5 * lead)
    for side, sign in SIGN.items():
        swing = -sign * lead
        body.arm(
            side, swing=17 * swing - 3 * pace + 0.5 * bow + 10 * down, elbow=14 + 10 * pace + 11 * swing + 42 * down
        )
    return body.motion()
