"""The characters of a scene, and the frames on which each of them moves."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Object

from ..data import current, stored
from ..data.tracks import track_of
from . import characters, nla

Span = tuple[float, float]  # frames of the scene


def beside(rig: Object) -> list[Object]:
    """The scene's other rigs, hidden ones too. The original that Compare shows is none."""
    rigs = [obj for obj in current.scene().objects if obj.type == "ARMATURE" and obj != rig]
    previews = {part for other in rigs if stored.get(other, "original_of") for part in characters.parts(other)}
    return [other for other in rigs if other not in previews]


def covering(span: Span, others: Iterable[Span | None]) -> Span:
    found = [span, *filter(None, others)]
    return min(first for first, _ in found), max(last for _, last in found)


def _cycles(block: Any) -> bool:
    track = track_of(block.animation_data)
    curves = track.curves if track else ()
    return any(modifier.type == "CYCLES" and not modifier.mute for curve in curves for modifier in curve.modifiers)


def moving_frames(other: Object, apart_from: Object) -> Span | None:
    """Of its rig, props and shape keys, and of whatever carries it. None if it only holds a pose.

    What belongs to `apart_from` is left out. Keys that cycle fill any range, and so need all of the present one.
    """
    blocks, above = characters.animated_blocks(other), other.parent
    while above:
        blocks.append(above)
        above = above.parent
    foreign = set(characters.animated_blocks(apart_from)) - {other}
    blocks = [block for block in blocks if block not in foreign]
    spans = [span for block in blocks if (span := nla.frame_range(block)) and span[1] > span[0]]
    if spans and any(map(_cycles, blocks)):
        spans.append((current.scene().frame_start, current.scene().frame_end))
    return covering(spans[0], spans) if spans else None
