"""Reading and writing clips by file type, for the types that need no Blender."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..anatomy.recognition import Corrections
from ..errors import MotionError, UsageError, system_failures
from .amc import read_amc
from .bvh_reader import read_bvh
from .bvh_writer import write_bvh
from .source import Source
from .table_reader import read_table
from .table_writer import write_table
from .text import check_file

READERS: dict[str, Callable[[Path, Corrections], Source]] = {
    ".bvh": read_bvh,
    ".amc": read_amc,
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_table),
}
WRITERS: dict[str, Callable[[Path, Source], None]] = {
    ".bvh": lambda path, source: write_bvh(path, source.motion, source.bvh_layout),
    ".csv": lambda path, source: write_table(path, source.motion),
}
BLENDER_READS = (".fbx", ".glb", ".gltf", ".vrm", ".blend")
READABLE = (*READERS, *BLENDER_READS)
BLENDER_WRITES = (".fbx", ".glb", ".gltf", ".blend")
WRITABLE = (*WRITERS, *BLENDER_WRITES)


def kind(path: Path) -> str:
    return path.suffix.lower()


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


def usual_output(path: Path) -> str:
    """The ending of a result, when none is asked for: the input's own if that can be written."""
    if kind(path) in WRITABLE:
        return path.suffix
    return ".glb" if kind(path) in BLENDER_READS else ".bvh"


def read(path: Path, corrections: Corrections | None = None) -> Source:
    with naming(path):
        return READERS[kind(path)](path, corrections or Corrections())


def write(path: Path, source: Source) -> None:
    WRITERS[kind(path)](path, source)


def read_reference(name: str) -> Source:
    check_readable(Path(name))
    return read(Path(name))
