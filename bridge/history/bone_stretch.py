"""How far a child's build has stretched each bone. It is kept on the bone, so it outlasts any change of names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.clip.skeleton import Build
from ...core.maths.vectors import Array
from ..data import stored
from ..rig.binding import ordered_bones

_KEY = "motion_style_stretch"


@dataclass(frozen=True, eq=False)
class Stretch:
    along: float  # the factor on its own length, and on its children's offsets
    skin_map: Array  # (3, 3): on the skin around it, in the armature's space


def build_of(rig: Object) -> Build:
    return Build(**stored.get(rig.data, "build", {}))


def _axes(bone: Any) -> Array:
    return np.array(bone.matrix_local.to_3x3())


def lengths_of(rig: Object) -> dict[str, float]:
    """Each bone's `along`, and empty for an adult. One that was added to the child is stretched with its parent."""
    found: dict[str, float] = {}
    for pose_bone in ordered_bones(rig) if build_of(rig) != Build() else ():
        bone = pose_bone.bone
        if numbers := bone.get(_KEY):
            found[bone.name] = numbers[0]
        else:
            found[bone.name] = found[bone.parent.name] if bone.parent else 1.0
    return found


def _skin_map(bone: Any, along: float) -> Array:
    if numbers := bone.get(_KEY):
        return np.asarray(_axes(bone) @ np.reshape(numbers[1:], (3, 3)) @ _axes(bone).T)
    return along * np.eye(3)


def of_rig(rig: Object) -> dict[str, Stretch]:
    """By name, and empty for an adult."""
    bones = {pose_bone.name: pose_bone.bone for pose_bone in ordered_bones(rig)}
    return {name: Stretch(along, _skin_map(bones[name], along)) for name, along in lengths_of(rig).items()}


def are_kept(rig: Object) -> bool:
    return any(_KEY in pose_bone.bone for pose_bone in ordered_bones(rig))


def keep(rig: Object, stretches: dict[str, Stretch]) -> None:
    for pose_bone in ordered_bones(rig):
        bone = pose_bone.bone
        bone.pop(_KEY, None)
        if stretch := stretches.get(bone.name):
            # In the bone's own axes, which go along if the rig's rotation is applied.
            bone[_KEY] = [stretch.along, *(_axes(bone).T @ stretch.skin_map @ _axes(bone)).ravel().tolist()]
