"""Digests of what a character's objects are, apart from the size and build that steps give them."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.maths.vectors import Array
from ..convert import attachments, skin_reshaping
from ..convert.skin_reading import numbers
from ..history import bone_stretch
from ..history.rest_pose import RestPose
from ..rig import characters, placement

Look = dict[str, Any]  # by the aspect's name, as JSON

_SAME_POINTS = 1e-4  # of the rig's extent
_ROUNDING = 2e-6  # that each point may add
_PAINT = {"FLOAT2": ("vector", 2), "FLOAT_COLOR": ("color", 4), "BYTE_COLOR": ("color", 4)}
_OF_LIGHTS_AND_CAMERAS = ("type", "energy", "color", "spot_size", "lens", "clip_start", "clip_end", "ortho_scale")


def digest(parts: Iterable[Any]) -> str:
    found = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        found.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return found.hexdigest()[:16]


def _summary(points: Array, frame: Array) -> list[float]:
    """Their count and a few sums, which any one of them changes by as much as it moves, and rounding does not."""
    if not len(points):
        return [0.0]
    points = points @ frame[:3, :3].T + frame[:3, 3]
    middle, phases = points.mean(axis=0), np.arange(len(points), dtype=float) ** 1.5
    sums = np.array([np.cos(phases), np.sin(phases)]) @ (points - middle)
    return [len(points), *middle.tolist(), *sums.ravel().tolist()]


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float):
        return value
    return list(value) if hasattr(value, "__len__") else getattr(value, "name", None)


def _materials(obj: Object) -> dict[str, Any]:
    found: dict[str, Any] = {"slots": [bool(slot.material) for slot in obj.material_slots]}
    for number, slot in enumerate(obj.material_slots):
        tree: Any = slot.material and slot.material.node_tree
        found[f"{number} nodes"] = sorted(node.name for node in tree.nodes) if tree else []
        if not tree:
            continue
        found[f"{number} links"] = sorted(f"{link.from_node.name} {link.to_node.name}" for link in tree.links)
        for node in tree.nodes:
            if image := getattr(node, "image", None):
                found[f"{number} {node.name}"] = [image.name, image.is_dirty]
                if image.packed_file:
                    found[f"{number} {node.name} bytes"] = image.packed_file.size
            for socket in (*node.inputs, *node.outputs):
                if hasattr(socket, "default_value"):
                    found[f"{number} {node.name} {socket.is_output} {socket.identifier}"] = _plain(socket.default_value)
    return found


def _paint(mesh: Any) -> list[Array]:
    own = sorted((item for item in mesh.attributes if not item.name.startswith(".")), key=lambda item: item.name)
    kinds = [(item, _PAINT[item.data_type]) for item in own if item.data_type in _PAINT]
    return [numbers(item.data, name, np.float32, width).round(4) for item, (name, width) in kinds]


def _of_mesh(obj: Object, shapes: list[Array], frame: Array) -> Look:
    mesh: Any = obj.data
    groups = obj.vertex_groups.keys()
    links = (
        (v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups if g.weight and g.group < len(groups)
    )
    faces = numbers(mesh.loops, "vertex_index", np.int32), numbers(mesh.polygons, "use_smooth", np.bool_)
    blocks = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else []
    linear = np.diag([1.0, 1, 1, 1])
    linear[:3, :3] = frame[:3, :3]
    moves = {block.name: _summary(shape - shapes[1], linear) for block, shape in zip(blocks, shapes[2:], strict=True)}
    return {
        "mesh": {"faces": digest(faces), "points": _summary(shapes[min(1, len(shapes) - 1)], frame)},
        "shape keys": {"names": list(moves)} | {f"points of {name}": summary for name, summary in moves.items()},
        "weights": {"all": digest([sorted((vertex, groups[group], weight) for vertex, group, weight in links)])},
        "UVs or colours": {"all": digest(_paint(mesh))},
        "materials": _materials(obj) | {"faces": digest([numbers(mesh.polygons, "material_index", np.int32)])},
        "modifiers": {"types": [modifier.type for modifier in obj.modifiers]},
    }


def is_animated(obj: Object, rig: Object) -> bool:
    """Whether its place on the character depends on the frame."""
    if obj.animation_data or obj.constraints:
        return True
    return obj.parent is not None and obj.parent != rig and is_animated(obj.parent, rig)


def objects_of(rig: Object) -> list[Object]:
    return [obj for obj in characters.parts(rig)[1:] if not characters.is_preview(obj)]


def of_objects(rig: Object, into_frame: Array, unplaced: Mapping[Object, bool]) -> dict[Object, Look]:
    """Of these objects on the adult, each in its own space if it is `unplaced`.

    `into_frame`, (4, 4), leads from the armature's space to one in which the rig is about 1 high.
    """
    adult = RestPose.of(rig)
    maps = skin_reshaping.stretched(rig, adult, bone_stretch.of_rig(rig))[1]
    attached = attachments.on_adult(rig, adult, maps)
    found = {}
    for obj, is_unplaced in unplaced.items():
        frame: Array = into_frame @ (attached[obj].in_rig if obj in attached else placement.at_rest_in(obj, rig))
        if is_unplaced:
            frame = np.eye(4)
        if obj.type == "MESH":
            obj.update_from_editmode()
            shapes = skin_reshaping.adult_shapes(obj, rig, maps)
            if is_unplaced:
                frame[:3, :3] /= np.abs(shapes[0]).max(initial=0) or 1
            found[obj] = _of_mesh(obj, shapes, frame)
        else:
            axes = np.vstack([np.zeros(3), np.diag(0.1 / np.maximum(np.linalg.norm(frame[:3, :3], axis=0), 1e-12))])
            settings = {name: _plain(getattr(obj.data, name, None)) for name in _OF_LIGHTS_AND_CAMERAS}
            found[obj] = {"place": {"points": _summary(axes, frame)}, "settings": settings}
    return found


def _same(name: str, old: Any, new: Any) -> bool:
    if not name.startswith("points"):
        return bool(old == new)
    return old[0] == new[0] and np.allclose(old, new, rtol=0, atol=_SAME_POINTS + _ROUNDING * old[0] ** 0.5)


def differing(old: Look, new: Look) -> list[str]:
    """The aspects that are not the same. An entry that one lacks is no difference: Blender's versions vary in them."""
    return [
        aspect
        for aspect in old
        if aspect in new
        and not all(_same(name, value, new[aspect][name]) for name, value in old[aspect].items() if name in new[aspect])
    ]
