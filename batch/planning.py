"""Applying steps to many files."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ..core.analysis.summary import FAILED, worst_first
from ..core.errors import MotionError, UsageError
from ..core.formats import files
from ..core.formats.rows import write_rows
from ..core.recipes.step import Step, split_reference
from . import jobs, workers
from .jobs import Outcome, Task


def _in_folder(folder: Path, summary: Path | None) -> list[Path]:
    found = [path for path in sorted(folder.iterdir()) if path.is_file() and path.name[0] != "."]
    found = [p for p in found if files.kind(p) in files.READABLE and p.resolve() != (summary and summary.resolve())]
    if not found:
        raise MotionError(f"The folder {folder} holds no motion files. Name the folder that does.")
    # Beside other captures a .txt file is a licence or a note.
    return [path for path in found if files.kind(path) != ".txt"] or found


def _targets(inputs: Sequence[Path], output: Path, ending: str | None, one_file: bool) -> list[Path]:
    ending = ending and "." + ending.lower().lstrip(".")
    if one_file and output.suffix and not output.is_dir():
        if ending and ending != files.kind(output):
            raise UsageError(f"--format {ending[1:]} contradicts the name {output.name}. Leave one of them out.")
        return [output]
    if output.is_file() or (not output.is_dir() and files.kind(output) in (*files.WRITERS, *files.BLENDER_WRITES)):
        raise UsageError(f"The results go into a folder, and {output} names a file. Give a folder.")
    return [output / (path.stem + (ending or files.usual_output(path))) for path in inputs]


def plan(
    given: Sequence[Path], output: Path, ending: str | None, steps: Sequence[Step], summary: Path | None
) -> dict[Path, Path]:
    """Each input's output. Nothing that is read or written may be written over."""
    inputs = [path for item in given for path in (_in_folder(item, summary) if item.is_dir() else [item])]
    targets = _targets(inputs, output, ending, len(given) == 1 and not given[0].is_dir())
    if summary and files.kind(summary) not in (".csv", ".json"):
        raise UsageError(f"The summary is a table, so '{summary.name}' must end in .csv or .json.")

    def key(path: Path) -> str:
        return str(path.resolve()).casefold()  # as Windows and macOS compare names

    read = [*inputs, *(Path(split_reference(name)[0]) for step in steps for name in step.references())]
    taken, written = dict.fromkeys(map(key, read), "an input"), [(summary, "the summary")] if summary else []
    for path, target in zip(inputs, targets, strict=True):
        files.check_writable(target)
        written.append((target, f"the result of {path}"))
    for target, what in written:
        if key(target) in taken:
            raise UsageError(f"Writing {target} would replace {taken[key(target)]}. Choose another name or folder.")
        taken[key(target)] = what
    return dict(zip(inputs, targets, strict=True))


def run(
    tasks: Sequence[Task], processes: int, summary: Path | None
) -> Generator[tuple[Task, Outcome] | None, None, None]:
    """Yields each task as it ends, and None while it waits. With no processes, this one does the work."""
    rows: list[dict[str, Any]] = []
    here = ((task, jobs.perform(task)) for task in tasks)
    with closing(workers.perform(tasks, processes) if processes else here) as outcomes:
        for ended in outcomes:
            if ended:
                task, outcome = ended
                about = {"file": str(task.given.path), "output": "" if outcome.error else str(task.output)}
                rows += [about | row | {"error": outcome.error} for row in outcome.rows or [FAILED]]
            yield ended
    if summary:
        write_rows(summary, worst_first(rows))
