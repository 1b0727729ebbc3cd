"""Telling what a character holds from its hands and what they wear."""

import numpy as np

from ...clip.collision_shape import Prop
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...maths import quat
from ...maths.vectors import Array, length
from .. import bone_names, measurements
from ..skin import Skin, deforming_joints
from .props import prop_at

_LONGEST_HAND = 0.75  # arm lengths from the wrist, with room for a cartoon's
_ALL_OF_IT = 0.95  # share of a mesh


def _sides(rest: Motion, skin: Skin) -> Array:
    """The hand that each bone moves with, or -1, (bones,). A socket may hang from a forearm, as a shield's does."""
    joints, found = deforming_joints(rest, skin), np.full(len(skin.names), -1)
    is_socket = np.array([bone_names.is_socket(name) for name in skin.names])
    for side, arm in enumerate(rest.skeleton.humanoid("Props").arms):
        stands_for_hand = is_socket | (arm.end in rest.skeleton.virtual)
        found[(joints == arm.end) | ((joints == arm.lower) & stands_for_hand)] = side
    return found


def find_props(rest: Motion, skin: Skin) -> tuple[Prop, ...]:
    """Each mesh that hangs wholly from one bone of a hand, and each part of the skin that a socket carries."""
    arms, sides, found = rest.skeleton.humanoid("Props").arms, _sides(rest, skin)[skin.bones], []
    on_forearm = np.isin(deforming_joints(rest, skin)[skin.bones], [arm.lower for arm in arms])
    is_built_of_parts = on_forearm.any() and skin.rigid[on_forearm].all()  # a robot, whose hands are meshes too
    for name, bone in sorted({*zip(skin.meshes[sides >= 0].tolist(), skin.bones[sides >= 0].tolist(), strict=True)}):
        own = (skin.meshes == name) & (skin.bones == bone)
        side, bone_name = int(sides[own][0]), skin.names[bone]
        wrist = placement(rest, arms[side].end)
        offsets = quat.unrotate(wrist.rotation[0], skin.points[own] - wrist.position[0])
        is_whole, is_rigid = own.sum() > _ALL_OF_IT * (skin.meshes == name).sum(), bool(skin.rigid[own].all())
        sticks_out = length(offsets).max() > _LONGEST_HAND * measurements.limb_length(rest, arms[side])
        may_be_worn = (
            is_built_of_parts or not is_rigid or bone_names.is_worn_on_hand(name) or bone_names.digit(bone_name)
        )
        if bone_names.is_socket(bone_name) or (is_whole and (sticks_out or not may_be_worn)):
            carrier = "" if bone_name == rest.skeleton.names[arms[side].end] else bone_name
            found.append(prop_at(rest, name, side, carrier, offsets, bool(is_whole)))
    return tuple(found)
