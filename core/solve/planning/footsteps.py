"""The footstep planner: repeating or dropping whole step cycles, so that another stride covers the same path.

What is left over is spread over the steps. Starts, stops and turns on the spot are played as they are.
Distances are in the original's leg lengths, and times in frames.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...maths.filters import runs
from ...maths.vectors import Array, length

# Chosen with CMU's walks, jogs and turns of subject 16 in view.
_SLOWEST_WALK = 0.07  # leg lengths in a beat
_TIGHTEST_TURN = 0.45  # the radius under which it is a turn on the spot
_SHORTEST_STRIDE = 0.25
_SHORTEST_SWING = 0.4  # beats
_TRIED_EVERY = 0.2  # beats
_WIDEST_GAP = 1.0  # between the poses at the two ends of a cycle
_TURNING_COST = 0.4  # of a radian within a cycle, against that gap
_DRIFT_COST = 0.1  # of lying one cycle from where a cycle is due
_OFF_PACE_COST = 2.0  # of the logarithm of its speed against the usual
_AROUND_A_CYCLE = 2.5  # cycles
_A_TURN = np.radians(25)  # in one cycle
_LUNGE_COST = 1.3  # of steps that are too long, against steps too short by as much
_UNSEEN_STRETCH = 0.04
_UNDER_WAY = 0.6  # share of the usual speed, at which a clip is cut off in mid-walk


@dataclass(frozen=True, eq=False)
class Walk:
    """What the planner knows of a clip. Arrays are (frames, ...), and distances are from each frame to the next."""

    covered: Array  # by its own steps
    wanted: Array  # in the world that is to be kept
    heading: Array  # radians
    poses: Array  # (frames, features): alike wherever the body is at the same point of its step cycle
    standing: Array  # (frames, 2)
    is_free: Array  # it is on its feet, does not jump, and touches nothing but an open floor
    beat: float
    loops: bool
    is_straightened: bool = False  # its own turns will be taken out, so their short steps should not be repeated


@dataclass(frozen=True, eq=False)
class StepPlan:
    """For each frame of the result."""

    frames: Array  # the clip's frame whose pose it shows. It jumps at each cycle that is repeated or dropped
    progress: Array  # the clip's frame, whole or not, whose place on the path it is at. It never goes back

    @property
    def has_cuts(self) -> bool:
        return bool(self.frames[0] or (np.diff(self.frames) != 1).any() or self.frames[-1] != self.progress[-1])


class _Cycles(NamedTuple):
    """Stretches whose last pose is their first again. Each is (cycles,)."""

    starts: Array
    stops: Array
    costs: Array
    distances: Array

    def where(self, chosen: Array) -> "_Cycles":
        return _Cycles(*(values[chosen] for values in self))


def _landings(walk: Walk) -> Array:
    """How many steps each foot has made so far, (frames, 2)."""
    landed = np.zeros(walk.standing.shape, int)
    for side, down in enumerate(walk.standing.T):
        for start, stop in runs(~down):
            if stop < len(down) and (start == 0 or stop - start > _SHORTEST_SWING * walk.beat):
                landed[stop, side] = 1
    return np.cumsum(landed, axis=0)


def _find_cycles(walk: Walk, landings: Array, first: int, last: int) -> _Cycles:
    """From each of many frames, the later one that is most like it after one step of each foot."""
    distance = np.append(0, np.cumsum(walk.covered))
    is_down = walk.standing.any(axis=1)
    found = []
    for start in range(first, last, max(round(_TRIED_EVERY * walk.beat), 1)):
        bounds = [np.searchsorted(own, own[start] + np.array([1, 2])) for own in landings.T]
        stops = np.arange(max(low for low, _ in bounds), min(last, *(high for _, high in bounds)))
        stops = stops[is_down[stops]]
        if is_down[start] and len(stops):
            gaps = length(walk.poses[stops] - walk.poses[start])
            stop = stops[np.argmin(gaps)]
            if gaps.min() < _WIDEST_GAP and distance[stop] - distance[start] > _SHORTEST_STRIDE:
                turning = _TURNING_COST * abs(walk.heading[stop] - walk.heading[start])
                found.append((start, stop, gaps.min() + turning, distance[stop] - distance[start]))
    starts, stops, costs, distances = np.reshape(found, (-1, 4)).T
    return _Cycles(starts.astype(int), stops.astype(int), costs, distances)


def _off_pace(cycles: _Cycles) -> Array:
    """How much slower each is than the brisk ones around it, as a logarithm, (cycles,)."""
    frames = cycles.stops - cycles.starts
    speeds, reach = cycles.distances / frames, _AROUND_A_CYCLE * np.median(frames)
    around = zip(*(np.searchsorted(cycles.starts, cycles.starts + way * reach) for way in (-1, 1)), strict=True)
    return np.asarray(np.abs(np.log([np.percentile(speeds[first:stop], 70) for first, stop in around] / speeds)))


def _choose(cycles: _Cycles, count: int, due: Array, repeats: bool) -> _Cycles:
    """So many good ones, in order, evenly spread. `due` is how many cycles are missing by each frame, (frames,)."""
    at = due[(cycles.starts + cycles.stops) // 2]
    per_cycle = np.median(due[cycles.stops] - due[cycles.starts]) + 1e-9
    is_left = np.ones(len(at), bool)
    chosen = []
    for number in range(count):
        drift = np.abs(at - (number + 0.5) / count * due[-1]) / per_cycle
        if is_left.any():
            chosen.append(best := int(np.argmin(np.where(is_left, cycles.costs + _DRIFT_COST * drift, np.inf))))
            room = (cycles.stops[best] - cycles.starts[best]) // 4
            if not repeats:  # a cycle can be dropped only once
                is_left &= (cycles.starts > cycles.stops[best] + room) | (cycles.stops < cycles.starts[best] - room)
    return cycles.where(np.array(sorted(chosen, key=lambda index: cycles.stops[index]), int))


def _sequence(first: int, last: int, chosen: _Cycles, repeats: bool) -> Array:
    """The frames from the first to the last, with these cycles played twice or left out."""
    leaves, enters = (chosen.stops, chosen.starts) if repeats else (chosen.starts, chosen.stops)
    return np.concatenate([np.arange(*span) for span in zip([first, *enters], [*leaves, last + 1], strict=True)])


class _Bout:
    """One stretch of walking, from its first frame to its last."""

    def __init__(self, walk: Walk, first: int, last: int) -> None:
        self.walk, self.first, self.last = walk, first, last
        self.wanted = walk.wanted[first:last].sum()
        # Only where the stride was changed do steps take up what is left over.
        self.changed = np.zeros(len(walk.covered))
        self.changed[first:last] = np.abs(walk.wanted - walk.covered)[first:last] + 1e-9
        self.usual_change = float(np.percentile((self.changed / (walk.covered + 1e-9))[first:last], 75))

    def left_over(self, frames: Array) -> float:
        return float(self.wanted - self.walk.covered[frames[:-1]].sum())

    def stretch(self, frames: Array) -> float:
        """The share by which the changed steps would have to grow."""
        return float(self.left_over(frames) * self.usual_change / self.changed[frames[:-1]].sum())

    def strain(self, frames: Array) -> float:
        logarithm = np.log(max(1 + self.stretch(frames), 1e-3))
        return float(max(_LUNGE_COST * logarithm, -logarithm))

    def is_cut_off_at(self, end: int) -> bool:
        """Whether the clip itself starts, for 0, or ends, for -1, in the middle of these changed steps."""
        walk, frame = self.walk, (self.first, self.last - 1)[end]
        is_clips_end = frame == (0, len(walk.covered) - 1)[end] and not walk.loops
        is_under_way = walk.wanted[frame] > _UNDER_WAY * np.median(walk.wanted[self.first : self.last])
        return bool(is_clips_end and is_under_way and self.changed[frame] > self.usual_change / 2 * walk.covered[frame])

    def trimmed(self, frames: Array, end: int) -> Array:
        """Without as many frames at that end as it walks too far."""
        way = 1 if end else -1
        distance = np.append(0, np.cumsum(self.walk.covered[frames[:-1]][::way]))
        return np.asarray(frames[::way][: max(int(np.argmin(np.abs(distance - self.wanted))), 1) + 1][::way])

    def frames(self, landings: Array) -> Array:
        plain = np.arange(self.first, self.last + 1)
        if abs(self.stretch(plain)) < _UNSEEN_STRETCH:
            return plain
        cycles = _find_cycles(self.walk, landings, self.first, self.last)
        due = np.append(0, np.cumsum(self.changed))
        cycles = cycles.where(due[cycles.stops] - due[cycles.starts] > self.usual_change / 2 * cycles.distances)
        if not len(cycles.starts):
            return plain
        repeats = self.left_over(plain) > 0
        likely = int(abs(self.left_over(plain)) / np.median(cycles.distances))
        counts = range(max(likely - 1 - likely // 10, 0), likely + 3 + likely // 10)
        if self.walk.is_straightened and repeats:
            cycles = cycles._replace(costs=cycles.costs + _OFF_PACE_COST * _off_pace(cycles))
        options = [_sequence(self.first, self.last, _choose(cycles, count, due, repeats), repeats) for count in counts]
        best = min(options, key=self.strain)
        too_long = [option for option in options if self.left_over(option) < 0]
        open_ends = [end for end in (-1, 0) if self.is_cut_off_at(end)]
        if abs(self.stretch(best)) > _UNSEEN_STRETCH and open_ends and too_long:
            return self.trimmed(min(too_long, key=len), open_ends[0])
        return best

    def progress(self, frames: Array) -> Array:
        own, changed = self.walk.covered[frames[:-1]], self.changed[frames[:-1]]
        steps = np.maximum(own + self.left_over(frames) * changed / changed.sum(), own / 10 + 1e-9)
        path = np.append(0, np.cumsum(self.walk.wanted[self.first : self.last] + 1e-9))
        gone = np.append(0, np.cumsum(steps))
        return np.asarray(self.first + np.interp(gone * path[-1] / gone[-1], path, np.arange(len(path))))


def walking_bouts(walk: Walk) -> list[tuple[int, int]]:
    """The first and last frame of each stretch in which cycles may be repeated or dropped."""
    is_walking = (walk.wanted * walk.beat > _SLOWEST_WALK) & walk.is_free[1:] & walk.is_free[:-1]
    return runs(is_walking & (walk.wanted > _TIGHTEST_TURN * np.abs(np.diff(walk.heading))))


def plan_steps(walk: Walk, bouts: Sequence[tuple[int, int]]) -> StepPlan:
    landings = _landings(walk)
    frames, progress, done = [], [], 0
    for first, last in bouts:
        bout = _Bout(walk, first, last)
        planned = bout.frames(landings)
        if len(planned) != last + 1 - first:
            frames += [np.arange(done, first), planned]
            progress += [np.arange(done, first), bout.progress(planned)]
            done = last + 1
    rest = np.arange(done, len(walk.heading))
    return StepPlan(np.concatenate([*frames, rest]), np.concatenate([*progress, rest]).astype(float))


def plan_without_a_turn(walk: Walk, first: int, last: int) -> StepPlan | None:
    """Without the cycle that turns most in this bout, if a straight one is left. A turn's short steps would limp."""
    cycles = _find_cycles(walk, _landings(walk), first, last)
    turning = np.abs(walk.heading[cycles.stops] - walk.heading[cycles.starts])
    for index in sorted(np.flatnonzero(turning > _A_TURN), key=lambda index: cycles.costs[index] - turning[index]):
        is_clear = (cycles.stops < cycles.starts[index]) | (cycles.starts > cycles.stops[index])
        if (is_clear & (turning < _A_TURN / 2)).any():
            frames = _sequence(0, len(walk.heading) - 1, cycles.where(np.array([index])), repeats=False)
            within = (frames >= first) & (frames <= last)
            progress = frames.astype(float)
            progress[within] = np.linspace(first, last, within.sum())
            return StepPlan(frames, progress)
    return None
