"""Giving a character another build, on copies of its armature and meshes.

Each bone keeps its direction and moves to where its parent's new length puts it. Every change starts from the adult.
"""

from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...core.anatomy import proportions
from ...core.clip.motion import Motion
from ...core.clip.skeleton import Build, Skeleton
from ...core.maths.vectors import Array
from ...core.notes import Note
from ..data import current, selection, stored
from ..history import body_copies, bone_stretch
from ..history.bone_stretch import Stretch
from ..history.rest_pose import RestPose
from ..rig import characters
from . import attachments, reading, skin_reshaping

_ENTRIES = ("build", "stature_in_legs", "adult_stature_in_legs")  # of a child's armature


class SavedBuild(NamedTuple):
    """All that gives a character a build again."""

    stretches: dict[str, Stretch]
    entries: dict[str, Any]


def shape_of(rig: Object) -> SavedBuild:
    return SavedBuild(bone_stretch.of_rig(rig), {name: stored.get(rig.data, name) for name in _ENTRIES})


def _heads(rig: Object, skeleton: Skeleton) -> Array:
    """At rest in the armature, (joints, 3). A virtual joint lies in the right direction from its parent."""
    heads = np.zeros((len(skeleton), 3))
    for joint in skeleton.bones():
        heads[joint] = current.bones(rig)[skeleton.names[joint]].head_local
    for joint in skeleton.virtual:
        parent = np.array(current.bones(rig)[skeleton.names[skeleton.parents[joint]]].matrix_local)
        heads[joint] = parent[:3, 3] + parent[:3, :3] @ skeleton.rest_translations[joint]
    return heads


def _stretches(rig: Object, skeleton: Skeleton, build: Build) -> dict[str, Stretch]:
    """From the adult to this build."""
    factors = proportions.lengths(replace(skeleton, build=Build()), build)
    skin_map = proportions.skin_maps(skeleton, build, _heads(rig, skeleton))
    return {skeleton.names[j]: Stretch(float(factors[j]), skin_map[j]) for j in skeleton.bones()}


def _move_bones(rig: Object, pose: RestPose) -> None:
    armature: Any = rig.data
    mirrored, armature.use_mirror_x = armature.use_mirror_x, False
    with selection.edit_mode(rig):
        bones = [armature.edit_bones[name] for name in pose.names]
        z_axes = [bone.z_axis.copy() for bone in bones]
        for bone, (head, tail) in zip(bones, pose.ends, strict=True):
            bone.head, bone.tail = head, tail
        for bone, z_axis in zip(bones, z_axes, strict=True):
            bone.align_roll(z_axis)
    armature.use_mirror_x = mirrored


def catch_up(rig: Object) -> None:
    """Version 1 kept a child's build, but not how that stretched each bone, nor how tall the adult was."""
    build = bone_stretch.build_of(rig)
    if build == Build() or bone_stretch.are_kept(rig) or body_copies.are_linked(rig):
        return
    motion = reading.read(rig, evaluate=False).motion
    bone_stretch.keep(rig, _stretches(rig, motion.skeleton, build))
    stored.put(rig.data, "adult_stature_in_legs", reading.stature_in_legs(proportions.reshaped(motion, Build())))


def _reshape(rig: Object, stretches: dict[str, Stretch]) -> list[Note]:
    adult, present = RestPose.of(rig), bone_stretch.of_rig(rig)
    old_maps = skin_reshaping.stretched(rig, adult, present)[1]
    pose, new_maps = skin_reshaping.stretched(rig, adult, stretches)
    put_back = selection.user_state()
    selection.leave_mode()
    current.view_layer().update()
    attached = attachments.on_adult(rig, adult, old_maps)
    notes = []
    if not present:
        for obj in body_copies.objects_of(rig):
            body_copies.make_childs_copy(obj)
    for obj in characters.skins(rig):
        if present:
            notes += skin_reshaping.to_adult(obj, rig, old_maps)
        if stretches:
            skin_reshaping.to_child(obj, rig, new_maps, adult.ends[:, 0])
    body_copies.single_user(rig)
    _move_bones(rig, pose)
    attachments.carry(rig, attached, new_maps)
    bone_stretch.keep(rig, stretches)
    put_back()
    return notes


def to_adult(rig: Object) -> list[Note]:
    """`body_copies.settle` follows, once the size is back too."""
    if bone_stretch.build_of(rig) == Build() or body_copies.are_linked(rig):
        return []
    notes = _reshape(rig, {})
    for name in _ENTRIES:
        stored.put(rig.data, name, None)
    return notes


def to_shape(rig: Object, shape: SavedBuild) -> None:
    if stored.get(rig.data, "build") != shape.entries["build"]:
        _reshape(rig, shape.stretches)
        for name, value in shape.entries.items():
            stored.put(rig.data, name, value)


def forget_adult(rig: Object) -> None:
    """The build that the character has becomes its own."""
    if bone_stretch.build_of(rig) == Build() or body_copies.are_linked(rig):
        return
    for obj in body_copies.objects_of(rig):
        stored.put(body_copies.single_user(obj), "reshaped", None)
    for obj in characters.skins(rig):
        skin_reshaping.forget_adult(obj.data)
    attachments.forget_adult(rig)
    bone_stretch.keep(rig, {})
    for name in _ENTRIES:
        stored.put(rig.data, name, None)


def to_build_of(rig: Object, source: Motion, result: Motion) -> list[Note]:
    """Give the character the build of the result that steps made of this source."""
    build = result.skeleton.build
    if build == bone_stretch.build_of(rig):
        return []
    if build == Build():
        return to_adult(rig)
    notes = _reshape(rig, _stretches(rig, source.skeleton, build))
    stored.put(rig.data, "build", asdict(build))
    # Measuring the new mesh would give a slightly other height, and the next action another pace.
    stored.put(rig.data, "stature_in_legs", reading.stature_in_legs(result))
    if source.skeleton.build == Build():
        stored.put(rig.data, "adult_stature_in_legs", reading.stature_in_legs(source))
    return notes
