"""The course that a clip's walking must take, to follow a path, reach a mark or keep by a partner."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...anatomy import measurements
from ...anatomy.solids import collision_shapes
from ...anatomy.standard_pose import t_pose
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.skeleton import uppers
from ...contact.contact import FEET
from ...errors import MotionError
from ...maths import quat
from ...maths.moves import capped
from ...maths.vectors import HORIZONTAL, Array, X, dot, length
from ...world.goals import PathGoal
from ...world.scenery import Line, Scenery
from ..problem import Problem
from .course import Course, direction_of, left_of, shortest_way
from .travel import Travel, find_travel
from .troubles import Trouble

# In leg lengths, chosen by eye.
_FACETS = 0.15  # over which the corners between a curve's points are smoothed
_TIGHTEST_WALK = 0.4  # a radius
_ROOMY = 1.25  # times that, round a hairpin
_EASY_WALK = 1.1
_SHORTEST_WALK = 0.4
_STRAIGHT = 0.4
_SETTLING = 3.0  # over which a course gives way to what happens at its ends
_WEAVE = 0.06  # sideways, for each of the way
_NOTABLE_CUT = 0.12
_MOST_LEFT_OUT = 3.0  # of a curve before the place nearest to a mark

# Sideways acceleration, in g. A real run round a corner has 0.33.
_EASY_TURN = 0.25
_HARD_TURN = 0.75
_HARDEST_TURN = 1.1

_ELBOW_ROOM = 0.3  # between two who walk side by side: of both their arms' lengths
_ROOM_FOR_HEIGHT = 0.2  # and of the difference in their shoulders' heights
_ANY_HEADING = np.linspace(0, 2 * np.pi, 48, endpoint=False)


@dataclass(frozen=True, eq=False)
class Routing:
    course: Course
    # Beside a partner: the seconds at which that is so far along the course. Both are (moments,), and rise.
    timetable: tuple[Array, Array] | None = None
    troubles: list[Trouble] = field(default_factory=list)
    lacking: float = 0.0  # metres by which it starts before the path does


def _radius(travel: Travel, legs: float, acceleration: float) -> float:
    return max(legs * measurements.leg_length(travel.motion), travel.speed**2 / (acceleration * measurements.GRAVITY))


def _way_to(travel: Travel, frame: int, heading: Array | float) -> Array:
    """From the nearer end of the walking to the hips at this frame, (..., 3), if the walk had that heading there."""
    ahead, left = travel.local(travel.hips[frame], frame)
    return np.asarray(ahead * direction_of(heading) + left * left_of(heading))


def _along(travel: Travel, path: Course, to_its_end: bool) -> tuple[Course, float]:
    """The part of the path that the walking covers, and the metres that it must begin before that."""
    leg = measurements.leg_length(travel.motion)
    before, after = (float(travel.local(travel.hips[frame], frame)[0]) for frame in (travel.departs, travel.arrives))
    start, end = -before, path.length - after * to_its_end
    lacking = max(_SHORTEST_WALK * leg - (end - start), 0)
    part = path.between(start - lacking, end)
    at_start = path.at(-lacking) - part.points[0] - _way_to(travel, travel.departs, part.headings[0])
    at_end = path.points[-1] - part.points[-1] - _way_to(travel, travel.arrives, part.headings[-1])
    at_end *= to_its_end
    if part.length < _SETTLING / 2 * leg:  # there is no room to weave, and the end matters more
        at_start = at_end + capped(at_start - at_end, _WEAVE * part.length)
    return part.with_ends_moved(at_start, at_end, _SETTLING * leg), lacking


def _to_mark(travel: Travel, lead_in: Course | None, place: Array, facing: float | None) -> Course:
    """From where the clip starts, or else from near the end of a course."""
    turns_after = travel.facing[travel.arrives] - travel.heading[travel.last]
    headings = _ANY_HEADING if facing is None else np.array([facing - turns_after])
    ends = place * HORIZONTAL - _way_to(travel, travel.arrives, headings)
    radius, leg = _radius(travel, _EASY_WALK, _EASY_TURN), measurements.leg_length(travel.motion)
    start, heading = travel.route[[travel.first]], travel.heading[[travel.first]]
    # It sets out and arrives on a straight line, which smoothing then leaves pointing the same way.
    straight = _STRAIGHT * leg if lead_in else min(_STRAIGHT * leg, float(length(ends - start).min()) / 4)
    nearly = ends - straight * direction_of(headings)

    def finished(*parts: Array) -> Course:
        end = ends[np.argmin(length(nearly - parts[-1][-1]))]
        return Course.through(np.vstack([*parts, end])).smoothed(_FACETS * leg)

    if lead_in is None:
        setting_out = start + straight * direction_of(heading)
        return finished(start, shortest_way(setting_out, heading, nearly, headings, radius, np.zeros(1))[1])
    apart = length(lead_in.points - place * HORIZONTAL)
    nearest = lead_in.distances[np.flatnonzero(apart < apart.min() + _FACETS * leg)[-1]]
    leaving = np.linspace(max(nearest - max(_MOST_LEFT_OUT * leg, 2 * radius), 0), nearest, 16)
    # A metre on the curve costs a little less than one off it.
    best, way = shortest_way(lead_in.at(leaving), lead_in.heading(leaving), nearly, headings, radius, 0.9 * leaving)
    return finished(lead_in.points[lead_in.distances < leaving[best]], way)


def mark_of(mark: Scenery, motion: Motion, takes_facing: bool) -> tuple[Array, float | None]:
    """Where it is in the end, and its heading. An object that is tipped over still has its X to its left."""
    clip, _ = mark.clip_for(motion)
    placed = placement(clip, 0)
    left = quat.rotate(placed.rotation[-1], X)
    return placed.position[-1], float(np.arctan2(left[1], left[0])) if takes_facing and mark.has_facing else None


def _walkable(travel: Travel, path: Course) -> tuple[Course, list[Trouble]]:
    """With corners cut that cannot be walked or run."""
    leg = measurements.leg_length(travel.motion)
    radius = _radius(travel, _TIGHTEST_WALK, _HARDEST_TURN)
    course = path.with_hairpins_opened(_ROOMY * radius).smoothed(_FACETS * leg).rounded(radius)
    some = path.points[:: 1 + len(path.points) // 500]
    off = np.array([length(course.points - point).min() for point in some])
    if off.max() > _NOTABLE_CUT * leg:
        what = f"The curve is too tight for this gait, which strays {off.max():.2f} m from it"
        return course, [Trouble(what, "Widen the turn, or use a slower clip.", some[np.argmax(off)])]
    tightest = int(np.argmax(np.abs(course.curvatures)))
    if abs(course.curvatures[tightest]) * travel.speed**2 > _HARD_TURN * measurements.GRAVITY:
        what = f"The curve is tighter than a body could take at {travel.speed:.1f} m/s"
        return course, [Trouble(what, "Widen the turn, or use a slower clip.", course.points[tightest])]
    return course, []


def _usual_distance(a: Motion, b: Motion) -> float:
    """Between the hips of two who walk side by side."""
    room, heights = 0.0, []
    for clip in (a, b):
        roles = clip.skeleton.humanoid("Walking side by side")
        limbs = roles.arms or roles.legs
        left, right = t_pose(clip).positions[uppers(limbs)]
        head = collision_shapes(clip).only(["head"])  # a cartoon's may be wider than its shoulders
        half_width = max([float(length(left - right)) / 2, *(head.half.max(axis=1) + head.radii)])
        room += half_width + _ELBOW_ROOM * measurements.limb_length(clip, limbs[0])
        heights.append(left[2])
    return room + _ROOM_FOR_HEIGHT * float(np.ptp(heights))


def _on_any_ground(clip: Motion) -> Problem:
    """A partner's walk goes on over hills and stairs, where its footholds are fixed."""
    problem = Problem.of(clip.as_one_off())
    return replace(problem, contacts=tuple(own for own in problem.contacts if own.part not in FEET))


class Partner:
    """Another character's walk, to one side of it. Seconds are those of the performance that is to keep by it."""

    def __init__(self, goal: PathGoal, travel: Travel, start: float) -> None:
        assert goal.partner
        clip, begins = goal.partner.clip_for(travel.motion)
        found = find_travel(_on_any_ground(clip)) if clip.skeleton.roles and len(clip) > 3 else None
        if found is None:
            raise MotionError("The other character walks nowhere, so none can walk beside it. Give it a Follow first.")
        self.travel = theirs = found[0]
        self.seconds = begins - start + clip.times
        is_on_its_left = theirs.local(travel.hips[0], 0)[1] > -_FACETS * measurements.leg_length(clip)
        side = {"left": 1, "right": -1, "auto": 1 if is_on_its_left else -1}[goal.side]
        self.aside = side * (goal.distance or _usual_distance(travel.motion, clip))

    def routing(self, travel: Travel) -> Routing:
        theirs, leg = self.travel, measurements.leg_length(travel.motion)
        walking = slice(theirs.first, theirs.last + 1)
        heading = theirs.heading[walking]
        beside = theirs.route[walking] + self.aside * left_of(heading)
        # Inside a tight turn the line would run backwards.
        onward = np.append(0, np.cumsum(dot(np.diff(beside, axis=0), direction_of(heading[1:])) + 1e-9))
        furthest = np.maximum.accumulate(onward)
        course, troubles = _walkable(travel, Course.through(beside[onward >= furthest]))
        seconds, distances = self.seconds[walking], furthest / max(furthest[-1], 1e-9) * course.length

        # A clip that stands first can wait for the partner. One that does not sets out from further back.
        sets_out = travel.first / travel.motion.rate
        waits = min(sets_out, seconds[0]) > measurements.beat(travel.motion)
        sets_out = seconds[0] if waits else sets_out
        behind = max(seconds[0] - sets_out, 0) * theirs.speed
        start = min(float(np.interp(sets_out, seconds, distances)), course.length - _SHORTEST_WALK * leg) - behind
        course, later = course.between(start, course.length), seconds > sets_out
        if theirs.sits and travel.sits:
            facing = theirs.facing[theirs.arrives]
            aside = np.sign(left_of(facing) @ left_of(theirs.heading[theirs.last])) * self.aside * left_of(facing)
            course = _to_mark(travel, course, theirs.hips[theirs.arrives] + aside, float(facing))
        shares = np.append(0, distances[later] - start) / (distances[-1] - start)
        return Routing(course, (np.append(sets_out, seconds[later]), shares * course.length), troubles)


def route(goal: PathGoal, travel: Travel) -> Routing:
    """Along the goal's path, to its mark, or both."""
    motion, course, troubles, lacking = travel.motion, None, list[Trouble](), 0.0
    if goal.path:
        line = goal.path.seen_by(motion)
        assert isinstance(line, Line)
        path, troubles = _walkable(travel, Course.through(line.points[:: -1 if goal.reverse else 1]))
        course, lacking = _along(travel, path, to_its_end=goal.mark is None)
    if goal.mark:
        place, facing = mark_of(goal.mark, motion, goal.takes_facing or travel.sits)
        course = _to_mark(travel, course, place, facing)
    assert course, "The effect has checked that there is one of the two"
    return Routing(course, troubles=troubles, lacking=lacking)
