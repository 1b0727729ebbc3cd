"""Writing a character and its action to a file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import Object

from ..core import files, timing
from ..core.errors import MotionError
from ..core.formats.source import Source
from ..core.formats.text import replacing
from . import armatures, characters, current, key_timing, reading


@contextmanager
def _only_character(rig: Object) -> Iterator[None]:
    """Select the character and play its whole action, then put the selection, mode and timeline back."""
    scene, layer = current.scene(), current.view_layer()
    active, selected = layer.objects.active, list(layer.objects.selected)
    mode, timeline = active.mode if active else "OBJECT", (scene.frame_start, scene.frame_end)
    frame = scene.frame_current, scene.frame_subframe
    wanted = [obj for obj in characters.parts(rig) if not characters.is_preview(obj) and obj.name in layer.objects]
    hidden = [(obj, obj.hide_viewport, obj.hide_get(), obj.hide_select) for obj in wanted]
    ends = characters.require_track(rig).key_range() or timeline
    try:
        armatures.leave_mode()
        for obj in wanted:
            obj.hide_viewport = obj.hide_select = False
            obj.hide_set(False)
        armatures.select_only(wanted)
        key_timing.set_range(scene, math.floor(ends[0] + 0.01), math.ceil(ends[1] - 0.01))
        yield
    finally:
        key_timing.set_range(scene, *timeline)
        scene.frame_set(frame[0], subframe=frame[1])
        for obj, in_viewport, in_layer, unselectable in hidden:
            obj.hide_set(in_layer)
            obj.hide_viewport, obj.hide_select = in_viewport, unselectable
        armatures.select_only(selected)
        layer.objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


def _run_exporter(rig: Object, path: Path, every_action: bool) -> None:
    if files.kind(path) == ".fbx":
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_selection=True,
            add_leaf_bones=False,
            bake_anim_use_all_actions=every_action,
            bake_anim_use_nla_strips=False,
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
    characters.require_track(rig)
    if files.kind(path) in files.WRITERS:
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
