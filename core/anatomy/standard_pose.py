"""One standard pose for every humanoid, whatever its rest pose and bone rolls.

It is a T-pose on the floor at the origin: facing -Y, left along +X, palms down.
A joint's world rotation times the inverse of its T-pose rotation means the same on every rig.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..clip.kinematics import Placement, orientations, paths, placement, positions
from ..clip.motion import Motion, cached
from ..clip.skeleton import Limb, Roles, Skeleton, ends, uppers
from ..maths import quat
from ..maths.vectors import Array, X, Y, Z, angle_between, cross, length, snap_to_axis, unit
from . import measurements

FORWARD = -Y

_SPLAYED_LEG = np.radians(15)
_WIDEST_CARRYING_ANGLE = np.radians(20)  # by which a straight human forearm points outwards
_SIDEWAYS = np.radians(25)
_USUAL_BEND = 0.05  # sine of the bend that decides a straight limb's hinge
_ANKLE_RANGE = (0.03, 0.16)  # leg lengths above the floor

# Degrees within which a direction is taken for one of the rig's or the bone's own axes.
_UP_SNAP = 20
_ALONG_AN_AXIS = np.radians(5)
_TRUNK_SNAP = 40
_HINGE_SNAP = 45
_END_SNAP = 50


@dataclass(frozen=True, eq=False)
class TPose:
    rotations: Array  # (joints, 4), world
    positions: Array  # (joints, 3), world
    scales: Array  # (joints,): each joint's accumulated scale

    def local(self, joint: int, points: Array) -> Array:
        """Points of the T-pose, (..., 3), in that joint's own frame."""
        offsets = quat.unrotate(self.rotations[joint], points - self.positions[joint])
        return np.asarray(offsets / self.scales[joint])


def limb_axes(roles: Roles) -> list[tuple[Limb, Array, Array]]:
    """Each limb with its direction in the T-pose and the axis that its knee or elbow bends about."""
    arms = [(arm, side * X, -side * Z) for arm, side in zip(roles.arms, (1, -1), strict=False)]
    return [(leg, -Z, X) for leg in roles.legs] + arms


def _has_offset_pivot(upper: Array, lower: Array) -> bool:
    """Whether a straight arm only seems bent, since its shoulder lies beside it, as on a body of blocks.

    The forearm then lies along an axis, and the bend is sideways, which no elbow's is.
    """
    is_sideways = abs(unit(cross(upper, lower)) @ FORWARD) > np.cos(_SIDEWAYS)
    is_along_an_axis = np.abs(unit(lower)).max() > np.cos(_ALONG_AN_AXIS)
    return bool(is_sideways and is_along_an_axis and angle_between(upper, lower) > _WIDEST_CARRYING_ANGLE)


def _from_rest(rest: Motion) -> dict[int, Array]:
    """The T-pose's world rotation, (4,), of each joint that a standing rest pose decides."""
    roles, points = rest.skeleton.humanoid("A standard pose"), positions(rest)[0]
    up = snap_to_axis((points[uppers(roles.legs)] - points[ends(roles.legs)]).sum(axis=0), _UP_SNAP)
    left = points[roles.legs[0].upper] - points[roles.legs[1].upper]
    facing = quat.aligning(up, left, Z, X)
    points = quat.rotate(facing, points)
    world = quat.multiply(facing, orientations(rest)[0])
    fixed = {joint: world[joint] for joint in rest.skeleton.lineage(roles.hips)}
    for limb, along, _ in limb_axes(roles):
        top, middle, bottom = points[limb.joints]
        is_offset = limb in roles.arms and _has_offset_pivot(middle - top, bottom - middle)
        upper = quat.between(bottom - middle if is_offset else middle - top, along)
        straightening = quat.between(quat.rotate(upper, bottom - middle), along)
        lower = quat.multiply(straightening, upper)
        # Feet are modelled flat, unless the whole leg is splayed and took the foot with it.
        splayed = angle_between(bottom - top, along) > _SPLAYED_LEG
        end = lower if splayed or limb in roles.arms else quat.IDENTITY
        for joint, swing in zip(limb.joints, (upper, lower, end), strict=True):
            fixed[joint] = quat.multiply(swing, world[joint])
    return fixed


def _rests_along_axes(clip: Motion, roles: Roles) -> bool:
    rest = positions(clip.at_rest())[0]
    segments = np.array([np.diff(rest[limb.joints], axis=0) for limb in roles.legs + roles.arms])
    return bool(np.abs(unit(segments)).max(axis=-1).min() > np.cos(_ALONG_AN_AXIS))


def _from_movement(clip: Motion, roles: Roles) -> dict[int, Array]:
    """For rest poses that are no standing pose. Such rigs lay bones along axes, so snapping removes the acting."""
    skeleton = clip.skeleton
    points = positions(clip)
    world = orientations(clip)
    # Importers roll and aim bones their own way. Where the limbs rest along the world's axes, those are snapped to.
    axes = orientations(clip.at_rest())[0] if _rests_along_axes(clip, roles) else quat.identity(len(skeleton))

    def local_axis(joint: int, direction: Array, snap: float = 0, frames: slice | Array = slice(None)) -> Array:
        """Where a world direction, (frames, 3), lies on average in the joint's own frame."""
        usual = quat.unrotate(world[:, joint], direction)[frames].mean(axis=0)
        return quat.unrotate(axes[joint], snap_to_axis(quat.rotate(axes[joint], usual), snap))

    up = unit(points[:, roles.top] - points[:, uppers(roles.legs)].mean(axis=1))
    across = [points[:, pair[0].upper] - points[:, pair[1].upper] for pair in (roles.legs, roles.arms) if pair]
    left = unit(np.sum(across, axis=0))
    fixed = {}
    for joint in [roles.hips, skeleton.fork(roles.legs), *skeleton.between(roles.hips, roles.top)]:
        fixed[joint] = quat.aligning(local_axis(joint, up, _TRUNK_SNAP), local_axis(joint, left, _TRUNK_SNAP), Z, X)
    for limb, along, hinge in limb_axes(roles):
        upper = unit(points[:, limb.lower] - points[:, limb.upper])
        lower = unit(points[:, limb.end] - points[:, limb.lower])
        usual_hinge = left if limb in roles.legs else -left
        bend = cross(upper, lower) + _USUAL_BEND * usual_hinge
        for joint, line, snap in ((limb.upper, upper, 0), (limb.lower, lower, 0), (limb.end, lower, _END_SNAP)):
            own_hinge = local_axis(joint, bend, _HINGE_SNAP)
            fixed[joint] = quat.aligning(local_axis(joint, line, snap), own_hinge, along, hinge)
    for leg in roles.legs:
        ankle, toe = np.moveaxis(measurements.foot_points(clip, leg), 1, 0)
        height = ankle[:, 2] + toe[:, 2]
        flat = height <= np.percentile(height, 25)
        for joint in [leg.end] if leg.toe is None else [leg.end, leg.toe]:
            own_up = local_axis(joint, Z, frames=flat)
            own_forward = local_axis(joint, toe - ankle, frames=flat)
            fixed[joint] = quat.aligning(own_up, own_forward, Z, FORWARD)
    return fixed


def _size(placed: Placement) -> float:
    """The even scale that gives a joint the volume it has in its first frame."""
    if placed.scaled is None:
        return 1.0
    return float(abs(np.linalg.det(placed.scaled[0])) ** (1 / 3)) or 1.0


def _completed(skeleton: Skeleton, fixed: dict[int, Array], usual: Array) -> tuple[Array, Array]:
    """World and local rotations, (joints, 4), from the world's of some joints and the usual local ones of the rest."""
    local, world = np.array(usual), np.array(usual)
    for joint, parent in enumerate(skeleton.parents):
        above = world[parent] if parent >= 0 else quat.IDENTITY
        world[joint] = fixed[joint] if joint in fixed else quat.multiply(above, local[joint])
        local[joint] = quat.relative(above, world[joint])
    return world, local


@lru_cache(maxsize=4)
def _of_rest_pose(skeleton: Skeleton) -> tuple[Array, Array]:
    return _completed(skeleton, _from_rest(Motion.at_rest_of(skeleton)), skeleton.rest_rotations)


@cached
def t_pose(motion: Motion) -> TPose:
    skeleton = motion.skeleton
    roles = skeleton.humanoid("A standard pose")
    clip = motion.performance(at_most=measurements.SURVEYED)
    if measurements.rests_standing(motion):
        world, local = _of_rest_pose(skeleton)
    else:
        world, local = _completed(skeleton, _from_movement(clip, roles), quat.mean(clip.rotations))

    translations = clip.usual_translations()
    scales = np.abs(np.median(clip.scales, axis=0))
    posed = replace(clip, rotations=local[None], translations=translations[None], scales=scales[None])
    points = positions(posed)[0]
    for leg in roles.legs:
        if skeleton.is_loose(leg):
            knee, ankle = paths(clip, [leg.lower, leg.end])
            shin = np.median(length(ankle - knee))
            points[skeleton.subtree(leg.end)] += points[leg.lower] - shin * Z - points[leg.end]
    on_floor = points - points[ends(roles.legs)].mean(axis=0) + _ankle_height(clip, roles) * Z
    return TPose(world, on_floor, np.array([_size(placement(posed, joint)) for joint in range(len(skeleton))]))


def carried_axis(motion: Motion, joint: int, axis: Array) -> Array:
    """Where a direction of the standard pose, (3,), points as this joint carries it, (frames, 3)."""
    local = quat.unrotate(t_pose(motion).rotations[joint], axis)
    return quat.rotate(placement(motion, joint).rotation, local)


def _ankle_height(clip: Motion, roles: Roles) -> float:
    if roles.legs[0].end in clip.skeleton.virtual:  # the leg's tip is its sole
        return 0.0
    heights = positions(clip, ends(roles.legs))[..., 2].min(axis=1) - clip.setup.floor
    leg = measurements.leg_length(clip)
    lowest, highest = _ANKLE_RANGE
    scale = measurements.foot_scale(leg, clip.skeleton.stature)
    return float(np.clip(np.percentile(heights, 15), lowest * leg, highest * scale))
