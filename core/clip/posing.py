"""Changing a pose in world terms."""

from dataclasses import replace

import numpy as np

from ..maths import rotations
from ..maths.vectors import Array
from .kinematics import inherit_placements, place
from .motion import Motion


def with_world(motion: Motion, joint: int, rotation: Array | None = None, position: Array | None = None) -> Motion:
    """The clip with one joint given a world rotation, a world position, or both."""
    parent = motion.skeleton.parents[joint]
    above = place(motion, [parent])[parent]
    turns, translations = motion.rotations, motion.translations
    if rotation is not None:
        turns = np.array(turns)
        turns[:, joint] = rotations.continuous(
            rotations.nearest_sign(rotations.relative(above.rotation, rotation), turns[:, joint])
        )
    if position is not None:
        translations = np.array(translations)
        translations[:, joint] = above.local(position)
    return inherit_placements(motion, replace(motion, rotations=turns, translations=translations), joint)


def turned(motion: Motion, joint: int, by: Array) -> Motion:
    """The clip with one joint turned further, by rotation vectors in the world."""
    return with_world(
        motion, joint, rotations.multiply(rotations.from_vector(by), place(motion, [joint])[joint].rotation)
    )


def with_feet_attached(before: Motion, after: Motion) -> Motion:
    """Feet that hang from the root, put back where they were on their shins."""
    for leg in before.skeleton.humanoid("Moving the legs").legs:
        if leg.lower not in before.skeleton.lineage(leg.end):
            was = place(before, leg.joints)
            after = with_world(
                after,
                leg.end,
                position=place(after, [leg.lower])[leg.lower].point(was[leg.lower].local(was[leg.end].position)),
            )
    return after


def carrier(motion: Motion) -> int:
    """The joint whose location moves the body: the hips, unless they are fixed to their parent."""
    skeleton = motion.skeleton
    return [j for j in skeleton.lineage(skeleton.humanoid("Moving the hips").hips) if j not in skeleton.connected][-1]


def shifted(motion: Motion, shift: Array) -> Motion:
    """The body moved by (frames, 3), with any foot that hangs from the root."""
    skeleton, hips = motion.skeleton, carrier(motion)
    loose = [leg.end for leg in skeleton.humanoid("Moving the hips").legs if hips not in skeleton.lineage(leg.end)]
    for joint in (hips, *loose):
        motion = with_world(motion, joint, position=place(motion, [joint])[joint].position + shift)
    return motion
