"""A clip as a file holds it: one name and one length, for all the objects and shape keys that have a part in it."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..convert import reading
from ..data import current, paths, scene_range
from ..data.tracks import Track, play, track_of, tracks_in
from ..rig import characters

_LONGEST_NAME = 63  # bytes, at which Blender before 5.0 cuts one off
_Value = tuple[Any, str, Any]  # an owner, its property, and what that holds


@dataclass(frozen=True, eq=False)
class FileClip:
    name: str
    tracks: dict[Any, Track]  # by the object or shape keys that play each
    frames: tuple[int, int]


def _range_of(track: Track) -> tuple[float, float] | None:
    """An action's manual range is the clip."""
    action = track.action
    return (action.frame_start, action.frame_end) if action.use_frame_range else track.key_range()


def read(rig: Object, track: Track) -> reading.Take:
    take = reading.read(rig, track=track)
    if not track.action.use_frame_range:
        return take
    first, last = track.action.frame_start, track.action.frame_end
    inside = np.flatnonzero((take.frames > first - 1e-3) & (take.frames < last + 1e-3))
    return replace(take, motion=take.motion.take(inside), frames=take.frames[inside]) if len(inside) else take


def name_of(rig: Object, track: Track) -> str:
    """Importers wrap a take's name in the rig's, and would again on every round trip."""
    return track.action.name.removeprefix(f"{rig.name}|").removesuffix(f"_{rig.name}")


def of_track(rig: Object, track: Track) -> FileClip:
    is_active = track == track_of(rig.animation_data)
    tracks = {
        block: own
        for block in characters.animated_blocks(rig)
        if (own := track_of(block.animation_data) if is_active else characters.companion(block, rig, track))
    }
    scene = current.scene()
    frames = scene_range.whole_frames(*(_range_of(track) or (scene.frame_start, scene.frame_end)))
    return FileClip(name_of(rig, track), tracks | {rig: track}, frames)


def _imported(block: Any, name: str) -> Track | None:
    """The glTF importer stashes a clip on a track of its name, and the FBX importer calls it Owner|Take|Layer."""
    for nla in block.animation_data.nla_tracks if block.animation_data else ():
        if nla.strips and nla.name in (name, paths.shortened(name, _LONGEST_NAME)):
            return track_of(nla.strips[0])
    wanted = f"{block.name}|{name}|".encode()
    named = (
        action
        for action in bpy.data.actions
        for own in [action.name.encode()]
        if (own + b"|").startswith(wanted) or (len(own) >= _LONGEST_NAME and wanted.startswith(own))
    )
    return next((track for action in named for track in tracks_in(action)), None)


def of_import(objects: Sequence[Object], names: Sequence[str]) -> list[FileClip]:
    """Those of a file that was just imported into an empty scene."""
    blocks = [block for obj in objects for block in characters.animatable(obj)]
    found = []
    for name in names:
        tracks = {block: track for block in blocks if block.animation_data and (track := _imported(block, name))}
        if ends := [own for track in tracks.values() if (own := track.key_range())]:
            found.append(FileClip(name, tracks, scene_range.whole_frames(np.min(ends), np.max(ends))))
    return found


def _values(block: Any) -> list[_Value]:
    """The transforms of an object and its bones, or the values of shape keys."""
    if not isinstance(block, Object):
        return [(key, "value", key.value) for key in block.key_blocks]
    owners = [block, *(block.pose.bones if block.pose else ())]
    return [(owner, name, getattr(owner, name)[:]) for owner in owners for name in characters.AT_REST]


def _without_action(block: Any) -> list[_Value]:
    """Bones and shape keys must not keep the frame on show in a clip that does not key them."""
    track = track_of(block.animation_data)
    keyed = {curve.data_path for curve in track.curves} if track else set()
    unkeyed = characters.unkeyed_values(block) if isinstance(block, Object) else lambda *_: 0.0
    return [
        (owner, name, unkeyed(owner.name, name) if owner != block and owner.path_from_id(name) in keyed else value)
        for owner, name, value in _values(block)
    ]


def _set(values: Sequence[_Value]) -> None:
    for owner, name, value in values:
        setattr(owner, name, value)


def _play(blocks: Sequence[Any], tracks: Mapping[Any, Track | None]) -> None:
    for block in blocks:
        if (track := tracks.get(block)) == track_of(block.animation_data):
            continue
        if track:
            play(block, track)
        else:
            block.animation_data.action = None


def each_playing(objects: Sequence[Object], takes: Sequence[FileClip]) -> Generator[FileClip, None, None]:
    """Plays them in turn, and afterwards what was playing before."""
    blocks = [block for obj in objects for block in characters.animatable(obj) if block.animation_data]
    playing = {block: track_of(block.animation_data) for block in blocks}
    if all(take.tracks.get(block) == track for take in takes for block, track in playing.items()):
        yield from takes
        return
    unkeyed = [value for block in blocks for value in _without_action(block)]
    with ExitStack() as undo:
        undo.callback(_set, [value for block in blocks for value in _values(block)])
        undo.callback(_play, blocks, playing)
        for block in blocks:
            undo.callback(setattr, block.animation_data, "use_nla", block.animation_data.use_nla)
            block.animation_data.use_nla = False
        for take in takes:
            _play(blocks, take.tracks)
            _set(unkeyed)
            yield take
