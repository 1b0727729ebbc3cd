"""Applying steps to one file. Blender is loaded only for what the core cannot do."""

from dataclasses import replace
from pathlib import Path

from ..core.analysis.summary import table_row
from ..core.anatomy.recognition import Corrections
from ..core.errors import MotionError, UsageError
from ..core.formats import asset_files, events, files, own_events
from ..core.formats.disk import writing
from ..core.recipes.sets.running import SetOptions
from ..core.recipes.step import Step
from . import fingerprints, in_blender, in_core, opening, quiet, receipts
from .tasks import Input, Outcome, Results, Task


def _through_blender(task: Task) -> Results:
    if task.hold:
        raise UsageError("In a .blend file, --hold cannot go with a retarget. Put the clip on the character first.")
    with quiet.blender():
        return in_blender.apply(task)


def _results(task: Task, running: SetOptions) -> Results:
    task = task.with_hold_on_character()
    given, output = task.given, task.output
    is_restorable = files.kind(output) == ".blend"
    if not is_restorable and not given.needs_blender:  # else Blender finds it, perhaps in the input itself
        task = replace(task, steps=tuple(step.with_scenery(opening.scenery_named) for step in task.steps))
    if not is_restorable and (own := in_core.own_character(task)):
        return in_core.in_own_asset(task, own, running)
    if task.character:
        task = replace(task, steps=(Step.of("retarget", {"character": task.character}), *task.steps))
    targets = [step.settings.character for step in task.steps if step.retargets]
    target = opening.file_of(targets[-1]) if targets else None
    is_on_asset = target is not None and files.kind(target) in files.READABLE and asset_files.is_asset(target)
    asset_files.check_source(output, target if target and is_on_asset else Path())
    if task.gathered and not is_on_asset:
        raise UsageError("Many clips go into one file on a character with a skin. Give a glTF or FBX as --character.")
    if is_restorable:
        return _through_blender(task)
    if target and is_on_asset and asset_files.family(output) and not files.is_written_anew(output, target):
        return in_core.on_character(task, targets[-1], running)
    if is_on_asset or (not given.needs_blender and all(map(opening.is_capture, targets[-1:]))):
        return in_core.one_clip(task)
    return _through_blender(task)


def _own_events(task: Task, given: Input, name: str, read: Results) -> list[events.Entry]:
    timed = read.sources.get(name) or read.clips[name]
    names = [name, *([given.path.stem] if len(read.clips) == 1 else [])]
    own = [event for clip in task.own_events if own_events.is_for(clip, names) for event in clip["events"]]
    return own_events.carried(own, 1 / timed.frame_time, timed.duration, read.time_maps.get(name))


def _check_own_events(task: Task) -> None:
    """Before anything is written."""
    for given in task.inputs if task.own_events else ():
        read = in_core.motions(given)
        for name in read.clips:
            _own_events(task, given, name, read)


def _events(task: Task, results: Results, name: str) -> events.Entry:
    motion, source, own = results.clips[name], results.sources.get(name), _own_events(task, task.given, name, results)
    return events.of_clip(name or task.output.stem, motion, [*own, *results.markers.get(name, ())], source)


def _outcome(task: Task, results: Results) -> Outcome:
    return Outcome(
        notes=list(dict.fromkeys(results.notes)),
        rows=[table_row(name, own, results.sources.get(name)) for name, own in results.clips.items() if task.measure],
        events=[_events(task, results, name) for name in results.clips if task.events],
    )


def _apply(task: Task, running: SetOptions) -> Outcome:
    with files.naming(task.given.path):
        _check_own_events(task)
        return _outcome(task, _results(task, running))


def _keep(task: Task) -> Outcome:
    receipts.discard_scratch(task.output)
    if not task.looks_at_results:
        return Outcome(skipped=True)
    with files.naming(task.output):
        kept, before = in_core.motions(Input(task.output, Corrections())), in_core.motions(task.given).clips
        sources = dict(zip(kept.clips, before.values(), strict=False)) if len(kept.clips) == 1 else before
        return replace(_outcome(task, replace(kept, notes=(), sources=sources)), skipped=True)


def _apply_or_keep(task: Task, running: SetOptions) -> Outcome:
    with files.naming(task.given.path):
        files.check_readable(task.given.path)
        writing.check_place(task.output)
        made_from = fingerprints.of_task(task) if task.recorded else None
    if made_from is None:
        return _apply(task, running)
    # A result does not tell where the moments of its source went, which the user's events need.
    if task.skip_existing and not task.own_events and receipts.is_current(task.output, made_from):
        return _keep(task)
    with receipts.recording(task.output, task.overwrite, made_from):
        return _apply(task, running)


def perform(task: Task, running: SetOptions | None = None) -> Outcome:
    """`running` says how many processes share the clips of one file, and who is told of their progress."""
    try:
        return _apply_or_keep(task, running or SetOptions())
    except MotionError as error:
        return Outcome(error=str(error), wrong_usage=isinstance(error, UsageError))
    except Exception as error:  # a fault of ours must not cost the rest of the batch
        return Outcome(error=f"{task.given.path.name}: Motion Style failed on it ({error!r}). Please report this.")
