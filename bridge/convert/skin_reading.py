"""Points on a character's meshes at rest, as the adult has them, and the bone that each mostly follows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.anatomy.skin import Skin
from ...core.maths.surfaces import Surface
from ...core.maths.vectors import Array
from ..data import current
from ..history import bone_stretch, prop_scale
from ..history.rest_pose import RestPose
from ..rig import characters, placement
from . import attachments, skin_reshaping

_POINTS = 12_000  # on the whole character
_LARGEST_AREA = 3  # times the square of the bones' extent: a vehicle or a huge prop must not take all the points
_NO_BONE = -1


@dataclass(frozen=True, eq=False)
class _Piece:
    obj: Object
    surface: Surface  # in the object's space
    into_rig: Array  # (4, 4)
    bone: str | None  # the one that it hangs from, if it is not deformed

    @property
    def area(self) -> float:
        return float(self.surface.areas.sum() * abs(np.linalg.det(self.into_rig[:3, :3])) ** (2 / 3))


def numbers(items: Any, name: str, kind: type, width: int = 1) -> Array:
    flat: Array = np.empty(width * len(items), kind)
    items.foreach_get(name, flat)
    return flat.reshape(-1, width) if width > 1 else flat


def vertices_of(mesh: Any) -> Array:
    """(vertices, 3). The attribute is read many times faster than the vertices themselves."""
    return numbers(mesh.attributes["position"].data, "vector", np.float32, 3) if mesh.vertices else np.zeros((0, 3))


def is_deformed(obj: Object, rig: Object) -> bool:
    modifiers: Any = obj.modifiers
    by_modifier = any(modifier.type == "ARMATURE" and modifier.object == rig for modifier in modifiers)
    return bool(obj.vertex_groups) and (by_modifier or (obj.parent == rig and obj.parent_type == "ARMATURE"))


def _adult_meshes(rig: Object, adult: RestPose) -> Iterator[tuple[Object, Array, Array]]:
    """Each mesh with its vertices on the adult, (vertices, 3), and their way into the armature's space, (4, 4)."""
    stretches = bone_stretch.of_rig(rig)
    maps = skin_reshaping.stretched(rig, adult, stretches)[1]
    attached = attachments.on_adult(rig, adult, maps) if stretches else {}
    for obj in characters.skins(rig):
        into_rig = attached[obj].in_rig if obj in attached else placement.at_rest_in(obj, rig)
        vertices = vertices_of(obj.data)
        if stretches and len(vertices):
            vertices = skin_reshaping.adult_vertices(obj, rig, maps)
        yield obj, vertices, into_rig


def adult_points(rig: Object) -> Array:
    """All vertices of a character that has some, in the armature's space, (vertices, 3)."""
    return np.concatenate([_moved(vertices, matrix) for _, vertices, matrix in _adult_meshes(rig, RestPose.of(rig))])


def constrained_meshes(rig: Object) -> list[Object]:
    """Those that a Child Of constraint hangs from its bones."""
    return [obj for obj in placement.with_constrained(rig) if obj.type == "MESH"]


def _constrained_on_adult(rig: Object, adult: RestPose) -> Iterator[tuple[Object, Array, Array]]:
    for obj in constrained_meshes(rig):
        bone, into_rig = placement.bone_above(obj, rig) or "", placement.at_rest_in(obj, rig)
        into_rig[:3, 3] += adult.ends[adult.names.index(bone), 0] - current.bones(rig)[bone].head_local
        yield obj, vertices_of(obj.data), into_rig


def _pieces(rig: Object, adult: RestPose) -> Iterator[_Piece]:
    """The meshes that follow bones."""
    for obj, vertices, into_rig in (*_adult_meshes(rig, adult), *_constrained_on_adult(rig, adult)):
        mesh: Any = obj.data
        above = placement.bone_above(obj, rig)
        deformed = is_deformed(obj, rig)
        if not (mesh.polygons and (above or deformed)):
            continue
        into_rig = into_rig @ prop_scale.undoing(obj, rig)
        corners = numbers(mesh.loops, "vertex_index", np.int32)
        starts = numbers(mesh.polygons, "loop_start", np.int32)
        piece = _Piece(obj, Surface.of(vertices, corners, starts), into_rig, None if deformed else above)
        if piece.area > 0:
            yield piece


def _main_bones(obj: Object, rig: Object, vertices: Array, index: dict[str, int]) -> Array:
    """The bone with the most weight on each of these vertices, (vertices,)."""
    bones = current.bones(rig)
    of_group = {
        group.index: index[group.name]
        for group in obj.vertex_groups
        if group.name in index and bones[group.name].use_deform
    }
    mesh: Any = obj.data
    all_vertices = mesh.vertices
    distinct, places = np.unique(vertices, return_inverse=True)
    found = []
    for vertex in distinct.tolist():  # Blender has no way to read weights in bulk
        main, most = _NO_BONE, 0.0
        for link in all_vertices[vertex].groups:
            if (weight := link.weight) > most and link.group in of_group:
                main, most = of_group[link.group], weight
        found.append(main)
    return np.asarray(np.array(found)[places])


def mirrors(obj: Object) -> Iterator[Array]:
    """The reflection, (4, 4) in the object's space, that each axis of its Mirror modifiers makes."""
    modifiers: Any = obj.modifiers
    for modifier in modifiers:
        if modifier.type != "MIRROR" or not modifier.show_render:
            continue
        about = modifier.mirror_object
        frame = np.array(obj.matrix_world.inverted_safe() @ about.matrix_world) if about else np.eye(4)
        for axis in np.flatnonzero(modifier.use_axis[:]):
            yield frame @ np.diag(np.where(np.arange(4) == axis, -1, 1)) @ np.linalg.pinv(frame)


def _moved(points: Array, matrix: Array) -> Array:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def _spread(piece: _Piece, count: int, rig: Object, index: dict[str, int]) -> tuple[Array, Array]:
    """Points in the armature's space, (points, 3), and their bones, (points,)."""
    points, vertices = piece.surface.spread(count)
    bones = np.full(count, index[piece.bone]) if piece.bone else _main_bones(piece.obj, rig, vertices, index)
    points, bones = points[bones != _NO_BONE], bones[bones != _NO_BONE]
    for mirror in mirrors(piece.obj):
        opposite = np.array([index.get(bpy.utils.flip_name(name), bone) for name, bone in index.items()])
        points = np.concatenate([points, _moved(points, mirror)])
        bones = np.concatenate([bones, bones if piece.bone else opposite[bones]])
    return _moved(points, piece.into_rig), bones


def read(rig: Object, scale: float) -> Skin | None:
    """None for a bare skeleton. `scale` is the length that a unit of the armature gets."""
    adult = RestPose.of(rig)
    pieces = list(_pieces(rig, adult))
    if not pieces:
        return None
    index = {name: number for number, name in enumerate(adult.names)}
    areas = np.minimum([piece.area for piece in pieces], _LARGEST_AREA * np.ptp(adult.ends[:, 0], axis=0).max() ** 2)
    counts = np.maximum(np.round(_POINTS * areas / areas.sum()), 1).astype(int)
    points, bones = zip(
        *(_spread(piece, count, rig, index) for piece, count in zip(pieces, counts, strict=True)), strict=True
    )
    sizes = [len(own) for own in bones]
    parents = [current.bones(rig)[name].parent for name in adult.names]
    return Skin(
        names=tuple(adult.names),
        parents=tuple(index[parent.name] if parent else _NO_BONE for parent in parents),
        heads=scale * adult.ends[:, 0],
        points=scale * np.concatenate(points),
        bones=np.concatenate(bones),
        rigid=np.repeat([piece.bone is not None for piece in pieces], sizes),
        meshes=np.repeat([piece.obj.name for piece in pieces], sizes),
    )
