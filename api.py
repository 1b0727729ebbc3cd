"""What scripts call. The operators and the command line call the same.

A function that takes `rig` accepts an armature or any object of its character, and uses the active
object if it is left out. Every refusal is a MotionError, raised before anything has changed.
"""

import dataclasses
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import bpy
from bpy.types import Object

from .bridge.convert import reading
from .bridge.data import current
from .bridge.data.results import Result
from .bridge.data.tracks import track_of
from .bridge.data.transaction import Transaction
from .bridge.edit import baking, crowds, destinations, judgement, move_sets, restoring, retargeting
from .bridge.edit.live import adjusting
from .bridge.edit.live.adjusting import Drag
from .bridge.edit.replaying import Change
from .bridge.history import records
from .bridge.io import exporting, importing, references
from .bridge.preview import previews, rendering, samples, shown
from .bridge.rig import characters, corrections, flattening, nla
from .core.analysis.summary import examine
from .core.anatomy.recognition import Corrections
from .core.display import sample
from .core.display.figures import LOOKS
from .core.errors import MotionError, UsageError, suggestion, system_failures
from .core.formats import files
from .core.notes import Note
from .core.recipes import learning, presets, stack
from .core.recipes import recipe as recipes
from .core.recipes.step import Step
from .core.recipes.variations import variations

__all__ = [
    "MotionError",
    "Result",
    "add_sample",
    "adjust",
    "apply",
    "apply_preset",
    "apply_recipe",
    "apply_to_actions",
    "bake_copy",
    "change_step",
    "compare",
    "correct_rig",
    "dragging",
    "duplicate_step",
    "export_motion",
    "fit_scene_range",
    "flatten_nla",
    "forces",
    "import_motion",
    "influence_path",
    "inspect",
    "load_motion",
    "make_local",
    "move_step",
    "play_action",
    "preset_each",
    "preset_names",
    "preview",
    "remove_step",
    "render",
    "restore",
    "save_preset",
    "save_profile",
    "save_style",
    "steps",
    "trails",
    "update_steps",
    "vary_each",
]

FilePath: TypeAlias = str | os.PathLike[str]
OUTPUTS = {
    "in_place": "Change the action itself. Restore brings it back",
    "new_action": "Leave the action alone and change a copy",
    "layer": "Put the change on an NLA layer above the action, with an influence that you can key",
}


def _path(path: FilePath) -> Path:
    return Path(bpy.path.abspath(os.fspath(path))).expanduser().absolute()


def _choice(what: str, value: str, known: list[str]) -> str:
    if value.lower() not in known:
        raise UsageError(f"There is no {what} '{value}'. {suggestion(value, known)}")
    return value.lower()


def _shown(result: Result, fit_range: bool = False) -> Result:
    if fit_range:
        adjusting.fit_range(result.rig)
    previews.update(result.rig)
    return Result(result.rig, (*result.note_data, *characters.rest_position_note(result.rig)))


@system_failures()
def _into(output: str, label: str, rig: Object | None, steps: Sequence[Step], fit_range: bool = False) -> Result:
    destination = destinations.Destination(_choice("output", output, list(OUTPUTS)))
    return _shown(destinations.apply(characters.require_rig(rig), steps, destination, label), fit_range)


def apply(
    effect: str, rig: Object | None = None, *, output: str = "in_place", fit_range: bool | None = None, **settings: Any
) -> Result:
    """Apply one effect, or "preset", to the rig's active action: in place, as a "new_action" or as a "layer"."""
    found = presets.steps_of(effect, settings)
    loops = any(step.effect.loops for step in found)
    label = stack.boxes(found)[0].label if found else effect
    return _into(output, label, rig, found, loops if fit_range is None else fit_range)


def vary_each(rigs: Sequence[Object], *, output: str = "in_place", **settings: Any) -> list[Result]:
    """Give each character its own `vary`, with seeds that count up in the order of their names.

    Those that share an action each get a new one. One that is refused stays as it is, and its note says why.
    """
    ordered = crowds.in_order(rigs)
    recipes_for = dict(zip(ordered, variations([Step.of("vary", settings)], len(ordered)), strict=True))
    outputs = {rig: _own_action(rig, output) for rig in ordered}
    return crowds.each(ordered, lambda rig: _into(outputs[rig], "Vary", rig, recipes_for[rig]))


def _own_action(rig: Object, output: str) -> str:
    """The output with which a change reaches no other character."""
    track = nla.track_in_hand(rig)
    is_shared = track and characters.others_holding(rig, track)
    return "new_action" if _choice("output", output, list(OUTPUTS)) == "in_place" and is_shared else output


def preset_each(name: str, rigs: Sequence[Object], *, output: str = "in_place", **options: Any) -> list[Result]:
    """`apply_preset` on each character. An action that some share is changed once, unless that resizes them."""
    ordered = crowds.in_order(rigs)
    outputs = dict.fromkeys(ordered, output)
    if any(step.resizes for step in presets.find(name).steps):
        outputs = {rig: _own_action(rig, output) for rig in ordered}
    elif output.lower() == "in_place":
        ordered = crowds.one_for_each_action(ordered)
    return crowds.each(ordered, lambda rig: apply_preset(name, rig, output=outputs[rig], **options))


@system_failures()
def load_motion(
    source: FilePath, rig: Object | None = None, *, whole_frames: bool = True, fit_range: bool = True, **settings: Any
) -> Result:
    """Put the clip of a file, an armature or an action on the character, as a new action. `settings` are retarget's."""
    rig = characters.require_rig(rig)
    notes = retargeting.load(rig, os.fspath(source), settings | {"whole_frames": whole_frames})
    return _shown(Result(rig, tuple(notes)), fit_range)


def play_action(name: str, rig: Object | None = None, *, fit_range: bool = False) -> None:
    """Make one of the character's actions the active one, with its props and shape keys."""
    rig = characters.require_rig(rig)
    move_sets.pick(rig, name)
    _shown(Result(rig, ()), fit_range)


@system_failures()
def flatten_nla(rig: Object | None = None) -> Result:
    """Turn the mix of the character's NLA strips into its active action. The strips stay, on muted tracks."""
    rig = characters.require_rig(rig)
    with Transaction() as transaction:
        return _shown(Result(rig, tuple(flattening.flatten(rig, transaction))))


def make_local(rig: Object | None = None) -> None:
    """Give the character its own copy of a linked action, so that it can be edited."""
    characters.make_action_local(characters.require_rig(rig))


def bake_copy(rig: Object | None = None) -> Object:
    """A copy beside the character, with its constraints baked into plain keys."""
    return baking.bake_copy(characters.require_rig(rig))


def apply_recipe(
    recipe: Mapping[str, Any] | FilePath, rig: Object | None = None, *, output: str = "in_place"
) -> Result:
    """Apply all of a recipe's steps, or none. Takes the recipe, or the path of its JSON file."""
    found = (
        recipes.from_data(recipe, presets.steps_of)
        if isinstance(recipe, Mapping)
        else recipes.load(_path(recipe), presets.steps_of)
    )
    return _into(output, "Styled", rig, found)


def _applied(rig: Object) -> list[Step]:
    return records.record_of(nla.track_in_hand(rig)).steps


def steps(rig: Object | None = None) -> dict[str, Any]:
    """The steps applied to the active action, as a recipe."""
    return recipes.to_data(_applied(characters.require_rig(rig)))


@system_failures()
def _replay(rig: Object | None, change: Change, fit_range: bool, **how: bool) -> Result:
    rig = characters.require_rig(rig)
    return _shown(Result(rig, tuple(adjusting.replay(rig, change, **how))), fit_range)


def change_step(
    index: int, rig: Object | None = None, *, discard_edits: bool = False, fit_range: bool = False, **settings: Any
) -> Result:
    """Change some settings of an applied step, by replaying all steps from the original."""
    change = adjusting.of_one_step(partial(stack.with_step_changed, values=settings), index, discard_edits)
    return _replay(rig, change, fit_range, discard_edits=discard_edits)


def adjust(
    index: int, rig: Object | None = None, *, in_preset: bool = False, fit_range: bool = False, **settings: Any
) -> Result:
    """Change the box that a step is in, as its controls do. Later steps stay on their moments of the action."""
    return _replay(rig, lambda old: adjusting.adjusted(old, index, in_preset, settings), fit_range, following=True)


@contextmanager
def dragging(rig: Object | None = None, *, fit_range: bool = False) -> Iterator[Drag]:
    """Gives an object whose `adjust` shows a quick likeness. The end of the block gives the exact result."""
    rig = characters.require_rig(rig)
    with system_failures(), adjusting.dragging(rig) as drag:
        yield drag
    _shown(Result(rig, ()), fit_range)


def remove_step(
    index: int,
    rig: Object | None = None,
    *,
    discard_edits: bool = False,
    whole_box: bool = False,
    fit_range: bool = False,
) -> Result:
    """Remove an applied step, or all of its preset, by replaying the others from the original."""
    change = adjusting.of_one_step(stack.without_box if whole_box else stack.without_step, index, discard_edits)
    return _replay(rig, change, fit_range, discard_edits=discard_edits, following=whole_box)


def move_step(index: int, to: int, rig: Object | None = None, *, fit_range: bool = False) -> Result:
    """Move the box of one step to the place of the box of another."""
    return _replay(rig, lambda old: stack.moved(old, index, to), fit_range, following=True)


def duplicate_step(index: int, rig: Object | None = None, *, fit_range: bool = False) -> Result:
    """Add a copy of a step's box below it."""
    return _replay(rig, lambda old: stack.duplicated(old, index), fit_range, following=True)


def influence_path(index: int, rig: Object | None = None) -> str:
    """The data path, on the rig, of the property that holds the influence of a step's box."""
    rig = characters.require_rig(rig)
    return adjusting.influence_path(rig, index)


@system_failures()
def update_steps(rig: Object | None = None, *, fit_range: bool = False) -> Result:
    """Apply the influence that has been keyed or set on the rig. In a window this happens by itself."""
    rig = characters.require_rig(rig)
    is_behind = adjusting.is_behind(rig)
    result = Result(rig, tuple(adjusting.catch_up(rig)))
    return _shown(result, fit_range) if is_behind else result


def fit_scene_range(rig: Object | None = None) -> None:
    """Have the scene play just what the character does."""
    adjusting.fit_range(characters.require_rig(rig))


def restore(rig: Object | None = None, *, all_actions: bool = False, fit_range: bool = False) -> Result:
    """Bring back the original keys, and the character's size and build."""
    rig = characters.require_rig(rig)
    with nla.strip_as_action(rig) if nla.is_tweaking(rig) else nullcontext():
        notes = restoring.restore(rig, all_actions)
    return _shown(Result(rig, tuple(notes)), fit_range)


def inspect(
    rig: Object | None = None, *, neutral: str | None = None, sources: Sequence[str] = (), **judging: Any
) -> dict[str, Any]:
    """What was recognised and measured about the active action. `judging` is profile, strictness and loop."""
    rig = characters.require_rig(rig)
    track = nla.track_in_hand(rig)
    model = references.load(neutral, rig) if neutral else None
    with flattening.mix_as_action(rig):
        take = reading.read(rig)
        found = examine(take.motion, model, judgement.quality_of(take, sources, judging))
    return {"rig": rig.name, "action": track.action.name if track else None, **found}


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
    if replace and output.lower() == "in_place" and (notes := adjusting.replace_rival(rig, wanted)) is not None:
        return _shown(Result(rig, tuple(notes)), fit_range)
    return _into(output, preset.name, rig, wanted, fit_range)


def apply_to_actions(name: str = "", rig: Object | None = None, *, actions: str = "*", amount: float = 1.0) -> Result:
    """Apply a preset, or else the active action's steps, to each action that matches. Notes name those refused."""
    rig = characters.require_rig(rig)
    notes = [
        note
        for done in apply_action_by_action(name, rig, actions=actions, amount=amount)
        for note in (*done.remarks, *done.refusal)
    ]
    return _shown(Result(rig, tuple(notes)))


class Progress(NamedTuple):
    done: int
    total: int
    refusal: list[Note]  # of the action that was just done, if it was left as it was
    remarks: list[Note]


def apply_action_by_action(
    name: str, rig: Object | None = None, *, actions: str = "*", amount: float = 1.0
) -> Generator[Progress, None, None]:
    """For the operator, which shows progress and can be stopped: closing this leaves each action whole."""
    rig = characters.require_rig(rig)
    tracks = move_sets.matching(rig, actions)
    wanted, remarks = (presets.find(name).by_amount(amount), []) if name else move_sets.for_other_actions(_applied(rig))
    try:
        with closing(move_sets.apply_to_each(rig, tracks, wanted, merging=not name)) as outcomes:
            for done, (action, error) in enumerate(outcomes, 1):
                refusal = [Note.warning(f"'{action}' is unchanged. {error}")] if error else []
                yield Progress(done, len(tracks), refusal, remarks if done == 1 else [])
    finally:
        previews.update(rig)


def preset_names() -> list[str]:
    return [preset.name for preset in presets.library()[0]]


def save_preset(name: str, rig: Object | None = None, *, replace: bool = False) -> Path:
    """Save the steps applied to the active action, apart from its hand edits."""
    general = [step for step in _applied(characters.require_rig(rig)) if not step.effect.as_keyed]
    return presets.save(name, general, replace=replace)


def save_style(name: str, neutral: str, styled: str, *, replace: bool = False) -> Path:
    """Save the difference between two clips, as a preset that needs neither."""
    return learning.save_style(name, references.load(neutral), references.load(styled), replace)


def save_profile(name: str, rig: Object | None = None, *, replace: bool = False) -> Path:
    """Save how the active action gestures, as a preset that makes other clips gesture like it."""
    return presets.save(
        name, learning.profile_steps(references.played_by(characters.require_rig(rig))), replace=replace
    )


def correct_rig(
    rig: Object | None = None,
    *,
    roles: Mapping[str, str] | None = None,
    height: float | None = None,
    floor: float | None = None,
    rate: float | None = None,
    reset: bool = False,
) -> None:
    """Overrule recognition. What is left out stays as it was, unless `reset` drops earlier corrections."""
    rig = characters.require_rig(rig)
    old = Corrections() if reset else corrections.load(rig)
    bones = {role: bone for role, bone in {**old.roles, **(roles or {})}.items() if bone}
    new = Corrections(bones, height, old.floor if floor is None else floor, old.rate if rate is None else rate)
    motion = reading.read(rig, evaluate=False, known=new).motion
    kept_unit = None if reset else corrections.corrected_unit(rig)
    corrections.save(rig, dataclasses.replace(new, height=None), motion.setup.unit if height else kept_unit)


def import_motion(
    filepath: FilePath,
    *,
    use_file_rate: bool = False,
    rate: float | None = None,
    height: float | None = None,
    up: str | None = None,
    layout: str | None = None,
    plant_feet: bool = True,
    fit_range: bool = True,
) -> Result:
    """Add the file's character to the scene and make it active."""
    up = up and _choice("up axis", up, ["y", "z"]).upper()
    known = Corrections(height=height, rate=rate, up=up, layout=layout and layout.lower(), plant=plant_feet)
    result = importing.import_file(_path(filepath), known, use_file_rate)
    if fit_range:
        adjusting.fit_range(result.rig)
    return result


def export_motion(filepath: FilePath, rig: Object | None = None, *, all_actions: bool = False) -> None:
    """Write the character with its active action, or all. The name's ending chooses the format."""
    rig, path = characters.require_rig(rig), _path(filepath)
    if files.kind(path) == ".blend":
        exporting.export_file(rig, path)
        return
    if adjusting.is_behind(rig):
        update_steps(rig)
    with nla.strip_as_action(rig) if all_actions else flattening.mix_as_action(rig):
        exporting.export_file(rig, path, all_actions)


def add_sample(clip: str = "walk") -> Object:
    """Add the sample character, playing its walk, jump, wave or kick."""
    clip = _choice("sample clip", clip, list(sample.CLIPS))
    first_in_scene = not any(track_of(obj.animation_data) for obj in current.scene().objects)
    rig = samples.add_sample(clip)
    if first_in_scene:
        adjusting.fit_range(rig)
    return rig


def preview(look: str = "manikin", rig: Object | None = None) -> None:
    """Show the character as a "manikin", as "points", or as itself again ("none")."""
    rig, look = characters.require_rig(rig), _choice("look", look, [*LOOKS, "none"])
    with flattening.mix_as_action(rig):
        previews.show(rig, look)


def compare(show: bool = True, rig: Object | None = None) -> Object | None:
    """Stand the original beside the result and return its rig, or take it away."""
    rig = characters.require_rig(rig)
    with nla.strip_as_action(rig):
        original = previews.compare(rig, show)
    previews.update(rig)
    return original


def trails(show: bool = True, rig: Object | None = None) -> None:
    """Draw the paths of hands, feet and head, coloured by speed, or take them away."""
    rig = characters.require_rig(rig)
    with flattening.mix_as_action(rig) if show else nullcontext():
        previews.show_trails(rig, show)


def forces(show: bool = True, rig: Object | None = None) -> None:
    """Draw the centre of mass and the ground force, or take them away."""
    rig = characters.require_rig(rig)
    with flattening.mix_as_action(rig) if show else nullcontext():
        previews.show_forces(rig, show)


def render(
    filepath: FilePath,
    rig: Object | None = None,
    *,
    look: str = "manikin",
    size: tuple[int, int] = (960, 540),
    time: float | None = None,
    trails: bool = False,
) -> None:
    """Render the character, with its original if Compare is on, to a video, a picture or numbered frames."""
    rig = characters.require_rig(rig)
    rigs = [found for found in (rig, shown.original_beside(rig)) if found]
    with flattening.mix_as_action(rig):
        rendering.render(rigs, _path(filepath), _choice("look", look, [*LOOKS, "skin"]), size, time, trails)
