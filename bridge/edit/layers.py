"""Turning a changed copy of an action into an additive NLA strip above it."""

from collections import defaultdict
from typing import Any, cast

import numpy as np
from bpy.types import FCurve, Object

from ...core.maths import rotations
from ...core.maths.vectors import Array, dot
from ..convert import writing
from ..data import keys
from ..data.tracks import Track, assign, track_of


def _difference(path: str, new: Array, old: Array) -> Array:
    """What Blender's Combine mode must add to the old values to give the new, (frames, components)."""
    name = path.rpartition(".")[2]
    if name == "rotation_quaternion":
        change = rotations.continuous(rotations.relative(rotations.normalized(old), rotations.normalized(new)))
        return change if change[:, 0].mean() > 0 else -change
    if name == "rotation_axis_angle":  # the same rotation with the nearer axis, or half of the layer would cancel it
        new = np.where(dot(new[:, 1:], old[:, 1:])[:, None] < 0, -new, new)
    return np.asarray(new / np.where(old == 0, 1, old) if name == "scale" else new - old)


def _values(rig: Object, path: str, curves: list[FCurve], frames: Array) -> Array:
    """(frames, components). Under NLA strips a channel without a curve has its default value."""
    owner, _, name = path.rpartition(".")
    default = cast(Any, rig.path_resolve(owner) if owner else rig).bl_rna.properties[name].default_array
    values = np.tile(np.array(default), (len(frames), 1))
    for curve in curves:
        values[:, curve.array_index] = keys.sample(curve, keys.coordinates(curve), frames)
    return values


def _by_path(track: Track) -> dict[str, list[FCurve]]:
    found = defaultdict(list)
    for (path, _), curve in sorted(track.by_address().items()):
        found[path].append(curve)
    return found


def make_additive(rig: Object, layer: Track, base: Track, tolerance: float) -> None:
    """Leave only what differs from the base."""
    under = _by_path(base)
    for path, curves in _by_path(layer).items():
        points = [keys.coordinates(curve) for curve in curves]
        old_points = [keys.coordinates(curve) for curve in under[path]]
        same = len(points) == len(old_points) and all(map(np.array_equal, points, old_points))
        if same or path.endswith("]"):
            for curve in curves:
                layer.remove_curve(curve)
            continue
        frames = max(points, key=len)[:, 0].astype(float)
        change = _difference(path, _values(rig, path, curves, frames), _values(rig, path, under[path], frames))
        own = [layer.ensure_curve(path, index, "") for index in range(change.shape[1])]
        writing.write_curves(own, frames, change, tolerance)


def stack(rig: Object, layer: Track, base: Track) -> str:
    """Have both play as strips. Returns the name of the layer's."""
    animation: Any = rig.animation_data

    def add_strip(track: Track, blend: str) -> Any:
        nla, start = animation.nla_tracks.new(), track.action.frame_range[0]
        nla.name = track.action.name
        strip = nla.strips.new(track.action.name, int(start), track.action)
        assign(strip, track)
        strip.blend_type, strip.frame_start_ui = blend, start
        return strip

    # A second strip of the base would cover the layers that lie on the first.
    if not any(track_of(strip) == base for nla in animation.nla_tracks if not nla.mute for strip in nla.strips):
        add_strip(base, animation.action_blend_type)
    strip = add_strip(layer, "COMBINE")
    strip.influence, strip.use_animated_influence = 1, True
    animation.action, animation.use_nla = None, True
    return str(strip.name)
