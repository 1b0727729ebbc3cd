"""What a character stands on. Points are (n, 3) in metres, each with its own moment in seconds, (n,)."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .maths.vectors import Array


class World(Protocol):
    def support(self, points: Array, seconds: Array) -> Array:
        """The height of the ground under each point, (n,)."""


@dataclass(frozen=True)
class FlatFloor:
    height: float

    def support(self, points: Array, seconds: Array) -> Array:
        return np.full(len(points), self.height)
