"""The small text file in which a user says which landmark each marker is."""

import re
from pathlib import Path

from ...errors import MotionError
from ..text import excerpt, read_lines
from .names import Landmark, landmark

VERSION = 1
FOR_THE_FOLDER = "markers.map"
_SEPARATOR = re.compile(r"[=,;\t|]|:\s")
_COMMENT = re.compile(r"\s#\s.*")
_LEFT_OUT = ("-", "ignore", "none")

MarkerMap = dict[str, Landmark | None]  # by the marker's name in lower case. None leaves it out


def beside(take: Path) -> Path | None:
    """The take's own map, or else its folder's."""
    return next((path for path in (take.with_suffix(".map"), take.parent / FOR_THE_FOLDER) if path.is_file()), None)


def _cells(text: str) -> list[str]:
    text = _COMMENT.sub("", text)
    cells = _SEPARATOR.split(text) if _SEPARATOR.search(text) else text.split(maxsplit=1)
    return [bare for cell in cells if (bare := cell.strip().strip("\"'").strip())]


def _read(path: Path, markers: set[str]) -> MarkerMap:
    found: MarkerMap = {}
    for line, text in read_lines(path):
        marker, meaning, *_ = [*_cells(text), "", ""]
        marker = marker.lower()
        if marker == "version" and meaning not in (str(VERSION), f"{VERSION}.0"):
            raise MotionError(f"It has version {excerpt(meaning)}, which this Motion Style does not read. Update it.")
        # Titles, comments, and the markers of other takes.
        if marker not in markers or not meaning:
            continue
        meant = landmark(meaning)
        if meant is None and meaning.lower() not in _LEFT_OUT:
            raise MotionError(
                f"Line {line} has '{excerpt(meaning)}', which is no landmark. Write it as in 'left knee outer', "
                "or put - to leave the marker out."
            )
        if found.setdefault(marker, meant) != meant:
            raise MotionError(f"Line {line} names '{excerpt(marker)}' a second time. Delete one of the two.")
    return found


def read_map(path: Path, markers: set[str]) -> MarkerMap:
    """What it says of these markers, which are in lower case."""
    try:
        return _read(path, markers)
    except MotionError as error:
        raise MotionError(f"The marker map {path.name}: {error}") from None
