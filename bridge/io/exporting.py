"""Writing a character and its action to a file."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.clip import timing
from ...core.errors import MotionError, system_failures
from ...core.formats import files
from ...core.formats.disk import gltf_sides, side_files
from ...core.formats.disk.writing import replacing
from ...core.formats.source import Source
from ..convert import reading
from ..data import current, key_timing, scene_range, selection
from ..data.tracks import assign
from ..rig import characters
from . import format_addons, importing

_LAST_FRAME = 1_048_574  # of any timeline in Blender


@contextmanager
def _only_character(rig: Object) -> Iterator[None]:
    """Select the character and play its whole action, then put the selection, mode and timeline back."""
    scene = current.scene()
    layer = current.view_layer()
    restore = selection.user_state()
    wanted = [obj for obj in characters.parts(rig) if not characters.is_preview(obj) and obj.name in layer.objects]
    hidden = [(obj, obj.hide_viewport, obj.hide_get(), obj.hide_select) for obj in wanted]
    ends = characters.require_track(rig).key_range() or (scene.frame_start, scene.frame_end)
    try:
        selection.leave_mode()
        for obj in wanted:
            obj.hide_viewport = obj.hide_select = False
            obj.hide_set(False)
        selection.select_only(wanted)
        key_timing.set_range(scene, *scene_range.whole_frames(*ends))
        yield
    finally:
        for obj, in_viewport, in_layer, unselectable in hidden:
            obj.hide_set(in_layer)
            obj.hide_viewport = in_viewport
            obj.hide_select = unselectable
        restore()


def _take_name(rig: Object, action: Action) -> str:
    """Importers wrap a take's name in the rig's, and would again on every round trip."""
    return action.name.removeprefix(f"{rig.name}|").removesuffix(f"_{rig.name}")


@contextmanager
def _as_takes(rig: Object, every_action: bool) -> Iterator[None]:
    """The FBX exporter names a take after the scene or after an NLA strip, so set those up for the moment."""
    scene = current.scene()
    active = characters.require_track(rig)
    animation: Any = rig.animation_data
    stacks = [obj.animation_data.nla_tracks for obj in characters.parts(rig) if obj.animation_data and every_action]
    with ExitStack() as undo:
        undo.callback(setattr, scene, "name", scene.name)
        scene.name = _take_name(rig, active.action)
        for nla in (nla for stack in stacks for nla in stack):
            undo.callback(setattr, nla, "mute", nla.mute)
            nla.mute = True
            for strip in nla.strips:  # strips' names are unique, and the takes need them
                undo.callback(setattr, strip, "name", strip.name)
                strip.name = "Stashed"
        for track in characters.clips(rig) if every_action else ():
            nla = animation.nla_tracks.new()
            undo.callback(animation.nla_tracks.remove, nla)
            strip = nla.strips.new("Take", 0, track.action)
            assign(strip, track)
            strip.name = _take_name(rig, track.action)
        yield


def _run_exporter(rig: Object, path: Path, every_action: bool) -> None:
    if files.kind(path) == ".fbx":
        with _as_takes(rig, every_action):
            bpy.ops.export_scene.fbx(
                filepath=str(path),
                use_selection=True,
                add_leaf_bones=False,
                bake_anim_use_all_actions=False,
                bake_anim_use_nla_strips=every_action,
                bake_anim_simplify_factor=0,
                path_mode="COPY",
                embed_textures=True,
            )
    else:
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            export_format="GLB" if files.kind(path) == ".glb" else "GLTF_SEPARATE",
            use_selection=True,
            export_animation_mode="ACTIONS" if every_action else "ACTIVE_ACTIONS",
            export_nla_strips_merged_animation_name=characters.require_track(rig).action.name,
            export_anim_single_armature=every_action,
            export_anim_slide_to_zero=True,
        )


def _check_length(rig: Object, every_action: bool) -> None:
    """Blender's exporters sample every frame, however few keys a slowed action has."""
    tracks = characters.clips(rig) if every_action else [characters.require_track(rig)]
    ranges = [ends for track in tracks if (ends := track.key_range())]
    timing.check_length(sum(last - first for first, last in ranges), len(current.bones(rig)))
    if any(last > _LAST_FRAME for _, last in ranges):
        raise MotionError(f"The action goes on past frame {_LAST_FRAME:,}, where Blender's timeline ends. Trim it.")


def _usual_rate(take: reading.Take) -> float:
    """Scaled keys lie at an odd rate that no other program expects; a faster capture keeps its detail."""
    own = take.motion.rate
    if own > take.fps and abs(own - round(own)) < 1e-3:
        return round(own)
    return take.fps * max(round(own / take.fps), 1)


def _write_capture(rig: Object, path: Path, every_action: bool) -> None:
    characters.require_track(rig)
    if every_action:
        raise MotionError(f"A {files.kind(path)} file holds one action. Choose glTF or FBX for all of them.")
    take = reading.read(rig)
    files.write(path, Source(timing.at_rate(take.motion, _usual_rate(take))))


def _write_blend(path: Path) -> None:
    with replacing(path) as scratch:
        bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, relative_remap=False, compress=True)


def _write_asset(rig: Object, path: Path, every_action: bool) -> None:
    characters.require_track(rig)
    _check_length(rig, every_action)
    with replacing(path) as scratch:
        exported = scratch.with_name(side_files.as_text(path.name))
        with format_addons.enabled_for(path), _only_character(rig):
            _run_exporter(rig, exported, every_action)
        exported.rename(scratch)
        if files.kind(path) == ".gltf":
            gltf_sides.make_way(scratch, path)


def export_file(rig: Object, path: Path, every_action: bool = False) -> None:
    files.check_writable(path)
    try:
        with system_failures():
            if files.kind(path) in files.WRITERS:
                _write_capture(rig, path, every_action)
            elif files.kind(path) == ".blend":
                _write_blend(path)
            else:
                _write_asset(rig, path, every_action)
    except RuntimeError as error:
        reason = importing.reason_of(error)
        raise MotionError(f"Blender could not write {path.name} ({reason}). Try another type or place.") from None
