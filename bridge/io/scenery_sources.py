"""Knowing again the object or collection that a staging step has read, and telling whether it has changed since.

As in `sources`, nothing here plays the scene or adds to it.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.maths.vectors import Array
from ...core.recipes.provenance import Input
from ..data.tracks import track_of
from ..rig import characters, nla
from . import sources, stands

WITH_GEOMETRY = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_SAME_PLACE = 1e-3  # of a bone's length


def members(block: Object | Collection, kind: str) -> list[Object]:
    """Of a set, all that is in the collection or hangs from the object, apart from characters."""
    if kind != "set":
        return [block] if isinstance(block, Object) else []
    found = block.all_objects if isinstance(block, Collection) else [block, *block.children_recursive]
    return sorted((obj for obj in found if characters.rig_of(obj) is None), key=lambda obj: obj.name)


def is_animated(obj: Object) -> bool:
    return any(track_of(own.animation_data) or nla.playing_strips(own) for own in sources.movers(obj, set()))


@contextmanager
def evaluated_mesh(obj: Object) -> Iterator[Any]:
    """With its modifiers. None if it has no geometry."""
    shown: Any = obj if obj.is_evaluated else obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if shown.type == "MESH" or shown.type not in WITH_GEOMETRY:
        yield shown.data if shown.type == "MESH" else None
        return
    try:
        yield shown.to_mesh()
    finally:
        shown.to_mesh_clear()


def vertices_of(mesh: Any) -> Array:
    """(vertices, 3), as 32-bit floats."""
    flat = np.empty(3 * len(mesh.vertices), np.float32)
    if len(flat):
        mesh.attributes["position"].data.foreach_get("vector", flat)
    return flat.reshape(-1, 3)


def shape_digest(obj: Object) -> int:
    with evaluated_mesh(obj) as mesh:
        return zlib.crc32(vertices_of(mesh).data, len(mesh.loops) + len(mesh.edges)) if mesh and mesh.vertices else 0


def _state(
    block: Object | Collection, kind: str, rig: Object, frame_bone: str, known: sources.Digests
) -> dict[str, Any]:
    track, objects = nla.track_in_hand(rig), members(block, kind)
    into_stand = np.linalg.pinv(stands.of_rig(rig, track, frame_bone))
    animated = list(filter(is_animated, objects))
    places = [
        into_stand @ (stands.without_keys(obj) if obj in animated else np.array(obj.matrix_world)) for obj in objects
    ]
    movers = [own for obj in animated for own in sources.movers(obj, set()) if own != rig]
    shapes = [shape_digest(obj) for obj in objects if kind in ("set", "path") and obj not in animated]
    return {
        "digest": zlib.crc32(repr([shapes, [sources.played_digest(own, known) for own in movers]]).encode()),
        # One sum for all, weighted so that no two moves are likely to cancel.
        "places": ((2 + np.cos(np.arange(len(places)))) @ np.reshape(places, (-1, 16))).tolist(),
        "first_frame": round((track.key_range() or (0,))[0]) if track and animated else 0,
    }


def of_scenery(block: Object | Collection, kind: str, rig: Object, frame_bone: str) -> dict[str, Any]:
    found = {"scenery": kind, "of": sources.tag(block), "is_collection": isinstance(block, Collection)}
    return found | _state(block, kind, rig, frame_bone, {})


def block_now(item: Input) -> Any:
    """Under whatever name it has now. None for a file, and if it is gone."""
    then = json.loads(item.source)
    if "scenery" not in then:
        return None
    return sources.tagged(bpy.data.collections if then["is_collection"] else bpy.data.objects, *then["of"])


def is_there(item: Input, rig: Object) -> bool:
    return bool(block_now(item) if "scenery" in json.loads(item.source) else sources.name_now(item, rig))


def change(item: Input, rig: Object, known: sources.Digests) -> str:
    """Why reading it again would give another copy, if it would."""
    then, block = json.loads(item.source), block_now(item)
    if "scenery" not in then:
        return sources.change(item, rig, known)
    if block is None or not stands.has_bone(rig, item.frame_bone) or getattr(block, "mode", "") == "EDIT":
        return ""
    now = _state(block, then["scenery"], rig, item.frame_bone, known)
    if any(now[name] != then[name] for name in ("digest", "first_frame")):
        return sources.changed(block.name)
    has_moved = not np.allclose(now["places"], then["places"], atol=_SAME_PLACE)
    return f"'{block.name}' or this character has been moved since this step read it." if has_moved else ""
