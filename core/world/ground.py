"""What a character stands on. Points are (n, 3) in metres, each with its own moment in seconds, (n,)."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..maths.vectors import Array, length

_METRES_A_SECOND = 0.3  # what time counts for, against distance


class World(Protocol):
    def support(self, points: Array, seconds: Array) -> Array:
        """The height of the ground under each point, (n,)."""


@dataclass(frozen=True)
class FlatFloor:
    height: float

    def support(self, points: Array, seconds: Array) -> Array:
        return np.full(len(points), self.height)


@dataclass(frozen=True, eq=False)
class Terrain:
    """The ground as far as a clip shows it: each point lies at the height of the foothold that is nearest to it."""

    footholds: Array  # (footholds, 3)
    seconds: Array  # (footholds,): when each was used, which tells the flights of a staircase apart

    def support(self, points: Array, seconds: Array) -> Array:
        apart = length(points[:, None, :2] - self.footholds[:, :2])
        later = _METRES_A_SECOND * np.abs(seconds[:, None] - self.seconds)
        return np.asarray(self.footholds[(apart + later).argmin(axis=1), 2])
