"""Reading and writing clips by file type, for the types that need no Blender."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..anatomy.hand.props import holding
from ..anatomy.recognition import Corrections
from ..errors import MotionError, UsageError, system_failures
from ..notes import Note
from .bvh_reader import read_bvh
from .bvh_writer import write_bvh
from .source import Source
from .table_writer import write_table
from .text import check_file

OF_POINTS = (".c3d", ".trc", ".npy", ".skeleton", ".csv", ".tsv", ".txt")
READERS = (".bvh", ".amc", ".npz", *OF_POINTS)
WRITERS = (".bvh", ".csv", ".vrma")  # one clip on a bare skeleton
BLENDER_READS = (".fbx", ".glb", ".gltf", ".vrm", ".vrma", ".blend")
READABLE = (*READERS, *BLENDER_READS)
WRITABLE = tuple(dict.fromkeys((*WRITERS, *BLENDER_READS)))
_SLOWEST, _FASTEST = 1, 1000  # frames a second of a result


def kind(path: Path) -> str:
    return path.suffix.lower()


def split_reference(name: str) -> tuple[str, str | None]:
    """A file or armature, and the action or object in it that "#Walk" names."""
    place, mark, part = name.rpartition("#")
    if mark and place and not os.path.isfile(name):
        return place, part
    return name, None


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of a refusal."""
    try:
        with system_failures():
            yield
    except MotionError as error:
        if str(error).startswith(f"{path.name}: "):
            raise
        raise type(error)(f"{path.name}: {error}") from None


def check_readable(path: Path) -> None:
    with naming(path):
        check_file(path)
        if kind(path) == ".asf":
            raise MotionError("This is a skeleton without motion. Open an AMC file that lies beside it.")
        if kind(path) not in READABLE:
            raise MotionError(f"This type of file cannot be read. Use {', '.join(READABLE)}.")


def check_writable(path: Path) -> None:
    if kind(path) not in WRITABLE:
        raise UsageError(f"'{path.name}' is no type that can be written. End it in {', '.join(WRITABLE)}.")


def check_options(output: Path, animation_only: bool, fps: float | None) -> None:
    if fps is not None and not _SLOWEST <= fps <= _FASTEST:
        raise UsageError(f"The frames a second must be from {_SLOWEST} to {_FASTEST}, not {fps:g}.")
    if kind(output) == ".blend" and (animation_only or fps):
        raise UsageError("A .blend file keeps its meshes and its rate. End the output in .glb or .fbx.")
    if kind(output) == ".vrm" and animation_only:
        raise UsageError("A .vrm file needs its mesh. For the animation only, end the output in .glb.")


def is_written_anew(output: Path, source: Path) -> bool:
    """Whether the result is one clip on a bare skeleton. A .vrma that comes from one keeps the rest of that file."""
    return kind(output) in WRITERS and not kind(output) == kind(source) == ".vrma"


def usual_output(path: Path) -> str:
    """The ending of a result, when none is asked for: the input's own if that can be written."""
    return path.suffix if kind(path) in WRITABLE else ".bvh"


def read(path: Path, corrections: Corrections | None = None) -> Source:
    # Only now, so that a command on an asset starts quickly.
    from .amc import read_amc
    from .points.reading import read_points

    reader = {".bvh": read_bvh, ".amc": read_amc}.get(kind(path), read_points)
    with naming(path):
        known = corrections or Corrections()
        source = reader(path, known)
        return replace(source, motion=holding(source.motion, known.hold)) if known.hold else source


def write(path: Path, source: Source) -> list[Note]:
    if kind(path) == ".bvh":
        return write_bvh(path, source.motion, source.bvh_layout)
    if kind(path) == ".vrma":
        from .gltf.vrma_writer import write_vrma

        return write_vrma(path, source.motion)
    write_table(path, source.motion)
    return []


def read_reference(name: str, corrections: Corrections | None = None) -> Source:
    check_readable(Path(name))
    if kind(Path(name)) == ".bvh":  # a character needs no frames
        with naming(Path(name)):
            return read_bvh(Path(name), corrections or Corrections(), may_be_a_pose=True)
    return read(Path(name), corrections)
