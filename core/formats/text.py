"""Text as people save it: any common encoding, line ending and way of writing numbers."""

import codecs
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..errors import MotionError
from ..maths.vectors import Array

MAX_BYTES = 1024**3
MAX_JOINTS = 5000
MAX_DEPTH = 250
MAX_NUMBER = 1e15

Line = tuple[int, str]  # counted from 1


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise MotionError("There is no such file. Check the name and the folder.")
        if path.stat().st_size > MAX_BYTES:
            raise MotionError(f"The file is over the limit of {MAX_BYTES // 1024**3} GB. Split the take.")
        data = path.read_bytes()
    except OSError as error:
        raise MotionError(f"The file cannot be read ({error.strerror}). Check its permissions.") from None
    text = _decode(data).rstrip("\0\x1a")
    if "\0" in text:
        raise MotionError("The file is not text. Export it again from the program that made it.")
    if not text.strip():
        raise MotionError("The file is empty. Export it again from the program that made it.")
    return text


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    opening = data[:200]
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if opening[start::2].count(0) > len(opening) / 3:
            return data.decode(encoding, "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def read_lines(path: Path) -> list[Line]:
    """The lines that are not blank, with their numbers."""
    lines = read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [(number, line) for number, line in enumerate(lines, 1) if line and not line.isspace()]


def excerpt(word: str) -> str:
    return word if len(word) <= 30 else word[:30] + "..."


def plain_numbers(text: str) -> str:
    """Decimal commas and typographic minus signs made plain, in text whose commas separate nothing."""
    return text.replace(",", ".").replace("\u2212", "-")


def number(word: str, line: int) -> float:
    try:
        value = np.nan if "_" in word else float(plain_numbers(word))
    except ValueError:
        value = np.nan
    if not abs(value) < MAX_NUMBER:
        raise MotionError(f"Line {line} has '{excerpt(word)}' where a number belongs. Mend that line, or export again.")
    return value


def number_rows(lines: Sequence[Line], width: int) -> Array:
    """Lines of `width` numbers between spaces, as (lines, width)."""
    try:
        if not all(text for _, text in lines):
            raise ValueError
        rows = np.loadtxt((plain_numbers(text) for _, text in lines), ndmin=2, comments=None)
        if rows.shape == (len(lines), width) and (np.abs(rows) < MAX_NUMBER).all():
            return rows
    except ValueError:
        pass
    # Slowly, to name the line at fault.
    checked = []
    for line, text in lines:
        values = [number(word, line) for word in text.split()]
        if len(values) != width:
            cut_off = line == lines[-1][0] and len(values) < width
            advice = "The file is cut off: copy it again, or delete that line." if cut_off else "Mend or delete it."
            raise MotionError(f"Line {line} has {len(values)} numbers where a frame has {width}. {advice}")
        checked.append(values)
    return np.array(checked)


def check_hierarchy(joints: int, depth: int, line: int) -> None:
    if joints > MAX_JOINTS:
        raise MotionError(f"Line {line} passes the limit of {MAX_JOINTS} joints. Export one character at a time.")
    if depth > MAX_DEPTH:
        raise MotionError(f"Line {line} passes the limit of {MAX_DEPTH} nested joints. Check the file's hierarchy.")


def _move_in(written: Path, target: Path) -> None:
    try:
        os.replace(written, target)
    except OSError:  # from another disk: only a rename is atomic
        shutil.copyfile(written, partial := target.with_name(f".{target.name[:200]}.part"))
        try:
            os.replace(partial, target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write to. Each file that is written there or beside it arrives whole, or not at all."""
    try:
        with TemporaryDirectory(prefix="motion-style-") as folder:
            yield Path(folder, path.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            # The named file comes last, so that where it exists its companions do.
            for written in sorted(Path(folder).iterdir(), key=lambda file: file.name == path.name):
                _move_in(written, path.parent / written.name)
    except OSError as error:
        raise MotionError(f"{path} cannot be written ({error.strerror}). Choose another place.") from None
