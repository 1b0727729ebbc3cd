"""Loading Blender when a file needs it, and keeping its chatter out of our output."""

import ctypes
import importlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress

from ..core.errors import MotionError

_STANDARD_OUTPUTS = (1, 2)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    with suppress(OSError, TypeError, AttributeError):
        ctypes.CDLL(None).fflush(None)


def _load() -> None:
    try:
        importlib.import_module("bpy")
    except ModuleNotFoundError:
        raise MotionError(
            "This needs Blender. In Motion Style's folder run: pip install '.[blender]' (Python 3.11 or 3.13), "
            "or use: blender --command motion_style."
        ) from None
    except ImportError as error:
        raise MotionError(
            f"Blender cannot start ({error}). Install that system library; the README lists them."
        ) from None


@contextmanager
def blender() -> Iterator[None]:
    """Inside, `bpy` can be imported, and all that is printed is dropped."""
    _flush()
    kept = {stream: os.dup(stream) for stream in _STANDARD_OUTPUTS}
    with open(os.devnull, "w") as nowhere:
        for stream in kept:
            os.dup2(nowhere.fileno(), stream)
    try:
        _load()
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        _flush()
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)
