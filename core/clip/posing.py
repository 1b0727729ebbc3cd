"""Changing a pose in world terms."""

from dataclasses import replace

import numpy as np

from ..maths import quat
from ..maths.vectors import Array
from .kinematics import inherit_placements, placement
from .motion import Motion


def with_world(motion: Motion, joint: int, rotation: Array | None = None, position: Array | None = None) -> Motion:
    """The clip with one joint given a world rotation (frames, 4), a world position (frames, 3), or both."""
    parent = placement(motion, motion.skeleton.parents[joint])
    rotations = motion.rotations
    if rotation is not None:
        rotations = np.array(rotations)
        local = quat.relative(parent.rotation, rotation)
        rotations[:, joint] = quat.continuous(quat.nearest_sign(local, rotations[:, joint]))
    translations = motion.translations
    if position is not None:
        translations = np.array(translations)
        translations[:, joint] = parent.local(position)
    return inherit_placements(motion, replace(motion, rotations=rotations, translations=translations), joint)


def turned(motion: Motion, joint: int, by: Array) -> Motion:
    """The clip with one joint turned further, by rotation vectors in the world, (frames, 3)."""
    return with_world(motion, joint, quat.turned_by(by, placement(motion, joint).rotation)) if by.any() else motion


def with_feet_attached(before: Motion, after: Motion) -> Motion:
    """Feet that hang from the root, put back where they were on their shins."""
    for leg in before.skeleton.humanoid("Moving the legs").legs:
        if before.skeleton.is_loose(leg):
            on_shin = placement(before, leg.lower).local(placement(before, leg.end).position)
            after = with_world(after, leg.end, position=placement(after, leg.lower).point(on_shin))
    return after


def root_motion_joint(motion: Motion) -> int:
    """The joint whose location moves the body: the hips, unless they are fixed to their parent."""
    skeleton = motion.skeleton
    hips = skeleton.humanoid("Moving the hips").hips
    return [joint for joint in skeleton.lineage(hips) if joint not in skeleton.connected][-1]


def shifted(motion: Motion, shift: Array) -> Motion:
    """The body moved by (frames, 3), with any foot that hangs from the root."""
    skeleton = motion.skeleton
    hips = root_motion_joint(motion)
    loose = [leg.end for leg in skeleton.humanoid("Moving the hips").legs if hips not in skeleton.lineage(leg.end)]
    for joint in (hips, *loose):
        motion = with_world(motion, joint, position=placement(motion, joint).position + shift)
    return motion


def mix(a: Motion, b: Motion, weights: Array) -> Motion:
    """From a to b by weights (frames, joints). Where a weight is 0 or 1 the result is exact."""
    if (weights == 1).all():
        return b
    share = weights[..., None]
    partly = (weights > 0) & (weights < 1)
    rotations = np.where(share == 1, b.rotations, a.rotations)
    rotations[partly] = quat.slerp(a.rotations[partly], b.rotations[partly], weights[partly])
    translations = a.translations + share * (b.translations - a.translations)
    return replace(
        b,
        rotations=quat.continuous(rotations),
        translations=translations,
        scales=a.scales + share * (b.scales - a.scales),
    )
