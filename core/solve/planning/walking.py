"""What the footstep planner is told of a clip: its route, its poses, and where it walks freely."""

import numpy as np

from ...analysis import signals
from ...analysis.flight import strides
from ...anatomy import measurements
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...clip.skeleton import ends
from ...contact import contact
from ...contact.contact import FEET
from ...contact.foot_targets import FootTargets
from ...maths.filters import derivative, runs, smooth, widened
from ...maths.vectors import HORIZONTAL, Array, length
from ..problem import Problem
from .footsteps import Walk
from .resequencing import Route
from .seats import between_hips

# Chosen by eye. In beats:
_ROUTE_BLUR = 1.2  # takes the single steps out
_LOOK_AHEAD = 0.5  # a difference in velocity counts as the distance that it makes in this time
_LONGEST_HOP = 1.0  # in the air
_LONGEST_STRIDE = 1.6
_AROUND_A_JUMP = 0.7

_CROUCHED = 0.75  # share of the usual height of the hips
_WRISTS_WEIGHT = 0.5  # against the feet, in telling poses apart


def route_of(motion: Motion, ankles: Array, beat: float) -> Route:
    """By the feet, (frames, 2, 3), so that a lean or a sway is no travel."""
    return Route(smooth(ankles.mean(axis=1) * HORIZONTAL, _ROUTE_BLUR, beat), signals.heading(motion))


def _jumping(standing: Array, beat: float) -> Array:
    """When the body is in the air for longer than in a skip, and not in a run's stride, (frames,)."""
    flights = [(max(start - 1, 0), min(stop, len(standing) - 1)) for start, stop in runs(~standing.any(axis=1))]
    found = np.zeros(len(standing), bool)
    for (take_off, landing), is_stride in zip(flights, strides(flights, standing, beat), strict=True):
        is_whole = take_off > 0 and landing < len(standing) - 1
        found[take_off:landing] = (
            landing - take_off - 1 > (_LONGEST_HOP if is_whole and not is_stride else _LONGEST_STRIDE) * beat
        )
    return found


def _is_low(motion: Motion, feet: FootTargets, route: Route) -> Array:
    """When the hips are much nearer the feet than they usually are on the way, as in a roll or a landing, (frames,)."""
    height = between_hips(motion)[:, 2] - feet.ankles[..., 2].min(axis=1)
    speed = length(np.gradient(route.points, axis=0))
    return np.asarray(height < _CROUCHED * np.percentile(height[speed >= speed.mean() / 2], 75))


def walk_of(problem: Problem, feet: FootTargets, own: Route, world: Route, loops: bool) -> Walk:
    motion = problem.motion
    roles = motion.skeleton.humanoid("Planning steps")
    leg, beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
    ankles = own.local(feet.ankles)
    hips, wrists = (own.local(positions(motion, joints)) for joints in ([roles.hips], ends(roles.arms) or [roles.top]))
    velocities = _LOOK_AHEAD * derivative(smooth(ankles, _LOOK_AHEAD / 4, beat), beat)
    poses = np.concatenate([ankles, velocities, hips, _WRISTS_WEIGHT * wrists], axis=1).reshape(len(motion), -1)
    covered, wanted = (
        length(np.diff(route.points, axis=0)) / measurements.leg_length(problem.in_world) for route in (own, world)
    )
    is_held = contact.during((own for own in problem.contacts if not own.movable or own.part not in FEET), len(motion))
    standing = problem.constraints.contacts.any(axis=2)
    is_held |= widened(_jumping(standing, beat) | _is_low(motion, feet, own), round(_AROUND_A_JUMP * beat))
    return Walk(covered, wanted, own.heading, poses / leg, standing, ~is_held, beat, loops)


def own_walk(problem: Problem) -> tuple[Walk, Route]:
    """Of a proposal that is wanted just where it goes."""
    motion = problem.motion
    route = route_of(motion, problem.feet.ankles, measurements.beat(motion) * motion.rate)
    return walk_of(problem, problem.feet, route, route, loops=False), route
