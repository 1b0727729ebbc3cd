"""Taking a character's tracks through a change of time and size: the rig's own, and its companions."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce

import numpy as np

from ...core.clip.timing import TimeMap, chained
from ...core.maths.vectors import Array
from ..convert import reading
from ..convert.reading import Take
from ..convert.sampling import WIDEST_SAMPLING
from ..data import key_timing, keys, stored, switches
from ..data.tracks import Address, Track
from ..history import changes, object_scale, records, stored_pins
from ..history.history import History
from ..rig import characters


def retime(history: History, member: Track, take: Take, time_map: TimeMap, leave: Collection[Address] = ()) -> None:
    """Move the member's keys, apart from those of curves that are about to be written anew."""
    start, fps = take.frames[0], take.fps

    def to_frames(frames: Array) -> Array:
        return np.asarray(start + fps * time_map((frames - start) / fps))

    kept = (start + fps * time_map.source[0], start + fps * time_map.source[-1]) if time_map.cuts else None
    found = member.by_address()
    moving = {address: curve for address, curve in found.items() if address not in leave}
    widest_gap = max(1.01, WIDEST_SAMPLING * fps * 0.99)
    joints = take.joints if member == history.track else ()
    modes = {joint.path(joint.properties[1]): joint.owner.rotation_mode for joint in joints}
    key_timing.mend_rotations(moving.values(), modes, widest_gap)
    if take.body or take.motion.skeleton.driven:
        switches.sharpen(moving.values())
    if kept:
        key_timing.cut(moving.values(), *kept)
    of_joints = {joint.path(name) for joint in joints for name in joint.properties}
    sampled = moving.values() if stored.get(member.action, "samples_only") else ()
    captures = {curve for curve in sampled if curve.data_path in of_joints and key_timing.is_straight_capture(curve)}
    key_timing.move_captures(captures, to_frames, take.frames[take.motion.setup.calibration_frames])
    key_timing.move_keys([curve for curve in moving.values() if curve not in captures], to_frames)
    key_timing.move_modifiers(found.values(), to_frames)
    history.written(member, moving)
    if history.leads(member):
        key_timing.move_markers_and_range(member.action, to_frames, kept)


def _change(history: History, companion: Track, take: Take, time_map: TimeMap | None, factor: float) -> None:
    if time_map and changes.came_late(companion):
        time_map = replace(time_map, cuts=False)  # its keys were set on the result, so none was meant to be cut off
    if time_map:
        retime(history, companion, take, time_map)
    if object_scale.scale_keys(history.rig, history.track, companion, factor, take.pivot):
        history.written(companion)


def adopt_companions(history: History, time_map: TimeMap | None, size: float, known: bool = True) -> None:
    """Those that have no original yet were keyed for this timing and size."""
    for companion in characters.companions(history.rig, history.track):
        history.adopt(companion, records.packed_map(time_map), size, known)


def go_on(history: History, take: Take, time_map: TimeMap | None, factor: float) -> None:
    """Take the companions through one more change."""
    record = history.record
    if not time_map and factor == 1:
        return
    if record.timing_known:  # as a replay will
        start_over(history, take, chained(record.time_map, time_map), record.size * factor)
        return
    adopt_companions(history, record.time_map, record.size, known=False)
    for companion in history.companions:
        _change(history, companion, take, time_map, factor)


def start_over(history: History, take: Take, time_map: TimeMap | None, size: float) -> None:
    """Take each companion from the timing and size that it was keyed for to those that all steps now give."""
    record = history.record
    if not record.timing_known:  # the best guess is that later keys suit the result as it will be
        for companion in [other for other in history.companions if not records.record_of(other).timing_known]:
            history.release(companion)
        adopt_companions(history, time_map, size)
        history.update(timing_known=True)
    elif _between(record.time_map, time_map) or abs(size / record.size - 1) > 1e-6:
        adopt_companions(history, record.time_map, record.size)
    for companion in history.companions:
        own = records.record_of(companion)
        history.rewind(companion)
        factor = size / own.size if abs(size / own.size - 1) > 1e-6 else 1.0
        _change(history, companion, take, _between(own.time_map, time_map), factor)


def _between(old: TimeMap | None, new: TimeMap | None) -> TimeMap | None:
    """From the result of one map to that of the other, or None if they are the same."""
    if old is None:
        return new
    return chained(old.inverse(), new and replace(new, cuts=False))


def record_timing(history: History, time_map: TimeMap, take: Take | None) -> None:
    """For when the rig's own keys have gone through this map. With a take, its companions follow."""
    record = history.record
    whole = chained(record.time_map, time_map)
    if take:
        start_over(history, take, whole, record.size)
    history.update(
        knots=records.packed_map(whole), pins=stored_pins.changed(record.pins, lambda pin: pin.retimed(time_map))
    )


def follow_hand_timing(history: History, time_map: TimeMap | None, frames: float) -> None:
    """The artist has moved the rig's keys through this map, and slid them. Untouched companions stay where they are."""
    if time_map is None and abs(frames) < keys.SAME_FRAME:
        return
    old = history.record.time_map
    history.slide(history.track, frames)
    if time_map:
        record_timing(history, time_map, None)
    slide = TimeMap(np.array([0.0, 1.0]), np.array([0.0, 1.0]) + frames / reading.fps_of(history.rig))
    for companion in history.companions:
        # The timing that it would have had to be keyed for, to be where it is after all steps.
        maps = [history.record.time_map, slide, old and old.inverse(), records.record_of(companion).time_map]
        keyed_for = reduce(chained, [own and replace(own, cuts=False) for own in [*maps, slide.inverse()]])
        records.update(companion, knots=records.packed_map(keyed_for), left_behind=not changes.came_late(companion))
