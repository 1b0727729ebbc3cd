"""Taking in what the artist has done to a result's keys since the last step. The keys stay as they are.

Poses and timing become a Hand Edits step. A slide moves the original along. Curves that pose no bone become riders.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np

from ....core.clip import timeline, timing
from ....core.clip.timeline import Timing
from ....core.clip.timing import TimeMap
from ....core.effects.cleanup import hand_difference
from ....core.effects.cleanup.hand_difference import NOTHING, Change, Deleted, Difference, Held, OwnKeys, Span
from ....core.effects.cleanup.hand_timing import HandTiming
from ....core.errors import ReplayError
from ....core.maths.vectors import Array
from ....core.recipes.step import Step
from ...convert import reading
from ...convert.ruler import Ruler
from ...data import curves, keys
from ...data.tracks import Address, Track
from ...history import object_scale, originals, records
from ...history.history import History
from ...history.last_result import LastResult, Pose
from ...rig import characters, contact_marks
from .. import retiming, running
from . import channels, curve_settings, hand_replay, moved_keys, own_keys
from .channels import Channel, Curves
from .moved_keys import Ends

_SAME_KEY = np.array([keys.SAME_FRAME, NOTHING]) / 10  # its frame and its value


@contextmanager
def bare_copy(track: Track) -> Iterator[Track]:
    """One that plays its keys and nothing else."""
    copy = Track(originals.plain_copy(track.action, ".Keys"), track.handle)
    try:
        for curve in copy.curves:
            curves.set_settings(curve, curves.PLAIN)
        yield copy
    finally:
        bpy.data.actions.remove(copy.action)


def _play_alike(old: Curves, new: Curves, address: Address) -> bool:
    """A quick look at the keys, which spares evaluating most curves."""
    if address not in old or address not in new:
        return address not in old and address not in new
    ours, theirs = keys.coordinates(old[address]), keys.coordinates(new[address])
    if ours.shape != theirs.shape or (np.abs(ours - theirs) > _SAME_KEY).any():
        return False
    ours, theirs = (keys.read(own[address], ["interpolation"])["interpolation"] for own in (old, new))
    return bool((ours == keys.LINEAR).all() and (theirs == keys.LINEAR).all())


def _held_without_keys(channel: Channel, before: Curves, after: Curves, unkeyed: Pose) -> list[float]:
    """What the components that had no curve held."""
    if any(address in after and address not in before for address in channel.addresses):
        return list(unkeyed.get((channel.joint.name, channel.name), characters.AT_REST[channel.name]))
    return list(getattr(channel.joint.owner, channel.name))


def changes_between(
    old: Track, new: Track, found: Collection[Channel], frames: Array, unkeyed: Pose
) -> Iterator[Change]:
    """`unkeyed` is what the old track's channels without a curve hold."""
    before, after = old.by_address(), new.by_address()
    for channel in found:
        if all(_play_alike(before, after, address) for address in channel.addresses):
            continue
        bone, kind = channel.joint.name, channel.kind
        was = channel.local(before, frames, {(bone, channel.name): _held_without_keys(channel, before, after, unkeyed)})
        change = hand_difference.change_between(kind, was, channel.local(after, frames, {}))
        if hand_difference.size_of(kind, change).max() > NOTHING:
            yield Change(bone, kind, change)


def _note_first_keys(history: History, last: LastResult, found: Collection[Channel]) -> None:
    """A channel that loses the artist's curve for a replay must get back the value that it had without."""
    unkeyed = json.loads(history.record.unkeyed)
    noted = {(bone, name) for bone, name, _ in unkeyed}
    present = history.track.by_address()
    for channel in found:
        bone, name = own = channel.joint.name, channel.name
        if own not in noted and any(address in present and address not in last.keys for address in channel.addresses):
            values = last.unkeyed.get(own, characters.AT_REST[name])
            unkeyed.append((bone, name, values if bone else object_scale.as_at_first(history.rig, name, values)))
    history.update(unkeyed=json.dumps(unkeyed))


def _held(found: Collection[Channel], points: moved_keys.Points, clip: Ruler) -> Iterator[Held]:
    for channel in found:
        if ends := moved_keys.ends_of({own: points[own] for own in channel.addresses if own in points}):
            reach = np.array([clip.first - ends[0], ends[1] - clip.last])
            if (reach > keys.SAME_FRAME).any():
                seconds = np.where(reach > keys.SAME_FRAME, reach, 0) / clip.fps
                yield Held(channel.joint.name, channel.kind, *seconds.tolist())


def _span(channel: Channel, given: Ends | None, ends: Ends, clip: Ruler, frames: Array) -> Span:
    """`given` are the ends that the steps gave it, and `frames` those of the edit's samples."""
    name = channel.joint.name, channel.kind
    if given and abs(np.ptp(given) - np.ptp(ends)) < keys.SAME_FRAME:
        return Span(*name, (ends[0] - given[0]) / clip.fps if abs(ends[0] - given[0]) > keys.SAME_FRAME else 0.0)
    first, last = np.interp(ends, frames, np.arange(len(frames))).tolist()
    starts_late, ends_early = ends[0] > clip.first + keys.SAME_FRAME, ends[1] < clip.last - keys.SAME_FRAME
    return Span(*name, None, first if starts_late else None, last if ends_early else None)


def _deleted(found: Collection[Channel], last: LastResult, points: moved_keys.Points) -> Iterator[Deleted]:
    for channel in found:
        for path, index in channel.addresses:
            if (path, index) in last.keys and not len(points.get((path, index), ())):
                yield Deleted(
                    channel.joint.name, channel.name, index, getattr(channel.joint.owner, channel.name)[index]
                )


def _edited_marks(old: Track, new: Track, frames: Array) -> dict[str, Array | None]:
    before, after = contact_marks.read(old, frames), contact_marks.read(new, frames)
    return {} if all(np.array_equal(before[name], after[name]) for name in after) else after


class _Capture:
    def __init__(self, history: History, last: LastResult, touched: set[Address]) -> None:
        self.history, self.last, self.touched = history, last, touched
        self.stepped = curve_settings.capture(history, last, touched)
        take = reading.read(history.rig, evaluate=False)
        self.step = running.made_on(Step.of("hand_edits", {}), take)
        self.fps, self.in_a_frame = take.fps, round(timing.key_rate(take.motion) / take.fps)
        self.channels = list(channels.of_rig(history.rig, history.record, self.step.provenance))
        self.posing = {address for channel in self.channels for address in channel.addresses}
        self.old = {address: own["co"] for address, own in last.keys.items()}
        self.new = {address: keys.coordinates(curve) for address, curve in history.track.by_address().items()}

    def _of_poses(self, points: moved_keys.Points) -> moved_keys.Points:
        return {address: own for address, own in points.items() if address in self.posing}

    def _note_riders(self, has_moved: bool) -> None:
        """Where the poses have been moved in time, all else stays as the artist left it, whether moved or not."""
        history = self.history
        own = {*self.old, *self.new} if has_moved else self.touched
        riders = {*history.record.rider_addresses, *(own - self.posing - set(contact_marks.ADDRESSES))}
        hand_curves = {*records.unpacked_addresses(history.record.hand_curves), *(self.touched & self.posing)}
        has_markers = history.track.action.pose_markers or history.track.action.use_frame_range
        history.update(
            riders=records.packed_addresses(riders),
            own_markers=bool(history.record.own_markers or history.markers_edited or (has_moved and has_markers)),
            hand_curves=records.packed_addresses(hand_curves),
        )

    def _timing(self, moved: TimeMap) -> tuple[HandTiming | None, Ruler, float]:
        """With the ruler of the steps' result, and the frame at which the artist's starts."""
        history = self.history
        old, new = (moved_keys.ends_of(self._of_poses(points)) for points in (self.old, self.new))
        if old is None or new is None:
            raise ReplayError("The keys that the steps made have all been deleted.")
        riders = set(history.record.rider_addresses)
        whole = moved_keys.ends_of({own: points for own, points in self.old.items() if own not in riders}) or old
        was = Ruler(history.first_frame, whole[1], self.fps)
        found, first = moved_keys.hand_timing(moved, was, old, new, history.record.timeline)
        return found, was, first

    def _own_keys(self, found: Collection[Channel], old: Track, frames: Array) -> Iterator[OwnKeys]:
        before, after = old.by_address(), self.history.track.by_address()
        for channel in found:
            held = _held_without_keys(channel, before, after, self.last.unkeyed)
            if few := own_keys.of(channel, before, held, after, frames):
                yield few

    def _difference(self, found: HandTiming | None, own: Timing, was: Ruler, first: float) -> Difference:
        history = self.history
        whole = Ruler(first, first + (own.duration or 0) * self.fps, self.fps)
        clip, frames = hand_replay.clip_within(whole, own), hand_replay.grid(whole, self.in_a_frame)
        has_moved = abs(first - was.first) > keys.SAME_FRAME or bool(found and found.moves_keys)
        edited = [channel for channel in self.channels if has_moved or not self.touched.isdisjoint(channel.addresses)]
        held = tuple(_held(edited, self.new, clip)) if found else ()
        # Keys that move in time show what lay between the frames, and there a replay has other keys than the artist.
        gridded = hand_replay.last_edited(history) if found and found.moves_keys else {}
        with bare_copy(history.track) as old, bare_copy(history.track) as new:
            self.last.write_keys(old, self.touched)
            for track in (old, new):
                curve_settings.unstep(track, self.stepped)
            for channel, in_a_frame in gridded.items():
                hand_replay.onto_grid(old, channel, in_a_frame)
            if has_moved:
                hand_replay.move_keys(old, own.time_map or TimeMap.uniform(1, 1), was, first, with_markers=False)
            by_name = {(item.joint.name, item.kind): item for item in edited}
            given = {item: hand_replay.ends_of(old, item) for item in edited}
            hand_replay.add_holds(old, by_name, held, clip)
            changes = tuple(changes_between(old, new, edited, frames, self.last.unkeyed))
            changed = [by_name[change[:2]] for change in changes]
            ends = {item: hand_replay.ends_of(new, item) for item in edited}
            spans = {item: _span(item, given[item], at, clip, frames) for item, at in ends.items() if at}
            # A channel that was slid must stay as long as the others, or it would cycle at another pace.
            slid = {item for item, span in spans.items() if span.slid}
            few = tuple(self._own_keys([item for item in changed if item not in slid], old, frames))
            if slid.intersection(changed):
                held = tuple(item for item in held if by_name[item[:2]] not in slid.difference(changed))
            marks = _edited_marks(old, new, frames)
        _note_first_keys(history, self.last, edited)
        origins = hand_difference.origins_of([*history.record.timeline, own], found, whole.seconds(frames))
        deleted = tuple(_deleted(edited, self.last, self.new))
        kept = tuple(spans[item] for item in changed if item in spans)
        return Difference(self.in_a_frame, origins, changes, marks, found, held, deleted, 0, kept, few)

    def run(self) -> None:
        history = self.history
        poses_touched = not self.touched.isdisjoint([*self.posing, *contact_marks.ADDRESSES])
        if not poses_touched:
            self._note_riders(has_moved=False)
            return
        is_guessed = any(step.is_revised for step in history.steps)
        moved = moved_keys.frame_map(self._of_poses(self.old), self._of_poses(self.new), is_guessed)
        self._note_riders(not moved_keys.is_identity(moved))
        found, was, first = self._timing(moved)
        if found and found.moves_keys:
            self._note_riders(has_moved=True)
        duration = float(was.seconds(was.last))
        own = found.on(history.record.timeline, duration) if found else Timing(duration=duration)
        difference = self._difference(found, own, was, first)
        difference = replace(difference, start=(first - float(moved(np.array(was.first)))) / self.fps)
        retiming.follow_hand_timing(history, own.time_map if found and found.moves_keys else None, first - was.first)
        if found or difference.changes or difference.marks or difference.deleted:
            step = self.step.changed({"difference": difference.as_text()})
            history.update(timings=timeline.packed([*history.record.timeline, own]), movement=-1.0)
            history.set_steps([*history.steps, step])


def capture(history: History, last: LastResult, touched: set[Address]) -> None:
    """`touched` are the curves that differ from the last result. Raises ReplayError for what cannot be kept."""
    _Capture(history, last, touched).run()
    history.accept_edits()
    history.update(span=json.dumps(history.track.key_range(set(history.record.rider_addresses)) or []))
    history.seal()
