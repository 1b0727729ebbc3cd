"""Before and after the keys change: opening an action's history, and recording what the steps have done."""

import json
from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.clip import timeline
from ...core.clip.motion import Motion
from ...core.errors import MotionError
from ...core.maths.vectors import Array
from ...core.recipes import stack
from ...core.recipes.step import Step
from ..convert import reading
from ..convert.ruler import Ruler
from ..data.key_timing import FrameMap
from ..data.strips import Following
from ..data.transaction import Transaction
from ..history import anchor_names, records
from ..history.history import History
from ..io import inputs
from ..rig import characters, contact_marks
from . import restoring, running
from .live import curve_settings, influence_keys, join_markers
from .live.riders import Riders


def open_history(rig: Object, transaction: Transaction) -> History:
    track = characters.require_editable(rig)
    if track.key_range() is None and not records.record_of(track).original:
        raise MotionError(f"The action '{track.action.name}' has no keys. Choose another in the Action Editor.")
    (history,) = restoring.open_histories(rig, [track], transaction)
    return history


class Recording:
    """Made before the keys change, for all that must follow them: strips, influence keys, markers and riders."""

    def __init__(self, history: History, transaction: Transaction) -> None:
        rig, track = history.rig, history.track
        self.history = history
        self.applied = history.steps  # as the keys were made
        self.steps = influence_keys.read(rig, track)
        self.timeline = history.record.timeline
        self._transaction = transaction
        self._was = Ruler(history.first_frame, (track.key_range() or (1.0, 1.0))[1], reading.fps_of(rig))
        self._influences = influence_keys.Keys(rig, track, self.steps)
        self._riders: Riders | None = None
        moves = json.loads(history.record.strips)
        tracks = [*history.members, *characters.companions(rig, track)]
        self._strips = Following(characters.animated_blocks(rig), {own.action: moves for own in tracks})

    def keep_riders(self) -> None:
        """Call it before the keys go back to the original's."""
        self._riders = self._riders or Riders(self.history, self._transaction)

    def _frame_map(self, new: timeline.Timeline) -> FrameMap:
        """From the frames that the result had to those of the same moments after these steps."""
        was, first = self._was, self.history.first_frame
        time_map = timeline.between(self.timeline, new, was.seconds(np.arange(was.first, was.last + 1)))

        def to_frames(frames: Array) -> Array:
            return np.asarray(
                first + was.fps * time_map(was.seconds(frames)) if time_map else frames + first - was.first
            )

        return to_frames

    def place_riders(self, new: timeline.Timeline) -> None:
        if self._riders:
            self._riders.place(self._frame_map(new))

    def close(self, asked: Sequence[Step], whole: timeline.Timeline, result: Motion | None) -> None:
        """`result` is given if one run of these steps on the original is what made the keys."""
        history = self.history
        steps = [running.with_anchors(history, step.following(whole[:index])) for index, step in enumerate(asked)]
        steps = stack.flat(stack.boxes(steps))
        history.begin()
        if self._riders:
            self._riders.finish(self._frame_map(whole))
        curve_settings.put_back(history, self._frame_map(whole))
        join_markers.place(history, self.timeline, whole)
        inputs.store(history.track.action, steps)
        history.set_steps(steps)
        history.update(
            timings=timeline.packed(whole),
            span=json.dumps(history.track.key_range(set(history.record.rider_addresses)) or []),
            fps=reading.fps_of(history.rig),
            # Keys have followed the growth that these steps gave the bones, which the record has yet to see.
            unfitted=history.record.unfitted * history.record.growth / reading.growth_of(history.rig, history.record),
            influences=self._influences.finish(asked, steps, whole),
            movement=running.movement(result) if result else -1.0,
            strips=json.dumps(self._strips.finish()),
            anchors=anchor_names.packed(history.rig, steps, history.record.pins),
        )
        history.seal()
        influence_keys.show(history.rig, history.track if steps else None)
        contact_marks.tidy(history.rig, history.track)
        characters.refresh(history.rig)
