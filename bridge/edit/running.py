"""Running steps on what was read from a rig."""

from collections.abc import Sequence

import numpy as np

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
from ..io import references
from ..io.anchors import SceneAnchors

MEMORY = Memory()


def pins_of(take: Take) -> tuple[Pin, ...]:
    """Those that earlier steps left on what was read. An original has none."""
    return stored_pins.unpacked(records.record_of(take.track).pins, take.motion)


def run(
    take: Take,
    steps: Sequence[Step],
    constraints: tuple[Pin, ...] = (),
    earlier: Timeline = (),
    drafted_from: int | None = None,
    thinned: bool = False,
) -> Run:
    """`constraints` are the pins that stand for the rig's own IK. The rest is as for `runner.run`."""
    names = runner.references_of([step for step in steps if not step.effect.pins])
    clips = {name: references.load(name, take.rig) for name in names}
    pins = (*pins_of(take), *constraints)
    return runner.run(steps, take.motion, clips, MEMORY, pins, SceneAnchors(take), earlier, drafted_from, thinned)


def movement(motion: Motion) -> float:
    """One number that any real change of a result moves, and that renaming, adding or posing a still bone does not."""
    turns = motion.rotations[:: 1 + len(motion) // 200]
    steps = length(np.diff(turns, axis=0)).sum(axis=0)
    from_rest = rotations.angle(turns, motion.skeleton.rest_rotations).mean(axis=0)
    return float(motion.duration + steps.sum() + from_rest[steps > 1e-4].sum())
