"""Curves, meshes, objects and characters of a scene as the core's scenery, in Blender units of the world."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.clip.motion import Motion
from ...core.errors import MotionError, suggestion
from ...core.formats import files
from ...core.formats.assets.asset import moved
from ...core.formats.scenery_files import NO_FACES
from ...core.maths import quat
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Array
from ...core.world.mesh import TriangleMesh, check_size
from ...core.world.scenery import Line, Thing, object_path
from ..convert import reading
from ..data import current
from ..rig import characters, flattening, nla
from . import importing, sources
from .anchors import bone_named
from .scenery_sources import evaluated_mesh, is_animated, members, shape_digest, vertices_of

_CURVE_RESOLUTION = 48  # points between two of a curve's own
_LONGEST_PATH = 100_000  # frames of an object that moves


def _indices(items: Any, name: str, width: int) -> Array:
    flat = np.empty(width * len(items), np.int32)
    items.foreach_get(name, flat)
    return flat.reshape(-1, width)


def _placed_parts(objects: list[Object]) -> Iterator[tuple[Object, Array]]:
    """Each with its matrix in the world, (4, 4), and then what they instance."""
    yield from ((obj, np.array(obj.matrix_world)) for obj in objects)
    graph: Any = bpy.context.evaluated_depsgraph_get()
    for instance in graph.object_instances:
        if instance.is_instance and instance.parent.original in objects and instance.object.type == "MESH":
            yield instance.object, np.array(instance.matrix_world)


def set_digest(block: Object | Collection) -> str:
    """The same for as long as `_set` would read the same. It is far quicker."""
    return repr([(shape_digest(obj), matrix.tobytes()) for obj, matrix in _placed_parts(members(block, "set"))])


def _set(block: Object | Collection) -> TriangleMesh:
    parts, count = [], 0
    for obj, matrix in _placed_parts(members(block, "set")):
        with evaluated_mesh(obj) as mesh:
            if mesh and mesh.polygons:
                check_size(count := count + len(mesh.loops) - 2 * len(mesh.polygons))
                vertices = moved(vertices_of(mesh), matrix).astype(np.float32)
                parts.append(TriangleMesh(vertices, _indices(mesh.loop_triangles, "vertices", 3)))
    if not parts:
        raise MotionError(NO_FACES)
    whole = TriangleMesh.joined(parts)
    return TriangleMesh(whole.vertices, whole.triangles.astype(np.int32))


@contextmanager
def _as_a_line(obj: Object) -> Iterator[Any]:
    """A curve is read finely, and without its thickness, unless modifiers shape it."""
    with evaluated_mesh(obj) as mesh:
        if obj.type != "CURVE" or (obj.modifiers and mesh and not mesh.polygons):
            yield mesh
            return
    curve: Any = obj.data and obj.data.copy()
    bare = bpy.data.objects.new("Path", curve)
    try:
        curve.dimensions, curve.bevel_mode, curve.bevel_depth, curve.extrude = "3D", "ROUND", 0, 0
        for spline in curve.splines:
            spline.resolution_u = _CURVE_RESOLUTION
        yield bare.to_mesh()
    finally:
        bpy.data.batch_remove([bare, curve])


def _path(obj: Object) -> Line:
    with _as_a_line(obj) as mesh:
        if (mesh is None and obj.type != "CURVE") or (mesh and mesh.polygons):
            raise MotionError("It is no curve. Choose one, or give this as the mark.")
        vertices, edges = (vertices_of(mesh), _indices(mesh.edges, "vertices", 2)) if mesh else (np.zeros((0, 3)), [])
    return Line.longest_in(moved(vertices, np.array(obj.matrix_world)), np.array(edges, int).reshape(-1, 2))


def _moving(obj: Object, bone: str, first: float, fps: float) -> Motion:
    """From the frame `first`, for as long as the scene or its own keys go on."""
    scene, movers = current.scene(), list(sources.movers(obj, set()))
    may_move = is_animated(obj) or any(own.constraints or own.rigid_body or own.animation_data for own in movers)
    last = max([scene.frame_end, *(span[1] for own in movers if (span := nla.frame_range(own)))])

    def shown() -> Array:
        own = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.array(own.matrix_world @ current.pose_bones(own)[bone].matrix if bone else own.matrix_world)

    matrices = []
    with ExitStack() as afterwards:
        if may_move:
            afterwards.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for frame in first + np.arange(np.clip(last - first + 1, 1, _LONGEST_PATH)) if may_move else ():
            scene.frame_set(int(frame // 1), subframe=float(frame % 1))
            matrices.append(shown())
    placed = np.array(matrices or [shown()])
    return object_path(Rigid(placed[:, :3, 3], quat.decompose(placed[:, :3, :3])[0]), fps)


def _character(rig: Object) -> tuple[Motion, float]:
    with flattening.mix_as_action(rig):
        take = reading.read(rig)
    return take.motion.in_unit(1.0, take.motion.setup.unit_name), float(take.frames[0])


def in_scene(name: str, kind: str) -> Object | Collection | None:
    """Any part of a character stands for that, where one is wanted."""
    obj = bpy.data.objects.get(name)
    if obj is None:
        return bpy.data.collections.get(name) if kind == "set" else None
    is_skin = any(modifier.type == "ARMATURE" for modifier in obj.modifiers)
    return (characters.rig_of(obj) or obj) if kind == "character" or (kind == "target" and is_skin) else obj


def thing_of(block: Object | Collection, kind: str, bone: str, first: float, fps: float) -> tuple[Thing, float]:
    """With the frame at which its own motion begins. `first` is that of the clip that it is read for."""
    current.view_layer().update()
    try:
        if kind == "set" or isinstance(block, Collection):
            return _set(block), first
        if kind == "path":
            return _path(block), first
        if kind == "character" and block.type != "ARMATURE":
            raise MotionError("It is no character. Choose an armature or its mesh.")
        if kind != "mark" and block.type == "ARMATURE" and not bone:
            return _character(block)
    except MotionError as error:
        raise type(error)(f"'{block.name}': {error}") from None
    return _moving(block, bone_named(block, bone), first, fps), first


def not_in_file(path: Path, name: str | None, known: list[str]) -> MotionError:
    if name:
        return MotionError(f"It has no object '{name}'. {suggestion(name, known)}")
    return MotionError(f"Name one of its objects, as in {path.name}#{(known or ['Ground'])[0]}.")


def from_blend(path: Path, name: str | None, kind: str, bone: str, fps: float) -> Thing:
    """An object or a collection of another file, at that file's frame 1."""
    with ExitStack() as afterwards, files.naming(path):
        files.check_readable(path)
        afterwards.callback(importing.way_back())
        libraries: Any = bpy.data.libraries
        try:
            with libraries.load(str(path)) as (offered, taken):
                known = [*offered.objects, *(offered.collections if kind == "set" else ())]
                setattr(taken, "objects" if name in offered.objects else "collections", [name] * (name in known))
                taken.objects += [own for own in offered.objects if own != name]  # its children may be among them
        except OSError as error:
            raise importing.unreadable(RuntimeError(error)) from None
        if name not in known:
            raise not_in_file(path, name, known)
        for obj in filter(None, taken.objects):
            current.scene().collection.objects.link(obj)
        return thing_of((taken.collections or taken.objects)[0], kind, bone, 1, fps)[0]
