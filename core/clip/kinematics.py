"""Forward kinematics."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .. import interruption
from ..maths import quat
from ..maths.vectors import Array, side_by_side
from .motion import Motion, cached

_SHORT_CLIP = 1500  # frames below which joints are placed together


@dataclass(frozen=True, eq=False)
class Placement:
    """One joint in the world, over time. The arrays are read-only."""

    position: Array  # (frames, 3)
    rotation: Array  # (frames, 4)
    scaled: Array | None = None  # (frames, 3, 3): the basis, where a scale makes it more than the rotation

    def __post_init__(self) -> None:
        self.position.flags.writeable = self.rotation.flags.writeable = False

    @property
    def basis(self) -> Array:
        """(frames, 3, 3): rotation with scale and shear."""
        return quat.to_matrix(self.rotation) if self.scaled is None else self.scaled

    @property
    def squashed(self) -> Array:
        """The basis, (frames, 3, 3), with any squash and stretch but no change of volume."""
        basis = self.basis
        if self.scaled is None:
            return basis
        sizes = np.cbrt(np.linalg.det(basis))[:, None, None]
        return np.where(sizes > 1e-6, basis / np.maximum(sizes, 1e-6), quat.to_matrix(self.rotation))

    def point(self, local: Array) -> Array:
        """From the joint's own frame, (3,) or (frames, 3), to the world, (frames, 3)."""
        if self.scaled is None:
            return np.asarray(self.position + quat.rotate(self.rotation, local))
        return np.asarray(self.position + (self.scaled @ local[..., None])[..., 0])

    def local(self, point: Array) -> Array:
        """The reverse of `point`."""
        if self.scaled is None:
            return quat.unrotate(self.rotation, point - self.position)
        return np.asarray(np.linalg.solve(self.scaled, (point - self.position)[..., None])[..., 0])


@cached
def _placed(motion: Motion) -> dict[int, Placement]:
    """Those that have been asked for so far."""
    return {-1: Placement(np.zeros((len(motion), 3)), quat.identity(len(motion)))}


@cached
def scaled_joints(motion: Motion) -> Array:
    """Which joints have a scale. Importers leave some that differ from 1 by the rounding of a 32-bit float."""
    scales = motion.scales[:1] if motion.scales.strides[0] == 0 else motion.scales
    return np.asarray(np.maximum(scales.max(axis=0) - 1, 1 - scales.min(axis=0)).max(axis=1) > 1e-6)


def _place_together(motion: Motion, joints: list[int], world: dict[int, Placement]) -> None:
    """On a short clip numpy's cost is in the calls, so joints of one depth share them."""
    parents = [world[motion.skeleton.parents[joint]] for joint in joints]
    parent_rotations = np.array([parent.rotation for parent in parents])
    parent_points = np.array([parent.position for parent in parents])
    points = parent_points + quat.rotate(parent_rotations, motion.translations[:, joints].swapaxes(0, 1))
    rotations = quat.multiply(parent_rotations, motion.rotations[:, joints].swapaxes(0, 1))
    world.update(zip(joints, map(Placement, points, rotations), strict=True))


def _place_one(motion: Motion, joint: int, parent: Placement, scaled: bool) -> Placement:
    turn = np.asfortranarray(motion.rotations[:, joint])
    position = parent.point(np.asfortranarray(motion.translations[:, joint]))
    rotation, basis = quat.multiply(parent.rotation, turn), None
    if scaled and joint in motion.skeleton.aligned_scale:
        inherited = (quat.to_matrix(parent.rotation) * parent.basis).sum(axis=1)
        basis = quat.to_matrix(rotation) * (inherited * motion.scales[:, joint])[:, None]
    elif scaled:
        basis = parent.basis @ (quat.to_matrix(turn) * motion.scales[:, joint, None])
    return Placement(position, rotation, basis)


def place(motion: Motion, joints: Iterable[int] | None = None) -> Mapping[int, Placement]:
    """World placements of at least these joints and their ancestors. Key -1 is the world itself."""
    skeleton = motion.skeleton
    world = _placed(motion)
    missing_by_depth = defaultdict[int, set[int]](set)
    for joint in range(len(skeleton)) if joints is None else joints:
        if joint in world:
            continue
        for depth, ancestor in enumerate(skeleton.lineage(joint)):
            if ancestor not in world:
                missing_by_depth[depth].add(ancestor)
    for _, level in sorted(missing_by_depth.items()):
        unscaled = [j for j in level if world[skeleton.parents[j]].scaled is None and not scaled_joints(motion)[j]]
        if len(unscaled) > 1 and len(motion) < _SHORT_CLIP:
            _place_together(motion, unscaled, world)
        for joint in level:
            if joint not in world:
                world[joint] = _place_one(motion, joint, world[skeleton.parents[joint]], scaled=joint not in unscaled)
    return world


def placement(motion: Motion, joint: int) -> Placement:
    interruption.checkpoint()  # all long work comes by here often
    return place(motion, [joint])[joint]


def inherit_placements(old: Motion, new: Motion, *changed: int) -> Motion:
    """The new clip, spared placing again whatever does not hang from the joints that changed."""
    moved = {below for joint in changed for below in old.skeleton.subtree(joint)}
    scaled_joints.share(old, new)
    _placed(new).update({joint: found for joint, found in _placed(old).items() if joint not in moved})
    return new


def clear_placements(motion: Motion) -> None:
    """Free those that are cached."""
    _placed.results.pop(motion, None)


def positions(motion: Motion, joints: Iterable[int] | None = None) -> Array:
    """World positions, (frames, joints, 3)."""
    chosen = list(range(len(motion.skeleton)) if joints is None else joints)
    world = place(motion, chosen)
    return side_by_side([world[joint].position for joint in chosen])


def paths(motion: Motion, joints: Iterable[int]) -> Array:
    """World positions, (joints, frames, 3), to unpack: `hip, knee, ankle = paths(motion, leg.joints)`."""
    return np.moveaxis(positions(motion, joints), 1, 0)


@cached
def rig_size(motion: Motion) -> float:
    """The greatest extent of its bones at rest."""
    return float(np.ptp(positions(motion.at_rest(), motion.skeleton.bones())[0], axis=0).max()) or 1.0


def orientations(motion: Motion) -> Array:
    """World rotations, (frames, joints, 4)."""
    world = np.array(motion.rotations)
    for joint, parent in enumerate(motion.skeleton.parents):
        if parent >= 0:
            world[:, joint] = quat.multiply(world[:, parent], world[:, joint])
    return world
