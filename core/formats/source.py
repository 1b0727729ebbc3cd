"""What a reader hands back."""

from dataclasses import dataclass

from ..clip.motion import Motion
from ..notes import Note


@dataclass(frozen=True)
class BvhLayout:
    """How a BVH file was written, so that a result can be written the same way."""

    channels: tuple[tuple[str, ...], ...]  # for each joint, such as ("Zrotation", "Xrotation", "Yrotation")
    end_sites: frozenset[int]
    up: str


@dataclass(frozen=True)
class Source:
    motion: Motion
    notes: tuple[Note, ...] = ()
    bvh_layout: BvhLayout | None = None
