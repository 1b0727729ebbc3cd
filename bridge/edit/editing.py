"""Adding steps to a rig's action, and replaying them: read once, run in memory, commit once."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bpy.types import Object

from ...core.clip.motion import Motion
from ...core.clip.skeleton import Build
from ...core.errors import MotionError
from ...core.notes import Kind, Note
from ...core.recipes.step import Step
from ..convert import reading, reshaping
from ..data import keys
from ..data.strips import Following
from ..data.transaction import Transaction
from ..history import anchor_names, body_copies, bone_stretch, object_scale, records, stored_pins
from ..history.history import History
from ..rig import characters, contact_marks
from . import backups, commit, control_rigs, planning, restoring, retiming, running
from .planning import Plan

_SAME_MOVEMENT = 1e-5  # relative


@dataclass(frozen=True, eq=False)
class Prepared:
    """Steps that can no longer be refused."""

    changes_anything: bool
    changes_timing_or_body: bool
    motion: Callable[[], Motion]  # the result
    finish: Callable[[], list[Note]]  # makes it so


def _open(rig: Object, transaction: Transaction) -> History:
    track = characters.require_editable(rig)
    if track.key_range() is None and not records.record_of(track).original:
        raise MotionError(f"The action '{track.action.name}' has no keys. Choose another in the Action Editor.")
    (history,) = restoring.open_histories(rig, [track], transaction)
    return history


def _following(history: History) -> Following:
    tracks = [*history.members, *characters.companions(history.rig, history.track)]
    moves = json.loads(history.record.strips)
    return Following(characters.animated_blocks(history.rig), {track.action: moves for track in tracks})


def _close(history: History, following: Following, steps: Sequence[Step], result: Motion | None) -> None:
    """`result` is given if running these steps on the original is what made the keys."""
    history.begin()
    history.update(
        recipe=records.packed_steps([step.in_place() for step in steps]),
        movement=running.movement(result) if result else -1.0,
        strips=json.dumps(following.finish()),
        anchors=anchor_names.packed(history.rig, steps, history.record.pins),
    )
    history.seal()
    contact_marks.tidy(history.rig, history.track)
    characters.refresh(history.rig)


def _changes_timing_or_body(plan: Plan) -> bool:
    edit = plan.run.edit
    return bool(edit.time_map) or edit.scale != 1 or edit.motion.skeleton.build != plan.take.motion.skeleton.build


def _starts_as_adult(history: History, steps: Sequence[Step]) -> bool:
    """Whether the build goes back with the keys, before these steps replace the present ones."""
    if restoring.reshapes(steps) and body_copies.are_linked(history.rig):  # they could not make it again
        return False
    gives_up_size = history.record.size != 1 and not any(step.resizes for step in steps)
    return restoring.reshapes(history.steps) or gives_up_size


def _from_original(history: History, steps: Sequence[Step]) -> Plan | None:
    """The plan for the applied steps and these, if running the applied ones again gives just what is there."""
    applied, rig = history.steps, history.rig
    if applied and (history.edited or history.record.movement < 0):
        return None
    take = reading.read_original(rig, history.track, restoring.reshapes(applied))
    if applied:
        try:
            again = running.run(take, applied)
        except MotionError:  # a reference is gone, for example
            return None
        same_size = not again.resizes or abs(again.motion.scaling.size / object_scale.size_of(rig) - 1) < 1e-4
        same_body = same_size and again.motion.skeleton.build == bone_stretch.build_of(rig)
        if not same_body or abs(running.movement(again.motion) / history.record.movement - 1) > _SAME_MOVEMENT:
            return None
        if not stored_pins.agree(history.record.pins, again.pins):  # an anchor has been moved
            return None
    return planning.plan(take, history.original_of(history.track), running.run(take, [*applied, *steps]))


def _from_keys(history: History, steps: Sequence[Step]) -> Plan:
    take = reading.read(history.rig)
    return planning.plan(take, history.track, running.run(take, steps))


def prepare(rig: Object, steps: Sequence[Step], transaction: Transaction, on_present_keys: bool = False) -> Prepared:
    """Get ready to add steps. They are run with the applied ones where possible, which gives what a recipe gives."""
    history = _open(rig, transaction)
    applied, following = history.steps, _following(history)
    keeps_muted = any(step.muted for step in steps)
    if reading.steps_through_frames(rig):
        backups.back_up(history, transaction)
        plans, notes = control_rigs.apply(history, steps)

        def record_steps() -> list[Note]:
            if plans or keeps_muted:
                _close(history, following, [*applied, *steps], None)
            return notes

        changes_timing_or_body = any(map(_changes_timing_or_body, plans))
        return Prepared(bool(plans), changes_timing_or_body, lambda: reading.read(rig).motion, record_steps)

    whole = None if on_present_keys else _from_original(history, steps)
    plan = whole or _from_keys(history, steps)
    first = len(plan.run.steps) - len(steps)
    resizes = any(step.resizes for step in steps) and commit.resizes_character(history, plan)
    changes_anything = resizes or not plan.run.changed_nothing(first)

    def write() -> list[Note]:
        notes = [note for note in plan.run.notes(first) if not (resizes and note.kind is Kind.UNCHANGED)]
        if changes_anything or keeps_muted:
            notes += commit.commit(history, plan, from_original=whole is not None)
            _close(history, following, [*applied, *steps], whole.run.motion if whole else None)
        return notes

    return Prepared(changes_anything, _changes_timing_or_body(plan), lambda: plan.run.motion, write)


def _replay_through_blender(history: History, steps: Sequence[Step], transaction: Transaction) -> list[Note]:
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
    history.rewind(history.track)
    history.drop_edits()
    if record.size != 1:
        commit.resize(history, 1.0)
    history.update(size=1.0, pace=1.0, knots="", timing_known=True, pins="")
    characters.refresh(rig)
    notes = control_rigs.apply(history, steps)[1]
    if take:  # in one go from where each was keyed, so that the same settings leave it exactly as it was
        retiming.start_over(history, take, history.record.time_map, history.record.size)
    if not keeps_build and bone_stretch.build_of(rig) != Build():
        notes += reshaping.to_adult(rig)
        body_copies.settle(rig)
    return notes


@keys.remembering()
def replay(rig: Object, change: Callable[[list[Step]], list[Step]], discard_edits: bool) -> list[Note]:
    """Go back to the original, and apply what `change` makes of the applied steps."""
    with Transaction() as transaction:
        history = _open(rig, transaction)
        steps = change(history.steps)
        if any(step.on_duplicate for step in steps):
            raise MotionError("An earlier step cannot be turned into a duplicate. Restore, then scale a duplicate.")
        if any(step.retargets for step in steps):
            raise MotionError("A retarget makes a new action, so it cannot be replayed here. Use Retarget itself.")
        if history.edited and not discard_edits:
            raise MotionError(
                f"Keys of '{history.track.action.name}' were edited by hand, and replaying the steps would leave "
                "that out. Confirm with discard_edits=True; a copy of the edited action is kept."
            )
        if not steps:
            return restoring.take_back(rig, [history])
        following, notes = _following(history), history.keep_edits()
        if reading.steps_through_frames(rig):
            notes += _replay_through_blender(history, steps, transaction)
            _close(history, following, steps, None)
            return notes
        take = reading.read_original(rig, history.track, _starts_as_adult(history, steps))
        plan = planning.plan(take, history.original_of(history.track), running.run(take, steps))
        notes += [*plan.run.notes(), *commit.commit(history, plan, from_original=True)]
        _close(history, following, steps, plan.run.motion)
        return notes
