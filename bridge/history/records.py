"""Each edited track's one original and its list of steps, kept on the action."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from typing import Any

from bpy.types import Action, Object

from ...core.recipes import recipe
from ...core.recipes.step import Step
from ..data import current, stored
from ..data.tracks import Track, tracks_in
from ..rig import characters
from . import body_copies, object_scale, originals


@dataclass(frozen=True)
class Record:
    original: Action | None = None
    token: str = ""  # shared with the companions that were put away with this track
    recipe: str = ""  # JSON; empty on a companion
    size: float = 1.0
    pace: float = 1.0
    fingerprint: str = ""  # of the keys after the last step
    hand_edited: bool = False  # between two steps
    bones: str = "[]"  # JSON: the bones' names when the original was put away
    unkeyed: str = "[]"  # JSON: the values of channels that had no curve before a step gave them one
    companions: dict[str, Any] = field(default_factory=dict)

    @property
    def steps(self) -> list[Step]:
        return recipe.from_data(json.loads(self.recipe)) if self.recipe else []


def _key(track: Track, records: dict[str, Any]) -> str:
    # A file saved before Blender had slots keeps its record under 0.
    return "0" if "0" in records and track in tracks_in(track.action)[:1] else str(track.handle)


def record_of(track: Track | None) -> Record:
    records = stored.get(track.action, "history", {}) if track else {}
    data = records.get(_key(track, records), {}) if track else {}
    return Record(**data) if data.get("original") else Record()


def _store(track: Track, record: Record | None) -> None:
    records = stored.get(track.action, "history", {})
    key = _key(track, records)
    records.pop(key, None)
    if record and record.original:
        records[key] = {item.name: getattr(record, item.name) for item in fields(record)}
    stored.put(track.action, "history", records)


def members(track: Track) -> list[Track]:
    """The track and the companions whose originals are kept with its own."""
    record = record_of(track)
    found = [Track(item.get("action") or track.action, item["handle"]) for item in record.companions.values()]
    return [track, *(other for other in found if other != track and record_of(other).token == record.token)]


def owns_action(tracks: list[Track], action: Action) -> bool:
    """Markers and the manual range belong to the whole action, so they move only if all of it does."""
    slots = {track.slot.handle if track.slot else 0 for track in tracks if track.action == action}
    return all(other.handle in slots or not other.curves for other in tracks_in(action))


def edited_by_hand(track: Track) -> bool:
    record = record_of(track)
    return bool(record.original) and (record.hand_edited or originals.fingerprint(members(track)) != record.fingerprint)


def begin(rig: Object, track: Track, unkeyed: list[Any]) -> list[Track]:
    """Put away what has no original yet. Returns the tracks that an edit of this one may change."""
    record = record_of(track)
    record = replace(record, hand_edited=edited_by_hand(track), token=record.token or uuid.uuid4().hex)
    copies: dict[Action, Action] = {}

    def copy_of(action: Action) -> Action:
        if action not in copies:
            copies[action] = originals.put_away(action)
        return copies[action]

    if not record.original:
        record = replace(record, original=copy_of(track.action), bones=json.dumps(current.bones(rig).keys()))
    companions = dict(record.companions)
    for other in characters.companions(rig, track):
        if not record_of(other).original:
            _store(other, Record(copy_of(other.action), record.token))
            # An action that pointed at itself could never be freed.
            elsewhere = {"action": other.action} if other.action != track.action else {}
            companions[str(len(companions))] = {"handle": other.handle, **elsewhere}
    _store(track, replace(record, companions=companions, unkeyed=json.dumps(json.loads(record.unkeyed) + unkeyed)))
    return members(track)


def add_step(track: Track, step: Step, size: float, pace: float) -> None:
    record = record_of(track)
    steps = json.dumps(recipe.to_data([*record.steps, step]))
    _store(
        track, replace(record, recipe=steps, size=size, pace=pace, fingerprint=originals.fingerprint(members(track)))
    )


def seal(track: Track) -> None:
    """Take the keys as they are for the add-on's own work."""
    _store(track, replace(record_of(track), fingerprint=originals.fingerprint(members(track))))


def redirect(track: Track | None, copies: dict[Action, Action]) -> None:
    """Make a copied track's history name the copies of its companions."""
    if track and (record := record_of(track)).original:
        companions = {
            key: item | {"action": copies[item["action"]]} if "action" in item else item
            for key, item in record.companions.items()
            if "action" not in item or item["action"] in copies
        }
        _store(track, replace(record, companions=companions))


def keep_hand_edits(track: Track) -> list[str]:
    """Save the actions as they are now, if they hold work that the steps cannot make again."""
    if not edited_by_hand(track):
        return []
    actions = dict.fromkeys(member.action for member in members(track))
    kept = [originals.plain_copy(action, f"{action.name[:50]} (edited)") for action in actions]
    for action in kept:
        action.use_fake_user = True
    return [f"Keys had been edited by hand. That version is kept as the action '{kept[0].name}'."]


def _renamed_bones(rig: Object, record: Record) -> dict[str, str]:
    before, now = json.loads(record.bones), current.bones(rig).keys()
    return {a: b for a, b in zip(before, now, strict=True) if a not in now} if len(before) == len(now) else {}


def rewind(rig: Object, track: Track) -> list[Action]:
    """Bring back the original keys and size and forget the steps. Returns the spare copies, to discard."""
    record, tracks, spare = record_of(track), members(track), []
    for member in tracks:
        if original := record_of(member).original:
            originals.copy_back(original, member, _renamed_bones(rig, record))
            if owns_action(tracks, member.action):
                originals.copy_back_markers_and_range(original, member.action)
            _store(member, None)
            spare.append(original)
    renamed = _renamed_bones(rig, record)
    characters.set_pose(rig, [(renamed.get(bone, bone), *rest) for bone, *rest in json.loads(record.unkeyed)])
    if record.size != 1 or not record.original:
        object_scale.restore_size(rig, track)
        body_copies.restore(rig)
    return list(dict.fromkeys(spare))


@contextmanager
def all_or_nothing(rig: Object, track: Track) -> Iterator[None]:
    """Undo every write to the character if the block fails."""
    tracks = list(dict.fromkeys([*members(track), *characters.companions(rig, track)]))
    copies = {action: originals.put_away(action) for action in {member.action for member in tracks}}
    records = [record_of(member) for member in tracks]
    objects = [rig, *characters.loose_parts(rig)]
    states = [(obj.location[:], obj.scale[:], stored.get(obj, "resized")) for obj in objects]
    pose = characters.pose_of(rig)
    try:
        with body_copies.kept_on_failure(rig):
            yield
    except BaseException:
        characters.set_pose(rig, pose)
        made = {record_of(member).original for member in tracks} - {record.original for record in records}
        for member, record in zip(tracks, records, strict=True):
            originals.copy_back(copies[member.action], member, {})
            originals.copy_back_markers_and_range(copies[member.action], member.action)
            _store(member, record)
        for obj, (location, scale, resized) in zip(objects, states, strict=True):
            obj.location, obj.scale = location, scale
            stored.put(obj, "resized", resized)
        for action in filter(None, made):
            originals.discard(action)
        raise
    finally:
        for action in copies.values():
            originals.discard(action)
