"""Keeping each step's result, so that changing a step repeats only what follows it."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from ..anatomy.hand.props import props_of
from ..clip.collision_shape import CollisionShape
from ..clip.motion import Motion
from ..clip.pins import Pin
from ..maths.vectors import Array
from .run import Run
from .step import Step

BUDGET = 512 * 1024**2  # bytes
# A rig that is read again after a change of its body differs by the rounding of 32-bit floats.
_SAME = 5e-6  # metres, or quaternion components


@dataclass(frozen=True, eq=False)
class _Entry:
    run: Run
    references: Mapping[str, Motion]

    @property
    def clips(self) -> list[Motion]:
        staged = filter(None, (self.run.staging.unstaged, self.run.staging.placed))
        return [self.run.source, self.run.motion, *staged, *self.references.values()]


class Memory:
    """Runs are found by what their clips hold, so no change in a scene can make one stale."""

    def __init__(self, budget: int = BUDGET) -> None:
        self.budget = budget
        self._entries: list[_Entry] = []  # the longest unused first

    def clear(self) -> None:
        self._entries.clear()

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(map(_size, {clip for entry in self._entries for clip in entry.clips}))

    def keep(self, run: Run, references: Mapping[str, Motion]) -> None:
        used = {
            key: references[key] for step in run.steps if not step.skipped for key in step.reference_keys().values()
        }
        self._entries.append(_Entry(run, used))
        while self.size > self.budget:
            self._entries.pop(0)

    def longest_start(
        self,
        steps: Sequence[Step],
        source: Motion,
        references: Mapping[str, Motion],
        pins: tuple[Pin, ...] = (),
        beyond: int = 0,
    ) -> Run | None:
        """The kept run of this source that has done most of these steps, and more than `beyond`."""
        started = [entry for entry in self._entries if entry.run.steps == tuple(steps[: len(entry.run.steps)])]
        started = [entry for entry in started if len(entry.run.steps) > beyond]
        for entry in sorted(started, key=lambda entry: -len(entry.run.steps)):
            pairs = [(entry.run.source, source), *((clip, references[name]) for name, clip in entry.references.items())]
            if entry.run.source_pins == pins and all(same_clip(*pair) for pair in pairs):
                self._entries.remove(entry)
                self._entries.append(entry)
                return entry.run
        return None


def _size(motion: Motion) -> int:
    """Its arrays, and as much again for the world placements that are cached for it."""
    return 2 * (motion.rotations.nbytes + motion.translations.nbytes + motion.scales.nbytes)


def _shapes(motion: Motion) -> tuple[CollisionShape, ...]:
    return motion.skeleton.fitted_shapes.shapes if motion.skeleton.fitted_shapes else ()


def _facts(motion: Motion) -> tuple[object, ...]:
    skeleton = motion.skeleton
    hierarchy = skeleton.names, skeleton.parents, skeleton.roles, skeleton.connected, skeleton.driven
    marks = [None if marks is None else marks.tobytes() for marks in motion.marks().values()]
    shapes = [(shape.name, shape.joint) for shape in _shapes(motion)]
    shapes += [(prop.name, prop.is_held) for prop in props_of(motion)]
    body = skeleton.build, skeleton.fixed_build, shapes, motion.setup.unit_name
    return len(motion), motion.setup.calibration_frames, motion.loop_view, hierarchy, body, marks


def _numbers(motion: Motion) -> list[Array]:
    skeleton, setup = motion.skeleton, motion.setup
    measures = [skeleton.stature, setup.floor, setup.rig_scale, *setup.origin, *astuple(motion.scaling)]
    measures += [
        value for shape in _shapes(motion) for value in (*shape.centre, *shape.turn, *shape.half, shape.radius)
    ]
    measures += [value for prop in props_of(motion) for value in prop.points]
    ratios = np.log([motion.rate, motion.frame_time, setup.unit])
    rest = [skeleton.rest_rotations, skeleton.rest_translations, skeleton.tips]
    return [np.array(measures), ratios, *rest, motion.rotations, motion.translations, motion.scales]


def same_clip(a: Motion, b: Motion) -> bool:
    if a is b:
        return True
    if _facts(a) != _facts(b):
        return False
    return all(np.abs(ours - theirs).max() <= _SAME for ours, theirs in zip(_numbers(a), _numbers(b), strict=True))
