"""A copy of a constrained character with plain keys on the bones that deform it."""

from typing import Any, cast

import numpy as np
from bpy.types import Object

from ...core.maths import quat
from ...core.maths.vectors import Array
from ..convert import reading, writing
from ..data import current, curves, selection
from ..data.tracks import Track, new_track, play
from ..data.transaction import Transaction
from ..rig import characters, evaluation
from ..rig.binding import bone_joint
from ..rig.deforming_bones import kept_parents
from . import copies

_NAME_LETTERS = 55  # leaves room for " FK" within Blender's 63
_AT_REST = (np.zeros(3), quat.IDENTITY, np.ones(3))  # location, rotation and scale
_UNCHANGED = 1e-4  # a channel that stays this near its rest needs no keys


def _strip(copy: Object, parents: dict[str, str | None]) -> None:
    """Leave only these bones, with nothing but their own keys to move them."""
    armature = cast(Any, copy.data).copy()
    copy.data = armature
    armature.pop("rig_id", None)
    armature.animation_data_clear()
    copy.animation_data_clear()
    for bone in current.pose_bones(copy):
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        bone.custom_shape = None
        bone.rotation_mode = "QUATERNION"
    for collection in armature.collections_all:
        collection.is_visible = True
    with selection.edit_mode(copy):
        bones = armature.edit_bones
        for bone in bones:
            bone.use_connect = False
            bone.use_inherit_rotation = True
            bone.inherit_scale = "FULL"
            bone.use_local_location = True
        for name, parent in parents.items():
            bones[name].parent = bones[parent] if parent else None
            bones[name].bbone_segments = 1  # their handles are about to go
        unwanted = [bone for bone in bones if bone.name not in parents]
        for bone in unwanted:
            bones.remove(bone)


def _poses_without_stretch(rig: Object, frames: Array, names: list[str]) -> dict[str, Array]:
    """Each bone in the object, (frames, 4, 4).

    A bone's own stretch would shear its children. Their places hold it anyway.
    """
    _, matrices = evaluation.matrices(rig, frames, names)
    matrices = matrices.astype(float)
    rotations, scales = quat.decompose(matrices[..., :3, :3])
    even_scale = np.cbrt(np.abs(scales.prod(axis=-1)))
    matrices[..., :3, :3] = quat.to_matrix(rotations) * even_scale[..., None, None]
    return {name: matrices[:, i] for i, name in enumerate(names)}


def _key_poses(
    copy: Object, track: Track, frames: Array, poses: dict[str, Array], parents: dict[str, str | None]
) -> None:
    """Key the channels that leave their rest."""
    channels = []
    for name, parent in parents.items():
        joint = bone_joint(current.pose_bones(copy)[name], 1)
        local = np.linalg.pinv(poses[parent]) @ poses[name] if parent else poses[name]
        rotations, scales = quat.decompose(local[:, :3, :3])
        location = joint.location(local[:, :3, 3])
        rotation = joint.rotation(rotations, quat.IDENTITY)
        for path, values, rest in zip(joint.properties, (location, rotation, scales), _AT_REST, strict=True):
            if np.abs(values - rest).max() > _UNCHANGED:
                channels.append(writing.SampledChannel(joint, path, values))
    writing.write(track, channels, frames)


def _copy_object_curves_and_markers(source: Track, track: Track) -> None:
    for curve in source.curves:
        if not curve.data_path.startswith("pose."):
            curves.copy(curve, track.ensure_curve(curve.data_path, curve.array_index, ""))
    for marker in source.action.pose_markers:
        track.action.pose_markers.new(marker.name).frame = marker.frame


def unkeyed_copy(rig: Object, transaction: Transaction) -> Object:
    """In its rest pose, without an action."""
    parents = kept_parents(rig)
    copy = copies.tentative(rig, transaction)
    transaction.discard_if_unused(*(track.action for track in characters.clips(copy) if characters.holds(copy, track)))
    _strip(copy, parents)
    copy.name = f"{rig.name[:_NAME_LETTERS]} FK"
    for bone in current.pose_bones(copy):
        bone.location, bone.rotation_quaternion, bone.scale = _AT_REST
    return copy


def bake_copy(rig: Object) -> Object:
    source = characters.require_track(rig)
    parents = kept_parents(rig)
    frames = reading.read(rig, evaluate=False).frames
    poses = _poses_without_stretch(rig, frames, list(parents))
    with Transaction() as transaction:
        copy = unkeyed_copy(rig, transaction)
        track = new_track(f"{source.action.name[:_NAME_LETTERS]} FK", copy)
        _key_poses(copy, track, frames, poses, parents)
        _copy_object_curves_and_markers(source, track)
        play(copy, track)
        characters.refresh(copy)
    return copy
