"""Forward kinematics."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from . import rotations
from .motion import Motion
from .vectors import Array


@dataclass(frozen=True, eq=False)
class Placement:
    """One joint in the world, over time."""

    position: Array  # (frames, 3)
    rotation: Array  # (frames, 4)
    basis: Array  # (frames, 3, 3): rotation with scale and shear

    def point(self, local: Array) -> Array:
        return np.asarray(self.position + (self.basis @ local[..., None])[..., 0])


def place(motion: Motion, joints: Iterable[int] | None = None) -> dict[int, Placement]:
    """World placements of these joints and their ancestors. Key -1 is the world itself."""
    skeleton, frames = motion.skeleton, len(motion)
    wanted = range(len(skeleton)) if joints is None else sorted({a for j in joints for a in skeleton.lineage(j)})
    world = {-1: Placement(np.zeros((frames, 3)), rotations.identity(frames), np.tile(np.eye(3), (frames, 1, 1)))}
    for joint in wanted:
        parent = world[skeleton.parents[joint]]
        turn = np.ascontiguousarray(motion.rotations[:, joint])
        world[joint] = Placement(
            parent.point(motion.translations[:, joint]),
            rotations.multiply(parent.rotation, turn),
            parent.basis @ (rotations.to_matrix(turn) * motion.scales[:, joint, None]),
        )
    return world


def positions(motion: Motion, joints: Iterable[int] | None = None) -> Array:
    """World positions, (frames, joints, 3)."""
    chosen = list(range(len(motion.skeleton)) if joints is None else joints)
    world = place(motion, chosen)
    return np.stack([world[joint].position for joint in chosen], axis=1)


def orientations(motion: Motion) -> Array:
    """World rotations, (frames, joints, 4)."""
    world = np.array(motion.rotations)
    for joint, parent in enumerate(motion.skeleton.parents):
        if parent >= 0:
            world[:, joint] = rotations.multiply(world[:, parent], world[:, joint])
    return world
