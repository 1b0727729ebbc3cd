"""Changing the steps that have been applied, and taking them back."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from bpy.types import Object

from ..bridge.data.results import Result
from ..bridge.edit import applying_steps, pairs, restoring
from ..bridge.edit.live import adjusting
from ..bridge.edit.live.adjusting import Drag
from ..bridge.edit.replaying import Change
from ..bridge.io import inputs
from ..bridge.rig import characters, nla
from ..core.errors import system_failures
from ..core.recipes import recipe as recipes
from ..core.recipes import stack
from .common import after_change


def steps(rig: Object | None = None) -> dict[str, Any]:
    """The steps applied to the active action, as a recipe."""
    return recipes.to_data(adjusting.steps_now(characters.require_rig(rig)))


@system_failures()
def _replay(rig: Object | None, change: Change, fit_range: bool) -> Result:
    rig = characters.require_rig(rig)
    return after_change(Result(rig, tuple(adjusting.replay(rig, change))), fit_range)


def adjust(
    index: int, rig: Object | None = None, *, in_preset: bool = False, fit_range: bool = False, **settings: Any
) -> Result:
    """Change the box that a step is in, as its controls do. Later steps stay on their moments of the action."""
    return _replay(rig, lambda old: adjusting.adjusted(old, index, in_preset, settings), fit_range)


@contextmanager
def dragging(rig: Object | None = None, *, fit_range: bool = False) -> Iterator[Drag]:
    """Gives an object whose `adjust` shows a quick preview. The end of the block gives the exact result."""
    rig = characters.require_rig(rig)
    with system_failures(), adjusting.dragging(rig) as drag:
        yield drag
    after_change(Result(rig, ()), fit_range)


@system_failures()
def remove_step(index: int, rig: Object | None = None, *, fit_range: bool = False) -> Result:
    """Remove the box that a step is in. Hold Hands is removed from the partner too."""
    rig = characters.require_rig(rig)
    return after_change(Result(rig, tuple(pairs.remove_box(rig, index))), fit_range)


def move_step(index: int, to: int, rig: Object | None = None, *, fit_range: bool = False) -> Result:
    """Move the box of one step to the place of the box of another."""
    return _replay(rig, lambda old: stack.moved(old, index, to), fit_range)


def duplicate_step(index: int, rig: Object | None = None, *, fit_range: bool = False) -> Result:
    """Add a copy of a step's box below it."""
    return _replay(rig, lambda old: stack.duplicated(old, index), fit_range)


def influence_path(index: int, rig: Object | None = None) -> str:
    """The data path, on the rig, of the property that holds the influence of a step's box."""
    rig = characters.require_rig(rig)
    return adjusting.influence_path(rig, index)


@system_failures()
def update_steps(rig: Object | None = None, *, fit_range: bool = False) -> Result:
    """Apply the influence that has been keyed or set on the rig. In a window this happens by itself."""
    rig = characters.require_rig(rig)
    if adjusting.is_behind(rig) or adjusting.has_another_rate(rig):
        return after_change(Result(rig, tuple(adjusting.catch_up(rig))), fit_range)
    adjusting.show_influences(rig)
    return Result(rig, ())


def out_of_date(rig: Object | None = None) -> dict[int, str]:
    """The index of each step that is out of date, and why."""
    rig = characters.require_rig(rig)
    return inputs.out_of_date(rig, nla.track_in_hand(rig))


@system_failures()
def refresh(rig: Object | None = None, *, index: int | None = None, fit_range: bool = False) -> Result:
    """Have all steps, or the box of one, read their clips and objects again, and make the keys anew."""
    rig = characters.require_rig(rig)
    return after_change(Result(rig, tuple(pairs.refresh(rig, index))), fit_range)


def apply_steps(rig: Object | None = None, *, all_actions: bool = False) -> Result:
    """Make the result the new original, as applying a modifier does. No key changes."""
    rig = characters.require_rig(rig)
    with nla.strip_as_action(rig) if nla.is_tweaking(rig) else nullcontext():
        return Result(rig, tuple(applying_steps.apply_steps(rig, all_actions)))


def restore(rig: Object | None = None, *, all_actions: bool = False, fit_range: bool = False) -> Result:
    """Bring back the original keys, and the character's size and build."""
    rig = characters.require_rig(rig)
    with nla.strip_as_action(rig) if nla.is_tweaking(rig) else nullcontext():
        notes = restoring.restore(rig, all_actions)
    return after_change(Result(rig, tuple(notes)), fit_range)
