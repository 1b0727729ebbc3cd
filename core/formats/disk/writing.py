"""Writing a file whole or not at all."""

import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from ...errors import MotionError

_LONGEST_NAME = 255  # bytes on Linux, and characters on Windows and macOS
_WAYS_OUT = {
    errno.ENAMETOOLONG: "Choose a shorter name.",
    errno.ENOSPC: "Make room on that disk, or choose another.",
    errno.EISDIR: "Choose another name.",
}
_listeners: dict[str, Callable[[Path], None]] = {}  # by the whole path of the file that each waits for


def _refusal(path: Path, code: int | None) -> MotionError:
    reason = os.strerror(code) if code else "no reason given"
    return MotionError(f"{path} cannot be written ({reason}). {_WAYS_OUT.get(code or 0, 'Choose another place.')}")


def _missing_folders(path: Path) -> list[Path]:
    """Those above the path that are not there yet, the deepest first."""
    return list(takewhile(lambda folder: not os.path.lexists(folder), path.parents))


def check_place(path: Path) -> None:
    """Refuse, before any work is done, a file that plainly cannot be written."""
    missing = _missing_folders(path)
    if os.path.isdir(path):
        raise _refusal(path, errno.EISDIR)
    if any(len(part) > _LONGEST_NAME for part in path.parts):
        raise _refusal(path, errno.ENAMETOOLONG)
    try:
        path.lstat()
    except FileNotFoundError:
        pass
    except OSError as error:
        raise _refusal(path, error.errno) from None
    if not os.access((missing[-1] if missing else path).parent, os.W_OK):
        raise _refusal(path, errno.EACCES)


def _scratch_home(path: Path) -> Path:
    """The same for every try at this file by this user, so that a later one finds what a killed one left."""
    key = os.fsencode(os.path.expanduser("~") + path.name)
    return path.parent / f".{hashlib.sha256(key).hexdigest()[:12]}.part"


def discard_scratch(path: Path) -> None:
    """Remove what a process that was killed while writing this file left beside it."""
    shutil.rmtree(_scratch_home(path), ignore_errors=True)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _make_scratch_folder(path: Path, undo: ExitStack) -> Path:
    """A plain folder beside the file. Its files get that place's permissions, which those of `mkdtemp` would not."""
    for folder in reversed(_missing_folders(path)):
        undo.callback(_remove_if_empty, folder)
    discard_scratch(path)
    home = _scratch_home(path)
    home.mkdir(parents=True)
    undo.callback(_remove_if_empty, home)
    own = home / secrets.token_hex(4)  # two runs that write one file must not write into each other's
    own.mkdir()
    undo.callback(shutil.rmtree, own, ignore_errors=True)
    return own


@contextmanager
def announced(path: Path, listener: Callable[[Path], None]) -> Iterator[None]:
    """Inside, the listener is shown this file's scratch copy when that is whole. If it raises, nothing arrives."""
    whole_path = os.path.abspath(path)
    _listeners[whole_path] = listener
    try:
        yield
    finally:
        del _listeners[whole_path]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write to. Each file that is written there or beside it arrives whole, or not at all."""
    check_place(path)
    try:
        with ExitStack() as undo:
            folder = _make_scratch_folder(path, undo)
            yield folder / path.name
            # The named file comes last, so that where it exists its companions do.
            names = sorted(os.listdir(folder), key=lambda name: name == path.name)
            for name in names:
                check_place(path.parent / name)
            if listener := _listeners.get(os.path.abspath(path)):
                listener(folder / path.name)
            for name in names:
                os.replace(folder / name, path.parent / name)
    except OSError as error:
        raise _refusal(path, error.errno) from None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")
