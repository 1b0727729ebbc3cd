"""Time warping (Förger and Takala, example 1)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import alignment, signals
from ...analysis.warps import Warp, evenly
from ...clip import timing
from ...clip.motion import Motion
from ...clip.posing import mix
from ...clip.stretch import on_whole_frames
from ...clip.timing import TimeMap
from ...contact.feet import find_contacts
from ...maths.vectors import Array
from ...notes import Note
from ...settings import setting
from ..base import Context
from ..proposal import Proposal
from .ensemble import retargeted, shared_clock, unmatched_note


@dataclass(frozen=True)
class AlignTime:
    """Change the clip's timing so that it does things when another clip does"""

    to: str = setting("", clip=True, tip="The clip whose timing to take")
    method: str = setting("auto", tip="How moments are matched", choices=alignment.METHODS)


def _warp(base: Motion, other: Motion, settings: AlignTime) -> tuple[Warp, list[Note]]:
    """A method that was asked for by name is used whatever the clips show."""
    found = alignment.align(base, other, settings.method)
    if found.same_action or found.warp.window or settings.method != "auto":
        return found.warp, []
    return evenly(base, other), [unmatched_note(settings.to, "only its length was taken")]


def align_time(motion: Motion, settings: AlignTime, context: Context) -> Proposal:
    other = retargeted(context, settings.to, motion).motion
    if context.frames.min() < 1 or not context.joints.all():
        return _align_part(motion, other, settings, context)
    warp, notes = _warp(other, motion, settings)
    duration = max(round(other.duration / motion.frame_time), 1) * motion.frame_time
    steps = max(round(duration * motion.rate), 1)
    timing.check_length(steps, len(motion.skeleton))
    moments = np.interp(np.linspace(0, other.duration, steps + 1), other.times, warp.times)
    if warp.window:
        notes.append(Note.done(f"The clip's steps were repeated to last as long as '{settings.to}'."))
        return replace(_repeated(motion, warp, moments, duration), notes=tuple(notes))
    moments = np.maximum.accumulate(moments) + np.linspace(0, 1e-9, steps + 1)  # a time map must rise
    if steps + 1 == len(motion) and np.abs(moments - motion.times).max() < 1e-7:
        return Proposal(motion)
    cuts = bool(moments[0] > 1e-6 or moments[-1] < motion.duration - 1e-6)
    if cuts:
        notes.append(Note.done(f"Kept the steps from {moments[0]:.2f} s to {moments[-1]:.2f} s."))
    time_map = TimeMap(moments, np.linspace(0, duration, steps + 1), cuts)
    return Proposal(timing.sample(motion, moments, steps / duration), time_map, notes=tuple(notes), same_poses=True)


def _repeated(motion: Motion, warp: Warp, moments: Array, duration: float) -> Proposal:
    """The clip at these moments, (frames,), which go round the warp's window."""
    steps = len(moments) - 1
    repeated = warp.follow(signals.split(motion), motion.rate, moments)
    template = timing.sample(motion, np.linspace(0, motion.duration, steps + 1), steps / duration)
    result = signals.join(replace(repeated, travel=repeated.travel - repeated.travel[0]), motion, template)
    inside, _ = warp.wrapped(moments)
    contacts = timing.nearest(find_contacts(motion), inside * motion.rate)
    return Proposal(result, TimeMap.uniform(motion.duration, duration), contacts=contacts)


def _align_part(motion: Motion, other: Motion, settings: AlignTime, context: Context) -> Proposal:
    """A range takes the other's pace and the rest shifts. A body part takes its rhythm within the clip's length."""
    warp, remarks = _warp(motion, other, settings)
    clock = shared_clock(motion, [warp], [1], context.frames)
    notes = tuple(remarks)
    if context.joints.all():
        moments, rate, time_map = on_whole_frames(motion, clock)
        return Proposal(timing.sample(motion, moments, rate), time_map, notes=notes, same_poses=True)
    moments = np.interp(motion.times, clock * motion.duration / clock[-1], motion.times)
    warped = timing.sample(motion, moments, motion.rate)
    return Proposal(mix(motion, warped, np.outer(context.frames, context.joints)), notes=notes)
