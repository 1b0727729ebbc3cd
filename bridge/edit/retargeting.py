"""Putting a clip on another character, as a new action."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.anatomy.footing import footing
from ...core.anatomy.recognition import Corrections
from ...core.clip import timing
from ...core.clip.edit import UNCHANGED
from ...core.clip.motion import Motion
from ...core.clip.skeleton import joints_of
from ...core.errors import MotionError, UsageError
from ...core.formats.assets.asset import FACE_LEFT_OUT
from ...core.maths import quat
from ...core.notes import Note
from ...core.recipes import runner
from ...core.recipes.step import Step, caption
from ..convert import reading, rigify_controls, writing
from ..data import background, current
from ..data.results import Result
from ..data.tracks import new_track, play, track_of
from ..data.transaction import Transaction
from ..io import importing, references
from ..rig import characters, rigify
from . import baking, overruled

_MOST_ACTIONS_TRIED = 12


def _every_bone(target: reading.Take, motion: Motion) -> list[writing.SampledChannel]:
    """Every bone is keyed, so that no pose of an earlier action shows through. The object stays free to be placed."""
    moves = np.abs(motion.translations - motion.skeleton.rest_translations).max(axis=(0, 2)) > UNCHANGED
    channels, left = [], overruled.joints(target)
    for j, joint in enumerate(target.joints):
        if j and j not in left:
            wanted = moves[j] and joint.to_offset.any(), True, False
            channels += writing.channels_of(joint, motion, j, wanted, quat.IDENTITY)
    return channels


def _character_named(name: str, transaction: Transaction) -> Object:
    """It is imported first if a file names it."""
    character = references.rig_named(name)
    if not character and not references.path_of(name).suffix:
        raise MotionError(f"There is no armature or file '{name}'. Name the character to put the clip on.")
    transaction.on_failure(importing.way_back())
    return character or importing.import_file(references.path_of(name), Corrections(), use_file_rate=False).rig


def _keyable(character: Object, transaction: Transaction) -> tuple[Object, list[Note]]:
    """The character, or its FK copy if controls that are not Rigify's pose its trunk or limbs."""
    if rigify.layout_of(character) or not reading.steps_through_frames(character):
        return character, []
    take = reading.read(character, now=True)
    skeleton, left = take.motion.skeleton, overruled.joints(take) - {0}
    limbs = skeleton.roles.legs + skeleton.roles.arms if skeleton.roles else ()
    body = {above for joint in joints_of(limbs) for above in skeleton.lineage(joint)}
    if not (left & body if limbs else left):
        return character, overruled.notes(take, left)
    copy = baking.unkeyed_copy(character, transaction)
    for obj, twin in zip(characters.parts(character), characters.parts(copy), strict=False):
        twin.delta_location = obj.delta_location
        if obj.name in current.view_layer().objects:
            transaction.on_success(obj.hide_set, True)
    current.view_layer().update()
    said = (
        f"'{character.name}' is posed by controls, so its FK copy '{copy.name}' has the clip. The original is hidden."
    )
    return copy, [Note.assumed(said)]


def _standing(character: Object) -> reading.Take:
    """The character in an action that shows how it stands on the floor, if neither its rest pose nor this one does."""
    shown = reading.read(character)
    if shown.body:  # the new action will leave all other controls as they stand now
        return reading.read(character, now=True)
    skeleton = shown.motion.skeleton
    if not skeleton.roles or skeleton.driven or footing(shown.motion).is_known:
        return shown
    others = (reading.read(character, track=track) for track in characters.clips(character)[:_MOST_ACTIONS_TRIED])
    return next((take for take in others if take.motion.skeleton.roles and footing(take.motion).is_known), shown)


def retarget(source: Object, clip: Motion | None, step: Step, transaction: Transaction) -> tuple[Object, list[Note]]:
    """`clip` is what earlier steps make of the source's action. Returns the character that now plays it."""
    action, (name,) = characters.require_track(source).action, step.references()
    first_frame = (characters.require_track(source).key_range() or (1.0,))[0]
    character = _character_named(name, transaction)
    if character == source:
        raise MotionError(f"The clip is on '{source.name}' already. Name another character.")
    clip = clip or reading.read(source).motion
    character, notes = _keyable(character, transaction)
    name = f"{action.name[:40]} on {character.name}"
    if characters.keyed_shape_keys(source, characters.require_track(source)):
        notes.append(FACE_LEFT_OUT)
    return character, notes + put_on(character, clip, step, name, first_frame, transaction)


def load(character: Object, source: str, settings: Mapping[str, Any]) -> Result:
    """Give the character the clip that a reference names, as a new action from the scene's first frame on."""
    if "character" in settings:
        raise UsageError("The motion goes onto the rig that is given, so there is no setting 'character'.")
    step = Step.of("retarget", {"place": "character", **settings, "character": character.name})
    clip = references.load(source, character)
    with Transaction() as transaction:
        character, notes = _keyable(character, transaction)
        notes += put_on(character, clip, step, caption(source)[:60], current.scene().frame_start, transaction)
    action = characters.require_track(character).action
    notes = [note for note in notes if note.remarks] + [FACE_LEFT_OUT] * references.moves_face(source, character)
    return Result(character, (Note.done(f"'{character.name}' plays the new action '{action.name}'."), *notes))


def put_on(
    character: Object, clip: Motion, step: Step, action_name: str, first_frame: float, transaction: Transaction
) -> list[Note]:
    (name,) = step.references()
    if character.library or (character.animation_data and character.animation_data.use_tweak_mode):
        raise MotionError(f"'{character.name}' is linked or in NLA tweak mode. Make it editable first.")
    target = _standing(character)
    edit = background.compute(partial(runner.run_alone, step, clip, {name: target.motion}))
    writing.check_even_scale(target)
    fps = reading.fps_of(character)
    if step.whole_frames or step.tolerance:
        edit = replace(edit, motion=timing.at_rate(edit.motion, fps))
        first_frame = round(first_frame)
    frames = first_frame + edit.motion.times * fps
    track = new_track(action_name, character)
    if target.body:
        channels = rigify_controls.plan(target, track, edit, frames, every=True)
    else:
        channels = _every_bone(target, edit.motion)
    channels = [replace(channel, tolerance=step.tolerance or 0) for channel in channels]
    writing.write(track, channels, frames, edit.motion.setup.unit)
    transaction.on_failure(characters.set_pose, character, characters.pose_of(character))
    if played := track_of(character.animation_data):
        transaction.on_failure(play, character, played)
        transaction.on_success(characters.keep_on_save, played.action)
    play(character, track)
    characters.refresh(character)
    return list(edit.notes)
