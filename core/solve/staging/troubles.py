"""What could not be staged as it was asked, and the warnings that say where and when."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...clip.motion import Motion
from ...maths.vectors import HORIZONTAL, Array, length
from ...notes import Note
from ..planning.seats import between_hips


@dataclass(frozen=True, eq=False)
class Trouble:
    what: str
    way_out: str
    place: Array | None = None  # (3,)
    frame: int | None = None  # or else it is the one at which the body is nearest


def warnings_of(troubles: Sequence[Trouble], clip: Motion, start: float) -> list[Note]:
    """`clip` is the staged performance, which begins so many seconds into the result."""
    notes = []
    for trouble in troubles:
        if trouble.place is None:
            notes.append(Note.warning(f"{trouble.what}. {trouble.way_out}"))
            continue
        frame = trouble.frame
        if frame is None:
            frame = int(np.argmin(length((between_hips(clip) - trouble.place) * HORIZONTAL)))
        seconds = start + frame / clip.rate
        x, y = np.round(trouble.place[:2], 1) + 0.0
        notes.append(
            Note.warning_at(f"{trouble.what} at x {x:g} m, y {y:g} m", seconds, clip.frame_time, trouble.way_out)
        )
    return notes
