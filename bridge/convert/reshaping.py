"""Giving a character another build, on copies of its armature and meshes. The originals are kept for Restore.

Each bone keeps its direction and moves to where its parent's new length puts it. A vertex goes with its bones, by
their weights.
"""

from dataclasses import asdict, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.anatomy import measurements, proportions
from ...core.clip.motion import Motion
from ...core.clip.skeleton import Build, Skeleton
from ...core.errors import MotionError
from ...core.maths.vectors import Array, unit
from ..data import current, stored
from ..data.tracks import Track, assign, track_of
from ..history import body_copies
from . import armatures
from .reading import Take

OTHER_ACTIONS = "Its other actions show the new build too, until you restore it."


def as_rebuilt(take: Take, build: Build) -> Take:
    """The take as it would be read on the new rest pose, to plan the keys by."""
    old = take.motion.skeleton
    if build == old.build:
        return take
    if not take.rig.visible_get():
        raise MotionError(
            f"'{take.rig.name}' is hidden, so its bones cannot be edited. Show it, or set Proportions to 0."
        )
    factors = np.append(proportions.lengths(old, build), 1)[list(old.parents)]
    joints = [replace(joint, offset=joint.offset * factor) for joint, factor in zip(take.joints, factors, strict=True)]
    translations = take.motion.translations + (factors[:, None] - 1) * old.rest_translations
    return replace(take, joints=joints, motion=replace(take.motion, translations=translations))


def _bone_maps(rig: Object, skeleton: Skeleton, build: Build) -> tuple[dict[str, Array], Array]:
    """For each bone, the 4×4 map of the armature's space that takes its flesh along; and the factors on lengths."""
    roles, factors = skeleton.humanoid("A child's proportions"), proportions.lengths(skeleton, build)
    heads = np.array([current.bones(rig)[name].head_local[:] if name else (0, 0, 0) for name in skeleton.names])
    stretches = factors[:, None, None] * np.eye(3)
    for limb in roles.legs + roles.arms:
        for start, end in ((limb.upper, limb.lower), (limb.lower, limb.end)):
            along = np.outer(*[unit(heads[end] - heads[start])] * 2)
            for joint in set(skeleton.subtree(start)) - set(skeleton.subtree(end)):
                stretches[joint] = factors[joint] * along + build.girth / skeleton.build.girth * (np.eye(3) - along)
    moved, maps = heads.copy(), {}
    for joint, parent in list(enumerate(skeleton.parents))[1:]:
        moved[joint] = moved[parent] + factors[parent] * (heads[joint] - heads[parent])
        maps[skeleton.names[joint]] = matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = stretches[joint], moved[joint] - stretches[joint] @ heads[joint]
    return maps, factors


def _vertex_maps(obj: Object, rig: Object, maps: dict[str, Array]) -> Array:
    """In the mesh's own space, (vertices, 4, 4)."""
    mesh: Any = obj.data
    into_rig, top = np.array(rig.matrix_world.inverted_safe() @ obj.matrix_world), obj
    while top.parent and top.parent != rig:
        top = top.parent
    if top.parent_type == "BONE" and (bone := current.pose_bones(rig).get(top.parent_bone)):
        into_rig = np.array(bone.bone.matrix_local @ bone.matrix.inverted_safe()) @ into_rig
        # The object hangs from the bone's tail, and has moved with it already.
        own, tail = maps[bone.name].copy(), np.array(bone.bone.tail_local)
        own[:3, 3] = tail - own[:3, :3] @ tail
        blended = np.tile(own, (len(mesh.vertices), 1, 1))
    else:
        table = np.array([maps.get(group.name, np.zeros((4, 4))) for group in obj.vertex_groups]).reshape(-1, 4, 4)
        links = np.array(
            [(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups if g.group < len(table)]
        ).reshape(-1, 3)
        blended = np.tile(1e-9 * np.eye(4), (len(mesh.vertices), 1, 1))
        np.add.at(blended, links[:, 0].astype(int), links[:, 2, None, None] * table[links[:, 1].astype(int)])
        blended /= blended[:, 3:, 3:]
    return np.asarray(np.linalg.pinv(into_rig) @ blended @ into_rig)


def _move_vertices(mesh: Any, maps: Array) -> None:
    for points in (mesh.vertices, *(block.data for block in (mesh.shape_keys.key_blocks if mesh.shape_keys else ()))):
        flat = np.empty(3 * len(points), np.float32)
        points.foreach_get("co", flat)
        moved = np.einsum("vij,vj->vi", maps[:, :3, :3], flat.reshape(-1, 3)) + maps[:, :3, 3]
        points.foreach_set("co", moved.astype(np.float32).ravel())
    mesh.update()


def _own_copy(obj: Object) -> Any:
    data: Any = obj.data
    copy = data.copy()
    # Copying shape keys copies their action too, and the history knows only the first.
    animation = getattr(getattr(copy, "shape_keys", None), "animation_data", None)
    if animation and animation.action != (played := data.shape_keys.animation_data).action:
        spare = animation.action
        assign(animation, track_of(played) or Track(played.action))
        bpy.data.actions.remove(spare)
    copy.name, copy.use_fake_user = f"{body_copies.original_of(data).name[:50]} (child)", False
    return copy


def reshape(take: Take, result: Motion) -> None:
    """Give the character the build of the result."""
    rig, skeleton, build = take.rig, take.motion.skeleton, result.skeleton.build
    maps, factors = _bone_maps(rig, skeleton, build)
    meshes = {obj: _vertex_maps(obj, rig, maps) for obj in body_copies.objects_of(rig)[1:]}
    restore = armatures.user_state()
    armatures.leave_mode()
    firsts = {obj: body_copies.original_of(obj.data) for obj in (rig, *meshes)}
    for obj, vertex_maps in meshes.items():
        obj.data = _own_copy(obj)
        _move_vertices(obj.data, vertex_maps)
    armature = rig.data = _own_copy(rig)
    stored.put(armature, "build", asdict(build))
    # Measuring the new mesh would give a slightly other height, and the next action another pace.
    stored.put(armature, "stature_in_legs", result.skeleton.stature / measurements.leg_length(result))
    mirrored, armature.use_mirror_x = armature.use_mirror_x, False
    with armatures.edit_mode(rig):
        wanted = []
        for name, factor in zip(skeleton.names[1:], factors[1:], strict=True):
            bone = armature.edit_bones[name]
            head = (maps[name] @ [*bone.head, 1])[:3]
            wanted.append((bone, head, head + factor * np.array(bone.tail - bone.head), bone.z_axis.copy()))
        for bone, head, tail, _ in wanted:
            bone.head, bone.tail = head, tail
        for bone, _, _, z_axis in wanted:
            bone.align_roll(z_axis)
    armature.use_mirror_x = mirrored
    restore()
    for obj, first in firsts.items():
        body_copies.mark_as_copy(obj.data, first)
