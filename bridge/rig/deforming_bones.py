"""The skeleton that is left of a control rig without its controls."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Bone, Object

from ..data import current
from . import characters

_COPYING = ("COPY_TRANSFORMS", "COPY_ROTATION")
_SAME_PLACE = 0.05  # of a bone's length


def _targets(rig: Object, bone: Any, kinds: tuple[str, ...] = ()) -> Iterator[str]:
    """The rig's own bones that this pose bone's constraints point at."""
    for constraint in (own for own in bone.constraints if own.type in kinds or not kinds):
        for link in (constraint, *getattr(constraint, "targets", ())):
            for prefix in ("", "pole_"):
                if getattr(link, f"{prefix}target", None) == rig and (name := getattr(link, f"{prefix}subtarget", "")):
                    yield name


def _lie_together(first: Bone, second: Bone) -> bool:
    gaps = np.array([first.head_local - second.head_local, first.tail_local - second.tail_local])
    return bool(np.abs(gaps).max() < _SAME_PLACE * first.length)


def _of_another_rig(rig: Object) -> tuple[set[str], dict[str, str]]:
    """The bones to keep, and for each control that one of them copies, that twin."""
    bones, posed = current.bones(rig), current.pose_bones(rig)
    controls = {name for bone in posed for name in _targets(rig, bone)}
    weighted = {group.name for skin in characters.skins(rig) for group in skin.vertex_groups}
    kept = {bone.name for bone in bones if bone.use_deform} - (controls - weighted)
    twins: dict[str, str] = {}
    for name in sorted(kept):
        copied = [own for own in _targets(rig, posed[name], _COPYING) if own in bones]
        copied += [own for link in copied for own in _targets(rig, posed[link], _COPYING) if own in bones]
        twins |= {own: name for own in copied if own not in kept and _lie_together(bones[name], bones[own])}
    above = {bone.name for name in kept for bone in bones[name].parent_recursive}
    below = {bone.name for name in kept for bone in bones[name].children_recursive if bone.name not in controls}
    return kept | (above | below) - twins.keys(), twins


def kept_parents(rig: Object) -> dict[str, str | None]:
    """The bones to keep, and the parent of each. A deforming bone that hangs from a control hangs from its twin."""
    bones = current.bones(rig)
    if any(bone.use_deform and bone.name.startswith("DEF-") for bone in bones):  # as Rigify names them
        kept = {bone.name for bone in bones if bone.use_deform}
        twins = _of_another_rig(rig)[1] | {
            bone.name: bone.name.replace("ORG-", "DEF-") for bone in bones if bone.name.startswith("ORG-")
        }
    else:
        kept, twins = _of_another_rig(rig)
    kept = kept | {obj.parent_bone for obj in rig.children if obj.parent_type == "BONE"} if kept else set(bones.keys())

    def kept_parent(bone: Bone) -> str | None:
        for above in (bone, *bone.parent_recursive):
            for name in (above.name, twins.get(above.name)):
                if name in kept and name != bone.name and bone not in bones[name].parent_recursive:
                    return name
        return None

    return {bone.name: kept_parent(bone) for bone in bones if bone.name in kept}
