"""Finding the clip that a reference names: an armature, an action, "Armature#Action", a file or "file#Action"."""

import os
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import bpy
from bpy.types import Object

from ...core.anatomy.recognition import Corrections
from ...core.clip.motion import Motion
from ...core.errors import MotionError, suggestion
from ...core.formats import asset_files, files
from ...core.formats.files import split_reference
from ..convert import reading
from ..data import current
from ..data.tracks import Track, track_of
from ..rig import characters, flattening
from . import importing


def path_of(name: str) -> Path:
    return Path(bpy.path.abspath(name)).expanduser().absolute()


def _of_rig(rig: Object, track: Track | None) -> Motion:
    if track and track != track_of(rig.animation_data) and reading.steps_through_frames(rig):
        raise MotionError(
            f"'{rig.name}' has constraints, so only its active action can be read. "
            f"Put '{track.action.name}' on a copy of it."
        )
    return reading.read(rig, track=track).motion


def played_by(rig: Object) -> Motion:
    """Its active action, or the mix of its strips."""
    with flattening.mix_as_action(rig):
        return reading.read(rig).motion


def rig_named(name: str) -> Object | None:
    obj = bpy.data.objects.get(name)
    return characters.require_rig(obj) if obj else None


def _rig_for(action_name: str, edited: Object | None) -> tuple[Object, Track]:
    """An action does not know its rest pose, so take the rig that plays it, or else one that it fits."""
    rigs = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj.pose]
    fitting = [(rig, track) for rig in rigs for track in characters.clips(rig) if track.action.name == action_name]
    if not fitting:
        raise MotionError(
            f"The action '{action_name}' fits no armature in this file. Add the rig that it was made for."
        )
    return max(fitting, key=lambda pair: (characters.holds(*pair), pair[0] == edited))


@lru_cache(maxsize=8)
def _from_file(path: Path, action: str | None, modified: int) -> Motion:
    """Kept, because the redo panel asks again on every change."""
    if files.kind(path) in files.READERS:
        return files.read(path).motion
    if asset_files.is_asset(path):
        return asset_files.clip_in(path, action)
    with ExitStack() as afterwards:
        afterwards.callback(importing.way_back())
        rig = importing.import_file(path, Corrections(), use_file_rate=False).rig
        with files.naming(path):
            return _of_rig(rig, characters.clip_named(rig, action) if action else None)


def in_scene(name: str, edited: Object | None = None) -> tuple[Object | None, Track | None]:
    """The rig, and the action if one is named. Neither for a file."""
    if rig := rig_named(name):
        return rig, None
    if name in bpy.data.actions:
        return _rig_for(name, edited)
    place, action = split_reference(name)
    if action and (rig := rig_named(place)):
        return rig, characters.clip_named(rig, action)
    return None, None


def load(name: str, edited: Object | None = None) -> Motion:
    rig, track = in_scene(name, edited)
    if rig:
        return _of_rig(rig, track) if track else played_by(rig)
    place, action = split_reference(name)
    path = path_of(place)
    if not os.path.isfile(path) and files.kind(path) not in files.READABLE:
        known = [obj.name for obj in current.scene().objects if obj.type == "ARMATURE"] + bpy.data.actions.keys()
        raise MotionError(
            f"There is no armature, action or file '{name}'. {suggestion(name, (n for n in known if n[0] != '.'))}"
        )
    files.check_readable(path)
    return _from_file(path, action, path.stat().st_mtime_ns)


def moves_face(name: str, edited: Object | None = None) -> bool:
    """Whether a clip that can be loaded also animates shape keys, expressions or gaze."""
    rig, track = in_scene(name, edited)
    if rig:
        track = track or track_of(rig.animation_data)
        return bool(track and characters.keyed_shape_keys(rig, track))
    place, action = split_reference(name)
    if not asset_files.is_asset(path := path_of(place)):
        return False
    clips = asset_files.character_in(path, Corrections(), action=action).chosen(*filter(None, [action]))
    return any(clip.moves_face() for clip in clips[:1])
