"""A line over the ground, by the distance along it. Headings are radians about Z from facing -Y."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...maths.filters import envelope, runs, smooth
from ...maths.vectors import HORIZONTAL, Array, angle_between, cross, length, ramp

_SPACING = 0.025  # metres between points
_MOST_POINTS = 40_000
_MOST_ROUNDS = 80
_HAIRPIN = np.radians(115)
_TURNING_COST = 0.6  # of a radian, in radii
_TIGHTER = np.array([1, 0.7, 0.45])  # shares of the comfortable radius that a turn may have
_TIGHTNESS_COST = 1.5  # radii


def direction_of(heading: Array | float) -> Array:
    """(..., 3)."""
    return np.stack([np.sin(heading), -np.cos(heading), np.zeros(np.shape(heading))], axis=-1)


def left_of(heading: Array | float) -> Array:
    return direction_of(heading + np.pi / 2)


def heading_of(direction: Array) -> Array:
    return np.asarray(np.arctan2(direction[..., 0], -direction[..., 1]))


@dataclass(frozen=True, eq=False)
class Course:
    """Beyond either end it goes straight on."""

    points: Array  # (points, 3): evenly spaced, at height zero
    spacing: float

    @staticmethod
    def through(points: Array) -> "Course":
        gone = np.append(0, np.cumsum(length(np.diff(points * HORIZONTAL, axis=0)) + 1e-12))
        even, spacing = np.linspace(0, gone[-1], int(np.clip(gone[-1] / _SPACING, 8, _MOST_POINTS)), retstep=True)
        level = np.column_stack([np.interp(even, gone, column) for column in (points * HORIZONTAL).T])
        return Course(level, float(spacing))

    @property
    def length(self) -> float:
        return self.spacing * (len(self.points) - 1)

    @cached_property
    def distances(self) -> Array:
        return np.arange(len(self.points)) * self.spacing

    @cached_property
    def headings(self) -> Array:
        return np.unwrap(heading_of(np.gradient(self.points, axis=0)))

    @cached_property
    def curvatures(self) -> Array:
        """Radians to the left in a metre, (points,)."""
        return np.asarray(np.gradient(self.headings) / self.spacing)

    def heading(self, distance: Array | float) -> Array:
        return np.asarray(np.interp(distance, self.distances, self.headings))

    def at(self, distance: Array | float) -> Array:
        """(..., 3)."""
        within = np.clip(distance, 0, self.length)
        on_line = np.stack([np.interp(within, self.distances, column) for column in self.points.T], axis=-1)
        return np.asarray(on_line + np.asarray(distance - within)[..., None] * direction_of(self.heading(within)))

    def between(self, start: float, end: float) -> "Course":
        return Course.through(self.at(np.linspace(start, end, max(round((end - start) / self.spacing), 8))))

    def smoothed(self, metres: float) -> "Course":
        """Its ends stay."""
        return Course.through(smooth(self.points, min(metres, self.length / 4), 1 / self.spacing))

    def with_ends_moved(self, at_start: Array, at_end: Array, within: float) -> "Course":
        """By level ways, (3,), that ease out within so many metres. The headings at the ends stay."""
        reach = min(within, self.length)
        early, late = 1 - ramp(self.distances, 0, reach), ramp(self.distances, self.length - reach, self.length)
        return Course.through(self.points + np.outer(early, at_start) + np.outer(late, at_end))

    def with_hairpins_opened(self, radius: float) -> "Course":
        """Each goes round a circle that touches its tip. Cutting the corner would leave nothing of it."""
        reach = 2 * radius
        coming, going = (way * (self.at(self.distances + way * reach) - self.points) for way in (-1, 1))
        turns = angle_between(coming, going)
        sharpness = turns + (length(coming) + length(going)) / reach  # both are longest from the tip
        parts, done = [], 0.0
        for start, stop in runs(turns > _HAIRPIN):
            tip = start + int(np.argmax(sharpness[start:stop]))
            side = 1 if cross(coming[tip], going[tip])[2] > -1e-6 else -1
            headings = heading_of(coming[tip]) + side * np.linspace(0, turns[tip], 41)
            around = -side * radius * left_of(headings)
            parts += [self.points[(self.distances >= done) & (self.distances <= self.distances[tip] - 2 * reach)]]
            parts += [self.points[tip] + around - around[20]]
            done = self.distances[tip] + 2 * reach
        if not parts:
            return self
        return Course.through(
            np.vstack([self.points[:1], *parts, self.points[self.distances > done], self.points[-1:]])
        )

    def rounded(self, radius: float) -> "Course":
        """With the turns that are tighter than this cut, as far as that can be done."""
        course = self
        for _ in range(_MOST_ROUNDS):
            too_tight = np.abs(course.curvatures) * radius > 1
            if not too_tight.any() or course.length < radius:
                break
            weights = envelope(too_tight.astype(float), radius, 1 / course.spacing)[:, None]
            softer = smooth(course.points, radius / 3, 1 / course.spacing)
            course = Course.through(course.points + weights * (softer - course.points))
        return course


def _as_complex(vectors: Array) -> Array:
    return np.asarray(vectors[..., 0] + 1j * vectors[..., 1])


def shortest_way(
    starts: Array, start_headings: Array, ends: Array, end_headings: Array, radius: float, start_costs: Array
) -> tuple[int, Array]:
    """A turn, a straight line and a turn (Dubins 1957), from the best of some starts to the best of some ends.

    Points are (n, 3), and the costs are in metres, (starts,). Returns the start's index and the way's points.
    """
    first, last, size, out, back = np.meshgrid(
        np.arange(len(starts)), np.arange(len(ends)), radius * _TIGHTER, [1, -1], [1, -1], indexing="ij"
    )
    leaving, arriving = _as_complex(direction_of(start_headings))[first], _as_complex(direction_of(end_headings))[last]
    first_centre = _as_complex(starts)[first] + 1j * out * size * leaving
    last_centre = _as_complex(ends)[last] + 1j * back * size * arriving
    apart, across = last_centre - first_centre, (back - out) * size
    squared = np.abs(apart) ** 2 - across**2
    straight = np.sqrt(np.maximum(squared, 1e-12))
    along = np.exp(1j * np.angle(apart / (straight + 1j * across)))
    # A turn of nothing must not round to a whole circle.
    first_turn, last_turn = (
        (side * np.angle(turn) + 1e-6) % (2 * np.pi)
        for side, turn in ((out, along / leaving), (back, arriving / along))
    )
    costs = straight + (first_turn + last_turn) * (size + _TURNING_COST * radius) + start_costs[first]
    costs += _TIGHTNESS_COST * (radius - size) * np.minimum(first_turn + last_turn, 1)
    best = np.unravel_index(np.argmin(np.where(squared >= 0, costs, np.inf)), costs.shape)

    def arc(centre: Array, side: Array, direction: Array, turn: Array) -> Array:
        turned = direction[best] * np.exp(1j * side[best] * np.linspace(0, turn[best], 60))
        return np.asarray(centre[best] - 1j * side[best] * size[best] * turned)

    way = np.concatenate([arc(first_centre, out, leaving, first_turn), arc(last_centre, back, along, last_turn)])
    return int(first[best]), np.column_stack([way.real, way.imag, np.zeros(len(way))])
