"""Analytic inverse kinematics for legs and arms, on all frames at once."""

from dataclasses import dataclass, replace

import numpy as np

from ..clip.kinematics import inherit_placements, place
from ..clip.motion import Motion
from ..clip.posing import with_world
from ..clip.skeleton import Limb
from ..maths import quat
from ..maths.vectors import Array, cross, dot, length, ramp, reject, unit

SOFT_FROM = 0.97  # share of full stretch past which a limb resists straightening
_COMFORTABLE = 0.25  # share of the stretch beyond that which is reached without much lag
_NATURAL_HINGE_WEIGHT = 0.3  # against the cubed sine of the frame's own bend
_FOLDING = np.radians([163, 176])  # a kneeling knee reaches 160°
_FOLDED_THROUGH = np.radians(-120)  # a limb that seems bent further backwards has gone round the other way
_TRUST_STEEPNESS = 10  # how fast a bend the right way is trusted, by its sine


@dataclass(frozen=True, eq=False)
class Solution:
    motion: Motion
    miss: Array  # (frames,): metres by which the limb fell short


def _softened(wanted: Array, now: Array, full: Array) -> Array:
    """Near a straight limb a millimetre of reach is degrees of knee, so approach full stretch gradually.

    All are lengths of the limb, (frames,).
    """
    soft = np.maximum(now, SOFT_FROM * full)
    room = np.maximum(full - soft, 1e-9)
    return np.where(wanted > soft, soft + room * np.tanh((wanted - soft) / room), wanted)


def _bend_change(upper: Array, lower: Array, axis: Array, wanted: Array) -> Array:
    """Radians, (frames,), to turn the lower segment about the axis, all (frames, 3), for a limb as long as wanted."""
    flat_upper = reject(upper, axis)
    flat_lower = reject(lower, axis)
    now = np.arctan2(dot(cross(flat_upper, flat_lower), axis), dot(flat_upper, flat_lower))
    in_plane = (wanted**2 - dot(upper, upper) - dot(lower, lower)) / 2 - dot(upper, axis) * dot(lower, axis)
    bend = np.arccos(np.clip(in_plane / np.maximum(length(flat_upper) * length(flat_lower), 1e-12), -1, 1))
    # An overstretched joint stays so while little is asked of it, and bends the right way when more is.
    over = np.maximum(-now, 0)
    stays_over = np.minimum(bend, over) * (over / np.maximum(np.maximum(bend, over), 1e-9)) ** 2
    return np.asarray(bend - 2 * stays_over - now)


def _usable(upper: Array, lower: Array, hinge: Array) -> Array:
    """From 1 to 0, (frames,), as a faulty capture folds the limb through itself. Any change would spin it there."""
    bend = np.arctan2(dot(cross(upper, lower), hinge), dot(upper, lower))
    return np.where(bend < _FOLDED_THROUGH, 0, 1 - ramp(bend, *_FOLDING))


def comfortable_reach(now: Array, full: Array) -> Array:
    """The longest that a limb can be asked to be and still get there. All are (frames,)."""
    soft = np.maximum(now, SOFT_FROM * full)
    return np.asarray(soft + _COMFORTABLE * (full - soft))


def solve(motion: Motion, limb: Limb, hinge: Array, target: Array, end_rotation: Array | None = None) -> Solution:
    """Bring the limb's end to the target, (frames, 3), keeping the knee's or elbow's direction.

    `hinge` is the axis of natural bending, (3,) in the upper joint's frame; it decides when the limb is straight.
    The end keeps its world rotation unless one is given, (frames, 4).
    """
    parents = motion.skeleton.parents
    world = place(motion, limb.joints)
    root, middle, end = (world[joint] for joint in limb.joints)
    upper = middle.position - root.position
    lower = end.position - middle.position
    natural = quat.rotate(root.rotation, hinge)
    actual = cross(unit(upper), unit(lower))
    # The plane of a nearly straight limb wobbles, so it is trusted only as the limb bends.
    trust = length(actual) ** 2 * np.tanh(_TRUST_STEEPNESS * dot(actual, natural))
    axis = unit(_NATURAL_HINGE_WEIGHT * natural + actual * trust[:, None])

    wanted = _softened(length(target - root.position), length(upper + lower), length(upper) + length(lower))
    usable = _usable(upper, lower, natural)
    bend = quat.about(axis, _bend_change(upper, lower, axis, wanted) * usable)
    line = upper + quat.rotate(bend, lower)
    swing = quat.between(line, line + usable[:, None] * (target - root.position - line))
    reached = root.position + quat.rotate(swing, line)

    rotations = np.array(motion.rotations)
    for joint, change in ((limb.upper, swing), (limb.lower, bend)):
        local = quat.relative(world[parents[joint]].rotation, quat.multiply(change, world[joint].rotation))
        rotations[:, joint] = quat.nearest_sign(local, rotations[:, joint])
    bent = inherit_placements(motion, replace(motion, rotations=rotations), limb.upper)
    result = with_world(
        bent,
        limb.end,
        rotation=end.rotation if end_rotation is None else end_rotation,
        position=reached if motion.skeleton.is_loose(limb) else None,
    )
    return Solution(result, length(target - reached))
