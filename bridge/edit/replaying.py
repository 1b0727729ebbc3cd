"""Changing an action's steps, once or for as long as a slider is dragged.

With the same settings nothing is written. With others, all that the artist has done since the last step is kept.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from bpy.types import Object

from ...core.errors import MotionError, ReplayError
from ...core.notes import Note
from ...core.recipes import seen, stack
from ...core.recipes.step import Step
from ..convert.writing import UnevenScaleError
from ..data import keys
from ..data.transaction import Transaction
from ..history.history import History
from ..io import inputs, sources, stored_scenery
from ..rig.suspending import Additions
from . import backups, catching_up, recording, restoring, root_bones, running
from .live import applied_scale, as_seen, influence_keys
from .rewriting import Rewriting

Change = Callable[[list[Step]], list[Step]]

_WAYS_OUT = "Use Apply Steps to go on from the keys as they are, or Refresh to make them again from the steps."


def _check(steps: Sequence[Step]) -> None:
    if any(step.retargets for step in steps):
        raise MotionError("A retarget makes a new action, so it cannot be replayed here. Use Retarget itself.")


def _outdated_notes(history: History, steps: Sequence[Step]) -> list[Note]:
    notes = []
    if revised := dict.fromkeys(step.label for step in steps if step.is_revised):
        text = (
            f"An earlier Motion Style made {', '.join(revised)}. Today's method has replaced that; Undo brings it back."
        )
        notes.append(Note.warning(text))
    if inputs.was_corrected(history.rig, history.record):
        notes.append(Note.warning("The steps have been made again for the rig as it is corrected now."))
    return notes


def _as_corrected(step: Step) -> Step:
    """It sees the character's size and shapes anew. Hand edits have lengths in the units that they were made in."""
    return step if step.effect.as_keyed else step.with_provenance(rig_scale=0.0, unit=0.0, fitted_shapes=None)


class Replay:
    """Any number of drafts, and then one `finish` or `cancel`. The scene must not change in between."""

    def __init__(self, rig: Object, transaction: Transaction) -> None:
        self._history = history = recording.open_history(rig, transaction)
        self._obstacle, self._notes = catching_up.catch_up(history, transaction)
        self._fitting = applied_scale.notes(history)
        self._writes = transaction.inner()
        self._recording = recording.Recording(history, self._writes)
        self._rewriting = Rewriting(history)
        self._has_drafted = False

    def steps(self) -> list[Step]:
        """The applied ones, which stay on their moments when an earlier one changes the timing."""
        return stack.set_on(self._recording.steps, self._recording.timeline)

    def is_applied(self, steps: Sequence[Step]) -> bool:
        """Whether these are the steps that made the keys."""
        return list(steps) == self._recording.applied

    def _to_run(self, steps: Sequence[Step]) -> Sequence[Step]:
        _check(steps)
        is_corrected = inputs.was_corrected(self._history.rig, self._history.record)
        held = {step.settings.on for step in self._recording.applied if step.effect.pins}
        # A pin that is about to read its object must see the character stand as it does now.
        steps = [seen.standing_anew(own) if own.effect.pins and own.settings.on not in held else own for own in steps]
        return list(map(_as_corrected, steps)) if is_corrected else steps

    def _refuse_obstacle(self, steps: Sequence[Step]) -> None:
        """A changed character is only in the way of steps that run."""
        runs_any = any(not (step.skipped or step.effect.as_keyed) for step in steps)
        if self._obstacle and (runs_any or self._history.track_edited):
            raise ReplayError(f"{self._obstacle} {_WAYS_OUT}")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._history.undone_by(self._writes):
                yield
        except UnevenScaleError as error:
            raise ReplayError(f"{error} Or use Apply Steps to go on from the keys as they are.") from None

    @keys.remembering()
    def draft(self, steps: Sequence[Step]) -> None:
        """Show a preview, from the first step that has changed on."""
        self._refuse_obstacle(steps)
        steps = self._to_run(steps)
        pairs = zip(steps, self._recording.steps, strict=False)
        first = next((index for index, (new, old) in enumerate(pairs) if new != old), len(steps))
        with self._writing():
            if not self._has_drafted:
                self._recording.keep_riders()
                backups.back_up(self._history, self._writes)
                self._has_drafted = True
            self._rewriting.draft(steps, first)

    def cancel(self) -> list[Note]:
        """The keys are just as they were before any draft."""
        self._writes.roll_back()
        influence_keys.show(self._history.rig, self._history.track)
        return self._notes

    def _write(self, steps: Sequence[Step]) -> list[Note]:
        history = self._history
        if not (steps or history.record.has_hand_work):
            return restoring.take_back(history.rig, [history], with_steps=False)
        notes = [*self._notes, *self._fitting, *_outdated_notes(history, steps), *history.keep_edits(with_steps=False)]
        steps = self._to_run(steps)
        self._recording.keep_riders()
        if added := root_bones.add_if_asked(history.rig, steps, self._writes):
            self._rewriting.read_afresh()
        done = self._rewriting.write(steps, self._writes, self._recording.place_riders)
        history.update(obstacle="", character=catching_up.character_digest(history))
        history.update(corrections=inputs.corrections_of(history.rig))
        self._recording.close(done.steps, done.timeline, done.result)
        if not steps:  # the artist's own work stays, on the original's keys
            history.forget()
        return [*notes, *added, *done.notes]

    @keys.remembering()
    def finish(self, steps: Sequence[Step]) -> list[Note]:
        history = self._history
        if self.is_applied(steps) and not catching_up.is_outdated(history):
            return self.cancel()
        self._refuse_obstacle(steps)
        with self._writing():
            return self._write(steps)

    def _refreshed(self, step: Step, later: Sequence[Step]) -> Step:
        rig, made = self._history.rig, step.provenance
        if step.effect.stages:
            return seen.standing_anew(stored_scenery.to_be_read_again(step, rig))
        if step.effect.pins:
            gone = tuple(own for own in made.inputs if not sources.name_now(own, rig))
            return step if gone == made.inputs else seen.standing_anew(step.with_provenance(inputs=gone))
        with as_seen.without(self._history, as_seen.unseen_by(self._history, step, Additions())):
            return running.read_again(step, rig, later, made.inputs).with_provenance(fitted_shapes=None)

    @keys.remembering()
    def refresh(self, indices: Collection[int]) -> list[Note]:
        """These steps read their sources again. Edits that no step can hold are kept as a copy of the action."""
        old = self.steps()
        steps = [self._refreshed(step, old[at + 1 :]) if at in indices else step for at, step in enumerate(old)]
        with self._writing():
            return self._write(steps)


@keys.remembering()
def replay(rig: Object, change: Change) -> list[Note]:
    """Apply what `change` makes of the applied steps."""
    with Transaction() as transaction:
        session = Replay(rig, transaction)
        return session.finish(change(session.steps()))


@keys.remembering()
def refresh(rig: Object, index: int | None) -> list[Note]:
    """The box of this step, or else all. Staging steps are solved together, and so refreshed together."""
    with Transaction() as transaction:
        session = Replay(rig, transaction)
        steps = session.steps()
        if not steps:
            raise MotionError(f"The action of '{rig.name}' has no steps, so there is nothing to refresh.")
        if index is None:
            return session.refresh(range(len(steps)))
        box = stack.box_of(steps, index)
        staging = [at for at, step in enumerate(steps) if step.effect.stages and steps[index].effect.stages]
        return session.refresh({*range(box.first, box.stop), *staging})
