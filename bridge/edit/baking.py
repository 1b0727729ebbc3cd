"""A copy of a constrained character with plain keys on the bones that deform it."""

from typing import Any, cast

import numpy as np
from bpy.types import Object

from ...core.maths import rotations
from ...core.maths.vectors import Array
from ..convert import reading, writing
from ..data import current, curves, selection
from ..data.tracks import new_track, play
from ..data.transaction import Transaction
from ..rig import characters, evaluation
from ..rig.binding import bone_joint
from . import copies


def _kept_parents(rig: Object) -> dict[str, str | None]:
    """The bones to keep, and the parent of each. Rigify hangs deforming bones from twins that deform nothing."""
    bones = current.bones(rig)
    if not any(bone.use_deform and bone.name.startswith("DEF-") for bone in bones):
        return {bone.name: bone.parent and bone.parent.name for bone in bones}
    kept = {bone.name for bone in bones if bone.use_deform} | {
        obj.parent_bone for obj in rig.children if obj.parent_type == "BONE"
    }

    def parent(bone: Any) -> str | None:
        above = (
            name for each in (bone, *bone.parent_recursive) for name in (each.name, each.name.replace("ORG-", "DEF-"))
        )
        return next(
            (name for name in above if name in kept and name != bone.name and bone not in bones[name].parent_recursive),
            None,
        )

    return {bone.name: parent(bone) for bone in bones if bone.name in kept}


def _strip(copy: Object, parents: dict[str, str | None]) -> None:
    armature = copy.data = cast(Any, copy.data).copy()
    armature.pop("rig_id", None)
    armature.animation_data_clear()
    copy.animation_data_clear()
    for bone in current.pose_bones(copy):
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        bone.custom_shape, bone.rotation_mode = None, "QUATERNION"
    for collection in armature.collections_all:
        collection.is_visible = True
    with selection.edit_mode(copy):
        bones = armature.edit_bones
        for bone in bones:
            bone.use_connect, bone.use_inherit_rotation, bone.inherit_scale, bone.use_local_location = (
                False,
                True,
                "FULL",
                True,
            )
        for name, parent in parents.items():
            bones[name].parent = bones[parent] if parent else None
            bones[name].bbone_segments = 1  # their handles are about to go
        for bone in [bone for bone in bones if bone.name not in parents]:
            bones.remove(bone)


def _without_stretch(matrices: Array) -> Array:
    """A bone's own stretch would shear its children. Their places hold it anyway."""
    turns, scales = rotations.decompose(matrices[..., :3, :3])
    matrices[..., :3, :3] = rotations.to_matrix(turns) * np.cbrt(np.abs(scales.prod(axis=-1)))[..., None, None]
    return matrices


def bake_copy(rig: Object) -> Object:
    source, parents = characters.require_track(rig), _kept_parents(rig)
    frames = reading.read(rig, evaluate=False).frames
    poses = dict(
        zip(
            parents,
            np.moveaxis(_without_stretch(evaluation.matrices(rig, frames, list(parents))[1].astype(float)), 1, 0),
            strict=True,
        )
    )
    with Transaction() as transaction:
        copy = copies.tentative(rig, transaction)
        transaction.discard_if_unused(
            *(track.action for track in characters.clips(copy) if characters.holds(copy, track))
        )
        _strip(copy, parents)
        copy.name, track, channels = f"{rig.name[:55]} FK", new_track(f"{source.action.name[:55]} FK", copy), []
        for name, parent in parents.items():
            local, joint = (
                np.linalg.pinv(poses[parent]) @ poses[name] if parent else poses[name],
                bone_joint(current.pose_bones(copy)[name], 1),
            )
            turns, scales = rotations.decompose(local[:, :3, :3])
            values = joint.location(local[:, :3, 3]), joint.rotation(turns, rotations.IDENTITY), scales
            for path, own, plain in zip(
                joint.properties, values, (np.zeros(3), rotations.IDENTITY, np.ones(3)), strict=True
            ):
                setattr(joint.owner, path, plain)
                channels += [writing.Channel(joint, path, own)] * bool(np.abs(own - plain).max() > 1e-4)
        writing.write(track, channels, frames)
        for curve in (curve for curve in source.curves if not curve.data_path.startswith("pose.")):
            curves.copy(curve, track.ensure_curve(curve.data_path, curve.array_index, ""))
        for marker in source.action.pose_markers:
            track.action.pose_markers.new(marker.name).frame = marker.frame
        play(copy, track)
        characters.refresh(copy)
    return copy
