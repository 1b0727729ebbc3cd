"""Reading and writing an F-curve's keys in bulk."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from bpy.types import FCurve

from ...core.maths.vectors import Array

Keys: TypeAlias = dict[str, Array]

POINTS = ("co", "handle_left", "handle_right")
_ENUMS = ("interpolation", "handle_left_type", "handle_right_type", "easing", "type")
SELECTION = ("select_control_point", "select_left_handle", "select_right_handle")
_FLOATS = ("back", "amplitude", "period")
CONSTANT, LINEAR, BEZIER = 0, 1, 2
_FREE, _ALIGNED = 0, 3
SET_BY_HAND = (_FREE, _ALIGNED)  # types of handle
EASING = ("easing", *_FLOATS)
_LEAST_STEP = 1e-4  # in a curve's own unit
SAME_FRAME = 0.01  # Blender treats keys this close as one


_known: list[dict[tuple[int, int], Array]] = []


@contextmanager
def remembering() -> Iterator[None]:
    """Within the block, each curve's `co` is fetched once. Its keys may change through `write` only."""
    _known.append(_known[-1] if _known else {})
    try:
        yield
    finally:
        _known.pop()


def _address(curve: Any) -> tuple[int, int]:
    """A curve may get the memory of one from an action that has been removed since."""
    return curve.id_data.session_uid, curve.as_pointer()


def _number_type(name: str) -> type:
    """Blender copies memory directly, six times as fast, only when an array's type is its own."""
    if name in SELECTION:
        return np.bool_
    return np.uint8 if name in _ENUMS else np.float32


def _fetch(curve: FCurve, name: str) -> Array:

    points = curve.keyframe_points
    values: Array = np.empty(len(points) * (2 if name in POINTS else 1), _number_type(name))
    points.foreach_get(name, values)
    return values.reshape(-1, 2) if name in POINTS else values


def coordinates(curve: FCurve) -> Array:
    """Frames and values, (keys, 2). Not to be written to."""
    if not _known or not curve.keyframe_points:  # a new curve may have the memory of one that was removed
        return _fetch(curve, "co")
    if (address := _address(curve)) not in _known[-1]:
        _known[-1][address] = _fetch(curve, "co")
    return _known[-1][address]


def read(curve: FCurve, names: Iterable[str] = POINTS + _ENUMS + _FLOATS) -> Keys:
    return {name: coordinates(curve).copy() if name == "co" else _fetch(curve, name) for name in names}


def write(curve: FCurve, keys: Keys) -> None:
    """Set these attributes. With another number of keys, the others take Blender's defaults."""
    points: Any = curve.keyframe_points
    if len(points) != (count := len(next(iter(keys.values())))):
        points.clear()
        points.add(count)
    for name, values in keys.items():
        exact: Array = np.ascontiguousarray(values, _number_type(name))
        points.foreach_set(name, exact.ravel())
        if name == "co" and _known:
            _known[-1][_address(curve)] = exact


def scale_values(curve: FCurve, factor: float, about: float = 0.0) -> None:
    points = read(curve, POINTS)
    for array in points.values():
        array[:, 1] = about + factor * (array[:, 1] - about)
    write(curve, points)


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
    if lie_on(coordinates(curve)[:, 0], frames):
        kinds = read(curve, ["handle_left_type", "handle_right_type"]).values()
        by_hand = any((kind == manner).any() for kind in kinds for manner in SET_BY_HAND)
        keys = read(curve, POINTS if by_hand else ["co"])  # Blender places all other handles
        change = values - keys["co"][:, 1]
        for points in keys.values():
            points[:, 1] += change
        keys["co"][:, 1] = values
    else:
        curve.keyframe_points.clear()  # new keys have automatic handles
        keys = {"co": np.column_stack([frames, values]), "interpolation": np.full(len(frames), LINEAR)}
    _replace_keys(curve, keys)


def set_stepped(curve: FCurve, frames: Array, values: Array) -> None:
    curve.keyframe_points.clear()
    _replace_keys(curve, {"co": np.column_stack([frames, values]), "interpolation": np.full(len(frames), CONSTANT)})


def held_keys(curve: FCurve) -> Array:
    """Which keys hold their value until the next, (keys - 1,)."""
    return np.asarray(read(curve, ["interpolation"])["interpolation"][:-1] == CONSTANT)


def is_stepped(curve: FCurve) -> bool:
    """Whether it changes, and only by jumps. Exporters also give constant keys to a curve that never changes."""
    held = held_keys(curve)
    return bool(len(held) and held.all() and np.ptp(coordinates(curve)[:, 1]) > _LEAST_STEP)


def with_slopes(frames: Array, values: Array, slopes: Array) -> Keys:
    """Handles a third of the way to the next key make each Bézier piece a cubic in time."""
    points, gaps = np.column_stack([frames, values]), np.pad(np.diff(frames), 1, "edge")[:, None] / 3
    along, aligned = np.column_stack([np.ones(len(frames)), slopes]), np.full(len(frames), _ALIGNED)
    handles = {"handle_left": points - gaps[:-1] * along, "handle_right": points + gaps[1:] * along}
    return {"co": points, "handle_left_type": aligned, "handle_right_type": aligned, **handles}


def set_smooth(curve: FCurve, frames: Array, values: Array, slopes: Array) -> None:
    curve.keyframe_points.clear()  # new keys are Bézier
    _replace_keys(curve, with_slopes(frames, values, slopes))


def _replace_keys(curve: FCurve, keys: Keys) -> None:
    write(curve, keys)
    for modifier in curve.modifiers:
        # Its effect is in the values now. A cycle only acts outside them, and stays.
        modifier.mute = modifier.mute or modifier.type != "CYCLES"
    curve.keyframe_points.handles_recalc()  # `update` would also sort the keys, which are in order
