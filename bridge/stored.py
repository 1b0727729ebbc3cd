"""The add-on's data inside a .blend file: one versioned custom property on an object or action.

Plain custom properties need no registration, so they survive while the add-on is disabled.
"""

from typing import Any

from ..core.errors import MotionError

KEY = "motion_style"
VERSION = 1


def get(block: Any, name: str, default: Any = None) -> Any:
    """A copy of one entry."""
    data = block.get(KEY)
    if not hasattr(data, "to_dict"):
        return default
    if data.get("version", VERSION) > VERSION:
        raise MotionError(f"'{block.name}' was edited with a newer Motion Style. Update the add-on to work on it.")
    value = data.get(name, default)
    return value.to_dict() if hasattr(value, "to_dict") else value


def put(block: Any, name: str, value: Any) -> None:
    """Store one entry. None or an empty one removes it, and the last removal leaves no trace."""
    if value:
        if not hasattr(block.get(KEY), "to_dict"):
            block[KEY] = {"version": VERSION}
        block[KEY].pop(name, None)
        block[KEY][name] = value
    elif hasattr(block.get(KEY), "to_dict"):
        block[KEY].pop(name, None)
        if set(block[KEY].keys()) <= {"version"}:
            del block[KEY]
