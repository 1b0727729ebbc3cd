"""The copies that steps keep of the clips that they have read, and which steps are out of date."""

import hashlib
import json
from collections.abc import Sequence
from functools import lru_cache

import bpy
from bpy.types import Action, Object

from ...core.clip import packing
from ...core.clip.motion import Motion
from ...core.errors import MotionError
from ...core.notes import Kind, Note
from ...core.recipes.provenance import Input
from ...core.recipes.step import Step, caption
from ..data import stored
from ..data.tracks import Track
from ..history import records
from ..history.records import Record
from . import scenery_sources, sources

_DIGEST_LETTERS = 32


def of_data(name: str, data: bytes, source: str) -> Input:
    return Input(name, hashlib.sha256(data).hexdigest()[:_DIGEST_LETTERS], source, data=data)


def of_motion(name: str, motion: Motion, source: str) -> Input:
    return of_data(name, packing.packed(motion), source)


def data_of(item: Input) -> bytes:
    """Steps that come from another action find their copies there."""
    entries = (stored.get(action, records.input_entry(item.digest)) for action in bpy.data.actions)
    if found := item.data or next(filter(None, entries), b""):
        return found
    raise MotionError(f"The step's copy of '{caption(item.name)}' is missing. Use Refresh, or remove that step.")


@lru_cache(maxsize=16)  # each draft gets the same clip, and so what is known of it
def motion_of(item: Input) -> Motion:
    return packing.unpacked(data_of(item))


def store(action: Action, steps: Sequence[Step]) -> None:
    for item in (item for step in steps for item in step.provenance.inputs):
        if records.input_entry(item.digest) not in stored.names(action):
            stored.put(action, records.input_entry(item.digest), data_of(item))


def corrections_of(rig: Object) -> str:
    """Those that change what steps give. A corrected rate is a change of rate like any other."""
    return json.dumps({name: own for name, own in stored.get(rig, "corrections", {}).items() if name != "rate"})


def was_corrected(rig: Object, record: Record) -> bool:
    return record.corrections not in ("", corrections_of(rig))


def _changed_source(steps: Sequence[Step], index: int, rig: Object, known: sources.Digests) -> str:
    items = () if steps[index].skipped else steps[index].provenance.inputs
    if steps[index].effect.stages:
        return next(filter(None, (scenery_sources.change(item, rig, known) for item in items)), "")
    return next(filter(None, (sources.change(item, rig, known, steps[index + 1 :]) for item in items)), "")


def out_of_date(rig: Object, track: Track | None, known: sources.Digests | None = None) -> dict[int, str]:
    """Why, for each step that would not be made today as it was."""
    record, found = records.record_of(track), {}
    known = {} if known is None else known
    is_corrected = was_corrected(rig, record)
    for index, step in enumerate(record.steps):
        if reason := _changed_source(record.steps, index, rig, known):
            found[index] = reason
        elif step.is_revised:
            found[index] = f"Motion Style {step.provenance.release} made it, by a method that has changed since."
        elif is_corrected and not (step.skipped or step.effect.as_keyed):
            found[index] = "The rig has been corrected since it was made."
    return found


def warnings(rig: Object, tracks: Sequence[Track]) -> list[Note]:
    """For an export: of the steps whose sources have changed."""
    notes, known = [], sources.Digests()
    for track in tracks:
        steps = records.record_of(track).steps
        for index, step in enumerate(steps):
            if reason := _changed_source(steps, index, rig, known):
                text = (
                    f"{step.label} on '{track.action.name}' is out of date. {reason} Refresh it to use that as it is."
                )
                notes.append(Note(Kind.WARNING, text))
    return notes
