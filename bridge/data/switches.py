"""Keyed switches of a control rig, such as a hand's parent, and the leap that its controls make to stay in place.

An animator keys a control on the frame of the switch and on the one before. Once keys move in time, a frame may fall
between those two, and would show a blend of places in two spaces.
"""

from collections.abc import Iterable

import numpy as np
from bpy.types import FCurve

from ...core.maths import leaps
from ...core.maths.vectors import Array
from . import keys

_ONE_FRAME = 1 + keys.SAME_FRAME
_THROWN = 0.5  # a change in one frame that is no fade


def is_switch(curve: FCurve) -> bool:
    """A bone's custom property, or the influence of its constraint."""
    return curve.data_path.startswith("pose.bones[") and curve.data_path.endswith(('"]', ".influence"))


def _throws(curve: FCurve) -> Array:
    """At which keys but the first a switch takes a new value at once, (keys - 1,)."""
    gaps, changes = np.abs(np.diff(keys.coordinates(curve), axis=0)).T
    return np.asarray((keys.held_keys(curve) & (changes > 0)) | ((gaps < _ONE_FRAME) & (changes > _THROWN)))


def thrown_at(curves: Iterable[FCurve]) -> Array:
    """The frames, in order."""
    own = (curve for curve in curves if is_switch(curve) and not curve.mute and curve.keyframe_points)
    frames = {frame for curve in own for frame in keys.coordinates(curve)[1:, 0][_throws(curve)].tolist()}
    return np.array(sorted(frames))


def _hold_until(curve: FCurve, frame: float) -> None:
    """If the curve leaps within the frame before this one, it goes on as it was until just before."""
    frames = keys.coordinates(curve)[:, 0]
    at = int(np.searchsorted(frames, frame - keys.SAME_FRAME))
    if not (0 < at < len(frames) and frames[at] < frame + keys.SAME_FRAME):
        return
    gap = float(frames[at] - frames[at - 1])
    if not 2 * leaps.JUST_BEFORE < gap < _ONE_FRAME or keys.held_keys(curve)[at - 1]:
        return
    values = np.array([curve.evaluate(frame - steps * gap) for steps in (3, 2, 1, 0)])
    if not leaps.is_leap(values):
        return
    data = {name: np.insert(own, at, own[at - 1], axis=0) for name, own in keys.read(curve).items()}
    last = np.array([3 - leaps.JUST_BEFORE / gap])
    value = leaps.sampled(values[:, None], np.array([0, 0, 0, 1]), last, np.array([0]))[0, 0]
    for name in keys.POINTS:
        data[name][at] = frame - leaps.JUST_BEFORE, value
    data["interpolation"][at - 1 : at + 1] = keys.LINEAR
    keys.write(curve, data)


def sharpen(curves: Iterable[FCurve]) -> None:
    """Have each switch and the leaps that go with it take no time. No whole frame shows a difference."""
    of_bones = [curve for curve in curves if curve.data_path.startswith("pose.bones[") and curve.keyframe_points]
    frames = thrown_at(of_bones).tolist()
    for curve in of_bones if frames else ():
        if is_switch(curve):
            interpolation = keys.read(curve, ["interpolation"])
            interpolation["interpolation"][:-1][_throws(curve)] = keys.CONSTANT
            keys.write(curve, interpolation)
        else:
            for frame in frames:
                _hold_until(curve, frame)


def on_frames(curve: FCurve, frames: Array, values: Array) -> Array:
    """A curve's values on whole frames, with each leap on the nearest of them, where its switch's key goes too."""
    at, values = keys.coordinates(curve)[:, 0], values.copy()
    leaping = _throws(curve) if is_switch(curve) else np.diff(at) < 1.5 * leaps.JUST_BEFORE
    for leap in at[1:][leaping].tolist():
        if (frame := round(leap)) < leap:
            slope = 0 if is_switch(curve) else curve.evaluate(2 * leap - frame) - curve.evaluate(leap)
            values[frames == frame] = curve.evaluate(leap) - slope
    return values
