"""The named thing that a curve's data path leads into: a bone, a shape key, a constraint."""

from collections.abc import Mapping
from typing import Any

import bpy


def owner_of(path: str) -> str:
    """`pose.bones["Arm"]` for its channels and custom properties. Empty for a property of the object itself."""
    # A quote inside a name is escaped, and nothing with a name follows the owner, so the last match is the true one.
    owner, found, _ = path.rpartition('"]["' if path.endswith('"]') else '"].')
    return f'{owner}"]' if found else ""


def of_bone(name: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(name)}"]'


def of_channel(bone: str, name: str) -> str:
    """A bone's property, or the object's for the bone ""."""
    return f"{of_bone(bone)}.{name}" if bone else name


def name_in(owner: str) -> str:
    return str(bpy.utils.unescape_identifier(owner.removesuffix('"]').rpartition('["')[2]))


def is_bone_location(path: str) -> bool:
    return path.startswith("pose.bones[") and path.endswith('"].location')


def renamed(path: str, owners: Mapping[str, str]) -> str:
    owner = owner_of(path)
    return owners.get(owner, owner) + path.removeprefix(owner)


def bone_renamed(name: str, owners: Mapping[str, str]) -> str:
    return name_in(owners[of_bone(name)]) if of_bone(name) in owners else name


def of_property(name: str) -> str:
    """A custom one, of the object."""
    return f'["{bpy.utils.escape_identifier(name)}"]'


def resolves(block: Any, path: str) -> bool:
    try:
        block.path_resolve(path)
    except ValueError:
        return False
    return True


def shortened(name: str, most_bytes: int) -> str:
    """Blender limits a name by its bytes."""
    return name.encode(errors="replace")[:most_bytes].decode(errors="ignore")
