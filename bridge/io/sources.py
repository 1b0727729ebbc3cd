"""Knowing again the file, action or object that a step has read, and telling whether it has changed since.

A source is described as JSON. Nothing here reads a clip or plays the scene, so the panel can ask at any time.
"""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.formats.disk import overwriting
from ...core.formats.files import split_reference
from ...core.recipes.provenance import Input
from ...core.recipes.step import Step, caption
from ..data import curves, stored
from ..data.tracks import Track, track_of
from ..rig import characters, nla
from . import references, shared_steps, stands

_SAME_PLACE = 1e-3  # of a bone's length

Digests = dict[Track, str]  # for as long as no action changes


def tag(block: Any) -> list[str]:
    """Its name, and a mark that stays on it under any other."""
    if not (block.library or stored.get(block, "id")):
        stored.put(block, "id", uuid.uuid4().hex)
    return [block.name, stored.get(block, "id", "")]


def tagged(blocks: Any, name: str, mark: str) -> Any:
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


def of_file(name: str) -> str:
    return json.dumps({"file": name, "digest": _file_digest(name)})


def _keys_digest(track: Track | None, known: Digests) -> str:
    if track and track not in known:
        known[track] = curves.digest_of_all(track.curves)
    return known[track] if track else ""


def played_digest(obj: Object, known: Digests, since: float | None = None) -> str:
    """The timeline's frames may count from the frame `since`."""
    strips, start, active = nla.playing_strips(obj), since or 0, track_of(obj.animation_data)
    mix = [
        (own.frame_start - start, own.frame_end - start, own.action_frame_start, own.scale, own.blend_type)
        for own in strips
    ]
    of_active = (
        curves.digest_of_all(active.curves, since) if active and since is not None else _keys_digest(active, known)
    )
    digests = [of_active, *(_keys_digest(track_of(own), known) for own in strips)]
    return hashlib.sha256(repr((mix, digests)).encode()).hexdigest()


def movers(obj: Object, seen: set[Object]) -> Iterator[Object]:
    """The object, and all that it follows as a child or by constraints."""
    if obj not in seen:
        seen.add(obj)
        yield obj
        for other in (obj.parent, *(getattr(constraint, "target", None) for constraint in obj.constraints)):
            yield from movers(other, seen) if other else ()


def own_action(name: str, edited: Object) -> Track | None:
    """The track, if the reference is another action of the edited character."""
    rig, track = references.in_scene(name, edited)
    return track if rig == edited and track != nla.track_in_hand(edited) else None


def of_clip(name: str, edited: Object, later: Sequence[Step]) -> str:
    """`later` are the steps after the one that reads it."""
    rig, track = references.in_scene(name, edited)
    if rig is None:
        return of_file(name)
    own_track = nla.track_in_hand(edited)
    if track == own_track or (rig == edited and track is None):  # the step itself changes that
        return json.dumps({})
    rig_tag = None if rig == edited else tag(rig)
    if track is None:
        return json.dumps({"rig": rig_tag, "digest": played_digest(rig, {})})
    found = {"rig": rig_tag, "action": tag(track.action), "slot": track.handle, "digest": _keys_digest(track, {})}
    if rig == edited and not shared_steps.has_new_edits(rig, track):
        kept, left_out = shared_steps.split(track, later)
        found |= {"made_of": shared_steps.digest(track, kept), "left_out": left_out}
    return json.dumps(found)


def _anchor_state(obj: Object, rig: Object, frame_bone: str, known: Digests) -> dict[str, Any]:
    track = nla.track_in_hand(rig)
    moving = [own for own in movers(obj, set()) if own != rig]
    into_stand = np.linalg.pinv(stands.of_rig(rig, track, frame_bone))
    is_animated = any(track_of(own.animation_data) or nla.playing_strips(own) for own in moving)
    return {
        "digest": " ".join(played_digest(own, known) for own in moving),
        "places": [(into_stand @ stands.without_keys(own))[:3].ravel().tolist() for own in moving],
        "first_frame": round((track.key_range() or (0,))[0]) if track and is_animated else 0,
    }


def _digest_from_start(obj: Object, rig: Object, known: Digests) -> str:
    """Of the anchor's motion, as the rig's action meets it. Sliding both alike leaves it as it is."""
    track = nla.track_in_hand(rig)
    first = (track.key_range() or (0,))[0] if track else 0
    return " ".join(played_digest(own, known, first) for own in movers(obj, set()) if own != rig)


def of_anchor(name: str, rig: Object, frame_bone: str) -> str:
    if obj := bpy.data.objects.get(name):
        found = {"object": name, "from_start": _digest_from_start(obj, rig, {})}
        return json.dumps(found | _anchor_state(obj, rig, frame_bone, {}))
    return of_file(name)


def changed(name: str) -> str:
    return f"'{caption(name)}' has changed since this step read it."


def _anchor_change(item: Input, then: dict[str, Any], rig: Object, known: Digests) -> str:
    obj = bpy.data.objects[item.name]
    if not stands.has_bone(rig, item.frame_bone):
        return ""
    now = _anchor_state(obj, rig, item.frame_bone, known)
    if np.shape(now["places"]) != np.shape(then["places"]):
        return changed(obj.name)
    is_in_time = (now["digest"], now["first_frame"]) == (then["digest"], then["first_frame"])
    if not (is_in_time or then.get("from_start") == _digest_from_start(obj, rig, known)):
        shifted = f"The action starts at another moment of the motion of '{obj.name}' than when this step read it."
        return shifted if now["digest"] == then["digest"] else changed(obj.name)
    return "" if np.allclose(now["places"], then["places"], atol=_SAME_PLACE) else changed(obj.name)


def _track_read(then: dict[str, Any]) -> Track:
    action = tagged(bpy.data.actions, *then["action"])
    return Track(action, then["slot"] if stored.get(action, "id") == then["action"][1] else 0)


def applied_twice(item: Input, known: Digests, later: Sequence[Step]) -> list[str]:
    """The labels of the steps that its copy holds, and that these later ones repeat. Only for an unchanged source."""
    then = json.loads(item.source)
    if "action" not in then or then["rig"] or not tagged(bpy.data.actions, *then["action"]):
        return []
    track = _track_read(then)
    twice = [label for label in shared_steps.split(track, later).left_out if label not in then.get("left_out", ())]
    return twice if twice and _keys_digest(track, known) == then["digest"] else []


def _action_has_changed(then: dict[str, Any], rig: Object, known: Digests, later: Sequence[Step]) -> bool:
    track = _track_read(then)
    if _keys_digest(track, known) == then["digest"]:
        return False
    if then["rig"] or shared_steps.has_new_edits(rig, track):
        return True
    return bool(
        shared_steps.digest(track, shared_steps.split(track, later).kept) != then.get("made_of", then["digest"])
    )


def change(item: Input, rig: Object, known: Digests, later: Sequence[Step] = ()) -> str:
    """Why reading it again would give another copy, if it would. Not if it is gone: the copy is then all there is."""
    then = json.loads(item.source)
    if (name := name_now(item, rig)) is None:
        return ""
    if "object" in then:
        return _anchor_change(item, then, rig, known)
    if twice := applied_twice(item, known, later):
        return f"This step read '{caption(name)}' with its {twice[0]}, which a later step applies again."
    if "file" in then:
        has_changed = _file_digest(then["file"]) != then["digest"]
    elif "action" in then:
        has_changed = _action_has_changed(then, rig, known, later)
    else:
        has_changed = played_digest(tagged(bpy.data.objects, *then["rig"]), known) != then["digest"]
    return changed(name) if has_changed else ""


def name_now(item: Input, edited: Object) -> str | None:
    """The reference by which its source can be read again, or None if that is gone."""
    then = json.loads(item.source)
    if "object" in then:
        return item.name if item.name in bpy.data.objects else None
    if "file" in then:
        return item.name if _file_digest(then["file"]) else None
    if not then:
        return None
    rig = tagged(bpy.data.objects, *then["rig"]) if then["rig"] else edited
    if rig is None or characters.rig_of(rig) is None:
        return None
    if "action" not in then:
        return str(rig.name)
    action = tagged(bpy.data.actions, *then["action"])
    return action and f"{rig.name}#{action.name}"
