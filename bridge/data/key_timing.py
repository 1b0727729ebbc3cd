"""Moving the artist's keys through a time map, instead of baking."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from bpy.types import Action, FCurve

from ...core.maths import euler, quat
from ...core.maths.vectors import Array
from . import keys, switches

FrameMap = Callable[[Array], Array]

_FEWEST_SAMPLES = 8  # fewer keys may have been set by hand, one on each frame
_WIDEST_SAMPLES = 2  # frames from key to key
_STILL = 1e-5  # what a channel that never moves may vary by


def mend_rotations(curves: Iterable[FCurve], rotation_modes: Mapping[str, str], widest_gap: float) -> None:
    """Remove sign flips and wraps between sampled keys.

    They are invisible while every frame has a key, and a wild spin once frames fall between keys.
    Keys further apart than `widest_gap` frames were set by hand, and their long turns are meant.
    """
    groups = defaultdict(list)
    for curve in curves:
        if curve.data_path in rotation_modes and len(curve.keyframe_points) > 1:
            groups[curve.data_path].append(curve)
    for path, own in groups.items():
        own.sort(key=lambda curve: curve.array_index)
        points = [keys.coordinates(curve) for curve in own]
        mode = rotation_modes[path]
        frames = points[0][:, 0]
        if len(own) == (3 if len(mode) == 3 else 4) and all(keys.lie_on(p[:, 0], frames) for p in points):
            if np.median(np.diff(frames)) > widest_gap:
                continue
            mended = list(_continuous(np.column_stack([p[:, 1] for p in points]).astype(float), mode).T)
        elif len(mode) == 3:
            mended = [np.unwrap(p[:, 1]) if np.median(np.diff(p[:, 0])) <= widest_gap else p[:, 1] for p in points]
        else:
            continue
        for curve, old, values in zip(own, points, mended, strict=True):
            if np.abs(values - old[:, 1]).max() > 1e-4:
                _move_values(curve, values)


def _continuous(values: Array, mode: str) -> Array:
    if mode == "QUATERNION":
        return quat.continuous(values)
    if mode != "AXIS_ANGLE":
        return euler.continuous(values, mode) if np.abs(np.diff(values, axis=0)).max() > 1.5 else values
    jumps = np.abs(np.diff(values, axis=0)).max() > 1
    return euler.axis_angle_from_quaternions(euler.axis_angle_to_quaternion(values)) if jumps else values


def _move_values(curve: FCurve, values: Array) -> None:
    points = keys.read(curve, keys.POINTS)
    change = values - points["co"][:, 1]
    for array in points.values():
        array[:, 1] += change
    keys.write(curve, points)
    curve.update()


def _moved(frames: Array, to_frames: FrameMap) -> Array:
    moved = to_frames(frames.astype(float))
    # Exporters take 0.9999995 for the frame before.
    return np.where(np.abs(moved - moved.round()) < 2e-4, moved.round(), moved)


def move_keys(curves: Iterable[FCurve], to_frames: FrameMap) -> None:
    last: dict[str, tuple[Array, Array]] = {}  # a capture's curves all have their keys on the same frames
    for curve in curves:
        points = keys.read(curve, keys.POINTS)
        for name, array in points.items():
            if name not in last or not np.array_equal(last[name][0], array[:, 0]):
                last[name] = array[:, 0].copy(), _moved(array[:, 0], to_frames)
            array[:, 0] = last[name][1]
        keys.write(curve, points)


def is_straight_capture(curve: FCurve) -> bool:
    """Whether it moves, by linear keys on every frame, so that no frame has shown the lines between them."""
    frames, values = keys.coordinates(curve).T
    if len(frames) < _FEWEST_SAMPLES or np.ptp(values) < _STILL:
        return False
    if not keys.lie_on(frames, frames[0].round() + np.arange(len(frames))):
        return False
    return bool((keys.read(curve, ["interpolation"])["interpolation"] == keys.LINEAR).all())


def move_captures(curves: Iterable[FCurve], to_frames: FrameMap, first_moving: float) -> None:
    """Move the keys, and where frames now fall between them, round the lines to the cubic that a file gets.

    Keys before the frame `first_moving` are a calibration pose, and a curve across that leap would ring.
    """
    for curve in curves:
        frames, values = keys.coordinates(curve).astype(float).T
        moved = _moved(frames, to_frames)
        calibration_frames = int(np.searchsorted(frames, first_moving - keys.SAME_FRAME))
        on_keys = np.count_nonzero(moved == moved.round()) > int(moved[-1] - moved[0])
        if on_keys or len(frames) - calibration_frames < _FEWEST_SAMPLES:
            move_keys([curve], to_frames)
            continue
        slopes = np.pad(
            np.gradient(values[calibration_frames:], moved[calibration_frames:], edge_order=2), (calibration_frames, 0)
        )
        interpolation = np.where(np.arange(len(frames)) < calibration_frames, keys.LINEAR, keys.BEZIER)
        keys.write(curve, keys.with_slopes(moved, values, slopes) | {"interpolation": interpolation})


def fit_strip(strip: Any) -> None:
    """Have an NLA strip play the whole of its action."""
    start, end = strip.action.frame_range
    set_range(strip, start, end, "action_frame")


def move_modifiers(curves: Iterable[FCurve], to_frames: FrameMap) -> None:
    for modifier in (modifier for curve in curves for modifier in curve.modifiers if modifier.use_restricted_range):
        set_range(modifier, *to_frames(np.array([modifier.frame_start, modifier.frame_end])))


def set_range(owner: Any, start: float, end: float, prefix: str = "frame") -> None:
    # Each end is clamped by the other, so the start is set again once there is room.
    for name, value in (("start", start), ("end", end), ("start", start)):
        setattr(owner, f"{prefix}_{name}", value)


def move_markers_and_range(action: Action, to_frames: FrameMap, kept: tuple[float, float] | None) -> None:
    for marker in list(action.pose_markers):
        if kept and not kept[0] - 0.5 <= marker.frame <= kept[1] + 0.5:
            action.pose_markers.remove(marker)
        else:
            marker.frame = round(float(to_frames(np.array(float(marker.frame)))))
    if action.use_frame_range:
        ends = np.array([action.frame_start, action.frame_end])
        set_range(action, *to_frames(np.clip(ends, *kept) if kept else ends))


def cut(curves: Iterable[FCurve], first: float, last: float) -> None:
    """Drop the keys outside these frames, keeping each curve's shape inside."""
    for curve in curves:
        if not curve.keyframe_points:
            continue
        if keys.has_modifiers(curve):
            frames = np.linspace(first, last, max(round(last - first), 1) + 1)
            keys.bake(curve, frames, np.array([curve.evaluate(frame) for frame in frames]))
            continue
        data = keys.read(curve)
        for frame in (first, last):
            data = with_key_at(data, frame, curve.evaluate(frame))
        inside = (data["co"][:, 0] > first - keys.SAME_FRAME) & (data["co"][:, 0] < last + keys.SAME_FRAME)
        keys.write(curve, {name: values[inside] for name, values in data.items()})


def with_key_at(data: keys.Keys, frame: float, value: float) -> keys.Keys:
    frames = data["co"][:, 0]
    if np.abs(frames - frame).min() < keys.SAME_FRAME:
        return data
    at = int(np.searchsorted(frames, frame))
    data = {name: np.insert(values, at, values[max(at - 1, 0)], axis=0) for name, values in data.items()}
    co, left, right = (data[name] for name in keys.POINTS)
    co[at] = left[at] = right[at] = frame, value
    if 0 < at < len(frames) and data["interpolation"][at] == keys.BEZIER:
        right[at - 1], left[at], right[at], left[at + 1] = _split(
            co[at - 1], right[at - 1], left[at + 1], co[at + 1], frame
        )
        data["handle_left_type"][at] = data["handle_right_type"][at] = 0  # free
    elif at in (0, len(frames)) and data["interpolation"][at] != keys.CONSTANT:
        data["interpolation"][max(at - 1, 0)] = keys.LINEAR
    return data


def _split(a: Array, b: Array, c: Array, d: Array, frame: float) -> tuple[Array, Array, Array, Array]:
    """The four inner handles of a Bézier segment divided at a frame (de Casteljau)."""
    span = d[0] - a[0]
    # Blender shortens a handle that reaches past the other key.
    b, c = a + (b - a) * min(1, span / max(b[0] - a[0], 1e-9)), d + (c - d) * min(1, span / max(d[0] - c[0], 1e-9))
    t = np.linspace(0, 1, 2001)
    x = (1 - t) ** 3 * a[0] + 3 * t * (1 - t) * ((1 - t) * b[0] + t * c[0]) + t**3 * d[0]
    u = np.interp(frame, x, t)
    ab, bc, cd = a + u * (b - a), b + u * (c - b), c + u * (d - c)
    return ab, ab + u * (bc - ab), bc + u * (cd - bc), cd


def onto_whole_frames(curves: Iterable[FCurve]) -> list[FCurve]:
    """Keys that were set by hand go to the nearest frame, and samples are taken anew. Returns those that changed."""
    changed = []
    for curve in curves:
        points = keys.coordinates(curve)
        at = points[:, 0]
        if not len(at) or np.array_equal(at, at.round()):
            continue
        changed.append(curve)
        if len(np.unique(at.round())) == len(at) and (
            len(at) < _FEWEST_SAMPLES or np.diff(at).mean() > _WIDEST_SAMPLES
        ):
            moved = keys.read(curve, keys.POINTS)
            for array in moved.values():
                array[:, 0] += at.round() - at
            moved["co"][:, 0] = at.round()
            keys.write(curve, moved)
        else:
            frames = np.arange(round(at[0]), round(at[-1]) + 1.0)
            values = switches.on_frames(curve, frames, keys.sample(curve, points, frames))
            (keys.set_stepped if keys.is_stepped(curve) else keys.bake)(curve, frames, values)
    return changed
