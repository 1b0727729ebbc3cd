"""The part of a clip that a join must keep: all that it does, less a rest or a few like steps at either end."""

import numpy as np

from ...analysis import signals
from ...analysis.gait import find_gait
from ...analysis.kicks import find_kicks
from ...anatomy import measurements
from ...clip import cycles
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...clip.skeleton import ends
from ...maths.filters import derivative, smooth
from ...maths.vectors import Array, length
from .matching import PoseFeatures

_BLUR = 0.05  # seconds
_AFTER_CALIBRATION = 3  # samples that its leap still disturbs
_STANDS_OUT = 3  # times the energy of the steps, from which a move is more than a step
_STRONG = 0.5  # share of the greatest energy
_BRISK = (
    0.35  # natural speeds, of a hand, a foot or the head. What is as fast is an action, whatever else the clip does
)
_FAR = 0.25  # leg lengths
_STEADY = 1.25  # times the energy of the steps that stay, up to which others are like them
_AROUND_A_KICK = 3.0  # beats, in which it is made ready and ended
_STEPS_SEEN = 14  # beats at an end, in which its steps are looked for
_SPARE_STRIDES = 2


def _is_brisk(motion: Motion) -> Array:
    """(frames,)"""
    roles = motion.skeleton.humanoid("Joining")
    paths = smooth(positions(motion, [roles.top, *ends(roles.legs + roles.arms)]), _BLUR, motion.rate)
    return np.asarray(length(derivative(paths, motion.rate)).max(axis=1) > _BRISK * measurements.natural_speed(motion))


def _is_far_from(motion: Motion, frame: int) -> Array:
    """Whether the head or a hand is far from where it is at that end of the clip, as in a slow bow, (frames,)."""
    roles = motion.skeleton.humanoid("Joining")
    from_hips = positions(motion, [roles.top, *ends(roles.arms)]) - positions(motion, [roles.hips])
    return np.asarray(length(from_hips - from_hips[frame]).max(axis=1) > _FAR * measurements.leg_length(motion))


def _like_steps(part: Motion, energy: Array, at: int) -> int:
    """How many frames of this end of a clip are steps that it can do without. `at` is its outermost one that moves."""
    if not (gait := find_gait(part.as_one_off())) or not gait.stepping[at]:
        return 0
    if energy.max() > _STANDS_OUT * np.median(energy[gait.stepping]):
        return 0
    stride = gait.stepping.sum() / max(float(np.ptp(gait.phases)), 1)
    spare = int(min(_SPARE_STRIDES * stride, gait.stepping.sum() / 2))
    is_spare = np.abs(np.arange(len(part)) - at) <= spare
    kept = energy[gait.stepping & ~is_spare]
    return spare if energy[is_spare].max() < _STEADY * kept.max(initial=0) else 0


def main_action(motion: Motion) -> tuple[int, int]:
    """Its first and last frame."""
    middle = len(motion) // 2
    skipped = (
        min(motion.setup.calibration_frames + _AFTER_CALIBRATION, middle) if motion.setup.calibration_frames else 0
    )
    clip = motion.take(slice(skipped, None))
    energy = smooth(PoseFeatures.of(clip).energy, _BLUR, motion.rate, mirrored=True)
    is_strong = energy >= _STRONG * energy.max()
    if not signals.has_body(motion):
        if cycles.seam(motion.take(slice(0, middle + 1)).as_one_off(False)) != "none":  # a creature's cycle, twice
            return middle, middle
        first, last = np.flatnonzero(is_strong)[[0, -1]]
        return skipped + int(first), skipped + int(last)

    is_active = is_strong | _is_brisk(clip)
    first = int(np.argmax(is_active | _is_far_from(clip, 0)))
    last = int(np.flatnonzero(is_active | _is_far_from(clip, -1))[-1])
    beat = measurements.beat(clip) * clip.rate
    kicks = [kick.frame for kick in find_kicks(clip)]
    seen = round(_STEPS_SEEN * beat)
    opening, closing = slice(0, first + seen), slice(max(last - seen, 0), None)
    if kicks and kicks[0] - first < _AROUND_A_KICK * beat:
        start = kicks[0]
    else:
        start = min([first + _like_steps(clip.take(opening), energy[opening], first), *kicks])
    if kicks and last - kicks[-1] < _AROUND_A_KICK * beat:
        end = kicks[-1]
    else:
        end = max([last - _like_steps(clip.take(closing), energy[closing], last - closing.start), *kicks])
    return skipped + start, skipped + max(end, start)
