"""Foot contacts as four stepped curves in the action: 1 is planted. They move with its other keys."""

import numpy as np
from bpy.types import Object

from ...core.maths.vectors import Array
from ..data import keys
from ..data.tracks import Track
from . import characters

NAMES = ("contact_left_heel", "contact_left_toe", "contact_right_heel", "contact_right_toe")
ADDRESSES = [(f'["{name}"]', 0) for name in NAMES]
GROUP = "Foot Contacts"


def steps(track: Track | None) -> list[Array] | None:
    """Each curve's keys, (keys, frame and value), or None if the action has no marks."""
    curves = [track.find_curve(f'["{name}"]') for name in NAMES] if track else []
    if not any(curves):
        return None
    return [keys.coordinates(curve) if curve and curve.keyframe_points else np.zeros((1, 2)) for curve in curves]


def read(track: Track | None, frames: Array) -> Array | None:
    if (found := steps(track)) is None:
        return None
    held = [co[np.maximum(np.searchsorted(co[:, 0], frames + keys.SAME_FRAME) - 1, 0), 1] for co in found]
    return np.asarray(np.column_stack(held).reshape(-1, 2, 2) > 0.5)


def write(rig: Object, track: Track, contacts: Array | None, frames: Array) -> None:
    for index, name in enumerate(NAMES):
        if old := track.find_curve(f'["{name}"]'):
            track.remove_curve(old)
        if contacts is not None:
            down = contacts.reshape(-1, 4)[:, index]
            changes = np.flatnonzero(np.diff(down, prepend=~down[0]))
            rig[name] = float(down[0])
            curve = track.ensure_curve(f'["{name}"]', 0, GROUP)
            points = dict.fromkeys(keys.POINTS, np.column_stack([frames[changes], down[changes]]))
            keys.write(curve, points | {"interpolation": np.full(len(changes), keys.CONSTANT)})
            curve.update()


def in_use(rig: Object) -> bool:
    return rig.get(NAMES[0]) is not None


def tidy(rig: Object, *changed: Track) -> None:
    """Keep the rig's four properties exactly while one of its actions keys them."""
    wanted = any(steps(track) is not None for track in changed)
    if in_use(rig) and not wanted:
        wanted = any(steps(track) is not None for track in characters.clips(rig))
    for name in NAMES:
        if not wanted:
            rig.pop(name, None)
        elif rig.get(name) is None:
            rig[name] = 0.0
