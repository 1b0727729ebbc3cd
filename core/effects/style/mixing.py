"""Weighted sums of signals."""

from collections.abc import Sequence

from ...analysis.signals import Signals
from ...maths import quat
from ...maths.vectors import length
from ...notes import Note

KEEP_TIMING_TIP = "Keep this clip's own timing and path, and change only its poses"
_CANCELLING = 0.3  # the length of a sum of unit quaternions


def weighted(own: Signals, others: Sequence[Signals], weights: Sequence[float]) -> tuple[Signals, list[Note]]:
    """The normalised linear blend in which `own` takes what is left of 1, and a note if it breaks down."""
    rotations = own.rotations
    translations = own.translations
    travel = own.travel
    for other, weight in zip(others, weights, strict=True):
        rotations = rotations + weight * (other.rotations - own.rotations)
        translations = translations + weight * (other.translations - own.translations)
        travel = travel + weight * (other.travel - own.travel)
    notes = []
    if length(rotations).min() < _CANCELLING:
        warning = "Some rotations nearly cancel at these weights and may flip. Bring the weights closer to 0 to 1."
        notes.append(Note.warning(warning))
    return Signals(quat.normalized(rotations), translations, travel), notes
