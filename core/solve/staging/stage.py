"""Meeting a clip's goals: first where it walks and what it stands on, and then its gaze and its hands."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...analysis import signals
from ...clip.calibration_frames import with_calibration_frames
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.stretch import ending_on_a_frame
from ...contact.feet import find_contacts
from ...contact.hands.uses import no_uses
from ...contact.touches import NOTHING, WORLD
from ...world.goals import GazeGoal, Goal, GroundGoal, HandGoal, PathGoal
from ...world.mesh import TriangleMesh
from ...world.scenery import Line
from .. import solver
from ..constraints import Constraints
from ..planning.seats import between_hips
from ..problem import Problem
from . import following
from .adapting import adapt
from .foot_placement import Ground, back_on_the_ground
from .gaze import look
from .hand_holding import hold_hands
from .sole_shape import sole_shapes
from .troubles import Trouble, warnings_of


@lru_cache(maxsize=2)
def _joined(meshes: tuple[TriangleMesh, ...]) -> TriangleMesh:
    return meshes[0] if len(meshes) == 1 else TriangleMesh.joined(meshes)


def _start_height(clip: Motion, path: PathGoal | None) -> float:
    """Under which the ground is looked for where the walk starts."""
    if path and path.path and isinstance(line := path.path.seen_by(clip), Line):
        return max(float(line.points[-1 if path.reverse else 0, 2]), clip.setup.floor)
    if path and path.partner:
        return float(Problem.of(path.partner.clip_for(clip)[0].take(slice(0, 1))).feet.ankles[..., 2].min())
    return float(Problem.of(clip.take(slice(0, 1))).feet.ankles[..., 2].min())


def _solved(whole: Motion, problem: Problem, ground: Ground | None, troubles: Sequence[Trouble], draft: bool) -> Edit:
    constraints = problem.constraints
    assert constraints.anchors is not None
    on_body = np.where(constraints.anchors == WORLD, NOTHING, constraints.anchors)
    constraints = replace(constraints, hand_uses=no_uses(len(on_body)))  # the arms have gone along with the trunk
    constraints = replace(constraints, anchors=on_body, whole=not draft, limits="none" if draft else "knees")
    motion = solver.solve(problem.source, problem.motion, constraints).motion.as_one_off(False)
    if ground and not draft:
        motion = back_on_the_ground(motion, problem.feet, sole_shapes(problem.source), ground)
    start = whole.setup.calibration_frames / whole.rate
    edit = Edit(motion, problem.time_map, notes=tuple(warnings_of(troubles, motion, start)), kept_world=True)
    if start:  # the calibration pose goes to where the performance now begins
        way = between_hips(motion)[0] - between_hips(whole)[whole.setup.calibration_frames]
        edit = with_calibration_frames(signals.carried(whole, np.tile(way, (len(whole), 1))), edit)
    return ending_on_a_frame(edit)


def place(whole: Motion, goals: Sequence[Goal], draft: bool = False, has_stair_steps: bool = False) -> Edit:
    """On its path and its ground. The last path counts, and all grounds together."""
    path = next((goal for goal in reversed(goals) if isinstance(goal, PathGoal)), None)
    grounds = [goal for goal in goals if isinstance(goal, GroundGoal)]
    if not (path or grounds):
        return Edit(whole)
    clip, meshes = whole.performance(), (own.seen_by(whole) for goal in grounds for own in goal.meshes)
    mesh = _joined(tuple(meshes)) if grounds else None
    height = _start_height(clip, path)
    planned_on = None if has_stair_steps else mesh
    if path:
        problem, troubles = following.follow(
            clip, path, planned_on, height, whole.setup.calibration_frames / whole.rate
        )
    else:
        problem, troubles = following.over_stairs(clip, planned_on, height)
    ground = None
    if mesh:
        problem, ground, more = adapt(problem, mesh, height, grounds[-1].lean)
        troubles += more
    return _solved(whole, problem, ground, troubles, draft)


def levelled(whole: Motion, draft: bool = False) -> Edit:
    """A clip that stands on some ground, on its level floor again."""
    floor = whole.setup.floor
    problem, ground, _ = adapt(Problem.of(whole.performance().as_one_off()), TriangleMesh.level(floor), floor, 1.0)
    return _solved(whole, problem, ground, [], draft)


def act(whole: Motion, goals: Sequence[Goal], draft: bool = False) -> Edit:
    """With its gaze and its hands. The goals' weights are those of this clip."""
    first = whole.setup.calibration_frames
    placed = clip = whole.performance()
    start, troubles = first / whole.rate, list[Trouble]()
    for goal in goals:
        if isinstance(goal, GazeGoal):
            clip = look(clip, goal, goal.weights.on(whole)[first:], start)
    if clip is not placed and not draft:  # the chest has taken the arms along
        arms = clip.skeleton.mask(joint for arm in clip.skeleton.humanoid("Look At").arms for joint in arm.joints)
        clip = solver.solve(placed, clip, Constraints(find_contacts(placed), same_footsteps=True, joints=arms)).motion
    for goal in goals:
        if isinstance(goal, HandGoal):
            clip, more = hold_hands(clip, goal, goal.weights.on(whole)[first:], start)
            troubles += more
    edit = Edit(clip, notes=tuple(warnings_of(troubles, clip, start)))
    return replace(edit, motion=whole) if clip is placed else with_calibration_frames(whole, edit) if first else edit
