"""From a Motion to a new armature and action."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.clip.kinematics import positions
from ...core.clip.motion import Motion
from ...core.maths import rotations
from ...core.maths.vectors import Array, Z, length, unit
from ..data import current, selection
from ..data.tracks import Track, new_track, play
from ..rig.binding import bind
from . import reading, writing


def _tails(motion: Motion, heads: Array) -> Array:
    """Each bone points at its End Site, along its limb or spine, or else at the middle of its children."""
    skeleton, size = motion.skeleton, motion.skeleton.stature or 1.0
    roles = skeleton.roles
    ends = [roles.head or roles.chest, *(limb.toe or limb.end for limb in roles.legs + roles.arms)] if roles else []
    tails = np.empty_like(heads)
    for joint, parent in enumerate(skeleton.parents):
        onward = [below for end in ends if joint in skeleton.lineage(end) for below in skeleton.between(joint, end)]
        lines = [
            skeleton.tips[joint],
            *(heads[below] - heads[joint] for below in onward),
            heads[skeleton.children(joint) or [joint]].mean(axis=0) - heads[joint],
            0.04 * size * (unit(tails[parent] - heads[parent]) if parent >= 0 else Z),
        ]
        tails[joint] = heads[joint] + next(line for line in lines if length(line) > 0.003 * size)
    return tails


def build_rig(motion: Motion, name: str) -> tuple[Object, list[str]]:
    """An armature in metres for a clip that has no rest rotations, and the names that Blender gave its bones."""
    heads = positions(motion.at_rest())[0]
    armature = bpy.data.armatures.new(name)
    rig = bpy.data.objects.new(name, armature)
    collection: Any = current.view_layer().active_layer_collection
    usable = collection.is_visible and not (collection.collection.library or collection.collection.override_library)
    (collection.collection if usable else current.scene().collection).objects.link(rig)
    with selection.edit_mode(rig):
        bones = [armature.edit_bones.new(bone_name) for bone_name in motion.skeleton.names]
        for bone, head, tail, parent in zip(bones, heads, _tails(motion, heads), motion.skeleton.parents, strict=True):
            bone.head, bone.tail = head, tail
            bone.parent = bones[parent] if parent >= 0 else None
        names = [bone.name for bone in bones]
    return rig, names


def add_action(rig: Object, bone_names: list[str], motion: Motion, name: str, start: float = 1) -> Track:
    """Key the clip on the rig that was built for it. Keys fall between frames if the scene has another rate."""
    # A bone's frame is its joint's frame turned by B, so its local transform is parent B⁻¹ · local · B.
    bone_turns = rotations.from_matrix(
        np.array([current.bones(rig)[bone].matrix_local for bone in bone_names])[:, :3, :3]
    )
    above = np.vstack([bone_turns, rotations.IDENTITY])[list(motion.skeleton.parents)]
    as_bones = replace(
        motion.with_setup(unit=1.0),
        rotations=rotations.relative(above, rotations.multiply(motion.rotations, bone_turns)),
        translations=rotations.unrotate(above, motion.translations),
        scales=np.einsum("jab,fja->fjb", rotations.to_matrix(bone_turns) ** 2, motion.scales),
    )
    moves = np.abs(motion.translations - motion.skeleton.rest_translations).max(axis=(0, 2)) > 1e-6
    scales = np.abs(motion.scales - 1).max(axis=(0, 2)) > 1e-6
    joints, channels = {joint.name: joint for joint in bind(rig, 1.0)}, []
    for j, bone in enumerate(bone_names):
        wanted = (moves[j] or motion.skeleton.parents[j] < 0, True, scales[j])
        channels += writing.channels_of(joints[bone], as_bones, j, wanted, rotations.IDENTITY)
    track = new_track(name, rig)
    writing.write(track, channels, start + motion.times * reading.scene_fps(current.scene()))
    play(rig, track)
    return track
