"""The vertices of an FBX file, and the poses that they were bound in."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...maths.vectors import Array
from ..assets.asset import Binding, Mesh, check_numbers, damaged, moved
from .scene import Scene
from .tree import Element

_MOST_INFLUENCES = 8  # of a vertex. Its weakest beyond these do not count when it is moved


def _matrix(owner: Element, name: str) -> Array:
    matrix = np.array(owner.get(name, np.eye(4)), float).reshape(4, 4).T
    check_numbers(matrix, "a skin")
    matrix[3] = 0, 0, 0, 1
    return matrix


@dataclass(eq=False)
class Clusters(Binding):
    """A skin. Each cluster holds the way from the mesh into its joint, and that joint's matrix in the world."""

    elements: list[Element]

    def write(self, inverse_binds: Array) -> None:
        for cluster, old, new in zip(self.elements, self.inverse_binds, inverse_binds, strict=True):
            cluster.put("Transform", "d", new.T)
            cluster.put("TransformLink", "d", (_matrix(cluster, "TransformLink") @ old @ np.linalg.pinv(new)).T)
        self.inverse_binds = inverse_binds


@dataclass(eq=False)
class BindPose(Binding):
    """The joints' matrices in the world, which a file keeps even without a mesh."""

    pose: Element
    elements: list[Element]

    def write(self, inverse_binds: Array) -> None:
        for entry, inverse_bind in zip(self.elements, inverse_binds, strict=True):
            entry.put("Matrix", "d", np.linalg.pinv(inverse_bind).T)
        self.inverse_binds = inverse_binds

    def add(self, node: int, model: Element, matrix: Array) -> None:
        entry = Element("PoseNode", children=[Element.of("Node", "L", model[0]), Element.of("Matrix", "d", matrix.T)])
        self.pose.children.append(entry)
        self.pose.put("NbPoseNodes", "I", len(list(self.pose.all("PoseNode"))))
        self.joints.append(node)
        self.elements.append(entry)
        self.inverse_binds = np.concatenate([self.inverse_binds, np.linalg.pinv(matrix)[None]])


def bind_poses(scene: Scene, bones: dict[int, int]) -> list[BindPose]:
    """`bones` has each joint's number by its id."""
    found = []
    for pose in scene.every("Pose"):
        entries = [entry for entry in pose.all("PoseNode") if entry.get("Node") in bones]
        if pose[2] == "BindPose" and entries:
            inverses = np.linalg.pinv([_matrix(entry, "Matrix") for entry in entries])
            found.append(BindPose([bones[entry.get("Node")] for entry in entries], inverses, pose, entries))
    return found


def _clusters(scene: Scene, geometry: Element, numbers: dict[Element, int]) -> Clusters | None:
    clusters = [
        (cluster, numbers[joint])
        for skin in scene.parts(geometry, "Deformer", "Skin")[:1]
        for cluster in scene.parts(skin, "Deformer", "Cluster")
        for joint in scene.parts(cluster, "Model")[:1]
    ]
    if not clusters:
        return None
    elements, joints = (list(column) for column in zip(*clusters, strict=True))
    return Clusters(joints, np.array([_matrix(cluster, "Transform") for cluster in elements]), elements)


def _indices(owner: Element, vertices: int) -> Array:
    indices = np.asarray(owner.get("Indexes", ()), int)
    if len(indices) and not 0 <= indices.min() <= indices.max() < vertices:
        raise damaged("a skin or shape key names a vertex that its mesh does not have")
    return indices


def _influences(skin: Clusters, vertices: int) -> tuple[Array, Array]:
    indices = [_indices(cluster, vertices) for cluster in skin.elements]
    weights = np.concatenate([np.asarray(cluster.get("Weights", ()), float) for cluster in skin.elements])
    check_numbers(weights, "a skin")
    joints = np.repeat(np.arange(len(indices)), [len(own) for own in indices])
    order = np.lexsort((-weights, np.concatenate(indices)))
    rows = np.concatenate(indices)[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = ranks < _MOST_INFLUENCES
    shape = vertices, ranks[kept].max(initial=0) + 1
    joint_table, weight_table = np.zeros(shape, int), np.zeros(shape)
    joint_table[rows[kept], ranks[kept]] = joints[order][kept]
    weight_table[rows[kept], ranks[kept]] = np.maximum(weights[order][kept], 0)
    return joint_table, weight_table


def _triangles(geometry: Element, vertices: int) -> Array:
    """Each face as a fan. Its last corner is stored as the complement of its number."""
    stored = np.asarray(geometry.get("PolygonVertexIndex", ()), int)
    corners = np.where(stored < 0, ~stored, stored)
    if corners.max(initial=-1) >= vertices:
        raise damaged("a face names a vertex that its mesh does not have")
    places = np.arange(len(stored))
    starts = np.maximum.accumulate(np.where(np.roll(stored, 1) < 0, places, 0))
    thirds = places[places - starts >= 2]
    return np.column_stack([corners[starts[thirds]], corners[thirds - 1], corners[thirds]])


def _points(owner: Element) -> Array:
    points = np.asarray(owner.get("Vertices", ()), float).reshape(-1, 3)
    check_numbers(points, "a mesh")
    return points


def _shapes(scene: Scene, geometry: Element, vertices: int) -> dict[Element, Array]:
    """Each with the vertices that it moves."""
    shapes = {
        shape: _indices(shape, vertices)
        for deformer in scene.parts(geometry, "Deformer", "BlendShape")
        for channel in scene.parts(deformer, "Deformer", "BlendShapeChannel")
        for shape in scene.parts(channel, "Geometry", "Shape")
    }
    if any(len(_points(shape)) != len(indices) for shape, indices in shapes.items()):
        raise damaged("a mesh and its shape keys do not fit each other")
    return shapes


def _move(geometry: Element, shapes: dict[Element, Array], in_node: Array, maps: Array) -> None:
    maps = np.linalg.pinv(in_node) @ maps @ in_node
    geometry.put("Vertices", "d", moved(_points(geometry), maps))
    for shape, indices in shapes.items():
        if len(indices):
            shape.put("Vertices", "d", maps[indices, :3, :3] @ _points(shape)[..., None])


def read(scene: Scene, models: list[Element], geometric: list[Array]) -> list[Mesh]:
    """`geometric` has each node's way from its mesh into itself."""
    numbers = {model: number for number, model in enumerate(models)}
    meshes = []
    for geometry in scene.every("Geometry"):
        users = [numbers[model] for model, _ in scene.targets(geometry, "Model")]
        if geometry[2] != "Mesh" or not users:
            continue
        points = _points(geometry)
        triangles, shapes = _triangles(geometry, len(points)), _shapes(scene, geometry, len(points))
        skin = _clusters(scene, geometry, numbers)
        influences = _influences(skin, len(points)) if skin else ()
        for node in users:
            move = partial(_move, geometry, shapes, geometric[node]) if len(users) == 1 else None
            meshes.append(Mesh(node, moved(points, geometric[node]), triangles, move, skin, *influences))
    return meshes
