"""Encoding pictures that numpy drew, with Blender's own video encoder, in a scene of its own."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.study.dots import Display, Dots, pictures
from . import rendering

PROGRAMS = {"blender": bpy.app.version_string}


def _write_raw(path: Path, dots: Dots, display: Display) -> None:
    """YUV4MPEG2: a header and bare frames, which is the quickest thing to hand to Blender."""
    width, height = display.size
    levels, no_colour = np.round(16 + np.arange(256) * 219 / 255).astype(np.uint8), bytes([128]) * (width * height // 2)
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F{display.fps}:1 Ip A1:1 C420jpeg\n".encode())
        for picture in pictures(dots, display):
            file.write(b"FRAME\n" + levels[picture].tobytes() + no_colour)


def encode(path: Path, dots: Dots, display: Display) -> None:
    with tempfile.TemporaryDirectory() as folder, rendering.stage() as staged:
        _write_raw(raw := Path(folder, "dots.y4m"), dots, display)
        scene: Any = staged
        scene.render.resolution_x, scene.render.resolution_y = display.size
        scene.render.fps, scene.frame_start, scene.frame_end = display.fps, 1, len(dots.places)
        scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
        editor = scene.sequence_editor_create()
        (editor.strips if hasattr(editor, "strips") else editor.sequences).new_movie(
            "Dots", str(raw), 1, 1
        ).blend_type = "REPLACE"
        rendering.write(scene, path, "PERC_LOSSLESS")
