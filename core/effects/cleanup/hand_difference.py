"""What an artist's keys differ by from the result that they were set on, and the text that a step keeps that as."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...clip import timeline
from ...clip.packing import with_tuples
from ...clip.timeline import Origins, Timeline
from ...errors import UsageError
from ...maths import quat
from ...maths.filters import runs
from ...maths.vectors import Array, length
from .hand_timing import HandTiming

VERSION = 2  # version 1 had no timing, held channels or deleted curves
CHANNELS = ("translations", "rotations", "scales")
NOTHING = 2e-5  # metres, radians or scale: what 32-bit keys differ by from the numbers that they were made of
_DECIMALS = 6
_PART_OF_AN_EDIT = 0.1  # of the largest
_NO_CHANGE = {"translations": np.zeros(3), "rotations": quat.IDENTITY, "scales": np.zeros(3)}
_BEFORE_THE_CLIP = "hold before"  # the origin of samples that count from the result's first key


class Change(NamedTuple):
    bone: str  # the rig's object is ""
    channel: str
    values: Array  # (samples, components). Lengths are for the body as it was captured, so that they follow its size


class Held(NamedTuple):
    """A channel with keys beyond the clip."""

    bone: str
    channel: str
    before: float  # seconds
    after: float


class Span(NamedTuple):
    """Where the keys of an edited channel start and end. A cycle repeats just that."""

    bone: str
    channel: str
    slid: float | None  # seconds, if both ends lie so much later than those that the steps gave it
    first: float | None = None  # else the samples at which they lie, for an end inside the clip
    last: float | None = None


class OwnKeys(NamedTuple):
    """The few keys that the artist gave a channel. They hold for as long as the steps give it the same shape."""

    bone: str
    channel: str
    unit: float  # metres in one of a location's values
    under: list[list[float]]  # for each component: the first value that the steps gave it, and two sums of the rest
    curves: list[dict[str, Any] | None]  # each component's keys, with samples for frames


class Deleted(NamedTuple):
    """A curve that was deleted, and the value that this left."""

    bone: str
    property: str
    component: int
    value: float


def change_between(channel: str, old: Array, new: Array) -> Array:
    """All are (samples, components)."""
    if channel != "rotations":
        return np.asarray(new - old)
    rotations = quat.continuous(quat.relative(old, new))
    return rotations if rotations[:, 0].sum() > 0 else -rotations


def size_of(channel: str, change: Array) -> Array:
    """(samples,)."""
    return quat.angle(change, quat.IDENTITY) if channel == "rotations" else length(change)


def with_change(channel: str, values: Array, change: Array, weights: Array) -> Array:
    """`weights` is (samples,), and the others (samples, components)."""
    if channel != "rotations":
        return np.asarray(values + weights[:, None] * change)
    rotations = quat.slerp(np.broadcast_to(quat.IDENTITY, change.shape), quat.normalized(change), weights)
    return quat.continuous(quat.multiply(values, rotations))


def origins_of(whole: Timeline, timing: HandTiming | None, seconds: Array) -> Origins:
    """Of moments of a hand edit's result. `whole` is the timeline up to and with it."""
    clips, own = timeline.origins(whole, seconds)
    if timing and timing.holds[0]:
        early = seconds < timing.holds[0] - NOTHING
        clips[early], own[early] = _BEFORE_THE_CLIP, seconds[early]
    return clips, own


def _at_frames(channel: str, change: Array, was: Array, landed: Array, frames: Array) -> Array:
    """A change whose samples were at some frames of the timeline and have landed at others, at these frames."""
    size = size_of(channel, change)
    # A key on one frame would fade if it fell between two, so the height of each edit keeps its place on a frame.
    peaks = [start + np.argmax(size[start:stop]) for start, stop in runs(size > _PART_OF_AN_EDIT * size.max())]
    if peaks:
        nudges = (was[peaks] - landed[peaks] + 0.5) % 1 - 0.5
        landed = np.maximum.accumulate(landed + np.interp(landed, landed[peaks], nudges))
    return np.column_stack([np.interp(frames, landed, column) for column in change.T])


def _listed(values: Array) -> Any:
    return (np.round(values, _DECIMALS) + 0.0).tolist()


@dataclass(frozen=True, eq=False)
class Difference:
    """Its samples are evenly spaced, and the first is on a frame."""

    in_a_frame: int  # samples
    origins: Origins  # of the samples
    changes: tuple[Change, ...] = ()
    marks: Mapping[str, Array | None] = field(default_factory=dict)  # the contact marks, if they were edited
    timing: HandTiming | None = None
    held: tuple[Held, ...] = ()
    deleted: tuple[Deleted, ...] = ()
    start: float = 0.0  # seconds by which a cut or a hold has moved the clip's first key
    spans: tuple[Span, ...] = ()
    own_keys: tuple[OwnKeys, ...] = ()

    @property
    def bones(self) -> list[str]:
        return list(dict.fromkeys(str(bone) for bone, *_ in (*self.changes, *self.deleted)))

    def renamed(self, name_now: Callable[[str], str]) -> "Difference":
        fields = {name: getattr(self, name) for name in ("changes", "held", "deleted", "spans", "own_keys")}
        renamed: dict[str, Any] = {
            name: tuple(own._replace(bone=name_now(own.bone)) for own in items) for name, items in fields.items()
        }
        return replace(self, **renamed)

    def rescaled(self, factor: float) -> "Difference":
        """For seconds that are so many times as many."""
        return replace(
            self,
            origins=(self.origins[0], factor * self.origins[1]),
            timing=self.timing and self.timing.rescaled(factor),
            held=tuple(own._replace(before=factor * own.before, after=factor * own.after) for own in self.held),
            start=factor * self.start,
            spans=tuple(own._replace(slid=own.slid and factor * own.slid) for own in self.spans),
        )

    def landings(self, whole: Timeline) -> Array:
        """Of its samples, in seconds of its result. `whole` is the timeline up to and with it."""
        clips, seconds = self.origins
        return np.where(clips == _BEFORE_THE_CLIP, seconds, timeline.landings(whole, self.origins))

    def changes_at(self, landed: Array, frames: Array) -> Iterator[Change]:
        """`landed` are the frames of the timeline at which its samples are now."""
        there = timeline.in_order(landed)
        was = np.flatnonzero(there) / self.in_a_frame
        for own in self.changes:
            yield own._replace(values=_at_frames(own.channel, own.values[there], was, landed[there], frames))

    def marks_at(self, landed: Array, frames: Array) -> dict[str, Array | None]:
        there = timeline.in_order(landed)
        nearest = np.interp(frames, landed[there], np.flatnonzero(there)).round().astype(int)
        return {name: None if own is None else own[nearest] for name, own in self.marks.items()}

    def as_text(self) -> str:
        clips, seconds = self.origins
        starts = np.flatnonzero(np.append(True, clips[1:] != clips[:-1]))
        bones = []
        for bone, channel, values in self.changes:
            edited = np.flatnonzero(size_of(channel, values) > NOTHING / 2)
            first, last = edited[[0, -1]].tolist() if len(edited) else (0, 0)
            bones.append([bone, channel, first, _listed(values[first : last + 1])])
        pieces = zip(clips[starts], np.split(seconds, starts[1:]), strict=True)
        data = {
            "version": VERSION,
            "in_a_frame": self.in_a_frame,
            "origins": [[clip, _listed(own)] for clip, own in pieces],
            "bones": bones,
            "marks": {name: None if own is None else own.astype(int).tolist() for name, own in self.marks.items()},
            "timing": self.timing and asdict(self.timing),
            "held": self.held,
            "deleted": self.deleted,
            "start": self.start,
            "spans": self.spans,
            "own_keys": self.own_keys,
        }
        return json.dumps(data, separators=(",", ":"))


def _from_data(data: Any) -> Difference:
    clips = np.array([clip for clip, seconds in data["origins"] for _ in seconds], object)
    seconds = np.concatenate([np.array(seconds, float) for _, seconds in data["origins"]])
    changes = []
    for bone, channel, first, values in data["bones"]:
        change = np.tile(_NO_CHANGE[channel], (len(seconds), 1))
        change[first : first + len(values)] = values
        changes.append(Change(str(bone), channel, quat.continuous(change) if channel == "rotations" else change))
    samples = np.arange(len(seconds))
    return Difference(
        max(int(data["in_a_frame"]), 1),
        (clips, seconds),
        tuple(changes),
        {name: None if own is None else np.array(own, bool)[samples] for name, own in data.get("marks", {}).items()},
        HandTiming(**with_tuples(data["timing"])) if data.get("timing") else None,
        tuple(Held(*own) for own in data.get("held", ())),
        tuple(Deleted(*own) for own in data.get("deleted", ())),
        float(data.get("start", 0)),
        tuple(Span(*own) for own in data.get("spans", ())),
        tuple(OwnKeys(*own) for own in data.get("own_keys", ())),
    )


@lru_cache(maxsize=8)  # the panel asks on every redraw
def parsed(text: str) -> Difference:
    try:
        data = json.loads(text)
        if data["version"] > VERSION:
            raise UsageError("These hand edits were kept by a newer Motion Style. Update Motion Style.")
        return _from_data(data)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise UsageError("This step holds no hand edits. Set keys in Blender, and they become one.") from None
