"""Applying steps to one file. Blender is loaded only for what the core cannot do."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.analysis.summary import Row, table_row
from ..core.anatomy.recognition import Corrections
from ..core.errors import MotionError, UsageError
from ..core.formats import files
from ..core.formats.disk import writing
from ..core.notes import Kind, texts
from ..core.recipes import runner
from ..core.recipes.step import Step
from . import opening, quiet
from .tasks import Input, Outcome, Task

if TYPE_CHECKING:
    from bpy.types import Object


def _edit(
    rig: Any, clips: list[Any], steps: Sequence[Step], rows: list[Row] | None = None, into: str = "in_place"
) -> tuple[Any, list[str]]:
    """The character that has the result, and notes. Each result is measured into `rows`."""
    from ..bridge.convert import reading
    from ..bridge.edit import destinations, move_sets
    from ..bridge.rig import characters

    if not clips:
        characters.require_track(rig)
    in_place, notes, changed = [step.in_place() for step in steps], list[str](), rig
    for track in move_sets.each_playing(rig, clips, clips[0] if into == "in_place" else None):
        name = f"{track.action.name}: " * (len(clips) > 1)
        if len(clips) > 1 and move_sets.is_a_pose(track):
            notes.append(f"{name}A single pose, left as it is.")
        elif steps:
            try:
                result = destinations.apply(rig, in_place, destinations.Destination(into))
            except MotionError as error:
                raise type(error)(f"{name}{error}" + " Choose one action with --action." * bool(name)) from None
            changed = result.rig
            notes += [name + note.text for note in result.note_data if note.kind is not Kind.OTHER_ACTIONS]
        if rows is not None:
            rows.append(table_row(track.action.name, reading.read(changed).motion))
    return changed, notes


def first_clip(given: Input, steps: Sequence[Step] = (), outputs: Sequence[Path] = ()) -> tuple["Object", list[str]]:
    """The input's character in Blender, playing its chosen action after the steps, and notes."""
    from . import headless

    rig, clips, notes = opening.open_input(given, one_clip=True)
    headless.check_not_in_use(outputs)
    if clips or steps:
        rig, told = _edit(rig, clips[:1], steps)
        notes += told
    return rig, list(dict.fromkeys(notes))


def _is_edited_in_blender(task: Task) -> bool:
    to_be_restored = files.kind(task.output) == ".blend"
    takes_a_mesh_along = any(step.retargets and not opening.is_capture(step.settings.character) for step in task.steps)
    return task.given.needs_blender or to_be_restored or takes_a_mesh_along


def _apply_in_memory(task: Task) -> Outcome:
    given = task.given
    source = runner.run_on_file(files.read(given.path, given.known), task.steps, opening.source_named)
    rows = [table_row("", source.motion)] if task.measure else []
    if files.kind(task.output) in files.WRITERS:
        files.write(task.output, source)
    else:
        with quiet.blender():
            from ..bridge.io import exporting
            from . import headless

            rig = headless.open_source(source, given.path.stem, given.known)
            exporting.export_file(rig, task.output.absolute())
    return Outcome(texts(source.notes), rows)


def _holds_one_action(task: Task) -> bool:
    retargets = any(step.retargets for step in task.steps)
    return files.kind(task.output) in files.WRITERS or task.into != "in_place" or retargets


def _apply_in_blender(task: Task) -> Outcome:
    from ..bridge.io import exporting, importing
    from . import headless

    rig, clips, notes = opening.open_input(task.given, one_clip=files.kind(task.output) in files.WRITERS)
    headless.check_not_in_use([task.output])
    if len(clips) > 1 and _holds_one_action(task):
        notes.append(f"Of {len(clips)} actions this is '{clips[0].action.name}'. Choose another with --action.")
        clips = clips[:1]
    rows: list[Row] = []
    rig, told = _edit(rig, clips, task.steps, rows if task.measure else None, task.into)
    if files.kind(task.given.path) != ".blend":
        importing.fit_timeline(rig)
    exporting.export_file(rig, task.output.absolute(), every_action=len(clips) > 1)
    return Outcome(list(dict.fromkeys(notes + told)), rows)


def _apply(task: Task) -> Outcome:
    with files.naming(task.given.path):
        in_blender = _is_edited_in_blender(task)
        writing.check_place(task.output)
        if not in_blender:
            return _apply_in_memory(task)
        with quiet.blender():
            return _apply_in_blender(task)


def _measure(path: Path) -> list[Row]:
    """A summary's rows for a result that is there already."""
    result = Input(path, Corrections())
    if not result.needs_blender:
        return [table_row("", files.read(path).motion)]
    rows: list[Row] = []
    with quiet.blender():
        rig, clips, _ = opening.open_input(result)
        _edit(rig, clips, (), rows)
    return rows


def _keep(task: Task) -> Outcome:
    writing.discard_scratch(task.output)
    with files.naming(task.output):
        return Outcome(rows=_measure(task.output) if task.measure else [], skipped=True)


def perform(task: Task) -> Outcome:
    try:
        return _keep(task) if task.skip_existing and os.path.isfile(task.output) else _apply(task)
    except MotionError as error:
        return Outcome(error=str(error), wrong_usage=isinstance(error, UsageError))
    except Exception as error:  # a fault of ours must not cost the rest of the batch
        return Outcome(error=f"{task.given.path.name}: Motion Style failed on it ({error!r}). Please report this.")
