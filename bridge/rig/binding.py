"""How a rig's channels map to the core's joints, and back.

A joint's local transform is  T(offset + to_offset · location) · R(turn · rotation) · S(stretch · scale).
For a bone, offset and turn are its rest transform. For the object, which is joint 0, they are its parent
and delta transforms. The object's overall scale (Mixamo's 0.01) is folded into the bones' offsets.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object, PoseBone

from ...core.maths import euler, quat
from ...core.maths.vectors import Array
from ..data import current
from ..data.tracks import track_of

_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
_UNEVEN_SCALE = 1e-4  # of the largest axis: a parent whose axes differ by more shears the rig


def rotation_property(owner: Object | PoseBone) -> str:
    """The one that an object or pose bone goes by."""
    by_mode = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return by_mode.get(owner.rotation_mode, "rotation_euler")


@dataclass(frozen=True, eq=False)
class Joint:
    owner: Any  # the object or pose bone
    offset: Array  # (3,)
    to_offset: Array  # (3, 3); zero for a connected bone, which ignores its location
    turn: Array  # (4,)
    stretch: Array  # (3,)

    @property
    def name(self) -> str:
        return "" if isinstance(self.owner, Object) else str(self.owner.name)

    @property
    def properties(self) -> tuple[str, str, str]:
        return "location", rotation_property(self.owner), "scale"

    def path(self, name: str) -> str:
        return str(self.owner.path_from_id(name))

    def to_local(self, location: Array, rotation: Array, scale: Array) -> tuple[Array, Array, Array]:
        """Translations, quaternions and scales from the channels' values. Each is (frames, components)."""
        translations = self.offset + location @ self.to_offset.T
        rotations = quat.multiply(self.turn, self._as_quaternions(rotation))
        return translations, quat.continuous(rotations), scale * self.stretch

    def _as_quaternions(self, rotation: Array) -> Array:
        mode = self.owner.rotation_mode
        if mode == "QUATERNION":
            return quat.normalized(rotation)
        if mode == "AXIS_ANGLE":
            return euler.axis_angle_to_quaternion(rotation)
        return euler.to_quaternion(rotation, mode)

    def location(self, translations: Array) -> Array:
        return np.asarray((translations - self.offset) @ np.linalg.pinv(self.to_offset).T)

    def rotation(self, local: Array, near: Array) -> Array:
        """Continuous channel values in the owner's rotation mode, starting close to `near`."""
        rotations = quat.continuous(quat.relative(self.turn, local))
        mode = self.owner.rotation_mode
        if mode == "QUATERNION":
            return rotations if rotations[0] @ near >= 0 else -rotations
        if mode == "AXIS_ANGLE":
            return euler.axis_angle_from_quaternions(rotations)
        return euler.from_quaternions(rotations, mode, near[-3:])


def parent_frame(obj: Object) -> Array:
    """The space that the object's own transform is given in, (4, 4)."""
    if obj.parent is None:
        return np.eye(4)
    if obj.parent_type == "OBJECT":
        return np.array(obj.parent.matrix_world @ obj.matrix_parent_inverse)
    return np.array(obj.matrix_world @ obj.matrix_basis.inverted_safe())


def object_joint(obj: Object, overall_scale: float = 1.0, in_world: bool = True) -> Joint:
    """If it is not `in_world`, it is in its parent's space."""
    frame = parent_frame(obj) if in_world else np.eye(4)
    turn, stretch = quat.decompose(frame[:3, :3])
    if obj.rotation_mode == "QUATERNION":
        turn = quat.multiply(turn, quat.normalized(np.array(obj.delta_rotation_quaternion)))
    elif obj.rotation_mode != "AXIS_ANGLE":
        turn = quat.multiply(turn, euler.to_quaternion(np.array(obj.delta_rotation_euler), obj.rotation_mode))
    offset = frame[:3, :3] @ np.array(obj.delta_location) + frame[:3, 3]
    return Joint(obj, offset, frame[:3, :3], turn, stretch * np.array(obj.delta_scale) / overall_scale)


def ordered_bones(rig: Object) -> list[Any]:
    """Pose bones, parents first."""
    roots = [bone for bone in current.bones(rig) if bone.parent is None]
    waiting = roots[::-1]  # a stack, so the first goes on last
    ordered = []
    while waiting:
        bone = waiting.pop()
        ordered.append(current.pose_bones(rig)[bone.name])
        waiting += list(bone.children)[::-1]
    return ordered


def bone_joint(pose_bone: Any, overall_scale: float) -> Joint:
    bone = pose_bone.bone
    rest = bone.parent.matrix_local.inverted_safe() @ bone.matrix_local if bone.parent else bone.matrix_local
    axes = np.array(rest.to_3x3()) if bone.use_local_location else np.eye(3)
    offset = overall_scale * np.array(rest.translation)
    to_offset = np.zeros((3, 3)) if bone.use_connect else overall_scale * axes
    turn = quat.normalized(np.array(rest.to_quaternion()))
    return Joint(pose_bone, offset, to_offset, turn, np.ones(3))


def bind(rig: Object, overall_scale: float) -> list[Joint]:
    return [object_joint(rig, overall_scale), *(bone_joint(bone, overall_scale) for bone in ordered_bones(rig))]


def _is_constrained(owner: Object | PoseBone) -> bool:
    return any(constraint.enabled and constraint.is_valid for constraint in owner.constraints)


def _has_keyed_delta(rig: Object) -> bool:
    track = track_of(rig.animation_data)
    return bool(track and any(track.find_curve(path, index) for path in _DELTAS for index in range(4)))


def has_moving_parent(rig: Object) -> bool:
    above = rig.parent
    while above:
        animation = above.animation_data
        if _is_constrained(above) or (animation and (animation.action or animation.drivers or animation.nla_tracks)):
            return True
        above = above.parent
    return False


def is_carried(rig: Object) -> bool:
    """Whether something other than the keys of its own transform moves the rig's object."""
    return _has_keyed_delta(rig) or has_moving_parent(rig) or _is_constrained(rig)


def _has_uneven_parent(rig: Object) -> bool:
    _, stretch = quat.decompose(parent_frame(rig)[:3, :3])
    return bool(np.ptp(stretch) > _UNEVEN_SCALE * abs(stretch).max())


def _joints_with_drivers(rig: Object, joints: list[Joint]) -> set[int]:
    drivers = rig.animation_data.drivers if rig.animation_data else ()
    paths = {curve.data_path for curve in drivers if not curve.mute}
    if not paths:
        return set()
    return {j for j, joint in enumerate(joints) if any(joint.path(name) in paths for name in joint.properties)}


def ancestors_in_ik_chains(pose_bone: Any) -> list[PoseBone]:
    """The bones above this one that its IK constraints turn."""
    found = []
    for constraint in pose_bone.constraints:
        if constraint.type not in ("IK", "SPLINE_IK") or not constraint.enabled:
            continue
        ancestors = pose_bone.parent_recursive
        if constraint.chain_count == 0:  # up to the root
            found += ancestors
        elif getattr(constraint, "use_tail", True):  # the bone itself counts as a link
            found += ancestors[: constraint.chain_count - 1]
        else:
            found += ancestors[: constraint.chain_count]
    return found


def driven_joints(rig: Object, joints: list[Joint]) -> frozenset[int]:
    """Joints whose channels do not tell where they are."""
    index = {joint.name: j for j, joint in enumerate(joints)}
    driven = _joints_with_drivers(rig, joints)
    if is_carried(rig) or _has_uneven_parent(rig):
        driven.add(0)
    for j, joint in enumerate(joints[1:], 1):
        bone = joint.owner.bone
        inherits_all = bone.use_inherit_rotation and bone.inherit_scale == "FULL"
        if _is_constrained(joint.owner) or (bone.parent and not inherits_all):
            driven.add(j)
        for above in ancestors_in_ik_chains(joint.owner):
            driven.add(index[above.name])
    return frozenset(driven)


def follows_its_keys(rig: Object, joint: Joint) -> bool:
    """Whether a driven bone still turns as it is keyed: it only has limits, or inherits scale in another way."""
    bone = joint.owner
    if not joint.name or not bone.bone.use_inherit_rotation or _joints_with_drivers(rig, [joint]):
        return False
    in_ik_chain = any(bone in ancestors_in_ik_chains(below) for below in bone.children_recursive)
    return not in_ik_chain and all(own.type.startswith("LIMIT_") for own in bone.constraints if own.enabled)
