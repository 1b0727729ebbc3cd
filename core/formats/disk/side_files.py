"""The textures and buffers that an asset names by a path from its own folder."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PureWindowsPath

from .writing import replacing

_NO_TEXT = re.compile(r"[\ud800-\udfff]")


def as_text(name: str) -> str:
    """A file's name without the bytes of another encoding, which no document can hold."""
    return _NO_TEXT.sub("_", name)


def _is_relative(name: str) -> bool:
    return not (PureWindowsPath(name).anchor or "://" in name or "\0" in name)


def inside(folder: Path, name: str) -> Path | None:
    """None if the name leads out of the folder, so that a file from elsewhere cannot ask for any other."""
    if not _is_relative(name):
        return None
    path = folder / name.replace("\\", "/")
    return path if Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)) else None


def numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}_{number}") for number in count(2))


def claim(place: Path) -> bool:
    """Take a free name in one step, since other processes may be filling the same folder."""
    try:
        place.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def bring(source_folder: Path, name: str, folder: Path) -> str:
    """The name by which a result in another folder finds this file of its source.

    One from inside the source's folder is copied, and replaces no other. One from outside is left where it is.
    """
    if not _is_relative(name) or not os.path.isfile(source := source_folder / name.replace("\\", "/")):
        return name
    if os.path.realpath(source_folder) == os.path.realpath(folder):
        return name
    if inside(source_folder, name) is None or ".." in PureWindowsPath(name).parts:
        try:
            return Path(os.path.relpath(source, folder)).as_posix()
        except ValueError:  # on another drive of Windows
            return Path(os.path.abspath(source)).as_posix()
    wanted = folder / source.relative_to(source_folder)
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for place in numbered(wanted):
        if claim(place):
            try:
                with replacing(place) as scratch:
                    shutil.copyfile(source, scratch)
            except BaseException:
                place.unlink(missing_ok=True)
                raise
            break
        if place.is_file() and filecmp.cmp(source, place, shallow=False):
            break
    return name if place == wanted else place.relative_to(folder).as_posix()
