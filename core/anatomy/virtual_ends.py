"""Feet and hands for limbs of two bones, which end at the second one's tip.

A virtual joint follows all real ones and belongs to no file or armature. Whatever writes a clip leaves it out.
"""

from dataclasses import replace

import numpy as np

from ..clip.kinematics import placement, positions
from ..clip.motion import Motion, unit_scales
from ..clip.skeleton import Skeleton
from ..maths import quat
from ..maths.vectors import Array, Z, angle_between, cross, length, unit
from .limbs_by_name import Stump

_LOWER_TO_UPPER = (0.4, 2.2)  # a believable ratio of the two bones. The lower one may include a hand or a boot
_MOST_BEND_AT_REST = np.radians(75)  # a tip further aside shows an importer's axes, and not the bone
_AROUND_THE_BONE = 0.7  # lengths of the upper bone, within which skin may be the lower one's
_MOST_VERTICES = 20_000
_UPRIGHT_SHIN = np.radians(40)
# A shin's tilt, and how much of it the ankle takes back. A standing foot is level, and a lifted one goes with the shin.
_ANKLE_BY_TILT = np.radians([(0, 0), (35, 35), (120, 0)])


def _distances(points: Array, start: Array, end: Array) -> Array:
    """From points, (points, 3), to a line between two others, (points,)."""
    line = end - start
    share = np.clip((points - start) @ line / max(float(line @ line), 1e-18), 0, 1)
    return length(points - start - share[:, None] * line)


class _RestPose:
    """Points and directions are in the world."""

    def __init__(self, motion: Motion, stumps: list[Stump], skin: Array | None) -> None:
        self.rest = motion.at_rest()
        self.joints = positions(self.rest)[0]
        self.stumps = stumps
        self.skin = None
        if skin is not None:
            self.skin = placement(self.rest, 0).point(skin[:: 1 + len(skin) // _MOST_VERTICES])

    def upper_bone(self, stump: Stump) -> Array:
        return np.asarray(self.joints[stump.lower] - self.joints[stump.upper])

    def stated_bone(self, stump: Stump) -> Array:
        """The lower bone as the rig has it, or zero if that cannot be right."""
        tip = self.rest.skeleton.tips[stump.lower]
        bone = placement(self.rest, stump.lower).point(tip)[0] - self.joints[stump.lower]
        return np.asarray(bone if angle_between(bone, self.upper_bone(stump)) < _MOST_BEND_AT_REST else np.zeros(3))

    def direction(self, stump: Stump) -> Array:
        stated = self.stated_bone(stump)
        return unit(stated if stated.any() else self.upper_bone(stump))

    def longest_line(self, stump: Stump) -> tuple[Array, Array]:
        start = self.joints[stump.lower]
        return start, start + _LOWER_TO_UPPER[1] * length(self.upper_bone(stump)) * self.direction(stump)

    def length_in_skin(self, stump: Stump) -> float:
        """How far the skin reaches that is nearer to this bone than to the other limbs."""
        if self.skin is None:
            return 0.0
        own = _distances(self.skin, *self.longest_line(stump))
        is_own = own < _AROUND_THE_BONE * length(self.upper_bone(stump))
        # An arm may hang beside a leg.
        others = [self.longest_line(other) for other in self.stumps if other != stump]
        for joint, parent in enumerate(self.rest.skeleton.parents):
            if not stump.is_leg and parent >= 0 and joint != stump.lower:
                others.append((self.joints[parent], self.joints[joint]))
        nearby = self.skin[is_own]
        nearest_other = np.min([_distances(nearby, *line) for line in others], axis=0)
        along = (nearby - self.joints[stump.lower]) @ self.direction(stump)
        return float(along[own[is_own] <= nearest_other].max(initial=0))

    def length_to_floor(self, stump: Stump) -> float:
        direction = self.direction(stump)
        if not stump.is_leg or angle_between(direction, -Z) > _UPRIGHT_SHIN:
            return 0.0
        return float((self.joints[stump.lower, 2] - self.rest.setup.origin[2]) / -direction[2])

    def lower_length(self, stump: Stump) -> float:
        """Importers guess the length of a last bone, so the skin counts first."""
        upper = float(length(self.upper_bone(stump)))
        shortest, longest = _LOWER_TO_UPPER
        guesses = self.length_in_skin(stump), float(length(self.stated_bone(stump))), self.length_to_floor(stump)
        return next((guess for guess in guesses if shortest * upper < guess < longest * upper), upper)

    def offset(self, stump: Stump) -> Array:
        """Of the tip, in the lower bone's frame. The shorter side counts for both, since a hand may hold something."""
        reach = min(self.lower_length(other) for other in self.stumps if other.is_leg == stump.is_leg)
        tip = self.joints[stump.lower] + reach * self.direction(stump)
        return np.asarray(placement(self.rest, stump.lower).local(tip[None])[0])


def added(motion: Motion, stumps: list[Stump], skin: Array | None) -> Motion:
    """With a joint at the tip of each stump. `skin` is the mesh at rest in joint 0's frame, (vertices, 3)."""
    if not stumps:
        return motion
    old = motion.skeleton
    pose = _RestPose(motion, stumps, skin)
    virtual = frozenset(range(len(old), len(old) + len(stumps)))
    skeleton = replace(
        old,
        names=(*old.names, *(f"{old.names[stump.lower]} (tip)" for stump in stumps)),
        parents=(*old.parents, *(stump.lower for stump in stumps)),
        rest_rotations=np.vstack([old.rest_rotations, quat.identity(len(stumps))]),
        rest_translations=np.vstack([old.rest_translations, [pose.offset(stump) for stump in stumps]]),
        tips=np.vstack([old.tips, np.zeros((len(stumps), 3))]),
        connected=old.connected | virtual,
        virtual=virtual,
    )
    return on_skeleton(motion, skeleton)


def on_skeleton(motion: Motion, skeleton: Skeleton) -> Motion:
    """The clip's real joints on this skeleton, whose virtual ones are at rest."""
    real = skeleton.real_count
    if len(motion.skeleton) == len(skeleton) == real:
        return replace(motion, skeleton=skeleton)

    def filled(values: Array, at_rest: Array) -> Array:
        result = np.empty((len(motion), *at_rest.shape), order="F")
        result[:, :real] = values[:, :real]
        result[:, real:] = at_rest[real:]
        return result

    is_scaled = (motion.scales != 1).any()
    return replace(
        motion,
        skeleton=skeleton,
        rotations=filled(motion.rotations, skeleton.rest_rotations),
        translations=filled(motion.translations, skeleton.rest_translations),
        scales=filled(motion.scales, np.ones((len(skeleton), 3)))
        if is_scaled
        else unit_scales(len(motion), len(skeleton)),
    )


def removed(motion: Motion) -> Motion:
    """Only the real joints. If that leaves a limb without its end, there are no roles either."""
    old = motion.skeleton
    if not old.virtual:
        return motion
    real = old.real_count
    skeleton = replace(
        old,
        names=old.names[:real],
        parents=old.parents[:real],
        rest_rotations=old.rest_rotations[:real],
        rest_translations=old.rest_translations[:real],
        tips=old.tips[:real],
        roles=None,
        connected=old.connected - old.virtual,
        fitted_shapes=None,
        virtual=frozenset(),
    )
    return on_skeleton(motion, skeleton)


def with_level_feet(motion: Motion) -> Motion:
    """Virtual feet turned as an ankle would keep them. It is their turn that a body with real feet copies."""
    skeleton = motion.skeleton
    legs = [leg for leg in skeleton.roles.legs if leg.end in skeleton.virtual] if skeleton.roles else []
    if not legs:
        return motion
    rotations = np.array(motion.rotations)
    for leg in legs:
        up_the_shin = -unit(skeleton.rest_translations[leg.end])
        up_at_rest = quat.unrotate(placement(motion.at_rest(), leg.lower).rotation[0], Z)
        sole_up = up_at_rest if angle_between(up_at_rest, up_the_shin) < _UPRIGHT_SHIN else up_the_shin
        vertical = quat.unrotate(placement(motion, leg.lower).rotation, Z)
        ankle = np.interp(angle_between(sole_up, vertical), *_ANKLE_BY_TILT.T)
        rotations[:, leg.end] = quat.about(unit(cross(sole_up, vertical)), ankle)
    return replace(motion, rotations=rotations)
