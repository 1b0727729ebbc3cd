"""What an effect hands back."""

from dataclasses import dataclass

from .motion import Motion
from .timing import TimeMap
from .vectors import Array


@dataclass(frozen=True, eq=False)
class Edit:
    motion: Motion
    time_map: TimeMap | None = None  # None leaves time alone
    scale: float = 1.0  # uniform, about the floor
    notes: tuple[str, ...] = ()
    contacts: Array | None = None  # the result's footfalls, if they are not the input's
    same_footsteps: bool = False  # planted feet belong exactly where the input has them
    same_poses: bool = False  # the time map and scale say it all, so keys can move instead of being baked
