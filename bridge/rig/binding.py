"""How a rig's channels map to the core's joints, and back.

A joint's local transform is  T(offset + to_offset · location) · R(turn · rotation) · S(stretch · scale).
For a bone, offset and turn are its rest transform. For the object, which is joint 0, they are its parent
and delta transforms. The object's overall scale (Mixamo's 0.01) is folded into the bones' offsets.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.maths import euler, rotations
from ...core.maths.vectors import Array
from ..data import current


def rotation_property(owner: Any) -> str:
    """The one that an object or pose bone goes by."""
    by_mode = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return by_mode.get(owner.rotation_mode, "rotation_euler")


@dataclass(frozen=True, eq=False)
class Joint:
    owner: Any  # the object or pose bone
    offset: Array
    to_offset: Array  # zero for a connected bone, which ignores its location
    turn: Array
    stretch: Array

    @property
    def name(self) -> str:
        return "" if isinstance(self.owner, Object) else str(self.owner.name)

    @property
    def properties(self) -> tuple[str, str, str]:
        return "location", rotation_property(self.owner), "scale"

    def path(self, name: str) -> str:
        return str(self.owner.path_from_id(name))

    def to_local(self, location: Array, rotation: Array, scale: Array) -> tuple[Array, Array, Array]:
        mode = self.owner.rotation_mode
        if mode == "QUATERNION":
            q = rotations.normalized(rotation)
        else:
            q = (
                euler.axis_angle_to_quaternion(rotation)
                if mode == "AXIS_ANGLE"
                else euler.to_quaternion(rotation, mode)
            )
        return (
            self.offset + location @ self.to_offset.T,
            rotations.continuous(rotations.multiply(self.turn, q)),
            scale * self.stretch,
        )

    def location(self, translations: Array) -> Array:
        return np.asarray((translations - self.offset) @ np.linalg.pinv(self.to_offset).T)

    def rotation(self, local: Array, near: Array) -> Array:
        """Continuous channel values in the owner's rotation mode, starting close to `near`."""
        q, mode = rotations.continuous(rotations.relative(self.turn, local)), self.owner.rotation_mode
        if mode == "QUATERNION":
            return q if q[0] @ near >= 0 else -q
        return (
            euler.axis_angle_from_quaternions(q) if mode == "AXIS_ANGLE" else euler.from_quaternions(q, mode, near[-3:])
        )


def parent_frame(obj: Object) -> Array:
    """The space that the object's own transform is given in."""
    if obj.parent is None:
        return np.eye(4)
    if obj.parent_type == "OBJECT":
        return np.array(obj.parent.matrix_world @ obj.matrix_parent_inverse)
    return np.array(obj.matrix_world @ obj.matrix_basis.inverted_safe())


def object_joint(obj: Object, overall_scale: float = 1.0) -> Joint:
    frame = parent_frame(obj)
    turn, stretch = rotations.decompose(frame[:3, :3])
    if obj.rotation_mode == "QUATERNION":
        turn = rotations.multiply(turn, rotations.normalized(np.array(obj.delta_rotation_quaternion)))
    elif obj.rotation_mode != "AXIS_ANGLE":
        turn = rotations.multiply(turn, euler.to_quaternion(np.array(obj.delta_rotation_euler), obj.rotation_mode))
    offset = frame[:3, :3] @ np.array(obj.delta_location) + frame[:3, 3]
    return Joint(obj, offset, frame[:3, :3], turn, stretch * np.array(obj.delta_scale) / overall_scale)


def ordered_bones(rig: Object) -> list[Any]:
    """Pose bones, parents first."""
    ordered, waiting = [], [bone for bone in current.bones(rig) if bone.parent is None][::-1]
    while waiting:
        bone = waiting.pop()
        ordered.append(current.pose_bones(rig)[bone.name])
        waiting += list(bone.children)[::-1]
    return ordered


def bone_joint(pose_bone: Any, overall_scale: float) -> Joint:
    bone = pose_bone.bone
    rest = bone.parent.matrix_local.inverted_safe() @ bone.matrix_local if bone.parent else bone.matrix_local
    axes = np.array(rest.to_3x3()) if bone.use_local_location else np.eye(3)
    offset, turn = np.array(rest.translation), rotations.normalized(np.array(rest.to_quaternion()))
    return Joint(pose_bone, overall_scale * offset, overall_scale * axes * (not bone.use_connect), turn, np.ones(3))


def bind(rig: Object, overall_scale: float) -> list[Joint]:
    return [object_joint(rig, overall_scale), *(bone_joint(bone, overall_scale) for bone in ordered_bones(rig))]


def _is_constrained(owner: Any) -> bool:
    return any(constraint.enabled and constraint.is_valid for constraint in owner.constraints)


def is_carried(rig: Object) -> bool:
    """Whether something other than its own keys moves the rig's object."""
    above = rig.parent
    while above:
        animation = above.animation_data
        if _is_constrained(above) or (animation and (animation.action or animation.drivers)):
            return True
        above = above.parent
    return _is_constrained(rig)


def driven_joints(rig: Object, joints: list[Joint]) -> frozenset[int]:
    """Joints whose channels do not tell where they are."""
    index = {joint.name: j for j, joint in enumerate(joints)}
    drivers = {curve.data_path for curve in rig.animation_data.drivers if not curve.mute} if rig.animation_data else ()
    driven = {
        j for j, joint in enumerate(joints) if drivers and any(joint.path(p) in drivers for p in joint.properties)
    }
    stretch = rotations.decompose(parent_frame(rig)[:3, :3])[1]
    if is_carried(rig) or np.ptp(stretch) > 1e-4 * abs(stretch).max():
        driven.add(0)
    for j, joint in enumerate(joints[1:], 1):
        bone = joint.owner.bone
        inherits_all = bone.use_inherit_rotation and bone.inherit_scale == "FULL"
        if _is_constrained(joint.owner) or (bone.parent and not inherits_all):
            driven.add(j)
        for constraint in joint.owner.constraints:
            if constraint.type in ("IK", "SPLINE_IK") and constraint.enabled:
                chain = joint.owner.parent_recursive[: constraint.chain_count or None]
                with_tip = constraint.chain_count and getattr(constraint, "use_tail", True)
                driven.update(
                    index[above.name] for above in (chain[: constraint.chain_count - 1] if with_tip else chain)
                )
    return frozenset(driven)
