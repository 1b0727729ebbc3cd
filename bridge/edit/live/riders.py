"""What the artist has set on the result that is no step, such as a switch or a marker. It rides through a replay."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import FCurve

from ....core.maths import quat
from ...data import curves, key_timing, keys, paths
from ...data.key_timing import FrameMap
from ...data.tracks import Address, Track
from ...data.transaction import Transaction
from ...history import originals, records
from ...history.history import History

_SAME_VALUE = 2e-5


def set_as_first_keyed(history: History) -> None:
    """A switch that loses its curve for a replay would keep the value of the frame on show, and so change the body."""
    for path, index in history.record.rider_addresses:
        curve = history.track.find_curve(path, index)
        if curve and curve.keyframe_points and path.endswith('"]'):
            owner, name = paths.owner_of(path), paths.name_in(path)
            with suppress(ValueError, KeyError):  # the bone or the property is gone
                holder: Any = history.rig.path_resolve(owner) if owner else history.rig
                if isinstance(holder[name], int | float):
                    holder[name] = type(holder[name])(curve.keyframe_points[0].co.y)


def _play_alike(old: Sequence[FCurve], new: Sequence[FCurve]) -> bool:
    """The curves of one channel, on whole frames."""
    points = [[keys.coordinates(curve) for curve in own] for own in (old, new)]
    if not all(len(own) for side in points for own in side):
        return False
    ours, theirs = ((min(own[0, 0] for own in side), max(own[-1, 0] for own in side)) for side in points)
    if not np.allclose(ours, theirs, rtol=0, atol=keys.SAME_FRAME):
        return False
    frames = np.arange(np.ceil(ours[0]), ours[1] + keys.SAME_FRAME)
    was, now = (np.column_stack([keys.sample(c, keys.coordinates(c), frames) for c in own]) for own in (old, new))
    if len(old) == 4 and old[0].data_path.endswith("quaternion"):
        now = quat.normalized(now)
        was = quat.nearest_sign(quat.normalized(was), now)
    return bool(np.allclose(was, now, rtol=0, atol=_SAME_VALUE))


def _carry_key_types(old: FCurve, new: FCurve, to_frames: FrameMap) -> None:
    """Breakdowns, extremes and so on mark the nearest key of the same moment."""
    kinds = keys.read(old, ["type"])["type"]
    if kinds.any() and new.keyframe_points:
        frames, carried = keys.coordinates(new)[:, 0], keys.read(new, ["type"])
        moments = to_frames(keys.coordinates(old)[kinds != 0, 0].astype(float))
        carried["type"][np.interp(moments, frames, np.arange(len(frames))).round().astype(int)] = kinds[kinds != 0]
        keys.write(new, carried)


class Riders:
    """Made before the keys go back. It then puts the artist's work at the same moments of the new result."""

    def __init__(self, history: History, transaction: Transaction) -> None:
        self.history = history
        self.record = history.record
        self.hand_curves = records.unpacked_addresses(self.record.hand_curves)
        self.kept: Track | None = None
        if self.record.has_riders or self.hand_curves:
            self.kept = originals.track_in(originals.put_away(history.track.action), history.track)
            transaction.discard_if_unused(self.kept.action)

    def place(self, to_frames: FrameMap) -> None:
        track = self.history.track
        for address in self.record.rider_addresses if self.kept else ():
            if self.kept and (source := self.kept.find_curve(*address)):
                curve = track.ensure_curve(*address, source.group.name if source.group else "")
                curves.copy(source, curve)
                key_timing.move_keys([curve], to_frames)
            elif deleted := track.find_curve(*address):
                track.remove_curve(deleted)
        self.history.written(track, self.record.rider_addresses)

    def _keep_own_keys(self, kept: Track, to_frames: FrameMap) -> None:
        """A curve that the change has not reached keeps the very keys that the artist set, handles and all."""
        old, new = kept.by_address(), self.history.track.by_address()
        shared, edited = defaultdict[str, list[Address]](list), {path for path, _ in self.hand_curves}
        for path, index in sorted(old.keys() & new.keys()):
            if path in edited:
                shared[path].append((path, index))
        for addresses in shared.values():
            for address in addresses:
                curves.set_settings(old[address], curves.settings_of(new[address]))
            is_unchanged = _play_alike([old[own] for own in addresses], [new[own] for own in addresses])
            for address in addresses:
                if is_unchanged:
                    keys.write(new[address], keys.read(old[address]))
                else:
                    _carry_key_types(old[address], new[address], to_frames)
            self.history.written(self.history.track, addresses)

    def finish(self, to_frames: FrameMap) -> None:
        if self.kept is None:
            return
        self.place(to_frames)
        self._keep_own_keys(self.kept, to_frames)
        if self.record.own_markers:
            originals.copy_back_markers_and_range(self.kept.action, self.history.track.action)
            key_timing.move_markers_and_range(self.history.track.action, to_frames, None)
