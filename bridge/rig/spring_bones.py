"""The bones that a VRM's player swings by itself."""

from pathlib import Path
from typing import Any

from bpy.types import Object

from ...core.formats import asset_files
from ..data import stored

_KEY = "spring_bones"


def remember(rig: Object, path: Path) -> None:
    """Blender's glTF importer drops them, so they are read from the file that the rig has just come from."""
    asset = asset_files.read(path)
    if asset.spring_bones:
        stored.put(rig.data, _KEY, {str(node): asset.names[node] for node in asset.spring_bones})


def _of_the_vrm_add_on(armature: Any) -> list[str]:
    if not (vrm := getattr(armature, "vrm_addon_extension", None)):
        return []
    tops = [bone.bone_name for group in vrm.vrm0.secondary_animation.bone_groups for bone in group.bones]
    below = [bone.name for top in tops if top in armature.bones for bone in armature.bones[top].children_recursive]
    return [*tops, *below, *(joint.node.bone_name for spring in vrm.spring_bone1.springs for joint in spring.joints)]


def names(rig: Object) -> list[str]:
    return [*stored.get(rig.data, _KEY, {}).values(), *_of_the_vrm_add_on(rig.data)]
