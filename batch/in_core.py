"""Applying steps without Blender: to a capture, to the clips of an asset, or onto a character in another file."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.anatomy.hand.props import holding
from ..core.anatomy.recognition import Corrections
from ..core.clip import timing
from ..core.clip.motion import Motion
from ..core.errors import MotionError
from ..core.formats import asset_files, files
from ..core.formats.assets import rates
from ..core.formats.assets.character import Character
from ..core.formats.assets.stand_in import StandIn
from ..core.formats.disk import side_files
from ..core.formats.source import Source
from ..core.notes import texts
from ..core.recipes import asset_run, root_adding, runner
from ..core.recipes.step import Step
from . import delivery, in_blender, opening, quiet
from .tasks import Input, Task

Results = tuple[dict[str, Motion], list[str]]  # each clip as it was written, and notes


def _motions_of(character: Character, action: str | None) -> dict[str, Motion]:
    chosen = character.chosen(action)
    return {name: character.motion(clip) for name, clip in asset_run.named_clips(character).items() if clip in chosen}


def motions(given: Input) -> Results:
    """The chosen clips of any input. A capture's has no name."""
    if given.needs_blender:
        with quiet.blender():
            return in_blender.motions(given)
    if given.is_capture:
        source = files.read(given.path, given.known)
        return {"": source.motion}, texts(source.notes)
    return _motions_of(given.character(), given.action), []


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


def _as_source(task: Task, name: str, source: Source, measured_on: Motion | None = None) -> Results:
    characters = [step.settings.character for step in task.steps if step.retargets]

    def load(reference: str) -> Source:
        found = opening.source_named(reference)
        return replace(found, motion=holding(found.motion, task.hold)) if reference in characters[-1:] else found

    source = runner.run_on_file(source, task.steps, load, measured_on)
    if task.fps:
        source = replace(source, motion=timing.at_rate(source.motion, task.fps))
    return {name: source.motion}, [*texts(source.notes), *delivery.of_source(source, task)]


def _first_as_source(task: Task, clips: dict[str, Motion], measured_on: Motion | None = None) -> Results:
    first, notes = _first(clips)
    ((name, motion),) = first.items()
    results, told = _as_source(task, name, Source(motion), measured_on)
    return results, notes + told


def one_clip(task: Task) -> Results:
    """For a result that is a bare skeleton."""
    if task.given.is_capture:
        return _as_source(task, "", files.read(task.given.path, task.given.known))
    clips, notes = motions(task.given)
    results, told = _first_as_source(task, clips)
    return results, notes + told


def own_character(task: Task) -> Character | None:
    """The input's, if the result stays on it. It may stand in for the task's, if it has that one's skeleton."""
    given = task.given
    if not given.is_asset or any(step.retargets for step in task.steps):
        return None
    if not task.character:
        return given.character()
    if not asset_files.is_asset(hero := opening.file_of(task.character)):
        return None
    stand_in = StandIn(given.character(), asset_files.character_in(hero, replace(given.known, hold=task.hold)))
    return stand_in if stand_in.fits() else None


def in_own_asset(task: Task, character: Character) -> Results:
    given = task.given
    asset_files.check_source(task.output, given.path)
    notes = []
    if len(character.rigs) > 1 and given.rig is None and task.steps:
        notes.append(f"Of {len(character.rigs)} rigs only '{character.rig.name}' changes. Choose another with --rig.")
    character, added = root_adding.to_character(character, task.steps)
    if files.kind(task.output) in files.WRITERS:
        results, told = _first_as_source(task, _motions_of(character, given.action), character.model.standard)
        return results, [*notes, *texts(added), *told]
    chosen = character.chosen(given.action)
    changes_format = asset_files.family(task.output) != asset_files.family(given.path)
    if given.action and (task.animation_only or changes_format):
        character.keep_only(chosen)
    made = asset_run.restyle(character, chosen, task.steps, _references(task.steps), task.fps)
    return made.clips, [*notes, *texts([*added, *made.notes]), *delivery.of_asset(character, task, _rate_of(made))]


def on_character(task: Task, name: str) -> Results:
    """`name` is the asset that the last retarget puts the clips on."""
    path = opening.file_of(name)
    character, added = root_adding.to_character(asset_files.character_in(path, Corrections(hold=task.hold)), task.steps)
    clips, notes = motions(task.given)
    if not (task.character and clips):
        clips, told = _first(clips)
        notes += told
    clips = {own or side_files.as_text(task.given.path.stem): motion for own, motion in clips.items()}
    references = _references(task.steps, {name: character.standing()})
    made = asset_run.put_on(character, clips, task.steps, references, task.fps)
    return made.clips, [*notes, *texts([*added, *made.notes]), *delivery.of_asset(character, task, _rate_of(made))]
