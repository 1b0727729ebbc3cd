"""Exporting into a copy of the file that a character was imported from, of which only the animation changes."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ...core.clip.motion import Motion
from ...core.clip.timing import TimeMap
from ...core.errors import MotionError
from ...core.formats import asset_files, files
from ...core.formats.assets import resampling, rigs
from ...core.formats.assets.asset import Clip
from ...core.formats.assets.character import Character
from ...core.formats.disk.overwriting import Guard
from ...core.maths import quat
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Z
from ...core.notes import Note
from ...core.recipes.step import swaps_sides
from ...core.recipes.write_back import on_own_skeleton
from ..convert import reading
from ..data import stored
from ..data.tracks import Track, track_of
from ..history import object_scale, records
from ..rig import characters
from . import as_imported, gltf_pose, lagging, left_out, original_body, takes

_UPRIGHT = 0.9999  # cosine
_SAME_LENGTH = 1e-3  # seconds


def _path_of(rig: Object) -> Path:
    if not (name := stored.get(rig, "imported_from")):
        raise MotionError(f"'{rig.name}' was not imported from a glTF or binary FBX file with Import Motion.")
    if not (path := Path(bpy.path.abspath(name))).is_file():
        raise MotionError(f"The original, {path}, is gone. Put it back, or turn off Copy the Imported File.")
    return path


def _clip_for(character: Character, rig: Object, track: Track, taken: Sequence[Clip]) -> Clip:
    with suppress(MotionError):
        free = [clip for clip in character.clips if clip not in taken]
        return rigs.clip_named(free, character.rig, track.action.name)
    return character.asset.add_clip(takes.name_of(rig, track))


def _as_imported(character: Character, rig: Object) -> dict[Clip, bool]:
    """Whether each clip is as long as it was at the import, where that is known."""
    then, now = as_imported.recalled(rig).get("clips"), as_imported.clip_lengths(character)
    if then is None:
        return {}
    same = [abs(seconds - then.get(name, -1)) < _SAME_LENGTH for name, seconds in now.items()]
    return dict(zip(character.clips, same, strict=True))


def _mistimed(character: Character, rig: Object, growth: float, clips: Sequence[Clip]) -> list[Note]:
    """Of clips that stay as the file has them. One that a result has replaced suits the size that the file had."""
    size, untouched = object_scale.size_of(rig), _as_imported(character, rig)
    if size == 1 and growth == 1:
        return []
    names = [
        clip.name
        for clip in clips
        if not lagging.suits(size, 1.0 if untouched.get(clip) else size / growth)
        and len(character.frames(clip)) > 2
        and any(track.varies for _, track in clip.tracks())
    ]
    return lagging.mistimed(names, "Use Apply to Actions, and export with All Actions.")


def _time_map(character: Character, clip: Clip, track: Track, motion: Motion, untouched: bool | None) -> TimeMap | None:
    """For the clip's other tracks, such as those of its face. An earlier export may have retimed them already."""
    start, end = clip.span(character.strangers)
    is_as_long = abs(end - start - motion.duration) < 0.5 / motion.rate
    if (known := records.record_of(track).time_map) and (not is_as_long if untouched is None else untouched):
        return known
    return (
        None if is_as_long or not (end > start and motion.duration) else TimeMap.uniform(end - start, motion.duration)
    )


def _bind_move(rig: Object, standing: Motion) -> Rigid:
    """As it was at the import. Earlier versions recorded no turn, which still shows if the object has not moved."""
    known = as_imported.recalled(rig)
    if "bind_turn" in known:
        return Rigid(object_scale.size_of(rig) * np.array(known["bind_offset"]), np.array(known["bind_turn"]))
    now, is_unmoved = gltf_pose.bind_move(rig, standing), np.allclose(np.array(rig.matrix_world), np.eye(4))
    if is_unmoved and quat.rotate(now.rotation, Z)[2] < _UPRIGHT:
        return now
    return Rigid(object_scale.size_of(rig) * np.array(known.get("bind_offset", np.zeros(3))), quat.IDENTITY)


def write(rig: Object, tracks: Sequence[Track], path: Path, animation_only: bool, fps: float | None) -> list[Note]:
    source = _path_of(rig)
    if asset_files.family(path) != asset_files.family(source):
        raise MotionError(f"The original is {source.name}, so the name must end in {source.suffix.lower()}.")
    asset_files.check_source(path, source)
    if files.is_written_anew(path, source):
        raise MotionError(f"The original is {source.name}. For a new .vrma, turn off Copy the Imported File.")
    Guard([source]).claim(path)
    if reading.steps_through_frames(rig) and any(track != track_of(rig.animation_data) for track in tracks):
        raise MotionError("A rig with constraints goes into its original one action at a time. Turn off All Actions.")
    character, growth = original_body.fitted(rig, source)
    untouched = _as_imported(character, rig)
    standing = character.motion(None)
    bind = _bind_move(rig, standing)
    written: list[Clip] = []
    with closing(takes.each_playing(characters.parts(rig), [takes.of_track(rig, own) for own in tracks])) as playing:
        for take in playing:
            track = take.tracks[rig]
            motion = on_own_skeleton(takes.read(rig, track).motion, standing, bind)
            clip = _clip_for(character, rig, track, written)
            if len(motion) > 1 or not clip.posed_nodes():
                character.write(clip, motion, _time_map(character, clip, track, motion, untouched.get(clip)), fps)
            if swaps_sides(records.record_of(track).steps):
                clip.mirror_face(character.strangers)
            written.append(clip)
    if animation_only:
        character.keep_only(written)
    notes = left_out.notes(rig, tracks, {*character.asset.names, *standing.skeleton.names}, not animation_only)
    notes += _mistimed(character, rig, growth, [clip for clip in character.clips if clip not in written])
    if fps:
        resampling.at_rate(character.asset, fps)
    notes += character.asset.remove_meshes() if animation_only else []
    character.asset.save(path)
    return notes
