"""Steps on a rig with constraints. Only Blender knows what its keys give, so the run is split where that is needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.analysis.quality import worsening
from ...core.anatomy import body_parts, loose_chains
from ...core.clip.anchors import Anchors
from ...core.clip.edit import Edit
from ...core.clip.motion import Motion
from ...core.clip.pins import Pin
from ...core.clip.timeline import Timeline, Timing
from ...core.effects import scope
from ...core.errors import MotionError
from ...core.maths.vectors import Array
from ...core.notes import Note
from ...core.recipes import pinning, solving
from ...core.recipes.pin_offsets import PinOffset
from ...core.recipes.run import Run
from ...core.recipes.step import Step
from ..convert import reading, writing
from ..convert.reading import Take
from ..data import current, keys
from ..history.history import History
from ..io.stored_anchors import StoredAnchors
from ..rig import characters, evaluation, ik_limbs, rigify
from . import commit, overruled, planning, running
from .planning import Plan


def _stretches(rig: Object, steps: Sequence[Step]) -> Iterator[list[int]]:
    """The indices of steps that can share one reading. One that filters the channels leaves the pose unknown."""
    # A Rigify body can be written back whole. Another rig's driven joints cannot, even to move them in time.
    read_as = {"time": "pose"} if rigify.layout_of(rig) else {}
    needs = {index: step.effect.needs for index, step in enumerate(steps) if not step.skipped}
    for need, group in groupby(needs, lambda index: read_as.get(needs[index], needs[index])):
        indices = list(group)
        if need == "channels":
            yield from ([index] for index in indices)
        else:
            yield list(range(indices[0], indices[-1] + 1))


def _on_the_body(step: Step) -> Step:
    return replace(step, effect=replace(step.effect, needs="pose"))


def _is_a_filter(step: Step) -> bool:
    effect = step.effect
    return effect.needs == "channels" and not (effect.as_keyed or effect.rearranges or effect.reads_every_bone)


def _for_rigify(step: Step, take: Take) -> Step:
    """The step with its body part or bones in the terms of what was read: the controls, or the body that they move."""
    in_preset = step.preset.given_scope if step.preset and "part" in step.effect.scope else {}
    if step.preset and in_preset.keys() & {"part", "bones"}:
        own = _for_rigify(replace(step, scope=step.preset.scope, preset=None), take).scope
        use = replace(step.preset.use, keep_timing=step.preset.keeps_timing)
        return replace(step, preset=replace(step.preset, use=use, scope=own))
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


def _for_mirroring(history: History, steps: Sequence[Step]) -> tuple[Sequence[Step], list[Note]]:
    """Controls swap sides with all that they drive, unless the two sides are not driven alike."""
    rig = history.rig
    swaps = [step.effect.rearranges and step.effect.needs == "channels" and not step.skipped for step in steps]
    if not any(swaps):
        return steps, []
    if not rigify.layout_of(rig):
        has_targets = any(obj.type == "EMPTY" for obj in characters.loose_parts(rig))
        return steps, [Note.warning("IK targets that are objects of their own were not mirrored.")] * has_targets
    if not rigify.has_uneven_switches(rig, history.track):
        return steps, []
    on_body = [_on_the_body(step) if swap else step for step, swap in zip(steps, swaps, strict=True)]
    return on_body, [Note.warning("Left and right differ in IK or FK, so the body was mirrored without the fingers.")]


def _for_switches(history: History, steps: Sequence[Step]) -> Sequence[Step]:
    """A filter would smear the leap that a control makes at a keyed switch, so it is given the body instead.

    So is one that looks for hits or key poses, which controls do not show, unless it is given some of those.
    """
    if not (layout := rigify.layout_of(history.rig)):
        return steps
    has_switch = rigify.throws_a_switch(history.rig, history.track)

    def filters_body(step: Step) -> bool:
        wants_body = getattr(step.settings, "reads_the_body", False) and not step.scope.bones
        filters = _is_a_filter(step) and (has_switch or wants_body)
        return filters and not (step.scope.bones and set(step.scope.bones).isdisjoint(layout.needed))

    return [_on_the_body(step) if filters_body(step) else step for step in steps]


def _for_plain_bodies(rig: Object, steps: Sequence[Step]) -> Sequence[Step]:
    """A filter is given the body wherever that can be written back, so that the solver keeps its feet and touches."""
    filters = [_is_a_filter(step) and not step.scope.bones for step in steps]
    if not any(filters) or rigify.layout_of(rig):
        return steps
    take = reading.read(rig, evaluate=False)
    if not take.motion.skeleton.roles or overruled.under_the_body(take) - {0}:
        return steps
    return [_on_the_body(step) if is_filter else step for step, is_filter in zip(steps, filters, strict=True)]


def _for_staging(history: History, steps: Sequence[Step], earlier: int) -> Sequence[Step]:
    """A goal can only be met again on the body, so steps that come after one are given that."""
    goals = [index - earlier for index, step in enumerate(history.planned) if step.effect.stages and not step.skipped]
    if not (goals and rigify.layout_of(history.rig)):
        return steps
    return [
        _on_the_body(step) if index > goals[0] and not step.effect.after_staging else step
        for index, step in enumerate(steps)
    ]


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
    must_show = may_be_overruled and not plan.run.steps[0].effect.as_keyed
    frames = _telling_frames(history, plan) if must_show else None
    before = None if frames is None else evaluation.deforming(rig, frames)
    notes = commit.commit(history, plan, from_original=False)
    characters.refresh(rig)
    if frames is not None and np.abs(evaluation.deforming(rig, frames) - before).max() < 1e-5:
        raise MotionError(
            f"The keys that this changes are overruled by constraints or IK, so nothing would show. {writing.BAKE}"
        )
    return notes


def _with_ik_as_pins(take: Take) -> tuple[Take, tuple[Pin, ...]]:
    """An evaluated take in which limbs with IK or limits pass for plain ones, and the pins that stand for the IK."""
    skeleton = take.motion.skeleton
    limbs = ik_limbs.find(take.rig, skeleton)
    driven = frozenset(overruled.joints(take)).difference(*(limb.joints for limb in limbs))
    if driven == skeleton.driven:
        return take, ()
    plain = replace(skeleton, driven=driven)
    pins = tuple(pin for limb in limbs for pin in limb.pins(take.motion))
    return replace(take, motion=replace(take.motion, skeleton=plain)), pins


@dataclass(frozen=True, eq=False)
class _Before:
    """The body before a change that sees only its channels."""

    motion: Motion
    offsets: list[PinOffset]
    notes: list[Note]

    @staticmethod
    def of(history: History) -> "_Before":
        take, constraints = _with_ik_as_pins(reading.read(history.rig))
        pins = (*running.pins_of(take), *constraints)
        return _Before(take.motion, *pinning.measure_offsets(pins, take.motion, Anchors(StoredAnchors(history, take))))


def _has_ik_limbs(take: Take) -> bool:
    return not rigify.layout_of(take.rig) and bool(ik_limbs.find(take.rig, take.motion.skeleton))


def _filters_rigify(plan: Plan) -> bool:
    return bool(plan.channels and plan.run.steps[0].effect.needs == "channels" and rigify.layout_of(plan.take.rig))


def _must_be_looked_at(plan: Plan) -> bool:
    """Channels say nothing of the feet or of a pin, so Blender must show what body they give."""
    take = plan.take
    effect = plan.run.steps[0].effect
    if take.body or not take.motion.skeleton.driven or effect.needs == "pose" or effect.as_keyed or effect.rearranges:
        return False
    if effect.reads_every_bone:
        return False
    return _filters_rigify(plan) or bool(plan.run.pins or _has_ik_limbs(take))


def _mend(history: History, before: _Before, done: Plan, earlier: Timeline) -> list[Note]:
    """Hand the body that the changed channels give to the solver, and hold its pins."""
    take = reading.read(history.rig)
    step, changed = done.run.steps[-1], done.run.edit
    replants = _filters_rigify(done) and len(take.motion) == len(before.motion)
    body = _with_ik_as_pins(take)[0].motion
    motion = body
    if replants:
        within = scope.fitted(_for_rigify(step, take).as_run(earlier).scope, before.motion)
        motion = solving.replanted(before.motion, body, within, changed.limits)
    seen = Edit(motion, changed.time_map, changed.scale)
    held = pinning.enforce_pins(before.offsets, seen, Anchors(StoredAnchors(history, take)), motion.rate)
    # Whatever the step was, this poses the body.
    posing = replace(step, effect=replace(step.effect, needs="pose", resizes=False))
    run = Run.start(body).then(posing, Edit(held.motion, pins=held.pins))
    commit.commit(history, planning.plan(take, history.track, run), from_original=False)
    characters.refresh(history.rig)
    return [
        *before.notes,
        *held.notes,
        *(worsening([before.motion], held.motion, snaps=step.effect.snaps) if replants else ()),
    ]


def _plan(
    rig: Object,
    history: History,
    steps: list[Step],
    earlier: Timeline,
    drafted_from: int | None,
    known: dict[bool, Take],
) -> Plan:
    needs = {step.effect.needs for step in steps if not step.skipped}
    is_pinned_rigify = bool(history.record.pins and rigify.layout_of(rig))
    evaluate = "pose" in needs or ("time" in needs and is_pinned_rigify)
    if any(step.effect.rearranges for step in steps):
        take = reading.read(rig, evaluate=evaluate, with_root=True)
    else:
        take = known[evaluate] = known.get(evaluate) or reading.read(rig, evaluate=evaluate)
    if steps[0].effect.reads_every_bone and (steps[0].scope.bones or loose_chains.find(take.motion)):
        take = reading.read(rig, every_bone=True)
    if rigify.layout_of(rig):
        steps = [step if step.skipped else _for_rigify(step, take) for step in steps]
    seen, constraints = _with_ik_as_pins(take) if evaluate else (take, ())
    return planning.plan(take, history.track, running.run(history, seen, steps, constraints, earlier, drafted_from))


class Played(NamedTuple):
    plans: list[Plan]  # those that changed something
    steps: list[Step]  # with what they have read
    timeline: Timeline
    notes: list[Note]


def apply(
    history: History,
    steps: Sequence[Step],
    earlier: Timeline,
    drafted_from: int | None = None,
    first_takes: dict[bool, Take] | None = None,
) -> Played:
    """On the keys as they are, which steps of the `earlier` timeline made.

    `first_takes` keeps the readings of these keys, by whether they were evaluated, for another call on the same.
    """
    rig, done = history.rig, list[Plan]()
    steps = _for_plain_bodies(rig, _for_switches(history, _for_staging(history, steps, len(earlier))))
    steps, notes = _for_mirroring(history, steps)
    made, timeline = list(steps), [Timing()] * len(steps)
    known = {} if first_takes is None else first_takes
    for indices in _stretches(rig, steps):
        first = indices[0]
        so_far = [*earlier, *timeline[:first]]
        drafted = None if drafted_from is None else drafted_from - first
        plan = _plan(rig, history, [steps[index] for index in indices], so_far, drafted, known)
        timeline[first : indices[-1] + 1] = plan.run.timeline_with_remarks()
        made[first : indices[-1] + 1] = plan.run.steps
        notes += [*plan.run.notes(), *plan.notes]
        if plan.run.changed_nothing() and not commit.resizes_character(history, plan):
            continue
        is_exact = drafted is None or drafted >= len(indices)
        before = _Before.of(history) if is_exact and _must_be_looked_at(plan) else None
        notes += _commit_if_it_shows(history, plan)
        mended = _mend(history, before, plan, so_far) if before else []
        notes += mended
        last, more = timeline[indices[-1]], (own for note in (*plan.notes, *mended) for own in note.remarks)
        timeline[indices[-1]] = replace(last, remarks=(*last.remarks, *more))
        done.append(plan)
        known = {}
    return Played(done, made, timeline, notes)
