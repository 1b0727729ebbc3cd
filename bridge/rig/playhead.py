"""Keeping the frame on show out of a result."""

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import Object

from ..data import current
from ..data.tracks import track_of
from . import characters, nla
from .binding import is_carried


def _is_moved(obj: Object) -> bool:
    animation = obj.animation_data
    return bool(obj.constraints or (animation and (animation.action or animation.drivers or nla.playing_strips(obj))))


def _matters(rig: Object) -> bool:
    """Whether more than the action moves the character, or its props."""
    return nla.is_mixed(rig) or is_carried(rig) or any(_is_moved(obj) for obj in characters.parts(rig)[1:])


@contextmanager
def at_start(rig: Object) -> Iterator[None]:
    """What the action does not key is read as it shows, so meanwhile the scene shows the action's first frame."""
    scene, track = current.scene(), track_of(rig.animation_data)
    ends = track.key_range() if track and _matters(rig) else None
    if ends is None:
        yield
        return
    frame, subframe = scene.frame_current, scene.frame_subframe
    scene.frame_set(int(ends[0] // 1), subframe=ends[0] % 1)
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
