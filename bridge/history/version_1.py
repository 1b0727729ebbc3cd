"""Reading what version 1 of the stored data says of a track: one fingerprint of all keys, and the bones' names."""

import json
import zlib

import numpy as np
from bpy.types import Object

from ..data import current, keys, paths, stored
from ..data.tracks import Track
from . import records

_DENSE = 200  # keys, from which on its fingerprint leaves out handles and interpolation


def wrote(track: Track) -> bool:
    return not records.record_of(track).markers


def _fingerprint(tracks: list[Track]) -> str:
    total = 0
    for track in tracks:
        for curve in track.curves:
            names = (*keys.POINTS, "interpolation") if len(curve.keyframe_points) < _DENSE else ("co",)
            total += sum(zlib.crc32(values.tobytes(), curve.array_index) for values in keys.read(curve, names).values())
        total += sum(zlib.crc32(f"{marker.name}@{marker.frame}".encode()) for marker in track.action.pose_markers)
    return f"{total:x}"


def _extras(track: Track) -> set[tuple[str, ...]]:
    """What the fingerprint misses, and no step adds: modifiers, and interpolation other than linear on dense curves."""
    found = set[tuple[str, ...]]()
    for (path, index), curve in track.by_address().items():
        channel = f"{path.removeprefix(paths.owner_of(path))}[{index}]"
        found |= {(channel, modifier.type) for modifier in curve.modifiers}
        if len(curve.keyframe_points) >= _DENSE:
            kinds = np.unique(keys.read(curve, ["interpolation"])["interpolation"])
            found |= {(channel, str(kind)) for kind in kinds if kind != keys.LINEAR}
    return found


def edited(track: Track, original: Track) -> bool:
    record = records.record_of(track)
    if record.recipe and _fingerprint([track, *records.companions_of(track)]) != record.fingerprint:
        return True
    return bool(record.hand_edited or _extras(track) - _extras(original))


def _owners(track: Track) -> list[str]:
    return list(dict.fromkeys(filter(None, (paths.owner_of(path) for path, _ in track.by_address()))))


def renamed(rig: Object, track: Track, original: Track) -> dict[str, str]:
    """Steps and renaming both leave the order of an action's curves as it was, so owners pair up by it."""
    record, before, now = records.record_of(track), _owners(original), _owners(track)
    if record.recipe and json.loads(record.bones) == current.bones(rig).keys():
        return {}
    pairs = {old: new for old, new in zip(before, now, strict=False) if old != new}
    # Deleting a bone's curves shifts all that follow, which a rename never does.
    swapped = {old: new for old, new in pairs.items() if pairs.get(new) == old}
    return swapped | {old: new for old, new in pairs.items() if old not in now and new not in before}


def applied_scale(rig: Object) -> float:
    """The object's scale that Apply Scale has put into the bones since it was resized, or 1."""
    entry = stored.get(rig, "resized")
    if not entry or "rest" in entry or not np.allclose(rig.scale[:], 1):
        return 1.0
    return float(np.abs(entry["new_scale"]).mean())
