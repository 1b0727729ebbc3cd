"""Applying steps to one file. Blender is loaded only for what the core cannot do."""

from dataclasses import replace
from pathlib import Path

from ..core.analysis.summary import table_row
from ..core.anatomy.recognition import Corrections
from ..core.clip.motion import Motion
from ..core.errors import MotionError, UsageError
from ..core.formats import asset_files, events, files
from ..core.formats.disk import writing
from ..core.recipes.step import Step
from . import fingerprints, in_blender, in_core, opening, quiet, receipts
from .tasks import Input, Outcome, Task


def _through_blender(task: Task) -> in_core.Results:
    if task.hold:
        raise UsageError("In a .blend file, --hold cannot go with a retarget. Put the clip on the character first.")
    with quiet.blender():
        return in_blender.apply(task)


def _results(task: Task) -> in_core.Results:
    if task.character or any(step.retargets for step in task.steps):
        known = task.given.known
        task = replace(task, given=replace(task.given, known=replace(known, hold=())), hold=known.hold)
    given, output = task.given, task.output
    is_restorable = files.kind(output) == ".blend"
    if not is_restorable and not given.needs_blender:  # else Blender finds it, perhaps in the input itself
        task = replace(task, steps=tuple(step.with_scenery(opening.scenery_named) for step in task.steps))
    if not is_restorable and (own := in_core.own_character(task)):
        return in_core.in_own_asset(task, own)
    if task.character:
        task = replace(task, steps=(Step.of("retarget", {"character": task.character}), *task.steps))
    targets = [step.settings.character for step in task.steps if step.retargets]
    target = opening.file_of(targets[-1]) if targets else None
    is_on_asset = target is not None and files.kind(target) in files.READABLE and asset_files.is_asset(target)
    asset_files.check_source(output, target if target and is_on_asset else Path())
    if is_restorable:
        return _through_blender(task)
    if is_on_asset and asset_files.family(output):
        return in_core.on_character(task, targets[-1])
    if is_on_asset or (not given.needs_blender and all(map(opening.is_capture, targets[-1:]))):
        return in_core.one_clip(task)
    return _through_blender(task)


def _outcome(task: Task, clips: dict[str, Motion]) -> Outcome:
    return Outcome(
        rows=[table_row(name, motion) for name, motion in clips.items() if task.measure],
        events=[events.of_clip(name or task.output.stem, motion) for name, motion in clips.items() if task.events],
    )


def _apply(task: Task) -> Outcome:
    with files.naming(task.given.path):
        clips, notes = _results(task)
        return replace(_outcome(task, clips), notes=list(dict.fromkeys(notes)))


def _keep(task: Task) -> Outcome:
    receipts.discard_scratch(task.output)
    with files.naming(task.output):
        clips = in_core.motions(Input(task.output, Corrections()))[0] if task.looks_at_results else {}
        return replace(_outcome(task, clips), skipped=True)


def _apply_or_keep(task: Task) -> Outcome:
    with files.naming(task.given.path):
        files.check_readable(task.given.path)
        writing.check_place(task.output)
        made_from = fingerprints.of_task(task) if task.recorded else None
    if made_from is None:
        return _apply(task)
    if task.skip_existing and receipts.is_current(task.output, made_from):
        return _keep(task)
    with receipts.recording(task.output, task.overwrite, made_from):
        return _apply(task)


def perform(task: Task) -> Outcome:
    try:
        return _apply_or_keep(task)
    except MotionError as error:
        return Outcome(error=str(error), wrong_usage=isinstance(error, UsageError))
    except Exception as error:  # a fault of ours must not cost the rest of the batch
        return Outcome(error=f"{task.given.path.name}: Motion Style failed on it ({error!r}). Please report this.")
