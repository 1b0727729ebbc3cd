"""The vertices of a glTF document."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...maths.vectors import Array
from ..assets.asset import Binding, Mesh, check_numbers, damaged, moved
from .accessors import Accessors
from .container import item

_LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES = 1, 2, 3, 4  # a primitive's mode
_DRACO = "KHR_draco_mesh_compression"


def _move(arrays: Accessors, positions: int, targets: list[int], maps: Array) -> None:
    """Normals stay: a child's skin is stretched too evenly to turn them by more than a few degrees."""
    arrays.overwrite(positions, moved(arrays.read(positions), maps))
    for target in targets:
        arrays.overwrite(target, (maps[:, :3, :3] @ arrays.read(target)[..., None])[..., 0])


def _is_packed(arrays: Accessors, primitive: Any) -> bool:
    indices = [*primitive["attributes"].values(), *([primitive["indices"]] if "indices" in primitive else [])]
    return _DRACO in primitive.get("extensions", {}) or any(map(arrays.is_compressed, indices))


def _of_bounds(arrays: Accessors, node: int, positions: int, binding: Binding | None) -> Mesh:
    """The middle of each face of its box."""
    entry = arrays.entry(positions)
    low, high = (np.array(entry.get(end, [0, 0, 0]), float) for end in ("min", "max"))
    if entry.get("normalized"):
        low, high = np.array([low, high]) / {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}[entry["componentType"]]
    points = (low + high) / 2 + np.vstack([np.eye(3), -np.eye(3)]) * (high - low) / 2
    check_numbers(points, "a mesh")
    return Mesh(node, points, np.zeros((0, 3), int), None, binding, np.zeros((6, 1), int), np.ones((6, 1)), True)


def _corners(arrays: Accessors, primitive: Any, vertices: int) -> Array:
    corners = arrays.stored(primitive["indices"])[:, 0].astype(int) if "indices" in primitive else np.arange(vertices)
    if not 0 <= corners.min(initial=0) <= corners.max(initial=0) < vertices:
        raise damaged("a face names a vertex that its mesh does not have")
    return np.asarray(corners)


def _triangles(arrays: Accessors, primitive: Any, vertices: int) -> Array:
    corners = _corners(arrays, primitive, vertices)
    is_triangles = primitive.get("mode", _TRIANGLES) == _TRIANGLES
    return corners[: len(corners) // 3 * 3].reshape(-1, 3) if is_triangles else np.zeros((0, 3), int)


def _influences(arrays: Accessors, attributes: Any, binding: Binding, vertices: int) -> tuple[Array, Array]:
    sets = [name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_")]
    joints = np.hstack([arrays.stored(attributes[f"JOINTS_{number}"]) for number in sets]).astype(int)
    weights = np.hstack([arrays.read(attributes[f"WEIGHTS_{number}"]) for number in sets])
    check_numbers(weights, "a skin")
    is_known = (joints >= 0) & (joints < len(binding.joints))
    if joints.shape != weights.shape or len(joints) != vertices or weights[~is_known].any():
        raise damaged("a vertex is weighted to a joint that its skin does not have")
    return joints * is_known, np.maximum(weights, 0)


def _uses(document: Any) -> Iterator[tuple[int, int, list[Any]]]:
    """Each node with each of its arrays of positions, and the primitives that share that."""
    for node, entry in enumerate(document.get("nodes", [])):
        sharing: dict[int, list[Any]] = {}
        for primitive in item(document, "meshes", entry["mesh"])["primitives"] if "mesh" in entry else ():
            if "POSITION" in primitive["attributes"]:
                sharing.setdefault(primitive["attributes"]["POSITION"], []).append(primitive)
        yield from ((node, positions, primitives) for positions, primitives in sharing.items())


def _targets(primitives: list[Any]) -> list[int]:
    targets = (target for primitive in primitives for target in primitive.get("targets", []))
    return list(dict.fromkeys(target["POSITION"] for target in targets if "POSITION" in target))


def read(arrays: Accessors, bindings: list[Binding]) -> list[Mesh]:
    document = arrays.document
    uses = list(_uses(document))
    users = Counter(
        arrays.place(index) for _, positions, primitives in uses for index in (positions, *_targets(primitives))
    )
    meshes = []
    for node, positions, primitives in uses:
        entry, attributes = document["nodes"][node], primitives[0]["attributes"]
        if "skin" in entry:
            item(document, "skins", entry["skin"])
        binding = bindings[entry["skin"]] if "skin" in entry and "JOINTS_0" in attributes else None
        if any(_is_packed(arrays, primitive) for primitive in primitives):
            meshes.append(_of_bounds(arrays, node, positions, binding))
            continue
        vertices = arrays.read(positions)
        targets = _targets(primitives)
        shapes = {(arrays.entry(index)["count"], arrays.entry(index)["type"]) for index in (positions, *targets)}
        if shapes != {(len(vertices), "VEC3")}:
            raise damaged("a mesh and its morph targets do not fit each other")
        check_numbers(vertices, "a mesh")
        triangles = np.concatenate([_triangles(arrays, primitive, len(vertices)) for primitive in primitives])
        # Exporters share one array of zeros among the targets that move nothing, and it stays so.
        targets = [index for index in targets if not arrays.can_overwrite(index) or arrays.stored(index).any()]
        is_own = all(users[arrays.place(index)] == 1 and arrays.can_overwrite(index) for index in (positions, *targets))
        move = partial(_move, arrays, positions, targets) if is_own else None
        influences = _influences(arrays, attributes, binding, len(vertices)) if binding else ()
        meshes.append(Mesh(node, vertices, triangles, move, binding, *influences))
    return meshes


def lines(arrays: Accessors) -> Iterator[tuple[int, Array, Array]]:
    """Each primitive that is drawn as lines: its node, its vertices, (vertices, 3), and its edges, (edges, 2)."""
    for node, positions, primitives in _uses(arrays.document):
        for primitive in primitives:
            mode = primitive.get("mode")
            if mode in (_LINES, _LINE_LOOP, _LINE_STRIP) and not _is_packed(arrays, primitive):
                vertices = arrays.read(positions)
                corners = _corners(arrays, primitive, len(vertices))
                corners = np.append(corners, corners[:1]) if mode == _LINE_LOOP else corners
                yield node, vertices, np.column_stack([corners[:-1], corners[1:]])[:: 2 if mode == _LINES else 1]
