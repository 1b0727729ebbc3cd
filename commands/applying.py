"""The apply command."""

import argparse
import time
from contextlib import closing
from pathlib import Path

from ..batch import opening, planning
from ..batch.tasks import Outcome, Task
from ..core.errors import UsageError
from ..core.formats import files
from ..core.recipes.variations import variations
from .options import (
    Declare,
    clear_progress,
    files_behind,
    given_input,
    given_steps,
    progress,
    reading_options,
    step_options,
    tell,
)
from .streams import complain

_MOST_JOBS = 256
_LOOK_EVERY = 0.01  # seconds, at what the workers have done


def _tasks(options: argparse.Namespace) -> list[Task]:
    steps = given_steps(options)
    also_read = files_behind(steps, options)
    if options.character:
        files.check_readable(hero := opening.file_of(options.character))
        also_read.append(hero)
    # Clips that are to play on one body must all fit it.
    resizes = not (options.animation_only or options.character or options.into in ("new_action", "layer"))
    recipes = [steps] if options.variations is None else variations(steps, options.variations, resizes)
    targets = planning.plan(
        options.inputs, options.output, options.format, also_read, options.summary, options.variations, options.events
    )
    if options.into != "in_place" and any(files.kind(target) != ".blend" for target, *_ in targets.values()):
        raise UsageError(f"Only a .blend file can hold the result of --into {options.into}. End the output in .blend.")
    # A result that is named by itself is simply replaced, unless it is to be told from others.
    is_named = options.variations is None and planning.names_one_file(options.inputs, options.output)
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
    }
    return [
        Task(given_input(path, options), tuple(recipe), target, **wishes)
        for path, results in targets.items()
        for recipe, target in zip(recipes, results, strict=True)
    ]


def _report(task: Task, outcome: Outcome) -> int:
    """Returns the exit status that this file asks for."""
    if outcome.error:
        complain(outcome.error)
        return 2 if outcome.wrong_usage else 1
    if outcome.skipped:
        print(f"Kept {task.output}")
    else:
        tell(task.output, outcome.notes)
    return 0


def _apply(options: argparse.Namespace) -> int:
    """Apply steps to files, or to folders of them. With no step, convert them."""
    if not 1 <= options.jobs <= _MOST_JOBS:
        raise UsageError(f"--jobs must be from 1 to {_MOST_JOBS}, not {options.jobs}.")
    tasks = _tasks(options)
    processes = options.jobs if min(options.jobs, len(tasks)) > 1 else 0
    statuses: list[int] = []
    with closing(planning.run(tasks, processes, options.summary, options.events)) as running:
        progress(0, len(tasks))
        for ended in running:
            if ended is None:
                time.sleep(_LOOK_EVERY)
                continue
            clear_progress()
            statuses.append(_report(*ended))
            progress(len(statuses), len(tasks))
    return max(statuses)


def declare(command: Declare) -> None:
    add = command(_apply, step_options(), reading_options())
    add("inputs", nargs="+", type=Path, metavar="IN", help="a file or a folder")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="a file, or a folder for several inputs")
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
    add("--variations", type=int, metavar="N", help="write N numbered results of each input, each with its own vary")
    add("--jobs", type=int, default=1, metavar="N", help="how many processes work at once")
    add("--skip-existing", action="store_true", help="keep the results that the same input and steps have given")
    add("--overwrite", action="store_true", help="also replace files in the folder that no batch wrote")
    add("--summary", type=Path, metavar="TABLE", help="write each clip's duration, speed and quality, as .csv or .json")
