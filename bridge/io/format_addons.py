"""Blender's FBX and glTF support, which are add-ons that the user may have switched off."""

from pathlib import Path

import bpy

from ...core.errors import MotionError
from ...core.formats import files


def require_for(path: Path) -> None:
    operator, title = ("fbx", "FBX format") if files.kind(path) == ".fbx" else ("gltf", "glTF 2.0 format")
    if operator not in dir(bpy.ops.export_scene):
        raise MotionError(f"Blender's add-on '{title}' is switched off. Turn it on in Preferences > Add-ons.")
