"""Going back to an action's original and making its keys again from a list of steps.

That is one run and one commit, unless the steps were made in several: on keys that the artist had edited, or on a rig
that has got constraints, a tilt or other switches since. Then each segment is written before the next reads the
keys, as it was at first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from ...core.clip.motion import Motion
from ...core.clip.skeleton import Build
from ...core.clip.timeline import Timeline, Timing
from ...core.notes import Note
from ...core.recipes.step import Step
from ..convert import reading, reshaping
from ..convert.reading import Take
from ..convert.ruler import Ruler
from ..data.transaction import Transaction
from ..history import body_copies, bone_stretch
from ..history.history import History
from ..rig import characters, suspending
from . import backups, commit, control_rigs, planning, restoring, retiming, running
from .backups import ShownBody
from .live import as_seen, curve_settings, hand_replay, riders
from .live.as_seen import Unseen
from .live.sketching import Sketch


class Segment(NamedTuple):
    steps: list[Step]
    unseen: Unseen


@dataclass
class Outcome:
    steps: list[Step] = field(default_factory=list)  # as they were asked for, with what they have read
    timeline: list[Timing] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    result: Motion | None = None  # if one run on the original gave it

    def add(self, asked: Sequence[Step], run: Sequence[Step], timeline: Timeline, notes: Sequence[Note]) -> None:
        self.steps += [replace(step, provenance=done.provenance) for step, done in zip(asked, run, strict=True)]
        self.timeline += timeline
        self.notes += notes


def _is_by_hand(step: Step) -> bool:
    return step.effect.as_keyed and not step.skipped


def segments(history: History, steps: Sequence[Step]) -> list[Segment]:
    """The first runs on the original, and may have no steps. A Hand Edits step is one by itself."""
    now = suspending.present(history.rig)
    unseen = {i: as_seen.unseen_by(history, step, now) for i, step in enumerate(steps) if not step.skipped}
    starts = {index for index, step in enumerate(steps) if step.provenance.reads_keys}
    starts |= {index + more for index, step in enumerate(steps) if _is_by_hand(step) for more in (0, 1)}
    starts |= {later for earlier, later in pairwise(unseen) if unseen[earlier] != unseen[later]}
    found, first_unseen = [], next(iter(unseen.values()), Unseen(now))
    for first, stop in pairwise([0, *sorted(starts - {len(steps)}), len(steps)]):
        # An empty first segment only brings back the keys, which needs none of the constraints.
        own = next((unseen[index] for index in range(first, stop) if index in unseen), first_unseen)
        found.append(Segment(list(steps[first:stop]), own))
    return found


def starts_as_adult(history: History, steps: Sequence[Step]) -> bool:
    """Whether the original is read on the character's own build, before these steps replace the present ones."""
    if restoring.reshapes(steps) and body_copies.are_linked(history.rig):  # they could not make it again
        return False
    if not history.steps:
        return restoring.reshapes(steps)
    gives_up_size = history.record.size != 1 and not any(step.resizes for step in steps)
    return history.record.from_adult or restoring.reshapes(history.steps) or gives_up_size


def _start_by_hand(steps: Sequence[Step]) -> float:
    """Seconds by which cuts and holds of the artist's have moved the result's first key."""
    return sum(step.settings.parsed.start for step in steps if _is_by_hand(step))


class Rewriting:
    """Any number of drafts, and then one `write`. Made before any of them, and the scene must not change in between."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._body = ShownBody.of(history.rig)
        self._made_for = commit.body_of(history.record)
        self._start = _start_by_hand(history.steps)
        self._takes: dict[Unseen, dict[bool, Take]] = {}  # the original, for each way of reading it
        self._sketch: Sketch | None = None
        self._unseen_in_drafts: Unseen | None = None

    def read_afresh(self) -> None:
        self._takes.clear()

    def _original(self, unseen: Unseen, steps: Sequence[Step]) -> Take:
        takes, as_adult = self._takes.setdefault(unseen, {}), starts_as_adult(self._history, steps)
        if as_adult not in takes:
            takes[as_adult] = reading.read_original(self._history.rig, self._history.track, as_adult)
        return takes[as_adult]

    def _follow_start(self, steps: Sequence[Step]) -> None:
        """Without a cut or a hold at its start, the rest of the clip stays on its frames, and so do the props."""
        history, start = self._history, _start_by_hand(steps)
        if frames := (start - self._start) * reading.fps_of(history.rig):
            retiming.adopt_companions(history, history.record.time_map, history.record.size)
            for member in history.members:
                history.slide(member, frames)
            self._start = start
            self.read_afresh()

    def _play_head(self, head: Segment, steps: Sequence[Step], done: Outcome, drafted_from: int | None) -> Take | None:
        """A rig with constraints is read by playing it, so its keys and size must really go back first."""
        history = self._history
        rig, record = history.rig, history.record
        loses_build = restoring.reshapes(history.steps) and not restoring.reshapes(steps)
        # Its IK targets must keep time while it is played, so the companions go back to the original's timing too.
        if record.timing_known:
            retiming.adopt_companions(history, record.time_map, record.size)
        has_companions = history.companions or characters.companions(rig, history.track)
        take = reading.read(rig, evaluate=False) if has_companions else None
        if take:
            take = replace(take, frames=take.frames - take.frames[0] + history.first_frame)
            retiming.start_over(history, take, None, 1.0)
        riders.set_as_first_keyed(history)
        history.rewind(history.track)
        as_seen.set_unkeyed(rig, head.unseen)  # which curves that are gone now have overruled
        history.drop_edits()
        if record.size != 1:
            commit.resize(history, 1.0)
        history.update(size=1.0, pace=1.0, props=0.0, knots="", timing_known=True, pins="", build="")
        characters.refresh(rig)
        takes = self._takes.setdefault(head.unseen, {})
        played = control_rigs.apply(history, head.steps, (), drafted_from, takes)
        done.add(head.steps, played.steps, played.timeline, played.notes)
        if (loses_build or (record.size != 1 and history.record.size == 1)) and bone_stretch.build_of(rig) != Build():
            done.notes += reshaping.to_adult(rig)
            body_copies.settle(rig)
        return take

    def _commit_head(self, head: Segment, steps: Sequence[Step], done: Outcome, transaction: Transaction) -> Take:
        history = self._history
        take = self._original(head.unseen, steps)
        run = running.run(history, take, head.steps)
        plan = planning.plan(take, history.original_of(history.track), run)
        curve_settings.lift(history, transaction)
        if self._sketch:
            history.rewind(history.track)
            self._body.put_back_size(history)
        done.add(head.steps, run.steps, run.timeline_with_remarks(), run.notes())
        done.notes += commit.commit(history, plan, from_original=True, keeps_body=True)
        done.result = run.motion
        return take

    def _by_hand(self, step: Step, done: Outcome, take: Take | None) -> None:
        history = self._history
        if not step.provenance.rig_scale:
            step = running.made_on(step, reading.read(history.rig, evaluate=False))
        ends = history.track.key_range(set(history.record.rider_addresses)) or (1.0, 1.0)
        ruler = Ruler(history.first_frame, ends[1], reading.fps_of(history.rig))
        timing, notes = hand_replay.apply(history, step, done.timeline, ruler)
        if timing.time_map and step.settings.parsed.timing.moves_keys:
            retiming.record_timing(history, timing.time_map, take)
        done.add(
            [step],
            [running.by_this_release(step)],
            [replace(timing, remarks=tuple(own for note in notes for own in note.remarks))],
            notes,
        )
        characters.refresh(history.rig)

    def _on_keys(self, segment: Segment, done: Outcome, drafted_from: int | None) -> None:
        history, steps = self._history, segment.steps
        if all(step.skipped for step in steps):
            done.add(steps, steps, [Timing()] * len(steps), [])
        elif reading.steps_through_frames(history.rig):
            played = control_rigs.apply(history, steps, done.timeline, drafted_from)
            done.add(steps, played.steps, played.timeline, played.notes)
        else:
            take = reading.read(history.rig)
            run = running.run(history, take, steps, earlier=tuple(done.timeline), drafted_from=drafted_from)
            notes = commit.commit(history, planning.plan(take, history.track, run), from_original=False)
            done.add(steps, run.steps, run.timeline_with_remarks(), [*run.notes(), *notes])

    def write(
        self,
        steps: Sequence[Step],
        transaction: Transaction,
        place_riders: Callable[[Timeline], None] = lambda timeline: None,
        drafted_from: int | None = None,
        always_backed_up: bool = False,
    ) -> Outcome:
        """The artist's curve settings are off afterwards. `place_riders` is for the steps that were made on them."""
        history, done = self._history, Outcome()
        rig = history.rig
        head, *tail = segments(history, steps)
        running.note_anchors(history, steps)
        with as_seen.without(history, head.unseen):
            is_played = reading.steps_through_frames(rig)
            if is_played or tail or always_backed_up:
                backups.back_up(history, transaction)
            self._follow_start(steps)
            if is_played:
                curve_settings.lift(history, transaction)
                take = self._play_head(head, steps, done, drafted_from)
            else:
                take = self._commit_head(head, steps, done, transaction)
        for segment in tail:
            done.result = None
            if _is_by_hand(segment.steps[0]):
                self._by_hand(segment.steps[0], done, take)
                continue
            place_riders(done.timeline)
            characters.refresh(rig)
            with as_seen.without(history, segment.unseen):
                self._on_keys(segment, done, None if drafted_from is None else drafted_from - len(done.steps))
        if take and (is_played or tail):  # in one go from where each was keyed, so that the same settings change none
            retiming.start_over(history, take, history.record.time_map, history.record.size)
        if commit.is_same_body(self._made_for, commit.body_of(history.record)):
            self._body.put_back(history)
        self._body.keep_scale_applied(history)
        return done

    def draft(self, steps: Sequence[Step], first: int) -> None:
        """Show a preview from this step on. One that is refused leaves the last on show."""
        history = self._history
        unseen = self._unseen_in_drafts = self._unseen_in_drafts or segments(history, steps)[0].unseen
        with as_seen.without(history, unseen):
            is_played = not self._sketch and reading.steps_through_frames(history.rig)
            if not is_played:
                running.note_anchors(history, steps)
                self._follow_start(steps)
                take = self._original(unseen, steps)
                run = running.run(history, take, steps, drafted_from=first, thinned=True)
                self._sketch = self._sketch or Sketch(history, self._body.put_back_size)
                self._sketch.show(take, run)
        if is_played:
            self._follow_start(steps)
            with Transaction() as attempt, history.undone_by(attempt):
                self.write(steps, attempt, drafted_from=first)
                curve_settings.put_back(history)
        characters.refresh(history.rig)
