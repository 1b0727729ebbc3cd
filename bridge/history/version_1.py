"""Reading what version 1 of the stored data says of a track: one fingerprint of all keys, and the bones' names."""

import json
import zlib
from difflib import SequenceMatcher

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
            for name, values in keys.read(curve, names).items():
                stored_as = np.int32 if name == "interpolation" else np.float32
                total += zlib.crc32(values.astype(stored_as).tobytes(), curve.array_index)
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


def _replaced(before: list[str], now: list[str]) -> dict[str, str]:
    """The names that stand where others stood, in two lists of the same order that may have gained or lost some."""
    pairs = dict(zip(before, now, strict=False))
    if len(before) != len(now):
        pairs = {}
        for _, start, end, new_start, new_end in SequenceMatcher(a=before, b=now, autojunk=False).get_opcodes():
            if end - start == new_end - new_start:
                pairs |= zip(before[start:end], now[new_start:new_end], strict=True)
    # One deleted and another added shift all between them, which a rename never does.
    return {
        old: new
        for old, new in pairs.items()
        if old != new and (pairs.get(new) == old or (old not in now and new not in before))
    }


def renamed(rig: Object, track: Track, original: Track) -> dict[str, str]:
    """Renaming leaves the order of a rig's bones and of an action's curves as it was, so owners pair up by it."""
    record = records.record_of(track)
    by_curves = _replaced(_owners(original), _owners(track))
    if not record.recipe:
        return by_curves
    before, now = (list(map(paths.of_bone, names)) for names in (json.loads(record.bones), current.bones(rig).keys()))
    return by_curves | _replaced(before, now) if before != now else {}


def applied_scale(rig: Object) -> float:
    """The object's scale that Apply Scale has put into the bones since it was resized, or 1."""
    entry = stored.get(rig, "resized")
    if not entry or "rest" in entry or not np.allclose(rig.scale[:], 1):
        return 1.0
    return float(np.abs(entry["new_scale"]).mean())
