"""Making a clip uniformly longer or shorter."""

from dataclasses import replace

import numpy as np

from . import cycles
from .edit import Edit
from .motion import Motion
from .timing import TimeMap, sample


def stretch(motion: Motion, factor: float) -> Edit:
    """Multiply the duration, end to end, rounding to whole frames so that the last pose is on one."""
    if abs(factor - 1) < 1e-6:
        return Edit(motion)
    frame = motion.frame_time
    motion = motion.with_setup(frame_time=frame)
    leads_on = cycles.seam(motion) == "leads_on"
    before = motion.duration + leads_on / motion.rate
    frames = max(round(before * factor / frame), 2 if leads_on else 1)
    after = frames * frame
    note = f"Time × {after / before:.3f}"
    note += f" (× {factor:.3f}, rounded to whole frames)." if abs(after / before - factor) >= 5e-4 else "."
    if abs(after / before - 1) < 1e-6:
        return Edit(motion, notes=(note,))
    if not leads_on:
        result = replace(motion, rate=motion.rate * before / after)
        return Edit(result, TimeMap.uniform(before, after), notes=(note,), same_poses=True)
    # The step from the last frame back to the first is part of this loop, so its frames are all new.
    samples = frames * max(1, round(frame * motion.rate))
    result = sample(cycles.continued(motion, "leads_on", 0, 1), np.arange(samples) * before / samples, samples / after)
    return Edit(result, TimeMap.uniform(motion.duration, result.duration), notes=(note,))


def at_tempo(motion: Motion, edit: Edit, tempo: float) -> Edit:
    """An edit that kept every frame of the clip in place, then played this many times as fast."""
    if tempo == 1:
        return edit
    timed = stretch(edit.motion, 1 / tempo)
    return replace(timed, notes=edit.notes, same_poses=timed.same_poses and edit.motion is motion)
