"""Exporting into a copy of the file that a character was imported from, of which only the animation changes."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import Object

from ...core.anatomy.recognition import Corrections
from ...core.clip.motion import Motion
from ...core.clip.skeleton import Build
from ...core.clip.timing import TimeMap
from ...core.errors import MotionError
from ...core.formats import asset_files
from ...core.formats.assets import resampling, resizing, rigs
from ...core.formats.assets.asset import Clip
from ...core.formats.assets.character import Character
from ...core.formats.disk.overwriting import Guard
from ...core.notes import Note
from ...core.recipes.homecoming import on_own_skeleton
from ..convert import reading
from ..data import current, stored
from ..data.tracks import Track, track_of
from ..history import bone_stretch, object_scale, records
from . import takes


def _path_of(rig: Object) -> Path:
    if not (name := stored.get(rig, "imported_from")):
        raise MotionError(f"'{rig.name}' was not imported from a glTF or binary FBX file with Import Motion.")
    return Path(bpy.path.abspath(name))


def _character(rig: Object, path: Path) -> Character:
    """With the size, the build and any root bone that the rig has been given."""
    asset = asset_files.read(path)
    bones = set(current.bones(rig).keys())
    own = max(
        rigs.find(asset), key=lambda own: (sum(asset.names[node] in bones for node in own.nodes), own.name == rig.name)
    )
    character = Character(asset, Corrections(), own.name)
    size, build = object_scale.size_of(rig), bone_stretch.build_of(rig)
    if size != 1 or build != Build():
        resizing.resize(character, size, build, [])
        character = Character(asset, Corrections(), own.name)
    tops = [bone.name for bone in current.bones(rig) if bone.parent is None]
    return character.with_root(tops[0]) if len(tops) == 1 and tops[0] not in asset.names else character


def _clip_for(character: Character, rig: Object, track: Track, taken: Sequence[Clip]) -> Clip:
    with suppress(MotionError):
        free = [clip for clip in character.clips if clip not in taken]
        return rigs.clip_named(free, character.rig, track.action.name)
    return character.asset.add_clip(takes.name_of(rig, track))


def _time_map(character: Character, clip: Clip, track: Track, motion: Motion) -> TimeMap | None:
    """For the clip's other tracks, such as those of its face."""
    start, end = clip.span(character.strangers)
    if known := records.record_of(track).time_map:
        return known
    is_as_long = abs(end - start - motion.duration) < 0.5 / motion.rate
    return (
        None if is_as_long or not (end > start and motion.duration) else TimeMap.uniform(end - start, motion.duration)
    )


def write(rig: Object, tracks: Sequence[Track], path: Path, animation_only: bool, fps: float | None) -> list[Note]:
    source = _path_of(rig)
    if asset_files.family(path) != asset_files.family(source):
        raise MotionError(f"The original is {source.name}, so the name must end in {source.suffix.lower()}.")
    asset_files.check_source(path, source)
    Guard([source]).claim(path)
    if reading.steps_through_frames(rig) and any(track != track_of(rig.animation_data) for track in tracks):
        raise MotionError("A rig with constraints goes into its original one action at a time. Turn off All Actions.")
    character = _character(rig, source)
    standing = character.motion(None)
    written: list[Clip] = []
    for track in tracks:
        motion = on_own_skeleton(takes.read(rig, track).motion, standing)
        clip = _clip_for(character, rig, track, written)
        if len(motion) > 1 or not clip.posed_nodes():
            character.write(clip, motion, _time_map(character, clip, track, motion), fps)
        written.append(clip)
    if animation_only:
        character.keep_only(written)
    if fps:
        resampling.at_rate(character.asset, fps)
    notes = character.asset.remove_meshes() if animation_only else []
    character.asset.save(path)
    return notes
