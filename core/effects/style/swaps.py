"""Taking joints or quaternion channels from another clip (Förger and Takala, examples 11 and 12)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy.standard_pose import stance
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...errors import UsageError
from ...maths import rotations
from ...maths.vectors import length
from ...notes import Note
from ...settings import setting
from ..base import Context
from .ensemble import Ensemble
from .mixing import KEEP_TIMING_TIP, weighted


@dataclass(frozen=True)
class SwapJoints:
    """Have one part of the body move as it does in another clip"""

    source: str = setting("", clip=True, tip="The clip to take it from")
    amount: float = setting(1.0, limits=(-10, 10), usual=(0, 1), tip="How fully it is replaced")
    keep_timing: bool = setting(False, tip=KEEP_TIMING_TIP + ". Only matters if the hips are swapped")


def swap_joints(motion: Motion, settings: SwapJoints, context: Context) -> Edit:
    if not settings.amount:
        return Edit(motion)
    group, weights = Ensemble(motion, context, [settings.source]), [settings.amount]
    if not settings.keep_timing:
        group.take_timing(weights)
    own, others = group.own(), group.others()
    result = replace(
        weighted(own, others, weights)[0], turns=rotations.slerp(own.turns, others[0].turns, settings.amount)
    )
    return group.finish(result, settings.keep_timing, weights)


@dataclass(frozen=True)
class SwapChannels:
    """Take some components of each joint's quaternion from another clip"""

    source: str = setting("", clip=True, tip="The clip to take them from")
    channels: str = setting(
        "x", tip="Any of w, x, y and z. On a humanoid in a T-pose, x bends forward, y tilts sideways and z turns"
    )
    amount: float = setting(1.0, limits=(-10, 10), usual=(0, 1), tip="How fully they are replaced")


def swap_channels(motion: Motion, settings: SwapChannels, context: Context) -> Edit:
    letters = set(settings.channels.lower()) - set(", ")
    if not letters <= set("wxyz"):
        raise UsageError(f"'channels' takes the letters w, x, y and z, not '{settings.channels}'.")
    if not (letters and settings.amount):
        return Edit(motion)
    group = Ensemble(motion, context, [settings.source])
    own, (other,) = group.own(), group.others()
    # A bone's own axes are the rigger's choice. In the body's axes a channel means the same on every rig.
    before, after = rotations.identity(len(motion.skeleton)), motion.skeleton.rest_rotations
    if signals.has_body(motion):
        after = stance(motion).rotations
        before = np.vstack([after, rotations.IDENTITY])[list(motion.skeleton.parents)]
        before[motion.skeleton.humanoid("Swap Channels").hips] = rotations.IDENTITY
    ours, theirs = (
        rotations.multiply(rotations.multiply(before, s.turns), rotations.inverse(after)) for s in (own, other)
    )
    mixed = ours + settings.amount * np.isin(list("wxyz"), list(letters)) * (theirs - ours)
    group.notes += [Note.warning("Some joints may shake: their channels no longer make a rotation.")] * bool(
        length(mixed).min() < 0.5
    )
    turns = rotations.multiply(rotations.relative(before, rotations.normalized(mixed)), after)
    return group.finish(replace(own, turns=turns), keeps_path=True)
