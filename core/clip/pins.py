"""A pin: which part of the body is held, on what, where and when."""

from dataclasses import dataclass, replace

import numpy as np

from ..maths.vectors import Array, ramp
from .influence import influence_of
from .timing import TimeMap

_INSTANT = 1e-4  # seconds
_FULL = 0.9999


@dataclass(frozen=True)
class Pin:
    part: str  # a role, such as "left_hand"
    times: tuple[float, ...]  # seconds: where the fade in starts and ends, then the fade out
    on: str = ""  # an object or another clip. With no bone either, the pin is in the world
    bone: str = ""  # of that, or else of the body itself
    # The part's place as seen from the anchor, in metres. None stands for wherever it is on each frame.
    position: tuple[float, ...] | None = None
    rotation: tuple[float, ...] | None = None  # None leaves the part free to turn
    by_ik: bool = False  # it stands for the limb's own IK constraint
    influence: str | None = None  # within those times

    @property
    def in_world(self) -> bool:
        return not (self.on or self.bone)

    @property
    def part_name(self) -> str:
        return self.part.replace("_", " ")

    @property
    def anchor_name(self) -> str:
        if self.on and self.bone:
            return f"'{self.bone}' of '{self.on}'"
        return f"'{self.on or self.bone}'"

    def is_full(self, seconds: Array) -> Array:
        """Whether it holds fully at these moments. Both are (frames,)."""
        return np.asarray(self._is_within(seconds) & (influence_of(self.influence)(seconds) > _FULL))

    def _is_within(self, seconds: Array) -> Array:
        _, start, end, _ = self.times
        return np.asarray((seconds >= start - _INSTANT) & (seconds <= end + _INSTANT))

    def weights(self, seconds: Array) -> Array:
        """How much it holds at these moments, from 0 to 1. Both are (frames,)."""
        first, start, end, last = self.times
        rising = ramp(seconds, min(first, start - _INSTANT), start)
        falling = 1 - ramp(seconds, end, max(last, end + _INSTANT))
        return np.asarray(
            np.where(self._is_within(seconds), 1.0, rising * falling) * influence_of(self.influence)(seconds)
        )

    def retimed(self, time_map: TimeMap | None) -> "Pin | None":
        """At the same moments of the action, or None if those were cut off."""
        if time_map is None:
            return self
        first, start, end, last = time_map(np.array(self.times)).tolist()
        moved = replace(self, influence=influence_of(self.influence).retimed(time_map).text)
        if not time_map.cuts:
            return replace(moved, times=(first, start, end, last))
        kept_from, kept_to = time_map.result[[0, -1]].tolist()
        if end < kept_from - _INSTANT or start > kept_to + _INSTANT:
            return None
        beyond = max(end - kept_to, 0)  # whatever follows the cut is another action
        return replace(moved, times=(first, start, end - beyond, last - beyond))
