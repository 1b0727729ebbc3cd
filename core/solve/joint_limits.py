"""Keeping knees and elbows from bending backwards."""

import numpy as np

from ..clip.kinematics import place
from ..clip.motion import Motion
from ..clip.posing import with_world
from ..clip.skeleton import Limb
from ..maths import rotations
from ..maths.vectors import Array, cross, dot, unit
from . import ik

_FOLDED = 2  # radians of bend, beyond which a limb is far from straight and its sign may wrap


def signed_bend(motion: Motion, limb: Limb, hinge: Array) -> tuple[Array, Array, Array]:
    """The signed bend (frames,), the hinge in the world (frames, 3), and the lower joint's rotation (frames, 4)."""
    world = place(motion, limb.joints)
    upper, lower = unit(np.diff([world[joint].position for joint in limb.joints], axis=0))
    axis = rotations.rotate(world[limb.upper].rotation, hinge)
    return np.arctan2(dot(cross(upper, lower), axis), dot(upper, lower)), axis, world[limb.lower].rotation


def within_limits(before: Motion, after: Motion, limbs: tuple[Limb, ...]) -> Motion:
    """The changed clip, with no limb straighter than straight, or than it was."""
    hinges = ik.hinges(before)
    for limb in limbs:
        was, _, _ = signed_bend(before, limb, hinges[limb])
        now, axis, turn = signed_bend(after, limb, hinges[limb])
        straightened = np.where(np.abs(was) < _FOLDED, np.maximum(was - now, 0), 0)
        # Straightening slows down as it nears the limit instead of hitting it.
        room = np.maximum(was, 1e-6)
        back = straightened - room * np.tanh(straightened / room)
        after = with_world(after, limb.lower, rotations.multiply(rotations.about(axis, back), turn))
    return after
