"""An FBX animation curve as a track of one number."""

from dataclasses import replace

import numpy as np

from ...errors import MotionError
from ...maths.vectors import Array
from ..assets.asset import damaged
from ..assets.tracks import INSTANT, KeyCurve
from .tree import Element

_CONSTANT, _LINEAR, _CUBIC = 0x2, 0x4, 0x8
_USERS_SLOPES = 0x400
_STEPS_AHEAD = 0x100  # of a constant key: it has the next one's value at once
_ENDS = ("Pre-Extrapolation", "Post-Extrapolation")  # Maya's Infinity
_MOST_KEYS = 1_000_000  # of a cycle that is played out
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


def _mirrored(track: KeyCurve) -> KeyCurve:
    slopes = None if track.slopes is None else -track.slopes[::-1, ::-1]
    return KeyCurve(-track.times[::-1], track.values[::-1], np.roll(track.stepped[::-1], -1), slopes)


def _joined(pieces: list[KeyCurve]) -> KeyCurve:
    times, values, stepped = (
        np.concatenate([getattr(own, name) for own in pieces]) for name in ("times", "values", "stepped")
    )
    slopes = [own.slopes for own in pieces if own.slopes is not None]
    return KeyCurve(np.maximum.accumulate(times), values, stepped, np.concatenate(slopes) if slopes else None)


def _continued(track: KeyCurve, rule: Element | None, until: float) -> KeyCurve:
    """With keys after its last, up to a time. The rules are those that the ufbx library documents."""
    kind, laps = (chr(rule.get("Type", 67)), rule.get("Repetition", -1)) if rule else ("C", 0)
    period, beyond = float(np.ptp(track.times)), until - track.times[-1]
    if kind not in "KRAM" or min(period, beyond) < INSTANT or not laps:
        return track
    if kind == "K":  # on along its last slope
        slope = np.diff(track.values[-2:], axis=0)[0] / max(np.ptp(track.times[-2:]), 1e-9) * ~track.stepped[-2]
        slope = slope if track.slopes is None else track.slopes[-1, 0]
        slopes = None if track.slopes is None else np.tile(slope, (2, 2, 1))
        pieces = [
            KeyCurve(
                np.array([0, beyond]) + track.times[-1],
                track.values[-1] + np.outer([0, beyond], slope),
                np.zeros(2, bool),
                slopes,
            )
        ]
    else:
        count = int(min(np.ceil(beyond / period), laps if laps > 0 else np.inf))
        if count * len(track.times) > _MOST_KEYS:
            raise MotionError(f"A curve cycles to over {_MOST_KEYS:,} keys. Shorten the take's range, or bake it.")
        pieces = []
        for lap in range(1, count + 1):
            own = _mirrored(track) if kind == "M" and lap % 2 else track
            gained = lap * (track.values[-1] - track.values[0]) * (kind == "A")
            pieces.append(
                replace(own, times=own.times - own.times[0] + track.times[0] + lap * period, values=own.values + gained)
            )
    return _joined([track, *pieces])


def read(curve: Element, ticks: int, start: float, end: float) -> KeyCurve | None:
    """None if it has no keys. One that cycles or runs on beyond them gets more, over the take's range."""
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
    stepped = flags & (_CONSTANT | _LINEAR | _CUBIC) == _CONSTANT
    track = KeyCurve(times, values[:, None], stepped, slopes)
    if len(ahead := np.flatnonzero((stepped & (flags & _STEPS_AHEAD > 0))[:-1] & (np.diff(times) > 4 * INSTANT))):
        keys = np.insert(np.arange(len(times)), ahead + 1, ahead)
        times, values = (
            np.insert(times, ahead + 1, times[ahead] + 3 * INSTANT),
            np.insert(values, ahead + 1, values[ahead + 1]),
        )
        track = KeyCurve(times, values[:, None], stepped[keys], None if slopes is None else slopes[keys])
    before, after = map(curve.find, _ENDS)
    later = _continued(track, after, end)
    if before is None or (earlier := _continued(_mirrored(track), before, -start)).times[-1] <= -times[0]:
        return later
    earlier, own = _mirrored(earlier), slice(len(earlier.times) - len(times))
    slopes = None if earlier.slopes is None else earlier.slopes[own]
    return _joined([KeyCurve(earlier.times[own], earlier.values[own], earlier.stepped[own], slopes), later])


def write(curve: Element, track: KeyCurve, ticks: int) -> None:
    """As straight lines, or as steps."""
    if not curve.children:
        curve.put("Default", "D", float(track.values[0, 0]))
        curve.put("KeyVer", "I", 4008)
    curve.children = [child for child in curve.children if child.name not in _ENDS]
    curve.put("KeyTime", "l", np.round(track.times * ticks))
    curve.put("KeyValueFloat", "f", track.values)
    curve.put("KeyAttrFlags", "i", [_CONSTANT if track.stepped.all() else _LINEAR | _AUTOMATIC])
    curve.put("KeyAttrDataFloat", "f", [0, 0, _USUAL_WEIGHTS, 0])
    curve.put("KeyAttrRefCount", "i", [len(track.times)])
