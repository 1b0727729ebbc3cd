"""A track's history while one operation works on it."""

import json
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.notes import Kind, Note
from ...core.recipes import seen
from ...core.recipes.provenance import Input
from ...core.recipes.step import Step
from ..data import curves, keys, paths, stored
from ..data.tracks import Address, Track, tracks_in
from ..data.transaction import Transaction
from ..rig import characters
from . import anchor_names, changes, last_result, object_scale, originals, records, rest_pose, version_1
from .changes import Changes
from .last_result import LastResult
from .records import AS_ORIGINAL, Record
from .rest_pose import RestPose

_ORIGIN_DECIMALS = 6
_SLID_DECIMALS = 4
TO_BE_CHECKED = "edited"  # in place of the digest of a character


def _up_to_date(track: Track, record: Record, found: Changes) -> Record:
    """The record with the names and units that the rig has now."""
    if record.original is None or (not found.renamed and found.growth == 1):
        return record

    def bone_now(name: str) -> str:
        return paths.bone_renamed(name, found.renamed)

    def now(addresses: Iterable[Address]) -> list[Address]:
        return [(paths.renamed(path, found.renamed), index) for path, index in addresses]

    original = originals.brought_up_to_date(originals.track_in(record.original, track), found.renamed, found.growth)
    unkeyed = []
    for bone, name, values in json.loads(record.unkeyed):
        factor = found.growth if bone and name == "location" else 1
        unkeyed.append((bone_now(bone), name, [factor * value for value in values]))
    return replace(
        record.with_steps([step.with_bones_renamed(bone_now) for step in record.steps]),
        original=original,
        unkeyed=json.dumps(unkeyed),
        growth=record.growth * found.growth,
        unfitted=record.unfitted * found.growth,
        riders=records.packed_addresses(now(record.rider_addresses)),
        hand_curves=records.packed_addresses(now(records.unpacked_addresses(record.hand_curves))),
        curve_settings=json.dumps([[own, now(addresses)] for own, addresses in json.loads(record.curve_settings)]),
        edited_bones=json.dumps(list(map(bone_now, json.loads(record.edited_bones)))),
    )


def _with_rest_pose(record: Record, rest: RestPose, renamed: dict[str, str]) -> Record:
    """The record with what the artist has done to the bones and the origin since it last saw them."""
    packed = rest.packed()
    if record.rest in ("", packed):
        return replace(record, rest=packed)
    then, bone_now = RestPose.unpacked(record.rest), partial(paths.bone_renamed, owners=renamed)
    space = rest_pose.moved_space(then, rest, bone_now)
    edited = rest_pose.edited_bones(then, rest, space, bone_now)
    return replace(
        record.with_steps([seen.in_moved_space(step, space[:3, :3]) for step in record.steps]),
        rest=packed,
        origin=json.dumps(np.round(space[:3] @ [*json.loads(record.origin), 1], _ORIGIN_DECIMALS).tolist()),
        edited_bones=json.dumps(list(dict.fromkeys([*json.loads(record.edited_bones), *edited]))),
        character=TO_BE_CHECKED if edited else record.character,
    )


class History:
    """Opening it brings the originals and records up to date with what the artist has done. None of that shows."""

    def __init__(self, rig: Object, track: Track, transaction: Transaction, rest: RestPose | None = None) -> None:
        self.rig, self.track, self._transaction = rig, track, transaction
        self.companions = records.companions_of(track)
        self._digests: dict[Track, dict[Address, str]] = {}
        self._edited: list[Track] = []
        self.lost_owners: list[str] = []  # bones and shape keys that have been deleted
        self.touched: set[Address] | None = set()  # the track's curves that were edited by hand, if it is known which
        self.markers_edited = False
        # What pins hold on to, by object and bone, for all runs of this operation.
        self.anchors: dict[str, dict[str, Input]] = {}
        self.planned: Sequence[Step] = ()  # all steps of this operation, of which a run may do only the later ones
        if self.record.original:
            self._catch_up(rest or RestPose.of(rig))

    def _catch_up(self, rest: RestPose) -> None:
        found = {member: changes.since_last_step(self.rig, member, rest) for member in self.members}
        of_version_1 = version_1.wrote(self.track)
        if of_version_1 and found[self.track].edited:  # its one fingerprint does not say which was edited
            found = {member: replace(own, edited=True) for member, own in found.items()}
        touched = found[self.track].touched
        self.touched = None if touched is None else set(touched)
        self.markers_edited = found[self.track].markers_edited
        for member, own in found.items():
            record = records.record_of(member)
            self._transaction.discard_if_unused(record.original)
            self._transaction.on_failure(records.store, member, record)
            if member != self.track and own.edited and changes.came_late(member):
                self.release(member)
                continue
            self._digests[member] = own.digests
            self.lost_owners += own.lost
            if own.edited:
                self._edited.append(member)
            record = anchor_names.followed(self.rig, _up_to_date(member, record, own))
            self._transaction.discard_if_unused(record.original)
            records.store(member, self._sealed(member, record))
        own = found[self.track]
        records.store(self.track, _with_rest_pose(self.record, rest, own.renamed))
        self.update(timing_known=self.record.timing_known and not of_version_1)
        if own.renamed and (last := self.last_result):
            self.keep_result(last.renamed(own.renamed))

    @property
    def record(self) -> Record:
        return records.record_of(self.track)

    @property
    def steps(self) -> list[Step]:
        return self.record.steps

    @property
    def last_result(self) -> LastResult | None:
        return last_result.load(self.track, self.record.token)

    def keep_result(self, result: LastResult | None) -> None:
        name = last_result.entry_name(self.record.token)
        self._transaction.on_failure(stored.put, self.track.action, name, stored.get(self.track.action, name))
        last_result.save(self.track, self.record.token, result)

    @property
    def first_frame(self) -> float:
        """That from which the steps' seconds count."""
        return (self.original_of(self.track).key_range() or (1.0,))[0]

    @property
    def members(self) -> list[Track]:
        return [self.track, *self.companions]

    @property
    def edited(self) -> bool:
        return bool(self._edited)

    @property
    def track_edited(self) -> bool:
        return self.track in self._edited

    def accept_edits(self) -> None:
        """For when steps and riders hold all that was done to the track."""
        self._edited.remove(self.track)
        self.update(hand_edited=False)

    def take_companions_as_keyed(self) -> None:
        """One that the artist has edited joins again as it is now, so that a replay only moves its keys."""
        if self.record.timing_known:
            for companion in [member for member in self._edited if member != self.track]:
                self.release(companion)
                self._edited.remove(companion)

    @contextmanager
    def undone_by(self, transaction: Transaction) -> Iterator[None]:
        """For work that may fail while the history stays open."""
        outer, self._transaction = self._transaction, transaction
        digests = {member: dict(own) for member, own in self._digests.items()}
        for name, value in (("_digests", digests), ("_edited", self._edited[:]), ("companions", self.companions[:])):
            transaction.on_failure(setattr, self, name, value)
        for member in self.members:
            transaction.on_failure(records.store, member, records.record_of(member))
        try:
            yield
        finally:
            self._transaction = outer

    def original_of(self, member: Track) -> Track:
        """The track itself, while it has no history."""
        original = records.record_of(member).original
        return originals.track_in(original, member) if original else member

    def update(self, **fields: Any) -> None:
        records.update(self.track, **fields)

    def set_steps(self, steps: Sequence[Step]) -> None:
        records.store(self.track, self.record.with_steps(steps))

    def slide(self, member: Track, frames: float) -> None:
        """Move the member's original in time, for a result that is to start elsewhere."""
        record = records.record_of(member)
        if abs(frames) < keys.SAME_FRAME:
            return
        slid = round(record.slid + frames, _SLID_DECIMALS)
        original = originals.slid(self.original_of(member), frames, round(slid) - round(record.slid))
        self._transaction.discard_if_unused(original, record.original)
        self._transaction.on_failure(records.store, member, record)
        records.store(member, replace(record, original=original, slid=slid))
        self.written(member)

    def grow(self, growth: float) -> None:
        """For bones that resizing has made so many times as long. The original catches up when it is next needed."""
        if growth != 1:
            originals.scale_bone_locations(self.track, growth)
            self.written(self.track)

    def begin(self) -> None:
        """Put the original away, if that has not been done."""
        if self.record.original is None:
            self._put_away(self.track, Record(token=uuid.uuid4().hex, rest=RestPose.of(self.rig).packed()))

    def release(self, companion: Track) -> None:
        """Forget its original, so that it can join again as it is now."""
        self._transaction.on_failure(records.store, companion, records.record_of(companion))
        self._transaction.discard_if_unused(records.record_of(companion).original)
        records.store(companion, None)
        self.companions.remove(companion)

    def adopt(self, companion: Track, knots: str, size: float, timing_known: bool) -> None:
        """Put away a companion that was keyed for this timing and size, unless another track has done so."""
        if records.record_of(companion).original is None:
            self._put_away(
                companion, Record(token=self.record.token, knots=knots, size=size, timing_known=timing_known)
            )
            self.companions.append(companion)
            self.update(companions=records.packed_companions(self.track, self.companions))

    def _put_away(self, member: Track, record: Record) -> None:
        self._transaction.on_failure(records.store, member, None)
        self._digests[member] = dict.fromkeys(member.by_address(), AS_ORIGINAL)
        original = originals.put_away(member.action)
        self._transaction.discard_if_unused(original)
        records.store(member, replace(record, original=original))

    def written(self, member: Track, addresses: Iterable[Address] | None = None) -> None:
        """Say that these curves, or all, have been written."""
        for address in list(self._digests[member]) if addresses is None else addresses:
            self._digests[member].pop(address, None)

    def rewind(self, member: Track, leave: Collection[Address] = ()) -> None:
        """Bring back the original's curves, apart from those that are about to be written anew, and its markers."""
        original, record = self.original_of(member), records.record_of(member)
        digests = self._digests[member]
        unwritten = {address for address, digest in digests.items() if digest == AS_ORIGINAL}
        originals.copy_back(original, member, {*unwritten, *leave})
        digests |= dict.fromkeys(original.by_address().keys() - leave, AS_ORIGINAL)
        if member == self.track:
            unkeyed = json.loads(record.unkeyed)
            shown = [("", name, object_scale.as_shown(self.rig, name, own)) for bone, name, own in unkeyed if not bone]
            characters.set_pose(self.rig, [*unkeyed, *shown])
        if self.leads(member):
            originals.copy_back_markers_and_range(original.action, member.action)

    def leads(self, member: Track) -> bool:
        """Whether its action's markers and manual range go with it. They do only if all of the action keeps time."""
        if member != next(other for other in self.members if other.action == member.action):
            return False
        slots = [other for other in tracks_in(member.action) if other.curves]
        if len(slots) < 2:
            return True
        ours = {other.slot for other in (*self.members, *characters.companions(self.rig, self.track))}
        return all(other.slot in ours for other in slots)

    def keep_edits(self, with_steps: bool = True) -> list[Note]:
        """Save the actions as they are now, if they hold work that the steps cannot make again.

        `with_steps` says that the steps, and all else that holds hand edits, are about to go too.
        """
        kept: list[Action] = []
        is_held = self.record.has_hand_work or any(step.effect.as_keyed for step in self.steps)
        edited = [*self._edited, self.track] if with_steps and is_held else self._edited
        for action in dict.fromkeys(member.action for member in edited):
            kept.append(copy := originals.plain_copy(action, f"{action.name[:50]} (edited)"))
            self._transaction.on_success(characters.keep_on_save, copy)
            self._transaction.discard_if_unused(copy)
        return [
            Note(Kind.KEPT, f"Keys had been edited by hand. That version is kept as the action '{action.name}'.")
            for action in kept
        ]

    def drop_edits(self) -> None:
        """For when every member has been rewound."""
        self._edited.clear()
        self.update(unfitted=1.0)

    def _sealed(self, member: Track, record: Record) -> Record:
        known = self._digests[member]
        self._digests[member] = {
            address: known[address] if address in known else curves.digest(curve)
            for address, curve in member.by_address().items()
        }
        return replace(
            record,
            curves=json.dumps([[*address, digest] for address, digest in self._digests[member].items()]),
            markers=originals.markers_digest(member.action),
            hand_edited=member in self._edited,
            fingerprint="",
            bones="",
        )

    def seal(self) -> None:
        """Take the curves as they are now for the add-on's own work."""
        for member in self.members:
            records.store(member, self._sealed(member, records.record_of(member)))
        self.keep_result(None if self.track_edited else LastResult.of(self.rig, self.track))
        self._transaction.on_success(records.drop_unused_copies, self.track.action)

    def forget(self) -> None:
        for curve in self.track.influence_curves:
            self.track.remove_curve(curve)
        for member in self.members:
            self._transaction.discard_if_unused(records.record_of(member).original)
            records.store(member, None)
        records.drop_unused_copies(self.track.action)
