"""Scaling a character about the floor through its objects' transforms, and undoing that exactly."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...core.maths.vectors import Array
from ..data import current, keys, stored
from ..data.tracks import Track, track_of
from ..data.transaction import Transaction
from ..rig import characters
from ..rig.binding import object_joint, rotation_property
from . import body_copies, rest_pose, version_1
from .rest_pose import RestPose

_SAME_PLACE = 1e-6  # Blender units

Transform = dict[str, list[float]]  # "location" and "scale"


def size_of(rig: Object) -> float:
    return float(stored.get(rig, "resized", {}).get("size", 1.0))


def is_resized(rig: Object) -> bool:
    return bool(stored.get(rig, "resized"))


def _keyed(track: Track | None, path: str) -> Array:
    """(3,): which axes the track plays."""
    found = [track.find_curve(path, axis) if track else None for axis in range(3)]
    return np.array([bool(curve and curve.keyframe_points and not curve.mute) for curve in found])


def shown_size(rig: Object, track: Track | None, clip_size: float) -> float:
    """An action that keys the object's scale brings its own size with it."""
    return clip_size if _keyed(track, "scale").any() else size_of(rig)


def _resized_objects(rig: Object, track: Track | None) -> list[tuple[Object, Track | None]]:
    """Each object that is resized by itself, with what it plays."""
    return [(rig, track), *((obj, track_of(obj.animation_data)) for obj in characters.loose_parts(rig))]


def catch_up(rig: Object, rest: RestPose, transaction: Transaction) -> None:
    """Note whether the artist has applied or cleared the scale that resizing gave the rig, or moved its origin."""
    if not (entry := stored.get(rig, "resized")):
        return
    transaction.on_failure(stored.put, rig, "resized", dict(entry))
    if "rest" not in entry:
        entry["applied"] = version_1.applied_scale(rig) != 1
    elif not np.allclose(rig.scale[:], entry["new_scale"]):
        if rest_pose.growth(RestPose.unpacked(entry["rest"]), rest) != 1:
            entry["applied"] = True
        elif np.allclose(rig.scale[:], entry["scale"]) and not entry["applied"]:
            entry |= {"size": 1.0, "new_scale": rig.scale[:]}
    if "rest" in entry and entry["size"] != 1:
        _follow_pivot(rig, entry, rest_pose.moved_space(RestPose.unpacked(entry["rest"]), rest))
    stored.put(rig, "resized", entry | _seen(rig, rest))


def _axes(rig: Object) -> Array:
    return np.array(rig.matrix_basis.to_3x3())


def _seen(rig: Object, rest: RestPose) -> dict[str, Any]:
    """By which the artist's next change of the object is told."""
    return {"rest": rest.packed(), "axes": _axes(rig).ravel().tolist()}


def _follow_pivot(rig: Object, entry: dict[str, Any], space: Array) -> None:
    """The point that the character was resized about stays with its body, when the artist turns or scales the object
    or moves its origin. `space` is how the armature's space has moved."""
    axes, track = _axes(rig), track_of(rig.animation_data)
    is_keyed = any(_keyed(track, path).any() for path in (rotation_property(rig), "scale"))
    old_axes = axes @ space[:3, :3] if is_keyed or "axes" not in entry else np.reshape(entry["axes"], (3, 3))
    shrinking = 1 - 1 / entry["size"]
    old_way = np.subtract(entry["location"], entry["new_location"])  # of the origin, back to the first size
    pivot = space[:3, :3] @ np.linalg.pinv(old_axes) @ (old_way / shrinking) + space[:3, 3]
    way = shrinking * axes @ pivot
    if not np.allclose(way, old_way, atol=_SAME_PLACE):
        entry["location"] = (entry["new_location"] + way).tolist()


def follow_turn(rig: Object) -> None:
    """For when the object has been turned or stretched, and its bones have not changed."""
    if (entry := stored.get(rig, "resized")) and entry["size"] != 1:
        _follow_pivot(rig, entry, np.eye(4))
        stored.put(rig, "resized", entry | {"axes": _axes(rig).ravel().tolist()})


def scaled_by_hand(rig: Object) -> float:
    """The factor by which the artist has scaled the object since a step resized it."""
    entry = stored.get(rig, "resized")
    if not entry or entry.get("applied") or _keyed(track_of(rig.animation_data), "scale").any():
        return 1.0
    return float(np.cbrt(np.abs(np.prod(np.divide(rig.scale[:], entry["new_scale"])))))


def as_shown(rig: Object, name: str, first: Sequence[float]) -> list[float]:
    """A channel of the object at the character's present size, from its values at the first."""
    entry = stored.get(rig, "resized")
    if entry and name == "location":
        return list(np.subtract(first, entry["location"]) + entry["new_location"])
    if entry and name == "scale":
        return list(np.divide(first, entry["scale"]) * entry["new_scale"])
    return list(first)


def as_at_first(rig: Object, name: str, shown: Sequence[float]) -> list[float]:
    """The reverse of `as_shown`."""
    entry = stored.get(rig, "resized")
    if entry and name == "location":
        return list(np.subtract(shown, entry["new_location"]) + entry["location"])
    if entry and name == "scale":
        return list(np.divide(shown, entry["new_scale"]) * entry["scale"])
    return list(shown)


def first_transform(obj: Object, track: Track | None) -> Transform:
    """Location and scale from before any resizing, with what the artist has done to them since."""
    shown = {"location": obj.location[:], "scale": obj.scale[:]}
    return {
        name: np.where(_keyed(track, name), own, as_at_first(obj, name, own)).tolist() for name, own in shown.items()
    }


def _scaled(obj: Object, track: Track | None, transform: Transform, factor: float, pivot: Array) -> Transform:
    if factor == 1:
        return transform
    centre, location = object_joint(obj).location(pivot), np.array(transform["location"])
    moved = centre + factor * (location - centre)
    stays = _keyed(track, "location") | (np.abs(moved - location) < 1e-7)
    return {
        "location": np.where(stays, location, moved).tolist(),
        "scale": (np.array(transform["scale"]) * np.where(_keyed(track, "scale"), 1, factor)).tolist(),
    }


def scale_keys(rig: Object, track: Track, member: Track, factor: float, pivot: Array) -> bool:
    """Scale an object's own keyed travel and size, if the member holds those. `track` is the rig's."""
    obj = next((obj for obj, own in _resized_objects(rig, track) if own == member), None)
    if obj is None or factor == 1:
        return False
    centres = {"location": object_joint(obj).location(pivot), "scale": np.zeros(3)}
    for curve in member.curves:
        if curve.data_path in centres:
            keys.scale_values(curve, factor, centres[curve.data_path][curve.array_index])
    return True


def forget(rig: Object) -> None:
    """The size that the character has becomes its first."""
    for obj in (rig, *characters.loose_parts(rig)):
        stored.put(obj, "resized", None)


def _apply_scale(rig: Object, factor: float) -> None:
    """As Blender's Apply Scale does, for this much of the rig's scale."""
    body_copies.single_user(rig).transform(Matrix.Scale(factor, 4))
    rig.scale = rig.scale / factor
    for bone in current.pose_bones(rig):
        bone.location = bone.location * factor
    skins = characters.skins(rig)
    for child in rig.children:
        into_rig: Any = child.matrix_parent_inverse
        child.location = into_rig.inverted_safe() @ (factor * (into_rig @ Vector(child.location[:])))
        if child in skins and np.allclose(child.scale[:], 1):  # its scale was applied too
            body_copies.single_user(child).transform(Matrix.Scale(factor, 4), shape_keys=True)
        else:
            child.scale = child.scale * factor


def apply_again(rig: Object) -> float:
    """For a rig whose scale was applied, and that has been at its first size since. Returns how its bones grew."""
    entry = stored.get(rig, "resized")
    if not entry or entry["applied"]:
        return 1.0
    _apply_scale(rig, size := float(entry["size"]))
    scales = {"scale": [value / size for value in entry["scale"]], "new_scale": rig.scale[:]}
    stored.put(rig, "resized", entry | scales | _seen(rig, RestPose.of(rig)) | {"applied": True})
    return size


def resize(rig: Object, track: Track | None, size: float, pivot: Array | None = None, unit: float = 1.0) -> float:
    """Bring the character to this multiple of its first size, about a point in the world, or the one used before.

    A rig whose scale the artist has applied keeps it applied. Returns the factor by which its bones grew.
    """
    entry, shown = stored.get(rig, "resized", {}), size_of(rig)
    if abs(size / shown - 1) < 1e-6 and not (entry and size == 1):
        return 1.0
    pivot = np.array(entry.get("pivot", (0.0, 0.0, 0.0))) if pivot is None else pivot
    growth = size / shown if entry.get("applied") else 1.0
    for obj, own in _resized_objects(rig, track):
        first = first_transform(obj, own)
        if not stored.get(obj, "resized"):  # it may have been added to a character that was small already
            first = _scaled(obj, own, first, 1 / shown, pivot)
        new = _scaled(obj, own, first, size, pivot)
        obj.location, obj.scale = new["location"], new["scale"]
        left: dict[str, Any] = {"size": size, "unit": unit, "pivot": pivot.tolist()}
        if obj == rig:
            if growth != 1:
                _apply_scale(rig, growth)
                first["scale"] = [value / growth for value in first["scale"]]
            left |= _seen(rig, RestPose.of(rig)) | {"applied": bool(entry.get("applied"))}
        left |= {"new_location": obj.location[:], "new_scale": obj.scale[:]}
        stored.put(obj, "resized", None if size == 1 else first | left)
    return growth
