"""Putting a clip on another character, as a new action."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from bpy.types import Object

from ...core.anatomy.recognition import Corrections
from ...core.clip.motion import Motion
from ...core.errors import MotionError
from ...core.maths import rotations
from ...core.notes import texts
from ...core.recipes import runner
from ...core.recipes.step import Step
from ..convert import reading, rigify_controls, writing
from ..data.tracks import new_track, play, track_of
from ..io import importing, references
from ..rig import characters


def _every_bone(target: reading.Take, motion: Motion) -> list[writing.Channel]:
    """Every bone is keyed, so that no pose of an earlier action shows through. The object stays free to be placed."""
    moves = np.abs(motion.translations - motion.skeleton.rest_translations).max(axis=(0, 2)) > writing.UNCHANGED
    turns = rotations.angle(motion.rotations, motion.rotations[:1]).max(axis=0) > writing.UNCHANGED
    channels = []
    for j, joint in enumerate(target.joints):
        if j in motion.skeleton.driven and turns[j]:
            raise writing.driven_refusal(target, j)
        if j and j not in motion.skeleton.driven:
            channels += writing.channels_of(
                joint, motion, j, (moves[j] and joint.to_offset.any(), True, False), rotations.IDENTITY
            )
    return channels


def _onto(source: Object, character: Object, step: Step) -> list[str]:
    if character == source:
        raise MotionError(f"The clip is on '{source.name}' already. Name another character.")
    if character.library or (character.animation_data and character.animation_data.use_tweak_mode):
        raise MotionError(f"'{character.name}' is linked or in NLA tweak mode. Make it editable first.")
    clip, target = reading.read(source), reading.read(character)
    if target.seen:  # the new action will leave all other controls as they stand now
        target = reading.read(character, now=True)
    edit = runner.run_step(step, clip.motion, {step.settings.character: target.motion})
    motion = edit.motion
    writing.check_even_scale(target)
    frames = clip.frames[0] + motion.times * reading.fps_of(character)
    if character.animation_data and character.animation_data.action:
        character.animation_data.action.use_fake_user = True  # or saving would drop it
    track = new_track(f"{characters.require_track(source).action.name[:40]} on {character.name}", character)
    channels = (
        rigify_controls.plan(target, track, edit, frames, every=True) if target.seen else _every_bone(target, motion)
    )
    writing.write(track, channels, frames, step.tolerance or 0, motion.setup.unit)
    play(character, track)
    return texts(edit.notes)


@contextmanager
def tentative(source: Object, step: Step) -> Iterator[tuple[Object, list[str]]]:
    """The character with the clip on it, imported first if a file names it, and notes. Undone if the block fails."""
    characters.require_track(source)
    (name,) = step.references()
    character = references.rig_named(name)
    if not character and not references.path_of(name).suffix:
        raise MotionError(f"There is no armature or file '{name}'. Name the character to put the clip on.")
    played = character and track_of(character.animation_data)
    try:
        with importing.for_a_moment(only_on_failure=True):
            target = (
                character or importing.import_file(references.path_of(name), Corrections(), use_file_rate=False).rig
            )
            yield target, _onto(source, target, step)
    except MotionError:
        if played:
            play(character, played)
        raise
