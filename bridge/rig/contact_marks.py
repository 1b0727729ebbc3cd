"""Contacts as stepped curves in the action: 1 is planted. They move with its other keys.

The feet's curves come and go together, and so do those of the other parts, and those of the hands' uses.
A set that is missing is detected.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.contact.hands.uses import USES
from ...core.contact.touches import PARTS
from ...core.maths.vectors import Array
from ..data import keys, paths
from ..data.tracks import Track
from . import characters

FOOT_POINTS = ("left_heel", "left_toe", "right_heel", "right_toe")
PLANTED_ABOVE = 0.5  # of a curve's value


@dataclass(frozen=True)
class _Set:
    field: str  # of a Motion
    parts: tuple[str, ...]
    shape: tuple[int, ...]  # of one frame of that field
    group: str


_SETS = (
    _Set("contacts", FOOT_POINTS, (2, 2), "Foot Contacts"),
    _Set("touches", tuple(PARTS), (len(PARTS),), "Body Contacts"),
    _Set("hand_uses", USES, (len(USES),), "Hand Contacts"),
)


def _property(part: str) -> str:
    return f"contact_{part}"


def _path(part: str) -> str:
    return paths.of_property(_property(part))


ADDRESSES = [(_path(part), 0) for marks in _SETS for part in marks.parts]


def _steps_of(marks: _Set, track: Track | None) -> dict[str, Array]:
    curves = {part: track.find_curve(_path(part)) for part in marks.parts} if track else {}
    if not any(curves.values()):
        return {}
    never = np.zeros((1, 2))
    return {
        part: keys.coordinates(curve) if curve and curve.keyframe_points else never for part, curve in curves.items()
    }


def steps(track: Track | None) -> dict[str, Array]:
    """Each marked part's keys, (keys, frame and value). Empty if the action has no marks."""
    return {part: points for marks in _SETS for part, points in _steps_of(marks, track).items()}


def _read_set(marks: _Set, track: Track | None, frames: Array) -> Array | None:
    if not (found := _steps_of(marks, track)):
        return None
    held = [co[np.maximum(np.searchsorted(co[:, 0], frames + keys.SAME_FRAME) - 1, 0), 1] for co in found.values()]
    return np.asarray(np.column_stack(held).reshape(-1, *marks.shape) > PLANTED_ABOVE)


def read(track: Track | None, frames: Array) -> dict[str, Any]:
    """As `Motion.marks` gives them."""
    return {marks.field: _read_set(marks, track, frames) for marks in _SETS}


def _write_curve(rig: Object, track: Track, part: str, group: str, down: Array, frames: Array) -> None:
    changes = np.flatnonzero(np.diff(down, prepend=~down[0]))
    rig[_property(part)] = float(down[0])
    curve = track.ensure_curve(_path(part), 0, group)
    points = dict.fromkeys(keys.POINTS, np.column_stack([frames[changes], down[changes]]))
    keys.write(curve, points | {"interpolation": np.full(len(changes), keys.CONSTANT)})
    curve.update()


def write(rig: Object, track: Track, found: Mapping[str, Array | None], frames: Array) -> None:
    """`found` is as `Motion.marks` gives it."""
    for marks in _SETS:
        down = found[marks.field]
        for index, part in enumerate(marks.parts):
            if old := track.find_curve(_path(part)):
                track.remove_curve(old)
            if down is not None:
                _write_curve(rig, track, part, marks.group, down.reshape(len(down), -1)[:, index], frames)


def _has_properties(rig: Object, marks: _Set) -> bool:
    return rig.get(_property(marks.parts[0])) is not None


def in_use(rig: Object) -> bool:
    return any(_has_properties(rig, marks) for marks in _SETS)


def tidy(rig: Object, *changed: Track) -> None:
    """Keep the rig's properties for a set exactly while one of its actions keys them."""
    for marks in _SETS:
        wanted = any(_steps_of(marks, track) for track in changed)
        if _has_properties(rig, marks) and not wanted:
            wanted = any(_steps_of(marks, track) for track in characters.clips(rig))
        for name in map(_property, marks.parts):
            if not wanted:
                rig.pop(name, None)
            elif rig.get(name) is None:
                rig[name] = 0.0
