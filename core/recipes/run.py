"""The outcome of some steps, as one edit of their source."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..analysis.quality import warning_of
from ..clip import timing
from ..clip.edit import Edit, changed_channels
from ..clip.motion import Motion
from ..clip.pins import Pin
from ..clip.timeline import Timing, backward, moved_remarks
from ..clip.timing import TimeMap
from ..maths.vectors import Array
from ..notes import Kind, Note
from ..world.goals import Goal
from .step import Step


@dataclass(frozen=True, eq=False)
class Staging:
    """The goals that steps have set, and the clip on its way to them."""

    goals: tuple[Goal, ...] = ()  # their weights are those of the result
    unstaged: Motion | None = None  # None if only the result is known, as after a hand edit
    placed: Motion | None = None  # on its path and its ground, at the frames of the result
    time_map: TimeMap | None = None  # from the one to the other
    has_stair_steps: bool = False  # the unstaged clip was taken off its ground, and has the steps that that needs
    warnings: tuple[Note, ...] = ()

    def each(self, clip: Callable[[Motion], Motion], time_map: TimeMap | None) -> "Staging":
        unstaged, placed = (own and clip(own) for own in (self.unstaged, self.placed))
        return replace(self, unstaged=unstaged, placed=placed, time_map=time_map)


@dataclass(frozen=True, eq=False)
class Run:
    source: Motion
    steps: tuple[Step, ...]
    edit: Edit  # from the source to the result
    step_notes: tuple[tuple[Note, ...], ...]  # for each step
    # (joints, location and rotation and scale): the channels that moving the source's keys in time would not give.
    rebuilt: Array
    tolerances: Array  # the same shape: Reduce Keys of the last step that rebuilt each, or 0
    marks_changed: bool = False  # the contact marks differ by more than their timing
    poses: bool = False  # a step has posed the body in the world, and not only filtered its channels
    source_pins: tuple[Pin, ...] = ()  # those that the source came with
    timeline: tuple[Timing, ...] = ()  # for each step
    staging: Staging = Staging()

    @staticmethod
    def start(source: Motion, pins: tuple[Pin, ...] = ()) -> "Run":
        # Steps change the rate, and later ones must still round to the frames of the source's timeline.
        motion = source.with_setup(frame_time=source.frame_time)
        shape = len(source.skeleton), 3
        edit = Edit(motion, same_poses=True, pins=pins)
        return Run(source, (), edit, (), np.zeros(shape, bool), np.zeros(shape), source_pins=pins)

    @property
    def motion(self) -> Motion:
        return self.edit.motion

    @property
    def pins(self) -> tuple[Pin, ...]:
        return self.edit.pins

    @property
    def tolerance(self) -> float:
        """The largest Reduce Keys of its steps, or 0."""
        return max((step.tolerance or 0 for step in self.steps if not step.skipped), default=0)

    @property
    def on_whole_frames(self) -> bool:
        return any((step.whole_frames or step.tolerance) and not step.skipped for step in self.steps)

    @property
    def resizes(self) -> bool:
        return any(step.resizes for step in self.steps)

    def _notes_of(self, index: int) -> tuple[Note, ...]:
        """A preset's step may have nothing to do, as on a rig without hair. That is no news if another one had."""
        notes, preset = self.step_notes[index], self.steps[index].preset
        earlier = self.step_notes[max(index - preset.place, 0) : index] if preset else ()
        if any(all(note.kind is not Kind.UNCHANGED for note in own) for own in earlier):
            return tuple(note for note in notes if note.kind is not Kind.UNCHANGED)
        return notes

    @cached_property
    def _as_written(self) -> Motion:
        return self.motion if self.motion.rate == self.source.rate else timing.at_rate(self.motion, self.source.rate)

    def notes(self, first_step: int = 0) -> list[Note]:
        """A later step or resampling may change what a step spoilt, so that is said once, of the final clip."""
        notes = [note for index in range(first_step, len(self.steps)) for note in self._notes_of(index)]
        notes += self.staging.warnings
        spoilt = {name for note in notes for name in note.spoilt}
        if not spoilt:
            return notes
        return [*(note for note in notes if not note.spoilt), *warning_of(self._as_written, spoilt)]

    def timeline_with_remarks(self) -> list[Timing]:
        """For the steps' boxes. A fault belongs to the last step that made it worse."""
        found = {
            index: [remark for note in self._notes_of(index) if not note.spoilt for remark in note.remarks]
            for index in range(len(self.steps))
        }
        at_the_end = []
        if staging := [index for index in found if self.steps[index].effect.stages] or list(found):
            at_the_end += [(staging[-1], own) for note in self.staging.warnings for own in note.remarks]
        for name, remark in (
            pair for note in self.notes() if note.spoilt for pair in zip(note.spoilt, note.placed, strict=True)
        ):
            spoiling = [index for index in found if any(name in own.spoilt for own in self.step_notes[index])]
            at_the_end += [(index, remark) for index in spoiling[-1:]]
        for index, remark in at_the_end:
            found[index] += moved_remarks([remark], partial(backward, self.timeline[index + 1 :]))
        return [replace(own, remarks=tuple(dict.fromkeys(found.get(at, ())))) for at, own in enumerate(self.timeline)]

    def changed_nothing(self, first_step: int = 0) -> bool:
        """Whether each of these steps says so itself. Steps that cancel each other do not."""
        return all(any(note.kind is Kind.UNCHANGED for note in notes) for notes in self.step_notes[first_step:])

    def without(self, step: Step) -> "Run":
        """With a muted step in the list."""
        return replace(
            self,
            steps=(*self.steps, step),
            step_notes=(*self.step_notes, ()),
            timeline=(*self.timeline, Timing(duration=self.motion.duration)),
        )

    def then(self, step: Step, edit: Edit, staging: Staging | None = None) -> "Run":
        """With one more step, and the edit that it made of the result so far."""
        steps = (*self.steps, step)
        timeline = (*self.timeline, Timing(edit.time_map, edit.joins, edit.motion.duration, edit.kept_world))
        if step.retargets:  # nothing ties the new skeleton's channels to the source's
            afresh = Run.start(edit.motion)
            return replace(afresh, steps=steps, step_notes=(*self.step_notes, edit.notes), timeline=timeline)
        before, after = self.motion, edit.motion
        changed = changed_channels(before, edit)
        marks_changed = any(_changes_marks(old, after.marks()[name], edit) for name, old in before.marks().items())
        changes_body = edit.scale != 1 or after.skeleton.build != before.skeleton.build
        notes = edit.notes
        says_so = any(note.kind is Kind.UNCHANGED for note in notes)
        counts_anyway = says_so or step.effect.pins or step.effect.stages or step.whole_frames or step.is_outside
        if not (changed.any() or edit.time_map or changes_body or marks_changed or counts_anyway):
            notes += (Note(Kind.UNCHANGED, f"Nothing changed in the step {step.effect.label}."),)
        # Keys that were reduced for polishing stay few once they have been polished.
        keeps_tolerances = step.effect.as_keyed and not step.tolerance
        return Run(
            self.source,
            steps,
            self.edit.then(edit),
            (*self.step_notes, notes),
            self.rebuilt | changed,
            self.tolerances if keeps_tolerances else np.where(changed, step.tolerance or 0, self.tolerances),
            self.marks_changed or marks_changed,
            self.poses or ((step.effect.needs == "pose" or bool(staging and staging.placed)) and bool(changed.any())),
            self.source_pins,
            timeline,
            staging or self.staging,
        )


def _changes_marks(old: Array | None, new: Array | None, edit: Edit) -> bool:
    if old is None or new is None:
        return old is not new
    has_other_steps = edit.kept_world and np.diff(old, axis=0).sum() != np.diff(new, axis=0).sum()
    return (edit.grows or has_other_steps) if edit.time_map else not np.array_equal(old, new)
