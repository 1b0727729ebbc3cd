"""Having a clip cover a course: as many steps as that takes, at the pace that is asked for, bent onto it."""

from collections.abc import Callable

import numpy as np

from ...analysis import signals
from ...anatomy import measurements
from ...clip.motion import Motion
from ...clip.stretch import on_whole_frames
from ...contact.contact import FEET, footholds
from ...maths.filters import smooth
from ...maths.vectors import Array
from ...world.goals import PathGoal
from ...world.ground import FlatFloor
from ...world.mesh import TriangleMesh
from ..constraints import FootLock
from ..foot_lock import lock_feet
from ..problem import Problem
from .bending import bent, middles, put_at
from .course import Course
from .gait import Gait, without_taps
from .routing import Partner, Routing, mark_of, route
from .sole_shape import sole_shapes
from .stairs import Steps, ground_along, highest_stair
from .travel import Travel, find_travel
from .troubles import Trouble

_MORE_STEPS = (0, 0.7, 1.4, 2.1)
_UNSEEN_STRAIN = 0.25

# Times the clip's own. People change their speed by stride and cadence about equally (Grieve and Gear 1966).
_STRIDES = (0.6, 1.2)
_SPEEDS = (0.4, 1.8)
_RUNNING_SPEEDS = (0.6, 1.45)
_FASTEST_WALK = 0.75  # natural speeds: 2.2 m/s for an adult
_SLOWEST_RUN = 0.6
_KEEPING_UP = (0.55, 1.8)  # how many times as long a moment may last, beside a partner
_MOST_STRETCH = 1.35  # of the steps of a walk that has no cycle to repeat
_LEAST_STRETCH = 0.4
_NOTABLE_LACK = 0.1  # metres
_AIRBORNE = 0.12  # share of the time, from which a gait is a run

_PACE_BLUR = 1.5  # beats
_LEFT_BEHIND = 0.5  # leg lengths


def _footholds(problem: Problem, travel: Travel) -> Array:
    """How far along the walk the middle of each sole comes down, (footholds,), in order."""
    leg, standing = measurements.leg_length(problem.motion), problem.constraints.contacts.any(axis=2)
    found = []
    for side, (own, shape) in enumerate(
        zip(middles(problem.feet).swapaxes(0, 1), sole_shapes(problem.source), strict=True)
    ):
        along = travel.distance + travel.local(shape.points(problem.feet, side).mean(axis=1))[0]
        found += [np.median(along[start:stop]) for start, stop in footholds(own, standing[:, side], leg)]
    return np.sort(found)


def _usual_step(problem: Problem, travel: Travel) -> float:
    places = _footholds(problem, travel)
    strides = (places[2:] - places[:-2]) / 2
    return (
        float(np.median(strides[strides >= strides.mean()]))
        if len(strides)
        else measurements.leg_length(problem.motion)
    )


def _steps_over(course: Course, problem: Problem, step: float, ground: TriangleMesh | None, start: float) -> Steps:
    if ground is None:
        return Steps.on_the_level(course)
    leg = measurements.leg_length(problem.motion)
    heights = ground_along(ground, course.points, start, np.full(len(course.points), highest_stair(leg)))
    return Steps.over(course, heights, step, sole_shapes(problem.source)[0].length, leg)


def _speed_range(problem: Problem, travel: Travel) -> tuple[float, float, bool]:
    """In times its own speed, and whether it runs."""
    airborne = 1 - problem.constraints.contacts[travel.first : travel.last].any(axis=(1, 2)).mean()
    if airborne > _AIRBORNE and travel.speed > _SLOWEST_RUN * measurements.natural_speed(problem.motion):
        return *_RUNNING_SPEEDS, True
    briskest = _FASTEST_WALK * measurements.natural_speed(problem.motion) / travel.speed
    return _SPEEDS[0], float(np.clip(briskest, 1.1, _SPEEDS[1])), False


def _beside_stretches(travel: Travel, along: Array, timetable: tuple[Array, Array]) -> Array:
    """For each step from one frame to the next, (frames - 1,). `along` is where it is on the course, (frames,)."""
    motion, (seconds, distances) = travel.motion, timetable
    walking = slice(travel.first, travel.last)
    due = np.interp(along[travel.first : travel.last + 1], distances, seconds)
    usual = np.ptp(seconds) * motion.rate / (travel.last - travel.first)
    blur = _PACE_BLUR * measurements.beat(motion)
    own = smooth(np.diff(due) * motion.rate, blur, motion.rate, mirrored=True)
    own = np.clip(own, *(usual * np.array(_KEEPING_UP)))
    stretches = np.ones(len(motion) - 1)
    stretches[walking] = np.clip(own * usual / own.mean(), _KEEPING_UP[0] ** 1.5, _KEEPING_UP[1] ** 1.5)
    if travel.first:
        stretches[: travel.first] = max(seconds[0], 0) * motion.rate / travel.first + 1e-3
    return stretches


def _retimed(problem: Problem, travel: Travel, stretches: Array) -> tuple[Problem, Travel]:
    motion = problem.motion
    eased = smooth(stretches, measurements.beat(motion), motion.rate, mirrored=True)
    moments, rate, time_map = on_whole_frames(motion, np.append(0, np.cumsum(eased)) / motion.rate)
    if time_map is None:
        return problem, travel
    retimed = problem.retimed(moments, rate, time_map)
    return retimed, travel.on(retimed.motion, moments * motion.rate)


def with_locked_feet(problem: Problem) -> Problem:
    """While the clip is still level and straight. The solver's own lock would move feet off their treads."""
    motion, contacts = problem.motion, problem.constraints.contacts
    floor, everywhere = FlatFloor(motion.setup.floor), np.ones(len(motion))
    feet = lock_feet(motion, problem.feet, contacts, FootLock(slip_only=True), None, floor, everywhere)
    return problem.with_constraints(feet=feet, lock=None)


class _Follower:
    def __init__(self, gait: Gait, ground: TriangleMesh | None, start_height: float) -> None:
        self.gait, self.ground, self.start_height = gait, ground, start_height
        self.problem, self.travel = gait.own.problem, gait.own.travel
        self.step = _usual_step(self.problem, self.travel)

    def steps(self, course: Course, stride: float = 1.0) -> Steps:
        return _steps_over(course, self.problem, self.step * stride, self.ground, self.start_height)

    def follow(self, routing_for: Callable[[Travel], Routing], arrive: float | None) -> tuple[Problem, list[Trouble]]:
        """`arrive` is in seconds."""
        travel, rate = self.travel, self.gait.clip.rate
        routing = routing_for(travel)
        slowest, fastest, is_a_run = _speed_range(self.problem, travel)
        time_left = None if arrive is None else arrive - travel.first / rate
        time_left = float(np.ptp(routing.timetable[0])) if routing.timetable else time_left
        more = self.steps(routing.course).level[-1] - travel.distance[-1]
        own_time = max((travel.last - travel.first) / rate + more / travel.speed, 1 / rate)
        haste = 1.0 if time_left is None else own_time / max(time_left, 1e-3)
        stride = float(np.clip(np.sqrt(np.clip(haste, slowest, fastest)), *_STRIDES))

        # Where treads fix some steps, the others may have too far to go, and more are needed.
        metres, tried = self.steps(routing.course, stride).level[-1] / stride, []
        for more_steps in _MORE_STEPS:
            problem, travel = self.gait.covering(metres + more_steps * self.step)
            routing = routing_for(travel)
            course, troubles = _within_the_stride(routing, self.steps(routing.course, stride), travel)
            wanted = self.steps(course, stride)
            steps, strain = wanted.fitted(travel.distance[-1], _footholds(problem, travel), self.step, stride)
            tried.append((strain, problem, travel, routing, course, troubles, steps))
            if not wanted.flights or strain < _UNSEEN_STRAIN:
                break
        _, problem, travel, routing, course, troubles, steps = min(tried, key=lambda own: own[0])
        stretches = np.ones(len(problem.motion) - 1)
        if routing.timetable:
            stretches = _beside_stretches(
                travel, steps(travel.distance) - course.length + routing.course.length, routing.timetable
            )
        elif time_left is not None:
            possible = own_time / np.clip(haste, slowest, fastest)
            stretches[travel.first : travel.last] = possible * rate / (travel.last - travel.first)
        problem, travel = _retimed(problem, travel, stretches)
        if not slowest <= haste <= fastest:
            troubles.append(
                _out_of_pace(haste * self.travel.speed, haste > 1, is_a_run, travel, course, bool(routing.timetable))
            )
        elif routing.timetable:
            troubles += _left_behind(travel, steps, course, routing.timetable)
        return bent(with_locked_feet(problem), travel, course, steps), [
            *self.gait.troubles,
            *routing.troubles,
            *troubles,
        ]


def _within_the_stride(routing: Routing, steps: Steps, travel: Travel) -> tuple[Course, list[Trouble]]:
    """Its start gives way where no number of steps fits it."""
    course, covered, wanted = routing.course, travel.distance[-1], steps.level[-1]
    lacking = max(_LEAST_STRETCH * covered - wanted, 0)
    longer = course.between(-lacking, course.length) if lacking else course
    if lacking + routing.lacking > _NOTABLE_LACK:
        what = f"The way is {lacking + routing.lacking:.2f} m too short for this clip, which sets out that far back,"
        return longer, [Trouble(what, "Make the way longer, or trim the clip's start and stop.", longer.points[0], 0)]
    if (spare := wanted - _MOST_STRETCH * covered) > 0:
        shorter = course.between(float(np.interp(spare, steps.level, steps.along)), course.length)
        what = f"The clip has no whole step cycle to repeat, so it sets out {spare:.2f} m along the way,"
        return shorter, [Trouble(what, "Use a longer walk.", shorter.points[0], 0)]
    return longer, []


def _out_of_pace(
    speed: float, is_late: bool, is_a_run: bool, travel: Travel, course: Course, is_beside: bool
) -> Trouble:
    aim = "Keeping by the partner" if is_beside else "Arriving on time"
    too_much = ("is too fast for this run" if is_a_run else "needs a run") if is_late else "is too slow for this gait"
    way_out = f"Use a {'faster' if is_late else 'slower'} clip" + (
        "." if is_beside else f", or arrive {'later' if is_late else 'sooner'}."
    )
    what = f"{aim} takes {speed:.1f} m/s, which {too_much}. "
    what += (
        "It will look forced all the way to the end" if is_beside else "It goes as near to that as it can, and arrives"
    )
    return Trouble(what, way_out, course.points[-1], travel.last)


def _left_behind(travel: Travel, steps: Steps, course: Course, timetable: tuple[Array, Array]) -> list[Trouble]:
    along = steps(travel.distance)
    gap = np.abs(along - np.interp(travel.motion.times, *timetable))
    frame = int(np.argmax(gap))
    if gap[frame] < _LEFT_BEHIND * measurements.leg_length(travel.motion):
        return []
    what = f"The clip cannot stop and go as its partner does, and is {gap[frame]:.2f} m out of step"
    return [Trouble(what, "Use a clip that pauses where the partner's does.", course.at(along[frame]), frame)]


def _onto_the_mark(clip: Motion, goal: PathGoal) -> Problem | None:
    """A clip that sits down without a walk is put there as a whole."""
    problem = Problem.of(clip.as_one_off())
    seat = next((own for own in problem.contacts if own.part == "seat"), None)
    if seat is None or goal.mark is None or find_travel(problem):
        return None
    place, facing = mark_of(goal.mark, clip, takes_facing=True)
    frame = (seat.start + seat.stop) // 2
    turn = 0.0 if facing is None else facing - float(signals.heading(clip)[frame])
    return with_locked_feet(put_at(problem, frame, place, turn))


def follow(
    clip: Motion, goal: PathGoal, ground: TriangleMesh | None, start_height: float, start: float
) -> tuple[Problem, list[Trouble]]:
    """The clip is a performance, which begins so many seconds in. It stays on its level floor."""
    if goal.mark and not goal.path and (seated := _onto_the_mark(clip, goal)):
        return seated, []
    follower = _Follower(Gait(clip), ground, start_height)
    if goal.partner:
        return follower.follow(Partner(goal, follower.travel, start).routing, None)
    arrive = None if goal.arrive is None else goal.arrive * clip.frame_time - start
    return follower.follow(lambda travel: route(goal, travel), arrive)


def over_stairs(clip: Motion, ground: TriangleMesh | None, start_height: float) -> tuple[Problem, list[Trouble]]:
    """The clip on its own route, with a step for each tread on it. One that was captured on stairs has those."""
    problem = without_taps(Problem.of(clip.as_one_off()))
    is_on_stairs = any(not own.movable and own.part in FEET for own in problem.contacts)
    if not ground or is_on_stairs or not (found := find_travel(problem)):
        return with_locked_feet(problem), []
    travel = found[0]
    course = Course.through(travel.route[travel.first : travel.last + 1])
    if not _steps_over(course, problem, _usual_step(problem, travel), ground, start_height).flights:
        return with_locked_feet(problem), []
    return _Follower(Gait(clip, keeps_turns=True), ground, start_height).follow(lambda travel: Routing(course), None)
