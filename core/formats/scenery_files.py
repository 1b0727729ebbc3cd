"""Paths, marks, sets and other characters from files. "set.glb#Bench" names one object in a file.

An OBJ file states no unit or axes. It is read in metres with Y up, as Blender writes it.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np

from ..errors import MotionError, suggestion
from ..maths import quat
from ..maths.rigid import Rigid
from ..maths.vectors import Array
from ..world.mesh import TriangleMesh, check_size
from ..world.scenery import Line, Scenery, Thing, object_path
from . import asset_files, axes, files
from .assets import rigs
from .assets.asset import Asset, moved
from .gltf import meshes
from .gltf.asset import Gltf
from .obj_reader import read_obj
from .text import check_file

KINDS = (".obj", ".glb", ".gltf", ".fbx")
NO_FACES = "It has no faces to stand on. Give it some, or choose another."
_NOTHING = np.zeros((0, 3))


def _shaped(kind: str, vertices: Array, triangles: Array, edges: Array) -> Scenery:
    if kind == "path":
        return Scenery(Line.longest_in(vertices, edges))
    if kind == "set":
        check_size(len(triangles))
        if not len(triangles):
            raise MotionError(NO_FACES)
        return Scenery(TriangleMesh(vertices, triangles))
    if not len(vertices):
        raise MotionError("It has no point that could say where it is. Write the place as x,y,z instead.")
    middle = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    return Scenery(object_path(Rigid(middle[None], quat.identity(1))), has_facing=False)


def _from_obj(path: Path, part: str | None, kind: str) -> Scenery:
    vertices, parts = read_obj(path)
    if part is not None and part not in parts:
        raise MotionError(f"It has no object '{part}'. {suggestion(part, filter(None, parts))}")
    chosen = list(parts.values()) if part is None else [parts[part]]
    triangles = np.array([own for each in chosen for own in each.triangles], int).reshape(-1, 3)
    edges = np.array([own for each in chosen for own in each.edges], int).reshape(-1, 2)
    if kind in ("mark", "target") and part is not None:
        vertices = vertices[np.union1d(triangles, edges)]
    return _shaped(kind, axes.z_up(vertices), triangles, edges)


def _node_path(asset: Asset, node: int) -> Scenery:
    """As the first clip that moves it has it."""
    lineage = asset.lineage(node)
    clip = next((own for own in asset.clips if own.posed_nodes() & set(lineage)), None)
    rate = asset.rate or 30.0
    poses = (
        clip.poses(lineage, np.arange(0, clip.span()[1] + 1 / rate, 1 / rate))
        if clip
        else asset.pose.of(lineage).repeated(1)
    )
    matrices = np.eye(4)
    for local in poses.matrices().swapaxes(0, 1):
        matrices = matrices @ local
    turn = quat.multiply(asset.to_z_up, quat.difference(quat.decompose(matrices[:, :3, :3])[0], asset.to_z_up))
    return Scenery(object_path(Rigid(asset.unit * quat.rotate(asset.to_z_up, matrices[:, :3, 3]), turn), rate))


def _from_asset(path: Path, part: str | None, kind: str) -> Scenery:
    asset = asset_files.read(path)
    if part is not None and part not in asset.names:
        raise MotionError(f"It has no object '{part}'. {suggestion(part, filter(None, asset.names))}")
    tops = (
        [node for node, parent in enumerate(asset.parents) if parent < 0] if part is None else [asset.names.index(part)]
    )
    if kind in ("mark", "target"):
        if len(tops) != 1:
            raise MotionError(
                f"It holds {len(tops)} objects. Name one, as in {path.name}#{(asset.names or ['Mark'])[0]}."
            )
        return _node_path(asset, tops[0])
    nodes, world = set(asset.below(tops)), asset.world()
    if kind == "path":
        parts = list(meshes.lines(asset.arrays)) if isinstance(asset, Gltf) else []
    else:
        own = [mesh for mesh in asset.meshes() if mesh.binding is None]
        if any(mesh.node in nodes and mesh.is_compressed for mesh in own):
            raise MotionError("Its meshes are compressed. Export it without Draco or meshopt.")
        parts = [(mesh.node, mesh.vertices, mesh.triangles) for mesh in own]
    parts = [own for own in parts if own[0] in nodes] or [
        (-1, _NOTHING, np.zeros((0, 2 if kind == "path" else 3), int))
    ]
    placed = (asset.unit * quat.rotate(asset.to_z_up, moved(vertices, world[node])) for node, vertices, _ in parts)
    whole = TriangleMesh.joined([TriangleMesh(vertices, own[2]) for vertices, own in zip(placed, parts, strict=True)])
    return _shaped(kind, whole.vertices, whole.triangles, whole.triangles)


def _character(path: Path, action: str | None) -> Thing:
    return files.read(path).motion if files.kind(path) in files.READERS else asset_files.clip_in(path, action)


def _holds_a_character(path: Path, part: str | None) -> bool:
    if files.kind(path) == ".obj":
        return False
    if files.kind(path) in files.READERS:
        return True
    asset = asset_files.read(path)
    return asset.has_armature and part not in asset.names and bool(rigs.find(asset))


@lru_cache(maxsize=8)
def _read(path: Path, part: str | None, kind: str, modified: int) -> Scenery:
    if kind == "character" or (kind == "target" and _holds_a_character(path, part)):
        return Scenery(_character(path, part))
    return (_from_obj if files.kind(path) == ".obj" else _from_asset)(path, part, kind)


def read(name: str, kind: str) -> Scenery:
    """`kind` is what a setting wants of it. Reading it again costs nothing while the file stays the same."""
    place, part = files.split_reference(name)
    path = Path(place)
    readable = {"character": files.READABLE, "target": (*KINDS, *files.READABLE)}.get(kind, KINDS)
    with files.naming(path):
        if files.kind(path) not in readable or files.kind(path) == ".blend":
            types = ", ".join(KINDS if kind != "character" else files.READERS[:2] + KINDS[1:])
            raise MotionError(
                f"This is no {kind} that can be read. Name a file ({types}), or an object as set.blend#Name."
            )
        check_file(path)
        return _read(path.absolute(), part, kind, path.stat().st_mtime_ns)
