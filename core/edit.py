"""What an effect hands back."""

from dataclasses import dataclass

from .motion import Motion
from .timing import TimeMap


@dataclass(frozen=True, eq=False)
class Edit:
    motion: Motion
    time_map: TimeMap | None = None  # None leaves time alone
    scale: float = 1.0  # uniform, about the floor
    notes: tuple[str, ...] = ()
    same_poses: bool = False  # the time map and scale say it all, so keys can move instead of being baked
