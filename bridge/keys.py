"""Reading and writing an F-curve's keys in bulk."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from bpy.types import FCurve

from ..core.vectors import Array

Keys: TypeAlias = dict[str, Array]

POINTS = ("co", "handle_left", "handle_right")
_ENUMS = ("interpolation", "handle_left_type", "handle_right_type", "easing", "type")
_FLOATS = ("back", "amplitude", "period")
CONSTANT, LINEAR, BEZIER = 0, 1, 2
SAME_FRAME = 0.01  # Blender treats keys this close as one


def read(curve: FCurve, names: Iterable[str] = POINTS + _ENUMS + _FLOATS) -> Keys:
    keys, points = {}, curve.keyframe_points
    for name in names:
        # Blender copies memory directly only when the array's type is its own.
        values = np.empty(len(points) * (2 if name in POINTS else 1), np.int32 if name in _ENUMS else np.float32)
        points.foreach_get(name, values)
        keys[name] = values.reshape(-1, 2) if name in POINTS else values
    return keys


def write(curve: FCurve, keys: Keys) -> None:
    """Set these attributes. With another number of keys, the others take Blender's defaults."""
    points: Any = curve.keyframe_points
    if len(points) != (count := len(next(iter(keys.values())))):
        points.clear()
        points.add(count)
    for name, values in keys.items():
        points.foreach_set(name, np.ascontiguousarray(values, np.int32 if name in _ENUMS else np.float32).ravel())


def lie_on(key_frames: Array, frames: Array) -> bool:
    return len(key_frames) == len(frames) and bool(np.abs(key_frames - frames).max() < SAME_FRAME)


def has_modifiers(curve: FCurve) -> bool:
    return any(not modifier.mute for modifier in curve.modifiers)


def sample(curve: FCurve, points: Array, frames: Array) -> Array:
    """The curve's values at these frames, given its `co`."""
    if len(points) and not has_modifiers(curve):
        if lie_on(points[:, 0], frames):
            return points[:, 1]
        if curve.extrapolation == "CONSTANT":
            level = np.ptp(points[:, 1]) == 0 and all(
                np.ptp(handles[:, 1]) == 0 and handles[0, 1] == points[0, 1]
                for handles in read(curve, POINTS[1:]).values()
            )
            if level or (read(curve, ["interpolation"])["interpolation"] == LINEAR).all():
                return np.asarray(np.interp(frames, points[:, 0], points[:, 1]))
    return np.array([curve.evaluate(frame) for frame in frames.tolist()])


def bake(curve: FCurve, frames: Array, values: Array) -> None:
    """Make the curve pass through these values, keeping its keys if it has one on each frame."""
    keys = read(curve, POINTS)
    if lie_on(keys["co"][:, 0], frames):
        change = values - keys["co"][:, 1]
        for points in keys.values():
            points[:, 1] += change
    else:
        curve.keyframe_points.clear()
        keys = dict.fromkeys(POINTS, np.column_stack([frames, values])) | {
            "interpolation": np.full(len(frames), LINEAR)
        }
    write(curve, keys)
    for modifier in curve.modifiers:
        # Its effect is in the values now. A cycle only acts outside them, and stays.
        modifier.mute = modifier.mute or modifier.type != "CYCLES"
    curve.update()
