"""Applying steps to a rig's action in place, and taking them back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

import bpy
import numpy as np
from bpy.types import Object

from ..core.edit import Edit
from ..core.errors import MotionError
from ..core.recipe import Step
from ..core.timing import TimeMap
from ..core.vectors import Array
from . import (
    characters,
    contact_marks,
    copies,
    current,
    history,
    key_timing,
    originals,
    reading,
    references,
    reshaping,
    resizing,
    retargeting,
    shapes,
    writing,
)
from .binding import is_carried
from .reading import Take
from .results import Result
from .tracks import Track, track_of

STILL_TIMED = "is still timed for another size. Restore it too, or tick All Actions."
OTHER_ACTIONS = "The character's other actions keep their timing until you scale them too."


def refresh(rig: Object) -> None:
    """Show the new keys: Blender does not notice bulk writes."""
    for block in (block for obj in characters.parts(rig) for block in characters.animatable(obj)):
        if track := track_of(block.animation_data):
            track.action.update_tag()
    rig.update_tag(refresh={"OBJECT", "DATA", "TIME"})
    current.view_layer().update()
    current.redraw()


@contextmanager
def _strips_following(rig: Object, track: Track) -> Iterator[None]:
    """NLA strips that played a whole action go on playing all of it."""
    blocks = [block for obj in characters.parts(rig) for block in characters.animatable(obj) if block.animation_data]
    actions = {member.action for member in (track, *characters.companions(rig, track))}
    strips = [s for b in blocks for nla in b.animation_data.nla_tracks for s in nla.strips if s.action in actions]
    whole = [
        s for s in strips if np.allclose((s.action_frame_start, s.action_frame_end), s.action.frame_range, atol=0.01)
    ]
    try:
        yield
    finally:
        for strip in whole:
            key_timing.fit_strip(strip)
        if contact_marks.in_use(rig) or contact_marks.steps(track):
            contact_marks.tidy(rig, characters.clips(rig))
        refresh(rig)


def _retime(take: Take, tracks: list[Track], time_map: TimeMap) -> None:
    start, fps = take.frames[0], take.fps

    def to_frames(frames: Array) -> Array:
        return np.asarray(start + fps * time_map((frames - start) / fps))

    kept = (start + fps * time_map.source[0], start + fps * time_map.source[-1]) if time_map.cuts else None
    modes = {joint.path(joint.properties[1]): joint.owner.rotation_mode for joint in take.joints}
    key_timing.mend_rotations(tracks[0], modes, max(1.01, reading.WIDEST_SAMPLING * fps * 0.99))
    for track in tracks:
        if kept:
            key_timing.cut(track, *kept)
        key_timing.move_keys(track, to_frames)
    for action in {track.action for track in tracks}:
        if history.owns_action(tracks, action):
            key_timing.move_markers_and_range(action, to_frames, kept)


def _side_effects(rig: Object, track: Track, edit: Edit, resized: bool) -> list[str]:
    notes = characters.layers_note(rig)
    sharing = [obj.name for obj in bpy.data.objects if obj != rig and characters.holds(obj, track)]
    if sharing:
        notes.append(f"'{sharing[0]}' plays the same action, and changes with it.")
    if edit.scale != 1 and is_carried(rig):
        notes.append("Travel that comes from a parent or a constraint was not scaled.")
    if resized and any(history.record_of(other).size != resizing.size_of(rig) for other in characters.clips(rig)):
        notes.append(OTHER_ACTIONS)
    return notes


def _apply(rig: Object, step: Step) -> list[str]:
    track = characters.require_editable(rig)
    if track.key_range() is None:
        raise MotionError(f"The action '{track.action.name}' has no keys. Choose another in the Action Editor.")
    if step.muted:
        record = history.record_of(track)
        history.begin(rig, track, [])
        history.add_step(track, step, record.size, record.pace)
        return []
    evaluate = step.effect.need == "world"
    take = reading.read(rig, evaluate)
    edit = step.run(take.motion, {name: references.load(name, rig) for name in step.references()})
    build = edit.motion.skeleton.build
    channels = writing.plan(reshaping.as_rebuilt(take, build), track, edit, evaluate)
    reshapes = build != take.motion.skeleton.build
    setup = edit.motion.setup
    shown = resizing.shown_size(rig, track, take.motion.setup.size)
    resizes = step.resizes and abs(setup.size / shown - 1) > 1e-6
    marks, old_marks = edit.motion.contacts, take.motion.contacts
    # Frames that were added have no marks or range that could have moved along.
    added = edit.motion.duration - edit.time_map.result[-1] if edit.time_map else 0.0
    remarks = marks is not None if added > 1e-6 else not edit.time_map and not np.array_equal(marks, old_marks)  # type: ignore[arg-type]
    if not (channels or edit.time_map or resizes or reshapes or edit.scale != 1 or remarks):
        return [*edit.notes, "Nothing changed.", *characters.layers_note(rig)]

    tracks = history.begin(rig, track, writing.unkeyed_values(track, channels))
    if reshapes:
        reshaping.reshape(take, edit.motion)
    if edit.time_map:
        _retime(take, tracks, edit.time_map)
    frames = take.frames[0] + np.linspace(0, edit.motion.duration * take.fps, len(edit.motion))
    writing.write(track, channels, frames)
    if remarks:
        contact_marks.write(rig, track, marks, frames)
    if added > 1e-6 and track.action.use_frame_range and history.owns_action(tracks, track.action):
        track.action.frame_end = frames[-1]
    pivot = take.motion.pivot / take.motion.setup.unit
    if edit.scale != 1:
        resizing.scale_keys(rig, tracks, edit.scale, pivot)
    if resizes:
        resizing.resize(rig, track, setup.size, pivot, setup.unit * shown / take.motion.setup.size)
    history.add_step(track, step, setup.size, setup.pace)
    return [*edit.notes, *[reshaping.OTHER_ACTIONS] * reshapes, *_side_effects(rig, track, edit, resizes)]


def _retargeted(rig: Object, steps: Sequence[Step]) -> Result:
    """Steps after a retarget go to the character that took the clip."""
    at = next(index for index, step in enumerate(steps) if step.retargets)
    with history.all_or_nothing(rig, characters.require_editable(rig)) if at else nullcontext():
        before = apply(rig, steps[:at]) if at else Result(rig, ())
        with retargeting.tentative(before.rig, steps[at]) as (character, notes):
            refresh(character)
            after = apply(character, steps[at + 1 :])
    return Result(after.rig, (*before.notes, *notes, *after.notes))


def apply(rig: Object, steps: Sequence[Step]) -> Result:
    """Apply every step, or none."""
    if any(step.retargets for step in steps):
        return _retargeted(rig, steps)
    if any(step.duplicates for step in steps):
        characters.require_track(rig)
        with copies.tentative(rig) as copy:
            return apply(copy, [step.in_place() for step in steps])
    track = characters.require_editable(rig)
    try:
        with _strips_following(rig, track), history.all_or_nothing(rig, track) if len(steps) > 1 else nullcontext():
            return Result(rig, tuple(note for step in steps for note in _apply(rig, step)))
    except MotionError:
        shapes.tidy()
        raise


def replay(rig: Object, steps: Sequence[Step], discard_edits: bool) -> Result:
    """Go back to the original and apply these steps instead."""
    track = characters.require_editable(rig)
    if any(step.duplicates for step in steps):
        raise MotionError("An earlier step cannot be turned into a duplicate. Restore, then scale a duplicate.")
    if history.edited_by_hand(track) and not discard_edits:
        raise MotionError(
            f"Keys of '{track.action.name}' were edited by hand, and replaying the steps would leave that out. "
            "Confirm with discard_edits=True; a copy of the edited action is kept."
        )
    before = set(bpy.data.actions)
    notes = history.keep_hand_edits(track)
    try:
        with _strips_following(rig, track), history.all_or_nothing(rig, track):
            spare = history.rewind(rig, track)
            refresh(rig)
            notes += [note for step in steps for note in _apply(rig, step)]
    except MotionError:
        shapes.tidy()
        bpy.data.batch_remove(set(bpy.data.actions) - before)
        raise
    for action in spare:
        originals.discard(action)
    size = resizing.size_of(rig)
    if still := [t.action.name for t in characters.clips(rig) if history.record_of(t).size not in (1, size)]:
        notes.append(f"'{still[0]}' {STILL_TIMED}")
    return Result(rig, tuple(notes))


def can_restore(rig: Object) -> bool:
    return bool(history.record_of(track_of(rig.animation_data)).recipe) or resizing.size_of(rig) != 1


def restore(rig: Object) -> Result:
    if not can_restore(rig):
        raise MotionError(f"No step has been applied to '{rig.name}' and its action, so there is nothing to restore.")
    if history.record_of(track_of(rig.animation_data)).recipe:
        notes = list(replay(rig, [], discard_edits=True).notes)
    else:
        resizing.restore_size(rig, track_of(rig.animation_data))
        shapes.restore(rig)
        refresh(rig)
        notes = []
    return Result(rig, ("Restored the original.", *notes))
