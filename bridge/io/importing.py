"""Bringing motion files into the scene."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Object, Scene

from ...core.anatomy import units
from ...core.anatomy.recognition import Corrections, assumptions
from ...core.errors import MotionError
from ...core.formats import asset_files, files
from ...core.formats.disk import side_files
from ...core.formats.flatten import plain
from ...core.formats.source import Source
from ...core.maths.vectors import Array
from ...core.notes import Note
from ..convert import armatures, reading
from ..data import background, current, key_timing, scene_range, selection, stored
from ..data.results import Result
from ..data.tracks import track_of, tracks_in
from ..data.transaction import Transaction
from ..history import records, stepped
from ..history.history import History
from ..rig import cast, characters, corrections, spring_bones
from . import as_imported, format_addons

_JOINT_RADIUS = 0.008  # of the skeleton's size


def set_fps(scene: Scene, fps: float) -> None:
    scene.render.fps = max(round(fps), 1)
    scene.render.fps_base = scene.render.fps / fps


def fit_timeline(rig: Object) -> None:
    """Play just the rig's action, and what the other characters do."""
    if (track := track_of(rig.animation_data)) and (ends := track.key_range()):
        ends = cast.covering(ends, (cast.moving_frames(other, rig) for other in cast.beside(rig)))
        key_timing.set_range(current.scene(), *scene_range.whole_frames(*ends))


def add_source(source: Source, name: str, known: Corrections) -> Result:
    """A new armature, in metres, for a clip that the core has read."""
    motion = source.motion
    rig, bones = armatures.build_rig(motion, name)
    armatures.add_action(rig, bones, motion, name)
    # Unlike FBX or glTF, such a file says nothing of what lies between its frames.
    stored.put(characters.require_track(rig).action, "samples_only", True)
    _, unit_name = units.infer_unit(motion.with_setup(unit=1.0))
    floor = None if known.floor is None else motion.setup.floor
    corrections.save(rig, Corrections(known.roles, floor=floor, hold=known.hold), None if unit_name == "m" else 1.0)
    notes = [Note.done(f"Read {len(motion)} frames at {motion.rate:g} fps."), *source.notes, *assumptions(motion)]
    if motion.setup.calibration_frames:
        text = f"The first {motion.setup.calibration_frames} frame(s) hold a calibration pose. Trim removes them."
        notes.append(Note.assumed(text))
    return Result(rig, tuple(notes))


def rescale_time(actions: set[Action], factor: float, about: float) -> None:
    """Move freshly imported keys and strips to another frame rate."""

    def to_frames(frames: Array) -> Array:
        return np.asarray(about + factor * (frames - about))

    for action in actions:
        for track in tracks_in(action):
            key_timing.move_keys([*track.curves, *track.influence_curves], to_frames)
        key_timing.move_markers_and_range(action, to_frames, None)
        action.update_tag()
    for block in (*bpy.data.objects, *bpy.data.shape_keys):
        for nla in block.animation_data.nla_tracks if block.animation_data else ():
            for strip in nla.strips:
                if strip.action in actions:
                    key_timing.fit_strip(strip)


def _append_characters(path: Path) -> None:
    libraries: Any = bpy.data.libraries
    with libraries.load(str(path)) as (found, wanted):
        wanted.objects = found.objects
        wanted.scenes = found.scenes[:1]
        wanted.actions = [name for name in found.actions if not name.startswith(".")]
    for scene in filter(None, wanted.scenes):
        set_fps(current.scene(), reading.scene_fps(scene))
        bpy.data.scenes.remove(scene)
    rigs = [obj for obj in wanted.objects if obj and obj.type == "ARMATURE" and not stored.get(obj, "original_of")]
    for obj in dict.fromkeys(obj for rig in rigs for obj in characters.parts(rig)):
        current.scene().collection.objects.link(obj)


def _import_text_fbx(path: Path) -> None:
    operators: Any = bpy.ops.wm
    if "fbx_import" not in dir(operators):
        raise MotionError("This is no binary FBX 7 file. Export it as one, or open it with Blender 4.5 or later.")
    operators.fbx_import(filepath=str(path))


def add_bare_skeleton(path: Path, known: Corrections, use_file_rate: bool) -> Result:
    """For a file whose joints are plain nodes, of which Blender's importers make no armature."""
    character = asset_files.character_in(path, known)
    motions = [plain(character.motion(clip)) for clip in character.clips] or [plain(character.motion(None))]
    if use_file_rate:
        set_fps(current.scene(), motions[0].rate)
    rig, bones = armatures.build_rig(motions[0], character.rig.name)
    corrections.save(rig, Corrections(known.roles), 1.0)
    for clip, motion in list(zip(character.clips, motions, strict=False))[::-1]:
        track = armatures.add_action(rig, bones, replace(motion, skeleton=motions[0].skeleton), clip.name)
        track.action.use_fake_user = True
    selection.select_only([rig])
    return Result(rig, ())


def has_no_joints(path: Path) -> bool:
    """False also for a file that the core cannot read, since Blender's importer may."""
    try:
        return asset_files.is_asset(path) and not asset_files.read(path).has_armature
    except MotionError:
        return False


def run_importer(path: Path) -> None:
    """Blender's own importer for the type. It may change the scene's rate."""
    try:
        if files.kind(path) == ".blend":
            _append_characters(path)
            return
        format_addons.require_for(path)
        if files.kind(path) != ".fbx":
            bpy.ops.import_scene.gltf(filepath=str(path))
        elif asset_files.is_asset(path):
            bpy.ops.import_scene.fbx(filepath=str(path))
        else:
            _import_text_fbx(path)
    except (RuntimeError, OSError) as error:
        raise unreadable(error) from None


def reason_of(error: Exception) -> str:
    """What a failed operator has to say, without its traceback."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").rstrip(". ") if lines else "no reason given"


def unreadable(error: Exception) -> MotionError:
    reason = reason_of(error)
    return MotionError(f"Blender cannot read the file ({reason}). Export it again from the program that made it.")


def unwritable(path: Path, error: Exception) -> MotionError:
    return MotionError(f"Blender could not write {path.name} ({reason_of(error)}). Try another type or place.")


_IMPORTED_KINDS = (
    "objects",
    "actions",
    "meshes",
    "armatures",
    "materials",
    "images",
    "collections",
    "cameras",
    "lights",
)


def _blocks() -> set[ID]:
    return {block for kind in _IMPORTED_KINDS for block in getattr(bpy.data, kind)}


def way_back() -> Callable[[], None]:
    """A function that removes what is imported from now on, and puts the selection, mode and timeline back."""
    before, restore = _blocks(), selection.user_state()

    def go_back() -> None:
        bpy.data.batch_remove(_blocks() - before)
        restore()

    return go_back


def _shrink_bone_shapes(rig: Object) -> None:
    """The glTF importer draws each bone as a ball, whose size ignores the rig's scale and can hide the whole body."""
    extent = np.ptp([bone.head_local for bone in current.bones(rig)], axis=0).max()
    for bone in current.pose_bones(rig) if extent else ():
        bone.use_custom_shape_bone_size = False
        bone.custom_shape_scale_xyz = [_JOINT_RADIUS * extent] * 3


def _rescale_with_histories(rigs: list[Object], before: set[ID], factor: float) -> None:
    """Moving the keys of an action that has steps is no edit by hand."""
    with Transaction() as transaction:
        owners = {track: rig for rig in rigs for track in characters.clips(rig) if track.action not in before}
        owners |= {track: rig for rig in rigs for track in owners if characters.holds(rig, track)}
        histories = [History(rig, track, transaction) for track, rig in owners.items() if stepped.has_steps(track)]
        rescale_time({action for action in bpy.data.actions if action not in before}, factor, about=1)
        for history in histories:
            for member in history.members:
                history.written(member)
                records.update(member, slid=factor * records.record_of(member).slid)
            # The steps' seconds are as they were, so no step is to be shown the old rate.
            made = [step.provenance.frame_time / factor for step in history.steps]
            history.set_steps(
                [step.with_provenance(frame_time=own) for step, own in zip(history.steps, made, strict=True)]
            )
            history.update(fps=factor * history.record.fps, span=json.dumps(history.track.key_range() or []))
            history.seal()


def _add_through_blender(path: Path, use_file_rate: bool) -> Result:
    scene = current.scene()
    before = _blocks()
    rate = (scene.render.fps, scene.render.fps_base)
    fps = reading.scene_fps(scene)
    with Transaction() as transaction:
        transaction.on_failure(way_back())
        selection.leave_mode()
        run_importer(path)
        rigs = [obj for obj in scene.objects if obj.type == "ARMATURE" and obj not in before]
        if not rigs:
            raise MotionError("The file holds no armature. Export the character with its skeleton.")
    if not use_file_rate and (changed := reading.scene_fps(scene)) != fps:
        _rescale_with_histories(rigs, before, fps / changed)
        scene.render.fps, scene.render.fps_base = rate
    for rig in rigs if files.kind(path) not in (".blend", ".fbx") else ():
        _shrink_bone_shapes(rig)
    rig = max(rigs, key=lambda rig: (track_of(rig.animation_data) is not None, len(current.bones(rig))))
    selection.select_only([rig])
    return Result(rig, ())


def import_file(path: Path, known: Corrections, use_file_rate: bool) -> Result:
    files.check_readable(path)
    old_actions = set(bpy.data.actions)
    with files.naming(path):
        if files.kind(path) in files.READERS:
            source = background.compute(partial(files.read, path, known))
            if use_file_rate:
                set_fps(current.scene(), source.motion.rate)
            result = add_source(source, path.stem, known)
        elif has_no_joints(path):
            result = add_bare_skeleton(path, known, use_file_rate)
        else:
            result = _add_through_blender(path, use_file_rate)
        current.view_layer().update()
        if asset_files.is_asset(path):
            stored.put(result.rig, "imported_from", side_files.as_text(str(path)))
            if files.kind(path) == ".vrm":
                spring_bones.remember(result.rig, path)
            as_imported.remember(result.rig, path, set(bpy.data.actions) - old_actions)
    return result
