"""What scripts call. The operators and the command line call the same.

A function that takes `rig` accepts an armature or any object of its character, and uses the active
object if it is left out. Every refusal is a MotionError, raised before anything has changed.
"""

import dataclasses
import os
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import bpy
from bpy.types import Object

from .bridge.convert import reading
from .bridge.data import current
from .bridge.data.results import Result
from .bridge.data.tracks import track_of
from .bridge.edit import baking, destinations, editing, judgement, move_sets, restoring
from .bridge.history import records
from .bridge.io import exporting, importing, references
from .bridge.preview import previews, rendering, samples, shown
from .bridge.rig import characters, corrections
from .core.analysis.summary import examine
from .core.anatomy.recognition import Corrections
from .core.display import sample
from .core.display.figures import LOOKS
from .core.errors import MotionError, UsageError, suggestion, system_failures
from .core.notes import Note
from .core.recipes import learning, presets
from .core.recipes import recipe as recipes
from .core.recipes.step import Step
from .core.recipes.variations import variations

__all__ = [
    "MotionError",
    "Result",
    "add_sample",
    "apply",
    "apply_preset",
    "apply_recipe",
    "apply_to_actions",
    "bake_copy",
    "change_step",
    "compare",
    "correct_rig",
    "export_motion",
    "forces",
    "import_motion",
    "inspect",
    "make_local",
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


def _shown(result: Result) -> Result:
    previews.update(result.rig)
    return Result(result.rig, (*result.note_data, *characters.rest_position_note(result.rig)))


@system_failures()
def _into(output: str, label: str, rig: Object | None, steps: Sequence[Step]) -> Result:
    destination = destinations.Destination(_choice("output", output, list(OUTPUTS)))
    return _shown(destinations.apply(characters.require_rig(rig), steps, destination, label))


def apply(effect: str, rig: Object | None = None, *, output: str = "in_place", **settings: Any) -> Result:
    """Apply one effect to the rig's active action: in place, as a "new_action" or as a "layer"."""
    step = Step.of(effect, settings)
    return _into(output, step.effect.label, rig, [step])


def vary_each(rigs: Sequence[Object], *, output: str = "in_place", **settings: Any) -> list[Result]:
    """Give each character its own `vary`, with seeds that count up in the order of their names.

    Those that share an action each get a new one. One that is refused stays as it is, and its note says why.
    """
    ordered = sorted({characters.require_rig(rig) for rig in rigs}, key=lambda rig: rig.name)
    sharing = [
        rig for rig in ordered if (track := track_of(rig.animation_data)) and characters.others_holding(rig, track)
    ]
    in_place = _choice("output", output, list(OUTPUTS)) == "in_place"
    results = []
    refusals = []
    for rig, steps in zip(ordered, variations([Step.of("vary", settings)], len(ordered)), strict=True):
        try:
            results.append(_into("new_action" if in_place and rig in sharing else output, "Vary", rig, steps))
        except UsageError:
            raise
        except MotionError as error:
            results.append(Result(rig, (Note.warning(f"'{rig.name}' is unchanged. {error}"),)))
            refusals.append(error)
    if len(refusals) == len(results):
        raise refusals[0]
    return results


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
    found = recipes.from_data(recipe) if isinstance(recipe, Mapping) else recipes.load(_path(recipe))
    return _into(output, "Styled", rig, found)


def _applied(rig: Object, index: int | None = None) -> list[Step]:
    applied = records.record_of(track_of(rig.animation_data)).steps
    if index is not None and not 0 <= index < len(applied):
        raise MotionError(f"There is no step {index}: the action has {len(applied)}, counted from 0.")
    return applied


def steps(rig: Object | None = None) -> dict[str, Any]:
    """The steps applied to the active action, as a recipe."""
    return recipes.to_data(_applied(characters.require_rig(rig)))


@system_failures()
def _replace_step(index: int, rig: Object | None, by: Callable[[Step], list[Step]], discard_edits: bool) -> Result:
    rig = characters.require_rig(rig)
    _applied(rig, index)
    notes = editing.replay(rig, lambda old: [*old[:index], *by(old[index]), *old[index + 1 :]], discard_edits)
    return _shown(Result(rig, tuple(notes)))


def change_step(index: int, rig: Object | None = None, *, discard_edits: bool = False, **settings: Any) -> Result:
    """Change some settings of an applied step, by replaying all steps from the original."""

    def changed(step: Step) -> list[Step]:
        return [Step.of(step.effect.name, step.values() | settings)]

    return _replace_step(index, rig, changed, discard_edits)


def remove_step(index: int, rig: Object | None = None, *, discard_edits: bool = False) -> Result:
    """Remove an applied step, by replaying the others from the original."""
    return _replace_step(index, rig, lambda _: [], discard_edits)


def restore(rig: Object | None = None, *, all_actions: bool = False) -> Result:
    """Bring back the original keys, and the character's size and build."""
    rig = characters.require_rig(rig)
    return _shown(Result(rig, tuple(restoring.restore(rig, all_actions))))


def inspect(
    rig: Object | None = None, *, neutral: str | None = None, sources: Sequence[str] = (), **judging: Any
) -> dict[str, Any]:
    """What was recognised and measured about the active action. `judging` is profile, strictness and loop."""
    rig = characters.require_rig(rig)
    take = reading.read(rig)
    found = examine(
        take.motion, references.load(neutral, rig) if neutral else None, judgement.quality_of(take, sources, judging)
    )
    return {"rig": rig.name, "action": take.track.action.name if take.track else None, **found}


def apply_preset(name: str, rig: Object | None = None, *, amount: float = 1.0, output: str = "in_place") -> Result:
    """Apply a shipped or saved preset's steps, all or none."""
    preset = presets.find(name)
    return _into(output, preset.name, rig, preset.by_amount(amount))


def apply_to_actions(name: str, rig: Object | None = None, *, actions: str = "*", amount: float = 1.0) -> Result:
    """Apply a preset to each action whose name matches. The notes name those that were refused."""
    rig = characters.require_rig(rig)
    notes = [
        note for done in apply_action_by_action(name, rig, actions=actions, amount=amount) for note in done.refusal
    ]
    return _shown(Result(rig, tuple(notes)))


class Progress(NamedTuple):
    done: int
    total: int
    refusal: list[Note]  # of the action that was just done, if it was left as it was


def apply_action_by_action(
    name: str, rig: Object | None = None, *, actions: str = "*", amount: float = 1.0
) -> Generator[Progress, None, None]:
    """For the operator, which shows progress and can be stopped: closing this leaves each action whole."""
    rig = characters.require_rig(rig)
    tracks, wanted = move_sets.matching(rig, actions), presets.find(name).by_amount(amount)
    try:
        with closing(move_sets.apply_to_each(rig, tracks, wanted)) as outcomes:
            for done, (action, error) in enumerate(outcomes, 1):
                yield Progress(done, len(tracks), [Note.warning(f"'{action}' is unchanged. {error}")] if error else [])
    finally:
        previews.update(rig)


def preset_names() -> list[str]:
    return [preset.name for preset in presets.library()[0]]


def save_preset(name: str, rig: Object | None = None, *, replace: bool = False) -> Path:
    """Save the steps applied to the active action."""
    return presets.save(name, _applied(characters.require_rig(rig)), replace=replace)


def save_style(name: str, neutral: str, styled: str, *, replace: bool = False) -> Path:
    """Save the difference between two clips, as a preset that needs neither."""
    return learning.save_style(name, references.load(neutral), references.load(styled), replace)


def save_profile(name: str, rig: Object | None = None, *, replace: bool = False) -> Path:
    """Save how the active action gestures, as a preset that makes other clips gesture like it."""
    return presets.save(name, learning.profile_steps(reading.read(characters.require_rig(rig)).motion), replace=replace)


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
) -> Result:
    """Add the file's character to the scene and make it active."""
    up = up and _choice("up axis", up, ["y", "z"]).upper()
    known = Corrections(height=height, rate=rate, up=up, layout=layout and layout.lower(), plant=plant_feet)
    return importing.import_file(_path(filepath), known, use_file_rate)


def export_motion(filepath: FilePath, rig: Object | None = None, *, all_actions: bool = False) -> None:
    """Write the character with its active action, or all. The name's ending chooses the format."""
    exporting.export_file(characters.require_rig(rig), _path(filepath), all_actions)


def add_sample(clip: str = "walk") -> Object:
    """Add the sample character, playing its walk, jump, wave or kick."""
    clip = _choice("sample clip", clip, list(sample.CLIPS))
    first_in_scene = not any(track_of(obj.animation_data) for obj in current.scene().objects)
    rig = samples.add_sample(clip)
    if first_in_scene:
        importing.fit_timeline(rig)
    return rig


def preview(look: str = "manikin", rig: Object | None = None) -> None:
    """Show the character as a "manikin", as "points", or as itself again ("none")."""
    previews.show(characters.require_rig(rig), _choice("look", look, [*LOOKS, "none"]))


def compare(show: bool = True, rig: Object | None = None) -> Object | None:
    """Stand the original beside the result and return its rig, or take it away."""
    rig = characters.require_rig(rig)
    original = previews.compare(rig, show)
    previews.update(rig)
    return original


def trails(show: bool = True, rig: Object | None = None) -> None:
    """Draw the paths of hands, feet and head, coloured by speed, or take them away."""
    previews.show_trails(characters.require_rig(rig), show)


def forces(show: bool = True, rig: Object | None = None) -> None:
    """Draw the centre of mass and the ground force, or take them away."""
    previews.show_forces(characters.require_rig(rig), show)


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
    rendering.render(rigs, _path(filepath), _choice("look", look, [*LOOKS, "skin"]), size, time, trails)
