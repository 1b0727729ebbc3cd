"""Steps on a rig with constraints. Only Blender knows what its keys give, so the run is split where that is needed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from bpy.types import Object

from ...core.analysis.quality import worsening
from ...core.anatomy import body_parts
from ...core.clip.edit import Edit
from ...core.effects import scope
from ...core.errors import MotionError
from ...core.maths.vectors import Array
from ...core.notes import Note
from ...core.recipes.run import Run
from ...core.recipes.step import Step
from ..convert import reading, writing
from ..convert.reading import Take
from ..data import current, keys
from ..history.history import History
from ..rig import characters, evaluation, rigify
from . import commit, planning, running
from .planning import Plan


def _stretches(rig: Object, steps: Sequence[Step]) -> Iterator[list[Step]]:
    """Steps that can share one reading. One that filters the channels leaves the pose unknown."""
    # A Rigify body can be written back whole. Another rig's driven joints cannot, even to move them in time.
    read_as = {"time": "pose"} if rigify.layout_of(rig) else {}
    active = (step for step in steps if not step.muted)
    for needs, group in groupby(active, lambda step: read_as.get(step.effect.needs, step.effect.needs)):
        if needs == "channels":
            yield from ([step] for step in group)
        else:
            yield list(group)


def _for_rigify(step: Step, take: Take) -> Step:
    """The step with its body part or bones in the terms of what was read: the controls, or the body that they move."""
    chosen, skeleton = step.scope, take.motion.skeleton
    if take.body and chosen.bones:
        for bone in chosen.bones:
            if bone not in current.bones(take.rig):
                skeleton.index(bone)  # refuses
        parts = {rigify.part_of(bone) for bone in chosen.bones if bone not in skeleton.names}
        labelled = zip(skeleton.names, body_parts.labels(skeleton), strict=True)
        bones = [name for name, part in labelled if part in parts or name in chosen.bones]
    elif not take.body and chosen.part != "all" and not chosen.bones:
        bones = rigify.controls_in(take.rig, chosen.part)
    else:
        return step
    return replace(step, scope=replace(chosen, bones=tuple(bones)))


def _telling_frames(history: History, plan: Plan) -> Array:
    """Frames at which an edit should show: some all along, and where it changed a few channels most."""
    take = plan.take
    frames = list(np.linspace(take.frames[0], take.frames[-1], 9))
    for channel in plan.channels[:: 1 + len(plan.channels) // 8]:
        curve = history.track.find_curve(*channel.addresses[0])
        if curve and len(channel.values) == len(take.frames):
            was = keys.sample(curve, keys.coordinates(curve), take.frames)
            frames.append(take.frames[np.argmax(np.abs(channel.values[:, 0] - was))])
    return np.array(frames)


def _commit_if_it_shows(history: History, plan: Plan) -> list[Note]:
    rig, time_map = history.rig, plan.run.edit.time_map
    may_be_overruled = plan.take.motion.skeleton.driven - {0} and (plan.channels or (time_map and not time_map.cuts))
    frames = _telling_frames(history, plan) if may_be_overruled else None
    before = None if frames is None else evaluation.deforming(rig, frames)
    notes = commit.commit(history, plan, from_original=False)
    characters.refresh(rig)
    if frames is not None and np.abs(evaluation.deforming(rig, frames) - before).max() < 1e-5:
        raise MotionError(
            f"The keys that this changes are overruled by constraints or IK, so nothing would show. {writing.BAKE}"
        )
    return notes


def _replant(history: History, before: Take, step: Step) -> list[Note]:
    """Filtered controls say nothing of the feet, so look at the body that they now give, and plant it."""
    take = reading.read(before.rig)
    if len(take.motion) != len(before.motion):
        return []
    planted = scope.replanted(before.motion, take.motion) if step.scope.keep_feet else take.motion
    plan = planning.plan(take, history.track, Run.start(take.motion).then(step, Edit(planted)))
    commit.commit(history, plan, from_original=False)
    characters.refresh(before.rig)
    return worsening([before.motion], planted)


def _plan(rig: Object, history: History, steps: list[Step]) -> Plan:
    take = reading.read(rig, evaluate=any(step.effect.needs == "pose" for step in steps))
    if rigify.layout_of(rig):
        steps = [_for_rigify(step, take) for step in steps]
    return planning.plan(take, history.track, running.run(take, steps))


def apply(history: History, steps: Sequence[Step]) -> tuple[list[Plan], list[Note]]:
    """On the keys as they are. Returns the plans that changed something, and all notes."""
    rig, done, notes = history.rig, list[Plan](), list[Note]()
    for stretch in _stretches(rig, steps):
        plan = _plan(rig, history, stretch)
        notes += plan.run.notes()
        if plan.run.changed_nothing() and not commit.resizes_character(history, plan):
            continue
        filters_rigify = plan.channels and stretch[0].effect.needs == "channels" and rigify.layout_of(rig)
        body = reading.read(rig) if filters_rigify else None
        notes += _commit_if_it_shows(history, plan)
        if body:
            notes += _replant(history, body, stretch[0])
        done.append(plan)
    return done, notes
