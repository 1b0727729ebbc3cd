"""What in the world is beyond a body, and the warnings that say so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from ...anatomy import measurements
from ...clip.motion import Motion
from ...maths.vectors import Array, length
from ...notes import Note
from ..problem import Problem
from .path_warp import Foothold

# Chosen by eye. In leg lengths:
_HIGHEST_STEP = 0.72
_LONGEST_STEP = 1.35
_OFF_THE_MARK = 0.25  # from which a warning says so

_PARTS = {"step": "legs", "seat": "hips", "reach": "arms"}
_SIZE_MARGIN = 1.4  # on what a body is too small by, since a larger one stands and reaches otherwise


@dataclass(frozen=True)
class Shortfall:
    """Something in the world that is beyond the body."""

    kind: Literal["step", "seat", "reach", "mark"]
    what: str
    frame: int
    size: float  # how many times as large the body would have to be


def hard_steps(problem: Problem, footholds: Sequence[Foothold]) -> Iterator[Shortfall]:
    leg = measurements.leg_length(problem.motion)
    standing = problem.constraints.contacts.any(axis=(1, 2))
    for before, after in pairwise(footholds):
        if (
            before.side != after.side
            and before.is_fixed
            and after.is_fixed
            and standing[before.start : after.start].all()
        ):
            way = after.place - before.place
            size = max(abs(way[2]) / _HIGHEST_STEP, length(way[:2]) / _LONGEST_STEP) / leg
            yield Shortfall(
                "step",
                f"A step that is {abs(way[2]):.2f} m high and {length(way[:2]):.2f} m long",
                after.start,
                float(size),
            )


def missed_marks(shifts: Array, count: int, leg: float) -> Iterator[Shortfall]:
    """From the way by which each is missed, (first and last, 3)."""
    for shift, frame, verb in zip(shifts, (0, count - 1), ("starts", "ends"), strict=True):
        if length(shift) > _OFF_THE_MARK * leg:
            yield Shortfall("mark", f"{verb} {length(shift):.2f} m from its mark", frame, np.inf)


def with_a_size_that_works(shortfalls: Sequence[Shortfall], actor: float) -> list[Shortfall]:
    """Those that a larger body would not have. The actor, who is so many times as large, has none."""
    return [
        replace(own, size=min(1 + _SIZE_MARGIN * (own.size - 1), actor))
        for own in shortfalls
        if own.kind == "mark" or (own.size > 1 and actor > 1)
    ]


def warnings_of(shortfalls: Sequence[Shortfall], solved: Motion, result: Motion) -> list[Note]:
    """Of each kind of thing, the one that needs the largest body. `result` is the solved clip as a whole again."""
    notes = []
    for worst in {own.kind: own for own in sorted(shortfalls, key=lambda own: own.size)}.values():
        start = result.setup.calibration_frames / result.rate
        seconds = start + worst.frame / (len(solved) - 1) * (result.duration - start)
        height = result.skeleton.stature
        if worst.kind == "mark":
            text = f"The walk has no whole cycle to repeat, so the character {worst.what}. Use a longer walk or stride."
            notes.append(Note.warning(text))
            continue
        what = f"{worst.what} is beyond a body of {height:.2f} m"
        way_out = f"Make it {worst.size * height + 0.005:.2f} m tall, or set World to Scale."
        notes.append(Note.warning_at(what, seconds, result.frame_time, way_out, _PARTS[worst.kind]))
    return notes
