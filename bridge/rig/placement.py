"""Where a character's objects lie against its rig. Blender's own matrix of a hidden object is out of date."""

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.maths.vectors import Array
from ..data import current


def _follows_only_its_parent(obj: Object) -> bool:
    return not obj.constraints and (obj.parent is None or obj.parent_type in ("OBJECT", "ARMATURE"))


def in_world(obj: Object) -> Matrix:
    if not _follows_only_its_parent(obj):
        return obj.matrix_world
    return in_world(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis


def _top(obj: Object, rig: Object) -> Object:
    """The object itself, or the parent of it that hangs from the rig or from nothing."""
    while obj.parent and obj.parent != rig:
        obj = obj.parent
    return obj


def bone_above(obj: Object, rig: Object) -> str | None:
    top = _top(obj, rig)
    return top.parent_bone if top.parent_type == "BONE" and top.parent_bone in current.bones(rig) else None


def at_rest_in(obj: Object, rig: Object) -> Array:
    """From the object's space to the armature's in its rest pose, (4, 4)."""
    if (name := bone_above(obj, rig)) is None:
        return np.array(in_world(rig).inverted_safe() @ in_world(obj))
    bone, top = current.bones(rig)[name], _top(obj, rig)
    tail = Matrix() if bone.use_relative_parent else bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    below_top = in_world(top).inverted_safe() @ in_world(obj)
    return np.array(tail @ top.matrix_parent_inverse @ top.matrix_basis @ below_top)
