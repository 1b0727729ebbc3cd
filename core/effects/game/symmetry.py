"""Which joint of a humanoid is which one's mirror image, and how their axes correspond.

A reflection is written as the rotation that it is when every direction is also reversed. That in a plane is the half
turn about the plane's normal.
"""

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from ...anatomy import bone_names, measurements
from ...anatomy.standard_pose import t_pose
from ...clip.kinematics import orientations, positions
from ...clip.motion import Motion
from ...clip.skeleton import Skeleton, joints_of
from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import HORIZONTAL, Array, X, Z, angle_between, length, unit

_SAME_DIRECTION = np.radians(10)
_ON_AN_AXIS = np.radians(2)
_SAME_PLACE = 0.2  # of an offset's length
_AXES_IN_STEP = np.radians(20)  # the median miss of rigs whose two sides have their axes laid out alike
_SIGNED = [np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
_QUARTER_TURNS = quat.from_matrix(np.array([matrix for matrix in _SIGNED if np.linalg.det(matrix) > 0]))


@dataclass(frozen=True, eq=False)
class Symmetry:
    plane: Array  # (4,): the reflection of the world, about the rig's origin
    partners: dict[int, int]  # a joint on the middle is its own. One that only one side has is missing
    axes: dict[int, Array]  # (4,): the reflection from each joint's own axes into its partner's


def reflected(reflection: Array, vectors: Array) -> Array:
    return -quat.rotate(reflection, vectors)


def _plane(motion: Motion, partners: dict[int, int]) -> Array:
    """The one that its rest pose is symmetric about, or else that across the rig's axis which its hips lie along."""
    rest = motion.at_rest()
    left, right = (positions(rest)[0, leg.upper] for leg in motion.skeleton.humanoid("Mirror").legs)
    own = quat.IDENTITY if motion.skeleton.names[0] else rest.rotations[0, 0]
    level = [unit(axis * HORIZONTAL) for axis in quat.to_matrix(own).T if abs(axis @ Z) < np.sqrt(0.5)]
    of_rig = np.append(0.0, max(level, key=lambda axis: abs(axis @ (left - right))))
    of_body = np.append(0.0, unit((left - right) * HORIZONTAL))
    is_turned = abs(of_rig @ of_body) < np.cos(_ON_AN_AXIS) and measurements.rests_standing(motion)
    return of_body if is_turned and _rests_symmetric(motion, of_body, partners) else of_rig


def _by_role(skeleton: Skeleton) -> dict[int, int]:
    roles = skeleton.humanoid("Mirror")
    partners = {joint: joint for joint in skeleton.lineage(roles.top) + skeleton.lineage(roles.hips)}
    for left, right in filter(None, (roles.legs, roles.arms)):
        for ours, theirs in zip([*left.joints, left.toe], [*right.joints, right.toe], strict=True):
            if ours is None or theirs is None:
                continue
            if len(skeleton.lineage(ours)) != len(skeleton.lineage(theirs)):
                raise MotionError(
                    f"'{skeleton.names[ours]}' and '{skeleton.names[theirs]}' hang from different numbers of bones, "
                    "so the sides cannot be swapped. Check them with Correct Rig."
                )
            for a, b in zip(skeleton.lineage(ours), skeleton.lineage(theirs), strict=True):
                partners |= {a: b, b: a}
    return partners


def _rests_symmetric(motion: Motion, plane: Array, partners: dict[int, int]) -> bool:
    roles = motion.skeleton.humanoid("Mirror")
    points = positions(motion.at_rest())[0]
    lines = [(limb.upper, limb.lower) for limb in roles.legs + roles.arms] + [(roles.hips, roles.top)]
    lines += [(limb.lower, limb.end) for limb in roles.legs + roles.arms]
    return all(
        angle_between(reflected(plane, points[b] - points[a]), points[partners[b]] - points[partners[a]])
        < _SAME_DIRECTION
        for a, b in lines
        if a != b
    )


class _Finder:
    def __init__(self, motion: Motion) -> None:
        self.skeleton = skeleton = motion.skeleton
        roles = skeleton.humanoid("Mirror")
        self.partners = _by_role(skeleton)
        self.plane = _plane(motion, self.partners)
        self.inside = set(skeleton.subtree(roles.hips))
        self.rest = orientations(motion.at_rest())[0]
        self.axes = {joint: self._between(self.rest, self.plane, joint) for joint in self.partners}
        self.frames: Array | None = None  # (joints, 4): those in which both sides' axes are laid out alike
        if not (measurements.rests_standing(motion) and _rests_symmetric(motion, self.plane, self.partners)):
            self._from_t_pose(motion)

    def _between(self, world: Array, plane: Array, joint: int) -> Array:
        return quat.relative(world[self.partners[joint]], quat.multiply(plane, world[joint]))

    def _from_t_pose(self, motion: Motion) -> None:
        """The rest pose is some frame of a clip, or no pose at all. The T-pose is only near, so axes are snapped."""
        roles = self.skeleton.humanoid("Mirror")
        loose = {joint for leg in roles.legs for joint in self.skeleton.subtree(leg.end)}
        body = sorted((self.inside | loose) & set(self.partners))
        self.axes |= {joint: self._between(t_pose(motion).rotations, np.append(0.0, X), joint) for joint in body}

        def miss(frames: Array) -> float:
            limbs = joints_of(roles.legs + roles.arms)
            return float(np.median([quat.angle(self._snaps(j, frames), self.axes[j]).min() for j in limbs]))

        frames = min(quat.identity(len(self.skeleton)), self.rest, key=miss)
        if miss(frames) < _AXES_IN_STEP:
            self.frames = frames
            for joint in body:
                self._snap(joint)

    def _snaps(self, joint: int, frames: Array) -> Array:
        """The reflections that take axes to axes, (24, 4)."""
        return quat.relative(frames[self.partners[joint]], quat.multiply(_QUARTER_TURNS, frames[joint]))

    def _snap(self, joint: int) -> None:
        """To the nearest that takes the bone onto its partner."""
        partner = self.partners[joint]
        if self.frames is None or partner < joint:
            return
        snaps = self._snaps(joint, self.frames)
        if partner == joint:
            snaps = snaps[np.abs(snaps[:, 0]) < 1e-3]
        ours, theirs = (
            self.skeleton.rest_translations[self.skeleton.children(j)].sum(axis=0) for j in (joint, partner)
        )
        misses = quat.angle(snaps, self.axes[joint])
        if ours.any() and theirs.any():
            misses += np.pi * (angle_between(reflected(snaps, ours), theirs) > 3 * _SAME_DIRECTION)
        self.axes[joint] = snaps[misses.argmin()]
        self.axes[partner] = quat.inverse(self.axes[joint])

    def _match(self, joint: int, free: list[int]) -> int | None:
        """By its name, or else by its place."""
        skeleton = self.skeleton
        name = skeleton.names[joint]
        if named := [other for other in free if skeleton.names[other] in bone_names.on_other_side(name)]:
            return named[0]
        if joint in free and joint not in self.inside and bone_names.meaning(name).side is None:
            return joint
        offset = skeleton.rest_translations[joint]
        misses = length(reflected(self.axes[skeleton.parents[joint]], offset) - skeleton.rest_translations[free])
        near = [other for other, miss in zip(free, misses, strict=True) if miss <= _SAME_PLACE * length(offset) + 1e-6]
        return min(near, key=lambda other: (round(misses[free.index(other)], 5), other != joint), default=None)

    def pair_the_rest(self) -> None:
        skeleton = self.skeleton
        for joint, parent in enumerate(skeleton.parents):
            if joint in self.partners or parent not in self.partners:
                continue
            free = [other for other in skeleton.children(self.partners[parent]) if other not in self.partners]
            if not free or (partner := self._match(joint, free)) is None:
                continue
            self.partners |= {joint: partner, partner: joint}
            ours, theirs = skeleton.rest_rotations[[joint, partner]]
            self.axes[joint] = quat.relative(theirs, quat.multiply(self.axes[parent], ours))
            self.axes[partner] = quat.inverse(self.axes[joint])
            if joint in self.inside:
                self._snap(joint)


def find(motion: Motion) -> Symmetry:
    finder = _Finder(motion)
    finder.pair_the_rest()
    return Symmetry(finder.plane, finder.partners, finder.axes)
