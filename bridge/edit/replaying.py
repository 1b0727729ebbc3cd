"""Going back to an action's original and running other steps on it, once or for as long as a slider is dragged."""

from collections.abc import Callable, Sequence

from bpy.types import Object

from ...core.clip.motion import Motion
from ...core.clip.skeleton import Build
from ...core.clip.timeline import Timeline
from ...core.errors import MotionError
from ...core.notes import Note
from ...core.recipes import stack
from ...core.recipes.step import Step
from ..convert import reading, reshaping
from ..convert.reading import Take
from ..data import keys
from ..data.transaction import Transaction
from ..history import body_copies, bone_stretch
from ..history.history import History
from ..rig import characters
from . import backups, commit, control_rigs, planning, recording, restoring, retiming, root_bones, running
from .live import hand_keys, riders
from .live.hand_keys import Baseline
from .live.riders import Riders
from .live.sketching import Sketch

Change = Callable[[list[Step]], list[Step]]


def _starts_as_adult(history: History, steps: Sequence[Step]) -> bool:
    """Whether the build goes back with the keys, before these steps replace the present ones."""
    if restoring.reshapes(steps) and body_copies.are_linked(history.rig):  # they could not make it again
        return False
    gives_up_size = history.record.size != 1 and not any(step.resizes for step in steps)
    return restoring.reshapes(history.steps) or gives_up_size


def _through_blender(
    history: History,
    steps: Sequence[Step],
    transaction: Transaction,
    drafted_from: int | None = None,
    takes: dict[bool, Take] | None = None,
) -> tuple[Timeline, list[Note]]:
    """A rig with constraints is read by playing it, so its keys and size must really go back first."""
    rig, record = history.rig, history.record
    keeps_build = restoring.reshapes(steps) or not _starts_as_adult(history, steps)
    backups.back_up(history, transaction)
    # Its IK targets must keep time while it is played, so the companions go back to the original's timing too.
    if record.timing_known:
        retiming.adopt_companions(history, record.time_map, record.size)
    has_companions = history.companions or characters.companions(rig, history.track)
    take = reading.read(rig, evaluate=False) if has_companions else None
    if take:
        retiming.start_over(history, take, None, 1.0)
    riders.set_as_first_keyed(history)
    history.rewind(history.track)
    history.drop_edits()
    if record.size != 1:
        commit.resize(history, 1.0)
    history.update(size=1.0, pace=1.0, knots="", timing_known=True, pins="")
    characters.refresh(rig)
    _, timeline, notes = control_rigs.apply(history, steps, (), drafted_from, takes)
    if take:  # in one go from where each was keyed, so that the same settings leave it exactly as it was
        retiming.start_over(history, take, history.record.time_map, history.record.size)
    if not keeps_build and bone_stretch.build_of(rig) != Build():
        notes += reshaping.to_adult(rig)
        body_copies.settle(rig)
    return timeline, notes


def _baseline(history: History) -> Baseline:
    rig, steps = history.rig, history.steps
    if not reading.steps_through_frames(rig):
        take = reading.read_original(rig, history.track, restoring.reshapes(steps))
        plan = planning.plan(take, history.original_of(history.track), running.run(take, steps))
        return Baseline(plan.motion, plan.frames[0], plan.run.timeline)
    with Transaction(trial=True) as trial:
        timeline, _ = _through_blender(History(rig, history.track, trial), steps, trial)
        take = reading.read(rig, evaluate=False)
    return Baseline(take.motion, take.frames[0], timeline)


def keep_hand_edits(history: History) -> None:
    hand_keys.capture(history, lambda: _baseline(history))


def _check(steps: Sequence[Step]) -> None:
    if any(step.retargets for step in steps):
        raise MotionError("A retarget makes a new action, so it cannot be replayed here. Use Retarget itself.")


class Replay:
    """Any number of drafts, and then one `finish`. The scene must not change in between."""

    def __init__(self, rig: Object, transaction: Transaction) -> None:
        self._transaction = transaction
        self._history = history = recording.open_history(rig, transaction)
        history.take_companions_as_keyed()
        keep_hand_edits(history)
        self._recording = recording.Recording(history)
        self._riders = Riders(history, transaction)
        self._takes: dict[bool, Take] = {}  # the original, for each way of reading it
        self._kept: list[Note] | None = None
        self._must_be_played = reading.steps_through_frames(rig)
        self._sketch: Sketch | None = None
        self.has_drafted = False

    def steps(self) -> list[Step]:
        """The applied ones, which stay on their moments when an earlier one changes the timing."""
        return stack.set_on(self._recording.steps, self._recording.timeline)

    def _begin(self, steps: Sequence[Step]) -> list[Note]:
        _check(steps)
        if self._kept is None:
            self._kept = self._history.keep_edits(with_steps=False)
        return self._kept

    def _play(self, steps: Sequence[Step], drafted_from: int | None) -> tuple[Timeline, list[Note]]:
        with Transaction() as transaction, self._history.undone_by(transaction):
            return _through_blender(self._history, steps, transaction, drafted_from, self._takes)

    def _original(self, steps: Sequence[Step]) -> Take:
        as_adult = _starts_as_adult(self._history, steps)
        if as_adult not in self._takes:
            self._takes[as_adult] = reading.read_original(self._history.rig, self._history.track, as_adult)
        return self._takes[as_adult]

    def _write(self, steps: Sequence[Step]) -> tuple[Timeline, Motion | None, list[Note]]:
        history = self._history
        if self._must_be_played:
            timeline, notes = self._play(steps, None)
            return timeline, None, notes
        take = self._original(steps)
        plan = planning.plan(take, history.original_of(history.track), running.run(take, steps))
        notes = plan.run.notes()
        if self._sketch:
            history.rewind(history.track)
            if self._sketch.has_resized:
                commit.resize(history, plan.motion.scaling.size, plan)
        return plan.run.timeline, plan.run.motion, [*notes, *commit.commit(history, plan, from_original=True)]

    def draft(self, steps: Sequence[Step]) -> None:
        """Show a likeness, from the first step that has changed on."""
        self._begin(steps)
        pairs = zip(steps, self._recording.steps, strict=False)
        first = next((index for index, (new, old) in enumerate(pairs) if new != old), len(steps))
        if self._must_be_played:
            with keys.remembering():
                self._play(steps, first)
        else:
            take = self._original(steps)
            run = running.run(take, steps, drafted_from=first, thinned=True)
            self._sketch = self._sketch or Sketch(self._history)
            self._sketch.show(take, run)
        self.has_drafted = True
        characters.refresh(self._history.rig)

    @keys.remembering()
    def finish(self, steps: Sequence[Step]) -> list[Note]:
        history = self._history
        if not steps:
            return restoring.take_back(history.rig, [history], with_steps=False)
        kept = [*self._recording.rate_notes(), *self._begin(steps)]
        if added := root_bones.add_if_asked(history.rig, steps, self._transaction):
            self._takes.clear()
        timeline, result, notes = self._write(steps)
        self._riders.finish(timeline)
        self._recording.close(steps, timeline, None if history.record.has_riders else result)
        return [*kept, *added, *notes]


@keys.remembering()
def replay(rig: Object, change: Change) -> list[Note]:
    """Apply what `change` makes of the applied steps."""
    with Transaction() as transaction:
        session = Replay(rig, transaction)
        return session.finish(change(session.steps()))
