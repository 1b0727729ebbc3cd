"""Doing tasks in other processes.

Tasks and outcomes are files in a shared folder, so that the parent never has to wait on a pipe. A worker is told each
task's number on its standard input. The system closes that pipe when the parent dies, and the worker then stops.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from ..core.errors import system_failures
from ..core.formats.rows import write_json
from . import jobs, receipts
from .tasks import Outcome, Task

_START = f"import importlib, sys; importlib.import_module({__name__!r}).work(sys.argv[-1])"
_IN_ANY_BLENDER = ("bl_ext.blender_org.", "bl_ext.user_default.")  # other repositories are named in the preferences
_CRASHED = "The process that worked on it crashed, or ran out of memory. Try this file by itself."
_FROM_PARENT = 0  # standard input


def _task_file(folder: Path, number: int) -> Path:
    return folder / f"{number}.task"


def _outcome_file(folder: Path, number: int) -> Path:
    return folder / f"{number}.outcome"


@contextmanager
def _while_parent_lives() -> Iterator[None]:
    """Stop in the middle of a task if the pipe closes. Windows has no signal for that, and finishes the task."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    def stop_if_closed(*_: object) -> None:
        # The parent sends nothing during a task, so all that there can be to read is the pipe's end.
        if select.select([_FROM_PARENT], [], [], 0)[0]:
            sys.exit(1)

    flags = fcntl.fcntl(_FROM_PARENT, fcntl.F_GETFL)
    signal.signal(signal.SIGIO, stop_if_closed)
    fcntl.fcntl(_FROM_PARENT, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(_FROM_PARENT, fcntl.F_SETFL, flags | os.O_ASYNC)
    try:
        stop_if_closed()
        yield
    finally:
        fcntl.fcntl(_FROM_PARENT, fcntl.F_SETFL, flags)


def work(place: str) -> None:
    """A worker's whole life."""
    folder = Path(place)
    with suppress(SystemExit), open(_FROM_PARENT, "rb", closefd=False) as numbers:
        for number in map(int, numbers):
            task = Task.from_data(json.loads(_task_file(folder, number).read_bytes()))
            with _while_parent_lives():
                outcome = jobs.perform(task)
            write_json(_outcome_file(folder, number), asdict(outcome))
    shutil.rmtree(folder, ignore_errors=True)  # only a worker whose parent has died comes this far


def _command() -> list[str]:
    """An extension is found by Blender, and any other install along the parent's own path."""
    is_extension = __name__.startswith("bl_ext.")
    blender = getattr(getattr(sys.modules.get("bpy"), "app", None), "binary_path", "")
    if not blender:
        return [sys.executable, "-P", "-c", "import bpy; " * is_extension + _START]
    options = ["--factory-startup"] * (not is_extension or __name__.startswith(_IN_ANY_BLENDER))
    return [blender, "--background", "--python-use-system-env", *options, "--python-expr", _START, "--"]


class _Worker:
    """The parent's hold on one process, which has one task at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.process = subprocess.Popen(
            [*_command(), str(folder)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def give(self, number: int, task: Task) -> None:
        self.number = number
        self.task = task
        write_json(_task_file(self.folder, number), task.to_data())
        assert self.process.stdin
        with suppress(OSError):  # it has died, which `outcome` will tell
            self.process.stdin.write(b"%d\n" % number)

    def outcome(self) -> Outcome | None:
        """None while it works."""
        was_alive = self.alive  # asked first, or one that answers and then dies could be taken for a crash
        answer = _outcome_file(self.folder, self.number)
        if answer.exists():
            return Outcome(**json.loads(answer.read_bytes()))
        return None if was_alive else Outcome(error=f"{self.task.given.path.name}: {_CRASHED}")

    def end(self) -> None:
        self.process.kill()
        self.process.communicate()
        receipts.discard_scratch(self.task.output)


def perform(tasks: Sequence[Task], processes: int) -> Generator[tuple[Task, Outcome] | None, None, None]:
    """Yields each task as it ends, and None while it waits. Closing it ends the workers."""
    waiting = deque(enumerate(tasks))
    busy: list[_Worker] = []
    with system_failures(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as place:
        try:
            while waiting or busy:
                while waiting and len(busy) < processes:  # at the start, and after a crash
                    busy.append(_Worker(Path(place)))
                    busy[-1].give(*waiting.popleft())
                for worker in list(busy):
                    outcome = worker.outcome()
                    if outcome is None:
                        continue
                    task = worker.task
                    if waiting and worker.alive:
                        worker.give(*waiting.popleft())
                    else:
                        worker.end()
                        busy.remove(worker)
                    yield task, outcome
                yield None
        finally:
            for worker in busy:
                worker.end()
