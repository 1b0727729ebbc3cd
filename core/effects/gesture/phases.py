"""Changing when the wrists move. A clock is the result's time, in seconds, at each frame: (frames,)."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...analysis.expressivity import active_span, top
from ...analysis.gesture.wrists import Wrists
from ...maths import quat
from ...maths.filters import cubic_at, smooth
from ...maths.moves import Move, find_moves
from ...maths.vectors import Array, ramp, smoothstep

_SMALLEST_MOVE = 0.05  # arm lengths
_SPEED_BLUR = 0.02  # seconds
_CLOCK_BLUR = 0.04  # seconds
_STROKE_PEAK = (0.3, 0.7)  # shares of the top speed over which a move comes to count as a stroke
_STOP_PACE = 0.25  # share of the top speed that is added, so that a stop still takes time

# Shares of a move's own peak speed.
_UNDER_WAY = 0.2
_FULL_SWING = 0.8
_ENDED = 0.1


class Phases:
    """A gesture's moves. The fast ones are strokes; slower ones before and after are preparation and retraction."""

    def __init__(self, wrists: Wrists) -> None:
        self.wrists = wrists
        speeds = wrists.speeds
        top_speed = top(speeds)
        # All three are (frames,).
        self.speed = smooth(speeds.max(axis=1), _SPEED_BLUR, wrists.rate, mirrored=True)
        self.share_of_peak = np.zeros(len(self.speed))
        self.in_stroke = np.zeros(len(self.speed))
        self.strokes: list[Move] = []
        for move in find_moves(self.speed, wrists.rate, _SMALLEST_MOVE):
            frames = slice(move.start, move.stop)
            weight = ramp(move.peak / top_speed, *_STROKE_PEAK)
            self.share_of_peak[frames] = self.speed[frames] / move.peak
            self.in_stroke[frames] = weight * smoothstep(self.share_of_peak[frames] / _UNDER_WAY)
            if weight > 0.5:
                self.strokes.append(move)

    def _clock(self, lasts: Array, anchors: list[int]) -> Array:
        """From how many times as long each frame lasts, (frames,). Anchored frames keep their time."""
        lasts = np.exp(smooth(np.log(lasts), _CLOCK_BLUR, self.wrists.rate, mirrored=True))
        steps = (lasts[1:] + lasts[:-1]) / 2
        if anchors:
            for start, stop in pairwise(sorted({0, *anchors, len(steps)})):
                steps[start:stop] /= steps[start:stop].mean()
        return np.append(0, np.cumsum(steps / self.wrists.rate))

    def _end_of(self, stroke: Move) -> int:
        moving = np.flatnonzero(self.share_of_peak[stroke.start : stroke.stop] > _ENDED)
        return stroke.start + int(moving[-1])

    def quicker(self, amount: float, keeps_length: bool, rest: float = 0.0) -> Array:
        """Strokes e^amount times as fast. `rest` is the share of that which everything else takes."""
        if keeps_length:  # the time is made up in the preparation, or else in the stroke's own slow start
            lasts = np.exp(-amount * self.in_stroke * smoothstep(self.share_of_peak / _FULL_SWING))
            return self._clock(lasts, anchors=[0, *map(self._end_of, self.strokes)])
        return self._clock(np.exp(-amount * (rest + (1 - rest) * self.in_stroke)), anchors=[])

    def smoother(self, amount: float) -> Array:
        """Speed evened out across the stops between moves, or gathered into bursts for an amount below zero."""
        span = active_span(self.speed)
        lasts = np.ones(len(self.speed))
        lasts[span] = (_STOP_PACE + np.minimum(self.speed[span] / top(self.speed), 1)) ** amount
        lasts[span] /= lasts[span].mean()
        return self._clock(lasts, anchors=[0])

    def wrists_on(self, clock: Array) -> Wrists:
        """The wrists as they would be on this clock."""
        old = self.wrists
        steps = max(round(clock[-1] * old.rate), 2)
        frames = np.interp(np.linspace(0, clock[-1], steps + 1), clock, np.arange(len(clock)))
        trunk = quat.normalized(cubic_at(quat.continuous(old.trunk)[:, None], frames)[:, 0])
        return replace(old, points=cubic_at(old.points, frames), trunk=trunk, rate=steps / clock[-1])
