"""Bending a clip's walking onto a course (after Gleicher 2001), with the lean and the lead of a real turn.

The gains were measured on the walks, jogs and runs of CMU's subject 16: see benchmarks/staging.py.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy import measurements
from ...clip.motion import Motion
from ...clip.posing import turned, with_feet_attached
from ...contact.contact import footholds
from ...contact.foot_targets import FootTargets
from ...maths import quat
from ...maths.filters import derivative, extended, smooth
from ...maths.vectors import HORIZONTAL, Array, Z
from ..planning.seats import between_hips
from ..problem import Problem
from .course import Course, direction_of, left_of
from .stairs import Steps
from .travel import Travel

# Radians for a sideways acceleration of one g.
_LEGS_LEAN = 1.1
_TRUNK_LEAN = 0.37
_MOST_ACCELERATION = 0.5  # in g, at which the lean levels off

# In beats.
_BODY_LEAD = 0.5  # by which hips, chest and feet face along the way that is still to come
_HEAD_LEAD = 0.7
_TURN_BLUR = 0.8
_SWING = 1.5

_HIPS_BLUR = 0.35  # leg lengths, over which the body slows down for a stair


@dataclass(frozen=True, eq=False)
class _Warp:
    """Takes points from beside the clip's own route to beside the course."""

    travel: Travel
    course: Course
    steps: Steps
    lead: Array  # (frames,): metres

    def __call__(self, points: Array) -> tuple[Array, Array]:
        """Their places, (frames, 3), and the radians by which they are turned about Z, (frames,)."""
        ahead, left = self.travel.local(points)
        along = self.steps(self.travel.distance + ahead)
        level = self.course.at(along) + left[:, None] * left_of(self.course.heading(along))
        return level + points * Z, self.course.heading(along + self.lead) - self.travel.heading


def middles(feet: FootTargets) -> Array:
    """Of each sole, (frames, 2, 3)."""
    return np.stack([sole.points.mean(axis=1) for sole in feet.soles()], axis=1)


def _on_course(problem: Problem, warp: _Warp, outward: Array) -> FootTargets:
    """A planted foot is moved and turned as a whole. `outward` is what each swings out in a turn, (frames, 3)."""
    motion, feet, standing = problem.motion, problem.feet, problem.constraints.contacts.any(axis=2)
    leg, beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
    own = middles(feet)
    places, turns = np.zeros(own.shape), np.zeros(standing.shape)
    for side in range(2):
        middle = own[:, side]
        place, turn = warp(middle)
        place += outward
        held, planted = np.zeros(len(motion), bool), np.zeros((len(motion), 4))
        for start, stop in footholds(middle, standing[:, side], leg):
            frames, at = slice(start, stop), (start + stop) // 2
            rigid = place[at] + quat.rotate(quat.about(Z, turn[at]), middle[frames] - middle[at])
            held[frames], planted[frames] = True, np.column_stack([rigid - place[frames], turn[at] - turn[frames]])
        change = extended(planted, held, _SWING * beat, coasting=0.5)
        places[:, side], turns[:, side] = place + change[:, :3], turn + change[:, 3]
    rotations = quat.about(Z, turns)
    return replace(feet.turned(rotations), ankles=places + quat.rotate(rotations, feet.ankles - own))


def _moved(motion: Motion, place: Array, turn: Array) -> Motion:
    """The whole body, turned about the point between its hips, (frames, 4), and with that at a place, (frames, 3)."""
    rotations, translations = signals.to_free(motion)
    free = signals.free_joints(motion)
    offsets = translations[:, free] - between_hips(motion)[:, None]
    rotations[:, free] = quat.multiply(turn[:, None], rotations[:, free])
    translations[:, free] = place[:, None] + quat.rotate(turn[:, None], offsets)
    return signals.from_free(rotations, translations, motion)


def leaning(motion: Motion, by: Array) -> Motion:
    """The body tipped about its hips by rotation vectors, (frames, 3)."""
    return with_feet_attached(motion, _moved(motion, between_hips(motion), quat.from_vector(by)))


def put_at(problem: Problem, frame: int, place: Array, radians: float) -> Problem:
    """All of the clip, turned about Z and with its hips over a place, (3,), at this frame."""
    hips, turn = between_hips(problem.motion), quat.about(Z, np.full(len(problem.motion), radians))
    moved = _moved(problem.motion, place * HORIZONTAL + quat.rotate(turn, hips - hips[frame] * HORIZONTAL), turn)
    return replace(problem.with_constraints(feet=FootTargets.of(moved)), motion=moved)


def bent(problem: Problem, travel: Travel, course: Course, steps: Steps) -> Problem:
    """What the clip has of a turn's lean is taken out, and that of the course is put in."""
    motion = problem.motion
    leg, beat = measurements.leg_length(motion), measurements.beat(motion)

    def blurred(values: Array) -> Array:
        return smooth(values, _TURN_BLUR * beat, motion.rate, mirrored=True)

    def acceleration(distance: Array, heading: Array) -> Array:
        """To the left, in g, (frames,)."""
        sideways = blurred(derivative(distance, motion.rate) * derivative(heading, motion.rate)) / measurements.GRAVITY
        return np.asarray(_MOST_ACCELERATION * np.tanh(sideways / _MOST_ACCELERATION))

    body_steps = steps.smoothed(_HIPS_BLUR * leg)
    along = body_steps(travel.distance)
    speed, heading = blurred(derivative(along, motion.rate)), course.heading(along)
    inward = acceleration(along, heading) - acceleration(travel.distance, travel.heading)
    lead = _BODY_LEAD * beat * speed

    hips = between_hips(motion)
    place, turn = _Warp(travel, course, body_steps, lead)(hips)
    turn = smooth(turn, _TURN_BLUR / 2 * beat, motion.rate)
    tip = quat.about(direction_of(heading), -_TRUNK_LEAN * inward)
    result = _moved(motion, place, quat.multiply(tip, quat.about(Z, turn)))
    if (head := motion.skeleton.humanoid("Following a path").head) is not None:
        sooner = course.heading(along + _HEAD_LEAD * beat * speed) - course.heading(along + lead)
        result = turned(result, head, np.outer(blurred(sooner), Z))
    height = np.median(hips[:, 2] - problem.feet.ankles[..., 2].min(axis=1))
    outward = -(height * _LEGS_LEAN * inward)[:, None] * left_of(heading)
    feet = _on_course(problem, _Warp(travel, course, steps, lead), outward)
    return replace(problem.with_constraints(feet=feet), motion=result)
