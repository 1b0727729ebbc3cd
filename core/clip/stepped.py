"""Stepped animation: poses that are held, and change from one frame to the next with nothing in between.

Filters would ring at each change and solvers would smear it. So an effect is shown the clip with in-betweens, and its
result is held wherever the input was. A `step` leads from one frame to the next.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..maths import quat
from ..maths.filters import runs
from ..maths.vectors import Array
from .motion import Motion, cached

_CHANNELS = ("rotations", "translations", "scales")

# In metres, scale or a quaternion's components, which change by half the angle.
_STILL = 1e-6
_LEAST_CUT = 5e-4
_LEAST_LONE_CUT = 0.012  # of a joint that is stepped alone: less may be a capture's rounding

_SHORTEST_POSE = 0.03  # seconds: a shorter one is a capture's doubled frame
_LONGEST_MOVE = 0.17  # seconds of in-betweens before each pose
_LONGEST_FLURRY = 4  # steps on ones between poses on twos
_LONGEST_TWOS = 3  # steps for which such a pose is held
_FEWEST_CUTS = 3  # that make a pattern
_LEAST_CUT_SHARE = 0.8  # of the movement of a joint that is stepped alone


@dataclass(frozen=True, eq=False)
class Stepping:
    """Both are (frames - 1, ...)."""

    holds: Array
    cuts: Array


def _stepping(change: Array, rate: float) -> Stepping:
    """From the size of each step, (frames - 1,). A pause that is eased into and out of is no hold."""
    still = change < _STILL
    holds = np.zeros(len(still), bool)
    cuts = np.zeros(len(still), bool)
    pauses = [(start, stop) for start, stop in runs(still) if stop - start + 1 >= _SHORTEST_POSE * rate]
    if pauses and pauses[-1][1] == len(still) - 1:  # the last pose may have only its own frame
        pauses.append((len(still), len(still)))
    if len(pauses) < 2:
        return Stepping(holds, cuts)
    starts, stops = np.transpose(pauses)
    moves = starts[1:] - stops[:-1]
    brief = stops - starts <= _LONGEST_TWOS
    flurries = (moves <= _LONGEST_FLURRY) & brief[:-1] & brief[1:]
    sudden = (moves == 1) & (change[stops[:-1]] > _LEAST_CUT)
    if flurries.sum() >= _FEWEST_CUTS:
        sudden |= flurries
    for index in np.flatnonzero(sudden):
        holds[starts[index] : stops[index + 1]] = True
        cuts[stops[index] : starts[index + 1]] = True
    if sudden[0] and starts[0] <= _LONGEST_FLURRY:  # and so may the first ones
        cuts[: starts[0]] = True
    return Stepping(holds & still, cuts & ~still)


def _changes(values: Array) -> Array:
    """The size of each joint's steps, (frames - 1, joints), from (frames, joints, n)."""
    change: Array = np.abs(values[1:, :, 0] - values[:-1, :, 0])
    for component in range(1, values.shape[2]):  # several times as fast as a reduction over so short an axis
        np.maximum(change, np.abs(values[1:, :, component] - values[:-1, :, component]), out=change)
    return change


def _of_channel(change: Array, pose: Stepping, rate: float) -> Stepping:
    """One kind of channel, (frames - 1, joints). A joint holds with the whole pose, or else in its own rhythm."""
    still = change < _STILL
    with_pose = still[pose.holds].all(axis=0)  # the root may travel on ones under a body on twos
    holds = np.outer(pose.holds, with_pose)
    cuts = np.outer(pose.cuts, with_pose)
    leaps = (change[1:] > _LEAST_LONE_CUT) & still[:-1]
    for joint in np.flatnonzero(leaps.sum(axis=0) >= _FEWEST_CUTS):
        own = _stepping(change[:, joint], rate)
        sizes = change[own.cuts, joint]
        if len(sizes) >= _FEWEST_CUTS and sizes.sum() > _LEAST_CUT_SHARE * change[:, joint].sum():
            holds[:, joint] |= own.holds & ~pose.cuts
            cuts[:, joint] |= own.cuts
    return Stepping(holds, cuts)


@cached
def find_steps(motion: Motion) -> dict[str, Stepping]:
    """Each kind of channel that is stepped somewhere, by its field in a `Motion`. Masks are (frames - 1, joints)."""
    calibration_frames = motion.setup.calibration_frames
    if len(motion) - calibration_frames < 3:
        return {}
    changes = {name: _changes(getattr(motion, name)[calibration_frames:]) for name in _CHANNELS}
    pose = _stepping(changes["rotations"].max(axis=1), motion.rate)
    found = {}
    for name, change in changes.items():
        own = _of_channel(change, pose, motion.rate)
        if own.holds.any():
            found[name] = Stepping(*(np.pad(mask, [(calibration_frames, 0), (0, 0)]) for mask in (own.holds, own.cuts)))
    return found


def _pose_bounds(holds: Array) -> tuple[Array, Array]:
    """The first and last frame of the pose that each frame shows, (frames, joints), from (frames - 1, joints)."""
    frames = np.arange(len(holds) + 1)[:, None]
    first = np.maximum.accumulate(np.where(np.pad(holds, [(1, 0), (0, 0)]), 0, frames), axis=0)
    ends = np.where(np.pad(holds, [(0, 1), (0, 0)]), len(holds), frames)
    return first, np.minimum.accumulate(ends[::-1], axis=0)[::-1]


def _leaving(motion: Motion, own: Stepping) -> tuple[Array, Array, Array]:
    """As `_pose_bounds`, and between the two the frame from which in-betweens lead to the next pose."""
    first, last = _pose_bounds(own.holds)
    ends_in_cut = np.take_along_axis(np.pad(own.cuts, [(0, 1), (0, 0)]), last, axis=0)
    longest = max(int(_LONGEST_MOVE * motion.rate), 1)
    return first, np.where(ends_in_cut, np.maximum(first, last + 1 - longest), last), last


def _at(values: Array, frames: Array) -> Array:
    """Each joint's values, (frames, joints, n), at its own frames, (samples, joints)."""
    return np.take_along_axis(values, frames[..., None], axis=0)


def with_in_betweens(motion: Motion) -> Motion:
    """The clip with the end of each hold moving on to the next pose. One that is not stepped is handed back."""
    filled: dict[str, Any] = {}
    for name, own in find_steps(motion).items():
        values = getattr(motion, name)
        _, leaves, last = _leaving(motion, own)
        share = (np.maximum(np.arange(len(motion))[:, None] - leaves, 0) / (last + 1 - leaves))[..., None]
        moved = values + share * (_at(values, np.minimum(last + 1, len(motion) - 1)) - values)
        filled[name] = np.where(share > 0, quat.normalized(moved), values) if name == "rotations" else moved
    return replace(motion, **filled) if filled else motion


def held_like(source: Motion, result: Motion, frames: Array) -> Motion:
    """A result that was made of the source `with_in_betweens`, held again wherever the source is.

    `frames` is the source's frame, whole or not, at each of the result's, (frames,).
    The result may have another skeleton.
    """
    shown = np.clip(frames + 1e-6, 0, len(source) - 1).astype(int)
    own_frames = np.arange(len(result))
    held: dict[str, Any] = {}
    for name, own in find_steps(source).items():
        if result.skeleton.names != source.skeleton.names:
            own = Stepping(own.holds.all(axis=1, keepdims=True), own.cuts.any(axis=1, keepdims=True))
        first, leaves, last = (bound[shown] for bound in _leaving(source, own))
        settled = np.round(np.interp((first + leaves) // 2, frames, own_frames)).astype(int)
        # The first and last pose are the result's own, so that a loop stays closed.
        settled[last == last[-1]] = len(result) - 1
        settled[first == first[0]] = 0
        held[name] = _at(getattr(result, name), np.where(first < last, settled, own_frames[:, None]))
    if "rotations" in held:
        held["rotations"] = quat.continuous(held["rotations"])
    return replace(result, **held) if held else result


def sampled_in_steps(own: Stepping, values: Array, at: Array, between: Array) -> Array:
    """Values that were interpolated at these frames, (samples,), with the pose that shows wherever it is stepped.

    `values` is (frames, joints, n), and `between` and the result are (samples, joints, n).
    """
    shown = np.clip(at + 1e-6, 0, len(values) - 1).astype(int)
    is_stepped = (own.holds | own.cuts)[np.minimum(shown, len(values) - 2)]
    return np.where(is_stepped[..., None], values[shown], between)
