"""Applying steps in Blender, for .blend files and whatever else the core cannot read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.anatomy.recognition import Corrections
from ..core.clip.timeline import Timeline
from ..core.clip.timing import chained
from ..core.formats import files
from ..core.notes import Kind, Note, texts, told_once
from ..core.recipes.rules import Rule, steps_for
from ..core.recipes.step import Step
from . import delivery, opening
from .tasks import Input, Results, Task

if TYPE_CHECKING:
    from bpy.types import Object


def _edit_set(rig: Any, clips: list[Any], steps: Sequence[Step], rules: Sequence[Rule]) -> list[str]:
    from ..bridge.edit import move_sets, set_applying

    move_sets.pick(rig, clips[0].action.name)
    notes: dict[str, list[Note]] = {}
    for done in filter(None, set_applying.apply_to_each(rig, clips, steps, rules=rules)):
        if done.error:
            way_out = "Choose actions with --action, or leave this out with --skip."
            raise type(done.error)(f"{done.action}: {done.error} {way_out}")
        notes[done.action] = [note for note in done.notes if note.kind is not Kind.OTHER_ACTIONS]
    on_all = notes.pop("")
    return texts([*told_once(notes), *on_all])


def _edit(
    rig: Any, clips: list[Any], steps: Sequence[Step], rules: Sequence[Rule] = (), into: str = "in_place"
) -> tuple[Any, list[str]]:
    """The character that has the result, and notes."""
    from ..bridge.edit import destinations, move_sets, pairs
    from ..bridge.rig import characters

    if not clips:
        characters.require_track(rig)
    if len(clips) > 1:
        return rig, _edit_set(rig, clips, steps, rules) if steps or rules else []
    notes, changed = list[str](), rig
    for track in move_sets.each_playing(rig, clips, clips[0] if into == "in_place" else None):
        if own := steps_for([track.action.name], steps, rules).steps:
            result = pairs.apply(rig, own, destinations.Destination(into))
            changed = result.rig
            notes += [note.text for note in result.note_data if note.kind is not Kind.OTHER_ACTIONS]
    return changed, notes


def _read(rig: Any, clips: list[Any]) -> tuple[Results, dict[str, Timeline]]:
    """As they play now, with the timeline of each one's steps."""
    from ..bridge.convert import reading
    from ..bridge.edit import move_sets
    from ..bridge.history import records
    from ..bridge.io import exporting

    found, markers, timelines = {}, {}, {}
    for track in move_sets.each_playing(rig, clips, clips[0] if clips else None):
        name, take = track.action.name, reading.read(rig)
        found[name], markers[name] = take.motion, exporting.marked_events(take)
        timelines[name] = records.record_of(track).timeline
    return Results(found, markers=markers), timelines


def first_clip(given: Input, steps: Sequence[Step] = (), outputs: Sequence[Path] = ()) -> tuple["Object", list[str]]:
    """The input's character in Blender, playing its chosen action after the steps, and notes."""
    from . import headless

    rig, clips, notes = opening.open_input(given, one_clip=True)
    headless.check_not_in_use(outputs)
    if clips or steps:
        rig, told = _edit(rig, clips[:1], steps)
        notes += told
    return rig, list(dict.fromkeys(notes))


def motions(given: Input) -> Results:
    """The input's chosen clips."""
    from ..bridge.rig import characters

    rig, clips, notes = opening.open_input(given)
    if not clips:
        characters.require_track(rig)
    return _read(rig, clips)[0].with_notes(notes)


def _holds_one_action(task: Task) -> bool:
    retargets = any(step.retargets for step in task.steps)
    return files.kind(task.output) in files.WRITERS or task.into != "in_place" or retargets


def _with_sources(task: Task, rig: Any, clips: list[Any], before: tuple[Results, dict[str, Timeline]]) -> Results:
    from ..bridge.rig import characters

    results, timelines = _read(rig, [characters.require_track(rig)] if _holds_one_action(task) else clips)
    sources, time_maps = {}, {}
    for old, name in zip(before[0].clips, results.clips, strict=True):
        added = timelines[name][0 if name != old else len(before[1][old]) :]
        sources[name], time_maps[name] = before[0].clips[old], reduce(chained, [own.time_map for own in added], None)
    return replace(results, sources=sources, time_maps=time_maps)


def _with_corrected_character(task: Task) -> Sequence[Step]:
    """The first step, which puts the clip on the task's character, then names that in the scene."""
    from .. import api
    from ..bridge.io import importing

    if not task.roles:
        return task.steps
    path = opening.file_of(task.character).absolute()
    character = importing.import_file(path, Corrections(), use_file_rate=False).rig
    api.correct_rig(character, roles=task.roles)
    return [Step.of("retarget", {"character": character.name}), *task.steps[1:]]


def apply(task: Task) -> Results:
    """With the clips only if the task looks at them."""
    from ..bridge.io import importing
    from . import headless

    rig, clips, notes = opening.open_input(task.given, one_clip=files.kind(task.output) in files.WRITERS)
    headless.check_not_in_use([task.output])
    if len(clips) > 1 and _holds_one_action(task):
        notes.append(opening.first_of([track.action.name for track in clips]))
        clips = clips[:1]
    before = _read(rig, clips) if task.looks_at_results else None
    rig, told = _edit(rig, clips, _with_corrected_character(task), task.rules, task.into)
    results = _with_sources(task, rig, clips, before) if before else Results({})
    if files.kind(task.given.path) != ".blend":
        importing.fit_timeline(rig)
    return results.with_notes(notes + told, delivery.of_rig(rig, task, every_action=len(clips) > 1))
