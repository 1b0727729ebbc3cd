"""Applying steps to a rig's action in place, and taking them back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import MotionError
from ...core.recipes.step import Step
from ..data import key_timing
from ..data.results import Result
from ..data.tracks import Track, track_of
from ..history import body_copies, object_scale, originals, records
from ..rig import characters, contact_marks
from . import copies, retargeting
from .commit import apply_step, refresh

STILL_TIMED = "is still timed for another size. Restore it too, or tick All Actions."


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


def _retargeted(rig: Object, steps: Sequence[Step]) -> Result:
    """Steps after a retarget go to the character that took the clip."""
    at = next(index for index, step in enumerate(steps) if step.retargets)
    with records.all_or_nothing(rig, characters.require_editable(rig)) if at else nullcontext():
        before = apply(rig, steps[:at]) if at else Result(rig, ())
        with retargeting.tentative(before.rig, steps[at]) as (character, notes):
            refresh(character)
            after = apply(character, steps[at + 1 :])
    return Result(after.rig, (*before.notes, *notes, *after.notes))


def apply(rig: Object, steps: Sequence[Step], same_timing: bool = False) -> Result:
    """Apply every step, or none. With `same_timing`, one that changes time or size is refused."""
    if any(step.retargets for step in steps):
        return _retargeted(rig, steps)
    if any((step.on_duplicate and not step.muted) for step in steps):
        characters.require_track(rig)
        with copies.tentative(rig) as copy:
            return apply(copy, [step.in_place() for step in steps])
    track = characters.require_editable(rig)
    try:
        with _strips_following(rig, track), records.all_or_nothing(rig, track) if len(steps) > 1 else nullcontext():
            return Result(rig, tuple(note for step in steps for note in apply_step(rig, step, same_timing)))
    except MotionError:
        body_copies.tidy()
        raise


def replay(rig: Object, steps: Sequence[Step], discard_edits: bool) -> Result:
    """Go back to the original and apply these steps instead."""
    track = characters.require_editable(rig)
    if any((step.on_duplicate and not step.muted) for step in steps):
        raise MotionError("An earlier step cannot be turned into a duplicate. Restore, then scale a duplicate.")
    if records.edited_by_hand(track) and not discard_edits:
        raise MotionError(
            f"Keys of '{track.action.name}' were edited by hand, and replaying the steps would leave that out. "
            "Confirm with discard_edits=True; a copy of the edited action is kept."
        )
    before = set(bpy.data.actions)
    notes = records.keep_hand_edits(track)
    try:
        with _strips_following(rig, track), records.all_or_nothing(rig, track):
            spare = records.rewind(rig, track)
            refresh(rig)
            notes += [note for step in steps for note in apply_step(rig, step)]
    except MotionError:
        body_copies.tidy()
        bpy.data.batch_remove(set(bpy.data.actions) - before)
        raise
    for action in spare:
        originals.discard(action)
    size = object_scale.size_of(rig)
    if still := [t.action.name for t in characters.clips(rig) if records.record_of(t).size not in (1, size)]:
        notes.append(f"'{still[0]}' {STILL_TIMED}")
    return Result(rig, tuple(notes))


def can_restore(rig: Object) -> bool:
    return bool(records.record_of(track_of(rig.animation_data)).recipe) or object_scale.size_of(rig) != 1


def restore(rig: Object) -> Result:
    if not can_restore(rig):
        raise MotionError(f"No step has been applied to '{rig.name}' and its action, so there is nothing to restore.")
    if records.record_of(track_of(rig.animation_data)).recipe:
        notes = list(replay(rig, [], discard_edits=True).notes)
    else:
        object_scale.restore_size(rig, track_of(rig.animation_data))
        body_copies.restore(rig)
        refresh(rig)
        notes = []
    return Result(rig, ("Restored the original.", *notes))
