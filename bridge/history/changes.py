"""What the artist has done to a track and its rig since the last step. Nothing here writes."""

import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..data import curves, keys, paths
from ..data.tracks import Address, Track
from ..rig import characters
from . import last_result, originals, records, renames, rest_pose, version_1
from .records import AS_ORIGINAL, Record
from .rest_pose import RestPose

_SAME_VALUE = 1e-5


@dataclass(frozen=True)
class Changes:
    renamed: dict[str, str]  # from an owner's old path to its new one
    growth: float  # of the bones, whose location keys are in their units
    digests: dict[Address, str]  # of the curves as they are now
    edited: bool  # it holds work that running the steps would not make again
    lost: tuple[str, ...] = ()  # the owners that have been deleted
    touched: frozenset[Address] | None = None  # the curves that hold that work, if it is known which
    markers_edited: bool = False


def _exists(rig: Object, owner: str) -> bool:
    return any(paths.resolves(block, owner) for block in characters.animated_blocks(rig))


def _as_left(record: Record, original: Track) -> tuple[dict[Address, str], set[Address]]:
    """The digests of the curves after the last step, and which of them no step had written."""
    left = {(path, index): digest for path, index, digest in json.loads(record.curves)}
    unwritten = {address for address, digest in left.items() if digest == AS_ORIGINAL}
    if unwritten:
        left |= {address: curves.digest(c) for address, c in original.by_address().items() if address in unwritten}
    return left, unwritten


def since_last_step(rig: Object, track: Track, rest: RestPose) -> Changes:
    record = records.record_of(track)
    if record.original is None:
        return Changes({}, 1.0, {}, edited=False)
    original = originals.track_in(record.original, track)
    now = {address: curves.digest(curve) for address, curve in track.by_address().items()}
    if version_1.wrote(track):
        renamed = version_1.renamed(rig, track, original)
        growth = version_1.applied_scale(rig) if record.recipe else 1.0
        return Changes(renamed, growth, now, version_1.edited(track, original))
    growth, bones, moved = 1.0, {}, set()
    if record.rest:
        then = RestPose.unpacked(record.rest)
        growth = rest_pose.growth(then, rest)
        bones = {paths.of_bone(a): paths.of_bone(b) for a, b in rest_pose.same_bones(then, rest, growth).items()}
        moved = set(map(paths.of_bone, then.names)) - bones.keys()
    left, unwritten = _as_left(record, original)
    renamed = renames.owners_now(left, now, bones, lambda owner: _exists(rig, owner))
    followed = {(paths.renamed(path, renamed), index): digest for (path, index), digest in left.items()}
    # Blender renames nothing in an action that is not assigned.
    same_curves = now in (followed, left)
    markers_edited = originals.markers_digest(track.action) != record.markers
    edited = record.hand_edited or not same_curves or markers_edited
    touched = frozenset(() if same_curves else (own for own in {*now, *followed} if now.get(own) != followed.get(own)))
    if growth == 1:
        for address in ((paths.renamed(path, renamed), index) for path, index in unwritten):
            if now.get(address) == followed[address]:
                now[address] = AS_ORIGINAL
    vanished = {paths.owner_of(path) for path, index in followed if (path, index) not in now}
    doubtful = vanished | {renamed.get(owner, owner) for owner in moved}
    lost = tuple(owner for owner in sorted(doubtful) if owner and not _exists(rig, owner))
    return Changes(renamed, growth, now, edited, lost, None if record.hand_edited else touched, markers_edited)


def came_late(companion: Track) -> bool:
    """Whether it was keyed after steps had changed the timing or the size. What the artist adds to it stays."""
    record = records.record_of(companion)
    return not record.left_behind and (bool(record.knots) or record.size != 1 or not record.timing_known)


class NewEdits(NamedTuple):
    """What the artist has done to the keys of poses since the last step."""

    make_a_step: bool = False
    slid: float = 0.0  # frames, if all of them were moved alike


def new_edits(rig: Object, track: Track) -> NewEdits:
    found = since_last_step(rig, track, RestPose.of(rig))
    posing = ("location", "rotation_", "scale")
    touched = [address for address in found.touched or () if address[0].rpartition(".")[2].startswith(posing)]
    last = last_result.load(track, records.record_of(track).token) if touched else None
    if last is None:
        return NewEdits(bool(touched))
    old, now = last.renamed(found.renamed).keys, track.by_address()
    moves = []
    for address in touched:
        if address not in old or address not in now or len(old[address]["co"]) != len(now[address].keyframe_points):
            return NewEdits(True)
        moves.append(keys.coordinates(now[address]) - old[address]["co"])
    frames, values = np.concatenate([np.zeros((0, 2)), *moves]).T
    all_moved = len(touched) >= sum(path.rpartition(".")[2].startswith(posing) for path, _ in now)
    slid = float(frames[0]) if all_moved and len(frames) else 0.0
    is_alike = np.allclose(frames, slid, atol=keys.SAME_FRAME) and np.allclose(values, 0, atol=_SAME_VALUE)
    return NewEdits(slid=slid) if is_alike else NewEdits(True)
