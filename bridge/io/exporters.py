"""Writing glTF and FBX with Blender's own exporters.

Neither can give each of several clips its own shape keys, props and length. So the objects are exported at rest, then
each clip by itself, and the core puts these together.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ...core.clip import timing
from ...core.errors import MotionError
from ...core.formats import asset_files, files
from ...core.formats.assets import resampling
from ...core.formats.disk import writing
from ...core.notes import Note
from ..data import current, key_timing, selection
from ..rig import characters
from . import fbx_textures, format_addons, takes
from .takes import FileClip

_LAST_FRAME = 1_048_574  # of any timeline in Blender


@contextmanager
def _selected(objects: Sequence[Object]) -> Iterator[None]:
    """Afterwards the selection, mode and timeline are as they were."""
    restore = selection.user_state()
    wanted = [obj for obj in objects if obj.name in current.view_layer().objects]
    hidden = [(obj, obj.hide_viewport, obj.hide_get(), obj.hide_select) for obj in wanted]
    try:
        selection.leave_mode()
        for obj in wanted:
            obj.hide_viewport = obj.hide_select = False
            obj.hide_set(False)
        selection.select_only(wanted)
        yield
    finally:
        for obj, in_viewport, in_layer, unselectable in hidden:
            obj.hide_set(in_layer)
            obj.hide_viewport = in_viewport
            obj.hide_select = unselectable
        restore()


def _export(path: Path, take: FileClip | None) -> None:
    """The selected objects: as they play over a take's frames, or else with their looks."""
    scene, with_looks = current.scene(), take is None
    if take:
        key_timing.set_range(scene, *take.frames)
    if files.kind(path) == ".fbx":
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_selection=True,
            add_leaf_bones=False,
            bake_anim=take is not None,
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,
            path_mode="COPY" if with_looks else "STRIP",
            embed_textures=with_looks,
        )
        return
    options: dict[str, Any] = {} if with_looks else {"export_materials": "NONE", "export_normals": False}
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB" if files.kind(path) == ".glb" else "GLTF_SEPARATE",
        use_selection=True,
        export_cameras=True,
        export_lights=True,
        export_animations=take is not None,
        export_animation_mode="ACTIVE_ACTIONS",
        export_anim_single_armature=False,
        export_frame_range=True,
        export_anim_slide_to_zero=True,
        **options,
    )


def _export_at_rest(objects: Sequence[Object], path: Path) -> None:
    with ExitStack() as undo:
        armatures: set[Any] = {obj.data for obj in objects if obj.type == "ARMATURE"}
        for armature in armatures:
            undo.callback(setattr, armature, "pose_position", armature.pose_position)
            armature.pose_position = "REST"
        if files.kind(path) == ".fbx":
            undo.enter_context(fbx_textures.exposed(objects))
        with _selected(objects):
            _export(path, None)


def _may_move(objects: Sequence[Object]) -> list[Object]:
    """A heavy mesh that only follows its bones need not be exported again with every clip."""

    def moves(obj: Object) -> bool:
        return bool(obj.constraints) or any(block.animation_data for block in characters.animatable(obj))

    return [obj for obj in objects if obj.type != "MESH" or any(map(moves, (obj, *obj.children_recursive)))]


def _check_length(objects: Sequence[Object], clips: Sequence[FileClip]) -> None:
    """Blender's exporters sample every frame, however few keys a slowed action has."""
    joints = sum(len(current.bones(obj)) for obj in objects if obj.type == "ARMATURE")
    timing.check_length(sum(take.frames[1] - take.frames[0] for take in clips), joints)
    if any(take.frames[1] > _LAST_FRAME for take in clips):
        raise MotionError(f"The action goes on past frame {_LAST_FRAME:,}, where Blender's timeline ends. Trim it.")


def write(
    objects: Sequence[Object], clips: Sequence[FileClip], path: Path, animation_only: bool, fps: float | None
) -> list[Note]:
    _check_length(objects, clips)
    writing.check_place(path)
    format_addons.require_for(path)
    with tempfile.TemporaryDirectory() as folder:
        _export_at_rest(objects, whole := Path(folder, "whole" + files.kind(path)))
        asset = asset_files.read(whole)
        one_clip = Path(folder, "clip.fbx" if files.kind(path) == ".fbx" else "clip.glb")
        with _selected(_may_move(objects)), closing(takes.each_playing(objects, clips)) as playing:
            for take in playing:
                _export(one_clip, take)
                asset.adopt_clip(asset_files.read(one_clip), take.name)
        if fps:
            resampling.at_rate(asset, fps)
        notes = asset.remove_meshes() if animation_only else []
        asset.save(path)
    return notes
