"""The rise and fall of the ground along a course, and the steps that it asks for."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...maths.filters import smooth
from ...maths.vectors import Array
from ...world.mesh import TriangleMesh
from .course import Course

_HIGHEST_STAIR = 0.3  # metres, and for a giant this share of a leg:
_HIGHEST_STAIR_IN_LEGS = 0.38
_DEEPEST_DROP = 2.2  # times the highest stair. Anything deeper is a hole
_LOWEST_RISER = 0.06  # leg lengths
_LONGEST_GOING = 1.25  # steps. A longer tread is a landing
_NARROWEST_TREAD = 0.5  # foot lengths. The foot goes over a narrower one
_AT_A_KERB = 0.7  # of a step
_LUNGE_COST = 2.5  # of steps that are too long, against steps too short by as much


def highest_stair(leg: float) -> float:
    return max(_HIGHEST_STAIR, _HIGHEST_STAIR_IN_LEGS * leg)


def ground_along(mesh: TriangleMesh, points: Array, start: float, most_rise: Array) -> Array:
    """The height of the ground under a walker who passes these points, (points, 3), and NaN over a hole, (points,).

    It starts on what lies nearest under the height `start`, or else on the lowest that is above. So it goes under a
    bridge or a table, and up the stairs that stand on a floor. `most_rise` is what it can step up at each, (points,).
    """
    rows, heights = mesh.surfaces(points)
    order = np.lexsort((heights, rows))
    stacks = np.split(heights[order], np.searchsorted(rows[order], np.arange(1, len(points))))
    found, level, deepest = np.full(len(points), np.nan), None, _DEEPEST_DROP * most_rise.max()
    for index, (stack, rise) in enumerate(zip(stacks, most_rise.tolist(), strict=True)):
        below = [height for height in stack.tolist() if height <= (start if level is None else level) + rise]
        if level is None and len(stack):
            found[index] = level = below[-1] if below else stack[0]
        elif level is not None and below and below[-1] > level - deepest:
            found[index] = level = below[-1]
    return found


@dataclass(frozen=True, eq=False)
class Steps:
    """How the distance that a walk covers on a level floor goes into the distance along a course."""

    level: Array  # (points,): metres of the walk's own, rising
    along: Array  # (points,)
    flights: tuple[Array, ...] = ()  # for each, where along the course the middles of the feet belong

    @staticmethod
    def on_the_level(course: Course) -> "Steps":
        return Steps(course.distances, course.distances)

    @staticmethod
    def over(course: Course, heights: Array, step: float, foot: float, leg: float) -> "Steps":
        """Shorter on a slope, and one for each tread. `step` and `foot` are their lengths, and heights (points,)."""
        rises = np.nan_to_num(np.diff(heights))
        is_riser = np.abs(rises) > max(_LOWEST_RISER * leg, 1.5 * course.spacing)
        slopes = smooth(np.where(is_riser, 0, rises) / course.spacing, step, 1 / course.spacing, mirrored=True)
        gained = course.spacing * (1 + slopes**2)
        flights = _flights(course.distances[1:][is_riser] - course.spacing / 2, step, foot)
        for start, end in (pair for flight in flights for pair in pairwise(flight)):
            gained[(course.distances[1:] > start) & (course.distances[1:] <= end)] = (
                course.spacing * step / (end - start)
            )
        return Steps(np.append(0, np.cumsum(gained)), course.distances, flights)

    def fitted(self, covered: float, footholds: Array, step: float, stride: float) -> tuple["Steps", float]:
        """For a walk that covers so many metres, with the middles of its feet at these, (footholds,), which rise.

        Also returns the worst strain: the logarithm of how far steps are from `stride` times their length, `step`.
        """

        def strain(own: Array, wanted: Array) -> Array:
            stretch = np.log(np.maximum(wanted / stride + step / 4, 1e-9) / np.maximum(own + step / 4, 1e-9))
            return np.asarray(np.maximum(_LUNGE_COST * stretch, -stretch))

        own, wanted, free = [0.0], [0.0], 0
        for flight in self.flights:
            treads = np.interp(flight, self.along, self.level, left=np.nan, right=np.nan)
            treads = treads[(treads > wanted[-1]) & (treads < self.level[-1])]
            firsts = np.arange(free, len(footholds))
            if not (len(treads) and len(firsts)):
                continue
            lasts = np.minimum(firsts + len(treads), len(footholds)) - 1
            before = strain(footholds[firsts] - own[-1], treads[0] - wanted[-1])
            after = strain(covered - footholds[lasts], self.level[-1] - treads[lasts - firsts])
            first = int(firsts[np.argmin(before**2 + after**2)])
            for foothold, tread in zip(footholds[first:], treads, strict=False):
                if own[-1] < foothold < covered:
                    own.append(foothold)
                    wanted.append(tread)
            free = first + len(treads)
        own, wanted = [*own, covered], [*wanted, self.level[-1]]
        level = np.linspace(0, covered, len(self.level))
        along = np.interp(np.interp(level, own, wanted), self.level, self.along)
        return Steps(level, along), float(strain(np.diff(own), np.diff(wanted))[[0, -1]].max())

    def smoothed(self, metres: float) -> "Steps":
        return Steps(self.level, smooth(self.along, min(metres, self.level[-1] / 4), 1 / self.level[1]))

    def __call__(self, level: Array) -> Array:
        beyond = level - np.clip(level, 0, self.level[-1])
        return np.asarray(np.interp(level, self.level, self.along) + beyond)


def _flights(risers: Array, step: float, foot: float) -> tuple[Array, ...]:
    """From the risers' distances along the course, (risers,)."""
    kept: list[float] = []
    for riser in risers:
        if not kept or riser - kept[-1] > _NARROWEST_TREAD * foot:
            kept.append(riser)
    found = []
    for own in np.split(np.array(kept), 1 + np.flatnonzero(np.diff(kept) > _LONGEST_GOING * step)) if kept else ():
        half = max(np.median(np.diff(own)) if len(own) > 1 else _AT_A_KERB * step, 1.15 * foot) / 2
        found.append(np.concatenate([[own[0] - half], (own[1:] + own[:-1]) / 2, [own[-1] + half]]))
    return tuple(found)
