"""Putting learnt examples on a clip. Each stretch takes most from those that are most like it."""

from collections.abc import Sequence

import numpy as np

from ....analysis import signals
from ....analysis.strides import find_strides
from ....clip.looping import period_in_view
from ....clip.motion import Motion
from ....contact.foot_targets import FootTargets
from ....maths.noise import wandering
from ....maths.vectors import Array, ramp
from ...proposal import Proposal
from ...stride import stride_in_legs
from .gestures import gesture_change
from .legs import LegChange, leg_change, with_legs
from .model import BONES, PARTS, Example
from .standard import Standard, of_this_clip
from .upper_body import UNREST_SIGNALS, upper_change

_UNREST_SWINGS = (5, 14)  # beats
_WEAVE_SWINGS = (8, 18)  # beats
_LONG_STRIDE = (1.5, 2.6)  # leg lengths over which a stride runs out of room to grow
_LEAST_GROWTH = 0.3
_STRIDE_RANGE = (0.15, 1.45)  # what legs can do, whatever the amount
# What an example counts, against 1 for one of the stretch's own kind. These were chosen by eye.
_OTHER_GAIT = 0.04
_WALK_FOR_STANDING = 0.08
_STANDING_FOR_STEPS = 0.002
_SAME_GESTURE = 6.0


def _in_scope(motion: Motion, joints: Array) -> Array:
    """Which of the trunk's bones may change, (bones, 1). The arms must not make up for one that will not."""
    roles = motion.skeleton.humanoid("A style")
    chosen = np.ones((len(BONES), 1))
    chosen[PARTS["back"], 0] = joints[[roles.hips, roles.chest, roles.chest]]
    return chosen


def _same_way(example: Example, clip: Standard) -> Array:
    """From 0 to 1, (frames,): how far the clip steps in the example's direction."""
    if not example.direction.any():
        return np.ones(len(clip.motion))
    return ramp(clip.strides.direction @ example.direction, 0.2, 0.8)


def _same_gait(example: Example, clip: Standard) -> Array:
    return np.asarray((1 - np.abs(clip.strides.running - example.running)) * _same_way(example, clip))


def _shares(examples: Sequence[Example], clip: Standard) -> Array:
    """How much each counts at each frame, (examples, frames). They add up to 1."""
    if len(examples) == 1:
        return np.ones((1, len(clip.motion)))
    in_steps, standing = np.zeros((2, len(examples), len(clip.motion)))
    for row, example in enumerate(examples):
        if example.steps:
            in_steps[row] = _same_gait(example, clip) + _OTHER_GAIT * (
                1 - np.abs(clip.strides.running - example.running) / 2
            )
            standing[row] = _WALK_FOR_STANDING * (1 - 0.7 * example.running)
        else:
            in_steps[row] = _STANDING_FOR_STEPS
            standing[row] = 1 + _SAME_GESTURE * clip.blurred(gesture_change(example.keys, clip)[1].max(axis=1), beats=2)
    stepping = clip.strides.stepping
    return np.asarray(stepping * in_steps / in_steps.sum(axis=0) + (1 - stepping) * standing / standing.sum(axis=0))


def stride(motion: Motion, examples: Sequence[Example], amount: float) -> Array:
    """A factor, (frames,)."""
    clip = of_this_clip(motion)
    factors = np.clip(np.array([example.stride for example in examples]) ** amount, *_STRIDE_RANGE)
    if (factors > 1).any():
        factors[factors > 1] **= 1 - (1 - _LEAST_GROWTH) * float(ramp(stride_in_legs(motion), *_LONG_STRIDE))
    return np.asarray(1 + (factors @ _shares(examples, clip) - 1) * clip.strides.stepping)


def tempo(motion: Motion, examples: Sequence[Example], amount: float) -> Array | float:
    """For a Proposal."""
    if not examples:
        return 1.0
    stepping = find_strides(motion).stepping
    logarithms = np.log([example.pace * (example.tempo / example.pace) ** stepping for example in examples])
    mixed = (
        logarithms[0]
        if len(examples) == 1
        else (logarithms * _shares(examples, Standard(motion, "this clip"))).sum(axis=0)
    )
    return float(np.exp(amount * mixed.mean())) if np.ptp(mixed) < 1e-9 else np.asarray(np.exp(amount * mixed))


def proposal(
    motion: Motion,
    examples: Sequence[Example],
    amount: float,
    travel: Array,
    feet: FootTargets,
    joints: Array,
    seed: int,
) -> Proposal:
    """`travel`, (frames, 3), and `feet` are those of the new stride. A loop is shown between its neighbours."""
    clip, margin = of_this_clip(motion), motion.loop_view.margin
    period = (period_in_view(motion) or 0) / motion.rate

    def noise(beats: tuple[int, int], count: int) -> Array:
        swings = (beats[0] * clip.beat, beats[1] * clip.beat)
        return wandering((np.arange(len(motion)) - margin) / motion.rate, period, swings, [seed, count], count)

    unrest, weave = noise(_UNREST_SWINGS, UNREST_SIGNALS), noise(_WEAVE_SWINGS, 1)[:, 0]
    change, legs = np.zeros((len(motion), len(BONES), 3)), []
    for example, share in zip(examples, _shares(examples, clip), strict=True):
        same_gait = clip.strides.stepping * _same_gait(example, clip)
        change += share[:, None, None] * upper_change(
            example, clip, amount, same_gait, _same_way(example, clip), unrest
        )
        legs.append(leg_change(example, clip, amount, same_gait, weave).times(share))
    result = clip.changed(change * _in_scope(motion, joints))
    return with_legs(
        LegChange(*(np.sum(own, axis=0) for own in zip(*legs, strict=True))),
        clip,
        signals.carried(result, travel),
        feet,
    )
