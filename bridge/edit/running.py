"""Running steps on what was read from a rig."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import Object

from ...core import version
from ...core.clip.motion import Motion
from ...core.clip.pins import Pin
from ...core.clip.timeline import Timeline
from ...core.errors import MotionError
from ...core.maths import quat
from ...core.maths.vectors import length
from ...core.recipes import runner
from ...core.recipes.memory import Memory
from ...core.recipes.provenance import Input
from ...core.recipes.rescaling import Rescale, ratio
from ...core.recipes.run import Run
from ...core.recipes.step import Step
from ..convert import reading
from ..convert.reading import Take
from ..data import background
from ..data.tracks import Track
from ..data.transaction import Transaction
from ..history import records, stored_pins
from ..history.history import History
from ..io import inputs, references, shared_steps, sources, stored_scenery
from ..io.stored_anchors import StoredAnchors
from ..rig import suspending
from .live import as_seen

MEMORY = Memory()


def pins_of(take: Take) -> tuple[Pin, ...]:
    """Those that earlier steps left on what was read. An original has none."""
    return stored_pins.unpacked(records.record_of(take.track).pins, take.motion)


def by_this_release(step: Step) -> Step:
    return step.with_provenance(release=version.NUMBER)


def made_on(step: Step, take: Take) -> Step:
    """The step as this release runs it. What it does not remember of the character yet, it takes from this reading."""
    made, motion = step.provenance, take.motion
    if step.skipped:
        return step
    if made.constrained is None:
        constrained, carried = suspending.present(take.rig)
        made = replace(made, constrained=constrained, carried=carried)
    return replace(
        step,
        provenance=replace(
            made,
            release=version.NUMBER,
            frame_time=made.frame_time or motion.frame_time,
            rig_scale=made.rig_scale or motion.setup.rig_scale,
            unit=made.unit or motion.setup.unit / take.magnified,
            fitted_shapes=made.fitted_shapes or motion.skeleton.fitted_shapes,
        ),
    )


def note_anchors(history: History, steps: Sequence[Step]) -> None:
    """Have all runs hold on to what these pins have read. A new pin takes its object as that is now."""
    history.planned = steps
    pins = [step for step in steps if step.effect.pins and step.settings.on]
    history.anchors = {step.settings.on: {} for step in pins}
    new = {step.settings.on for step in pins if not (step.provenance.inputs or step.skipped)}
    for item in (item for step in pins for item in step.provenance.inputs):
        if item.name not in new or not sources.change(item, history.rig, {}):
            history.anchors[item.name][item.bone] = item


def with_anchors(history: History, step: Step) -> Step:
    """A pin's step with what the runs have read for it."""
    if not (step.effect.pins and step.settings.on in history.anchors):
        return step
    return step.with_provenance(inputs=tuple(history.anchors[step.settings.on].values()))


def _with_some_steps(rig: Object, track: Track, later: Sequence[Step]) -> Motion | None:
    """Another of the rig's actions, without the steps that these later ones repeat. None if it is read as it plays."""
    own, left_out = records.record_of(track), shared_steps.split(track, later).left_out
    reshapes = any(step.resizes and step.effect.reshapes for step in (*own.steps, *later))
    if not (left_out or (reshapes and not own.original)) or reading.steps_through_frames(rig):
        return None
    if left_out and shared_steps.has_new_edits(rig, track):
        raise MotionError(
            f"'{track.action.name}' has new hand edits on top of its {left_out[0]}, which this action applies too. "
            "Play it and use Refresh there first, so that they become a step."
        )
    with Transaction(trial=True) as trial:
        history = History(rig, track, trial)
        kept = shared_steps.split(track, later).kept
        note_anchors(history, kept)
        return run(history, reading.read_original(rig, track, own.from_adult or reshapes), kept).motion


def _read_clip(name: str, rig: Object, later: Sequence[Step], as_made: Rescale | None = None) -> Input:
    """For a step that these come after. `as_made` gives a clip of the scene the step's own rate."""
    track = sources.own_action(name, rig)
    motion = (_with_some_steps(rig, track, later) if track else None) or references.load(name, rig)
    if as_made and references.in_scene(name, rig)[0]:
        motion = as_made.motion(motion)
    return inputs.of_motion(name, motion, sources.of_clip(name, rig, later))


def _with_clips(step: Step, rig: Object, later: Sequence[Step]) -> Step:
    """The step with a copy of each reference clip. Those that it lacks are read now."""
    known = {item.name for item in step.provenance.inputs}
    missing = [] if step.skipped or step.effect.pins else [name for name in step.references() if name not in known]
    return step.with_provenance(inputs=(*step.provenance.inputs, *(_read_clip(name, rig, later) for name in missing)))


def read_again(step: Step, rig: Object, later: Sequence[Step], which: Collection[Input]) -> Step:
    """These of its clips, from their sources under the names that those have now, unless they are gone."""
    as_made = Rescale(time=ratio(step.provenance.frame_time, 1 / reading.fps_of(rig)))

    def again(item: Input) -> Input:
        name = sources.name_now(item, rig) if item in which else None
        return replace(_read_clip(name, rig, later, as_made), name=item.name) if name else item

    return step.with_provenance(inputs=tuple(map(again, step.provenance.inputs)))


def none_twice(steps: Sequence[Step], rig: Object, added: int) -> list[Step]:
    """A clip is read again if the steps from this index on repeat some of its own."""
    found = list(steps)
    for index, step in enumerate(steps[:added]):
        later, known = steps[index + 1 :], sources.Digests()
        twice = [
            item
            for item in step.provenance.inputs
            if sources.applied_twice(item, known, later) != sources.applied_twice(item, known, steps[index + 1 : added])
        ]
        with suppress(MotionError):  # it is out of date then, and Refresh says what is in the way
            found[index] = read_again(step, rig, later, twice)
    return found


def run(
    history: History,
    take: Take,
    steps: Sequence[Step],
    constraints: tuple[Pin, ...] = (),
    earlier: Timeline = (),
    drafted_from: int | None = None,
    thinned: bool = False,
) -> Run:
    """`constraints` are the pins that stand for the rig's own IK. The rest is as for `runner.run`."""
    steps = [
        _with_clips(made_on(as_seen.noted(history, step), take), take.rig, steps[index + 1 :])
        for index, step in enumerate(steps)
    ]
    steps = [stored_scenery.with_scenery(step, take) for step in steps]
    earlier_steps = [stored_scenery.with_scenery(step, take) for step in history.planned[: len(earlier)]]
    read = [step.provenance.inputs for step in steps if not (step.skipped or step.effect.pins or step.effect.stages)]
    clips = {item.digest: inputs.motion_of(item) for own in read for item in own}
    pins = (*pins_of(take), *constraints)
    call = partial(runner.run, steps, take.motion, clips, pins=pins, earlier=earlier, earlier_steps=earlier_steps)
    here = partial(call, MEMORY, surroundings=StoredAnchors(history, take), drafted_from=drafted_from, thinned=thinned)
    looks_at_scene = not all(pin.in_world for pin in pins) or any(step.effect.pins for step in steps)
    if looks_at_scene or drafted_from is not None:
        return here()
    found = background.compute(here, lambda so_far: partial(call, so_far=so_far))
    return here(so_far=found) if background.Job.current else found  # which puts it in the memory


def movement(motion: Motion) -> float:
    """One number that any real change of a result moves, and that renaming, adding or posing a still bone does not."""
    rotations = motion.rotations[:: 1 + len(motion) // 200]
    steps = length(np.diff(rotations, axis=0)).sum(axis=0)
    from_rest = quat.angle(rotations, motion.skeleton.rest_rotations).mean(axis=0)
    return float(motion.duration + steps.sum() + from_rest[steps > 1e-4].sum())
