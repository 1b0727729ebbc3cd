"""Keeping knees and elbows from bending backwards."""

import numpy as np

from ..clip.kinematics import place
from ..clip.motion import Motion
from ..clip.posing import with_world
from ..clip.skeleton import Limb
from ..maths import rotations
from ..maths.vectors import Array, cross, dot, unit
from . import ik


def signed_bend(motion: Motion, limb: Limb, hinge: Array) -> tuple[Array, Array, Array]:
    """The signed bend, the hinge in the world, and the lower joint's world rotation."""
    world = place(motion, limb.joints)
    upper, lower = unit(np.diff([world[joint].position for joint in limb.joints], axis=0))
    axis = rotations.rotate(world[limb.upper].rotation, hinge)
    return np.arctan2(dot(cross(upper, lower), axis), dot(upper, lower)), axis, world[limb.lower].rotation


def within_limits(before: Motion, after: Motion, limbs: tuple[Limb, ...]) -> Motion:
    """The changed clip, with no limb straighter than straight, or than it was."""
    hinges = ik.hinges(before)
    for limb in limbs:
        was, (now, axis, turn) = signed_bend(before, limb, hinges[limb])[0], signed_bend(after, limb, hinges[limb])
        # Straightening slows down as it nears the limit instead of hitting it.
        room, straightened = np.maximum(was, 1e-6), np.maximum(was - now, 0) * (np.abs(was) < 2)
        back = straightened - room * np.tanh(straightened / room)
        after = with_world(after, limb.lower, rotations.multiply(rotations.about(axis, back), turn))
    return after
