"""How a character and its file were when it was imported, to tell later what has become of each."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.anatomy.recognition import Corrections
from ...core.clip.skeleton import Build
from ...core.errors import MotionError
from ...core.formats import asset_files, files
from ...core.formats.assets import body_marks, rigs
from ...core.formats.assets.asset import Asset
from ...core.formats.assets.character import Character
from ...core.maths.vectors import Array, length
from ..convert import skin_reshaping
from ..data import current, keys, stored
from ..data.tracks import Track, tracks_in
from ..history.rest_pose import RestPose
from . import gltf_pose, looks

Entry = dict[str, Any]


def character_in(asset: Asset, rig: Object) -> Character:
    """The one that the rig was made from."""
    bones = set(current.bones(rig).keys())
    own = max(
        rigs.find(asset), key=lambda own: (sum(asset.names[node] in bones for node in own.nodes), own.name == rig.name)
    )
    return Character(asset, Corrections(), own.name)


def adult_heads(rig: Object) -> dict[str, Array]:
    """In the armature's space."""
    adult = RestPose.of(rig)
    return dict(zip(adult.names, adult.ends[:, 0], strict=True))


def parents_of(rig: Object) -> dict[str, str]:
    return {bone.name: bone.parent.name if bone.parent else "" for bone in current.bones(rig)}


def into_frame(rig: Object, first_heads: dict[str, list[float]]) -> Array:
    """From the armature's space to the one that it had then, in which its extent is taken as 1, (4, 4)."""
    heads = adult_heads(rig)
    shared = [name for name in first_heads if name in heads]
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = skin_reshaping.similarity(
        *(np.reshape([own[name] for name in shared], (-1, 3)) for own in (heads, first_heads))
    )
    frame[:3] /= length(np.ptp(list(first_heads.values()), axis=0)) or 1
    return frame


def key_digest(values_of: Track, timing_of: Track) -> str:
    """It stays the same when all keys are slid or stretched alike."""
    first, last = timing_of.key_range() or (0.0, 0.0)
    values, timing = (sorted(track.by_address().items()) for track in (values_of, timing_of))
    shares = [(keys.coordinates(curve)[:, 0] - first) / (last - first or 1) for _, curve in timing]
    return looks.digest([*(keys.coordinates(curve)[:, 1] for _, curve in values), *(own.round(3) for own in shares)])


def clip_lengths(character: Character) -> dict[str, float]:
    spans = (clip.span(character.strangers) for clip in character.clips)
    names = rigs.unique(clip.name for clip in character.clips)
    return {name: end - start for name, (start, end) in zip(names, spans, strict=True)}


def remember(rig: Object, path: Path, new_actions: Iterable[Action]) -> None:
    heads = {name: head.tolist() for name, head in adult_heads(rig).items()}
    unplaced = {obj: looks.is_animated(obj, rig) for obj in looks.objects_of(rig)}
    objects = {}
    for obj, look in looks.of_objects(rig, into_frame(rig, heads), unplaced).items():
        stored.put(obj, "imported_as", obj.name)
        objects[obj.name] = {"unplaced": unplaced[obj], "look": look}
    tracks = [track for action in new_actions for track in tracks_in(action)]
    of_objects = [own for own in tracks if not any(curve.data_path.startswith("pose.") for curve in own.curves)]
    entry: Entry = {"heads": heads, "parents": parents_of(rig), "objects": objects}
    entry["keys"] = sorted({key_digest(track, track) for track in of_objects})
    with suppress(MotionError):  # an export into a file that only Blender reads is refused anyway
        character = character_in(asset_files.read(path), rig)
        entry |= {"marks": body_marks.marks_of(character), "clips": clip_lengths(character)}
        entry["bone_unit"] = body_marks.Bones.of(character, adult_heads(rig)).ratio(Build())
        if files.kind(path) != ".fbx":
            standing = character.motion(None)
            bind = gltf_pose.bind_move(rig, standing)
            entry |= {"bind_offset": bind.position.tolist(), "bind_turn": bind.rotation.tolist()}
            stored.put(rig, "file_pose", json.dumps(gltf_pose.channels(rig, standing)))
    stored.put(rig, "imported", json.dumps(entry))


def recalled(rig: Object) -> Entry:
    """Empty for a character that an earlier version imported."""
    return dict(json.loads(stored.get(rig, "imported", "{}")))
