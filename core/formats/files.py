"""Reading and writing clips by file type, for the types that need no Blender."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..anatomy.recognition import Corrections
from ..errors import MotionError, UsageError
from .amc import read_amc
from .bvh_reader import read_bvh
from .bvh_writer import write_bvh
from .source import Source
from .table_reader import read_table
from .table_writer import write_table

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


def kind(path: Path) -> str:
    return path.suffix.lower()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of a refusal."""
    try:
        yield
    except MotionError as error:
        if str(error).startswith(f"{path.name}: "):
            raise
        raise type(error)(f"{path.name}: {error}") from None


def check_readable(path: Path) -> None:
    if not path.is_file():
        raise MotionError(
            f"{path.name}: There is no such file in {path.absolute().parent}. Check the name and the folder."
        )
    if kind(path) == ".asf":
        raise MotionError(f"{path.name}: This is a skeleton without motion. Open an AMC file that lies beside it.")
    if kind(path) not in READABLE:
        raise MotionError(f"{path.name}: This type of file cannot be read. Use {', '.join(READABLE)}.")


def check_writable(path: Path) -> None:
    if kind(path) not in (*WRITERS, *BLENDER_WRITES):
        raise UsageError(
            f"'{path.name}' is no type that can be written. End it in {', '.join([*WRITERS, *BLENDER_WRITES])}."
        )


def usual_output(path: Path) -> str:
    """The ending of a result, when none is asked for: the input's own if that can be written."""
    if kind(path) in (*WRITERS, *BLENDER_WRITES):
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
