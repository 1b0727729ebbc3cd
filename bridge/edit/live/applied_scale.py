"""Apply Scale changes the unit of the bones' location keys, and leaves the keys. The artist or a replay fits them."""

import numpy as np

from ....core.maths.vectors import Array
from ....core.notes import Note
from ...data import keys, paths
from ...data.tracks import Address
from ...history.history import History
from ...history.last_result import LastResult

_SAME_SIZE = 1e-3  # relative
_MOST_KEYS = 0.5
_AT_REST = 1e-5  # in the bones' unit


def _locations(history: History) -> dict[Address, Array]:
    """The values of the keys that are still in the old unit, as far as the record knows."""
    if abs(history.record.unfitted - 1) < _SAME_SIZE:
        return {}
    found = history.track.by_address().items()
    return {own: keys.coordinates(c)[:, 1] for own, c in found if paths.is_bone_location(own[0]) and c.keyframe_points}


def baseline(history: History, last: LastResult, touched: set[Address]) -> tuple[LastResult, set[Address]]:
    """What hand edits are told from, and on which curves. Once the artist has fitted any, all count as they show."""
    now = {address: values for address, values in _locations(history).items() if address in last.keys}
    if all(np.isin(values, last.keys[address]["co"][:, 1]).mean() > _MOST_KEYS for address, values in now.items()):
        return last, touched
    grown = last.grown(history.record.unfitted)
    history.update(unfitted=1.0)
    return grown, touched | now.keys()


def notes(history: History) -> list[Note]:
    """For keys that are about to be made again from the original."""
    if not any(np.abs(values).max() > _AT_REST for values in _locations(history).values()):
        return []
    return [Note.warning("An applied scale had left the bones' location keys in their old unit. They fit again now.")]
