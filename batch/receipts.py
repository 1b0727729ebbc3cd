"""What a batch has written, so that a later one replaces or keeps nothing else.

Each file has a receipt of its own in a hidden folder beside it, so processes need no lock. A receipt holds only names
and digests, and moves with its folder.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from ..core.errors import UsageError
from ..core.formats import asset_files, files
from ..core.formats.disk import gltf_sides, side_files, writing
from ..core.formats.rows import write_json
from .fingerprints import of_file

VERSION = 1
FOLDER = ".motion-style"


@dataclass(frozen=True)
class _Writing:
    made_from: str  # the task's fingerprint
    files: dict[str, str | None]  # the digest of the file and of each side file, by its path from their folder


def _receipt(path: Path) -> Path:
    key = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]
    return path.parent / FOLDER / f"{key}.json"


def _read(path: Path) -> list[_Writing]:
    """A receipt that is missing, damaged or of another version proves nothing."""
    try:
        data = json.loads(_receipt(path).read_bytes())
        listed = data["writings"] if data["version"] == VERSION else []
        return [_Writing(entry["made_from"], dict(entry["files"])) for entry in listed]
    except (OSError, ValueError, TypeError, KeyError):
        return []


def _write(path: Path, writings: Iterable[_Writing]) -> None:
    write_json(_receipt(path), {"version": VERSION, "writings": [asdict(entry) for entry in writings]})


def _in_the_way(path: Path) -> list[Path]:
    """The files that have the name of this one, or of its buffer."""
    buffers = []
    if files.kind(path) == ".gltf":
        usual = path.with_name(side_files.as_text(path.stem) + ".bin")
        buffers = gltf_sides.own_buffers(path) if os.path.isfile(path) else [usual]
    # An empty buffer is a name that a killed run had claimed.
    found = [buffer for buffer in buffers if os.path.isfile(buffer) and os.path.getsize(buffer)]
    return [path, *found] if os.path.lexists(path) and not os.path.isdir(path) else found


def _of_others(path: Path) -> list[Path]:
    own = {pair for entry in _read(path) for pair in entry.files.items() if pair[1]}
    return [found for found in _in_the_way(path) if (found.name, of_file(found)) not in own]


def check_replaceable(paths: Iterable[Path]) -> None:
    """Refuse to write these if that would replace anything but what a batch wrote, just as it wrote it."""
    if others := [found for path in paths for found in _of_others(path)]:
        more = f" The same goes for {len(others) - 1} more." if len(others) > 1 else ""
        raise UsageError(
            f"{others[0]} is in the way: no batch is known to have written it as it is now.{more} "
            "Choose another folder, or allow replacing with --overwrite (Overwrite, in Apply to Files)."
        )


def is_current(path: Path, made_from: str) -> bool:
    """Whether the file and its side files are still what a task with this fingerprint wrote."""
    return os.path.isfile(path) and any(
        entry.made_from == made_from and all(of_file(path.parent / name) == then for name, then in entry.files.items())
        for entry in _read(path)
    )


def _digests(scratch: Path, folder: Path) -> dict[str, str | None]:
    """Side files wait with the file, unless they are in the folder already."""
    waiting = Path(os.path.abspath(scratch.parent))
    named = [Path(os.path.abspath(file)) for file in (scratch, *asset_files.outside_files(scratch))]
    inside = [file.relative_to(waiting) for file in named if file.is_relative_to(waiting)]
    return {name.as_posix(): of_file(waiting / name) or of_file(folder / name) for name in inside}


@contextmanager
def recording(path: Path, overwrite: bool, made_from: str = "") -> Iterator[None]:
    """Give a receipt to the file that is written inside.

    That is made before the file arrives, and lists the earlier writings too until it has. So whenever the process is
    killed, what is there is still known.
    """
    new: list[_Writing] = []

    def before_arrival(scratch: Path) -> None:
        if not overwrite:  # one may have come since the batch began
            check_replaceable([path])
        new.append(_Writing(made_from, _digests(scratch, path.parent)))
        _write(path, [*_read(path), new[-1]])

    with writing.announced(path, before_arrival):
        yield
    if new:
        _write(path, new[-1:])


def discard_scratch(path: Path) -> None:
    """Remove what a process that was killed while writing this file or its receipt left behind."""
    writing.discard_scratch(path)
    writing.discard_scratch(_receipt(path))
