"""Making a clip longer or shorter, by whole frames of its timeline."""

from dataclasses import replace

import numpy as np

from ..maths.vectors import Array
from ..notes import Note
from . import cycles
from .calibration_frames import with_calibration_frames
from .edit import Edit
from .motion import Motion
from .timing import TimeMap, check_length, sample, whole


def stretch(motion: Motion, factor: float) -> Edit:
    """Multiply the duration, end to end, rounding to whole frames so that the last pose is on one."""
    if abs(factor - 1) < 1e-6:
        return Edit(motion)
    frame = motion.frame_time
    motion = motion.with_setup(frame_time=frame)
    seam = cycles.seam(motion.performance())
    leads_on = seam == "leads_on"
    before = motion.duration + (1 / motion.rate if leads_on else 0)
    frames = max(whole(before * factor / frame), 2 if leads_on else 1)
    after = frames * frame
    note = f"Time × {after / before:.3f}"
    note += f" (× {factor:.3f}, rounded to whole frames)." if abs(after / before - factor) >= 5e-4 else "."
    if abs(after / before - 1) < 1e-6:
        return Edit(motion, notes=(Note.done(note),))
    if motion.setup.calibration_frames and seam != "none":
        return replace(_loop_with_calibration_frames(motion, seam, after), notes=(Note.done(note),))
    if not leads_on:
        result = replace(motion, rate=motion.rate * before / after)
        return Edit(result, TimeMap.uniform(before, after), notes=(Note.done(note),), same_poses=True)
    # The step from the last frame back to the first is part of this loop, so its frames are all new.
    samples = frames * max(1, round(frame * motion.rate))
    check_length(samples, len(motion.skeleton))
    closed = cycles.continued(motion, "leads_on", 0, 1)
    result = sample(closed, np.arange(samples) * before / samples, samples / after)
    return Edit(result, TimeMap.uniform(motion.duration, result.duration), notes=(Note.done(note),))


def _loop_with_calibration_frames(motion: Motion, seam: cycles.Seam, duration: float) -> Edit:
    """A loop must also start on a frame, so the calibration pose before it is rounded to whole frames by itself."""
    calibration_frames = motion.setup.calibration_frames
    cycle = motion.performance()
    period = cycles.period(cycle, seam)
    steps = max(whole(duration * motion.rate), 3)
    new_calibration_frames = int(
        np.clip(round(steps * calibration_frames / (calibration_frames + period)), 1, steps - 2)
    )
    rate = steps / duration
    check_length(steps, len(motion.skeleton))
    count = steps - new_calibration_frames + (seam == "repeats")
    closed = cycles.continued(cycle, seam, 0, int(seam == "leads_on"))
    moments = np.arange(count) * period / (steps - new_calibration_frames) / motion.rate
    opening = motion.take(np.arange(new_calibration_frames) * calibration_frames // new_calibration_frames)
    result = with_calibration_frames(opening, Edit(sample(closed, moments, rate))).motion
    time_map = TimeMap(
        np.array([0, calibration_frames / motion.rate, motion.duration]),
        np.array([0, new_calibration_frames / rate, result.duration]),
    )
    return Edit(result, time_map, same_poses=seam == "repeats")


def ending_on_a_frame(edit: Edit) -> Edit:
    """A clip that was stretched and then cut may end between two frames. Fit it to the nearer one."""
    motion = edit.motion
    frames = motion.duration / motion.frame_time
    if abs(frames - round(frames)) < 1e-4 or cycles.seam(motion) == "leads_on":
        return edit
    duration = max(whole(frames), 1) * motion.frame_time
    fitted = replace(motion, rate=motion.rate * motion.duration / duration)
    return edit.then(Edit(fitted, TimeMap.uniform(motion.duration, duration), same_poses=True))


def on_whole_frames(base: Motion, clock: Array) -> tuple[Array, float, TimeMap | None]:
    """From the result's time at each base frame: the base's time at each result frame, the rate and the map.

    `clock` is (base frames,), and the times returned are (result frames,), both in seconds.
    """
    if np.abs(clock - base.times).max() < 1e-7:
        return base.times, base.rate, None
    duration = max(whole(clock[-1] / base.frame_time), 1) * base.frame_time
    steps = max(whole(duration * base.rate), 1)
    check_length(steps, len(base.skeleton))
    # The rounding goes where time was changed anyway, so that frames outside a range stay whole.
    ticks = np.diff(clock)
    changed = np.where(np.abs(ticks * base.rate - 1) > 1e-9, ticks, 0)
    if changed.sum() <= 2 * base.frame_time:
        changed = ticks
    share_of_rounding = np.append(0, np.cumsum(changed)) / changed.sum()
    time_map = TimeMap(base.times, clock + (duration - clock[-1]) * share_of_rounding)
    moments = np.interp(np.linspace(0, duration, steps + 1), time_map.result, base.times)
    return moments, steps / duration, time_map
