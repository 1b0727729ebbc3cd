"""The same frames and poses, counted in other seconds and metres: at another scene rate, or on a scaled object."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..clip.anchors import Anchor, Surroundings
from ..clip.edit import Edit
from ..clip.influence import influence_of
from ..clip.motion import Motion
from ..clip.pins import Pin
from ..clip.skeleton import Skeleton
from ..clip.timeline import Timing, moved_remarks
from ..clip.timing import TimeMap
from ..effects.cleanup import hand_edits
from ..effects.scope import Scope
from ..maths.rigid import Rigid
from ..maths.vectors import Array
from ..settings import describe
from .step import Step

_SAME = 1e-5  # relative: what the rounding of 32-bit floats leaves
_TYPED_DECIMALS = 6
_ROUNDING = 1e-10


def _as_typed(number: float) -> float:
    """There and back must give the very number, since a time that is half a frame is rounded one way or the other."""
    typed = round(number, _TYPED_DECIMALS)
    return typed if abs(typed - number) < _ROUNDING else number


def ratio(wanted: float, present: float) -> float:
    """Exactly 1 if they agree, or if either is not known."""
    return 1.0 if not (wanted and present) or math.isclose(wanted, present, rel_tol=_SAME) else wanted / present


@dataclass(frozen=True)
class Rescale:
    time: float = 1.0  # the factor on all seconds
    length: float = 1.0  # and on all metres

    def inverse(self) -> "Rescale":
        return Rescale(1 / self.time, 1 / self.length)

    def motion(self, motion: Motion) -> Motion:
        fps = _as_typed(1 / (self.time * motion.frame_time))
        timed = replace(motion, rate=_as_typed(motion.rate / self.time)).with_setup(frame_time=1 / fps)
        return timed.in_unit(self.length * motion.setup.unit, motion.setup.unit_name)

    def time_map(self, time_map: TimeMap | None) -> TimeMap | None:
        return time_map and TimeMap(self.time * time_map.source, self.time * time_map.result, time_map.cuts)

    def timing(self, timing: Timing) -> Timing:
        joins = tuple(replace(own, at=self.time * own.at, entry=self.time * own.entry) for own in timing.joins)
        return replace(
            timing,
            time_map=self.time_map(timing.time_map),
            joins=joins,
            duration=timing.duration and self.time * timing.duration,
            remarks=moved_remarks(timing.remarks, lambda seconds: self.time * seconds),
        )

    def _influence(self, text: str | None) -> str | None:
        return influence_of(text).retimed(lambda seconds: self.time * seconds).text

    def pin(self, pin: Pin) -> Pin:
        return replace(
            pin,
            times=tuple(self.time * seconds for seconds in pin.times),
            position=pin.position and tuple(self.length * metres for metres in pin.position),
            influence=self._influence(pin.influence),
        )

    def edit(self, edit: Edit) -> Edit:
        timing = self.timing(Timing(edit.time_map, edit.joins))
        pins = tuple(map(self.pin, edit.pins))
        notes = tuple(replace(own, placed=moved_remarks(own.placed, lambda at: self.time * at)) for own in edit.notes)
        motion = self.motion(edit.motion)
        return replace(edit, motion=motion, time_map=timing.time_map, joins=timing.joins, pins=pins, notes=notes)

    def _settings(self, settings: Any) -> Any:
        times: dict[str, Any] = {
            name: float(np.clip(_as_typed(self.time * seconds), *item.limits))
            for name, item in describe(type(settings)).items()
            if item.unit == "s" and (seconds := getattr(settings, name))
        }
        if isinstance(settings, Scope):
            times["influence"] = self._influence(settings.influence)
        return replace(settings, **times)

    def step(self, step: Step) -> Step:
        """Its times only. A height or a distance stays what was typed."""
        if self.time == 1:
            return step
        as_keyed = step.effect.as_keyed
        return replace(
            step,
            settings=hand_edits.rescaled(step.settings, self.time) if as_keyed else self._settings(step.settings),
            scope=self._settings(step.scope),
            preset=step.preset and replace(step.preset, scope=self._settings(step.preset.scope)),
            cut_off=tuple(moment._replace(seconds=self.time * moment.seconds) for moment in step.cut_off),
        )


@dataclass(frozen=True, eq=False)
class RescaledSurroundings:
    surroundings: Surroundings
    rescale: Rescale

    def anchor(self, on: str, bone: str, body: Skeleton) -> Anchor:
        found = self.surroundings.anchor(on, bone, body)

        def path(seconds: Array) -> Rigid:
            placed = found.path(seconds / self.rescale.time)
            return Rigid(self.rescale.length * placed.position, placed.rotation)

        return replace(found, path=path)

    def nearest_bone(self, on: str, point: Array, seconds: float) -> str:
        return self.surroundings.nearest_bone(on, point / self.rescale.length, seconds / self.rescale.time)
