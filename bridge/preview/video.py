"""Encoding pictures that numpy drew, with Blender's own video encoder, in a scene of its own."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import system_failures
from ...core.study.dots import Display, Dots, pictures
from . import rendering

PROGRAMS = {"blender": bpy.app.version_string}
_BLACK, _WHITE = 16, 235  # in video levels


def _write_raw(path: Path, dots: Dots, display: Display) -> None:
    """YUV4MPEG2: a header and bare frames, which is the quickest thing to hand to Blender."""
    width, height = display.size
    levels = np.round(np.linspace(_BLACK, _WHITE, 256)).astype(np.uint8)
    no_colour = bytes([128]) * (width * height // 2)
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F{display.fps}:1 Ip A1:1 C420jpeg\n".encode())
        for picture in pictures(dots, display):
            file.write(b"FRAME\n" + levels[picture].tobytes() + no_colour)


def encode(path: Path, dots: Dots, display: Display) -> None:
    with system_failures(), tempfile.TemporaryDirectory() as folder, rendering.stage() as staged:
        raw = Path(folder, "dots.y4m")
        _write_raw(raw, dots, display)
        scene: Any = staged
        scene.render.resolution_x, scene.render.resolution_y = display.size
        scene.render.fps = display.fps
        scene.frame_start = 1
        scene.frame_end = len(dots.places)
        scene.view_settings.view_transform = "Standard"
        scene.render.dither_intensity = 0
        editor = scene.sequence_editor_create()
        strips = editor.strips if hasattr(editor, "strips") else editor.sequences
        strips.new_movie("Dots", str(raw), 1, 1).blend_type = "REPLACE"
        rendering.write(scene, path, "PERC_LOSSLESS")
