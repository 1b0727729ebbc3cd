"""The command line's Blender: one file at a time in an emptied session. Never call this with a user's work open."""

import atexit
import os
import typing
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ..bridge.convert import reading
from ..bridge.data import current, selection
from ..bridge.data.tracks import Track, play, track_of
from ..bridge.edit import baking
from ..bridge.io import exporters, importing, scenery_reading, takes
from ..bridge.rig import characters
from ..core.anatomy.recognition import Corrections
from ..core.errors import MotionError, suggestion
from ..core.formats import files
from ..core.formats.disk.overwriting import Guard
from ..core.formats.source import Source
from ..core.notes import Note
from ..core.world.scenery import Scenery, transformed

_USUAL_FPS = 30
_SAME_FPS = 0.01  # frames a second


@atexit.register
def let_bpy_shut_down() -> None:
    """The glTF exporter leaves Blender's classes in typing's caches, and the bpy 4.2 module then crashes at exit."""
    for clear in getattr(typing, "_cleanups", ()):
        clear()


def start(fps: float = _USUAL_FPS) -> None:
    """An empty scene that owes nothing to the user's startup file, whose Unit Scale would resize every FBX."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    importing.set_fps(current.scene(), fps)


def open_source(source: Source, name: str, known: Corrections) -> Object:
    start(source.motion.rate)
    valid_name = os.fsencode(name).decode("utf-8", "replace")  # a file's name may be any bytes
    rig = importing.add_source(source, valid_name, known).rig
    importing.fit_timeline(rig)
    return rig


def rig_names() -> list[str]:
    return [obj.name for obj in current.view_layer().objects if obj.type == "ARMATURE"]


def _choose_rig(name: str | None) -> Object:
    rigs = {obj.name: obj for obj in current.view_layer().objects if obj.type == "ARMATURE"}
    if not rigs:
        raise MotionError("The file holds no armature. Export the character with its skeleton.")
    if name is not None:
        if name not in rigs:
            raise MotionError(f"There is no armature '{name}'. {suggestion(name, rigs)}")
        return rigs[name]
    active = characters.rig_of(current.view_layer().objects.active)

    def fitness(rig: Object) -> tuple[bool, bool, int]:
        return bool(track_of(rig.animation_data)), rig == active, len(current.bones(rig))

    return max(rigs.values(), key=fitness)


def _open_blend(path: Path) -> None:
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)
    except RuntimeError as error:
        raise importing.unreadable(error) from None


def files_used_by(blend: Path) -> list[Path]:
    """Its libraries, textures and their like."""
    _open_blend(blend.absolute())
    return [Path(name) for name in bpy.utils.blend_paths(absolute=True)]


def scenery_in(blend: Path, name: str | None, kind: str) -> Scenery:
    """An object or a collection, in metres, from the scene's first frame on."""
    with files.naming(blend):
        files.check_readable(blend)
        _open_blend(blend)
        selection.leave_mode()
        scene = current.scene()
        if not (block := name and scenery_reading.in_scene(name, kind)):
            raise scenery_reading.not_in_file(blend, name, scene.objects.keys())
        thing, _ = scenery_reading.thing_of(block, kind, "", scene.frame_start, reading.scene_fps(scene))
    return Scenery(transformed(thing, np.diag([scene.unit_settings.scale_length] * 3 + [1])))


def open_file(path: Path, rig_name: str | None) -> Object:
    """Open an FBX, glTF or .blend file and find its character."""
    if files.kind(path) == ".blend":
        _open_blend(path)
        bpy.ops.file.make_paths_absolute()  # the result may be saved in another folder
        selection.leave_mode()
        rig = _choose_rig(rig_name)
        if rig.animation_data and rig.animation_data.use_tweak_mode:
            rig.animation_data.use_tweak_mode = False
        return rig
    start()
    if importing.has_no_joints(path):
        importing.fit_timeline(rig := importing.add_bare_skeleton(path, Corrections(), use_file_rate=True).rig)
        return rig
    importing.run_importer(path)
    rig = _choose_rig(rig_name)
    if files.kind(path) != ".fbx":
        # glTF has times and no rate. Exporters sample whole frames, so the scene takes the rate of the keys.
        rate = reading.read(rig, evaluate=False).motion.rate
        if abs(rate - _USUAL_FPS) > _SAME_FPS and abs(rate - round(rate)) < _SAME_FPS:
            importing.rescale_time(set(bpy.data.actions), round(rate) / _USUAL_FPS, about=0)
            importing.set_fps(current.scene(), round(rate))
    importing.fit_timeline(rig)
    return rig


def convert(path: Path, output: Path, names: Sequence[str], rate: float, animation_only: bool) -> list[Note]:
    """All objects of a glTF or FBX file, with the clips of these names, in the other format."""
    start(rate)
    importing.run_importer(path)
    scene = current.scene()
    if abs(reading.scene_fps(scene) - rate) > _SAME_FPS:  # an FBX has stated a rate that its keys do not have
        importing.rescale_time(set(bpy.data.actions), rate / reading.scene_fps(scene), about=1)
        importing.set_fps(scene, rate)
    shapes = {bone.custom_shape for obj in scene.objects if obj.pose for bone in obj.pose.bones}
    objects = [obj for obj in scene.objects if obj not in shapes]
    try:
        return exporters.write(objects, takes.of_import(objects, names), output, animation_only, None)
    except RuntimeError as error:
        raise importing.unwritable(output, error) from None


def check_not_in_use(outputs: Sequence[Path]) -> None:
    """Refuse to write over the textures and libraries of the open file, which only Blender can name."""
    guard = Guard(map(Path, bpy.utils.blend_paths(absolute=True)))
    for path in outputs:
        guard.claim(path)


def baked(rig: Object, clips: list[Track]) -> Object:
    """An FK copy that takes the character's place."""
    for track in clips:
        play(rig, track)
    copy = baking.bake_copy(rig)
    for obj, twin in zip(characters.parts(rig), characters.parts(copy), strict=False):
        twin.delta_location = obj.delta_location
    return copy
