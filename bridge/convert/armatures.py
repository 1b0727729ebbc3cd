"""From a Motion to a new armature and action."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.anatomy import virtual_ends
from ...core.clip.kinematics import positions
from ...core.clip.motion import Motion
from ...core.clip.skeleton import Skeleton
from ...core.maths import quat
from ...core.maths.vectors import Array, Z, length, unit
from ..data import current, selection
from ..data.tracks import Track, new_track, play
from ..rig.binding import bind
from . import reading, writing

_SHORTEST_BONE = 0.003  # statures
_STUB_LENGTH = 0.04  # statures: a bone with nothing to point at
_UNCHANGED = 1e-6  # metres, or of a scale of 1: a channel that stays within this needs no keys


def _chain_ends(skeleton: Skeleton) -> list[int]:
    """The last joint of the spine and of each limb."""
    roles = skeleton.roles
    if not roles:
        return []
    return [roles.head or roles.chest, *(limb.toe or limb.end for limb in roles.legs + roles.arms)]


def _tails(skeleton: Skeleton, heads: Array) -> Array:
    """Each bone points at its End Site, along its limb or spine, or else at the middle of its children.

    Heads and tails are (joints, 3).
    """
    stature = skeleton.stature or 1.0
    ends = _chain_ends(skeleton)
    tails = np.empty_like(heads)
    for joint, parent in enumerate(skeleton.parents):
        head = heads[joint]
        candidates = [skeleton.tips[joint]]
        for end in ends:
            if joint in skeleton.lineage(end):
                candidates += [heads[below] - head for below in skeleton.between(joint, end)]
        if children := skeleton.children(joint):
            candidates.append(heads[children].mean(axis=0) - head)
        along_parent = unit(tails[parent] - heads[parent]) if parent >= 0 else Z
        candidates.append(_STUB_LENGTH * stature * along_parent)
        tails[joint] = head + next(line for line in candidates if length(line) > _SHORTEST_BONE * stature)
    return tails


def _collection_for_new_objects() -> Collection:
    """The active one, unless it is hidden or comes from a library."""
    active: Any = current.view_layer().active_layer_collection
    collection: Collection = active.collection
    if active.is_visible and not (collection.library or collection.override_library):
        return collection
    return current.scene().collection


def build_rig(motion: Motion, name: str) -> tuple[Object, list[str]]:
    """An armature in metres for a clip that has no rest rotations, and the names that Blender gave its bones."""
    skeleton = motion.skeleton
    heads = positions(motion.at_rest())[0]
    armature = bpy.data.armatures.new(name)
    rig = bpy.data.objects.new(name, armature)
    _collection_for_new_objects().objects.link(rig)
    with selection.edit_mode(rig):
        bones = [armature.edit_bones.new(bone_name) for bone_name in skeleton.names[: skeleton.real_count]]
        tails = _tails(skeleton, heads)
        for joint, bone in enumerate(bones):
            parent = skeleton.parents[joint]
            bone.head, bone.tail = heads[joint], tails[joint]
            bone.parent = bones[parent] if parent >= 0 else None
        names = [bone.name for bone in bones]
    return rig, names


def _in_bone_axes(motion: Motion, rig: Object, bone_names: list[str]) -> Motion:
    """A bone's frame is its joint's frame turned by B, so its local transform is parent B⁻¹ · local · B."""
    rests = np.array([current.bones(rig)[bone].matrix_local for bone in bone_names])
    bone_rotations = quat.from_matrix(rests[:, :3, :3])
    # A root's parent is -1, which picks the identity at the end.
    above = np.vstack([bone_rotations, quat.IDENTITY])[list(motion.skeleton.parents)]
    return replace(
        motion.with_setup(unit=1.0),
        rotations=quat.relative(above, quat.multiply(motion.rotations, bone_rotations)),
        translations=quat.unrotate(above, motion.translations),
        scales=np.einsum("jab,fja->fjb", quat.to_matrix(bone_rotations) ** 2, motion.scales),
    )


def add_action(rig: Object, bone_names: list[str], motion: Motion, name: str, start: float = 1) -> Track:
    """Key the clip on the rig that was built for it. Keys fall between frames if the scene has another rate."""
    motion = virtual_ends.removed(motion)
    as_bones = _in_bone_axes(motion, rig, bone_names)
    moves = np.abs(motion.translations - motion.skeleton.rest_translations).max(axis=(0, 2)) > _UNCHANGED
    scales = np.abs(motion.scales - 1).max(axis=(0, 2)) > _UNCHANGED
    joints = {joint.name: joint for joint in bind(rig, 1.0)}
    channels = []
    for j, bone in enumerate(bone_names):
        is_root = motion.skeleton.parents[j] < 0
        wanted = (moves[j] or is_root, True, scales[j])  # location, rotation and scale
        channels += writing.channels_of(joints[bone], as_bones, j, wanted, quat.IDENTITY)
    track = new_track(name, rig)
    writing.write(track, channels, start + motion.times * reading.scene_fps(current.scene()))
    play(rig, track)
    return track
