"""The markers of a C3D file."""

import io
import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ...clip.timing import check_length
from ...errors import MotionError
from ...notes import Note
from ..fitting.cloud import Cloud
from ..text import MAX_NUMBER, read_bytes
from .common import check_count, frame_rate, unit_named

_KEY = 0x50  # the second byte of every C3D file
_LEAST_BYTES = 8  # of one point on one frame
_BLOCK = 512  # bytes
_FULL_COUNT = 65535
_NO_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_MARKERS")
_DAMAGE = (AssertionError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError, struct.error)


def _opened(data: bytes) -> Any:
    try:
        import c3d
    except ImportError:
        raise MotionError(
            "Reading C3D needs the package c3d. Install the add-on from its zip, or: pip install c3d."
        ) from None

    class Reader(c3d.Reader):  # type: ignore[misc]
        def _check_metadata(self) -> None:
            """Many labs' files state a rate twice, and round it differently. That is no reason to refuse them."""

        @property
        def analog_per_frame(self) -> int:
            """Rates such as 599.4 and 59.94006 do not quite divide."""
            return round(float(self.analog_rate) / float(self.point_rate))

        @property
        def last_frame(self) -> int:
            """The header counts in 16 bits. Where that is full and nothing else tells, the file's size does."""
            stated = int(super().last_frame)
            if stated != _FULL_COUNT:
                return stated
            words = 4 * int(self.point_used) + int(self.analog_used) * self.analog_per_frame
            held = (len(data) - _BLOCK * (int(self.header.data_block) - 1)) // (
                words * (4 if self.point_scale < 0 else 2)
            )
            return max(stated, int(self.first_frame) + held - 1)

    return Reader(io.BytesIO(data))


def _texts(reader: Any, name: str) -> list[str]:
    """A list of the POINT group. Beyond 255 entries it goes on under numbered names."""
    found: list[str] = []
    for ending in ("", *map(str, range(2, 257))):
        if (parameter := reader.get(f"POINT:{name}{ending}")) is None:
            break
        texts = parameter.string_array if len(parameter.dimensions) > 1 else [parameter.string_value]
        found += [str(text).strip(" \0") for text in np.ravel(texts)]
    return found


def _names(reader: Any, count: int) -> list[str]:
    """Old writers cut labels to four letters, so that several are alike. The descriptions then hold the names."""
    labels, descriptions = ([*_texts(reader, name), *[""] * count][:count] for name in ("LABELS", "DESCRIPTIONS"))
    if len(set(labels)) < count and all(descriptions) and len(set(descriptions)) == count:
        return descriptions
    return [label or f"Point{number}" for number, label in enumerate(labels, 1)]


def _computed(reader: Any, names: list[str]) -> set[str]:
    """What a model has added: angles and forces, and Plug-in Gait's four points for the axes of each bone."""
    found = {name for group in _NO_POSITIONS for name in _texts(reader, group)}
    known = set(names)
    found |= {name for name in names if name in (four := {name[:-1] + axis for axis in "OALP"}) and four <= known}
    return found | {name for name in names if "CentreOfMass" in name}


def _cloud(reader: Any, size: int, given_rate: float | None) -> Cloud:
    count = int(reader.point_used)
    check_count(count)
    stated = int(reader.last_frame) - int(reader.first_frame) + 1
    check_length(min(stated, size / (_LEAST_BYTES * count)), count)
    frames = [points[:, :4] for _, points, _ in reader.read_frames(analog_transform=False)]
    if not frames:
        raise MotionError("The file holds no frames. Export it again.")
    samples = np.array(frames, float)
    points = samples[..., :3]
    points[(samples[..., 3] < 0) | (points == 0).all(axis=2) | ~(np.abs(points) < MAX_NUMBER).all(axis=2)] = np.nan
    notes = []
    if len(frames) < stated - 1:  # many writers count one too many
        notes.append(Note.warning(f"The file is cut off: it states {stated} frames, and holds {len(frames)}."))
    rate = frame_rate(given_rate or float(reader.point_rate))
    names = _names(reader, count)
    unit = unit_named("".join(_texts(reader, "UNITS")))
    cloud = Cloud(tuple(names), points, np.arange(len(points)) / rate, rate, unit, notes=tuple(notes), usual_up="Z")
    computed = _computed(reader, names)
    return cloud.only([column for column, name in enumerate(names) if name not in computed])


def read_c3d(path: Path, given_rate: float | None) -> Cloud:
    data = read_bytes(path)
    if data[1:2] != bytes([_KEY]):
        raise MotionError("This is no C3D file. Export it again from the program that made it.")
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return _cloud(_opened(data), len(data), given_rate)
    except _DAMAGE:
        raise MotionError("The C3D file is damaged or cut off. Copy it again, or export it again.") from None
