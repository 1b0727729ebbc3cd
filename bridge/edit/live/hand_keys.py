"""Making a step of the keys that the artist has set since the last one."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import FCurve

from ....core.clip import timeline
from ....core.clip.motion import Motion
from ....core.clip.timeline import Timeline, Timing
from ....core.effects.cleanup import hand_edits
from ....core.errors import MotionError
from ....core.maths.vectors import Array
from ....core.recipes.step import Step
from ...convert import reading
from ...convert.ruler import Ruler
from ...data import curves, paths
from ...data.tracks import Address
from ...history import records
from ...history.history import History
from ...rig import characters, contact_marks
from ...rig.binding import Joint, bind

_SAME_END = 0.51  # frames
_NOTICEABLE = 0.03  # radians or metres
_MOST_OF_THEM = 0.5  # share of the curves or bones


class Baseline(NamedTuple):
    """What the applied steps give without the artist's keys."""

    motion: Motion
    first_frame: float
    timeline: Timeline


def _note_first_keys(history: History, touched: set[Address]) -> None:
    """What a bone held before the artist gave it its first key is not known, so its rest stands for that."""
    unkeyed = json.loads(history.record.unkeyed)
    known = {path for path, _ in history.original_of(history.track).by_address()}
    known |= {f"{paths.of_bone(bone)}.{name}" for bone, name, _ in unkeyed}
    for path in sorted({path for path, _ in touched} - known):
        bone, name = paths.name_in(paths.owner_of(path)), path.rpartition(".")[2]
        if name in characters.AT_REST and path == f"{paths.of_bone(bone)}.{name}":
            unkeyed.append((bone, name, characters.AT_REST[name]))
    history.update(unkeyed=json.dumps(unkeyed))


def _channels(joints: list[Joint], addresses: set[Address]) -> Array:
    """Which locations, rotations and scales have one of these curves, (joints, 3)."""
    touched = {path for path, _ in addresses}
    return np.array([[joint.path(name) in touched for name in joint.properties] for joint in joints])


def _is_more_than_keys(curve: FCurve | None, original: FCurve | None) -> bool:
    """Whether it has a modifier or a setting that a difference in values cannot hold."""
    if curve is None:
        return False
    was = (len(original.modifiers), original.extrapolation, curves.is_muted(original)) if original else None
    return (len(curve.modifiers), curve.extrapolation, curves.is_muted(curve)) != (was or (0, "CONSTANT", False))


def _as_step(history: History, touched: set[Address], baseline: Baseline) -> tuple[Step | None, bool]:
    """The step, if anything differs, and whether it holds all that was done to these curves."""
    rig, track = history.rig, history.track
    ruler = Ruler.of(rig, track)
    before = hand_edits.on_frames(baseline.motion)
    frames = baseline.first_frame + before.times * ruler.fps
    same_ends = max(abs(ruler.first - frames[0]), abs(ruler.last - frames[-1])) < _SAME_END
    now = track.by_address()
    if not same_ends and len(touched) > _MOST_OF_THEM * len(now):  # the whole action was moved or stretched
        return None, False
    take = reading.read(rig, evaluate=False, frames=frames)
    channels = hand_edits.differing(before, take.motion, _channels(take.joints, touched))
    if history.touched is None:  # an earlier release made the keys, and did not note which were its own
        channels = hand_edits.differing(before, take.motion, channels, _NOTICEABLE)
        if channels.any(axis=1).sum() > _MOST_OF_THEM * _channels(take.joints, set(now)).any(axis=1).sum():
            return None, False
    with_marks = not touched.isdisjoint(contact_marks.ADDRESSES)
    if not (channels.any() or with_marks):
        return None, False
    original = history.original_of(track).by_address()
    is_whole = same_ends and not any(_is_more_than_keys(now.get(own), original.get(own)) for own in touched)
    difference = hand_edits.difference(before, take.motion, channels, with_marks, baseline.timeline)
    return Step.of("hand_edits", {"difference": difference}), is_whole and history.touched is not None


def capture(history: History, baseline: Callable[[], Baseline]) -> None:
    """The keys stay as they are. What no step or rider can hold leaves the history `edited`."""
    if not history.track_edited or not history.steps:
        return
    posing = {joint.path(name) for joint in bind(history.rig, 1.0) for name in joint.properties}
    posing |= {path for path, _ in contact_marks.ADDRESSES}
    touched = set(history.track.by_address()) if history.touched is None else history.touched
    of_bones = {address for address in touched if address[0] in posing}
    history.update(movement=-1.0)
    is_whole = history.touched is not None
    if is_whole:
        riders = {*history.record.rider_addresses, *(touched - of_bones)}
        own_markers = history.record.own_markers or history.markers_edited
        history.update(riders=json.dumps(sorted(riders)), own_markers=own_markers)
    if of_bones:
        _note_first_keys(history, of_bones)
        try:
            given = baseline()
            step, is_whole = _as_step(history, of_bones, given)
        except MotionError:  # a reference is gone, for example
            return
        if step:
            record = replace(history.record, recipe=records.packed_steps([*history.steps, step]))
            records.store(history.track, replace(record, timings=timeline.packed([*given.timeline, Timing()])))
    if is_whole:
        history.accept_edits()
