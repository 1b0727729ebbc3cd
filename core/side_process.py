"""Calling a function of the core in another Python, which has no Blender and so starts quickly.

That process imports this folder as the package `core`, whatever it is called here. Blender does not support threads.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import interruption
from .errors import MotionError
from .interruption import Progress


class _Unpickler(pickle.Unpickler):
    """It reads only what the other process has written, in which the core has the name `theirs`."""

    theirs = "core"

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.".startswith(f"{self.theirs}."):
            module = f"{__package__}{module.removeprefix(self.theirs)}"
        elif module.startswith(self.theirs.removesuffix("core") or "."):
            raise pickle.UnpicklingError(f"{module} is outside the core, and an extension's is not found here.")
        return super().find_class(module, name)


def _load(path: Path, package: str) -> Any:
    with path.open("rb") as file:
        reader = _Unpickler(file)
        reader.theirs = package
        return reader.load()


class SideProcess:
    def __init__(self, call: Callable[[], Any]) -> None:
        """The call must be one that can be pickled."""
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name)
        (self._folder / "call").write_bytes(pickle.dumps(call))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "core.side_process", str(self._folder), str(__package__)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])},
        )

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    @property
    def has_succeeded(self) -> bool:
        """Also with a refusal."""
        return self._process.poll() == 0

    def progress(self) -> Progress | None:
        with suppress(OSError, ValueError):  # it has reported nothing yet, or is doing so now
            return Progress(*json.loads((self._folder / "progress").read_text(encoding="utf-8")))
        return None

    def result(self) -> Any:
        found = _load(self._folder / "result", "core")
        if isinstance(found, MotionError):
            raise found
        return found

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._scratch.cleanup()


class _Reporter(interruption.Watcher):
    def __init__(self, folder: Path) -> None:
        self._file = folder / "progress"

    def report(self, progress: Progress, so_far: Any) -> None:
        self._file.write_text(json.dumps(progress), encoding="utf-8")


def _work(folder: Path, package: str) -> None:
    try:
        with interruption.watched_by(_Reporter(folder)):
            found = _load(folder / "call", package)()
    except MotionError as refusal:
        found = refusal
    (folder / "result").write_bytes(pickle.dumps(found))


if __name__ == "__main__":
    _work(Path(sys.argv[1]), sys.argv[2])
