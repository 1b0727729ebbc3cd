"""The apply command."""

import argparse
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..batch import in_core, opening, planning
from ..batch.tasks import Outcome, Task, with_own_events
from ..core.errors import UsageError
from ..core.formats import asset_files, files, own_events
from ..core.notes import Note, texts, told_once
from ..core.recipes.sets.running import SetOptions
from ..core.recipes.variations import variations
from .options import (
    Declare,
    clear_progress,
    files_behind,
    given_input,
    given_recipe,
    given_roles,
    progress,
    reading_options,
    step_options,
    tell,
)
from .streams import complain

_MOST_JOBS = 256
_LOOK_EVERY = 0.01  # seconds, at what the workers have done


def _tasks(options: argparse.Namespace) -> tuple[list[Task], list[str]]:
    """And the notes on the run as a whole."""
    steps, rules = given_recipe(options)
    listed_events = own_events.read(options.own_events) if options.own_events else []
    # A recipe or an events file may serve a whole project, and so name clips that this run does not have.
    named = [*(name for rule in rules for name in rule.actions), *(clip["name"] for clip in listed_events)]
    every_input = [given_input(path, options) for path in planning.inputs_in(options.inputs, options.summary)]
    rules += opening.sparing(options.skip, options.additive, every_input)
    remarks = opening.unmatched(named, every_input)
    also_read = files_behind([*steps, *(step for rule in rules for step in rule.steps)], options)
    if options.own_events:
        also_read.append(options.own_events)
        options.events = options.events or True
    inputs, gathered = options.inputs, []
    holds_many = asset_files.family(options.output) and files.kind(options.output) not in files.WRITERS
    if options.character and holds_many and not options.output.is_dir():
        first, *gathered = planning.inputs_in(inputs, options.summary)
        inputs, also_read = [first], [*also_read, *gathered]
    if options.character:
        files.check_readable(hero := opening.file_of(options.character))
        also_read.append(hero)
    # Clips that are to play on one body must all fit it.
    resizes = not (options.animation_only or options.character or options.into in ("new_action", "layer"))
    recipes = [steps] if options.variations is None else variations(steps, options.variations, resizes)
    targets = planning.plan(
        inputs,
        options.output,
        options.format,
        also_read,
        options.summary,
        options.variations,
        options.events,
        options.review,
    )
    if options.into != "in_place" and any(files.kind(target) != ".blend" for target, *_ in targets.values()):
        raise UsageError(f"Only a .blend file can hold the result of --into {options.into}. End the output in .blend.")
    # A result that is named by itself is simply replaced, unless it is to be told from others.
    is_named = options.variations is None and planning.names_one_file(inputs, options.output)
    wishes = {
        "recorded": options.skip_existing or not is_named,
        "overwrite": options.overwrite,
        "skip_existing": options.skip_existing,
        "measure": options.summary is not None,
        "into": options.into,
        "character": options.character,
        "animation_only": options.animation_only,
        "fps": options.fps,
        "events": bool(options.events),
        "rules": tuple(rules),
        "gathered": [str(path) for path in gathered],
    }
    givens = [given_input(path, options) for path in targets]
    if options.character and options.role:
        own, wishes["roles"] = in_core.shared_out(given_roles(options), givens[0], options.character)
        givens = [replace(given, known=replace(given.known, roles=own)) for given in givens]
    return [
        with_own_events(Task(given, tuple(recipe), target, **wishes), listed_events)
        for given, results in zip(givens, targets.values(), strict=True)
        for recipe, target in zip(recipes, results, strict=True)
    ], remarks


def _report(task: Task, outcome: Outcome) -> int:
    """Returns the exit status that this file asks for."""
    if outcome.error:
        complain(outcome.error)
        return 2 if outcome.wrong_usage else 1
    print(f"{'Kept' if outcome.skipped else 'Wrote'} {task.output}")
    return 0


def _apply(options: argparse.Namespace) -> int:
    """Apply steps to files, or to folders of them. With no step, convert them."""
    if not 1 <= options.jobs <= _MOST_JOBS:
        raise UsageError(f"--jobs must be from 1 to {_MOST_JOBS}, not {options.jobs}.")
    tasks, on_all = _tasks(options)
    processes = options.jobs if min(options.jobs, len(tasks)) > 1 else 0
    # Blender cannot be forked, and its Python does not find an extension by itself.
    in_one_file = SetOptions(processes=1 if "bpy" in sys.modules else options.jobs, progress=progress)
    statuses, notes = list[int](), dict[str, list[Note]]()
    running = planning.run(
        tasks, processes, options.summary, options.events, options.review, in_one_file if len(tasks) == 1 else None
    )
    try:
        with closing(running):
            progress(0, len(tasks))
            for ended in running:
                if ended is None:
                    time.sleep(_LOOK_EVERY)
                elif isinstance(ended, str):
                    on_all.append(ended)
                else:
                    task, outcome = ended
                    clear_progress()
                    statuses.append(_report(task, outcome))
                    notes[task.output.name] = [Note.done(text) for text in outcome.notes]
                    progress(len(statuses), len(tasks))
    finally:
        for text in (*texts(told_once(notes)), *on_all):
            print(f"  {text}")
    if options.review and not all(statuses):
        tell(options.review)
    return max(statuses)


def declare(command: Declare) -> None:
    add = command(_apply, step_options(), reading_options())
    add("inputs", nargs="+", type=Path, metavar="IN", help="a file or a folder")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="a file, or a folder for several results")
    add("--format", metavar="EXT", help="the type of the results in a folder")
    add(
        "--into",
        default="in_place",
        choices=("in_place", "new_action", "layer", "duplicate"),
        help="where a .blend file gets it",
    )
    add("--character", default="", metavar="FILE", help="give every result this character's body and size")
    add("--animation-only", action="store_true", help="write the skeleton and its clips, without meshes")
    add("--fps", type=float, metavar="FPS", help="the frame rate of the results")
    add(
        "--events",
        nargs="?",
        const=True,
        default=False,
        type=Path,
        metavar="JSON",
        help="write footsteps and other contacts: beside each result, or all into this file",
    )
    add("--own-events", type=Path, metavar="JSON", help="your own events, to be written at their new moments")
    add("--skip", action="append", default=[], metavar="NAME", help="leave these actions as they are")
    add("--additive", action="append", default=[], metavar="NAME", help="these actions keep their deltas")
    add("--review", type=Path, metavar="PAGE", help="write a web page that plays each result beside its source")
    add("--variations", type=int, metavar="N", help="write N numbered results of each input, each with its own vary")
    add("--jobs", type=int, default=1, metavar="N", help="how many processes work at once")
    add("--skip-existing", action="store_true", help="keep the results that the same input and steps have given")
    add("--overwrite", action="store_true", help="also replace files in the folder that no batch wrote")
    add("--summary", type=Path, metavar="TABLE", help="write each clip's duration, speed and quality, as .csv or .json")
