"""Playing a proposal in the order of a step plan, with its cuts blended away and its travel going on through them."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...clip import timing
from ...clip.motion import Motion
from ...clip.timing import TimeMap
from ...contact import contact
from ...contact.foot_targets import FootTargets
from ...maths import quat
from ...maths.filters import bridged, runs
from ...maths.vectors import Array, Z, accumulated, per_frame, smoothstep
from ..constraints import FootLock
from ..problem import Problem
from .footsteps import StepPlan

_KINK_SHARE = 1 / 3  # of a cut's blend, over which a difference in speed is evened out


@dataclass(frozen=True, eq=False)
class Route:
    """Where a body goes over the ground, without the sway of its steps."""

    points: Array  # (frames, 3), at height zero
    heading: Array  # (frames,): radians

    @property
    def facing(self) -> Array:
        """(frames, 1, 4)."""
        return quat.about(Z, self.heading)[:, None]

    def local(self, points: Array) -> Array:
        """From the world, (frames, n, 3)."""
        return quat.unrotate(self.facing, points - self.points[:, None])

    def world(self, local: Array) -> Array:
        return np.asarray(self.points[:, None] + quat.rotate(self.facing, local))


def blend_cuts(values: Array, frames: Array, are_rotations: bool = False) -> Array:
    """These frames of the values, (frames, ...). The leap at each cut is spread over half a cycle on either side."""
    result = np.array(values[frames], float)
    for cut in np.flatnonzero(np.diff(frames) != 1) + 1:
        left, entered = frames[cut - 1] + 1, frames[cut]
        radius = max(min(abs(left - entered) // 2, cut, len(frames) - 1 - cut), 1)
        window = slice(cut - radius, cut + radius)
        near = np.array([-1, 0, 1]) * max(radius // 12, 1)
        old, new = (values[np.clip(frame + near, 0, len(values) - 1)] for frame in (left, entered))
        if are_rotations:
            old, new, result[window] = (quat.nearest_sign(own, new[1]) for own in (old, new, result[window]))
        gap = new - old
        since = per_frame(np.arange(-radius, radius), values)
        result[window] -= gap[1] * ((since >= 0) - smoothstep(since / (2 * radius) + 0.5))
        reach = _KINK_SHARE * radius
        result[window] += (gap[2] - gap[0]) / np.ptp(near) * np.maximum(reach - np.abs(since), 0) ** 2 / (4 * reach)
    return quat.continuous(quat.normalized(result)) if are_rotations else result


def _steady_while_planted(turning: Array, standing: Array) -> Array:
    """Radians for each foot, (frames, 2), that change only in the air. `standing` is (frames, 2)."""
    found = np.column_stack([turning, turning])
    for side, down in enumerate(standing.T):
        for start, stop in runs(down):
            found[start:stop, side] = turning[start:stop].mean()
        known = down | np.isin(np.arange(len(down)), [0, len(down) - 1])
        found[:, side] = bridged(found[:, side, None], known)[:, 0]
    return found


def _resequence(
    motion: Motion, feet: FootTargets, standing: Array, route: Route, plan: StepPlan
) -> tuple[Motion, FootTargets, Route]:
    """Facing as the clip does at each frame's place on the path. `standing` is the clip's, (frames, 2)."""
    frames = plan.frames
    heading = np.interp(plan.progress, np.arange(len(motion)), route.heading)
    steps = quat.unrotate(route.facing[:, 0], np.diff(route.points, axis=0, append=route.points[-1:]))
    steps = quat.rotate(quat.about(Z, heading), blend_cuts(steps, frames))
    new = Route(route.points[0] + accumulated(steps[:-1]), heading)

    def on_new_route(points: Array) -> Array:
        return new.world(blend_cuts(route.local(points), frames))

    free = signals.free_joints(motion)
    rotations, translations = signals.to_free(motion)
    rotations[:, free] = quat.relative(route.facing, rotations[:, free])
    rotations, free_translations, translations = (
        blend_cuts(rotations, frames, True),
        on_new_route(translations[:, free]),
        blend_cuts(translations, frames),
    )
    rotations[:, free], translations[:, free] = quat.multiply(new.facing, rotations[:, free]), free_translations
    # A root bone above the hips goes along the path, and not back at each cut.
    template = timing.sample(motion, plan.progress / motion.rate, motion.rate)
    template = replace(template, scales=motion.take(frames).scales, **motion.marks(lambda marks: marks[frames]))

    # A planted foot keeps the pivot that it has, however the path turns above it.
    own_heading = route.heading[frames[0]] + np.append(0, np.cumsum(np.gradient(route.heading)[frames[:-1]]))
    turning = _steady_while_planted(heading - own_heading, standing[frames])
    facing = quat.about(Z, own_heading[:, None] + turning)
    soles, toes = (
        quat.multiply(facing, blend_cuts(quat.relative(route.facing, own), frames, True))
        for own in (feet.rotations, feet.toes)
    )
    stance = feet.stance and feet.stance.each(lambda values: blend_cuts(values, frames))
    targets = FootTargets(on_new_route(feet.ankles), soles, blend_cuts(feet.offsets, frames), toes, stance)
    return signals.from_free(rotations, translations, template), targets, new


def replayed(problem: Problem, feet: FootTargets, own: Route, plan: StepPlan) -> tuple[Problem, Route]:
    """The problem in the order of the plan, and its new route."""
    constraints, rate = problem.constraints, problem.motion.rate
    timing.check_length(len(plan.frames), len(problem.motion.skeleton))
    motion, feet, route = _resequence(problem.motion, feet, constraints.contacts.any(axis=2), own, plan)
    lock = constraints.lock or FootLock(slip_only=True)
    planned = Problem(
        problem.source.take(plan.frames),
        motion,
        replace(replace(constraints, feet=None).at(plan.frames), feet=feet, lock=lock),
        timing.chained(problem.time_map, TimeMap(plan.progress / rate, motion.times)),
        problem.original and problem.original.take(plan.frames),
        contact.carried(problem.contacts, plan.progress),
    )
    return planned, route
