"""A character as one skinned mesh on a clip's skeleton, in metres with Z up."""

from dataclasses import dataclass

import numpy as np

from ..anatomy.hand.props import props_of
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..formats.assets import rest_pose
from ..formats.assets.character import Character
from ..maths import quat
from ..maths.vectors import Array, X, length

_INFLUENCES = 4  # as many as three.js takes
_SHORTEST_BONE = 0.005  # statures
_THICKEST_BONE = 0.022
# An octahedron along X, as Blender draws a bone.
_CORNERS = np.array([[0, 0, 0], [0.2, 1, 0], [0.2, 0, 1], [0.2, -1, 0], [0.2, 0, -1], [1, 0, 0]])
_FACES = np.array([[0, 2, 1], [0, 3, 2], [0, 4, 3], [0, 1, 4], [5, 1, 2], [5, 2, 3], [5, 3, 4], [5, 4, 1]])


@dataclass(frozen=True, eq=False)
class Part:
    vertices: Array  # (vertices, 3), in the bind pose
    triangles: Array  # (triangles, 3)
    joints: Array  # (vertices, 4)
    weights: Array  # (vertices, 4)
    is_prop: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    bind_pose: Motion  # of one frame
    parts: list[Part]


def _rigid(joint: int, count: int) -> tuple[Array, Array]:
    return np.full((count, _INFLUENCES), joint), np.tile(np.eye(_INFLUENCES)[0], (count, 1))


def of_bones(motion: Motion) -> Figure:
    """For a clip without a skin."""
    pose, skeleton = motion.take(slice(0, 1)), motion.skeleton
    heads, parts = positions(pose)[0], []
    above_body = skeleton.lineage(skeleton.roles.hips)[:-1] if skeleton.roles else [0]
    ends = [(parent, heads[joint]) for joint, parent in enumerate(skeleton.parents) if parent >= 0]
    leaves = set(range(len(skeleton))) - set(skeleton.parents)
    ends += [(joint, placement(pose, joint).point(skeleton.tips[joint])[0]) for joint in sorted(leaves)]
    for joint, tail in ends:
        long = float(length(tail - heads[joint]))
        if joint not in above_body and long > _SHORTEST_BONE * skeleton.stature:
            thick = min(long / 5, _THICKEST_BONE * skeleton.stature)
            corners = quat.rotate(quat.between(X, tail - heads[joint]), _CORNERS * [long, thick, thick])
            parts.append(Part(heads[joint] + corners, _FACES, *_rigid(joint, len(corners))))
    return Figure(pose, parts)


def of_character(character: Character) -> Figure:
    """Its meshes, without the props that it does not hold."""
    asset, motion = character.asset, character.standard
    is_held = {prop.name: prop.is_held for prop in props_of(motion)}
    above = [rest_pose.parent_joint(asset, character.rig, node) for node in range(len(asset.names))]
    joint_of = np.array([0 if node is None else character.rig.nodes.index(node) + 1 for node in above])
    pose, parts = motion.at_rest(), []
    for mesh in character.meshes:
        name = asset.names[mesh.node]
        if mesh.is_compressed or not len(mesh.triangles) or not is_held.get(name, True):
            continue
        points = motion.setup.unit * character.folding.in_joint_0(rest_pose.vertices_at_rest(mesh, character.rest))
        joints, weights = _rigid(joint_of[mesh.node], len(points))
        if mesh.binding:
            strongest = np.argsort(-mesh.weights, axis=1)[:, :_INFLUENCES]
            count = strongest.shape[1]
            joints[:, :count] = joint_of[np.array(mesh.binding.joints)[np.take_along_axis(mesh.joints, strongest, 1)]]
            weights[:, :count] = np.take_along_axis(mesh.weights, strongest, 1)
        parts.append(Part(points + positions(pose, [0])[0], mesh.triangles, joints, weights, name in is_held))
    return Figure(pose, parts) if parts else of_bones(motion)
