"""Scaling a character about the floor through its object's transform, and undoing that exactly."""

import numpy as np
from bpy.types import Object

from ...core.maths.vectors import Array
from ..data import keys, stored
from ..data.tracks import Track, track_of
from ..rig import characters
from ..rig.binding import object_joint


def size_of(rig: Object) -> float:
    return float(stored.get(rig, "resized", {}).get("size", 1.0))


def _keyed(track: Track | None, path: str) -> Array:
    curves = [curve for curve in track.curves if curve.data_path == path and not curve.mute] if track else []
    return np.isin(range(3), [curve.array_index for curve in curves if curve.keyframe_points])


def shown_size(rig: Object, track: Track | None, clip_size: float) -> float:
    """An action that keys the object's scale brings its own size with it."""
    return clip_size if _keyed(track, "scale").any() else size_of(rig)


def _tracks(rig: Object, track: Track | None) -> list[tuple[Object, Track | None]]:
    """Each object that is resized by itself, with what it plays."""
    return [(rig, track), *((obj, track_of(obj.animation_data)) for obj in characters.loose_parts(rig))]


def scale_keys(rig: Object, edited: list[Track], factor: float, pivot: Array) -> None:
    """Scale the objects' own keyed travel and size, in the tracks that are being edited."""
    for obj, track in _tracks(rig, edited[0]):
        centre = {"location": object_joint(obj).location(pivot), "scale": np.zeros(3)}
        for curve in track.curves if track and track in edited else ():
            if curve.data_path in centre:
                points, about = keys.read(curve, keys.POINTS), centre[curve.data_path][curve.array_index]
                for array in points.values():
                    array[:, 1] = about + factor * (array[:, 1] - about)
                keys.write(curve, points)


def resize(rig: Object, track: Track | None, size: float, pivot: Array, unit: float) -> None:
    """Bring the character to this multiple of its first size."""
    factor = size / size_of(rig)
    if abs(factor - 1) < 1e-9:
        return
    for obj, own in _tracks(rig, track):
        state = _first_transform(obj, own) | {"size": size, "unit": unit}
        centre, location = object_joint(obj).location(pivot), np.array(obj.location)
        moved = centre + factor * (location - centre)
        obj.location = np.where(_keyed(own, "location") | (np.abs(moved - location) < 1e-7), location, moved).tolist()
        obj.scale = np.array(obj.scale) * np.where(_keyed(own, "scale"), 1, factor)
        stored.put(obj, "resized", state | {"new_location": obj.location[:], "new_scale": obj.scale[:]})


def _first_transform(obj: Object, track: Track | None) -> dict[str, list[float]]:
    """Location and scale from before any resizing, with what the user has done to them since."""
    state, location, scale = stored.get(obj, "resized"), np.array(obj.location), np.array(obj.scale)
    if state:
        location = np.where(_keyed(track, "location"), location, state["location"] + (location - state["new_location"]))
        scale = np.where(_keyed(track, "scale"), scale, state["scale"] * (scale / state["new_scale"]))
    return {"location": location.tolist(), "scale": scale.tolist()}


def restore_size(rig: Object, track: Track | None) -> None:
    for obj, own in _tracks(rig, track):
        if stored.get(obj, "resized"):
            first = _first_transform(obj, own)
            obj.location, obj.scale = first["location"], first["scale"]
            stored.put(obj, "resized", None)
