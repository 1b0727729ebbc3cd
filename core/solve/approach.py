"""Sending an arm towards its hold in good time, before the solver corrects it. A `beat` is in frames."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..anatomy import measurements, solids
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
_DEEP_PROP = (0.2, 0.6)  # arm lengths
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

    `depths` are in metres. They and `may_change` are (frames, 2).
    """
    arms, rotations = motion.skeleton.humanoid("Props").arms, np.array(motion.rotations)
    shares = envelope(ramp(depths / measurements.limb_length(motion, arms[0]), *_DEEP_PROP), _HEADING_OUT, beat)
    shares *= 1 - envelope(1.0 - may_change, _HEADING_THERE, beat)
    for arm, share in zip(arms, shares.T, strict=True):
        frames, joints = np.ix_(share > 1e-9, motion.skeleton.between(motion.skeleton.parents[arm.upper], arm.end))
        rotations[frames, joints] = quat.slerp(
            rotations[frames, joints], source.rotations[frames, joints], share[frames]
        )
    return replace(motion, rotations=rotations)
