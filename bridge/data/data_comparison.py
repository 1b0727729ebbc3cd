"""Showing that two meshes or armatures hold the same. Every property that Blender exposes counts, unless listed."""

from typing import Any

import bpy
import numpy as np

# What a copy never shares with its source, what is computed from the rest, and what is only selected.
_IGNORED = frozenset(
    {
        *(item.identifier for item in bpy.types.ID.bl_rna.properties if item.identifier != "name"),
        *("normal", "vertex_normals", "polygon_normals", "undeformed_co", "center", "area"),
        *("loop_triangles", "loop_triangle_polygons", "tangent", "bitangent", "bitangent_sign"),
        *("texspace_location", "texspace_size"),
        *("select", "select_head", "select_tail", "total_vert_sel", "total_edge_sel", "total_face_sel"),
    }
)
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}
_ROUNDING = 2e-5  # of the largest number: what moving 32-bit floats there and back may leave
_MANY = 50  # items, from which on a collection is read in bulk

Pair = tuple[Any, Any]


def _close(ours: Any, theirs: Any) -> bool:
    a, b = np.array(ours, float), np.array(theirs, float)
    if a.shape != b.shape:
        return False
    return bool(np.abs(a - b).max(initial=0) <= _ROUNDING * np.abs(a).max(initial=1))


def _custom_properties(struct: Any) -> dict[str, Any]:
    try:
        items = struct.items()
    except TypeError:  # this type can have none
        return {}
    return {name: getattr(value, "to_dict", getattr(value, "to_list", lambda: value))() for name, value in items}  # noqa: B023


def _compared(struct: Any) -> list[Any]:
    ignored = set(_IGNORED)
    if isinstance(struct, bpy.types.ID):
        ignored.add("name")
    if isinstance(struct, bpy.types.MeshPolygon):
        ignored.add("vertices")  # its loops hold the same
    if isinstance(struct, bpy.types.MeshUVLoopLayer):
        # The mesh's attributes hold the same. Reading these lists adds attributes, which moves all others in memory.
        ignored.update(item.identifier for item in struct.bl_rna.properties if item.type == "COLLECTION")
    return [item for item in struct.bl_rna.properties if item.identifier not in ignored]


def _same_columns(ours: Any, theirs: Any) -> bool:
    """For collections of numbers alone, such as vertices. A vertex's groups are the one list inside such."""
    for item in _compared(ours[0]):
        name = item.identifier
        if item.type == "COLLECTION":
            a, b = ([[(g.group, g.weight) for g in getattr(each, name)] for each in side] for side in (ours, theirs))
            if a != b:
                return False
            continue
        first, second = np.empty((2, len(ours) * max(item.array_length, 1)), _NUMBERS[item.type])
        ours.foreach_get(name, first)
        theirs.foreach_get(name, second)
        if not (_close(first, second) if item.type == "FLOAT" else np.array_equal(first, second)):
            return False
    return True


def _holds_numbers(struct: Any) -> bool:
    return all(item.type in _NUMBERS or item.identifier == "groups" for item in _compared(struct))


def _same_values(ours: Any, theirs: Any, waiting: list[Pair]) -> bool:
    """Whether two structs' own values agree. What they point to goes into `waiting`."""
    for item in _compared(ours):
        a, b = getattr(ours, item.identifier), getattr(theirs, item.identifier)
        if item.type == "POINTER":
            waiting.append((a, b))
        elif item.type == "COLLECTION":
            if len(a) != len(b):
                return False
            if len(a) < _MANY or a[0] is None or not _holds_numbers(a[0]):
                waiting += zip(a, b, strict=True)
            elif not _same_columns(a, b):
                return False
        elif item.type == "FLOAT":
            if not _close(a, b):
                return False
        elif (a[:] != b[:]) if getattr(item, "is_array", False) else a != b:
            return False
    return _custom_properties(ours) == _custom_properties(theirs)


def same(ours: Any, theirs: Any) -> bool:
    """Other data-blocks that they use must be the very same ones, apart from their own shape keys."""
    waiting: list[Pair] = [(ours, theirs)]
    done = set[Pair]()
    while waiting:
        a, b = pair = waiting.pop()
        if a == b or pair in done:
            continue
        foreign = isinstance(a, bpy.types.ID) and a != ours and not isinstance(a, bpy.types.Key)
        if foreign or type(a) is not type(b) or not _same_values(a, b, waiting):
            return False
        done.add(pair)
    return True
