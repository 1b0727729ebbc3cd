"""Time warping, blending and style transfer (Förger and Takala, examples 1 to 6)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.contacts import find_contacts
from ...clip import timing
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.stretch import on_whole_frames
from ...clip.timing import TimeMap
from ...errors import UsageError
from ...maths import rotations
from ...notes import Note
from ...settings import setting
from .. import scope
from ..base import Context
from . import alignment
from .ensemble import Ensemble, conformed, mismatch_note, paced
from .mixing import KEEP_TIMING_TIP, weighted


@dataclass(frozen=True)
class AlignTime:
    """Change the clip's timing so that it does things when another clip does"""

    to: str = setting("", clip=True, tip="The clip whose timing to take")
    method: str = setting("auto", tip="How moments are matched", choices=alignment.METHODS)


def align_time(motion: Motion, settings: AlignTime, context: Context) -> Edit:
    other = conformed(context, settings.to, motion)[0]
    if context.frames.min() < 1 or not context.joints.all():
        return _align_part(motion, other, settings, context)
    warp, mismatch = alignment.align(other, motion, settings.method)
    notes = mismatch_note(settings.to, mismatch)
    duration = max(round(other.duration / motion.frame_time), 1) * motion.frame_time
    steps = max(round(duration * motion.rate), 1)
    timing.check_length(steps, len(motion.skeleton))
    moments = np.interp(np.linspace(0, other.duration, steps + 1), other.times, warp.times)
    if warp.window is None:
        moments = np.maximum.accumulate(moments) + np.linspace(0, 1e-9, steps + 1)
        if steps + 1 == len(motion) and np.abs(moments - motion.times).max() < 1e-7:
            return Edit(motion)
        cuts = bool(moments[0] > 1e-6 or moments[-1] < motion.duration - 1e-6)
        notes += [Note.done(f"Kept the steps from {moments[0]:.2f} s to {moments[-1]:.2f} s.")] * cuts
        time_map = TimeMap(moments, np.linspace(0, duration, steps + 1), cuts)
        return Edit(timing.sample(motion, moments, steps / duration), time_map, notes=tuple(notes), same_poses=True)
    repeated = warp.follow(signals.split(motion), motion.rate, moments)
    template = timing.sample(motion, np.linspace(0, motion.duration, steps + 1), steps / duration)
    result = signals.join(replace(repeated, travel=repeated.travel - repeated.travel[0]), motion, template)
    contacts = timing.nearest(find_contacts(motion), warp.wrapped(moments)[0] * motion.rate)
    notes.append(Note.done(f"The clip's steps were repeated to last as long as '{settings.to}'."))
    return Edit(result, TimeMap.uniform(motion.duration, duration), notes=tuple(notes), contacts=contacts)


def _align_part(motion: Motion, other: Motion, settings: AlignTime, context: Context) -> Edit:
    """A range takes the other's pace and the rest shifts. A body part takes its rhythm within the clip's length."""
    warp, mismatch = alignment.align(motion, other, settings.method)
    clock, notes = paced(motion, [warp], [1], context.frames), tuple(mismatch_note(settings.to, mismatch))
    if context.joints.all():
        moments, rate, time_map = on_whole_frames(motion, clock)
        return Edit(timing.sample(motion, moments, rate), time_map, notes=notes, same_poses=True)
    warped = timing.sample(
        motion, np.interp(motion.times, clock * motion.duration / clock[-1], motion.times), motion.rate
    )
    return Edit(scope.mix(motion, warped, np.outer(context.frames, context.joints)), notes=notes)


@dataclass(frozen=True)
class Blend:
    """Mix the clip with others that show the same action in other styles"""

    clips: tuple[str, ...] = setting((), clip=True, tip="The other clips")
    weights: tuple[float, ...] = setting(
        (),
        limits=(-10, 10),
        usual=(-1, 2),
        sliders="clips",
        tip="Each one's share, equal if left out. This clip takes what is left of 1. Below 0 or above 1 exaggerates",
    )
    keep_timing: bool = setting(False, tip=KEEP_TIMING_TIP)


def blend(motion: Motion, settings: Blend, context: Context) -> Edit:
    weights = settings.weights or (1 / (len(settings.clips) + 1),) * len(settings.clips)
    if len(weights) != len(settings.clips):
        raise UsageError(
            f"There are {len(weights)} weights for {len(settings.clips)} clip(s). "
            "Give one for each; this clip takes the rest."
        )
    if not any(weights):
        return Edit(motion)
    group = Ensemble(motion, context, settings.clips)
    if not settings.keep_timing:
        group.take_timing(weights)
    own, others = group.own(), group.others()
    result, notes = weighted(own, others, weights)
    if len(others) == 1:
        result = replace(result, turns=rotations.slerp(own.turns, others[0].turns, weights[0]))
    else:
        group.notes += notes
    return group.finish(result, settings.keep_timing, weights)


@dataclass(frozen=True)
class TransferStyle:
    """Add the difference between a styled clip and a neutral one"""

    neutral: str | None = setting(None, clip=True, tip="The same action done plainly. This clip itself, if left out")
    styled: str = setting("", clip=True, tip="The action done in the style")
    amount: float = setting(1.0, limits=(-10, 10), usual=(-1, 2), neutral=0, tip="How much of the difference to add")
    keep_timing: bool = setting(False, tip=KEEP_TIMING_TIP)


def transfer_style(motion: Motion, settings: TransferStyle, context: Context) -> Edit:
    if not (amount := settings.amount):
        return Edit(motion)
    names = [settings.styled, *filter(None, [settings.neutral])]
    group, weights = Ensemble(motion, context, names), [amount, -amount][: len(names)]
    if not settings.keep_timing:
        group.take_timing(weights, as_ratio=len(names) > 1)
    own, others = group.own(), group.others()
    styled, neutral = others[0], others[1] if settings.neutral else own
    # The difference is taken in the parent's frame and put in front, so that A + (B − A) is B.
    change = rotations.to_vector(rotations.multiply(styled.turns, rotations.inverse(neutral.turns)))
    turns = rotations.multiply(rotations.from_vector(amount * change), own.turns)
    return group.finish(
        replace(weighted(own, others, weights)[0], turns=turns), settings.keep_timing, [amount / len(names)]
    )
