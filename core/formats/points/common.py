"""What the readers of points check alike."""

from ...anatomy.units import UNITS
from ...errors import MotionError
from ..text import MAX_JOINTS

_OTHER_NAMES = {"in": "inch", "inche": "inch", "meter": "m", "centimeter": "cm", "millimeter": "mm"}
_RATES = (1, 10_000)  # frames a second


def check_count(points: int) -> None:
    if not points:
        raise MotionError("The file holds no points. Export it with its markers.")
    if points > MAX_JOINTS:
        raise MotionError(f"The file passes the limit of {MAX_JOINTS} points. Export one person at a time.")


def frame_rate(stated: float) -> float:
    if not _RATES[0] <= stated <= _RATES[1]:
        raise MotionError(f"The file states a rate of {stated:g} frames a second. Give the right one as its rate.")
    return round(stated, 3)


def unit_named(word: str) -> float | None:
    """Metres in one of it."""
    name = word.strip().lower().removesuffix("s").replace("metre", "meter")
    return UNITS.get(_OTHER_NAMES.get(name, name))
