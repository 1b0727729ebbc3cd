"""A character's collision shapes, fitted once and found again by what its bones and meshes hold."""

import zlib
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.anatomy import skin_fit
from ...core.anatomy.hand import props
from ...core.clip.collision_shape import FittedShapes
from ...core.clip.motion import Motion
from ..data import current
from ..history import bone_stretch
from ..rig import characters, placement
from . import skin_reading

_MOST_KEPT = 32
_CHECKED_WEIGHTS = 400  # vertices of the character: reading all would cost more than the fit
_MATRIX_DECIMALS = 5  # a piece's place against a posed bone wobbles by the rounding of 32-bit floats
_kept: dict[Hashable, FittedShapes | None] = {}


def _mesh_state(obj: Object, rig: Object, stride: int) -> Hashable:
    mesh: Any = obj.data
    vertices = mesh.vertices
    weights = tuple((link.group, link.weight) for at in range(0, len(vertices), stride) for link in vertices[at].groups)
    shape = zlib.crc32(skin_reading.vertices_of(mesh).tobytes()), len(mesh.polygons), len(mesh.loops)
    matrices = np.round([placement.at_rest_in(obj, rig), *skin_reading.mirrors(obj)], _MATRIX_DECIMALS).tobytes()
    binding = placement.bone_above(obj, rig), skin_reading.is_deformed(obj, rig), tuple(obj.vertex_groups.keys())
    return obj.name, shape, weights, matrices, binding


def _bones_state(rig: Object) -> Hashable:
    bones = current.bones(rig)
    rests = skin_reading.numbers(bones, "matrix_local", np.float32, 16).tobytes()
    return (
        tuple(bones.keys()),
        rests,
        skin_reading.numbers(bones, "use_deform", bool).tobytes(),
        bone_stretch.build_of(rig),
    )


def fitted_shapes_of(rig: Object, motion: Motion, scale: float) -> FittedShapes | None:
    """For the motion that was read from this rig. `scale` is its metres in one unit of the armature."""
    skeleton = motion.skeleton
    skins: list[Any] = [*characters.skins(rig), *skin_reading.constrained_meshes(rig)]
    if not (skins and skeleton.roles):
        return None
    stride = 1 + sum(len(obj.data.vertices) for obj in skins) // _CHECKED_WEIGHTS
    body = skeleton.names, skeleton.parents, skeleton.roles
    key = body, _bones_state(rig), tuple(_mesh_state(obj, rig, stride) for obj in skins)
    if key not in _kept:
        if len(_kept) >= _MOST_KEPT:
            del _kept[next(iter(_kept))]
        skin = skin_reading.read(rig, scale)
        _kept[key] = skin_fit.fitted(motion, skin) if skin else None
    return _kept[key]


def with_held_props(motion: Motion, hold: Sequence[str]) -> Motion:
    """It holds what the user has named and is still there, or else every prop that shows."""
    found = props.props_of(motion)
    names = {prop.name.casefold() for prop in found}
    if motion.skeleton.roles and (
        there := [own for own in hold if own.casefold() in names or not props.is_a_name(own)]
    ):
        return props.holding(motion, there)
    shown = (
        {obj.name for obj in bpy.data.objects if obj.name.casefold() in names and obj.visible_get()} if found else ()
    )
    is_hidden = any(prop.name not in shown for prop in found)
    return props.with_props(motion, (replace(own, is_held=own.name in shown) for own in found)) if is_hidden else motion
