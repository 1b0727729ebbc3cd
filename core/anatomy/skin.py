"""A character's skin as points, and which joint of the body carries each."""

from dataclasses import dataclass

import numpy as np

from ..clip.kinematics import orientations, positions
from ..clip.motion import Motion
from ..clip.skeleton import Roles, ends
from ..maths import quat
from ..maths.vectors import Array, dot, length
from . import measurements
from .standard_pose import t_pose

_ON_THE_BONE = 0.03  # leg lengths from a limb's axis, within which a helper bone belongs to that limb
_AT_THE_JOINT = 0.005  # leg lengths
_FURTHEST = 2.0  # times the stature of the bones, which leaves room for a cartoon's head
_TWIST_SPAN = (-0.05, 0.95)  # of a segment. A bone that starts at its very end belongs to the next


@dataclass(frozen=True, eq=False)
class Skin:
    """An adult at rest, in joint 0's frame. It has all the rig's bones, parents first, which a body may not."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    heads: Array  # (bones, 3)
    points: Array  # (points, 3): spread over the surface by area
    bones: Array  # (points,): the one that each mostly follows
    rigid: Array  # (points,): on an object that hangs from its bone, as a prop or a robot's part does
    meshes: Array  # (points,): the name of the mesh that each lies on


def _by_place(rest: Motion, roles: Roles, heads: Array) -> Array:
    """The joint whose segment each bone starts on, or -1, (bones,). `heads` is (bones, 3)."""
    points = positions(rest)[0]
    leg = measurements.leg_length(rest)
    found = np.full(len(heads), -1)
    first, last = _TWIST_SPAN
    for limb in roles.legs + roles.arms:
        for start, end in ((limb.upper, limb.lower), (limb.lower, limb.end)):
            line = points[end] - points[start]
            share = (heads - points[start]) @ line / max(float(dot(line, line)), 1e-12)
            beside = length(heads - points[start] - share[:, None] * line)
            found[(share > first) & (share < last) & (beside < _ON_THE_BONE * leg)] = start
    for joint in [*ends(roles.legs + roles.arms), *([] if roles.head is None else [roles.head])]:
        found[length(heads - points[joint]) < _AT_THE_JOINT * leg] = joint
    return found


def deforming_joints(rest: Motion, skin: Skin) -> Array:
    """The joint of the body that each bone moves with, (bones,).

    Twist bones and a control rig's deforming bones may hang from anywhere, so their place counts before their parent.
    """
    skeleton = rest.skeleton
    roles = skeleton.humanoid("A body's volume")
    limbs = roles.legs + roles.arms
    leaves = [roles.top, *(joint for limb in limbs for joint in limb.joints)]
    of_body = {skeleton.names[joint]: joint for leaf in leaves for joint in skeleton.lineage(leaf)}
    found = _by_place(rest, roles, skin.heads)
    for bone, (name, parent) in enumerate(zip(skin.names, skin.parents, strict=True)):
        if name in of_body:
            found[bone] = of_body[name]
        elif found[bone] < 0:
            found[bone] = found[parent] if parent >= 0 else roles.hips
    return found


def in_t_pose(rest: Motion, skin: Skin) -> tuple[Array, Array, Array]:
    """The body's points in the T-pose, (points, 3), the joint that carries each, and which are rigid, (points,).

    `rest` has joint 0 at the origin. Points on a root bone or far from their joint are no part of the body.
    """
    skeleton = rest.skeleton
    pose = t_pose(rest)
    joints = deforming_joints(rest, skin)[skin.bones]
    from_joints = skin.points - positions(rest)[0, joints]
    roots = {skeleton.names[joint] for joint in skeleton.lineage(skeleton.humanoid("A body's volume").hips)[:-1]}
    on_root = np.array([name in roots for name in skin.names])[skin.bones]
    kept = ~on_root & (length(from_joints) < _FURTHEST * skeleton.stature)
    rotations = quat.multiply(pose.rotations, quat.inverse(orientations(rest)[0]))
    points = pose.positions[joints] + quat.rotate(rotations[joints], from_joints)
    return points[kept], joints[kept], skin.rigid[kept]
