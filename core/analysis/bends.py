"""How far knees and elbows are bent, and which way."""

import numpy as np

from ..anatomy import measurements
from ..anatomy.standard_pose import limb_axes, t_pose
from ..clip.kinematics import paths, place, placement
from ..clip.motion import Motion, cached
from ..clip.skeleton import Limb
from ..maths import quat
from ..maths.vectors import Array, cross, dot, unit

_BUILT_HINGE_WEIGHT = 0.1  # against the sine of the clip's mean bend
_FOLDED = np.radians(-120)  # a limb that seems bent further backwards than this is folded the right way


@cached
def hinges(motion: Motion) -> dict[Limb, Array]:
    """Each limb's axis of natural bending, (3,) in its upper joint's frame: as the clip bends it, or else as built."""
    clip = motion.performance(at_most=measurements.SURVEYED)
    found = {}
    for limb, _, axis in limb_axes(motion.skeleton.humanoid("Reaching")):
        root, middle, end = paths(clip, limb.joints)
        bends = cross(unit(middle - root), unit(end - middle))
        as_bent = quat.unrotate(placement(clip, limb.upper).rotation, bends).mean(axis=0)
        as_built = quat.unrotate(t_pose(motion).rotations[limb.upper], axis)
        found[limb] = unit(as_bent + _BUILT_HINGE_WEIGHT * as_built)
    return found


def signed_bend(motion: Motion, limb: Limb, hinge: Array) -> tuple[Array, Array]:
    """Radians from straight, below zero when bent backwards, (frames,), and the hinge in the world, (frames, 3)."""
    world = place(motion, limb.joints)
    root, middle, end = (world[joint].position for joint in limb.joints)
    upper = middle - root
    lower = end - middle
    axis = quat.rotate(world[limb.upper].rotation, hinge)
    bend = np.arctan2(dot(cross(upper, lower), axis), dot(upper, lower))
    return np.where(bend < _FOLDED, bend + 2 * np.pi, bend), axis


def bends(motion: Motion) -> Array:
    """The signed bend of the knees and then the elbows, (frames, limbs)."""
    return np.column_stack([signed_bend(motion, limb, hinge)[0] for limb, hinge in hinges(motion).items()])
