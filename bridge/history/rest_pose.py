"""Where a rig's bones lie as an adult's. A bone is known by its place, because its name and its index can change."""

import json
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.maths.vectors import Array, length
from ..rig.binding import ordered_bones
from . import bone_stretch

_SAME_PLACE = 1e-4  # of the rig's extent
_SAME_RATIO = 1e-3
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


def old_origin(then: RestPose, now: RestPose) -> Array:
    """Where the armature's origin of then lies in its space now, (3,). Set Origin and Apply Location move it."""
    index = {name: number for number, name in enumerate(now.names)}
    kept = [number for number, name in enumerate(then.names) if name in index]
    if len(kept) < _FEWEST_BONES:
        return np.zeros(3)
    before = then.ends[kept].reshape(-1, 3)
    after = now.ends[[index[then.names[number]] for number in kept]].reshape(-1, 3)
    before = np.column_stack([before, np.ones(len(before))])
    # Bones that were also edited by themselves must not pull the fit, so the worst are left out in turn.
    for _ in range(_REFITS):
        fit = np.linalg.lstsq(before, after, rcond=_SAME_PLACE)[0]
        errors = length(before @ fit - after)
        if errors.max() <= _SAME_PLACE * np.abs(now.ends).max():
            return np.asarray(fit[3])
        fitting = errors <= np.percentile(errors, 90)
        before, after = before[fitting], after[fitting]
    return np.zeros(3)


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
