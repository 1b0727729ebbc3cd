"""One standard pose for every humanoid, whatever its rest pose and bone rolls.

The stance is a T-pose on the floor at the origin: facing -Y, left along +X, palms down.
A joint's world rotation times the inverse of its stance rotation means the same on every rig.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..clip.kinematics import orientations, place, positions
from ..clip.motion import Motion, remembered
from ..clip.skeleton import Limb, Roles
from ..maths import rotations
from ..maths.vectors import Array, X, Y, Z, angle_between, cross, length, snap_to_axis, unit
from . import measurements

FORWARD = -Y


@dataclass(frozen=True, eq=False)
class Stance:
    rotations: Array  # (joints, 4), world
    positions: Array  # (joints, 3), world
    scales: Array  # (joints,): each joint's accumulated scale

    def local(self, joint: int, points: Array) -> Array:
        """Points of the stance in that joint's own frame."""
        return np.asarray(
            rotations.unrotate(self.rotations[joint], points - self.positions[joint]) / self.scales[joint]
        )


def limb_axes(roles: Roles) -> list[tuple[Limb, Array, Array]]:
    """Each limb with its direction in the stance and the axis that its knee or elbow bends about."""
    arms = [(arm, side * X, -side * Z) for arm, side in zip(roles.arms, (1, -1), strict=False)]
    return [(leg, -Z, X) for leg in roles.legs] + arms


def _from_rest(motion: Motion, roles: Roles) -> dict[int, Array]:
    rest = motion.at_rest()
    at, world = positions(rest)[0], orientations(rest)[0]
    up = snap_to_axis(np.sum([at[leg.upper] - at[leg.end] for leg in roles.legs], axis=0), 20)
    facing = rotations.aligning(up, at[roles.legs[0].upper] - at[roles.legs[1].upper], Z, X)
    at, world = rotations.rotate(facing, at), rotations.multiply(facing, world)
    fixed = {joint: world[joint] for joint in motion.skeleton.lineage(roles.hips)}
    for limb, along, _ in limb_axes(roles):
        upper = rotations.between(at[limb.lower] - at[limb.upper], along)
        lower = rotations.multiply(
            rotations.between(rotations.rotate(upper, at[limb.end] - at[limb.lower]), along), upper
        )
        # Feet are modelled flat, unless the whole leg is splayed and took the foot with it.
        splayed = angle_between(at[limb.end] - at[limb.upper], along) > np.radians(15)
        end = lower if splayed or limb in roles.arms else rotations.IDENTITY
        for joint, swing in zip(limb.joints, (upper, lower, end), strict=True):
            fixed[joint] = rotations.multiply(swing, world[joint])
    return fixed


def _from_movement(clip: Motion, roles: Roles) -> dict[int, Array]:
    """For rest poses that are no standing pose. Such rigs lay bones along axes, so snapping removes the acting."""
    skeleton, at, world = clip.skeleton, positions(clip), orientations(clip)

    def seen(joint: int, direction: Array, snap: float = 0, frames: slice | Array = slice(None)) -> Array:
        return snap_to_axis(rotations.unrotate(world[:, joint], direction)[frames].mean(axis=0), snap)

    top = roles.chest if roles.head is None else roles.head
    up = unit(at[:, top] - at[:, [leg.upper for leg in roles.legs]].mean(axis=1))
    left = unit(
        np.sum([at[:, pair[0].upper] - at[:, pair[1].upper] for pair in (roles.legs, roles.arms) if pair], axis=0)
    )
    pelvis = skeleton.common_ancestor(*(leg.upper for leg in roles.legs))
    trunk = [roles.hips, pelvis, *skeleton.between(roles.hips, top)]
    fixed = {joint: rotations.aligning(seen(joint, up, 40), seen(joint, left, 40), Z, X) for joint in trunk}
    for limb, along, hinge in limb_axes(roles):
        upper, lower = (unit(at[:, b] - at[:, a]) for a, b in ((limb.upper, limb.lower), (limb.lower, limb.end)))
        bend = cross(upper, lower) + (0.05 if limb in roles.legs else -0.05) * left
        for joint, line, snap in ((limb.upper, upper, 0), (limb.lower, lower, 0), (limb.end, lower, 50)):
            fixed[joint] = rotations.aligning(seen(joint, line, snap), seen(joint, bend, 45), along, hinge)
    for leg in roles.legs:
        ankle, toe = np.moveaxis(measurements.foot_points(clip, leg), 1, 0)
        height = ankle[:, 2] + toe[:, 2]
        flat = height <= np.percentile(height, 25)
        for joint in [leg.end] if leg.toe is None else [leg.end, leg.toe]:
            fixed[joint] = rotations.aligning(seen(joint, Z, 0, flat), seen(joint, toe - ankle, 0, flat), Z, FORWARD)
    return fixed


@remembered
def stance(motion: Motion) -> Stance:
    skeleton, roles = motion.skeleton, motion.skeleton.humanoid("A standard pose")
    clip = motion.performance(at_most=measurements.SURVEYED)
    standing = measurements.rests_standing(motion)
    fixed = _from_rest(motion, roles) if standing else _from_movement(clip, roles)
    local = np.array(skeleton.rest_rotations if standing else rotations.mean(clip.rotations))
    world = local.copy()
    for joint, parent in enumerate(skeleton.parents):
        above = world[parent] if parent >= 0 else rotations.IDENTITY
        world[joint] = fixed[joint] if joint in fixed else rotations.multiply(above, local[joint])
        local[joint] = rotations.relative(above, world[joint])
    translations, scales = (np.median(values, axis=0)[None] for values in (clip.translations, clip.scales))
    posed = place(replace(clip, rotations=local[None], translations=translations, scales=np.abs(scales)))
    at = np.array([posed[joint].position[0] for joint in range(len(skeleton))])
    for leg in roles.legs:
        if leg.lower not in skeleton.lineage(leg.end):
            shin = np.median(length(np.diff(positions(clip, [leg.lower, leg.end]), axis=1)))
            at[skeleton.subtree(leg.end)] += at[leg.lower] - shin * Z - at[leg.end]
    ankles = at[[leg.end for leg in roles.legs]].mean(axis=0)
    sizes = np.array([abs(np.linalg.det(posed[joint].basis[0])) ** (1 / 3) or 1.0 for joint in range(len(skeleton))])
    return Stance(world, at - ankles + _ankle_height(clip, roles) * Z, sizes)


def _ankle_height(clip: Motion, roles: Roles) -> float:
    heights = positions(clip, [leg.end for leg in roles.legs])[..., 2].min(axis=1) - clip.setup.floor
    leg = measurements.leg_length(clip)
    return float(np.clip(np.percentile(heights, 15), 0.03 * leg, 0.16 * leg))
