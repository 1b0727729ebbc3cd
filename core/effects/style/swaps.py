"""Taking joints or quaternion channels from another clip (Förger and Takala, examples 11 and 12)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy.standard_pose import t_pose
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...errors import UsageError
from ...maths import quat
from ...maths.vectors import Array, length
from ...notes import Note
from ...settings import setting
from ..base import Context
from .ensemble import Ensemble
from .mixing import KEEP_TIMING_TIP, weighted

_SHAKY = 0.5  # the length of a quaternion of mixed channels


@dataclass(frozen=True)
class SwapJoints:
    """Have one part of the body move as it does in another clip"""

    source: str = setting("", clip=True, tip="The clip to take it from")
    amount: float = setting(1.0, limits=(-10, 10), usual=(0, 1), tip="How fully it is replaced")
    keep_timing: bool = setting(False, steady=True, tip=KEEP_TIMING_TIP + ". Only matters if the hips are swapped")


def swap_joints(motion: Motion, settings: SwapJoints, context: Context) -> Edit:
    if not settings.amount:
        return Edit(motion)
    group = Ensemble(motion, context, [settings.source])
    weights = [settings.amount]
    if not settings.keep_timing:
        group.take_timing(weights)
    own = group.own()
    (other,) = group.others()
    result, _ = weighted(own, [other], weights)
    result = replace(result, rotations=quat.slerp(own.rotations, other.rotations, settings.amount))
    return group.finish(result, settings.keep_timing, weights)


@dataclass(frozen=True)
class SwapChannels:
    """Take some components of each joint's quaternion from another clip"""

    source: str = setting("", clip=True, tip="The clip to take them from")
    channels: str = setting(
        "x", tip="Any of w, x, y and z. On a humanoid in a T-pose, x bends forward, y tilts sideways and z turns"
    )
    amount: float = setting(1.0, limits=(-10, 10), usual=(0, 1), tip="How fully they are replaced")


def _body_axes(motion: Motion) -> tuple[Array, Array]:
    """The rotations of each joint's parent and of itself in the standard pose, both (joints, 4).

    A bone's own axes are the rigger's choice. In the body's axes a channel means the same on every rig.
    """
    skeleton = motion.skeleton
    if not signals.has_body(motion):
        return quat.identity(len(skeleton)), skeleton.rest_rotations
    joints = t_pose(motion).rotations
    parents = np.vstack([joints, quat.IDENTITY])[list(skeleton.parents)]
    parents[skeleton.humanoid("Swap Channels").hips] = quat.IDENTITY
    return parents, joints


def swap_channels(motion: Motion, settings: SwapChannels, context: Context) -> Edit:
    letters = set(settings.channels.lower()) - set(", ")
    if not letters <= set("wxyz"):
        raise UsageError(f"'channels' takes the letters w, x, y and z, not '{settings.channels}'.")
    if not (letters and settings.amount):
        return Edit(motion)
    group = Ensemble(motion, context, [settings.source])
    own = group.own()
    (other,) = group.others()
    parents, joints = _body_axes(motion)
    own_channels = quat.difference(quat.multiply(parents, own.rotations), joints)
    other_channels = quat.difference(quat.multiply(parents, other.rotations), joints)
    shares = settings.amount * np.isin(list("wxyz"), list(letters))
    mixed = own_channels + shares * (other_channels - own_channels)
    if length(mixed).min() < _SHAKY:
        group.notes.append(Note.warning("Some joints may shake: their channels no longer make a rotation."))
    rotations = quat.multiply(quat.relative(parents, quat.normalized(mixed)), joints)
    return group.finish(replace(own, rotations=rotations), keeps_path=True)
