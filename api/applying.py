"""Adding steps, to one action or to many."""

import glob
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from bpy.types import Object

from ..bridge.data.results import Result
from ..bridge.edit import crowds, destinations, move_sets, pairs, set_applying
from ..bridge.edit.live import adjusting
from ..bridge.preview import previews
from ..bridge.rig import characters, nla
from ..core.errors import system_failures
from ..core.notes import Note
from ..core.recipes import presets, stack
from ..core.recipes import recipe as recipes
from ..core.recipes.rules import PATTERNS, Rule, steps_for
from ..core.recipes.step import Step
from ..core.recipes.variations import check_count, variation
from .common import FilePath, after_change, choice, full_path

Patterns = str | Sequence[str]
OUTPUTS = {
    "in_place": "Change the action itself. Restore brings it back",
    "new_action": "Leave the action alone and change a copy",
    "layer": "Put the change on an NLA layer above the action, with an influence that you can key",
    "duplicate": "Leave the character alone and change a copy beside it",
}


def _destination(output: str) -> destinations.Destination:
    return destinations.Destination(choice("output", output, list(OUTPUTS)))


@system_failures()
def _into(output: str, label: str, rig: Object | None, steps: Sequence[Step], fit_range: bool = False) -> Result:
    destination = _destination(output)
    return after_change(pairs.apply(characters.require_rig(rig), steps, destination, label), fit_range)


def apply(
    effect: str, rig: Object | None = None, *, output: str = "in_place", fit_range: bool | None = None, **settings: Any
) -> Result:
    """Apply one effect, or "preset", to the rig's action: in place, or as a "new_action", "layer" or "duplicate"."""
    found = presets.steps_of(effect, settings)
    sets_length = any(step.effect.fits_range for step in found)
    label = stack.boxes(found)[0].label if found else effect
    return _into(output, label, rig, found, sets_length if fit_range is None else fit_range)


def _output_for(asks_for_a_duplicate: bool, output: str) -> str:
    return "duplicate" if asks_for_a_duplicate and output.lower() == "in_place" else output


def _recipe(recipe: Mapping[str, Any] | FilePath) -> recipes.Recipe:
    if isinstance(recipe, Mapping):
        return recipes.parse(recipe, presets.steps_of)
    return recipes.read(full_path(recipe), presets.steps_of)


def apply_recipe(
    recipe: Mapping[str, Any] | FilePath, rig: Object | None = None, *, output: str = "in_place"
) -> Result:
    """Apply all of a recipe's steps, or none. Takes the recipe, or the path of its JSON file."""
    found = _recipe(recipe)
    steps: Sequence[Step] = found.steps
    if found.rules and (track := nla.track_in_hand(characters.require_rig(rig))):
        steps = steps_for([track.action.name], steps, found.rules).steps
    return _into(_output_for(found.duplicate, output), "Styled", rig, steps)


@system_failures()
def apply_preset(
    name: str,
    rig: Object | None = None,
    *,
    amount: float = 1.0,
    output: str = "in_place",
    replace: bool = False,
    fit_range: bool = False,
    **settings: Any,
) -> Result:
    """Apply a shipped or saved preset's steps, all or none. With `replace`, a mood takes the place of another."""
    preset = presets.find(name)
    wanted = preset.by_amount(amount, **settings)
    rig = characters.require_rig(rig)
    output = _output_for(preset.duplicate, output)
    if replace and output.lower() == "in_place" and (notes := adjusting.replace_rival(rig, wanted)) is not None:
        return after_change(Result(rig, tuple(notes)), fit_range)
    return _into(output, preset.name, rig, wanted, fit_range)


def _own_action(rig: Object, output: str) -> str:
    return destinations.unshared(rig, _destination(output)).value


def vary_each(rigs: Sequence[Object], *, output: str = "in_place", **settings: Any) -> list[Result]:
    """Give each character its own `vary`, phase and height, with seeds that count up in the order of their names.

    Those that share an action each get a new one. One that is refused stays as it is, and its note says why.
    """
    ordered = crowds.in_order(rigs)
    check_count(len(ordered))
    vary, is_a_crowd = Step.of("vary", settings), len(ordered) > 1 and output.lower() != "layer"
    outputs = {rig: _own_action(rig, output) for rig in ordered}

    def as_person(rig: Object) -> Result:
        staggers = is_a_crowd and not any(step.effect.pins for step in adjusting.steps_now(rig))
        return _into(outputs[rig], "Vary", rig, variation([vary], ordered.index(rig), staggers, is_a_crowd))

    return crowds.each(ordered, as_person)


def preset_each(name: str, rigs: Sequence[Object], *, output: str = "in_place", **options: Any) -> list[Result]:
    """`apply_preset` on each character. An action that some share is changed once, unless that resizes them."""
    ordered = crowds.in_order(rigs)
    outputs = dict.fromkeys(ordered, output)
    if any(step.resizes for step in presets.find(name).steps):
        outputs = {rig: _own_action(rig, output) for rig in ordered}
    elif output.lower() == "in_place":
        ordered = crowds.one_for_each_action(ordered)
    return crowds.each(ordered, lambda rig: apply_preset(name, rig, output=outputs[rig], **options))


def apply_to_actions(
    name: str = "",
    rig: Object | None = None,
    *,
    actions: Patterns = "*",
    amount: float = 1.0,
    skip: Patterns = (),
    additive: Patterns = (),
    recipe: Mapping[str, Any] | FilePath | None = None,
) -> Result:
    """Apply a preset, a recipe, or else the active action's steps to each action that matches, as one move set.

    Notes name those that were refused, and say how many pairs still meet.
    """
    rig = characters.require_rig(rig)
    running = apply_action_by_action(
        name, rig, actions=actions, amount=amount, skip=skip, additive=additive, recipe=recipe
    )
    return after_change(Result(rig, tuple(note for done in running for note in (*done.remarks, *done.refusal))))


class Progress(NamedTuple):
    done: int
    total: int
    refusal: list[Note]  # of the action that was just done, if it was left as it was
    remarks: list[Note]


def _patterns(rig: Object, given: Patterns) -> tuple[str, ...]:
    """Text may hold several, with commas between them, unless it is an action's name."""
    if isinstance(given, str) and any(track.action.name == given for track in characters.clips(rig)):
        return (given,)
    return tuple(PATTERNS.parse(given))


def apply_action_by_action(
    name: str,
    rig: Object | None = None,
    *,
    actions: Patterns = "*",
    amount: float = 1.0,
    skip: Patterns = (),
    additive: Patterns = (),
    recipe: Mapping[str, Any] | FilePath | None = None,
) -> Generator[Progress, None, None]:
    """For the operator, which shows progress and can be stopped: closing this leaves each action whole."""
    rig = characters.require_rig(rig)
    tracks, found = move_sets.chosen(rig, _patterns(rig, actions)), _recipe(recipe) if recipe else recipes.Recipe([])
    wanted, remarks = [*(presets.find(name).by_amount(amount) if name else ()), *found.steps], list[Note]()
    if merging := not (name or recipe):
        wanted, remarks = move_sets.for_other_actions(adjusting.steps_now(rig))
    rules = list(found.rules)
    for key, patterns in (("skip", _patterns(rig, skip)), ("additive", _patterns(rig, additive))):
        spared = [glob.escape(track.action.name) for track in move_sets.chosen(rig, patterns) if patterns]
        rules.append(Rule(tuple(spared), key == "skip", key == "additive"))
    done = 0
    try:
        with closing(set_applying.apply_to_each(rig, tracks, wanted, merging, rules)) as outcomes:
            for own in outcomes:
                done += bool(own and own.action)
                refusal = [Note.warning(f"'{own.action}' is unchanged. {own.error}")] if own and own.error else []
                yield Progress(done, len(tracks), refusal, [*remarks, *(own.notes if own and not own.action else ())])
                remarks = []
    finally:
        previews.update(rig)
