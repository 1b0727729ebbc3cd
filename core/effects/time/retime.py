"""Effects that change only time: retime and trim."""

from dataclasses import dataclass

import numpy as np

from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.stretch import on_whole_frames, stretch
from ...clip.timing import TimeMap, sample, whole
from ...errors import MotionError
from ...notes import Note
from ...settings import moment, setting
from ..base import Context


@dataclass(frozen=True)
class Retime:
    """Play the clip faster or slower"""

    speed: float = setting(
        1.0, limits=(0.01, 100), usual=(0.25, 4), neutral=1, steady=1.0, tip="2 is twice as fast, 0.5 half as fast"
    )
    duration: float | None = setting(
        None, limits=(0.01, 100_000), usual=(0, 60), unit="s", tip="Length of the result. Wins over the speed"
    )


def retime(motion: Motion, settings: Retime, context: Context) -> Edit:
    factor = settings.duration / motion.duration if settings.duration else 1 / settings.speed
    if not np.ptp(context.frames):
        return stretch(motion, factor ** float(context.frames[0]))
    between_frames = (context.frames[1:] + context.frames[:-1]) / 2
    moments, rate, time_map = on_whole_frames(motion, np.append(0, np.cumsum(factor**between_frames)) / motion.rate)
    return Edit(sample(motion, moments, rate), time_map, same_poses=True) if time_map else Edit(motion)


@dataclass(frozen=True)
class Trim:
    """Keep a part of the clip. With no times given, cut off a calibration pose"""

    start: float | None = moment("Where the kept part starts, from the clip's start")
    end: float | None = moment("Where the kept part ends, from the clip's start")


def trim(motion: Motion, settings: Trim, context: Context) -> Edit:
    first = motion.setup.calibration_frames if settings.start is None else whole(settings.start * motion.rate)
    last = len(motion) - 1 if settings.end is None else min(whole(settings.end * motion.rate), len(motion) - 1)
    if last <= first:
        raise MotionError(
            f"Trimming would leave nothing of this {motion.duration:.2f} s clip. "
            "Give a start inside it and an end after the start, in seconds."
        )
    if last - first == len(motion) - 1:
        return Edit(motion)
    kept = motion.take(slice(first, last + 1))
    time_map = TimeMap(np.array([first, last]) / motion.rate, np.array([0, kept.duration]), cuts=True)
    note = Note.done(f"Kept {first / motion.rate:.2f} s to {last / motion.rate:.2f} s.")
    return Edit(kept, time_map, notes=(note,), same_poses=True)
