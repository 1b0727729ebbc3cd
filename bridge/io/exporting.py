"""Writing a character and its action to a file."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.clip import timing
from ...core.errors import MotionError
from ...core.formats import files
from ...core.formats.source import Source
from ...core.formats.text import replacing
from ..convert import armatures, reading
from ..data import current, key_timing
from ..data.tracks import assign
from ..rig import characters


@contextmanager
def _only_character(rig: Object) -> Iterator[None]:
    """Select the character and play its whole action, then put the selection, mode and timeline back."""
    scene, layer, restore = current.scene(), current.view_layer(), armatures.user_state()
    wanted = [obj for obj in characters.parts(rig) if not characters.is_preview(obj) and obj.name in layer.objects]
    hidden = [(obj, obj.hide_viewport, obj.hide_get(), obj.hide_select) for obj in wanted]
    ends = characters.require_track(rig).key_range() or (scene.frame_start, scene.frame_end)
    try:
        armatures.leave_mode()
        for obj in wanted:
            obj.hide_viewport = obj.hide_select = False
            obj.hide_set(False)
        armatures.select_only(wanted)
        key_timing.set_range(scene, math.floor(ends[0] + 0.01), math.ceil(ends[1] - 0.01))
        yield
    finally:
        for obj, in_viewport, in_layer, unselectable in hidden:
            obj.hide_set(in_layer)
            obj.hide_viewport, obj.hide_select = in_viewport, unselectable
        restore()


def _take_name(rig: Object, action: Action) -> str:
    """Importers wrap a take's name in the rig's, and would again on every round trip."""
    return action.name.removeprefix(f"{rig.name}|").removesuffix(f"_{rig.name}")


@contextmanager
def _as_takes(rig: Object, every_action: bool) -> Iterator[None]:
    """The FBX exporter names a take after the scene or after an NLA strip, so set those up for the moment."""
    scene, active = current.scene(), characters.require_track(rig)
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
            undo.callback(animation.nla_tracks.remove, nla := animation.nla_tracks.new())
            assign(strip := nla.strips.new("Take", 0, track.action), track)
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


def export_file(rig: Object, path: Path, every_action: bool = False) -> None:
    files.check_writable(path)
    if files.kind(path) != ".blend":
        characters.require_track(rig)
    if files.kind(path) in files.WRITERS:
        if every_action:
            raise MotionError(f"A {files.kind(path)} file holds one action. Choose glTF or FBX for all of them.")
        take = reading.read(rig)
        # Scaled keys lie at an odd rate that no other program expects; a faster capture keeps its detail.
        rate = take.fps * max(round(take.motion.rate / take.fps), 1)
        native = abs(take.motion.rate - round(take.motion.rate)) < 1e-3 and take.motion.rate > take.fps
        motion = timing.at_rate(take.motion, round(take.motion.rate) if native else rate)
        files.write(path, Source(motion))
        return
    try:
        with replacing(path) as scratch:
            if files.kind(path) == ".blend":
                bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, relative_remap=False, compress=True)
            else:
                with _only_character(rig):
                    _run_exporter(rig, scratch, every_action)
    except RuntimeError as error:
        reason = str(error).strip().splitlines()[-1]
        raise MotionError(f"Blender could not write {path.name} ({reason}). Try another type or place.") from None
