"""The apply command."""

import argparse
import time
from pathlib import Path

from ..batch import planning
from ..batch.jobs import Task
from ..core.errors import MotionError, UsageError
from ..core.formats import files
from .options import Declare, complain, given_input, given_steps, progress, reading_options, step_options, tell


def _apply(options: argparse.Namespace) -> int:
    """Apply steps to files, or to folders of them. With no step, convert them."""
    if not 1 <= options.jobs <= 256:
        raise UsageError(f"--jobs must be from 1 to 256, not {options.jobs}.")
    steps, status, done = given_steps(options), 0, 0
    targets = planning.plan(options.inputs, options.output, options.format, steps, options.summary)
    if options.into != "in_place" and any(files.kind(target) != ".blend" for target in targets.values()):
        raise UsageError(f"Only a .blend file can hold the result of --into {options.into}. End the output in .blend.")
    tasks = [
        Task(
            given_input(path, options), tuple(steps), target, options.skip_existing, bool(options.summary), options.into
        )
        for path, target in targets.items()
    ]
    progress(0, len(tasks))
    for ended in planning.run(tasks, options.jobs if min(options.jobs, len(tasks)) > 1 else 0, options.summary):
        if ended is None:
            time.sleep(0.02)
            continue
        task, outcome = ended
        progress(1, 1)
        if outcome.error:
            complain(MotionError(outcome.error))
            status = max(status, 2 if outcome.wrong_usage else 1)
        elif outcome.skipped:
            print(f"Kept {task.output}")
        else:
            tell(task.output, outcome.notes)
        progress(done := done + 1, len(tasks))
    return status


def declare(command: Declare) -> None:
    add = command(_apply, step_options(), reading_options())
    add("inputs", nargs="+", type=Path, metavar="IN", help="a file or a folder")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="a file, or a folder for several inputs")
    add("--format", metavar="EXT", help="the type of the results in a folder")
    add("--into", default="in_place", choices=("in_place", "new_action", "layer"), help="where a .blend file gets it")
    add("--jobs", type=int, default=1, metavar="N", help="how many processes work at once")
    add("--skip-existing", action="store_true", help="leave results that are there already")
    add("--summary", type=Path, metavar="TABLE", help="write each clip's duration, speed and quality, as .csv or .json")
