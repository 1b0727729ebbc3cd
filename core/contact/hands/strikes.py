"""When an arm is directed at something: at the end of a strike, and while it aims or points.

Lengths are in arm lengths and times in beats. The limits were chosen with punches from CMU, Xia and Bandai Namco, and
KayKit's Knight, in view.
"""

import numpy as np

from ...maths.filters import running_max, runs, widened
from ...maths.vectors import HORIZONTAL, Array, length
from .arms import Arms

_THRUST = 0.2  # by which an arm lengthens in a _STRIKING
_LEAST_TRAVEL = 0.3
_AT_ITS_END = 0.04  # from its longest
# Sines of the slope of an arm that strikes or aims.
_HIGHEST = 0.6
_LOWEST = -0.33
_LOWEST_ARMED = -0.75
_FROM_THE_HIP = -0.55
_LEVEL_SNAP = 0.52

_SWING_SPEED = 1.6  # of a hook or a cut, against the shoulder
_STOPPING = 0.5  # share of that speed
_TRAILING = (-0.5, 0.2)  # the slope and the way ahead, under which a hand swings with the steps
_HANGING = -0.9
_LEVEL_FOREARM = 0.55  # sine
_RAISED = np.radians(40)
_LONG_ARM = 0.7
_SPREAD = 0.9
_EVIDENCE = 0.3  # share of an aim that must be steady
_STRAIGHT_ARM = 0.9
_AHEAD = 0.35  # of the middle of the chest
_STEADY = (0.14, 0.4)  # radians in half an _AIMING, for an aim to begin, and to last through a recoil

_STRIKING = 0.8
_SNAPPING = 0.55
_AROUND_THE_HIT = 0.35
_LONGEST_HIT = 1.5
_AIMING = 1.2
# An empty hand may only gesture.
_LONGEST_GESTURE = 4.5
_SETTLING = 2.0  # after it arrives and before it leaves, in which a style may swing past the aim


def _recent_max(values: Array, samples: int) -> Array:
    """The greatest of the samples that lead up to each."""
    reach = max(samples // 2, 1)
    return running_max(values, reach).take(np.maximum(np.arange(len(values)) - reach, 0), axis=0)


def _is_level(arms: Arms) -> Array:
    return np.asarray((arms.slopes > np.where(arms.is_armed, _LOWEST_ARMED, _LOWEST)) & (arms.slopes < _HIGHEST))


def find_strikes(arms: Arms) -> Array:
    """(samples, 2). A thrust ends where the arm is longest, and a swing where the hand is furthest out and stops."""
    striking, around = round(_STRIKING * arms.beat), max(round(_AROUND_THE_HIT * arms.beat), 1)
    reach, out = length(arms.lines), length(arms.lines * HORIZONTAL)
    is_longest, is_furthest = (own > running_max(own, around) - _AT_ITS_END for own in (reach, out))
    thrusts = is_longest & (reach + _recent_max(-reach, striking) > _THRUST) & (reach > _LONG_ARM)
    speed = length(arms.velocity(arms.lines))
    fastest = _recent_max(speed, striking)
    trails = ((arms.slopes < _TRAILING[0]) & (arms.ahead < _TRAILING[1])) | (arms.slopes < _HANGING)
    has_trailed = _recent_max(trails, 2 * striking)
    thrusts &= ~has_trailed | (reach > _STRAIGHT_ARM)
    swings = is_furthest & (fastest > _SWING_SPEED) & (speed < _STOPPING * fastest) & (arms.is_armed | ~has_trailed)
    is_directed = _is_level(arms) & (arms.ahead > _AHEAD)
    # A block, or a blow to the side, goes any way.
    snaps = is_longest & (reach + _recent_max(-reach, round(_SNAPPING * arms.beat)) > _THRUST)
    snaps &= (np.abs(arms.slopes) < _LEVEL_SNAP) & (arms.forearms[..., 2] < _LEVEL_SNAP)  # a wave's forearm is up
    hits = ((thrusts | swings) & is_directed) | snaps
    # A shoulder that swings behind a still hand lengthens the arm too.
    middle = arms.shoulders.mean(axis=1, keepdims=True)
    hits &= _recent_max(arms.extent(arms.wrists - middle, _STRIKING), striking) > _LEAST_TRAVEL
    is_directed |= snaps
    found = widened(hits, around)
    for hit, side in zip(*np.nonzero(hits), strict=True):
        after = slice(hit, hit + round(_LONGEST_HIT * arms.beat) + 1)
        stays = is_directed[after, side] & (reach[after, side] > reach[hit, side] - _AT_ITS_END)
        found[hit : hit + runs(stays)[0][1], side] = True
    return found


def _width(pairs: Array) -> Array:
    return length(pairs[:, 0] - pairs[:, 1])


def find_aims(arms: Arms) -> Array:
    """(samples, 2). The forearm is held level and steady, on an arm that is raised or holds something."""
    is_out = (arms.lifts > _RAISED) & (length(arms.lines) > _LONG_ARM) & _is_level(arms)
    # As in a T-pose, for balance, or in a sleepwalk. Two hands on one weapon are nearer than the shoulders.
    is_spread = is_out.all(axis=1) & (_width(arms.wrists) > _SPREAD * _width(arms.shoulders))
    is_posed = (is_out & ~is_spread[:, None]) | (arms.is_armed & (arms.ahead > _AHEAD) & (arms.slopes > _FROM_THE_HIP))
    is_posed &= np.abs(arms.forearms[..., 2]) < _LEVEL_FOREARM
    wobble = arms.extent(arms.forearms, _AIMING / 2)
    begins, lasts = (is_posed & (wobble < most) for most in _STEADY)
    aims = np.zeros(lasts.shape, bool)
    for side, is_armed in enumerate(arms.is_armed):
        for start, stop in runs(arms.spells(begins[:, side], lasts[:, side], _AIMING, _EVIDENCE)):
            comes_and_goes = start > 0 and stop < len(arms) and stop - start < _LONGEST_GESTURE * arms.beat
            settled = start + round(_SETTLING * arms.beat) * (start > 0 and not is_armed)
            winding_up = max(stop - round(_SETTLING * arms.beat) * (stop < len(arms) and not is_armed), 0)
            aims[settled:winding_up, side] = is_armed or not comes_and_goes
    return aims
