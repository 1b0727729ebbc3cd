"""A proposal on its way to the solver, with all that must go along when its frames change."""

from dataclasses import dataclass

from ..clip import timing
from ..clip.motion import Motion
from ..clip.timing import TimeMap
from ..maths.vectors import Array
from .constraints import Constraints


@dataclass(frozen=True, eq=False)
class Problem:
    source: Motion  # the input, at the frames of the proposal
    motion: Motion
    constraints: Constraints
    time_map: TimeMap | None = None  # from the input as it was given

    def retimed(self, moments: Array, rate: float, time_map: TimeMap) -> "Problem":
        """With a frame for each of these moments, (frames,), which the map takes there."""
        return Problem(
            timing.sample(self.source, moments, rate),
            timing.sample(self.motion, moments, rate),
            self.constraints.at(moments * self.motion.rate),
            timing.chained(self.time_map, time_map),
        )
