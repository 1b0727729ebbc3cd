"""Swapping a character's armature and mesh data between its originals and reshaped copies."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.clip.skeleton import Build
from ..data import stored
from ..rig import characters


def objects_of(rig: Object) -> list[Object]:
    return [rig, *characters.skins(rig)]


def are_linked(rig: Object) -> bool:
    return any(obj.library or obj.override_library for obj in objects_of(rig))


def build_of(rig: Object) -> Build:
    return Build(**stored.get(rig.data, "build", {}))


def _fingerprint(data: Any) -> str:
    """Changes when the artist models, paints weights or edits bones."""
    if isinstance(data, bpy.types.Armature):
        return f"{zlib.crc32(repr([(b.name, b.head_local[:], b.tail_local[:]) for b in data.bones]).encode()):x}"
    total = zlib.crc32(
        repr((len(data.polygons), len(data.materials), sum(g.weight for v in data.vertices for g in v.groups))).encode()
    )
    lists = [(data.vertices, "co", 3), *((layer.data, "uv", 2) for layer in data.uv_layers)]
    for points, name, width in lists + [
        (key.data, "co", 3) for key in (data.shape_keys.key_blocks if data.shape_keys else ())
    ]:
        points.foreach_get(name, flat := np.empty(width * len(points), np.float32))
        total = zlib.crc32(flat.tobytes(), total)
    return f"{total:x}"


def original_of(data: Any) -> Any:
    return stored.get(data, "reshaped", {}).get("from") or data


def mark_as_copy(copy: Any, of: Any) -> None:
    stored.put(copy, "reshaped", {"from": of, "fingerprint": _fingerprint(copy)})


def restore(rig: Object) -> None:
    for obj in objects_of(rig):
        if original_of(obj.data) != obj.data:
            obj.data = original_of(obj.data)


def tidy() -> list[str]:
    """Remove the copies that nothing uses, unless the artist has worked on them."""
    spare = [
        data for data in (*bpy.data.meshes, *bpy.data.armatures) if not data.users and stored.get(data, "reshaped")
    ]
    edited = [data for data in spare if stored.get(data, "reshaped")["fingerprint"] != _fingerprint(data)]
    for data in edited:
        data.use_fake_user = True
    bpy.data.batch_remove([data for data in spare if data not in edited])
    return [f"'{data.name}' had been edited by hand, and is kept in the file." for data in edited]


@contextmanager
def kept_on_failure(rig: Object) -> Iterator[None]:
    before = [(obj, obj.data) for obj in objects_of(rig)]
    held: list[Any] = [data for _, data in before if data and original_of(data) != data and not data.use_fake_user]
    for data in held:
        data.use_fake_user = True
    try:
        yield
    except BaseException:
        for obj, data in before:
            if obj.data != data:
                obj.data = data
        raise
    finally:
        for data in held:
            data.use_fake_user = False
