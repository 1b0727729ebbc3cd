"""Rendering characters in a scene of their own, so that the user's is left as it was."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from ...core.clip.timing import check_length
from ...core.display import camera
from ...core.errors import MotionError, UsageError
from ...core.formats.disk import frame_names
from ...core.formats.disk.writing import replacing
from ...core.maths.vectors import Array
from ..convert import reading
from ..convert.reading import Take
from ..data import keys
from ..data.tracks import new_track, play
from ..io import importing
from ..rig import characters
from . import figures

_PROBE = (
    "import bpy; r = bpy.context.scene.render; r.engine = 'BLENDER_WORKBENCH'; "
    "r.resolution_x = r.resolution_y = 8; bpy.ops.render.render()"
)
_KINDS = ("scenes", "objects", "meshes", "cameras", "lights", "worlds", "materials", "actions")
_SKY = (0.5, 0.53, 0.57)
_FLOOR_MARGIN = 12  # body heights around the path
_TILE = 0.3  # body heights
_MOST_TILES = 400  # along a side
_FASTEST_SHOWN = 61  # frames a second; a faster clip is thinned
_THINNED_FPS = 30
_TRAIL_SAMPLES = 200  # that the camera is fitted to
# Degrees round from the front, and above the horizon.
_ANGLES = {"trails": (60, 22), "points": (42, 0), "body": (42, 9)}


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


def _add(scene: Scene, name: str, data: ID) -> Object:
    obj = bpy.data.objects.new(name, data)
    scene.collection.objects.link(obj)
    return obj


def _add_floor(scene: Scene, points: Array, level: float, size: float) -> None:
    """Tiles, because travel and sliding do not show on a plain floor. `points` is (frames, points, 3)."""
    low = points.min(axis=(0, 1))[:2] - _FLOOR_MARGIN * size
    high = points.max(axis=(0, 1))[:2] + _FLOOR_MARGIN * size
    tile = max(_TILE * size, float((high - low).max()) / _MOST_TILES)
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
    lens.lens = camera.LENS
    lens.sensor_width = camera.SENSOR
    lens.sensor_fit = "HORIZONTAL"
    lens.type = "ORTHO" if flat else "PERSP"
    lens.ortho_scale = shot.width
    lens.clip_start = shot.distance / 50
    lens.clip_end = shot.distance * 50
    eye = scene.camera = _add(scene, "Camera", lens)
    eye.rotation_mode = "QUATERNION"
    eye.rotation_quaternion = shot.rotation.tolist()
    track = new_track("Camera", eye)
    for axis in range(3):
        keys.bake(track.ensure_curve("location", axis, ""), frames, shot.locations[:, axis])
    play(eye, track)


def _light(scene: Any, look: str) -> None:
    points = look == "points"
    # The default view transform and dither would turn pure white and black into greys.
    scene.view_settings.view_transform = "Standard"
    scene.render.dither_intensity = 0
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (0, 0, 0) if points else _SKY
    if _workbench_works():
        scene.render.engine = "BLENDER_WORKBENCH"
        scene.display.render_aa = "FXAA"
        shading = scene.display.shading
        shading.light = "FLAT" if points else "STUDIO"
        shading.color_type = "TEXTURE" if look == "skin" else "MATERIAL"
        shading.show_shadows = not points
        shading.shadow_intensity = 0.3
        scene.display.light_direction = (0.3, 0.85, 0.45)  # Y is up here
        scene.view_settings.exposure = 0 if points else 0.6
        return
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 12
    scene.cycles.use_denoising = False
    scene.cycles.max_bounces = 1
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
        settings.file_format = "FFMPEG"
        scene.render.ffmpeg.format = "MPEG4"
        scene.render.ffmpeg.codec = "H264"
        scene.render.ffmpeg.constant_rate_factor = quality
    else:
        settings.file_format = "PNG"
        settings.color_mode = "RGB"
    scene.render.use_file_extension = False
    for name in (prop.identifier for prop in scene.render.bl_rna.properties if prop.identifier.startswith("use_stamp")):
        setattr(scene.render, name, False)  # they would put the .blend file's path into the picture's metadata
    # Blender reads # and braces in a path as patterns, so it gets a plain one. Copies take their folder's permissions.
    with replacing(path) as scratch, tempfile.TemporaryDirectory() as plain:
        scene.render.filepath = str(Path(plain, "#"))
        try:
            bpy.ops.render.render(animation=True, scene=scene.name)
        except RuntimeError as error:
            reason = importing.reason_of(error)
            raise MotionError(f"Blender could not render {path.name} ({reason}). Try a smaller size.") from None
        for written in list(Path(plain).iterdir()):
            numbered = frame_names.is_pattern(path)
            shutil.copyfile(written, frame_names.of_frame(scratch, int(written.name)) if numbered else scratch)
            written.unlink()


def _frames_shown(takes: list[Take], stride: int, is_still: bool, time: float | None) -> Array:
    """Scene frames, (frames,), without a calibration pose. A still is at `time` seconds, or in the middle."""
    first = min(take.frames[min(take.motion.setup.calibration_frames, len(take.frames) - 1)] for take in takes)
    last = max(take.frames[-1] for take in takes)
    start = int(np.ceil(first - keys.SAME_FRAME))
    frames = range(start, max(int(last + keys.SAME_FRAME), start) + 1, stride)
    if not is_still:
        check_length(len(frames), sum(len(take.motion.skeleton) for take in takes))
        return np.array(frames)
    wanted = frames[len(frames) // 2] if time is None else takes[0].frames[0] + time * takes[0].fps
    return np.array([round(np.clip(wanted, frames[0], frames[-1]))])


def _points_in_view(takes: list[Take], frames: Array, trails: bool) -> Array:
    """What the camera must see on each frame, (frames, points, 3)."""

    def of_one(take: Take) -> Array:
        if trails and len(frames) == 1:  # a picture shows them whole
            return camera.body_points(take.motion.performance(_TRAIL_SAMPLES)).reshape(1, -1, 3)
        nearest = np.minimum(np.searchsorted(take.frames, frames), len(take.frames) - 1)
        return camera.body_points(take.motion, nearest)

    return np.concatenate([of_one(take) for take in takes], axis=1)


def _add_character(scene: Scene, take: Take, look: str, trails: bool) -> None:
    scene.collection.objects.link(take.rig)
    if trails:
        figures.build_trails(take, scene.collection)
    if look != "skin":
        figures.build(take, look, scene.collection)
        return
    for skin in characters.skins(take.rig):
        copy = skin.copy()
        scene.collection.objects.link(copy)
        copy.hide_render = copy.hide_viewport = False


def _check_request(rig: Object, path: Path, look: str, size: tuple[int, int], time: float | None) -> None:
    if path.suffix.lower() not in (".mp4", ".png"):
        raise UsageError(f"'{path.name}' is no name to render to. End it in .mp4 or .png.")
    if not all(16 <= side <= 8192 for side in size):
        raise UsageError("The picture's width and height must be from 16 to 8192 pixels.")
    if time is not None and not np.isfinite(time):
        raise UsageError(f"The time must be a number of seconds, not {time}.")
    if look == "skin" and not characters.skins(rig):
        raise MotionError(f"'{rig.name}' has no mesh to render. Choose the manikin or the points.")


def render(
    rigs: list[Object],
    path: Path,
    look: str,
    size: tuple[int, int],
    time: float | None,
    trails: bool,
    set_objects: Sequence[Object] = (),
) -> None:
    """A video (.mp4), numbered frames (a .png name with #), or one picture at `time` seconds."""
    _check_request(rigs[0], path, look, size, time)
    takes = [reading.read(rig) for rig in rigs]
    motion = takes[0].motion
    fps = takes[0].fps
    stride = round(fps / _THINNED_FPS) if fps > _FASTEST_SHOWN else 1
    is_video = path.suffix.lower() == ".mp4"
    frames = _frames_shown(takes, stride, not is_video and not frame_names.is_pattern(path), time)
    if frames[0] < 0:
        raise MotionError("Blender cannot render frames below zero. Move the action's keys to start at zero or later.")
    points = _points_in_view(takes, frames, trails)
    height = max(take.motion.skeleton.stature / take.motion.setup.unit for take in takes) or 1.0
    angles = _ANGLES["trails"] if trails else _ANGLES.get(look, _ANGLES["body"])
    shot = camera.frame_shot(points, camera.left_of(motion), height, fps / stride, size[0] / size[1], angles)
    if is_video:  # H.264 needs even sides
        size = (size[0] + size[0] % 2, size[1] + size[1] % 2)
    with stage() as scene:
        for take in takes:
            _add_character(scene, take, look, trails)
        for obj in set_objects:
            scene.collection.objects.link(obj)
        if look != "points" and not set_objects:
            _add_floor(scene, points, motion.setup.floor / motion.setup.unit, height)
        _add_camera(scene, shot, frames, flat=look == "points")
        _light(scene, look)
        scene.render.resolution_x, scene.render.resolution_y = size
        scene.render.fps = max(round(fps / stride), 1)
        scene.render.fps_base = scene.render.fps * stride / fps
        scene.frame_start = int(frames[0])
        scene.frame_end = int(frames[-1])
        scene.frame_step = stride
        write(scene, path)
