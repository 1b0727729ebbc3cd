"""Apply Steps: the result becomes the new original, as applying a modifier does."""

from collections.abc import Sequence

from bpy.types import Object

from ...core.errors import MotionError
from ...core.notes import Note
from ..convert import reading, reshaping
from ..data import stored
from ..data.tracks import Track, track_of
from ..data.transaction import Transaction
from ..history import object_scale, prop_scale, records, stepped
from ..history.records import Record
from ..io import inputs, lagging
from ..rig import characters, corrections
from . import restoring
from .live import influence_keys


def _changes_body(record: Record) -> bool:
    return record.size != 1 or restoring.reshapes(record.steps)


def _note_timing(track: Track, size: float) -> None:
    stored.put(track.action, "timed_for", None if lagging.suits(1, size) else size)


def _keep_body(rig: Object, others: Sequence[Track]) -> None:
    """The size and build that it shows become its own. `others` are its actions that still have steps."""
    unit = corrections.known_unit(rig)
    up_to_date = [track for track in others if not inputs.was_corrected(rig, records.record_of(track))]
    for track in (own for own in characters.clips(rig) if not own.action.library):
        _note_timing(track, records.timing_of(track).pace / object_scale.size_of(rig))
    object_scale.forget(rig)
    prop_scale.forget(rig)
    reshaping.forget_adult(rig)
    if unit and reading.read(rig, evaluate=False).motion.setup.unit != unit:  # its height no longer tells the unit
        corrections.save(rig, corrections.load(rig), unit)
    for track in up_to_date:
        records.update(track, corrections=inputs.corrections_of(rig))


def apply_steps(rig: Object, all_actions: bool) -> list[Note]:
    with_steps = [track for track in characters.clips(rig) if stepped.has_steps(track)]
    tracks = with_steps if all_actions else stepped.in_use(rig)
    if not tracks:
        raise MotionError(f"The action of '{rig.name}' has no steps, so there is nothing to apply.")
    characters.require_local(rig)
    others = [track for track in with_steps if track not in tracks]
    changed_body = any(_changes_body(records.record_of(track)) for track in tracks)
    with Transaction() as transaction:
        for history in restoring.open_histories(rig, tracks, transaction):
            _note_timing(history.track, records.timing_of(history.track).pace)
            history.forget()
    notes = [Note.done("Applied the steps. The result is now the original.")]
    needing = [track.action.name for track in others if _changes_body(records.record_of(track))]
    if changed_body and needing:
        text = f"The steps of '{needing[0]}' still decide the character's size. Tick All Actions to make that its own."
        notes.append(Note.warning(text))
    elif changed_body:
        _keep_body(rig, others)
    influence_keys.show(rig, track_of(rig.animation_data))
    characters.refresh(rig)
    return notes
