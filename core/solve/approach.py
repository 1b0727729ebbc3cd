"""Sending an arm towards its hold in good time, before the solver corrects it. A `beat` is in frames."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..anatomy import solids
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..clip.skeleton import Limb
from ..maths import quat
from ..maths.filters import envelope, extended
from ..maths.vectors import Array, ramp
from . import two_bone
from .holds import SETTING_OUT, Hold

# Chosen by eye.
_FAR_FROM_TOUCH = (0.06, 0.3)  # leg lengths
_HEADING_THERE = 0.8  # beats
_DEEP_PROP = (0.25, 0.7)  # shares of the thickness of what it is in
_HEADING_OUT = 1.2  # beats


def heading_for_touches(
    source: Motion, motion: Motion, touches: Sequence[Hold], arms: Sequence[Limb], active: Array, beat: float
) -> Motion:
    """An arm that is proposed far from its touch takes the source's way there. A quick correction would snap."""
    rotations = np.array(motion.rotations)
    for arm in arms:
        own = [touch for touch in touches if touch.joint == arm.end or touch.anchor in arm.joints]
        if not own:
            continue
        miss = np.max([touch.miss_in(motion) * touch.weight for touch in own], axis=0)
        share = (
            envelope(ramp(miss / solids.collision_shapes(source).leg, *_FAR_FROM_TOUCH), _HEADING_THERE, beat) * active
        )
        theirs = source.rotations[:, arm.joints]
        rotations[:, arm.joints] = quat.slerp(rotations[:, arm.joints], theirs, share[:, None])
    return replace(motion, rotations=rotations)


def heading_for_far_holds(
    motion: Motion, holds: Sequence[Hold], arms: Sequence[Limb], hinges: Mapping[Limb, Array], beat: float
) -> Motion:
    """The same for a handhold of another body's, which the source has no way to."""
    for arm in arms:
        own = [hold for hold in holds if hold.is_far and hold.joint == arm.end]
        if not own:
            continue
        hand = placement(motion, arm.end)
        way, turn = np.zeros((2, len(motion), 3))
        for hold in own:
            frames = hold.weight > 0
            way[frames] = (hold.position - hand.position)[frames]
            if hold.rotation is not None:
                turn[frames] = quat.to_vector(quat.difference(hold.rotation[frames], hand.rotation[frames]))
        held = np.any([hold.weight > 0 for hold in own], axis=0)
        way, turn = (extended(change, held, SETTING_OUT * beat) for change in (way, turn))
        target, rotation = hand.position + way, quat.turned_by(turn, hand.rotation)
        motion = two_bone.solve(motion, arm, hinges[arm], target, rotation).motion
    return motion


def heading_out_of_the_body(source: Motion, motion: Motion, depths: Array, may_change: Array, beat: float) -> Motion:
    """An arm whose prop is deep in the body goes back towards the source's pose, where no way out need be guessed.

    Out of the head and trunk that is its pose against the chest, and out of legs and floor the way that it hung.
    `depths` are as `PropCollision.depths` gives them, and `may_change` is (frames, 2).
    """
    skeleton, roles = motion.skeleton, motion.skeleton.humanoid("Props")
    shares = envelope(ramp(depths, *_DEEP_PROP), _HEADING_OUT, beat)
    shares *= 1 - envelope(1.0 - may_change, _HEADING_THERE, beat)[..., None]
    turn = quat.difference(placement(motion, roles.hips).rotation, placement(source, roles.hips).rotation)
    heading, rotations = quat.normalized(turn * [1, 0, 0, 1]), np.array(motion.rotations)
    for arm, (above, below) in zip(roles.arms, shares.transpose(1, 2, 0), strict=True):
        joints, share = skeleton.between(skeleton.parents[arm.upper], arm.end), np.maximum(above, below)
        hanging = quat.multiply(heading, placement(source, arm.upper).rotation)
        hanging = quat.relative(placement(motion, skeleton.parents[arm.upper]).rotation, hanging)
        wanted = source.rotations[:, joints]
        wanted[:, 0] = quat.slerp(wanted[:, 0], hanging, below / np.maximum(above + below, 1e-9))
        eased = quat.slerp(rotations[:, joints], wanted, share[:, None])
        rotations[:, joints] = np.where(share[:, None, None] > 1e-9, eased, rotations[:, joints])
    return replace(motion, rotations=rotations)
