"""Blender's FBX and glTF support, which are add-ons that the user may have switched off."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

# isort: split
import addon_utils  # which the bpy module puts on the path

from ...core.errors import MotionError
from ...core.formats import files


def _is_on(module: str) -> bool:
    return bool(getattr(sys.modules.get(module), "__addon_enabled__", False))


@contextmanager
def enabled_for(path: Path) -> Iterator[None]:
    """The add-on for this type of file is on inside, and the preferences are as they were afterwards."""
    module, title = ("io_scene_fbx", "FBX") if files.kind(path) == ".fbx" else ("io_scene_gltf2", "glTF")
    if _is_on(module):
        yield
        return
    preferences: Any = bpy.context.preferences
    was_dirty = preferences.is_dirty
    was_listed = module in preferences.addons
    # The glTF add-on looks itself up in the preferences, so it must be listed there.
    addon_utils.enable(module, default_set=True)
    if not _is_on(module):
        raise MotionError(f"Blender's {title} add-on is missing or cannot start. Install Blender again.")
    try:
        yield
    finally:
        addon_utils.disable(module, default_set=not was_listed)
        preferences.is_dirty = was_dirty
