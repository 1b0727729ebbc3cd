"""Rigid transforms over time, for work on single bones in the world."""

from dataclasses import dataclass

from . import quat
from .vectors import Array


@dataclass(frozen=True, eq=False)
class Rigid:
    position: Array  # (frames, 3), or (3,)
    rotation: Array  # (frames, 4), or (4,)

    def __matmul__(self, other: "Rigid") -> "Rigid":
        return Rigid(
            self.position + quat.rotate(self.rotation, other.position),
            quat.multiply(self.rotation, other.rotation),
        )

    def inverse(self) -> "Rigid":
        return Rigid(-quat.unrotate(self.rotation, self.position), quat.inverse(self.rotation))

    def turned_to(self, rotation: Array) -> "Rigid":
        return Rigid(self.position, rotation)
