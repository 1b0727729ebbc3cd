"""The walking of a take or a cycle, made as long as a course needs it."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...analysis import signals
from ...analysis.foot_slip import fitted_treadmill
from ...anatomy import measurements
from ...clip import cycles, timing
from ...clip.motion import Motion
from ...clip.timing import TimeMap
from ...contact.feet import find_contacts
from ...contact.foot_targets import FootTargets
from ...contact.soles import soles
from ...contact.touches import find_anchors
from ...errors import MotionError
from ...maths.filters import runs
from ...maths.vectors import HORIZONTAL, length
from ..constraints import Constraints
from ..planning.footsteps import StepPlan, plan_steps, plan_without_a_turn
from ..planning.resequencing import Route, replayed
from ..planning.walking import own_walk
from ..problem import Problem
from .travel import Travel, excerpt_of_a_ramble, find_travel, walked_elsewhere
from .troubles import Trouble

_NO_WALK = "This clip has no walk or run to follow with. Use one whose feet take steps, over the ground or in place."
_LEAST_TRAVEL = 0.3  # leg lengths in a cycle
_SPARE_CYCLES = 3
_MOST_PLANS = 6
_NEAR_ENOUGH = 0.12  # share of the distance that is left to the stride
_A_TAP = 0.5  # beats


def without_taps(problem: Problem) -> Problem:
    """A keyed foot may graze the floor just before it lands, or after it lifts. That is no foothold."""
    contacts, beat = np.array(problem.constraints.contacts), measurements.beat(problem.motion) * problem.motion.rate
    for side in range(2):
        for pair in pairwise(runs(contacts[:, side].any(axis=1))):
            start, stop = min(pair, key=lambda span: span[1] - span[0])
            if max(stop - start, pair[1][0] - pair[0][1]) < _A_TAP * beat:
                contacts[start:stop, side] = False
    return problem.with_constraints(contacts=contacts)


def _repeated(cycle: Motion, frames: int) -> Problem:
    """So many frames of a loop, which travels as far as its feet carry it."""
    seam = cycles.seam(cycle)
    shown = np.arange(frames) % cycles.period(cycle, seam)
    motion = cycles.continued(cycle, seam, 0, max(frames - len(cycle), 0)).take(slice(0, frames)).as_one_off()
    belt = fitted_treadmill(cycle, soles(cycle), find_contacts(cycle))
    motion = signals.carried(motion, -np.outer(motion.times, belt))
    anchors = find_anchors(cycle)[shown]
    constraints = Constraints(find_contacts(cycle)[shown], FootTargets.of(motion), anchors=anchors)
    return without_taps(Problem(motion, motion, constraints, TimeMap.uniform(cycle.duration, motion.duration)))


def _is_a_walk_cycle(clip: Motion) -> bool:
    if cycles.seam(clip) == "none" or not signals.travels_evenly(clip):
        return False
    belt = fitted_treadmill(clip, soles(clip), find_contacts(clip))
    way = np.diff(signals.body_path(clip)[[0, -1]], axis=0)[0] * HORIZONTAL - belt * clip.duration
    return bool(length(way) > _LEAST_TRAVEL * measurements.leg_length(clip))


def _as_a_take(clip: Motion) -> Problem:
    """A clip that is no loop, travelling if it was captured on a treadmill."""
    belt = fitted_treadmill(clip, soles(clip), find_contacts(clip))
    problem = without_taps(Problem.of(clip := clip.as_one_off()))
    if not belt.any():
        return problem
    motion = signals.carried(clip, -np.outer(clip.times, belt))
    return replace(problem.with_constraints(feet=FootTargets.of(motion)), source=motion, motion=motion)


@dataclass(frozen=True, eq=False)
class _Walking:
    problem: Problem
    travel: Travel
    bouts: list[tuple[int, int]]

    @staticmethod
    def all_of(problem: Problem) -> "_Walking":
        last = len(problem.motion) - 1
        return _Walking(problem, Travel(problem.motion, 0, last, 0, last), [(0, last)])

    def _planned(self, plan: StepPlan, own: Route) -> "_Walking":
        problem, _ = replayed(self.problem, self.problem.feet, own, plan)
        ends = np.interp(self.bouts, plan.progress, np.arange(len(plan.progress))).round().astype(int).tolist()
        bouts = [(first, last) for first, last in ends if last > first + 1]
        return _Walking(problem, self.travel.on(problem.motion, plan.progress), bouts)

    def without_a_turn(self) -> "_Walking":
        walk, own = own_walk(self.problem)
        plans = (plan_without_a_turn(walk, *bout) for bout in self.bouts)
        return self._planned(plan, own) if (plan := next(filter(None, plans), None)) else self

    def covering(self, metres: float, plans_left: int = _MOST_PLANS) -> "_Walking":
        """With cycles repeated or dropped. Only so many can be dropped at once."""
        distance, (walk, own) = self.travel.distance, own_walk(self.problem)
        in_bouts = sum(distance[last] - distance[first] for first, last in self.bouts)
        factor = max(1 + (metres - distance[-1]) / max(in_bouts, 1e-6), 0.02)
        plan = plan_steps(replace(walk, wanted=walk.covered * factor, is_straightened=True), self.bouts)
        if not plan.has_cuts:
            return self
        found = self._planned(plan, own)
        is_too_long = metres < (1 - _NEAR_ENOUGH) * found.travel.distance[-1]
        return found.covering(metres, plans_left - 1) if is_too_long and plans_left and found.bouts else found


def _span(clip: Motion, first: int, last: int) -> str:
    frames_a_sample = 1 / (clip.rate * clip.frame_time)
    return f"{first * frames_a_sample:.0f} to {last * frames_a_sample:.0f} frames in"


def _in_a_take(problem: Problem, travel: Travel, bouts: list[tuple[int, int]]) -> tuple[_Walking, list[Trouble]]:
    clip = problem.motion
    if frames := excerpt_of_a_ramble(problem, travel):
        part = without_taps(Problem.of(clip.take(frames).as_one_off()))
        part = replace(part, time_map=TimeMap.uniform(clip.duration, part.motion.duration))
        span = _span(clip, frames.start, frames.stop)
        what = f"The take goes to and fro, so only one straight walk, from {span}, is used"
        return _Walking.all_of(part), [Trouble(what, "Trim it first to choose another.")]
    span = _span(clip, travel.first, travel.last)
    what = f"Only the take's walk from {span} is steered. Its other walks go along, wherever that puts them"
    troubles = [Trouble(what, "Trim it first to the one that you want.")] if walked_elsewhere(travel) else []
    return _Walking(problem, travel, bouts), troubles


class Gait:
    def __init__(self, clip: Motion, keeps_turns: bool = False) -> None:
        self.clip, self.is_cycle = clip, _is_a_walk_cycle(clip)
        self.troubles: list[Trouble] = []
        if self.is_cycle:
            self.own = _Walking.all_of(_repeated(clip, _SPARE_CYCLES * len(clip)))
        elif not (found := find_travel(problem := _as_a_take(clip))):
            raise MotionError(_NO_WALK)
        elif keeps_turns:
            self.own = _Walking(problem, *found)
        else:
            walking, self.troubles = _in_a_take(problem, *found)
            self.own = walking.without_a_turn()

    def covering(self, metres: float) -> tuple[Problem, Travel]:
        frames = metres / self.own.travel.distance[-1] * self.own.travel.last
        timing.check_length(frames, len(self.clip.skeleton))
        if self.is_cycle:
            found = _Walking.all_of(_repeated(self.clip, max(round(frames), 3) + 1))
        else:
            found = self.own.covering(metres)
        return found.problem, found.travel
