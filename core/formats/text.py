"""Text as people save it: any common encoding, line ending and way of writing numbers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from charset_normalizer import CharsetMatch, from_bytes

from .. import capacity
from ..errors import MotionError
from ..maths.vectors import Array
from ..notes import Note

MAX_BYTES = 1024**3
MAX_JOINTS = 5000
MAX_DEPTH = 250
MAX_NUMBER = 1e15
_MEMORY_FOR_A_BYTE = 7  # bytes, at the peak of reading a BVH file
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252"]
_CODE_PAGES = ["cp1252", "cp1251", "cp932"]
_LONGEST_EXCERPT = 30  # characters

Line = tuple[int, str]  # counted from 1


def check_file(path: Path) -> None:
    """Refuse what is no file, or cannot be opened."""
    try:
        if not path.is_file():
            raise MotionError(f"There is no such file in {path.absolute().parent}. Check the name and the folder.")
        path.open("rb").close()
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> MotionError:
    return MotionError(f"The file cannot be read ({error.strerror}). Check its name and its permissions.")


def read_bytes(path: Path) -> bytes:
    check_file(path)
    most = min(MAX_BYTES, capacity.usable_bytes() / _MEMORY_FOR_A_BYTE)
    try:
        if path.stat().st_size > most:
            raise MotionError(f"The file is over the limit of {most / 1024**2:,.0f} MB. Split the take.")
        return path.read_bytes()
    except OSError as error:
        raise _unreadable(error) from None


def _decoded(path: Path, encodings: list[str], weighed: int) -> CharsetMatch | None:
    # Tables of numbers and symbols are no prose. So no reading is ruled out as a mess, and only the opening is weighed.
    return from_bytes(
        read_bytes(path), cp_isolation=encodings, threshold=10, steps=1, chunk_size=weighed, preemptive_behaviour=False
    ).best()


def _checked(found: CharsetMatch | None) -> str:
    text = "" if found is None else str(found).rstrip("\0\x1a")
    if found is None or "\0" in text:
        raise MotionError("The file is not text in a known encoding. Export it again, or save it as UTF-8.")
    if not text or text.isspace():
        raise MotionError("The file is empty. Export it again from the program that made it.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """With every line end as a line feed."""
    return _checked(_decoded(path, _ENCODINGS, weighed=64))


def _lines(text: str) -> list[Line]:
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line and not line.isspace()]


def read_lines(path: Path) -> list[Line]:
    """The lines that are not blank, with their numbers."""
    return _lines(read_text(path))


def read_lines_with_names(path: Path) -> tuple[list[Line], list[Note]]:
    """For a file that opens with a skeleton, which is text enough to tell one code page from another."""
    found = _decoded(path, _ENCODINGS, weighed=64)
    if found is None or found.encoding in _CODE_PAGES:
        found = _decoded(path, _CODE_PAGES, weighed=8192) or found
    name = found.encoding if found else ""
    guess = Note.assumed(f"The file was read as {name}. If names look wrong, save it as UTF-8.")
    return _lines(_checked(found)), [guess] * (name in _CODE_PAGES)


def excerpt(word: str) -> str:
    return word if len(word) <= _LONGEST_EXCERPT else word[:_LONGEST_EXCERPT] + "..."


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


def wrong_width(line: int, count: int, what: str, width: int, is_last: bool) -> MotionError:
    cut_off = is_last and count < width
    advice = "The file is cut off: copy it again, or delete that line." if cut_off else "Mend or delete it."
    return MotionError(f"Line {line} has {count} {what} where a frame has {width}. {advice}")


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
            raise wrong_width(line, len(values), "numbers", width, is_last=line == lines[-1][0])
        checked.append(values)
    return np.array(checked)


def check_hierarchy(joints: int, depth: int, line: int) -> None:
    if joints > MAX_JOINTS:
        raise MotionError(f"Line {line} passes the limit of {MAX_JOINTS} joints. Export one character at a time.")
    if depth > MAX_DEPTH:
        raise MotionError(f"Line {line} passes the limit of {MAX_DEPTH} nested joints. Check the file's hierarchy.")
