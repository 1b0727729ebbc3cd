"""An FBX animation curve as a track of one number."""

import numpy as np

from ...maths.vectors import Array
from ..assets.asset import damaged
from ..assets.tracks import KeyCurve
from .tree import Element

_CONSTANT, _LINEAR, _CUBIC = 0x2, 0x4, 0x8
_USERS_SLOPES = 0x400
_FLAT_AT_A_HOLD, _IGNORES_SPACING, _NEVER_OVERSHOOTS = 0x1000, 0x2000, 0x4000  # of automatic slopes
_AUTOMATIC = 0x100 | _IGNORES_SPACING | _NEVER_OVERSHOOTS
_USUAL_WEIGHTS = float(np.array([3333, 3333], "<u2").view("<f4")[0])  # a third on either side, packed into one float


def _automatic_slopes(times: Array, secants: Array, flags: Array) -> Array:
    """At each key, (keys,). The file does not hold them. The rules are those that the ufbx library documents."""
    left, right = np.append(secants[0], secants), np.append(secants, secants[-1])
    gaps = np.maximum(np.diff(times), 1e-9)
    share = np.append(gaps[0], gaps) / (np.append(gaps[0], gaps) + np.append(gaps, gaps[-1]))
    across = share * left + (1 - share) * right
    slopes = np.where(flags & _IGNORES_SPACING, across, (left + right) / 2)
    slopes[(flags & _FLAT_AT_A_HOLD > 0) & (left * right == 0)] = 0
    steepest = np.where(left * right > 0, 3 * np.minimum(np.abs(left), np.abs(right)), 0)
    steepest[[0, -1]] = 0
    return np.where(flags & _NEVER_OVERSHOOTS, np.clip(slopes, -steepest, steepest), slopes)


def _slopes(times: Array, values: Array, flags: Array, stated: Array) -> Array:
    """(keys, in and out, 1). A key's flags and `stated` slopes are those of the stretch that it begins."""
    secants = np.diff(values) / np.maximum(np.diff(times), 1e-9)
    automatic = _automatic_slopes(times, secants, flags)
    is_cubic, is_stated = flags[:-1] & _CUBIC > 0, flags & _USERS_SLOPES > 0
    leaving = np.where(is_stated[:-1], stated[:-1, 0], automatic[:-1])
    arriving = np.where(is_stated[1:], stated[:-1, 1], automatic[1:])
    slopes = np.zeros((len(times), 2, 1))
    slopes[:-1, 1, 0] = np.where(is_cubic, leaving, secants)
    slopes[1:, 0, 0] = np.where(is_cubic, arriving, secants)
    return slopes


def read(curve: Element, ticks: int) -> KeyCurve | None:
    """None if it has no keys."""
    times = np.asarray(curve.get("KeyTime", ()), float) / ticks
    if not len(times):
        return None
    values = np.asarray(curve.get("KeyValueFloat", ()), float)
    # Keys in a row share their flags.
    counts = np.asarray(curve.get("KeyAttrRefCount", [len(times)]), int)
    if len(values) != len(times) or counts.sum() < len(times) or counts.min() < 0:
        raise damaged("an animation curve's keys do not fit each other")
    shared = np.searchsorted(np.cumsum(counts), np.arange(len(times)), side="right")
    flags = np.asarray(curve.get("KeyAttrFlags", [_LINEAR]), int)[shared]
    slopes = None
    if (flags[:-1] & _CUBIC).any():
        stated = np.asarray(curve.get("KeyAttrDataFloat")).reshape(-1, 4)[shared, :2].astype(float)
        slopes = _slopes(times, values, flags, np.nan_to_num(stated))
    return KeyCurve(times, values[:, None], flags & (_CONSTANT | _LINEAR | _CUBIC) == _CONSTANT, slopes)


def write(curve: Element, track: KeyCurve, ticks: int) -> None:
    """As straight lines, or as steps."""
    if not curve.children:
        curve.put("Default", "D", float(track.values[0, 0]))
        curve.put("KeyVer", "I", 4008)
    curve.put("KeyTime", "l", np.round(track.times * ticks))
    curve.put("KeyValueFloat", "f", track.values)
    curve.put("KeyAttrFlags", "i", [_CONSTANT if track.stepped.all() else _LINEAR | _AUTOMATIC])
    curve.put("KeyAttrDataFloat", "f", [0, 0, _USUAL_WEIGHTS, 0])
    curve.put("KeyAttrRefCount", "i", [len(track.times)])
