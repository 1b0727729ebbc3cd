"""Where a rig's bones lie as an adult's. A bone is known by its place, because its name and its index can change."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.maths.vectors import Array, length, unit
from ..rig.binding import ordered_bones
from . import bone_stretch

_SAME_PLACE = 1e-4  # of the rig's extent
_SAME_RATIO = 1e-3
_EDITED = 2e-3  # of the rig's extent, and in radians
_FEWEST_BONES = 3  # to tell how all have moved
_REFITS = 6
_COMPARED_BONES = 100  # enough to tell a rig's growth by


@dataclass(frozen=True, eq=False)
class RestPose:
    names: list[str]
    ends: Array  # (bones, head and tail, 3), in the armature's space

    @staticmethod
    def of(rig: Object) -> "RestPose":
        bones = [pose_bone.bone for pose_bone in ordered_bones(rig)]
        ends = np.array([(bone.head_local[:], bone.tail_local[:]) for bone in bones])
        factors = bone_stretch.lengths_of(rig)
        if not factors:
            return RestPose([bone.name for bone in bones], ends)
        index = {bone.name: number for number, bone in enumerate(bones)}
        adult = ends.copy()
        for number, bone in enumerate(bones):
            if bone.parent:
                parent = index[bone.parent.name]
                adult[number, 0] = adult[parent, 0] + (ends[number, 0] - ends[parent, 0]) / factors[bone.parent.name]
            adult[number, 1] = adult[number, 0] + (ends[number, 1] - ends[number, 0]) / factors[bone.name]
        return RestPose(list(index), adult)

    def packed(self) -> str:
        return json.dumps([self.names, [float(f"{value:.7g}") for value in self.ends.ravel().tolist()]])

    @staticmethod
    def unpacked(text: str) -> "RestPose":
        names, numbers = json.loads(text)
        return RestPose(names, np.reshape(numbers, (-1, 2, 3)))

    @property
    def log_lengths(self) -> Array:
        return np.asarray(np.log(np.maximum(length(self.ends[:, 1] - self.ends[:, 0]), 1e-9)))


def growth(then: RestPose, now: RestPose) -> float:
    """The factor by which most bones have grown, as all do in Apply Scale. It needs no names."""
    some = then.log_lengths[:: 1 + len(then.names) // _COMPARED_BONES]
    changes = now.log_lengths - some[:, None]
    if (np.abs(changes).min(axis=1) < _SAME_RATIO).mean() > 0.9:
        return 1.0
    # Of all pairs of an old and a new bone, the true ones share one ratio, and no other ratio is as common.
    changes = np.sort(changes, axis=None)
    alike = np.searchsorted(changes, changes + _SAME_RATIO) - np.arange(len(changes))
    best = int(np.argmax(alike))
    change = float(np.median(changes[best : best + alike[best]]))
    return float(np.exp(change)) if alike[best] > len(some) / 2 and abs(change) > _SAME_RATIO else 1.0


def _shared_ends(then: RestPose, now: RestPose, renamed: Callable[[str], str]) -> tuple[list[str], Array, Array]:
    """The present names of the bones that both have, and their ends then and now, (bones, 2, 3)."""
    index = {name: number for number, name in enumerate(now.names)}
    kept = {number: renamed(name) for number, name in enumerate(then.names) if renamed(name) in index}
    return list(kept.values()), then.ends[list(kept)], now.ends[[index[name] for name in kept.values()]]


def moved_space(then: RestPose, now: RestPose, renamed: Callable[[str], str] = str) -> Array:
    """The map, (4, 4), from the armature's space of then to that of now. Set Origin and Apply Transform change it."""
    names, before, after = _shared_ends(then, now, renamed)
    space = np.eye(4)
    before, after = before.reshape(-1, 3), after.reshape(-1, 3)
    if len(names) < _FEWEST_BONES or np.array_equal(before, after):
        return space
    # Bones that were also edited by themselves must not pull the fit, so the worst are left out in turn.
    for _ in range(_REFITS):
        centre, moves = before.mean(axis=0), after - before
        # Fitting the moves about the centre leaves a direction in which a flat rig has no extent as it is.
        linear = np.linalg.lstsq(before - centre, moves - moves.mean(axis=0), rcond=_SAME_PLACE)[0].T
        shift = moves.mean(axis=0) - linear @ centre
        errors = length(before @ linear.T + shift - moves)
        if errors.max() <= _SAME_PLACE * np.abs(now.ends).max():
            space[:3] += np.column_stack([linear, shift])
            break
        fitting = errors <= np.percentile(errors, 90)
        before, after = before[fitting], after[fitting]
    return space


def edited_bones(then: RestPose, now: RestPose, space: Array, renamed: Callable[[str], str]) -> list[str]:
    """Those that start elsewhere or point another way, by more than the move of the armature's `space` explains."""
    names, before, after = _shared_ends(then, now, renamed)
    before = before @ space[:3, :3].T + space[:3, 3]
    is_moved = length(before[:, 0] - after[:, 0]) > _EDITED * np.ptp(now.ends.reshape(-1, 3), axis=0).max()
    old, new = (unit(ends[:, 1] - ends[:, 0]) for ends in (before, after))
    return [name for name, edited in zip(names, is_moved | (length(old - new) > _EDITED), strict=True) if edited]


def same_bones(then: RestPose, now: RestPose, factor: float) -> dict[str, str]:
    """The present name of each bone that is still in its place, in a rig that has grown by this factor."""
    tolerance = _SAME_PLACE * np.abs(now.ends).max()
    old_ends = dict(zip(then.names, factor * then.ends, strict=True))
    new_ends = dict(zip(now.names, now.ends, strict=True))

    def lies_at(old: str, new: str) -> bool:
        return bool(np.abs(old_ends[old] - new_ends[new]).max() <= tolerance)

    found = {name: name for name in then.names if name in new_ends and lies_at(name, name)}
    free = np.array([name not in found for name in now.names])
    for old in (name for name in then.names if name not in found):
        (there,) = np.nonzero(free & (np.abs(now.ends - old_ends[old]).max(axis=(1, 2)) <= tolerance))
        if len(there) == 1:
            found[old] = now.names[there[0]]
            free[there[0]] = False
    return found
