"""Applying steps to many actions of one rig, so that those that met still meet."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

from bpy.types import Object

from ...core.clip.edit import Edit
from ...core.clip.motion import Motion
from ...core.errors import MotionError
from ...core.notes import Note
from ...core.recipes import recipe, rivals, seen
from ...core.recipes.rules import ClipSteps, Rule, check_rules, steps_for
from ...core.recipes.sets.agreement import Agreement, seam_notes
from ...core.recipes.sets.shared_poses import Ends, Outline
from ...core.recipes.step import Step
from ..convert import reading
from ..data.tracks import Track
from ..history import records
from ..io import takes
from ..rig import characters, nla
from . import destinations, pairs, replaying
from .move_sets import each_playing, is_a_pose


@dataclass(frozen=True)
class Done:
    """One action, or with no name the whole set."""

    action: str = ""
    notes: Sequence[Note] = field(default_factory=list)
    error: MotionError | None = None  # it was refused, and left as it was


def _unmatched(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if not step.effect.matches]


def _apply(rig: Object, track: Track, steps: Sequence[Step], merging: bool) -> Sequence[Note]:
    """After its own steps, or in the place of any of their kinds. An earlier match with the set goes."""
    own = records.record_of(track).steps

    def wanted(applied: Sequence[Step]) -> list[Step]:
        return rivals.merged(_unmatched(applied), steps) if merging else [*_unmatched(applied), *steps]

    if recipe.to_data(wanted(own)[: len(own)]) == recipe.to_data(own):
        return pairs.apply(rig, wanted(own)[len(own) :], destinations.Destination.IN_PLACE).note_data
    return replaying.replay(rig, wanted)


def _carried_over(step: Step, growth: float) -> Step:
    """For another action, where it sees its size and its clips as it did. `growth` is that one's over its own."""
    scale = growth * step.provenance.rig_scale
    return seen.changed(seen.standing_anew(step), rig_scale=scale, release="", reads_keys=False, switches=())


def _before_any_step(rig: Object, track: Track) -> Motion:
    """Of the action that plays. That of a rig with constraints can be read only as it is."""
    if reading.steps_through_frames(rig):
        return reading.read(rig).motion
    return reading.read_original(rig, track, as_adult=True).motion


class _Set:
    def __init__(self, rig: Object) -> None:
        self.rig = rig
        self.outlines: dict[str, Outline] = {}
        self.results: dict[str, Edit] = {}
        self.steps: dict[str, Sequence[Step]] = {}

    def outline(self, track: Track) -> None:
        with suppress(MotionError):  # the steps say why
            self.outlines[track.action.name] = Outline.of(track.action.name, _before_any_step(self.rig, track))

    def read_result(self, track: Track) -> None:
        name, record = track.action.name, records.record_of(track)
        if name in self.outlines:
            motion, time_map = reading.read(self.rig).motion, record.time_map
            self.results[name], self.steps[name] = Edit(motion, time_map), _unmatched(record.steps)

    def matches(self, plans: dict[str, ClipSteps], usual: Sequence[Step]) -> dict[str, Step]:
        members = {name: self.outlines[name] for name in self.results if not plans[name].skip}
        additive = [name for name in members if plans[name].additive]
        steps = {name: list(map(_without_history, self.steps[name] or usual)) for name in members}
        return Agreement(members, steps, self.results.__getitem__, additive).matches()

    def notes(self) -> list[Note]:
        after = {name: Ends.of(edit.motion) for name, edit in self.results.items()}
        return seam_notes({name: own.ends for name, own in self.outlines.items()}, after)


def _without_history(step: Step) -> Step:
    """So that the same step on two actions is equal."""
    return Step.of(step.effect.name, step.values())


def apply_to_each(
    rig: Object, tracks: Sequence[Track], steps: Sequence[Step], merging: bool = False, rules: Sequence[Rule] = ()
) -> Generator[Done | None, None, None]:
    """Yields each action once it has its steps, None while they are matched, and last what holds for the set."""
    if any(step.retargets for step in steps):
        raise MotionError("Retarget takes one action at a time. Retarget each, then apply the other steps to all.")
    check_rules(steps, rules)
    growth = reading.growth_of(rig, records.record_of(nla.track_in_hand(rig)))
    plans = {own.action.name: steps_for([own.action.name, takes.name_of(rig, own)], steps, rules) for own in tracks}
    whole = _Set(rig)
    with nla.strip_as_action(rig):
        active = characters.require_track(rig)
        with closing(each_playing(rig, tracks, active)) as playing:
            for track in playing:
                name, more = track.action.name, reading.growth_of(rig, records.record_of(track)) / growth
                own = [] if is_a_pose(track) else plans[name].steps
                if len(tracks) > 1:
                    whole.outline(track)
                try:
                    own = [_carried_over(step, more) for step in own] if merging else own
                    notes = [] if plans[name].skip else _apply(rig, track, own, merging)
                    whole.read_result(track)
                except MotionError as error:
                    yield Done(name, error=error)
                else:
                    yield Done(name, notes)
        matches, unmatched = whole.matches(plans, steps), []
        with closing(each_playing(rig, [own for own in tracks if own.action.name in matches], active)) as playing:
            for track in playing:
                try:
                    destinations.apply(rig, [matches[track.action.name]])
                    whole.read_result(track)
                except MotionError as error:
                    unmatched.append(Note.warning(f"'{track.action.name}' was not matched to the others. {error}"))
                yield None
    yield Done(notes=[*unmatched, *whole.notes()])
