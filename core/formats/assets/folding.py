"""Between a file's nodes and a Motion's joints.

Joint 0 stands still at the character's origin, and joint j is the rig's node j - 1. A node's usual scale, such as an
armature's 0.01 or a mirrored hand's -1, goes into the offsets below it, so that joints are in metres and unscaled.
"""

from dataclasses import replace

import numpy as np

from ...anatomy import bone_names
from ...clip.motion import Motion, Setup, unit_scales
from ...clip.skeleton import Skeleton
from ...errors import MotionError
from ...maths import quat
from ...maths.rigid import Rigid
from ...maths.vectors import Array, length
from .asset import Asset, Poses, moved
from .played_joints import as_played, on_played_joints
from .rigs import Rig, is_even, unique

_NO_SCALE = 2e-5  # from 1: the rounding of 32-bit floats
_ON_THE_GROUND = 0.15  # of the skeleton's height


def _split(scale: Array) -> tuple[float, Array]:
    """A scale, (3,), as one signed factor, and signs that are a half turn or none."""
    if not is_even(scale):
        return 1.0, np.ones(3)
    factor = float(np.cbrt(scale.prod()))
    return factor, np.sign(scale / factor)


def _turn_of(matrices: Array) -> Array:
    linear = matrices[..., :3, :3]
    return quat.decompose(linear * np.sign(np.linalg.det(linear))[..., None, None])[0]


class Folding:
    def __init__(self, asset: Asset, rig: Rig, rest: Array) -> None:
        """`rest` is each node's matrix in the file's world."""
        self.asset, self.nodes = asset, list(rig.nodes)
        self.to_metres = np.eye(4)  # from the file's world to ours
        self.to_metres[:3, :3] = asset.unit * quat.to_matrix(asset.to_z_up)
        self.rest = self.to_metres @ rest
        holder = self.rest[rig.holder]
        if not is_even(np.linalg.svd(holder[:3, :3], compute_uv=False)):
            raise MotionError(
                f"'{rig.name}' hangs from a node that is scaled unevenly. Apply that scale, and export again."
            )
        self.origin = self._origin(holder[:3, 3])
        self.holder = Rigid(holder[:3, 3] - self.origin, _turn_of(holder))  # in joint 0

        joint_of = {node: joint for joint, node in enumerate(self.nodes, 1)}
        self.parents = (-1, *(joint_of.get(asset.parents[node], 0) for node in self.nodes))
        self.tops = np.array(self.parents[1:]) == 0
        factors, signs = zip(*(_split(asset.pose.scales[node]) for node in self.nodes), strict=True)
        self.usual_scales = np.array(factors)[:, None] * signs
        self.flips = quat.from_matrix(np.array(signs)[:, None] * np.eye(3))
        metres = [float(np.cbrt(np.linalg.det(holder[:3, :3])))]
        for parent, factor in zip(self.parents[1:], factors, strict=True):
            metres.append(metres[parent] * factor)
        self.metres = np.array(metres)[list(self.parents[1:]), None]  # in a unit of each node's offset
        self.skeleton = self._skeleton()

    def _origin(self, holder: Array) -> Array:
        """Under the holder, which may be up at the hips of a character that stands on the world's floor."""
        heights = self.rest[self.nodes, 2, 3]
        near = _ON_THE_GROUND * np.ptp(heights)
        is_above_the_floor = abs(heights.min()) < near < abs(heights.min() - holder[2])
        return np.array([*holder[:2], 0.0 if is_above_the_floor else holder[2]])

    def _tips(self, heads: Array, rotations: Array) -> Array:
        """Exporters mark where a last bone ends by an empty node."""
        asset, tips = self.asset, np.zeros_like(heads)
        leaves = {node: joint for joint, node in enumerate(self.nodes, 1) if joint not in self.parents}
        for node, parent in enumerate(asset.parents):
            if parent in leaves and node not in asset.things and bone_names.is_end_marker(asset.names[node]):
                joint = leaves[parent]
                tip = quat.unrotate(rotations[joint], self.rest[node, :3, 3] - heads[joint])
                tips[joint] = tip if length(tip) < length(np.ptp(heads[1:], axis=0)) else 0
        return tips

    def _skeleton(self) -> Skeleton:
        heads = np.vstack([self.origin, self.rest[self.nodes, :3, 3]])
        rotations = np.vstack([quat.IDENTITY, _turn_of(self.rest[self.nodes])])
        above = [0, *self.parents[1:]]
        translations = quat.unrotate(rotations[above], heads - heads[above])
        translations[0] = self.origin
        names = unique(self.asset.names[node] or f"Node_{node}" for node in self.nodes)
        local = quat.relative(rotations[above], rotations)

        def joints_among(nodes: frozenset[int]) -> frozenset[int]:
            return frozenset(joint for joint, node in enumerate(self.nodes, 1) if node in nodes)

        return Skeleton(
            ("", *names),
            self.parents,
            local,
            translations,
            self._tips(heads, rotations),
            connected=joints_among(self.asset.turning_only),
            fixed_scale=bool(self.asset.turning_only),
            aligned_scale=joints_among(self.asset.aligned_scale),
            spring_bones=joints_among(self.asset.spring_bones),
        )

    def in_joint_0(self, points: Array) -> Array:
        """From the file's world, (points, 3)."""
        return np.asarray(moved(points, self.to_metres) - self.origin)

    def motion(self, poses: Poses, rate: float) -> Motion:
        """From the poses of the rig's nodes, (frames, nodes, n)."""
        frames = len(poses.rotations)
        poses = as_played(poses, self.asset, self.nodes)
        translations = poses.translations * self.metres
        rotations = quat.multiply(poses.rotations, self.flips)
        placed = self.holder @ Rigid(translations[:, self.tops], rotations[:, self.tops])
        translations[:, self.tops], rotations[:, self.tops] = placed.position, placed.rotation
        scales = np.hstack([np.ones((frames, 1, 3)), poses.scales / self.usual_scales])
        scales[:, np.abs(scales - 1).max(axis=(0, 2)) < _NO_SCALE] = 1
        x, y, z = self.origin
        return Motion(
            self.skeleton,
            rate,
            quat.continuous(np.hstack([quat.identity(frames, 1), rotations])),
            np.hstack([np.tile(self.origin, (frames, 1, 1)), translations]),
            unit_scales(*scales.shape[:2]) if (scales == 1).all() else scales,
            Setup(origin=(x, y, z)),
        )

    def poses(self, motion: Motion) -> Poses:
        """The reverse. Whatever joint 0 does goes into its children."""
        real = slice(1, len(self.nodes) + 1)
        translations = motion.translations[:, real] / motion.setup.unit
        rotations = np.array(motion.rotations[:, real])
        joint_0 = Rigid(motion.translations[:, :1] / motion.setup.unit - self.origin, motion.rotations[:, :1])
        placed = self.holder.inverse() @ joint_0 @ Rigid(translations[:, self.tops], rotations[:, self.tops])
        translations[:, self.tops], rotations[:, self.tops] = placed.position, placed.rotation
        rotations = quat.multiply(rotations, quat.inverse(self.flips))
        poses = Poses(translations / self.metres, rotations, motion.scales[:, real] * self.usual_scales)
        return on_played_joints(poses, self.asset, self.nodes)

    def scaled_tops(self, poses: Poses, factor: float) -> Poses:
        """The poses with the top nodes' offsets, which were scaled about the holder, scaled about the origin."""
        shift = (factor - 1) * quat.unrotate(self.holder.rotation, self.holder.position)
        return replace(poses, translations=poses.translations + self.tops[:, None] * shift / self.metres)
