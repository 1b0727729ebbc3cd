"""Adding steps to a rig's action: read once, run in memory, commit once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bpy.types import Object

from ...core import version
from ...core.clip.motion import Motion
from ...core.clip.timeline import Timeline
from ...core.errors import MotionError
from ...core.notes import Kind, Note
from ...core.recipes.step import Step
from ..convert import reading
from ..data.transaction import Transaction
from ..history import bone_stretch, object_scale, stored_pins
from ..history.history import History
from ..io import inputs
from . import backups, catching_up, commit, control_rigs, planning, recording, rewriting, running
from .live import applied_scale, as_seen, curve_settings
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
    if applied and (history.edited or history.record.movement < 0 or catching_up.is_outdated(history)):
        return None
    if any(own.unseen != as_seen.NOTHING for own in rewriting.segments(history, applied) if own.steps):
        return None
    take = reading.read_original(rig, history.track, rewriting.starts_as_adult(history, [*applied, *steps]))
    if applied:
        try:
            again = running.run(history, take, applied)
        except MotionError:  # a prop that a pin holds on to is gone, for example
            return None
        same_size = not again.resizes or abs(again.motion.scaling.size / object_scale.size_of(rig) - 1) < 1e-4
        same_body = same_size and again.motion.skeleton.build == bone_stretch.build_of(rig)
        if not same_body and any(step.resizes for step in steps):
            return None
        if abs(running.movement(again.motion) / history.record.movement - 1) > _SAME_MOVEMENT:
            return None
        if not stored_pins.agree(history.record.pins, again.pins):  # an anchor has been moved
            return None
    whole = running.none_twice([*applied, *steps], rig, len(applied))
    return planning.plan(take, history.original_of(history.track), running.run(history, take, whole))


def _from_keys(history: History, steps: Sequence[Step]) -> Plan:
    take = reading.read(history.rig)
    return planning.plan(take, history.track, running.run(history, take, steps, earlier=history.record.timeline))


def _on_keys(applied: Sequence[Step], steps: Sequence[Step], made: Sequence[Step]) -> list[Step]:
    """All steps, the new ones with what they have read. A replay is to read the keys where they did.

    Not so after steps of an earlier release, which were only left alone until their first replay.
    """
    found = [replace(step, provenance=own.provenance) for step, own in zip(steps, made, strict=True)]
    reads_keys = any(step.provenance.release == version.NUMBER for step in applied)
    return [*applied, found[0].with_provenance(reads_keys=reads_keys), *found[1:]]


def prepare(rig: Object, steps: Sequence[Step], transaction: Transaction, on_present_keys: bool = False) -> Prepared:
    """Get ready to add steps. They are run with the applied ones where possible, which gives what a recipe gives."""
    history = recording.open_history(rig, transaction)
    obstacle, caught_up = catching_up.catch_up(history, transaction)
    record = recording.Recording(history, transaction)
    applied = history.steps
    keeps_muted = any(step.skipped for step in steps)
    running.note_anchors(history, [*applied, *steps])
    curve_settings.lift(history, transaction)
    if not obstacle:
        catching_up.settle_hand_edits(history, transaction)

    def close(made: Sequence[Step], timeline: Timeline, result: Motion | None) -> None:
        history.begin()
        if history.track_edited:
            history.update(obstacle=obstacle)
        if not applied:
            history.update(character=catching_up.character_digest(history))
        history.update(corrections=history.record.corrections or inputs.corrections_of(rig))
        record.close(made, timeline, result)

    if reading.steps_through_frames(rig):
        backups.back_up(history, transaction)
        played = control_rigs.apply(history, steps, record.timeline)

        def record_steps() -> list[Note]:
            if played.plans or keeps_muted:
                close(_on_keys(applied, steps, played.steps), [*record.timeline, *played.timeline], None)
            else:
                curve_settings.put_back(history)
            return [*caught_up, *played.notes]

        changes_timing_or_body = any(map(_changes_timing_or_body, played.plans))
        return Prepared(bool(played.plans), changes_timing_or_body, lambda: reading.read(rig).motion, record_steps)

    whole = None if on_present_keys or obstacle else _from_original(history, steps)
    plan = whole or _from_keys(history, steps)
    first = len(plan.run.steps) - len(steps)
    asks_for_a_size = any(step.resizes for step in steps)
    resizes = asks_for_a_size and commit.resizes_character(history, plan)
    changes_anything = resizes or not plan.run.changed_nothing(first)

    def write() -> list[Note]:
        notes = [note for note in plan.run.notes(first) if not (resizes and note.kind is Kind.UNCHANGED)]
        if not (changes_anything or keeps_muted):
            curve_settings.put_back(history)
        elif whole:
            record.keep_riders()
            notes += applied_scale.notes(history)
            notes += commit.commit(history, plan, from_original=True, keeps_body=not asks_for_a_size)
            close(plan.run.steps, plan.run.timeline_with_remarks(), plan.run.motion)
        else:
            notes += commit.commit(history, plan, from_original=False)
            close(_on_keys(applied, steps, plan.run.steps), [*record.timeline, *plan.run.timeline_with_remarks()], None)
        return [*caught_up, *notes]

    return Prepared(changes_anything, _changes_timing_or_body(plan), lambda: plan.run.motion, write)
