"""Boxes of one kind, such as two moods, of which a new one takes the place of an old one."""

from collections.abc import Sequence

from . import presets
from .stack import Box, boxes, flat, in_place_of
from .step import Step


def kind_of(box: Box) -> object:
    if not box.is_preset:
        return ("body",) if box.steps[0].effect.reshapes else box.steps[0].effect.name
    return (kind,) if (kind := presets.kind_named(box.label)) else ("named", box.label)


def with_rival_replaced(steps: Sequence[Step], preset: Sequence[Step]) -> list[Step] | None:
    """The preset in the place of the last of its kind, whose range and influence it takes. None if there is none."""
    (new,) = boxes(preset)
    rivals = [box for box in boxes(steps) if kind_of(box) == kind_of(new)]
    if not rivals:
        return None
    old = rivals[-1]
    taken_over = [name for name in new.settings if name not in ("amount", "muted") and name in old.settings]
    unset = [name for name in taken_over if new.value(name) == new.settings[name].default]
    return in_place_of(steps, old, new.changed({name: old.value(name) for name in unset}))


def merged(steps: Sequence[Step], wanted: Sequence[Step]) -> list[Step]:
    """An action's steps, with each wanted box in the place of one of its kind, or else at the end."""
    stack = boxes(steps)
    free = list(range(len(stack)))
    for new in boxes(wanted):
        if (place := next((place for place in free if kind_of(stack[place]) == kind_of(new)), None)) is None:
            stack.append(new)
        else:
            stack[place] = new
            free.remove(place)
    return flat(stack)
