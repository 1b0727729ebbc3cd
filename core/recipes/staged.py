"""Keeping a clip on its path and its ground, with its gaze and its hands, through later steps.

A later step changes the performance as it was before it was staged, and the goals are then met again. So Old after
Follow gives what Follow after Old gives.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..analysis import signals
from ..clip import deck, stepped, timeline, timing
from ..clip.anchors import Anchors, OtherClips, Surroundings
from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.timeline import Timeline
from ..clip.timing import TimeMap
from ..effects import scope
from ..effects.base import Context
from ..errors import MotionError
from ..maths.vectors import Array
from ..notes import Note
from ..solve.staging import stage
from ..world import goals
from ..world.goals import Goal, GroundGoal, HandGoal, PathGoal, WithGoal
from ..world.scenery import Scenery
from . import one_step, pinning
from .run import Run, Staging
from .step import Step

_NO_DISTANCE = 1e-6  # metres
_OFF_ITS_CARRIER = 0.02  # metres


def _with_goal(step: Step, motion: Motion, seconds: Array) -> WithGoal:
    """`seconds` are those of the step's own input at each of the clip's frames, (frames,)."""
    context = replace(Context.whole(motion), frames=scope.weights_at(seconds, step.scope), scenery=step.scenery or {})
    made = step.effect.run(motion, step.settings, context)
    assert isinstance(made, WithGoal)
    return made


def _surviving(step: Step, held: Sequence[Goal]) -> tuple[Goal, ...]:
    """A loop and another character have nothing to do with the set. A cut or a join leaves the path's ends behind."""
    if step.retargets or step.effect.loops:
        return ()
    return tuple(goal for goal in held if not (step.effect.cuts and isinstance(goal, PathGoal)))


def left_by(steps: Sequence[Step], earlier: Timeline, motion: Motion) -> Staging:
    """The goals of the steps, with this timeline, that made a clip's keys."""
    found: tuple[Goal, ...] = ()
    for index, step in enumerate(steps):
        if not step.skipped:
            found = _surviving(step, found)
        if step.effect.stages and not (step.skipped or step.is_outside):
            with suppress(MotionError):  # the rig or the range is no longer what it was
                seconds = timeline.backward(earlier[index:], motion.times)
                found += tuple(filter(None, [_with_goal(step.as_run(earlier[:index]), motion, seconds).goal]))
    return Staging(found)


def _has(staging: Staging, kind: type) -> bool:
    return any(isinstance(goal, kind) for goal in staging.goals)


def _is_placed(staging: Staging) -> bool:
    return _has(staging, PathGoal) or _has(staging, GroundGoal)


def _recovered(staging: Staging, motion: Motion, draft: bool) -> Staging:
    """With an unstaged clip that has the result's own frames."""
    placed = staging.placed or stepped.with_in_betweens(motion)
    is_on_ground = _has(staging, GroundGoal)
    unstaged = stage.levelled(placed, draft).motion if is_on_ground else placed
    return replace(staging, unstaged=unstaged, placed=placed, time_map=None, has_stair_steps=is_on_ground)


def _for_the_unstaged(step: Step, staging: Staging) -> Step:
    """On a set, the way must stay where it is, unless a path has it planned anew."""
    is_planned = _has(staging, PathGoal) and not (staging.has_stair_steps or step.has_moments)
    keeps_world = step.scope.world == "auto" and _is_placed(staging) and not is_planned
    return replace(step, scope=replace(step.scope, world="keep")) if keeps_world else step


def _staged_again(motion: Motion, staging: Staging, change: Edit, draft: bool) -> tuple[Edit, Staging]:
    """`change` is an edit of the unstaged clip. Returns one of the result."""
    assert staging.unstaged
    placed = stage.place(stepped.with_in_betweens(change.motion), staging.goals, draft, staging.has_stair_steps)
    back = Edit(staging.unstaged, staging.time_map and staging.time_map.inverse())
    edit = back.then(change).then(replace(placed, notes=()))
    if edit.time_map is None and len(edit.motion) != len(motion):
        edit = replace(edit, time_map=TimeMap.uniform(motion.duration, edit.motion.duration))
    held = tuple(goals.retimed(goal, edit.time_map, motion, edit.motion) for goal in staging.goals)
    acted = stage.act(placed.motion, held, draft)
    warnings = (*placed.notes, *acted.notes)
    staging = Staging(held, change.motion, placed.motion, placed.time_map, staging.has_stair_steps, warnings)
    return replace(edit, motion=acted.motion, pins=()), staging


def _adding_a_goal(step: Step, motion: Motion, staging: Staging, draft: bool) -> tuple[Edit, Staging]:
    scope.time_weights(motion, step.scope, 0)  # refuses a range outside the clip
    made = _with_goal(step, motion, motion.times)
    assert made.goal
    held = (*staging.goals, made.goal)
    if not staging.goals:
        staging = _recovered(staging, motion, draft)
    if isinstance(made.goal, PathGoal | GroundGoal):
        staging = replace(staging if staging.unstaged else _recovered(staging, motion, draft), goals=held)
        assert staging.unstaged
        edit, staging = _staged_again(motion, staging, Edit(staging.unstaged), draft)
        return replace(edit, notes=made.notes), staging
    # On keys the earlier gaze is there already, but a turn of the chest takes a held hand along.
    acting = held if staging.placed else [goal for goal in held if goal is made.goal or isinstance(goal, HandGoal)]
    acted = stage.act(staging.placed or stepped.with_in_betweens(motion), acting, draft)
    warnings = tuple(dict.fromkeys((*staging.warnings, *acted.notes)))
    return replace(acted, notes=made.notes), replace(staging, goals=held, warnings=warnings)


def _by_its_carrier(step: Step, motion: Motion, edit: Edit, draft: bool) -> Edit:
    """A rig that a constraint or a parent moves must keep that pace, or its planted feet would slide."""
    is_carried = 0 in motion.skeleton.driven and np.ptp(motion.translations[:, 0], axis=0).max() > _OFF_ITS_CARRIER
    changes_pace = step.effect.world and step.effect.needs == "pose" and not step.retargets
    if not (is_carried and changes_pace and signals.has_body(motion)) or deck.at_rest_on_deck(motion) is not motion:
        return edit
    ends = (signals.body_path(clip)[-1, :2] for clip in (motion, edit.motion))
    if edit.time_map or np.abs(np.subtract(*ends)).max() > _OFF_ITS_CARRIER:
        with suppress(MotionError):  # it does not walk
            pace = PathGoal(partner=Scenery(motion), distance=_NO_DISTANCE)
            edit = edit.then(replace(stage.place(edit.motion, [pace], draft), notes=(), pins=edit.pins))
    carrier = timing.sample(motion, edit.motion.times, edit.motion.rate)
    return replace(edit, motion=signals.under_parents(edit.motion, carrier))


def run_step(
    step: Step,
    done: Run,
    references: Mapping[str, Motion],
    surroundings: Surroundings | None,
    earlier: Timeline,
    draft: bool,
) -> tuple[Edit, Staging]:
    """`earlier` is the timeline of all steps before it."""
    motion, staging = done.motion, done.staging
    can_be_staged = motion.skeleton.roles and not (
        step.effect.after_staging or one_step.sees_only_controls(step, motion)
    )
    if step.is_outside or len(motion) < 2 or not (step.effect.stages or (staging.goals and can_be_staged)):
        edit = one_step.run_step(step, done, references, surroundings, earlier, draft)
        if not staging.goals:
            return _by_its_carrier(step, motion, edit, draft), staging
        if step.effect.pins or edit.motion is motion:
            return edit, staging
        held = (goals.retimed(goal, edit.time_map, motion, edit.motion) for goal in _surviving(step, staging.goals))
        return edit, Staging(tuple(held), warnings=staging.warnings)

    anchors = Anchors(surroundings or OtherClips(references)).after(done.edit)
    pins, is_placed = done.pins, _is_placed(staging)
    if step.effect.stages:
        if len(motion.performance()) < 4:
            raise MotionError("The clip has fewer than four frames, too few to stage. Choose a longer one.")
        edit, staging = _adding_a_goal(step.as_run(earlier), motion, staging, draft)
        if isinstance(staging.goals[-1], PathGoal | GroundGoal) and any(
            pin.by_ik and "foot" in pin.part for pin in pins
        ):
            raise MotionError("The feet follow IK targets of their own, so no step can be moved. Use Bake to FK Copy.")
        if isinstance(staging.goals[-1], PathGoal) and (ended := pinning.on_the_set(pins, motion, anchors)):
            pins = tuple(pin for pin in pins if pin not in ended)
            edit = replace(edit, notes=(*edit.notes, Note.warning("Pins on the set end with Follow. Pin after it.")))
    else:
        # A range or a keyed influence means moments of the result, where one cycle may be played many times.
        needs_the_results_frames = staging.time_map and (step.has_moments or step.effect.cuts)
        staging = _recovered(staging, motion, draft) if needs_the_results_frames or not staging.unstaged else staging
        staging = replace(staging, goals=_surviving(step, staging.goals))
        assert staging.unstaged
        on_unstaged = replace(done, edit=replace(done.edit, motion=staging.unstaged, pins=() if is_placed else pins))
        change = one_step.run_step(
            _for_the_unstaged(step, staging), on_unstaged, references, surroundings, earlier, draft
        )
        if change.motion is staging.unstaged:
            return Edit(motion, notes=change.notes, pins=pins), done.staging
        edit, staging = _staged_again(motion, staging, change, draft)
    if (smooth := stepped.with_in_betweens(motion)) is not motion and len(smooth) == len(edit.motion):
        edit = replace(edit, motion=stepped.held_like(motion, edit.motion, one_step.source_frames(motion, edit)))
    edit = replace(edit, same_poses=False, kept_world=edit.kept_world or is_placed)
    edit = one_step.with_pins_held(step, motion, edit, pins, anchors, timing.key_rate(done.source))
    return one_step.with_helper_bones(step, motion, edit, references), staging
