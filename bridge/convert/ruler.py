"""Between the core's seconds and an action's frames."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.maths.vectors import Array
from ..data.tracks import Track
from . import reading


@dataclass(frozen=True)
class Ruler:
    first: float  # the frame from which seconds count
    last: float
    fps: float

    @staticmethod
    def of(rig: Object, track: Track | None) -> "Ruler":
        ends = track.key_range() if track else None
        return Ruler(*(ends or (1.0, 1.0)), reading.fps_of(rig))

    def seconds(self, frames: Array | float) -> Array:
        return np.asarray((frames - self.first) / self.fps)

    def frames(self, seconds: Array | float) -> Array:
        return np.asarray(self.first + seconds * self.fps)
