"""Time maps, and sampling a clip between its frames."""

from dataclasses import dataclass, replace

import numpy as np

from .. import capacity
from ..errors import MotionError
from ..maths.filters import cubic_at
from ..maths.vectors import TINY, Array, length
from . import stepped
from .motion import Motion, unit_scales

# What one joint on one frame needs at the peak. Reading and writing take 230 bytes, most effects 300 to 500, a blend
# 660, and Blender's glTF exporter 800.
BYTES_A_SAMPLE = 800
_FEWEST_JOINTS = 4  # a frame costs this much however small the rig is
_SAMPLES_AT_ONCE = 100_000  # joints times frames. Interpolating takes five times their memory
_INSTANT = 1e-6  # seconds


@dataclass(frozen=True, eq=False)
class TimeMap:
    """Where each moment of the input lands in the result: rising knots, in seconds, joined by lines."""

    source: Array
    result: Array
    cuts: bool = False  # what lies outside the knots is dropped

    @staticmethod
    def uniform(before: float, after: float) -> "TimeMap":
        return TimeMap(np.array([0.0, before]), np.array([0.0, after]))

    def inverse(self) -> "TimeMap":
        return TimeMap(self.result, self.source)

    def __call__(self, seconds: Array) -> Array:
        """Past either end the map goes on at that end's speed, which key handles and markers need."""
        slopes = np.diff(self.result) / np.diff(self.source)
        early = np.minimum(seconds - self.source[0], 0)
        late = np.maximum(seconds - self.source[-1], 0)
        return np.asarray(np.interp(seconds, self.source, self.result) + slopes[0] * early + slopes[-1] * late)


def chained(first: TimeMap | None, second: TimeMap | None) -> TimeMap | None:
    """The map that does the first and then the second."""
    if first is None or second is None:
        return first or second
    # Knots are gathered in the time between the two, where both have some.
    knots = np.union1d(first.result, second.source)
    kept = [ends for ends, cuts in ((first.result, first.cuts), (second.source, second.cuts)) if cuts]
    if kept:
        start = max(ends[0] for ends in kept)
        end = min(ends[-1] for ends in kept)
        if end - start < _INSTANT:  # the second keeps only frames that the first added
            return TimeMap(first.source[-1] + np.array([-_INSTANT, 0]), np.array([0, _INSTANT]), cuts=True)
        knots = np.union1d([start, end], knots[(knots > start) & (knots < end)])
    source = first.inverse()(knots)
    apart = (np.diff(knots, prepend=-np.inf) > 1e-9) & (np.diff(source, prepend=-np.inf) > 0)
    source, result = source[apart], second(knots[apart])
    if not kept and np.abs(source - result).max() < _INSTANT:  # the second undoes the first
        return None
    return TimeMap(source, result, cuts=bool(kept))


def nearest(values: Array, at: Array) -> Array:
    """`values` is (frames, ...) and `at` is (samples,), in frames. Returns (samples, ...)."""
    return np.asarray(values[np.clip(np.round(at).astype(int), 0, len(values) - 1)])


def check_length(frames: float, joints: int, bytes_each: int = BYTES_A_SAMPLE) -> None:
    """Refuse a clip that would not fit in memory. Call it before anything of that length is made."""
    memory = capacity.usable_bytes()
    most = memory / (bytes_each * max(joints, _FEWEST_JOINTS))
    if frames > most:
        raise MotionError(
            f"The clip would have {frames:,.0f} frames, too many to hold: {memory / 1e9:.1f} GB of memory has room "
            f"for {int(most):,}. Trim it first, or ask for a shorter result."
        )


def whole(count: float) -> int:
    """The nearest. A half must go the same way whatever rounding errors it has, such as those of another frame rate."""
    return round(round(count, 4))


def sample(motion: Motion, seconds: Array, rate: float) -> Motion:
    """A clip at the given rate whose frames are the input at those moments, (frames,). Stepped poses stay so."""
    check_length(len(seconds), len(motion.skeleton))
    at = seconds * motion.rate
    calibration_frames = motion.setup.calibration_frames
    # The leap out of a calibration pose is no movement: interpolating across it would ring.
    early = at < calibration_frames - 1e-6 if calibration_frames else np.zeros(len(at), bool)
    held = np.clip(np.round(at[early]).astype(int), 0, max(calibration_frames - 1, 0))

    steps = stepped.find_steps(motion)

    def resampled(name: str) -> Array:
        values = getattr(motion, name)
        result = np.repeat(values[:1], len(at), axis=0)
        moving = np.flatnonzero((values != values[0]).any(axis=(0, 2)))
        for joints in np.array_split(moving, 1 + len(moving) * len(at) // _SAMPLES_AT_ONCE):
            result[:, joints] = cubic_at(values[calibration_frames:, joints], at - calibration_frames)
        if name in steps:
            result = stepped.sampled_in_steps(steps[name], values, at, result)
        result[early] = values[held]
        if name == "rotations":
            result /= np.maximum(length(result), TINY)[..., None]
        return result

    return replace(
        motion,
        rate=rate,
        rotations=resampled("rotations"),
        translations=resampled("translations"),
        scales=unit_scales(len(at), len(motion.skeleton)) if (motion.scales == 1).all() else resampled("scales"),
        setup=replace(motion.setup, calibration_frames=int(early.sum())),
        **motion.marks(lambda marks: nearest(marks, at)),
    )


def key_rate(motion: Motion) -> float:
    """The clip's own rate, raised to fit the frames of its timeline. A retimed result of it is held at this."""
    in_a_frame = motion.rate * motion.frame_time
    return float(np.ceil(in_a_frame - 1e-3) / motion.frame_time)


def at_exact_rate(motion: Motion, rate: float) -> Motion:
    """The clip at another rate and its true speed, less any part of a frame at its end."""
    if abs(rate / motion.rate - 1) < 1e-6:
        return motion
    check_length(motion.duration * rate, len(motion.skeleton))
    return sample(motion, np.arange(int(motion.duration * rate + 1e-3) + 1) / rate, rate)


def at_rate(motion: Motion, rate: float) -> Motion:
    """The clip from end to end in whole frames of another rate."""
    frames = max(whole(motion.duration * rate) + 1, min(len(motion), 2))
    if frames == len(motion):
        return replace(motion, rate=rate)
    check_length(frames, len(motion.skeleton))
    return sample(motion, np.linspace(0, motion.duration, frames), rate)
