"""What an artist did to the timing of a result's keys: stretching, cutting, and holds before and after it."""

from dataclasses import dataclass, replace

import numpy as np

from ...clip import timeline
from ...clip.timeline import Join, Timeline, Timing
from ...clip.timing import TimeMap

_INSTANT = 1e-4  # seconds


@dataclass(frozen=True)
class HandTiming:
    """All is in seconds. Each knot keeps its moment of the action, and each stretch between two its factor."""

    clips: tuple[str, ...]  # each knot's origin, as the timeline gives it
    seconds: tuple[float, ...]
    before: tuple[float, ...]  # where each knot was when the artist moved it
    after: tuple[float, ...]  # and where to, from the first
    cuts: tuple[bool, bool] = (False, False)  # whether all before the first knot was deleted, and all after the last
    holds: tuple[float, float] = (0.0, 0.0)  # how far the artist's keys reach before the clip, and after it
    name: str = ""  # tells its hold from those of other steps

    def rescaled(self, factor: float) -> "HandTiming":
        times = {name: getattr(self, name) for name in ("seconds", "before", "after", "holds")}
        return replace(self, **{name: tuple(factor * value for value in own) for name, own in times.items()})  # type: ignore[arg-type]

    def _stretch(self, earlier: Timeline, duration: float) -> tuple[TimeMap, float, float]:
        """The map through its knots as they have landed, and the first and last second that are kept."""
        landed = timeline.landings(earlier, (np.array(self.clips, object), np.array(self.seconds)))
        there = timeline.in_order(landed)
        first = float(np.clip(landed[0], 0, duration)) if self.cuts[0] and there[0] else 0.0
        last = float(np.clip(landed[-1], 0, duration)) if self.cuts[1] and there[-1] else duration
        if last - first < _INSTANT:  # an earlier step has cut off all that the artist kept
            first, last = 0.0, duration
        before, after = np.array(self.before), np.array(self.after)
        if there.sum() < 2:
            return TimeMap.uniform(np.ptp(before), np.ptp(after)), first, last
        gaps = np.diff(landed[there]) * np.diff(after[there]) / np.diff(before[there])
        return TimeMap(landed[there], np.append(0, np.cumsum(gaps))), first, last

    def on(self, earlier: Timeline, duration: float) -> Timing:
        """For the result of these steps, which lasts so long. It always has a time map."""
        stretch, first, last = self._stretch(earlier, duration)
        inner = stretch.source[(stretch.source > first + _INSTANT) & (stretch.source < last - _INSTANT)]
        source = np.concatenate([[first], inner, [last]])
        result = stretch(source) - stretch(source[:1]) + self.holds[0]
        end = float(result[-1])
        # What is keyed in the hold counts from the clip's end, as if it were a clip of its own.
        joins = (Join(self.name, end + _INSTANT, 0.0, is_hold=True),) if self.holds[1] else ()
        return Timing(TimeMap(source, result, any(self.cuts)), joins, end + self.holds[1])

    @property
    def is_stretched(self) -> bool:
        return bool(np.abs(np.diff(self.after) - np.diff(self.before)).max() > _INSTANT)

    @property
    def moves_keys(self) -> bool:
        return self.is_stretched or any(self.cuts) or bool(self.holds[0])
