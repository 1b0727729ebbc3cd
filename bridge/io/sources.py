"""Knowing again the file, action or object that a step has read, and telling whether it has changed since.

A source is described as JSON. Nothing here reads a clip or plays the scene, so the panel can ask at any time.
"""

import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.formats.disk import overwriting
from ...core.recipes.provenance import Input
from ...core.recipes.step import split_reference
from ..data import curves, stored
from ..data.tracks import Track, track_of
from ..rig import characters, nla
from . import references, stands

_SAME_PLACE = 1e-3  # of a bone's length

Digests = dict[Track, str]  # for as long as no action changes


def _tag(block: Any) -> list[str]:
    """Its name, and a mark that stays on it under any other."""
    if not (block.library or stored.get(block, "id")):
        stored.put(block, "id", uuid.uuid4().hex)
    return [block.name, stored.get(block, "id", "")]


def _tagged(blocks: Any, name: str, mark: str) -> Any:
    """A copy has the mark too, so the name decides among those. If none has it, another may have taken the name."""
    marked = [block for block in blocks if mark and stored.get(block, "id") == mark]
    return next((block for block in marked if block.name == name), marked[0] if marked else blocks.get(name))


@lru_cache(maxsize=64)
def _content_digest(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _file_digest(name: str) -> str | None:
    """With the files that it needs. None if it is gone."""
    path = references.path_of(split_reference(name)[0])
    if not os.path.isfile(path):
        return None
    found = [own for own in (path, *overwriting.companions(path)) if os.path.isfile(own)]
    return " ".join(_content_digest(own, own.stat().st_size, own.stat().st_mtime_ns) for own in found)


def _keys_digest(track: Track | None, known: Digests) -> str:
    if track and track not in known:
        known[track] = curves.digest_of_all(track.curves)
    return known[track] if track else ""


def _played_digest(obj: Object, known: Digests) -> str:
    strips = nla.playing_strips(obj)
    mix = [(own.frame_start, own.frame_end, own.action_frame_start, own.scale, own.blend_type) for own in strips]
    tracks = [track_of(user) for user in (obj.animation_data, *strips)]
    return hashlib.sha256(repr((mix, [_keys_digest(track, known) for track in tracks])).encode()).hexdigest()


def _movers(obj: Object, seen: set[Object]) -> Iterator[Object]:
    """The object, and all that it follows as a child or by constraints."""
    if obj not in seen:
        seen.add(obj)
        yield obj
        for other in (obj.parent, *(getattr(constraint, "target", None) for constraint in obj.constraints)):
            yield from _movers(other, seen) if other else ()


def of_clip(name: str, edited: Object) -> str:
    rig, track = references.in_scene(name, edited)
    if rig is None:
        return json.dumps({"file": name, "digest": _file_digest(name)})
    own_track = nla.track_in_hand(edited)
    if track == own_track or (rig == edited and track is None):  # the step itself changes that
        return json.dumps({})
    rig_tag = None if rig == edited else _tag(rig)
    if track is None:
        return json.dumps({"rig": rig_tag, "digest": _played_digest(rig, {})})
    return json.dumps(
        {"rig": rig_tag, "action": _tag(track.action), "slot": track.handle, "digest": _keys_digest(track, {})}
    )


def _anchor_state(obj: Object, rig: Object, frame_bone: str, known: Digests) -> dict[str, Any]:
    track = nla.track_in_hand(rig)
    movers = [own for own in _movers(obj, set()) if own != rig]
    into_stand = np.linalg.pinv(stands.of_rig(rig, track, frame_bone))
    is_animated = any(track_of(own.animation_data) or nla.playing_strips(own) for own in movers)
    return {
        "digest": " ".join(_played_digest(own, known) for own in movers),
        "places": [(into_stand @ stands.without_keys(own))[:3].ravel().tolist() for own in movers],
        "first_frame": round((track.key_range() or (0,))[0]) if track and is_animated else 0,
    }


def of_anchor(name: str, rig: Object, frame_bone: str) -> str:
    if obj := bpy.data.objects.get(name):
        return json.dumps({"object": name} | _anchor_state(obj, rig, frame_bone, {}))
    return json.dumps({"file": name, "digest": _file_digest(name)})


def _anchor_has_changed(item: Input, then: dict[str, Any], rig: Object, known: Digests) -> bool:
    obj = bpy.data.objects.get(item.name)
    if obj is None or not stands.has_bone(rig, item.frame_bone):
        return False
    now = _anchor_state(obj, rig, item.frame_bone, known)
    if (now["digest"], now["first_frame"]) != (then["digest"], then["first_frame"]):
        return True
    return not np.allclose(now["places"], then["places"], atol=_SAME_PLACE)


def has_changed(item: Input, rig: Object, known: Digests) -> bool:
    """Not if it is gone: the step's copy is then all that there is."""
    then = json.loads(item.source)
    if "object" in then:
        return _anchor_has_changed(item, then, rig, known)
    if "file" in then:
        return _file_digest(then["file"]) not in (None, then["digest"])
    if name_now(item, rig) is None:
        return False
    if "action" in then:
        action = _tagged(bpy.data.actions, *then["action"])
        track = Track(action, then["slot"] if stored.get(action, "id") == then["action"][1] else 0)
        return bool(_keys_digest(track, known) != then["digest"])
    return bool(_played_digest(_tagged(bpy.data.objects, *then["rig"]), known) != then["digest"])


def name_now(item: Input, edited: Object) -> str | None:
    """The reference by which its source can be read again, or None if that is gone."""
    then = json.loads(item.source)
    if "object" in then:
        return item.name if item.name in bpy.data.objects else None
    if "file" in then:
        return item.name if _file_digest(then["file"]) else None
    if not then:
        return None
    rig = _tagged(bpy.data.objects, *then["rig"]) if then["rig"] else edited
    if rig is None or characters.rig_of(rig) is None:
        return None
    if "action" not in then:
        return str(rig.name)
    action = _tagged(bpy.data.actions, *then["action"])
    return action and f"{rig.name}#{action.name}"


def changed(items: Iterable[Input], rig: Object, known: Digests) -> list[Input]:
    return [item for item in items if has_changed(item, rig, known)]
