"""What the readers of points hand on."""

from dataclasses import dataclass, replace

import numpy as np

from ...maths.vectors import Array
from ...notes import Note
from .layouts import Layout

Points = dict[str, Array]  # each one's path, (frames, 3)


@dataclass(frozen=True, eq=False)
class Cloud:
    """Named points over time, in the file's own axes and unit."""

    names: tuple[str, ...]
    points: Array  # (rows, points, 3), NaN where one was not seen
    times: Array  # (rows,), in seconds. They may be uneven
    rate: float  # to sample at
    unit: float | None = None  # metres in one of the file's, if it says
    layout: Layout | None = None  # of a depth sensor, whose joints become the bones
    is_level: bool = True  # whether an axis points straight up, as it does not in a camera's space
    notes: tuple[Note, ...] = ()
    usual_up: str | None = None  # an axis, if its format has a habit

    @property
    def seen(self) -> Array:
        """(rows, points)."""
        return np.asarray(np.isfinite(self.points).all(axis=2))

    def only(self, columns: list[int]) -> "Cloud":
        return replace(self, names=tuple(self.names[column] for column in columns), points=self.points[:, columns])


def by_name(points: Array, names: list[str]) -> Points:
    """From (frames, points, 3), in the order of the names."""
    return dict(zip(names, np.moveaxis(points, 1, 0), strict=True))
