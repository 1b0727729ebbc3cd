"""What the artist has keyed on the result beside its bones, such as a switch or a marker. It rides through a replay."""

from contextlib import suppress
from typing import Any

import numpy as np

from ....core.clip import timeline
from ....core.maths.vectors import Array
from ...convert.ruler import Ruler
from ...data import curves, key_timing, paths
from ...data.tracks import Track
from ...data.transaction import Transaction
from ...history import originals
from ...history.history import History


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


class Riders:
    """Made before the keys go back. `finish` then puts the riders at the same moments of the new result."""

    def __init__(self, history: History, transaction: Transaction) -> None:
        self.history = history
        self.record = history.record
        self.kept: Track | None = None
        if self.record.rider_addresses or self.record.own_markers:
            self.kept = originals.track_in(originals.put_away(history.track.action), history.track)
            self.ruler = Ruler.of(history.rig, history.track)
            transaction.discard_if_unused(self.kept.action)

    def finish(self, new: timeline.Timeline) -> None:
        if self.kept is None:
            return
        ruler, track = self.ruler, self.history.track
        time_map = timeline.between(self.record.timeline, new, ruler.seconds(np.arange(ruler.first, ruler.last + 1)))

        def to_frames(frames: Array) -> Array:
            return ruler.frames(time_map(ruler.seconds(frames))) if time_map else frames

        for address in self.record.rider_addresses:
            if source := self.kept.find_curve(*address):
                curve = track.ensure_curve(*address, source.group.name if source.group else "")
                curves.copy(source, curve)
                key_timing.move_keys([curve], to_frames)
            elif deleted := track.find_curve(*address):
                track.remove_curve(deleted)
        self.history.written(track, self.record.rider_addresses)
        if self.record.own_markers:
            originals.copy_back_markers_and_range(self.kept.action, track.action)
            key_timing.move_markers_and_range(track.action, to_frames, None)
