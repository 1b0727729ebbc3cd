"""Rendering characters in a scene of their own, so that the user's is left as it was."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.display import camera
from ...core.errors import MotionError, UsageError
from ...core.formats.text import replacing
from ...core.maths.vectors import Array
from ..convert import reading
from ..convert.reading import Take
from ..data import keys
from ..data.tracks import new_track, play
from ..rig import characters
from . import figures

_PROBE = (
    "import bpy; r = bpy.context.scene.render; r.engine = 'BLENDER_WORKBENCH'; "
    "r.resolution_x = r.resolution_y = 8; bpy.ops.render.render()"
)
_KINDS = ("scenes", "objects", "meshes", "cameras", "lights", "worlds", "materials", "actions")
_SKY = (0.5, 0.53, 0.57)


@cache
def _workbench_works() -> bool:
    """Without a graphics driver Workbench kills the process, so it is tried in another."""
    if not bpy.app.background or sys.platform != "linux":
        return True
    blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
    try:
        command = [*(blender if bpy.app.binary_path else [sys.executable, "-c"]), _PROBE]
        return subprocess.run(command, capture_output=True, timeout=120, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


@contextmanager
def stage() -> Iterator[Scene]:
    before = {block for kind in _KINDS for block in getattr(bpy.data, kind)}
    try:
        yield bpy.data.scenes.new("Motion Style Render")
    finally:
        bpy.data.batch_remove([block for kind in _KINDS for block in getattr(bpy.data, kind) if block not in before])


def _add(scene: Scene, name: str, data: Any) -> Object:
    obj = bpy.data.objects.new(name, data)
    scene.collection.objects.link(obj)
    return obj


def _add_floor(scene: Scene, points: Array, level: float, size: float) -> None:
    """Tiles, because travel and sliding do not show on a plain floor."""
    low, high = points.min(axis=(0, 1))[:2] - 12 * size, points.max(axis=(0, 1))[:2] + 12 * size
    tile = max(0.3 * size, float((high - low).max()) / 400)
    xs, ys = (np.arange(a, b, tile) for a, b in zip(low, high, strict=True))
    cells = [(i, j) for i in range(len(xs) - 1) for j in range(len(ys) - 1)]
    faces = [[(i + di) * len(ys) + j + dj for di, dj in ((0, 0), (1, 0), (1, 1), (0, 1))] for i, j in cells]
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata([(x, y, level) for x in xs for y in ys], [], faces)
    for finish in ("tile", "other tile"):
        mesh.materials.append(figures.material(finish))
    mesh.polygons.foreach_set("material_index", [(i + j) % 2 for i, j in cells])
    _add(scene, "Floor", mesh)


def _add_camera(scene: Scene, shot: camera.Shot, frames: Array, flat: bool) -> None:
    lens = bpy.data.cameras.new("Camera")
    lens.lens, lens.sensor_width, lens.sensor_fit = camera.LENS, camera.SENSOR, "HORIZONTAL"
    lens.type, lens.ortho_scale = "ORTHO" if flat else "PERSP", shot.width
    lens.clip_start, lens.clip_end = shot.distance / 50, shot.distance * 50
    eye = scene.camera = _add(scene, "Camera", lens)
    eye.rotation_mode, eye.rotation_quaternion = "QUATERNION", shot.rotation.tolist()
    track = new_track("Camera", eye)
    for axis in range(3):
        keys.bake(track.ensure_curve("location", axis, ""), frames, shot.locations[:, axis])
    play(eye, track)


def _light(scene: Any, look: str) -> None:
    points = look == "points"
    # The default view transform and dither would turn pure white and black into greys.
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (0, 0, 0) if points else _SKY
    if _workbench_works():
        scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "FXAA"
        shading = scene.display.shading
        shading.light, shading.color_type = "FLAT" if points else "STUDIO", "TEXTURE" if look == "skin" else "MATERIAL"
        shading.show_shadows, shading.shadow_intensity = not points, 0.3
        scene.display.light_direction = (0.3, 0.85, 0.45)  # Y is up here
        scene.view_settings.exposure = 0 if points else 0.6
        return
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 12, False, 1
    if scene.world.node_tree:
        background = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
        background.inputs["Color"].default_value = (*scene.world.color, 1)
    if not points:
        sun: Any = bpy.data.lights.new("Sun", "SUN")
        sun.energy = 1.2
        _add(scene, "Sun", sun).rotation_euler = (0.6, 0.3, 0)


def write(scene: Any, path: Path, quality: str = "HIGH") -> None:
    settings = scene.render.image_settings
    if path.suffix.lower() == ".mp4":
        if hasattr(settings, "media_type"):
            settings.media_type = "VIDEO"
        settings.file_format, scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "FFMPEG", "MPEG4", "H264"
        scene.render.ffmpeg.constant_rate_factor = quality
    else:
        settings.file_format, settings.color_mode = "PNG", "RGB"
    scene.render.use_file_extension = False
    for name in (prop.identifier for prop in scene.render.bl_rna.properties if prop.identifier.startswith("use_stamp")):
        setattr(scene.render, name, False)  # they would put the .blend file's path into the picture's metadata
    with replacing(path) as scratch:
        # Blender reads # and braces in a name as patterns, so it gets a plain one.
        scene.render.filepath = str(scratch.with_name("frame#"))
        bpy.ops.render.render(animation=True, scene=scene.name)
        for written in list(scratch.parent.iterdir()):
            written.rename(scratch.with_name(_numbered(path.name, written.name.removeprefix("frame"))))


def _numbered(pattern: str, number: str) -> str:
    if "#" not in pattern or not number.isdigit():
        return pattern
    start, digits = pattern.index("#"), pattern.count("#")
    return pattern[:start] + number.zfill(digits) + pattern[start:].replace("#", "")


def _frames_shown(takes: list[Take], stride: int) -> Array:
    first = min(take.frames[min(take.motion.setup.lead, len(take.frames) - 1)] for take in takes)
    start = int(np.ceil(first - keys.SAME_FRAME))
    return np.arange(start, max(int(max(take.frames[-1] for take in takes) + keys.SAME_FRAME), start) + 1, stride)


def render(rigs: list[Object], path: Path, look: str, size: tuple[int, int], time: float | None, trails: bool) -> None:
    """A video (.mp4), numbered frames (a .png name with #), or one picture at `time` seconds."""
    if path.suffix.lower() not in (".mp4", ".png"):
        raise UsageError(f"'{path.name}' is no name to render to. End it in .mp4 or .png.")
    if not all(16 <= side <= 8192 for side in size):
        raise UsageError("The picture's width and height must be from 16 to 8192 pixels.")
    if look == "skin" and not characters.skins(rigs[0]):
        raise MotionError(f"'{rigs[0].name}' has no mesh to render. Choose the manikin or the points.")
    takes = [reading.read(rig) for rig in rigs]
    motion, fps = takes[0].motion, takes[0].fps
    stride = round(fps / 30) if fps > 61 else 1
    frames, video = _frames_shown(takes, stride), path.suffix.lower() == ".mp4"
    if not video and "#" not in path.name:
        wanted = frames[len(frames) // 2] if time is None else takes[0].frames[0] + time * fps
        frames = np.array([int(np.clip(round(wanted), frames[0], frames[-1]))])
    if frames[0] < 0:
        raise MotionError("Blender cannot render frames below zero. Move the action's keys to start at zero or later.")
    nearest = [np.minimum(np.searchsorted(take.frames, frames), len(take.frames) - 1) for take in takes]
    points = np.concatenate([camera.body_points(t.motion.take(i)) for t, i in zip(takes, nearest, strict=True)], axis=1)
    if trails and len(frames) == 1:  # a picture shows them whole
        points = np.concatenate(
            [camera.body_points(t.motion.performance(200)).reshape(1, -1, 3) for t in takes], axis=1
        )
    height = max(take.motion.skeleton.stature / take.motion.setup.unit for take in takes) or 1.0
    angles = (60, 22) if trails else (42, 0 if look == "points" else 9)
    shot = camera.frame_shot(points, camera.left_of(motion), height, fps / stride, size[0] / size[1], angles)
    with stage() as scene:
        for take in takes:
            scene.collection.objects.link(take.rig)
            if trails:
                figures.build_trails(take, scene.collection)
            if look != "skin":
                figures.build(take, look, scene.collection)
            for skin in characters.skins(take.rig) if look == "skin" else ():
                scene.collection.objects.link(copy := skin.copy())
                copy.hide_render = copy.hide_viewport = False
        if look != "points":
            _add_floor(scene, points, motion.setup.floor / motion.setup.unit, height)
        _add_camera(scene, shot, frames, flat=look == "points")
        _light(scene, look)
        # H.264 needs even sides.
        scene.render.resolution_x, scene.render.resolution_y = (side + side % 2 * video for side in size)
        scene.render.fps = max(round(fps / stride), 1)
        scene.render.fps_base = scene.render.fps * stride / fps
        scene.frame_start, scene.frame_end, scene.frame_step = int(frames[0]), int(frames[-1]), stride
        write(scene, path)
