"""Analytic inverse kinematics for legs and arms, on all frames at once."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..anatomy import measurements
from ..anatomy.standard_pose import limb_axes, stance
from ..clip.kinematics import inherit_placements, place
from ..clip.motion import Motion, remembered
from ..clip.posing import with_world
from ..clip.skeleton import Limb
from ..maths import rotations
from ..maths.vectors import Array, cross, dot, length, reject, unit

SOFT_FROM = 0.97  # share of full stretch past which a limb resists straightening


@dataclass(frozen=True, eq=False)
class Reach:
    motion: Motion
    miss: Array  # (frames,): metres by which the limb fell short


def _softened(wanted: Array, now: Array, full: Array) -> Array:
    """Near a straight limb a millimetre of reach is degrees of knee, so approach full stretch gradually."""
    knee = np.maximum(now, SOFT_FROM * full)
    room = np.maximum(full - knee, 1e-9)
    return np.where(wanted > knee, knee + room * np.tanh((wanted - knee) / room), wanted)


def _bend_change(upper: Array, lower: Array, axis: Array, wanted: Array) -> Array:
    """Radians to turn the lower segment about the axis so that the limb is as long as wanted."""
    flat_upper, flat_lower = reject(upper, axis), reject(lower, axis)
    now = np.arctan2(dot(cross(flat_upper, flat_lower), axis), dot(flat_upper, flat_lower))
    in_plane = (wanted**2 - dot(upper, upper) - dot(lower, lower)) / 2 - dot(upper, axis) * dot(lower, axis)
    bend = np.arccos(np.clip(in_plane / np.maximum(length(flat_upper) * length(flat_lower), 1e-12), -1, 1))
    # An overstretched joint stays so while little is asked of it, and bends the right way when more is.
    over = np.maximum(-now, 0)
    return np.asarray(bend - 2 * np.minimum(bend, over) * (over / np.maximum(np.maximum(bend, over), 1e-9)) ** 2 - now)


def comfortable_reach(now: Array, full: Array) -> Array:
    """The longest that a limb can be asked to be and still get there."""
    knee = np.maximum(now, SOFT_FROM * full)
    return np.asarray(knee + 0.25 * (full - knee))


@remembered
def hinges(motion: Motion) -> dict[Limb, Array]:
    """Each limb's axis of natural bending, in its upper joint's frame: as the clip bends it, or else as built."""
    clip, turns = motion.performance(at_most=measurements.SURVEYED), stance(motion).rotations
    found = {}
    for limb, _, axis in limb_axes(motion.skeleton.humanoid("Reaching")):
        world = place(clip, limb.joints)
        upper, lower = (unit(world[b].position - world[a].position) for a, b in pairwise(limb.joints))
        seen = rotations.unrotate(world[limb.upper].rotation, cross(upper, lower)).mean(axis=0)
        found[limb] = unit(seen + 0.1 * rotations.unrotate(turns[limb.upper], axis))
    return found


def reach(motion: Motion, limb: Limb, hinge: Array, target: Array, end_rotation: Array | None = None) -> Reach:
    """Bring the limb's end to the target, keeping the knee's or elbow's direction.

    `hinge` is the axis of natural bending in the upper joint's frame; it decides when the limb is straight.
    The end keeps its world rotation unless one is given.
    """
    parents = motion.skeleton.parents
    world = place(motion, limb.joints)
    root, middle, end = (world[joint] for joint in limb.joints)
    upper, lower = middle.position - root.position, end.position - middle.position
    natural, actual = rotations.rotate(root.rotation, hinge), cross(unit(upper), unit(lower))
    # The plane of a nearly straight limb wobbles, so it is trusted only as the limb bends.
    axis = unit(0.3 * natural + actual * (length(actual) ** 2 * np.tanh(10 * dot(actual, natural)))[:, None])

    wanted = _softened(length(target - root.position), length(upper + lower), length(upper) + length(lower))
    bend = rotations.about(axis, _bend_change(upper, lower, axis, wanted))
    line = upper + rotations.rotate(bend, lower)
    swing = rotations.between(line, target - root.position)
    reached = root.position + rotations.rotate(swing, line)

    turns = np.array(motion.rotations)
    for joint, change in ((limb.upper, swing), (limb.lower, bend)):
        local = rotations.relative(world[parents[joint]].rotation, rotations.multiply(change, world[joint].rotation))
        turns[:, joint] = rotations.nearest_sign(local, turns[:, joint])
    attached = limb.lower in motion.skeleton.lineage(limb.end)
    facing = end.rotation if end_rotation is None else end_rotation
    result = with_world(
        inherit_placements(motion, replace(motion, rotations=turns), limb.upper),
        limb.end,
        facing,
        None if attached else reached,
    )
    return Reach(result, length(target - reached))
