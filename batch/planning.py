"""Applying steps to many files."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import TypeAlias

from ..core.analysis.summary import FAILED, Row, worst_first
from ..core.errors import MotionError, UsageError
from ..core.formats import events as event_files
from ..core.formats import files
from ..core.formats.disk import writing
from ..core.formats.disk.overwriting import Guard, identity
from ..core.formats.rows import write_rows
from ..core.formats.text import read_text
from ..core.recipes.sets.running import SetOptions
from . import jobs, receipts, reviewing, sets, workers
from .tasks import Outcome, Task

Events: TypeAlias = Path | bool  # one file for all results, or whether each gets its own
# Each task as it ends, a note on them all, and None while it waits.
Running: TypeAlias = Generator[tuple[Task, Outcome] | str | None, None, None]


def _is_earlier_summary(path: Path, summary: Path | None) -> bool:
    """A joint table of the summary's name is none, and stays an input."""
    if summary is None or identity(path) != identity(summary):
        return False
    try:
        header = read_text(path).partition("\n")[0]
    except MotionError:
        return False
    return all(column in header for column in ("file", "output", "quality"))


def _in_folder(folder: Path, summary: Path | None) -> list[Path]:
    try:
        listed = sorted(folder.iterdir())
        found = [path for path in listed if files.kind(path) in files.READABLE and path.is_file()]
    except OSError as error:
        raise MotionError(f"The folder {folder} cannot be read ({error.strerror}). Check its permissions.") from None
    found = [path for path in found if not path.name.startswith(".") and not _is_earlier_summary(path, summary)]
    if not found:
        raise MotionError(f"The folder {folder} holds no motion files. Name the folder that does.")
    # Beside other captures a .txt file is a licence or a note.
    return [path for path in found if files.kind(path) != ".txt"] or found


def names_one_file(given: Sequence[Path], output: Path) -> bool:
    """Whether the output is the result itself, and not its folder."""
    return len(given) == 1 and not os.path.isdir(given[0]) and bool(output.suffix) and not os.path.isdir(output)


def inputs_in(given: Sequence[Path], summary: Path | None = None) -> list[Path]:
    return [path for item in given for path in (_in_folder(item, summary) if os.path.isdir(item) else [item])]


def _targets(inputs: Sequence[Path], output: Path, ending: str | None, one_file: bool) -> list[Path]:
    ending = ending and "." + ending.lower().lstrip(".")
    if one_file:
        if ending and ending != files.kind(output):
            raise UsageError(f"--format {ending[1:]} contradicts the name {output.name}. Leave one of them out.")
        return [output]
    if os.path.isfile(output) or (not os.path.isdir(output) and files.kind(output) in files.WRITABLE):
        raise UsageError(
            f"The results go into a folder, and {output} names a file. Give a folder. "
            "For one glTF or FBX of all clips, give --character."
        )
    return [output / (path.stem + (ending or files.usual_output(path))) for path in inputs]


def _numbered(target: Path, count: int) -> list[Path]:
    return [target.with_stem(f"{target.stem}_{number:0{len(str(count))}}") for number in range(1, count + 1)]


def plan(
    given: Sequence[Path],
    output: Path,
    ending: str | None,
    also_read: Sequence[Path],
    summary: Path | None,
    variations: int | None = None,
    events: Events = False,
    review: Path | None = None,
) -> dict[Path, list[Path]]:
    """Each input's output, or its numbered variations. Nothing that is read or written may be written over.

    `also_read` is what the steps come from and refer to.
    """
    inputs = inputs_in(given, summary)
    targets = _targets(inputs, output, ending, names_one_file(given, output))
    if summary and files.kind(summary) not in (".csv", ".json"):
        raise UsageError(f"The summary is a table, so '{summary.name}' must end in .csv or .json.")
    guard = Guard([*inputs, *also_read])
    if summary:
        guard.claim(summary, "the summary")
    if isinstance(events, Path):
        if files.kind(events) != ".json":
            raise UsageError(
                f"The events are JSON, so '{events.name}' must end in .json. Put --events after the inputs."
            )
        guard.claim(events, "the events")
        writing.check_place(events)
    if review:
        reviewing.check([*inputs, *targets], review, guard)
    numbered = [_numbered(target, variations) if variations else [target] for target in targets]
    for path, results in zip(inputs, numbered, strict=True):
        for target in results:
            files.check_writable(target)
            guard.claim(target, f"the result of {path}")
            if events is True:
                guard.claim(event_files.beside(target), f"the events of {path}")
    if summary:
        writing.check_place(summary)
    return dict(zip(inputs, numbered, strict=True))


def _summary_rows(task: Task, outcome: Outcome) -> list[Row]:
    about = {"file": str(task.given.path), "output": "" if outcome.error else str(task.output)}
    return [about | row | {"error": outcome.error} for row in outcome.rows or [FAILED]]


def _recorded_tables(tasks: Sequence[Task], summary: Path | None, events: Events, review: Path | None) -> list[Path]:
    """The summary and events that lie among recorded results. One that is named elsewhere is simply replaced."""
    results = [task.output for task in tasks if task.recorded]
    folders = {identity(folder) for folder in {result.parent for result in results}}
    named = [path for path in (summary, events, review) if isinstance(path, Path)]
    among = [path for path in named if any(Path(identity(path.parent)).is_relative_to(folder) for folder in folders)]
    return among + [event_files.beside(result) for result in results if events is True]


def run(
    tasks: Sequence[Task],
    processes: int,
    summary: Path | None,
    events: Events = False,
    review: Path | None = None,
    running: SetOptions | None = None,
) -> Running:
    """Refuses at once if a file is in the way. With no processes this one does the work, as `running` says."""
    tables = _recorded_tables(tasks, summary, events, review)
    overwrite = all(task.overwrite for task in tasks)
    if not overwrite:
        receipts.check_replaceable([*(task.output for task in tasks if task.recorded), *tables])

    def recording(table: Path) -> AbstractContextManager[None]:
        return receipts.recording(table, overwrite) if table in tables else nullcontext()

    return _running(tasks, processes, summary, events, review, running, recording)


def _running(
    tasks: Sequence[Task],
    processes: int,
    summary: Path | None,
    events: Events,
    review: Path | None,
    running: SetOptions | None,
    recording: Callable[[Path], AbstractContextManager[None]],
) -> Running:
    rows: list[Row] = []
    clips: dict[Path, list[event_files.Entry]] = {}
    done: list[Task] = []
    if file_set := sets.is_a_set(tasks) and sets.FileSet(tasks):
        tasks = yield from file_set.agreeing(tasks)
    here = ((task, jobs.perform(task, running)) for task in tasks)
    with closing(workers.perform(tasks, processes) if processes else here) as outcomes:
        for ended in outcomes:
            if ended:
                task, outcome = ended
                done += [task] * (not outcome.error)
                rows += _summary_rows(task, outcome)
                clips[task.output] = [{"file": task.output.name} | clip for clip in outcome.events]
                if events is True and not outcome.error:
                    with recording(beside := event_files.beside(task.output)):
                        event_files.write(beside, clips[task.output])
            yield ended
    if summary:
        with recording(summary):
            write_rows(summary, worst_first(rows))
    if isinstance(events, Path) and any(clips.values()):
        with recording(events):
            event_files.write(events, [clip for task in tasks for clip in clips[task.output]])
    if file_set:
        yield from (yield from file_set.notes())
    if review and done:
        with recording(review):
            reviewing.of_tasks(done, review)
