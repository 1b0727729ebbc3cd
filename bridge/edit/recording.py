"""Before and after the keys change: opening an action's history, and recording what the steps have done."""

import json
import math
from collections.abc import Sequence

from bpy.types import Object

from ...core.clip import timeline
from ...core.clip.motion import Motion
from ...core.errors import MotionError
from ...core.notes import Note
from ...core.recipes import stack
from ...core.recipes.step import Step
from ..convert import reading
from ..data.strips import Following
from ..data.transaction import Transaction
from ..history import anchor_names, records
from ..history.history import History
from ..rig import characters, contact_marks
from . import restoring, running
from .live import influence_keys, join_markers


def open_history(rig: Object, transaction: Transaction) -> History:
    track = characters.require_editable(rig)
    if track.key_range() is None and not records.record_of(track).original:
        raise MotionError(f"The action '{track.action.name}' has no keys. Choose another in the Action Editor.")
    (history,) = restoring.open_histories(rig, [track], transaction)
    return history


class Recording:
    """Made before the keys change, for all that must follow them: strips, influence keys and markers."""

    def __init__(self, history: History) -> None:
        rig, track = history.rig, history.track
        self.history = history
        self.steps = influence_keys.read(rig, track)
        self.timeline = history.record.timeline
        self._influences = influence_keys.Keys(rig, track, self.steps)
        moves = json.loads(history.record.strips)
        tracks = [*history.members, *characters.companions(rig, track)]
        self._strips = Following(characters.animated_blocks(rig), {own.action: moves for own in tracks})

    def rate_notes(self) -> list[Note]:
        """Keys keep their frames when the scene's rate changes, and steps keep their seconds."""
        was, now = self.history.record.fps, reading.fps_of(self.history.rig)
        has_times = any(step.has_moments or step.effect.as_keyed for step in self.steps)
        if not (was and has_times) or math.isclose(was, now):
            return []
        text = (
            f"The rate has changed from {was:g} to {now:g} fps. The steps keep their times in seconds, "
            "which are other frames now. Set the rate back, or set those times again."
        )
        return [Note.warning(text)]

    def close(self, asked: Sequence[Step], whole: timeline.Timeline, result: Motion | None) -> None:
        """`result` is given if running these steps on the original is what made the keys."""
        history = self.history
        steps = [step.following(whole[:index]) for index, step in enumerate(asked)]
        steps = stack.flat(stack.boxes(steps))
        history.begin()
        join_markers.place(history, self.timeline, whole)
        history.update(
            recipe=records.packed_steps(steps),
            timings=timeline.packed(whole),
            span=json.dumps(history.track.key_range() or []),
            fps=reading.fps_of(history.rig),
            influences=self._influences.finish(asked, steps, whole),
            movement=running.movement(result) if result else -1.0,
            strips=json.dumps(self._strips.finish()),
            anchors=anchor_names.packed(history.rig, steps, history.record.pins),
        )
        history.seal()
        influence_keys.show(history.rig, history.track)
        contact_marks.tidy(history.rig, history.track)
        characters.refresh(history.rig)
