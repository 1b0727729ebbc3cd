"""Repeating strokes, or taking repeats out.

Every pose is the performer's own: a series gains or loses whole cycles, and a single stroke goes back along its way.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...analysis import signals
from ...analysis.gesture.habits import strokes_in_a_unit
from ...analysis.gesture.strokes import Gestures, Series, find_gestures, walking
from ...analysis.gesture.wrists import Wrists
from ...anatomy import measurements
from ...clip import timing
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.posing import mix
from ...clip.stretch import ending_on_a_frame
from ...clip.timing import TimeMap
from ...maths.filters import smooth
from ...maths.vectors import HORIZONTAL, Array, length, smoothstep
from ...notes import Note
from ..base import Context
from .gesturing import arm_mask
from .search import find_amount

_WHOLE_STROKE = 0.6  # arm lengths. A longer one is repeated from this far back, or from this share of its way
_TURNING = 0.035  # seconds over which time turns round
_ON_THE_SPOT = 0.4  # leg lengths that the hips may range over, if the whole body is to repeat
_STILL = 0.3  # arm lengths a second, under which time is easily made up
_ALWAYS_SLACK = 0.35
_ROOM = 0.65  # share of the time, at most, that repeats may take from hands that are still
_NEARBY = 1.0  # seconds around a series, in which they find it
_MOST_HURRY = 12.0  # the logarithm of a ratio


@dataclass(frozen=True)
class _Bounce:
    """At the frame `at`, time goes back by `reach` frames and forth again."""

    at: int
    reach: int
    times: int

    @property
    def gain(self) -> int:
        return 2 * self.reach * self.times

    def of(self, motion: Motion) -> Motion:
        frames = np.arange(len(motion) + self.gain)
        since = np.clip(frames - self.at, 0, self.gain)
        behind = since + self.reach - np.abs(since % (2 * self.reach) - self.reach)
        behind = smooth(behind.astype(float), _TURNING, motion.rate, mirrored=True)
        behind[[0, -1]] = 0, self.gain
        return timing.sample(motion, np.clip(frames - behind, 0, len(motion) - 1) / motion.rate, motion.rate)


@dataclass(frozen=True)
class _Skip:
    """Within `blend` frames of `at`, the clip fades into itself `reach` frames on, or back if that is negative."""

    at: int
    reach: int
    blend: int
    times: int = 1

    @property
    def gain(self) -> int:
        return -self.reach * self.times

    def of(self, motion: Motion) -> Motion:
        first, last = sorted((self.at, self.at + self.reach))
        blend = max(min(self.blend, first, len(motion) - 1 - last), 1)
        for _ in range(self.times):
            frames = np.arange(len(motion) - self.reach)
            weights = np.outer(smoothstep((frames - self.at + blend) / (2 * blend)), np.ones(len(motion.skeleton)))
            early, late = (motion.take(np.clip(own, 0, len(motion) - 1)) for own in (frames, frames + self.reach))
            motion = mix(early, late, weights)
        return motion


def _counts(all_series: list[Series], wanted: Array) -> list[int]:
    """Whole strokes, from a repetition for each series. What rounding leaves goes to the next smaller gesture."""
    counts, left = [0] * len(all_series), 0.0
    for place in sorted(range(len(all_series)), key=lambda place: -all_series[place].size):
        left += abs(wanted[place]) * strokes_in_a_unit(all_series[place].strokes, wanted[place])
        most = all_series[place].strokes - 1 if wanted[place] < 0 else np.inf
        counts[place] = int(min(max(np.floor(left + 0.5), 0), most)) if wanted[place] else 0
        left -= counts[place]
    return counts


def _bounce(gestures: Gestures, series: Series, count: int) -> _Bounce:
    sweep = series.sweeps[0]
    path = gestures.points[sweep.start : sweep.stop + 1, series.side]
    turn = int(np.argmax(length(path - path[-1]) <= _WHOLE_STROKE * max(sweep.size, 1)))
    turn = max(turn - 1 - round(_TURNING * gestures.wrists.rate), 0)  # turning round gently falls short by that
    return _Bounce(sweep.stop, max(len(path) - 1 - turn, 2), count)


def _most_alike(gestures: Gestures, series: Series, cycles: int) -> tuple[int, int]:
    """The middles of two sweeps that lie so many cycles apart."""
    middles = []
    for sweep in series.sweeps:
        path = gestures.points[sweep.start : sweep.stop + 1, series.side]
        middles.append(sweep.start + int(np.argmin(np.abs(length(path - path[0]) - length(path - path[-1])))))
    pairs = zip(middles, middles[2 * cycles :], strict=False)
    return min(pairs, key=lambda pair: length(gestures.points[pair[0]] - gestures.points[pair[1]]).sum())


def _change(gestures: Gestures, series: Series, count: int) -> _Bounce | _Skip:
    """That which gives the series so many more strokes, or fewer."""
    if series.strokes == 1:
        return _bounce(gestures, series, count)
    first, last = _most_alike(gestures, series, max(-count, 1))
    blend = round(np.median([sweep.stop - sweep.start for sweep in series.sweeps]) / 2)
    return _Skip(last, first - last, blend, count) if count > 0 else _Skip(first, last - first, blend)


def _time_map(motion: Motion, changes: list[_Bounce | _Skip]) -> TimeMap:
    """Repeats lie between two frames of the input, and what is skipped between two of the result."""
    knots, gained = [(0.0, 0.0)], 0
    for change in changes:
        before, after = change.at - 0.4, change.at - 0.1 + max(-change.gain, 0)
        knots += [(before, before + gained), (after, after + gained + change.gain)]
        gained += change.gain
    source, result = np.array([*knots, (len(motion) - 1, len(motion) - 1 + gained)]).T / motion.rate
    return TimeMap(source, result)


def _fitted(slack: Array, frames: int) -> Array:
    """How long each step is to last, so that all take this many frames. Those with most slack change most."""
    amount = find_amount(lambda by: float(np.exp(by * slack).sum()), frames, -_MOST_HURRY, _MOST_HURRY)
    lasts = np.exp(amount * slack)
    return np.asarray(lasts * frames / max(lasts.sum(), 1e-9))


def _slack(motion: Motion, side: int) -> Array:
    """From one frame to the next, how readily its time is changed: 1 where that hand is still, (frames - 1,)."""
    speed = smooth(Wrists.of(motion).speeds[1:, side], 2 * _TURNING, motion.rate, mirrored=True)
    return np.asarray(_ALWAYS_SLACK + (1 - _ALWAYS_SLACK) / (1 + (speed / _STILL) ** 2))


def _in_the_same_time(motion: Motion, change: _Bounce | _Skip, side: int, span: slice) -> Motion:
    """With the change, and its time made up within these frames."""
    edited = change.of(motion)
    steps = slice(span.start, span.stop - 1 + change.gain)
    lasts = np.ones(len(edited) - 1)
    lasts[steps] = _fitted(_slack(edited, side)[steps], span.stop - 1 - span.start)
    clock = np.append(0, np.cumsum(lasts))
    return timing.sample(edited, np.interp(np.arange(len(motion)), clock, edited.times), motion.rate)


def _by_the_arms(
    motion: Motion, gestures: Gestures, chosen: list[tuple[Series, int]], context: Context
) -> tuple[Motion, int]:
    """The clip at its own length, with the rest of the body as it was, and the strokes that there was room for."""
    first, last = np.flatnonzero(context.frames)[[0, -1]].tolist()
    borders = [first, *((one.stop + other.start) // 2 for (one, _), (other, _) in pairwise(chosen)), last]
    result, done = motion, 0
    for (series, count), (earliest, latest) in zip(chosen, pairwise(borders), strict=True):
        # A hand that makes fewer strokes stays up for as long as it did.
        reach = round(_NEARBY * motion.rate * (1 if count > 0 else 0.3))
        span = slice(max(series.start - reach, earliest), min(series.stop + reach, latest) + 1)
        room = _ROOM * _slack(motion, series.side)[span].sum()
        while count > 0 and _change(gestures, series, count).gain > room:
            count -= 1
        if count:
            edited = _in_the_same_time(motion, _change(gestures, series, count), series.side, span)
            at_work = [own for own in gestures.excursions if own.start < series.stop and series.start < own.stop]
            sides = {series.side} | {own.side for own in at_work if own.size > series.size / 2}
            weights = np.zeros((len(motion), len(motion.skeleton)))
            weights[span] = arm_mask(motion, sides) & context.joints
            result, done = mix(result, edited, weights), done + abs(count)
    return result, done


def _travels(motion: Motion, all_series: list[Series]) -> bool:
    path = signals.body_path(motion) * HORIZONTAL
    ranges = [length(np.ptp(path[series.start : series.stop + 1], axis=0)) for series in all_series]
    is_walking = any(walking(motion)[series.start : series.stop + 1].max() > 0.5 for series in all_series)
    return bool(is_walking or max(ranges) > _ON_THE_SPOT * measurements.leg_length(motion))


def _within(series: Series, frames: Array) -> Series:
    return Series(series.side, tuple(sweep for sweep in series.sweeps if frames[sweep.start : sweep.stop + 1].all()))


def repeated(motion: Motion, repetition: float, context: Context, keep_length: bool) -> Edit:
    if not repetition:
        return Edit(motion)
    gestures = find_gestures(motion)
    all_series = [own for series in gestures.series if (own := _within(series, context.frames)).sweeps]
    weights = np.array([context.frames[series.start : series.stop + 1].mean() for series in all_series])
    counts = np.sign(repetition) * np.array(_counts(all_series, repetition * weights))
    chosen = [(series, int(count)) for series, count in zip(all_series, counts, strict=True) if count]
    if not chosen:
        has_any = any(repetition > 0 or series.strokes > 1 for series in all_series)
        lack = "The hands make no whole stroke here." if repetition > 0 else "No stroke is repeated here."
        return Edit(motion, notes=(Note.done("The repetition is less than one stroke." if has_any else lack),))
    wanted, verb = int(np.abs(counts).sum()), "added" if repetition > 0 else "taken out"
    if keep_length or not context.joints.all() or _travels(motion, [series for series, _ in chosen]):
        result, done = _by_the_arms(motion, gestures, chosen, context)
        short = Note.warning(f"At the clip's own length there is room for {done} of {wanted} more strokes.")
        return Edit(result, notes=(Note.done(f"Strokes {verb}: {done}.") if done == wanted else short,))
    changes = [_change(gestures, series, count) for series, count in chosen]
    timing.check_length(len(motion) + sum(change.gain for change in changes), len(motion.skeleton))
    result = motion
    for change in reversed(changes):
        result = change.of(result)
    notes = (Note.done(f"Strokes {verb}: {wanted}."),)
    return ending_on_a_frame(Edit(result, _time_map(motion, changes), notes=notes))
