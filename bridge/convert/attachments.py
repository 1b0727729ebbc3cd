"""Keeping what is parented to a bone in its place on that bone's skin, while the character changes its build.

Blender hangs such an object from the bone's tail, which may lie anywhere, or with Bone Relative from nothing that a
new rest pose moves. The difference goes into its parent inverse, so its own transform and keys stay the artist's.
"""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.maths.vectors import Array
from ..data import current, stored
from ..history.rest_pose import RestPose
from ..rig import characters
from . import skin_reshaping
from .skin_reshaping import BoneMaps

_ORIGIN = np.array([0.0, 0.0, 0.0, 1.0])


class Place(NamedTuple):
    parent_inverse: Array  # (4, 4)
    in_rig: Array  # (4, 4): from the object's space to the armature's, at rest


def _with_bones(rig: Object) -> dict[Object, str]:
    """Each object with the bone that carries it, parents first."""
    bones = current.bones(rig)
    waiting = [(obj, obj.parent_bone) for obj in rig.children if obj.parent_type == "BONE" and obj.parent_bone in bones]
    found = {}
    while waiting:
        obj, bone = waiting.pop()
        if not (obj.library or characters.is_preview(obj)):
            found[obj] = bone
            waiting += [(child, bone) for child in obj.children if child.parent_type in ("OBJECT", "ARMATURE")]
    return found


def _parent_frame(obj: Object, rig: Object, pose: RestPose | None, places: dict[Object, Place]) -> Array:
    """What it hangs from, (4, 4), with the bones in this pose or else as they are."""
    if obj.parent in places:
        return places[obj.parent].in_rig
    bone = current.bones(rig)[obj.parent_bone]
    if bone.use_relative_parent:
        return np.eye(4)
    frame = np.array(bone.matrix_local)
    frame[:3, 3] = pose.ends[pose.names.index(bone.name), 1] if pose else bone.tail_local
    return frame


def _place(obj: Object, frame: Array, parent_inverse: Array) -> Place:
    return Place(parent_inverse, frame @ parent_inverse @ np.array(obj.matrix_basis))


def _growth(obj: Object | None, rig: Object, skin_map: Array) -> float:
    """A mesh grows in its vertices, and a light, camera or socket has no size. All else is scaled."""
    if obj is None or obj == rig or obj.type in ("MESH", "LIGHT", "CAMERA", "SPEAKER"):
        return 1.0
    return 1.0 if obj.type == "EMPTY" and not obj.instance_collection else float(np.cbrt(np.linalg.det(skin_map)))


def _carried(obj: Object, rig: Object, old: Place, frame: Array, skin_map: Array, was: Array, now: Array) -> Place:
    """Its place under a new frame, so that its point `now` lies where `skin_map` takes its point `was`."""
    growth = _growth(obj, rig, skin_map) / _growth(obj.parent, rig, skin_map)
    parent_inverse = np.diag([growth, growth, growth, 1]) @ old.parent_inverse
    miss: Array = skin_map @ old.in_rig @ was - _place(obj, frame, parent_inverse).in_rig @ now
    parent_inverse[:3, 3] += np.linalg.pinv(frame[:3, :3]) @ miss[:3]
    return _place(obj, frame, parent_inverse)


def _numbers(matrix: Any) -> list[float]:
    return [float(value) for value in np.ravel(matrix)]


def _known_parent_inverse(obj: Object, rig: Object) -> Array | None:
    """The adult's, unless the object was parented or moved on the child."""
    if not stored.get(rig.data, "carries_attachments"):  # earlier versions left it as it was
        is_new = obj.type == "MESH" and not skin_reshaping.was_reshaped(obj)
        return None if is_new else np.array(obj.matrix_parent_inverse)
    entry = stored.get(obj, "attached")
    if not entry or list(entry["child"]) != _numbers(obj.matrix_parent_inverse):
        return None
    is_unmoved = obj.animation_data or list(entry["basis"]) == _numbers(obj.matrix_basis)
    return np.reshape(entry["adult"], (4, 4)) if is_unmoved else None


def _middles(obj: Object, rig: Object, maps: BoneMaps) -> tuple[Array, Array]:
    """One point of it on the child and on the adult. A mesh's origin will not do, since the artist may have set it."""
    mesh: Any = obj.data
    if obj.type != "MESH" or not mesh.vertices:
        return _ORIGIN, _ORIGIN
    child, adult = skin_reshaping.points_of(mesh.vertices), skin_reshaping.adult_vertices(obj, rig, maps)
    return np.append(child.mean(axis=0), 1), np.append(adult.mean(axis=0), 1)


def on_adult(rig: Object, adult: RestPose, maps: BoneMaps) -> dict[Object, Place]:
    """Where each lies on the adult. `maps` are those that gave the present build."""
    shown: dict[Object, Place] = {}
    found: dict[Object, Place] = {}
    for obj, bone in _with_bones(rig).items():
        shown[obj] = _place(obj, _parent_frame(obj, rig, None, shown), np.array(obj.matrix_parent_inverse))
        frame = _parent_frame(obj, rig, adult, found)
        if not maps:
            found[obj] = shown[obj]
        elif (known := _known_parent_inverse(obj, rig)) is not None:
            found[obj] = _place(obj, frame, known)
        else:
            found[obj] = _carried(obj, rig, shown[obj], frame, np.linalg.inv(maps[bone]), *_middles(obj, rig, maps))
    return found


def carry(rig: Object, adult: dict[Object, Place], maps: BoneMaps) -> None:
    """Put each in its place on the rig, whose bones have just got the build of these maps. None are the adult's."""
    places: dict[Object, Place] = {}
    for obj, bone in _with_bones(rig).items():
        place = adult[obj]
        if maps:
            place = _carried(obj, rig, place, _parent_frame(obj, rig, None, places), maps[bone], _ORIGIN, _ORIGIN)
        places[obj] = place
        obj.matrix_parent_inverse = Matrix(place.parent_inverse.tolist())
        entry = {"adult": adult[obj].parent_inverse, "child": obj.matrix_parent_inverse, "basis": obj.matrix_basis}
        stored.put(obj, "attached", {name: _numbers(matrix) for name, matrix in entry.items()} if maps else None)
    stored.put(rig.data, "carries_attachments", bool(maps))


def forget_adult(rig: Object) -> None:
    for obj in _with_bones(rig):
        stored.put(obj, "attached", None)
    stored.put(rig.data, "carries_attachments", None)
