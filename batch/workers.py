"""Doing tasks in other processes. They share a folder: a worker claims a task by making a file, and answers in one."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Generator, Sequence
from dataclasses import asdict
from pathlib import Path

from ..core.anatomy.recognition import Corrections
from ..core.formats.rows import write_json
from ..core.recipes import recipe
from . import jobs
from .jobs import Outcome, Task

# The package may be an extension, a checkout or an install, so a worker loads it by its path.
_START = (
    "import importlib, importlib.util, sys; home, folder = sys.argv[-2:]; "
    "spec = importlib.util.spec_from_file_location('motion_style', home + '/__init__.py'); "
    "sys.modules['motion_style'] = package = importlib.util.module_from_spec(spec); spec.loader.exec_module(package); "
    "importlib.import_module('motion_style.batch.workers').work(folder)"
)


def _start(folder: Path) -> "subprocess.Popen[bytes]":
    blender = getattr(getattr(sys.modules.get("bpy"), "app", None), "binary_path", "")
    program = (
        [blender, "--background", "--factory-startup", "--python-expr", _START, "--"]
        if blender
        else [sys.executable, "-P", "-c", _START]
    )
    quiet, one_core = subprocess.DEVNULL, {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(
        [*program, str(Path(__file__).parents[1]), str(folder)], stdin=quiet, stdout=quiet, stderr=quiet, env=one_core
    )


def work(place: str) -> None:
    folder, parent = Path(place), os.getppid()
    for number, data in enumerate(json.loads((folder / "tasks.json").read_text(encoding="utf-8"))):
        if os.getppid() != parent or not folder.exists():  # whoever asked is gone
            return
        try:
            with (folder / f"{number}.claim").open("x") as claim:
                claim.write(str(os.getpid()))
        except FileExistsError:
            continue
        given = jobs.Input(Path(data["path"]), Corrections(**data["known"]), data["rig"], data["action"], data["bake"])
        task = Task(
            given,
            tuple(recipe.from_data(data["recipe"])),
            Path(data["output"]),
            data["skip"],
            data["measure"],
            data["into"],
        )
        write_json(folder / f"{number}.json", asdict(jobs.perform(task)))


def _as_data(task: Task) -> dict[str, object]:
    given = asdict(task.given) | {"path": str(task.given.path)}
    return given | {
        "recipe": recipe.to_data(task.steps),
        "output": str(task.output),
        "skip": task.skip_existing,
        "measure": task.measure,
        "into": task.into,
    }


def perform(tasks: Sequence[Task], processes: int) -> Generator[tuple[Task, Outcome] | None, None, None]:
    """Yields each task as it ends, and None while it waits. Closing it ends the workers."""
    waiting, running = dict(enumerate(tasks)), list["subprocess.Popen[bytes]"]()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as place:
        folder, before = Path(place), None
        write_json(folder / "tasks.json", list(map(_as_data, tasks)))
        try:
            while waiting:
                idle = all(worker.poll() is not None for worker in running)
                names = set(os.listdir(folder))
                for number in list(waiting):
                    if f"{number}.json" in names:
                        yield (
                            waiting.pop(number),
                            Outcome(**json.loads((folder / f"{number}.json").read_text(encoding="utf-8"))),
                        )
                    elif idle and (f"{number}.claim" in names or names == before):
                        task = waiting.pop(number)
                        yield (
                            task,
                            Outcome(
                                error=f"{task.given.path.name}: The process that worked on it crashed. Try "
                                "this file by itself."
                            ),
                        )
                if idle and waiting:  # at the start, and after crashes
                    running, before = [_start(folder) for _ in range(min(processes, len(waiting)))], names
                yield None
        finally:
            for worker in running:
                worker.kill()
                worker.wait()
