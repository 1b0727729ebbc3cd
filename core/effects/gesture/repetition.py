"""Repeating strokes, or taking repeats out.

Every pose is the performer's own: a series gains or loses whole cycles, and a single stroke goes back along its way.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...analysis import signals
from ...analysis.gesture.habits import strokes_in_a_unit
from ...analysis.gesture.strokes import Gestures, Series, find_gestures, walking
from ...anatomy import measurements
from ...clip import timing
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.stretch import ending_on_a_frame
from ...clip.timing import TimeMap
from ...maths.filters import smooth
from ...maths.vectors import HORIZONTAL, Array, length, smoothstep
from ...notes import Note
from .. import scope
from ..base import Context
from .gesturing import arm_mask
from .search import find_amount

_WHOLE_STROKE = 0.6  # arm lengths. A longer one is repeated from this far back, or from this share of its way
_TURNING = 0.035  # seconds over which time turns round
_ON_THE_SPOT = 0.4  # leg lengths that the hips may range over, if the whole body is to repeat
_STILL = 0.3  # arm lengths a second, under which time is easily made up
_ALWAYS_SLACK = 0.15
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
            motion = scope.mix(early, late, weights)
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
    (sweep,) = series.sweeps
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


def _in_the_same_time(motion: Motion, edited: Motion, time_map: TimeMap, borders: list[int]) -> Motion:
    """The time is made up between each two of these frames of the input, most of it while the hands are slow."""
    speed = smooth(find_gestures(edited).wrists.speeds.max(axis=1), 2 * _TURNING, motion.rate, mirrored=True)
    slack = _ALWAYS_SLACK + 1 / (1 + (speed[1:] / _STILL) ** 2)
    theirs = np.round(time_map(np.array(borders) / motion.rate) * motion.rate).astype(int)
    lasts = np.ones(len(edited) - 1)
    for (start, stop), frames in zip(pairwise(theirs), np.diff(borders), strict=True):
        lasts[start:stop] = _fitted(slack[start:stop], frames)
    clock = np.append(0, np.cumsum(lasts))
    return timing.sample(edited, np.interp(np.linspace(0, clock[-1], len(motion)), clock, edited.times), motion.rate)


def _travels(motion: Motion, all_series: list[Series]) -> bool:
    path = signals.body_path(motion) * HORIZONTAL
    ranges = [length(np.ptp(path[series.start : series.stop + 1], axis=0)) for series in all_series]
    is_walking = any(walking(motion)[series.start : series.stop + 1].max() > 0.5 for series in all_series)
    return bool(is_walking or max(ranges) > _ON_THE_SPOT * measurements.leg_length(motion))


def repeated(motion: Motion, repetition: float, context: Context, keep_length: bool) -> Edit:
    if not repetition:
        return Edit(motion)
    gestures = find_gestures(motion)
    all_series = gestures.series
    weights = np.array([context.frames[series.start : series.stop + 1].min() for series in all_series])
    counts = _counts(all_series, repetition * weights)
    chosen = [(series, count) for series, count in zip(all_series, counts, strict=True) if count]
    if not chosen:
        return Edit(
            motion, notes=(Note.done(f"No stroke to {'repeat' if repetition > 0 else 'take out'} at this amount."),)
        )
    changes = [_change(gestures, series, count if repetition > 0 else -count) for series, count in chosen]
    timing.check_length(len(motion) + sum(change.gain for change in changes), len(motion.skeleton))
    edited = motion
    for change in reversed(changes):
        edited = change.of(edited)
    time_map = _time_map(motion, changes)
    notes = (Note.done(f"Strokes {'added' if repetition > 0 else 'taken out'}: {sum(counts)}."),)
    is_whole = context.joints.all() and not _travels(motion, [series for series, _ in chosen])
    if is_whole and not keep_length:
        return ending_on_a_frame(Edit(edited, time_map, notes=notes))
    first, last = np.flatnonzero(context.frames)[[0, -1]].tolist()
    between = [(earlier.stop + later.start) // 2 for (earlier, _), (later, _) in pairwise(chosen)]
    edited = _in_the_same_time(motion, edited, time_map, [first, *between, last])
    # The legs go on as they did, and so the arms alone repeat.
    return Edit(
        scope.mix(motion, edited, np.outer(context.frames > 0, arm_mask(motion) & context.joints) * 1.0), notes=notes
    )
