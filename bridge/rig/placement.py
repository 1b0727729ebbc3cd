"""Where a character's objects lie against its rig. Blender's own matrix of a hidden object is out of date."""

from typing import Any

import bpy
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


def _child_of(obj: Object, rig: Object) -> Any:
    """The constraint that hangs it from one of the rig's bones, if it has one."""
    constraints: Any = obj.constraints
    on_rig = (own for own in constraints if own.type == "CHILD_OF" and own.enabled and own.target == rig)
    return next((own for own in on_rig if own.influence > 0.5 and own.subtarget in current.bones(rig)), None)


def constrained_to(rig: Object) -> list[Object]:
    return [
        obj
        for obj in bpy.data.objects
        if obj.constraints and obj.parent is None and obj.type != "ARMATURE" and _child_of(obj, rig)
    ]


def with_constrained(rig: Object) -> list[Object]:
    """All that Child Of constraints hang from its bones, with their children."""
    return [obj for own in constrained_to(rig) for obj in (own, *own.children_recursive)]


def top(obj: Object, rig: Object) -> Object:
    """The object itself, or the parent of it that hangs from the rig or from nothing."""
    while obj.parent and obj.parent != rig:
        obj = obj.parent
    return obj


def below_top(obj: Object, above: Object) -> Array:
    """From the object's space to that of a parent of it, or to its own, (4, 4)."""
    return np.array(in_world(above).inverted_safe() @ in_world(obj))


def bone_above(obj: Object, rig: Object) -> str | None:
    above = top(obj, rig)
    if above.parent is None:
        return str(constraint.subtarget) if (constraint := _child_of(above, rig)) else None
    return above.parent_bone if above.parent_type == "BONE" and above.parent_bone in current.bones(rig) else None


def at_rest_in(obj: Object, rig: Object) -> Array:
    """From the object's space to the armature's in its rest pose, (4, 4)."""
    if (name := bone_above(obj, rig)) is None:
        return np.array(in_world(rig).inverted_safe() @ in_world(obj))
    bone, above = current.bones(rig)[name], top(obj, rig)
    if above.parent is None:
        frame = bone.matrix_local @ _child_of(above, rig).inverse_matrix
    else:
        tail = Matrix() if bone.use_relative_parent else bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
        frame = tail @ above.matrix_parent_inverse
    return np.asarray(np.array(frame @ above.matrix_basis) @ below_top(obj, above))
