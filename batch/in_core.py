"""Applying steps without Blender: to a capture, to the clips of an asset, or onto a character in another file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.anatomy.recognition import Corrections
from ..core.clip import timing
from ..core.clip.motion import Motion
from ..core.errors import MotionError
from ..core.formats import asset_files, files
from ..core.formats.assets import rates
from ..core.formats.assets.character import Character
from ..core.formats.assets.stand_in import StandIn
from ..core.formats.source import Source
from ..core.notes import texts
from ..core.recipes import asset_run, root_adding, runner
from ..core.recipes.step import Step
from . import delivery, in_blender, opening, quiet
from .tasks import Input, Task

Results = tuple[dict[str, Motion], list[str]]  # each clip as it was written, and notes


def motions(given: Input) -> Results:
    """The chosen clips of any input."""
    if given.needs_blender:
        with quiet.blender():
            return in_blender.motions(given)
    if given.is_capture:
        source = files.read(given.path, given.known)
        return {given.path.stem: source.motion}, texts(source.notes)
    character = given.character()
    chosen = character.chosen(given.action)
    return {name: character.motion(clip) for name, clip in asset_run.named_clips(character).items() if clip in chosen}, []


def _first(clips: dict[str, Motion]) -> Results:
    if not clips:
        raise MotionError("The file holds no animation. Export the character with one.")
    name = next(iter(clips))
    return {name: clips[name]}, [opening.first_of(list(clips))] * (len(clips) > 1)


def _references(steps: Sequence[Step], known: dict[str, Motion] | None = None) -> dict[str, Motion]:
    known = known or {}
    return {name: known[name] if name in known else opening.clip_named(name) for name in runner.references_of(steps)}


def _rate_of(made: asset_run.Made) -> float:
    return max((motion.rate for motion in made.clips.values() if len(motion) > 1), default=rates.USUAL)


def one_clip(task: Task) -> Results:
    """For a result that is no asset of the input's, nor of a character's."""
    given = task.given
    if given.is_capture:
        name, source, notes = "", files.read(given.path, given.known), []
    else:
        clips, told = motions(given)
        first, notes = _first(clips)
        ((name, motion),) = first.items()
        source, notes = Source(motion), told + notes
    source = delivery.at_fps(runner.run_on_file(source, task.steps, opening.source_named), task)
    return {name: source.motion}, [*notes, *texts(source.notes), *delivery.of_source(source, task)]


def stand_in(task: Task) -> StandIn | None:
    """The input as the task's character, if it has that one's skeleton."""
    given, hero = task.given, task.character
    if not (hero and given.is_asset and asset_files.is_asset(hero)):
        return None
    found = StandIn(given.character(), asset_files.character_in(hero, given.known))
    return found if found.fits() else None


def in_own_asset(task: Task, character: Character) -> Results:
    given = task.given
    asset_files.check_source(task.output, given.path)
    character, added = root_adding.to_character(character, task.steps)
    chosen = character.chosen(given.action)
    notes = [f"Of {len(character.rigs)} rigs this is '{character.rig.name}'. Choose another with --rig."] * (
        len(character.rigs) > 1 and given.rig is None and bool(task.steps)
    )
    if files.kind(task.output) in files.WRITERS:
        first, told = _first({name: character.motion(clip) for name, clip in asset_run.named_clips(character).items() if clip in chosen})
        ((name, motion),) = first.items()
        source = runner.run_on_file(Source(motion), task.steps, opening.source_named, character.model.standard)
        source = delivery.at_fps(source, task)
        return {name: source.motion}, [*notes, *told, *texts([*added, *source.notes]), *delivery.of_source(source, task)]
    if task.animation_only and given.action:
        for clip in [clip for clip in character.asset.clips if clip not in chosen]:
            character.asset.remove_clip(clip)
        character.clips = chosen
    made = asset_run.restyle(character, chosen, task.steps, _references(task.steps), task.fps)
    return made.clips, [*notes, *texts([*added, *made.notes]), *delivery.of_asset(character, task, _rate_of(made))]


def on_character(task: Task, name: str) -> Results:
    """`name` is the asset that the last retarget puts the clips on."""
    path = opening.file_of(name)
    asset_files.check_source(task.output, path)
    character, added = root_adding.to_character(asset_files.character_in(path, Corrections()), task.steps)
    clips, notes = motions(task.given)
    if not (task.character and clips):
        clips, told = _first(clips)
        notes += told
    made = asset_run.put_on(character, clips, task.steps, _references(task.steps, {name: character.standard}), task.fps)
    return made.clips, [*notes, *texts([*added, *made.notes]), *delivery.of_asset(character, task, _rate_of(made))]
