"""Keeping a run from writing over what it reads, or over its own results."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...errors import MotionError, UsageError
from ..asf import skeleton_file
from ..files import OF_POINTS, kind
from ..fitting import marker_map
from . import gltf_sides


def identity(path: Path) -> str:
    """Equal for two names of one file: through links, and as Windows and macOS compare names."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def companions(path: Path) -> list[Path]:
    """The other files that reading this one opens."""
    if kind(path) == ".amc":
        with suppress(MotionError):  # reading it will say what is missing
            return [skeleton_file(path)]
    if kind(path) in OF_POINTS and (map_file := marker_map.beside(path)):
        return [map_file]
    return gltf_sides.side_files(path) if kind(path) in gltf_sides.KINDS else []


class Guard:
    """Knows the files of one run. Each that it will write is claimed before any is written."""

    def __init__(self, read: Iterable[Path]) -> None:
        self._taken: dict[str, str] = {}
        for path in dict.fromkeys(read):
            self._taken[identity(path)] = "an input"
            for companion in companions(path):
                self._taken.setdefault(identity(companion), f"a file that {path.name} needs")

    def claim(self, target: Path, what: str = "another result") -> None:
        buffers = gltf_sides.own_buffers(target) if kind(target) == ".gltf" else []
        for path in (target, *buffers):
            if owner := self._taken.get(identity(path)):
                raise UsageError(f"Writing {path} would replace {owner}. Choose another name or folder.")
            self._taken[identity(path)] = what
