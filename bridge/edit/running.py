"""Running steps on what was read from a rig."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core import version
from ...core.clip.motion import Motion
from ...core.clip.pins import Pin
from ...core.clip.timeline import Timeline
from ...core.maths import rotations
from ...core.maths.vectors import length
from ...core.recipes import runner
from ...core.recipes.memory import Memory
from ...core.recipes.run import Run
from ...core.recipes.step import Step
from ..convert.reading import Take
from ..history import records, stored_pins
from ..history.history import History
from ..io import inputs, sources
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
            flesh=made.flesh or motion.skeleton.flesh,
        ),
    )


def note_anchors(history: History, steps: Sequence[Step]) -> None:
    """Have all runs hold on to what these pins have read. A new pin takes its object as that is now."""
    pins = [step for step in steps if step.effect.pins and step.settings.on]
    history.anchors = {step.settings.on: {} for step in pins}
    new = {step.settings.on for step in pins if not (step.provenance.inputs or step.skipped)}
    for item in (item for step in pins for item in step.provenance.inputs):
        if item.name not in new or not sources.has_changed(item, history.rig, {}):
            history.anchors[item.name][item.bone] = item


def with_anchors(history: History, step: Step) -> Step:
    """A pin's step with what the runs have read for it."""
    if not (step.effect.pins and step.settings.on in history.anchors):
        return step
    return step.with_provenance(inputs=tuple(history.anchors[step.settings.on].values()))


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
    steps = [inputs.with_clips(made_on(as_seen.noted(history, step), take), take.rig) for step in steps]
    read = [step.provenance.inputs for step in steps if not (step.skipped or step.effect.pins)]
    clips = {item.digest: inputs.motion_of(item) for own in read for item in own}
    pins = (*pins_of(take), *constraints)
    anchors = StoredAnchors(history, take)
    return runner.run(steps, take.motion, clips, MEMORY, pins, anchors, earlier, drafted_from, thinned)


def movement(motion: Motion) -> float:
    """One number that any real change of a result moves, and that renaming, adding or posing a still bone does not."""
    turns = motion.rotations[:: 1 + len(motion) // 200]
    steps = length(np.diff(turns, axis=0)).sum(axis=0)
    from_rest = rotations.angle(turns, motion.skeleton.rest_rotations).mean(axis=0)
    return float(motion.duration + steps.sum() + from_rest[steps > 1e-4].sum())
