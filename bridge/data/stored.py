"""The add-on's data inside a .blend file: one versioned custom property on an object or action.

Plain custom properties need no registration, so they survive while the add-on is disabled.
"""

import uuid
from typing import Any

import bpy

from ...core.errors import MotionError

KEY = "motion_style"
VERSION = 3  # entries of older versions are told by their keys, and brought up to date when they are next written
_FOR_OVERRIDES = "motion_style_overrides"


def _on_override(block: Any, create: bool) -> Any:
    """A library override forgets properties that were added to it, so a scene keeps them on its behalf.

    Until the first is written, it has those of its library.
    """
    scenes = [scene for scene in bpy.data.scenes if not scene.library]
    for scene in scenes:
        for entry in scene.get(_FOR_OVERRIDES, {}).values():
            if entry.get("of") == block:
                return entry
    if not create:
        return block
    if _FOR_OVERRIDES not in scenes[0]:  # type: ignore[operator]
        scenes[0][_FOR_OVERRIDES] = {}
    scenes[0][_FOR_OVERRIDES][key := uuid.uuid4().hex] = {"of": block} | (
        {KEY: block[KEY].to_dict()} if KEY in block else {}
    )
    return scenes[0][_FOR_OVERRIDES][key]


def _holder(block: Any, create: bool = False) -> Any:
    return _on_override(block, create) if block.override_library else block


def get(block: Any, name: str, default: Any = None) -> Any:
    """A copy of one entry."""
    data = _holder(block).get(KEY)
    if not hasattr(data, "to_dict"):
        return default
    if data.get("version", VERSION) > VERSION:
        raise MotionError(f"'{block.name}' was edited with a newer Motion Style. Update the add-on to work on it.")
    value = data.get(name, default)
    return value.to_dict() if hasattr(value, "to_dict") else value


def names(block: Any) -> list[str]:
    data = _holder(block).get(KEY)
    return list(data.keys()) if hasattr(data, "to_dict") else []


def _drop_blenders_copy(block: Any) -> None:
    """Blender 5 copies an older file's properties into its own store, where they would keep originals in use."""
    if own_store := getattr(block, "bl_system_properties_get", lambda: None)():
        own_store.pop(KEY, None)


def clear(block: Any) -> None:
    _drop_blenders_copy(block)
    block.pop(KEY, None)


def put(block: Any, name: str, value: Any) -> None:
    """Store one entry. None or an empty one removes it, and the last removal leaves no trace."""
    _drop_blenders_copy(block)
    holder = _holder(block, create=bool(value) or name in names(block))
    if value:
        if not hasattr(holder.get(KEY), "to_dict"):
            holder[KEY] = {}
        holder[KEY]["version"] = VERSION
        holder[KEY].pop(name, None)
        holder[KEY][name] = value
    elif hasattr(holder.get(KEY), "to_dict"):
        holder[KEY].pop(name, None)
        if set(holder[KEY].keys()) <= {"version"}:
            del holder[KEY]
