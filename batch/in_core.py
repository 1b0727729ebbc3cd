"""Applying steps without Blender: to a capture, to the clips of an asset, or onto a character in another file."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from ..core.anatomy.hand.props import holding
from ..core.anatomy.recognition import Corrections
from ..core.clip import timing
from ..core.clip.edit import Edit, as_written
from ..core.clip.motion import Motion
from ..core.errors import MotionError
from ..core.formats import asset_files, files
from ..core.formats.assets import rates, rigs
from ..core.formats.assets.asset import FACE_LEFT_OUT
from ..core.formats.assets.character import Character
from ..core.formats.assets.stand_in import StandIn
from ..core.formats.disk import side_files
from ..core.formats.source import Source
from ..core.notes import Note, texts, told_once
from ..core.recipes import asset_run, root_adding, runner
from ..core.recipes.sets.running import SetOptions
from ..core.recipes.sets.shared_poses import is_a_pose
from ..core.recipes.step import Step
from . import delivery, in_blender, opening, quiet
from .tasks import Input, Results, Task


def motions_of(character: Character, actions: Sequence[str]) -> dict[str, Motion]:
    chosen = character.chosen(*actions)
    return {name: character.motion(clip) for name, clip in asset_run.named_clips(character).items() if clip in chosen}


def _about_faces(character: Character, actions: Sequence[str]) -> list[str]:
    return [FACE_LEFT_OUT.text] * any(clip.moves_face() for clip in character.chosen(*actions))


def motions(given: Input) -> Results:
    """The chosen clips of any input. A capture's has no name."""
    if given.needs_blender:
        with quiet.blender():
            return in_blender.motions(given)
    if given.is_capture:
        source = files.read(given.path, given.known)
        return Results({"": source.motion}, texts(source.notes))
    character = given.character()
    return Results(motions_of(character, given.actions), _about_faces(character, given.actions))


def shared_out(roles: Sequence[tuple[str, str]], given: Input, character: str) -> tuple[dict[str, str], dict[str, str]]:
    """The input's roles and the character's. Each gets those that name one of its bones."""
    theirs = opening.clip_named(character).skeleton.names
    unaided = replace(given, known=replace(given.known, roles={}))
    ours = (
        {name for clip in motions(unaided).clips.values() for name in clip.skeleton.names}
        if any(bone in theirs for _, bone in roles)
        else set()
    )
    of_input = {role: bone for role, bone in roles if bone in ours or bone not in theirs}
    return of_input, {role: bone for role, bone in roles if bone in theirs}


def _first(clips: Mapping[str, Motion]) -> Results:
    if not clips:
        raise MotionError("The file holds no animation. Export the character with one.")
    name = next(iter(clips))
    return Results({name: clips[name]}, [opening.first_of(list(clips))] * (len(clips) > 1))


def references_of(steps: Sequence[Step], known: dict[str, Motion] | None = None) -> dict[str, Motion]:
    known = known or {}
    return {name: known[name] if name in known else opening.clip_named(name) for name in runner.references_of(steps)}


def options_for(task: Task, names: Collection[str], running: SetOptions) -> SetOptions:
    """A file's only clip also goes by the file's name."""
    other_names = dict.fromkeys(names, task.given.path.stem) if len(names) == 1 else {}
    return replace(running, rules=task.rules, other_names=other_names, is_part=task.is_in_a_set)


def _rate_of(made: asset_run.Made) -> float:
    return max((motion.rate for motion in made.clips.values() if len(motion) > 1), default=rates.USUAL)


def _as_source(task: Task, name: str, source: Source, measured_on: Motion | None = None) -> Results:
    characters = [step.settings.character for step in task.steps if step.retargets]

    def load(reference: str) -> Source:
        if reference not in characters[-1:]:
            return opening.source_named(reference)
        found = opening.source_named(reference, Corrections(task.roles))
        return replace(found, motion=holding(found.motion, task.hold))

    steps = options_for(task, [name], SetOptions()).steps_of(name, task.steps).steps
    if task.is_in_a_set and is_a_pose(source.motion):  # it follows the others, and a retarget needs two frames
        steps = tuple(step for step in steps if step.retargets or step.effect.matches)
        source = replace(source, motion=source.motion.take(np.zeros(max(len(source.motion), 2), int)))
    result, time_map = runner.run_on_file_timed(source, steps, load, measured_on)
    edit = Edit(result.motion, time_map)
    if task.fps:
        result = replace(result, motion=timing.at_rate(result.motion, task.fps))
    notes = [*texts(result.notes), *delivery.of_source(result, task)]
    sources = {name: source.motion} if task.looks_at_results else {}
    return Results({name: result.motion}, notes, sources, {name: as_written(edit, result.motion)})


def _first_as_source(task: Task, clips: Mapping[str, Motion], measured_on: Motion | None = None) -> Results:
    first = _first(clips)
    ((name, motion),) = first.clips.items()
    return _as_source(task, name, Source(motion), measured_on).with_notes(first.notes)


def one_clip(task: Task) -> Results:
    """For a result that is a bare skeleton."""
    if task.given.is_capture:
        return _as_source(task, "", files.read(task.given.path, task.given.known))
    read = motions(task.given)
    return _first_as_source(task, read.clips).with_notes(read.notes)


def hero_of(task: Task) -> Character | None:
    """The task's character, if that is an asset, for files of its own skeleton to stand in for."""
    if not asset_files.is_asset(path := opening.file_of(task.character)):
        return None
    return asset_files.character_in(path, replace(task.given.known, hold=task.hold, roles=task.roles))


def own_character(task: Task, hero: Character | None = None) -> Character | None:
    """The input's, if the result stays on it. It may stand in for the task's, if it has that one's skeleton."""
    given = task.given
    if not given.is_asset or task.gathered or any(step.retargets for step in task.steps):
        return None
    if not task.character:
        return given.character()
    if not (hero := hero or hero_of(task)):
        return None
    stand_in = StandIn(given.character(), hero)
    return stand_in if stand_in.fits() else None


def _delivered(made: asset_run.Made, character: Character, task: Task) -> Results:
    notes = [*texts(made.notes), *delivery.of_asset(character, task, _rate_of(made))]
    return Results(made.clips, notes, made.sources, made.time_maps)


def in_own_asset(task: Task, character: Character, running: SetOptions) -> Results:
    given = task.given
    asset_files.check_source(task.output, given.path)
    notes = []
    if len(character.rigs) > 1 and given.rig is None and task.steps:
        notes.append(f"Of {len(character.rigs)} rigs only '{character.rig.name}' changes. Choose another with --rig.")
    character, added = root_adding.to_character(character, task.steps)
    notes += texts(added)
    if files.is_written_anew(task.output, given.path):
        notes += _about_faces(character, given.actions)
        return _first_as_source(task, motions_of(character, given.actions), character.model.standard).with_notes(notes)
    chosen, options = character.chosen(*given.actions), options_for(task, asset_run.named_clips(character), running)
    changes_format = asset_files.family(task.output) != asset_files.family(given.path)
    if given.actions and (task.animation_only or changes_format):
        character.keep_only(chosen)
    made = asset_run.restyle(character, chosen, task.steps, references_of(task.every_step), task.fps, options)
    return _delivered(made, character, task).with_notes(notes)


def _gathered(task: Task) -> Results:
    """The clips of all its inputs. Among others, a file's only clip is named after the file."""
    found, notes = list[tuple[str, Motion]](), dict[str, list[Note]]()
    for given in task.inputs:
        with files.naming(given.path) if given is not task.given else nullcontext():
            read = motions(given)
            clips = read.clips if task.character and read.clips else (first := _first(read.clips)).clips
        notes[given.path.name] = [
            Note.done(text) for text in (*read.notes, *(() if clips is read.clips else first.notes))
        ]
        stem, by_file = side_files.as_text(given.path.stem), task.gathered and len(clips) == 1
        found += [(stem if by_file or not name else name, motion) for name, motion in clips.items()]
    names = rigs.unique(name for name, _ in found)
    return Results(dict(zip(names, (motion for _, motion in found), strict=True)), texts(told_once(notes)))


def character_named(task: Task, name: str) -> tuple[Character, list[Note]]:
    character = asset_files.character_in(opening.file_of(name), Corrections(task.roles, hold=task.hold))
    return root_adding.to_character(character, task.steps)


def on_character(task: Task, name: str, running: SetOptions) -> Results:
    """`name` is the asset that the last retarget puts the clips on."""
    character, added = character_named(task, name)
    read = _gathered(task)
    references = references_of(task.every_step, {name: character.standing()})
    made = asset_run.put_on(
        character, read.clips, task.steps, references, task.fps, options_for(task, read.clips, running)
    )
    return _delivered(made, character, task).with_notes([*read.notes, *texts(added)])
