"""The part of a clip that walks or runs somewhere. What comes before and after it goes along as it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...analysis import signals
from ...anatomy import measurements
from ...clip.motion import Motion
from ...contact.contact import FEET, Contact
from ...maths.filters import smooth
from ...maths.vectors import HORIZONTAL, Array, dot, length
from ..planning.footsteps import walking_bouts
from ..planning.seats import between_hips
from ..planning.walking import own_walk
from ..problem import Problem
from .course import direction_of, heading_of, left_of

_ROUTE_BLUR = 1.2  # beats, which take the sway of single steps out
_SHORTEST_BOUT = 0.3  # leg lengths
_SAME_WALK = np.radians(70)  # that the body may turn in a pause, or change the direction of its steps by
_STRAIGHT_ENOUGH = np.radians([35, 70, 140])  # ranges of the heading, tried in turn
_ENOUGH_STEPS = 3.0  # leg lengths
_ANOTHER_GAIT = 0.25  # leg lengths between two mean poses, or in a beat between two speeds
_WANDERING = 4.0  # leg lengths that are walked outside the longest walk
_CIRCLING = np.radians(400)  # of turns, to either side, within it
_LEADS_TO_A_SEAT = 3.0  # times its length, in choosing among walks


@dataclass(frozen=True, eq=False)
class Travel:
    motion: Motion
    first: int  # the frames from which and to which it walks
    last: int
    departs: int  # the frames that belong at the start and at the end of a path: standing, say, and seated
    arrives: int
    sits: bool = False

    @cached_property
    def hips(self) -> Array:
        """(frames, 3), at height zero."""
        return np.asarray(between_hips(self.motion) * HORIZONTAL)

    @cached_property
    def _walking(self) -> Array:
        """For each frame, the nearest at which it walks."""
        return np.clip(np.arange(len(self.motion)), self.first, self.last)

    @cached_property
    def route(self) -> Array:
        """(frames, 3): the hips' way without their sway. It stands still before and after the walking."""
        return np.asarray(
            smooth(self.hips, _ROUTE_BLUR * measurements.beat(self.motion), self.motion.rate)[self._walking]
        )

    @cached_property
    def facing(self) -> Array:
        return signals.heading(self.motion)

    @cached_property
    def heading(self) -> Array:
        """Of the travel, (frames,). It turns as the body does, which may go sideways or backwards."""
        return np.asarray(self.facing[self._walking] + _drift(self.route, self.facing))

    @cached_property
    def distance(self) -> Array:
        """Metres so far, (frames,)."""
        return np.append(0, np.cumsum(dot(np.diff(self.route, axis=0), direction_of(self.heading[1:]))))

    @cached_property
    def speed(self) -> float:
        """While it is well under way."""
        steps = np.diff(self.distance)[self.first : self.last]
        return float(np.median(steps[steps >= steps.mean() / 2]) * self.motion.rate)

    def local(self, points: Array, frames: Array | slice | int = slice(None)) -> tuple[Array, Array]:
        """How far points, (frames, 3), lie ahead of the route and to its left, (frames,) each."""
        offsets, heading = points - self.route[frames], self.heading[frames]
        return dot(offsets, direction_of(heading)), dot(offsets, left_of(heading))

    def on(self, motion: Motion, progress: Array) -> "Travel":
        """For a clip that is at these frames of this one, (frames,), which rise."""
        frames = np.interp([self.first, self.last, self.departs, self.arrives], progress, np.arange(len(progress)))
        first, last, departs, arrives = np.round(frames).astype(int).tolist()
        return Travel(motion, first, max(last, first + 1), departs, arrives, self.sits)


def _drift(route: Array, facing: Array) -> float:
    """Radians from the way that the body faces to the way that it goes."""
    steps, facing = np.diff(route, axis=0), facing[1:]
    ahead, left = (dot(steps, axis(facing)).sum() for axis in (direction_of, left_of))
    return float(heading_of(np.array([left, -ahead])))


def find_travel(problem: Problem) -> tuple[Travel, list[tuple[int, int]]] | None:
    """The longest walk, with its bouts between pauses. None if the clip goes nowhere."""
    motion = problem.motion
    walk, route = own_walk(problem)
    gone = np.append(0, np.cumsum(walk.covered))
    bouts = [(first, last) for first, last in walking_bouts(walk) if gone[last] - gone[first] > _SHORTEST_BOUT]
    held = [own for own in problem.contacts if not own.movable and own.part not in FEET]

    def goes_on(before: tuple[int, int], after: tuple[int, int]) -> bool:
        drifts = [_drift(route.points[a : b + 1], route.heading[a : b + 1]) for a, b in (before, after)]
        turns = np.angle(np.exp(1j * np.diff(drifts)))[0], route.heading[after[0]] - route.heading[before[1]]
        return bool(np.abs(turns).max() < _SAME_WALK) and not any(own.overlaps(before[1], after[0]) for own in held)

    walks: list[list[tuple[int, int]]] = []
    for bout in bouts:
        if not (walks and goes_on(walks[-1][-1], bout)):
            walks.append([])
        walks[-1].append(bout)
    if not walks:
        return None
    starts = [0, *(own[-1][1] for own in walks[:-1])]
    stops = [*(own[0][0] for own in walks[1:]), len(motion) - 1]

    def seat_after(index: int) -> Contact | None:
        return next(
            (own for own in held if own.part == "seat" and own.overlaps(walks[index][-1][1], stops[index])), None
        )

    def worth(index: int) -> float:
        return float(gone[walks[index][-1][1]] - gone[walks[index][0][0]]) * (
            _LEADS_TO_A_SEAT if seat_after(index) else 1
        )

    best = max(range(len(walks)), key=worth)
    seat = seat_after(best)
    arrives = (seat.start + seat.stop) // 2 if seat else stops[best]
    return Travel(motion, walks[best][0][0], walks[best][-1][1], starts[best], arrives, bool(seat)), walks[best]


def walked_elsewhere(travel: Travel) -> bool:
    """Whether the clip gets about before the travel or after it."""
    route = smooth(travel.hips, _ROUTE_BLUR * measurements.beat(travel.motion), travel.motion.rate)
    steps = length(np.diff(route, axis=0))
    outside = steps[: travel.departs].sum() + steps[travel.arrives :].sum()
    return bool(outside > _WANDERING * measurements.leg_length(travel.motion))


def excerpt_of_a_ramble(problem: Problem, travel: Travel) -> slice | None:
    """A long and typical straight walk of a take that only goes to and fro, as in a small studio, or None."""
    walk, route = own_walk(problem)
    turning = np.abs(np.diff(travel.heading[:: max(round(2 * walk.beat), 1)])).sum()
    if any(own.part == "seat" for own in problem.contacts) or not (walked_elsewhere(travel) or turning > _CIRCLING):
        return None
    gone, bouts, best = np.append(0, np.cumsum(walk.covered)), walking_bouts(walk), (0.0, 0, 0)
    gaits = np.column_stack([walk.poses[1:], walk.beat * walk.covered])
    usual_gait = gaits[np.concatenate([np.arange(*bout) for bout in bouts])].mean(axis=0)
    drift = np.unwrap(heading_of(np.gradient(route.points, axis=0)) - walk.heading)
    headings = np.column_stack([walk.heading, drift])
    for widest in _STRAIGHT_ENOUGH:
        for first, last in bouts:
            for start in range(first, last, max(round(walk.beat / 2), 1)):
                own = headings[start : last + 1] / [widest, _SAME_WALK]
                spread = (np.maximum.accumulate(own) - np.minimum.accumulate(own)).max(axis=1)
                end = start + max(int(np.searchsorted(spread, 1)) - 1, 1)
                # An actor may walk in as themselves, before the performance.
                unlike = length(gaits[start:end].mean(axis=0) - usual_gait) / _ANOTHER_GAIT
                worth = float(min(gone[end] - gone[start], 2 * _ENOUGH_STEPS) / (1 + unlike**4))
                best = max(best, (worth, start, end))
        if best[0] > _ENOUGH_STEPS:
            break
    return slice(best[1], best[2] + 1) if best[0] else None
