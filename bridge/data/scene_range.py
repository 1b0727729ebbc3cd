"""Having the scene's range follow a clip, until the artist sets another."""

import math

from . import current, key_timing, stored

_NEARLY_WHOLE = 0.01  # frames


def whole_frames(first: float, last: float) -> tuple[int, int]:
    """The frames that hold keys from `first` to `last`."""
    return math.floor(first + _NEARLY_WHOLE), math.ceil(last - _NEARLY_WHOLE)


def _range() -> str:
    return f"{current.scene().frame_start} {current.scene().frame_end}"


def fit(first: float, last: float) -> None:
    key_timing.set_range(current.scene(), *whole_frames(first, last))
    if not current.scene().library:
        stored.put(current.scene(), "fitted_range", _range())


def follows() -> bool:
    return bool(stored.get(current.scene(), "fitted_range") == _range())


def let_go() -> None:
    stored.put(current.scene(), "fitted_range", None)
