"""Each edited track's one original and its list of steps, kept on the action."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from bpy.types import Action

from ...core.clip import timeline
from ...core.clip.timeline import Timing
from ...core.clip.timing import TimeMap
from ...core.recipes import recipe, seen
from ...core.recipes.provenance import Provenance
from ...core.recipes.step import Step
from ..data import stored
from ..data.tracks import Address, Track, tracks_in
from . import last_result

AS_ORIGINAL = ""  # in place of the digest of a curve that no step has written


@dataclass(frozen=True)
class Record:
    """Lists are JSON text, because custom properties hold no mixed lists and limit the length of keys."""

    original: Action | None = None
    token: str = ""  # shared by a rig's track and the companions that were put away with it
    hand_edited: bool = False  # between two steps
    # As the last step left them, to tell what the artist has done since.
    curves: str = "[]"  # each one's path, index and digest
    markers: str = ""  # a digest, with the manual range
    # On a rig's track: what its steps did. On a companion: what they had done before it was keyed.
    size: float = 1.0
    knots: str = ""  # of the time map
    timing_known: bool = True  # not if version 1, which kept no time map, made some of the steps
    slid: float = 0.0  # frames by which the original has been moved along with the result
    left_behind: bool = False  # a companion whose knots only undo what the artist did to the rig's timing
    # On a rig's track only.
    recipe: str = ""
    provenance: str = ""  # each step's
    pace: float = 1.0
    props: float = 0.0  # as in a clip's Scaling
    build: str = ""  # of the result
    from_adult: bool = False  # the steps were made on the character's own build
    companions: dict[str, Any] = field(default_factory=dict)  # the handle of each, and its action if that is another
    unkeyed: str = "[]"  # bone, property and values of the channels that had no curve before a step gave them one
    rest: str = ""  # the bones, as rest_pose packs them
    strips: str = "[]"  # the NLA strips that were moved
    stature_in_legs: float = 0.0  # of the adult, so that a hat added later does not change what a replay gives
    movement: float = -1.0  # of the result, to tell whether running the steps again would give the same
    pins: str = ""  # those that hold on the result, as stored_pins packs them
    anchors: str = ""  # what pins hold on to, as anchor_names packs it
    timings: str = ""  # each step's, as timeline packs them
    span: str = "[]"  # the result's first and last frame, for the panel
    fps: float = 0.0  # at which the steps' seconds were last turned into frames
    influences: str = "{}"  # the digest of each keyed influence, by the name of its property
    riders: str = "[]"  # the path and index of each curve that the artist keyed on the result, and that poses no bone
    own_markers: bool = False  # the artist has set markers on the result
    hand_curves: str = "[]"  # the path and index of each posing curve that the artist has worked on
    curve_settings: str = "[]"  # the modifiers and so on that the artist gave to curves, as `curve_settings` packs them
    # What the artist has done to the character since the first step.
    growth: float = 1.0  # of its bones, by Apply Scale
    unfitted: float = 1.0  # the part of that growth which the result's location keys have not followed
    origin: str = "[0, 0, 0]"  # where the object's origin was, in the armature's space of now
    edited_bones: str = "[]"  # those with another rest pose
    character: str = ""  # a digest of what else the steps depend on. They are checked when it differs
    corrections: str = ""  # of the rig, as the steps were made with
    obstacle: str = ""  # why the steps cannot be replayed, if a later one was built on keys that they do not give
    # Version 1 had these in place of curves, markers, knots and rest.
    fingerprint: str = ""
    bones: str = ""

    @property
    def steps(self) -> list[Step]:
        first_release = not (self.markers and self.timing_known)
        return list(_unpacked_steps(self.recipe, self.provenance, "0.1.0" if first_release else "0.2.0"))

    def with_steps(self, steps: Sequence[Step]) -> "Record":
        provenance = json.dumps([step.provenance.to_data() for step in steps])
        return replace(self, recipe=json.dumps(recipe.to_data(steps)) if steps else "", provenance=provenance)

    @property
    def timeline(self) -> Sequence[Timing]:
        """Earlier versions kept one time map for all steps, or none. That then counts as the last one's."""
        if self.timings:
            return _unpacked_timeline(self.timings)
        count = len(self.steps)
        return [*[Timing()] * (count - 1), Timing(self.time_map)][:count]

    @property
    def rider_addresses(self) -> list[Address]:
        return unpacked_addresses(self.riders)

    @property
    def has_riders(self) -> bool:
        return bool(self.rider_addresses) or self.own_markers

    @property
    def has_hand_work(self) -> bool:
        """Whether the result holds something of the artist's that is no step."""
        return self.has_riders or bool(self.slid) or self.curve_settings != "[]" or self.hand_curves != "[]"

    @property
    def time_map(self) -> TimeMap | None:
        if not self.knots:
            return None
        source, result, cuts = json.loads(self.knots)
        return TimeMap(np.array(source), np.array(result), cuts)


# The panel asks for both on every redraw.
@lru_cache(maxsize=16)
def _unpacked_steps(text: str, provenance: str, release: str) -> tuple[Step, ...]:
    """Before 0.3.0 no provenance was kept, and all that is known is the `release`."""
    steps = recipe.from_data(json.loads(text)) if text else []
    known = map(seen.unpacked, json.loads(provenance)) if provenance else repeat(Provenance(release))
    return tuple(replace(step, provenance=own) for step, own in zip(steps, known, strict=False))


@lru_cache(maxsize=4)
def _unpacked_timeline(text: str) -> tuple[Timing, ...]:
    return tuple(timeline.unpacked(text))


def packed_addresses(addresses: Iterable[Address]) -> str:
    return json.dumps(sorted(set(addresses)))


def unpacked_addresses(text: str) -> list[Address]:
    return [(path, index) for path, index in json.loads(text)]


def packed_map(time_map: TimeMap | None) -> str:
    return json.dumps([time_map.source.tolist(), time_map.result.tolist(), time_map.cuts]) if time_map else ""


def _key(track: Track, records: dict[str, Any]) -> str:
    # A file saved before Blender had slots keeps its record under 0.
    return "0" if "0" in records and track in tracks_in(track.action)[:1] else str(track.handle)


def record_of(track: Track | None) -> Record:
    if track is None:
        return Record()
    records = stored.get(track.action, "history", {})
    data = records.get(_key(track, records), {})
    return Record(**data) if data.get("original") else Record()


def store(track: Track, record: Record | None) -> None:
    records = stored.get(track.action, "history", {})
    key = _key(track, records)
    records.pop(key, None)
    if record and record.original:
        records[key] = {item.name: getattr(record, item.name) for item in fields(record)}
    stored.put(track.action, "history", records)


def timing_of(track: Track) -> Record:
    """Its record, with the size that the keys are timed for also if the steps that did that have been applied."""
    record, size = record_of(track), stored.get(track.action, "timed_for", 1.0)
    return record if record.size != 1 or record.pace != 1 else replace(record, size=size, pace=size)


def update(track: Track, **changes: Any) -> None:
    store(track, replace(record_of(track), **changes))


def input_entry(digest: str) -> str:
    """The name under which an action keeps a clip that one of its steps has read."""
    return f"input {digest}"


def drop_unused_copies(action: Action) -> None:
    """Of last results and inputs, those that no record of the action needs any more."""
    own = [Record(**data) for data in stored.get(action, "history", {}).values()]
    needed = {last_result.entry_name(record.token) for record in own}
    needed |= {input_entry(item.digest) for record in own for step in record.steps for item in step.provenance.inputs}
    for name in set(stored.names(action)) - needed:
        if name.startswith((last_result.entry_name(""), input_entry(""))):
            stored.put(action, name, None)


def companions_of(track: Track) -> list[Track]:
    """The tracks whose originals are kept with this one's."""
    record = record_of(track)
    found = [Track(item.get("action") or track.action, item["handle"]) for item in record.companions.values()]
    return [other for other in dict.fromkeys(found) if other != track and record_of(other).token == record.token]


def packed_companions(track: Track, companions: list[Track]) -> dict[str, Any]:
    packed: dict[str, Any] = {}
    for number, other in enumerate(companions):
        packed[str(number)] = {"handle": other.handle}
        if other.action != track.action:  # an action that pointed at itself could never be freed
            packed[str(number)]["action"] = other.action
    return packed


def redirect(track: Track | None, copies: dict[Action, Action]) -> None:
    """Make a copied track's record name the copies of its companions."""
    if track and (record := record_of(track)).original:
        companions = {
            key: item | {"action": copies[item["action"]]} if "action" in item else item
            for key, item in record.companions.items()
            if "action" not in item or item["action"] in copies
        }
        store(track, replace(record, companions=companions))
