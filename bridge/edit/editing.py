"""Adding steps to a rig's action: read once, run in memory, commit once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bpy.types import Object

from ...core.clip.motion import Motion
from ...core.errors import MotionError
from ...core.notes import Kind, Note
from ...core.recipes.step import Step
from ..convert import reading
from ..data.transaction import Transaction
from ..history import bone_stretch, object_scale, stored_pins
from ..history.history import History
from . import backups, commit, control_rigs, planning, recording, replaying, restoring, running
from .planning import Plan

_SAME_MOVEMENT = 1e-5  # relative


@dataclass(frozen=True, eq=False)
class Prepared:
    """Steps that can no longer be refused."""

    changes_anything: bool
    changes_timing_or_body: bool
    motion: Callable[[], Motion]  # the result
    finish: Callable[[], list[Note]]  # makes it so


def _changes_timing_or_body(plan: Plan) -> bool:
    edit = plan.run.edit
    return bool(edit.time_map) or edit.scale != 1 or edit.motion.skeleton.build != plan.take.motion.skeleton.build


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
    return planning.plan(take, history.track, running.run(take, steps, earlier=history.record.timeline))


def prepare(rig: Object, steps: Sequence[Step], transaction: Transaction, on_present_keys: bool = False) -> Prepared:
    """Get ready to add steps. They are run with the applied ones where possible, which gives what a recipe gives."""
    history = recording.open_history(rig, transaction)
    replaying.keep_hand_edits(history)
    record = recording.Recording(history)
    rate_notes = record.rate_notes()
    applied = history.steps
    keeps_muted = any(step.skipped for step in steps)
    if reading.steps_through_frames(rig):
        backups.back_up(history, transaction)
        plans, timeline, notes = control_rigs.apply(history, steps, record.timeline)

        def record_steps() -> list[Note]:
            if plans or keeps_muted:
                record.close([*applied, *steps], [*record.timeline, *timeline], None)
            return [*rate_notes, *notes]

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
            earlier = () if whole else record.timeline
            record.close([*applied, *steps], [*earlier, *plan.run.timeline], whole.run.motion if whole else None)
        return [*rate_notes, *notes]

    return Prepared(changes_anything, _changes_timing_or_body(plan), lambda: plan.run.motion, write)
