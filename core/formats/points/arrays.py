"""NumPy's files, of which only plain numbers are ever loaded: a pickle can run code."""

import io
import math
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from ... import capacity
from ...errors import MotionError
from ...maths.vectors import Array
from ..text import MAX_BYTES, read_bytes

_DAMAGE = (ValueError, EOFError, SyntaxError, TokenError, RuntimeError, OSError, zipfile.BadZipFile, zlib.error)
_MEMORY_FOR_A_NUMBER = 50  # bytes


def _numbers(file: IO[bytes]) -> Array:
    npy: Any = np.lib.format
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, kind = header(file)
    if kind.hasobject:
        raise MotionError(
            "The file holds pickled objects, which are never loaded, since they can run code. "
            "Save the joints or poses alone, as an array of numbers."
        )
    if kind.kind not in "fiu":
        raise MotionError("The file holds text or records where numbers belong. Save a plain array of numbers.")
    if math.prod(shape) > min(MAX_BYTES / kind.itemsize, capacity.usable_bytes() / _MEMORY_FOR_A_NUMBER):
        raise MotionError(f"An array of {math.prod(shape):,} numbers is over the limit. Split the take.")
    file.seek(0)
    with np.errstate(all="ignore"):
        return np.asarray(npy.read_array(file, allow_pickle=False), float)


def _damaged() -> MotionError:
    return MotionError("The file is damaged, or is none of NumPy's. Save it again with numpy.save or numpy.savez.")


def read_array(path: Path) -> Array:
    try:
        return _numbers(io.BytesIO(read_bytes(path)))
    except _DAMAGE:
        raise _damaged() from None


def read_arrays(path: Path, wanted: Collection[str]) -> dict[str, Array]:
    """Those of the wanted ones that an .npz file has."""
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
            return {
                name: _numbers(archive.open(f"{name}.npy")) for name in wanted if f"{name}.npy" in archive.namelist()
            }
    except _DAMAGE:
        raise _damaged() from None
