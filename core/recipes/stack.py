"""The steps as the sidebar shows them: a box for each, and one for all that came from one preset.

Steps are counted singly everywhere, so a box is known by the index of any of its steps.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..clip.timeline import Timeline
from ..effects.scope import Scope
from ..errors import MotionError, UsageError, suggestion
from ..settings import Setting, describe
from . import membership
from .step import Keying, Step, settings_of

# The effects that give a character a manner, as a preset does.
_MANNERS = (
    "posture",
    "elder",
    "limp",
    "apply_style",
    "transfer_style",
    "emphasize",
    "cartoon_timing",
    "follow_through",
    "expressivity",
    "clone_expressivity",
)


@dataclass(frozen=True)
class Box:
    first: int  # its first step's index
    steps: tuple[Step, ...]

    @property
    def stop(self) -> int:
        return self.first + len(self.steps)

    @property
    def is_preset(self) -> bool:
        return self.steps[0].preset is not None

    @property
    def label(self) -> str:
        return self.steps[0].label

    @property
    def muted(self) -> bool:
        return all(step.muted for step in self.steps)

    @property
    def is_a_trait(self) -> bool:
        """Whether it says who the character is, and so is wanted on all of its clips. A repair or a passage is not."""
        active = [step.effect for step in self.steps if not step.skipped]
        is_passage = self.scope.start is not None or self.scope.end is not None
        if not active or is_passage or any(effect.of_one_clip for effect in active):
            return False
        return self.is_preset or active[0].resizes or active[0].name in _MANNERS

    @property
    def scope(self) -> Scope:
        step = self.steps[0]
        return step.preset.scope if step.preset else step.scope

    @property
    def fades(self) -> bool:
        return any(step.effect.fades for step in self.steps)

    @property
    def settings(self) -> dict[str, Setting]:
        if not self.is_preset:
            return settings_of(self.steps[0].effect) | describe(Keying)
        taken = {name for step in self.steps for name in step.effect.shared} | {"amount"}
        if self.fades:
            taken |= {"start", "end", "fade"}
        if not any(step.effect.resizes for step in self.steps):
            taken.add("keep_timing")
        if any(hasattr(step.settings, "behaviour") for step in self.steps):
            taken |= {"behaviour", "seed"}
        return {name: item for name, item in membership.SETTINGS.items() if name in taken} | describe(Keying)

    def value(self, name: str) -> Any:
        step = self.steps[0]
        if name in describe(Keying):
            return getattr(step, name)
        own = step.preset.use if step.preset else step.settings
        return getattr(own if hasattr(own, name) else self.scope, name)

    def changed(self, values: Mapping[str, Any]) -> "Box":
        if not self.is_preset:
            return replace(self, steps=(self.steps[0].changed(values),))
        for name in values.keys() - self.settings:
            if name in membership.SETTINGS and name != "name":
                if membership.SETTINGS[name].parse(values[name]) == self.value(name):
                    continue
                if name in ("world", "behaviour", "seed"):  # a batch may give every preset the same
                    continue
                raise UsageError(f"{self.label} changes the whole body's size, so it cannot take '{name}'.")
            if any(name in settings_of(step.effect) for step in self.steps):
                raise UsageError(
                    f"'{name}' belongs to a step inside {self.label}. Change that step once it is applied."
                )
            raise UsageError(f"The preset {self.label} has no setting '{name}'. {suggestion(name, self.settings)}")
        keying = {name: value for name, value in values.items() if name in describe(Keying)}
        own = {name: value for name, value in values.items() if name not in keying}
        return replace(self, steps=tuple(step.with_preset(own).changed(keying) for step in self.steps))


def boxes(steps: Sequence[Step]) -> list[Box]:
    found: list[Box] = []
    for index, step in enumerate(steps):
        before = steps[index - 1].preset if index else None
        if step.preset and before and step.preset.place > before.place and step.preset.use == before.use:
            found[-1] = replace(found[-1], steps=(*found[-1].steps, step))
        else:
            found.append(Box(index, (step,)))
    return found


def flat(stack: Iterable[Box]) -> list[Step]:
    return [
        replace(step, preset=step.preset.at(place)) if step.preset else step
        for box in stack
        for place, step in enumerate(box.steps)
    ]


def box_of(steps: Sequence[Step], index: int) -> Box:
    if index not in range(len(steps)):
        raise MotionError(f"There is no step {index!r}: the action has {len(steps)}, counted from 0.")
    return next(box for box in boxes(steps) if index < box.stop)


def in_place_of(steps: Sequence[Step], old: Box, *new: Box) -> list[Step]:
    return flat(box for own in boxes(steps) for box in (new if own.first == old.first else [own]))


def with_box_changed(steps: Sequence[Step], index: int, values: Mapping[str, Any]) -> list[Step]:
    box = box_of(steps, index)
    return in_place_of(steps, box, box.changed(values))


def with_step_changed(steps: Sequence[Step], index: int, values: Mapping[str, Any]) -> list[Step]:
    """One step's own settings, also inside a preset."""
    box_of(steps, index)  # refuses
    return [step.changed(values) if place == index else step for place, step in enumerate(steps)]


def without_box(steps: Sequence[Step], index: int) -> list[Step]:
    return in_place_of(steps, box_of(steps, index))


def duplicated(steps: Sequence[Step], index: int) -> list[Step]:
    box = box_of(steps, index)
    return in_place_of(steps, box, box, box)


def moved(steps: Sequence[Step], index: int, to: int) -> list[Step]:
    """The box of one step takes the place of the box of another."""
    stack = boxes(steps)
    old, new = (stack.index(box_of(steps, own)) for own in (index, to))
    stack.insert(new, stack.pop(old))
    return flat(stack)


def set_on(steps: Sequence[Step], timeline: Timeline) -> list[Step]:
    """Steps of this timeline that will stay on their moments of the action, whatever comes to lie before them."""
    return [
        replace(step, set_on=timeline[:index]) if step.cut_off or step.has_moments else step
        for index, step in enumerate(steps)
    ]
