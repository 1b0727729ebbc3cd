"""Putting a style on a clip. Each stretch takes what applies to it."""

from dataclasses import replace

import numpy as np

from ....analysis import signals
from ....analysis.strides import find_strides
from ....clip import cycles
from ....clip.motion import Motion
from ....maths.noise import wandering
from ....maths.vectors import Array, ramp
from ... import scope
from ...base import Context
from ...proposal import Proposal
from ...stride import room_for_stride, stride_in_legs, with_stride
from .legs import with_legs
from .model import BONES, PARTS, Style
from .standard import Standard, of_this_clip
from .upper_body import UNREST_SIGNALS, upper_change

_UNREST_SWINGS = (5, 14)  # beats
_WEAVE_SWINGS = (8, 18)  # beats
_LONG_STRIDE = (1.5, 2.6)  # leg lengths over which a stride runs out of room to grow
_LEAST_GROWTH = 0.3
_STRIDE_RANGE = (0.15, 1.45)  # what legs can do, whatever the amount


def _in_scope(motion: Motion, joints: Array) -> Array:
    """Which of the trunk's bones may change, (bones, 1). The arms must not make up for one that will not."""
    roles = motion.skeleton.humanoid("A style")
    chosen = np.ones((len(BONES), 1))
    chosen[PARTS["back"], 0] = joints[[roles.hips, roles.chest, roles.chest]]
    return chosen


def _stride(style: Style, clip: Standard, amount: float) -> Array:
    """A factor, (frames,)."""
    factor = float(np.clip(style.stride**amount, *_STRIDE_RANGE))
    if factor > 1:
        length = stride_in_legs(clip.clip)
        factor **= 1 - (1 - _LEAST_GROWTH) * float(ramp(length, *_LONG_STRIDE))
    return np.asarray(1 + (factor - 1) * clip.strides.stepping)


def tempo(motion: Motion, style: Style, amount: float) -> Array | float:
    """For a Proposal."""
    stepping = find_strides(motion).stepping
    if style.pace == style.tempo or not stepping.any():
        return float(style.pace**amount)
    return np.asarray((style.pace * (style.tempo / style.pace) ** stepping) ** amount)


def styled(motion: Motion, style: Style, amount: float, context: Context, keeps_path: bool, seed: int = 0) -> Proposal:
    """At the clip's own pace. A loop ends with its first frame."""
    roles = motion.skeleton.humanoid("A style")
    seam = cycles.seam(motion)
    period = None if seam == "none" else cycles.period(motion, seam)
    moves_hips = bool(context.joints[roles.hips])

    def work(longer: Motion) -> Proposal:
        clip = of_this_clip(longer)
        own_frames = np.arange(len(longer)) - longer.loop_view.margin
        frames = context.frames[own_frames % period if period else own_frames]

        def noise(beats: tuple[int, int], count: int) -> Array:
            swings = (beats[0] * clip.beat, beats[1] * clip.beat)
            return wandering(own_frames / motion.rate, period and period / motion.rate, swings, [seed, count], count)

        same_gait = clip.strides.stepping * (1 - np.abs(clip.strides.running - style.running))
        change = upper_change(style, clip, amount, same_gait, noise(_UNREST_SWINGS, UNREST_SIGNALS))
        result = clip.changed(change * _in_scope(motion, context.joints))
        stride = 1 + (_stride(style, clip, amount) - 1) * frames * room_for_stride(longer, context.world) * (
            moves_hips and not keeps_path
        )
        travel, feet = with_stride(longer, stride)
        weave = noise(_WEAVE_SWINGS, 1)[:, 0]
        proposal = with_legs(style, clip, signals.carried(result, travel), feet, amount, same_gait, weave)
        proposal = scope.faded(signals.carried(longer, travel), proposal, frames, context.joints)
        return replace(proposal, contacts=proposal.contacts if moves_hips else None, same_flight=True)

    return scope.in_a_loop(motion, seam, work)
