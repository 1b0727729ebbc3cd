"""Fitting the manikin's shapes to a character's skin.

Only the adult's rest pose counts, so every action, size and build of one character gives the same shapes.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..clip.collision_shape import OUTWARD, CollisionShape, FittedShapes
from ..clip.motion import Motion, Setup
from ..clip.skeleton import Build, joints_of, uppers
from ..maths import boxes, quat
from ..maths.vectors import Array, X, length
from . import body_shapes, measurements, proportions
from .hand.prop_meshes import find_props
from .skin import Skin, in_t_pose
from .standard_pose import t_pose

_TRUNK = -1  # as a segment
_FEWEST_POINTS = 10
_THINNEST = 0.25  # of the manikin's radius: less is a scrap of skin, and not the part
_BULK = (0.03, 0.97)  # quantiles between which a hand or a foot lies
_FOOT_PITCHES = np.radians([-90, -50, -25, -8, 0, 8, 25, 50, 90])
_FOOT_ROLLS = np.radians([-20, 0, 20])
_SLAB_MARGIN = 0.03  # leg lengths, by which the trunk's slabs reach towards each other
# Shares of a segment's length, between which it is measured: where it is thick, and clear of the trunk.
_GIRTH_SPANS = {"thigh": (0.15, 0.6), "shin": (0.1, 0.7), "upper_arm": (0.35, 0.9), "forearm": (0.1, 0.9)}
# What lies further than both from a hand's axis is held in it.
_WIDEST_HAND = 3.0  # of the manikin's radius
_WIDEST_GLOVE = 2.0  # of the forearm's


@dataclass(frozen=True, eq=False)
class _Box:
    """A rounded box in the axes of one of the manikin's shapes, and measured from its centre, in metres."""

    middle: Array  # (3,)
    half: Array  # (3,), without the radius
    radius: float


class _Fit:
    """Each part is measured in the axes of the manikin's shape for it. Masks are (points,)."""

    def __init__(self, rest: Motion, skin: Skin) -> None:
        self.rest = rest
        self.roles = rest.skeleton.humanoid("A body's volume")
        self.pose = t_pose(rest)
        self.leg = measurements.leg_length(rest)
        self.manikin = body_shapes.manikin_shapes(rest)
        self.points, joints, self.rigid = in_t_pose(rest, skin)
        starts = joints_of(self.roles.legs + self.roles.arms) + ([] if self.roles.head is None else [self.roles.head])
        segments = np.full(len(rest.skeleton), _TRUNK)
        for start in sorted(starts):
            segments[rest.skeleton.subtree(start)] = start
        self.segments = segments[joints]

    def frame(self, like: CollisionShape) -> tuple[Array, Array]:
        """Its centre, (3,), and its rotation, (4,), in the T-pose."""
        turn = self.pose.rotations[like.joint]
        centre = self.pose.positions[like.joint] + quat.rotate(turn, self.leg * np.array(like.centre))
        return centre, quat.multiply(turn, np.array(like.turn))

    def local(self, like: CollisionShape, chosen: Array) -> Array:
        centre, turn = self.frame(like)
        return np.asarray((self.points[chosen] - centre) @ quat.to_matrix(turn))

    def without_props(self, like: CollisionShape) -> Array:
        """A limb's own points. Objects that hang from it count only if it has no other skin, as on a robot."""
        own = self.segments == like.joint
        deformed = own & ~self.rigid
        return self.local(like, deformed if deformed.sum() >= _FEWEST_POINTS else own)

    def limb(self, like: CollisionShape) -> _Box | None:
        points = self.without_props(like)
        half_length = self.leg * like.half[0]
        first, last = (2 * np.array(_GIRTH_SPANS[like.name.partition("_")[2]]) - 1) * half_length
        ring = points[(points[:, 0] > first) & (points[:, 0] < last), 1:]
        if len(ring) < _FEWEST_POINTS:
            return None
        middle, half = boxes.around(ring, np.zeros(2))
        return _Box(np.array([0, *middle]), half_length * X, float(half.mean()))

    def hand(self, like: CollisionShape) -> _Box | None:
        points = self.without_props(like)
        forearm = self.limb(self.manikin[like.name.replace("hand", "forearm")])
        widest = max(_WIDEST_HAND * self.leg * like.radius, _WIDEST_GLOVE * forearm.radius if forearm else 0)
        points = points[length(points * [0, 1, 1]) < widest]
        if len(points) < _FEWEST_POINTS:
            return None
        low, high = np.quantile(points, _BULK, axis=0)
        half = (high - low) / 2
        radius = float(np.sqrt(half[1] * half[2]))  # a hand is flat, and this keeps the area of its cross-section
        return _Box((low + high) / 2, max(half[0] - radius, 0) * X, radius)

    def foot(self, like: CollisionShape) -> _Box | None:
        points = self.without_props(like)
        if len(points) < _FEWEST_POINTS:
            return None
        low, high = np.quantile(points, _BULK, axis=0)
        half = (high - low) / 2
        return _Box((low + high) / 2, half - half.min(), float(half.min()))

    def underside(self, like: CollisionShape) -> tuple[float, ...]:
        """The points of a foot that touch a floor first, however it is tipped."""
        centre, turn = self.frame(like)
        points = centre + quat.rotate(turn, self.without_props(like)) - self.pose.positions[like.joint]
        pitch, roll = (own.ravel() for own in np.meshgrid(_FOOT_PITCHES, _FOOT_ROLLS))
        downs = np.column_stack([np.sin(roll), np.cos(roll) * np.sin(pitch), -np.cos(roll) * np.cos(pitch)])
        lowest = points[np.unique(np.argmax(points @ downs.T, axis=0))]
        return tuple((quat.unrotate(self.pose.rotations[like.joint], lowest) / self.leg).round(5).ravel().tolist())

    def collar_height(self, like: CollisionShape) -> float:
        collar = self.pose.positions[uppers(self.roles.arms) or [self.roles.chest], 2].min()
        return float(collar - self.frame(like)[0][2])

    def outline(self, head: CollisionShape) -> tuple[float, ...]:
        """With the visor, the crest or the brim that the box leaves out."""
        points = self.local(head, self.segments == head.joint)
        points[:, 2] = np.maximum(points[:, 2], self.collar_height(head))
        return tuple(((points @ OUTWARD.T).max(axis=0) / self.leg).round(3).tolist())

    def head(self, like: CollisionShape) -> _Box | None:
        lowest = self.collar_height(like)
        points = self.local(like, self.segments == like.joint)
        above_collar = points[points[:, 2] > lowest]  # hair may hang lower
        if len(above_collar) < _FEWEST_POINTS:
            return None
        points[:, 2] = np.maximum(points[:, 2], lowest)
        middle, half = boxes.around(points, np.median(above_collar, axis=0))
        radius = boxes.corner_radius(points - middle, half)
        return _Box(middle, half - radius, radius)

    def trunk(self, like: CollisionShape) -> _Box | None:
        """Only its cross-section changes. The hips' flanks often follow the thighs."""
        thighs = uppers(self.roles.legs) if like.name == "pelvis" else []
        points = self.local(like, np.isin(self.segments, [_TRUNK, *thighs]))
        ring = points[np.abs(points[:, 2]) < self.leg * (like.half[2] + _SLAB_MARGIN), :2]
        if len(ring) < _FEWEST_POINTS:
            return None
        middle, half = boxes.around(ring, np.zeros(2))
        half_height = self.leg * (like.half[2] + like.radius)
        radius = min(boxes.corner_radius(ring - middle, half), half_height)
        return _Box(np.array([*middle, 0]), np.array([*half, half_height]) - radius, radius)

    def shape(self, like: CollisionShape) -> CollisionShape | None:
        """None for a part without skin."""
        by_kind = dict.fromkeys(body_shapes.TRUNK, self.trunk) | {
            "head": self.head,
            "hand": self.hand,
            "foot": self.foot,
        }
        box = by_kind.get(like.name.rpartition("_")[2], self.limb)(like)
        if box is None or box.radius + box.half.min() < _THINNEST * self.leg * like.radius:
            return None
        centre, turn = self.frame(like)
        centre = centre + quat.rotate(turn, box.middle)
        shape = body_shapes.in_t_pose(self.rest, like.name, like.joint, centre, turn, box.half, box.radius)
        if like.name == "head":
            return replace(shape, outline=self.outline(shape))
        return replace(shape, underside=self.underside(like)) if like.name.endswith("foot") else shape


def _adult_at_rest(motion: Motion) -> Motion:
    """In joint 0's frame, and with nothing that was measured on the action."""
    skeleton = motion.skeleton
    rotations = np.vstack([quat.IDENTITY, skeleton.rest_rotations[1:]])
    translations = np.vstack([np.zeros(3), skeleton.rest_translations[1:]])
    unplaced = replace(skeleton, rest_rotations=rotations, rest_translations=translations, fitted_shapes=None)
    rest = proportions.reshaped(replace(motion, skeleton=unplaced, setup=Setup()).at_rest(), Build())
    return replace(rest, skeleton=replace(rest.skeleton, stature=measurements.stature(rest)))


def fitted(motion: Motion, skin: Skin) -> FittedShapes | None:
    """The shapes of the parts that have skin. None if no part has, or if the rest pose is no standing humanoid."""
    if not measurements.rests_standing(motion):
        return None
    rest = _adult_at_rest(motion)
    fit = _Fit(rest, skin)
    shapes, props = tuple(filter(None, map(fit.shape, fit.manikin.values()))), find_props(rest, skin)
    return FittedShapes(shapes, props) if shapes or props else None
