"""An artist's own keys, kept as their difference from what the steps before them gave."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...clip import timeline, timing
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.timeline import Timeline
from ...errors import UsageError
from ...maths import rotations
from ...maths.filters import runs
from ...maths.vectors import Array, length
from ...notes import Note
from ...settings import setting
from ..base import Context

VERSION = 1
_DECIMALS = 6
_NOTHING = 2e-5  # metres, radians or scale: what 32-bit keys differ by from the numbers that they were made of
_PART_OF_AN_EDIT = 0.1  # of the largest
_CHANNELS = ("translations", "rotations", "scales")
_NO_CHANGE = {"translations": np.zeros(3), "rotations": rotations.IDENTITY, "scales": np.zeros(3)}


@dataclass(frozen=True)
class HandEdits:
    """Keys that you set between two steps. They are found by themselves"""

    difference: str = setting("", learnt=True, tip="What was keyed")


def on_frames(motion: Motion) -> Motion:
    """With a sample on each frame of its timeline, which is where an artist sets keys."""
    return timing.at_exact_rate(motion.with_setup(frame_time=motion.frame_time), timing.key_rate(motion))


def _change(channel: str, before: Motion, after: Motion, joint: int) -> Array:
    """(frames, components). Lengths are for the body as it was captured, so that they follow a change of size."""
    old = getattr(before, channel)[:, joint]
    new = getattr(after, channel)[:, joint]
    if channel == "rotations":
        turns = rotations.continuous(rotations.relative(old, new))
        return turns if turns[:, 0].sum() > 0 else -turns
    if channel == "scales":
        return np.asarray(new - old)
    return np.asarray(new / after.scaling.size - old / before.scaling.size - _unkeyed_offset(before, after, joint))


def _unkeyed_offset(before: Motion, after: Motion, joint: int) -> Array:
    """A bone that has been moved in Edit Mode has not been keyed."""
    if not joint:
        return np.zeros(3)
    old, new = (clip.skeleton.rest_translations[joint] / clip.scaling.size for clip in (before, after))
    return np.asarray(new - old)


def _size(channel: str, change: Array) -> Array:
    """(frames,)."""
    return rotations.angle(change, rotations.IDENTITY) if channel == "rotations" else length(change)


def differing(before: Motion, after: Motion, among: Array, least: float = _NOTHING) -> Array:
    """Which of these locations, rotations and scales, (joints, 3), differ in two clips with the same frames."""
    found = np.zeros(among.shape, bool)
    for joint, column in np.argwhere(among):
        channel = _CHANNELS[column]
        found[joint, column] = _size(channel, _change(channel, before, after, joint)).max() > least
    return found


def _listed(values: Array) -> Any:
    return (np.round(values, _DECIMALS) + 0.0).tolist()


def difference(before: Motion, after: Motion, channels: Array, with_marks: bool, earlier: Timeline) -> str:
    """The setting that turns one clip into the other, in these channels, (joints, 3), after steps of that timeline."""
    bones = []
    for joint, column in np.argwhere(channels):
        channel = _CHANNELS[column]
        change = _change(channel, before, after, joint)
        first, last = np.flatnonzero(_size(channel, change) > _NOTHING)[[0, -1]].tolist()
        bones.append([before.skeleton.names[joint], channel, first, _listed(change[first : last + 1])])
    clips, seconds = timeline.origins(earlier, before.times)
    starts = np.flatnonzero(np.append(True, clips[1:] != clips[:-1]))
    origins = [[clip, _listed(own)] for clip, own in zip(clips[starts], np.split(seconds, starts[1:]), strict=True)]
    data = {
        "version": VERSION,
        "in_a_frame": round(before.rate * before.frame_time),
        "origins": origins,
        "bones": bones,
    }
    if with_marks:
        data["marks"] = after.marks(lambda marks: marks.astype(int).tolist())
    return json.dumps(data, separators=(",", ":"))


@lru_cache(maxsize=8)
def bones_in(settings: HandEdits) -> list[str]:
    return list(dict.fromkeys(name for name, _, _ in _Stored(settings.difference).changes))


def renamed(settings: HandEdits, name_now: Callable[[str], str]) -> HandEdits:
    data = json.loads(settings.difference)
    data["bones"] = [[name_now(name), *rest] for name, *rest in data["bones"]]
    return HandEdits(json.dumps(data, separators=(",", ":")))


class _Stored:
    """The setting, read back."""

    def __init__(self, text: str) -> None:
        try:
            data = json.loads(text)
            if data["version"] > VERSION:
                raise UsageError("These hand edits were kept by a newer Motion Style. Update Motion Style.")
            self.in_a_frame = max(int(data["in_a_frame"]), 1)  # samples
            self.clips = np.array([clip for clip, seconds in data["origins"] for _ in seconds], object)
            self.seconds = np.concatenate([np.array(seconds, float) for _, seconds in data["origins"]])
            self.changes = [(str(name), own, self._in_full(own, *rest)) for name, own, *rest in data["bones"]]
            self.marks = {name: self._marks(marks) for name, marks in data.get("marks", {}).items()}
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise UsageError("This step holds no hand edits. Set keys in Blender, and they become one.") from None

    def _in_full(self, channel: str, first: int, values: Any) -> Array:
        change = np.tile(_NO_CHANGE[channel], (len(self.seconds), 1))
        change[first : first + len(values)] = values
        if channel == "rotations":
            change = rotations.continuous(change)
        return change

    def _marks(self, marks: Any) -> Array | None:
        return None if marks is None else np.array(marks, bool)[np.arange(len(self.seconds))]


def _at_frames(channel: str, change: Array, was: Array, landed: Array, frames: Array) -> Array:
    """A change whose samples were at some frames of the timeline and have landed at others, at these frames."""
    size = _size(channel, change)
    # A key on one frame would fade if it fell between two, so the height of each edit keeps its place on a frame.
    peaks = [start + np.argmax(size[start:stop]) for start, stop in runs(size > _PART_OF_AN_EDIT * size.max())]
    if peaks:
        nudges = (was[peaks] - landed[peaks] + 0.5) % 1 - 0.5
        landed = np.maximum.accumulate(landed + np.interp(landed, landed[peaks], nudges))
    return np.column_stack([np.interp(frames, landed, column) for column in change.T])


def _changed(channel: str, values: Array, change: Array, weights: Array, size: float) -> Array:
    if channel == "rotations":
        turns = rotations.slerp(
            np.broadcast_to(rotations.IDENTITY, change.shape), rotations.normalized(change), weights
        )
        return rotations.continuous(rotations.multiply(values, turns))
    return np.asarray(values + weights[:, None] * change * (size if channel == "translations" else 1))


def hand_edits(motion: Motion, settings: HandEdits, context: Context) -> Edit:
    stored = _Stored(settings.difference)
    landed = timeline.landings(context.timeline, (stored.clips, stored.seconds)) / motion.frame_time
    there = timeline.in_order(landed)
    if not there.any():
        return Edit(motion, notes=(Note.warning("The hand edits were made on a clip that is no longer joined."),))
    landed = landed[there]
    was = np.flatnonzero(there) / stored.in_a_frame
    motion = on_frames(motion)
    frames = motion.times / motion.frame_time
    weights = np.interp(np.linspace(0, 1, len(motion)), np.linspace(0, 1, len(context.frames)), context.frames)
    changed = np.zeros((len(motion.skeleton), len(_CHANNELS)), bool)
    arrays = {channel: np.array(getattr(motion, channel)) for _, channel, _ in stored.changes}
    notes = []
    for name, channel, change in stored.changes:
        if name not in motion.skeleton.names:
            notes.append(Note.warning(f"There is no bone '{name}', so its hand edits are left out."))
            continue
        joint = motion.skeleton.names.index(name)
        change = _at_frames(channel, change[there], was, landed, frames)
        changed[joint, _CHANNELS.index(channel)] = True
        arrays[channel][:, joint] = _changed(channel, arrays[channel][:, joint], change, weights, motion.scaling.size)
    nearest = np.interp(frames, landed, np.flatnonzero(there)).round().astype(int)
    marks = {
        name: None if own is None else own[nearest] for name, own in stored.marks.items() if name in motion.marks()
    }
    fields: dict[str, Any] = arrays | marks
    return Edit(replace(motion, **fields), notes=tuple(notes), changed=changed)
