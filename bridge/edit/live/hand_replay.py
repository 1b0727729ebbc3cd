"""Making a Hand Edits step again, on the keys that the steps before it have left.

Keys move as the artist moved them, and only the edited channels get new ones. Sampling the whole clip anew would
shift every other bone a little.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from bpy.types import FCurve

from ....core.clip import timeline
from ....core.clip.influence import influence_of
from ....core.clip.timeline import Timeline, Timing
from ....core.clip.timing import TimeMap, check_length
from ....core.effects.cleanup import hand_difference, hand_edits
from ....core.effects.cleanup.hand_difference import Difference, Held, Span
from ....core.maths.vectors import Array
from ....core.notes import Note
from ....core.recipes.step import Step
from ...convert import writing
from ...convert.ruler import Ruler
from ...data import key_timing, keys
from ...data.tracks import Address, Track
from ...history.history import History
from ...rig import contact_marks
from .. import commit
from . import channels, own_keys
from .channels import Channel
from .moved_keys import Ends

_UNSEEN = 0.02  # degrees within which a curve of few keys is given few again: 0.5 mm at the end of a limb

Channels = Mapping[tuple[str, str], Channel]  # by bone and kind


def grid(ruler: Ruler, in_a_frame: int) -> Array:
    """Evenly spaced frames that cover the clip, from a whole one on."""
    first, last = np.floor(ruler.first + keys.SAME_FRAME), np.ceil(ruler.last - keys.SAME_FRAME)
    check_length((last - first) * in_a_frame, 1)
    return np.asarray(first + np.arange((last - first) * in_a_frame + 1) / in_a_frame)


def move_keys(track: Track, time_map: TimeMap, ruler: Ruler, first: float, with_markers: bool) -> None:
    """The map's source counts from the ruler's first frame, and its result from the frame `first`."""

    def to_frames(frames: Array) -> Array:
        return np.asarray(first + ruler.fps * time_map(ruler.seconds(frames)))

    start, end = ruler.frames(time_map.source[[0, -1]]).tolist()
    for curve in track.curves if time_map.cuts else ():  # one that is shorter stays so, since a cycle shows that
        key_timing.cut([curve], *np.clip(curve.range()[:], start, end).tolist())
    key_timing.move_keys(track.curves, to_frames)
    key_timing.move_modifiers(track.curves, to_frames)
    if with_markers:
        key_timing.move_markers_and_range(track.action, to_frames, (start, end) if time_map.cuts else None)


def _hold_until(curve: FCurve, frame: float) -> None:
    """Give it a key with the value of its nearer end."""
    data = keys.read(curve)
    frames = data["co"][:, 0]
    if not len(frames) or frames[0] - keys.SAME_FRAME < frame < frames[-1] + keys.SAME_FRAME:
        return
    at, end = (0, 0) if frame < frames[0] else (len(frames), -1)
    data = {name: np.insert(values, at, values[end], axis=0) for name, values in data.items()}
    for name in keys.POINTS:
        data[name][at, 0] += frame - frames[end]
    if data["interpolation"][max(at - 1, 0)] != keys.CONSTANT:
        data["interpolation"][max(at - 1, 0)] = keys.LINEAR
    keys.write(curve, data)


def add_holds(track: Track, found: Channels, held: Iterable[Held], clip: Ruler) -> None:
    """`clip` reaches from the first to the last key that the steps gave."""
    present = track.by_address()
    for own in held:
        channel = found.get((own.bone, own.channel))
        for curve in [present[address] for address in channel.addresses if address in present] if channel else ():
            if own.before:
                _hold_until(curve, clip.first - own.before * clip.fps)
            if own.after:
                _hold_until(curve, clip.last + own.after * clip.fps)


def clip_within(whole: Ruler, own: Timing) -> Ruler:
    """Of a hand edit's result, the part that is no hold."""
    if own.time_map is None:
        return whole
    first, last = whole.frames(own.time_map.result[[0, -1]]).tolist()
    return Ruler(first, last, whole.fps)


def _reach(clip: Ruler, held: Held | None, span: Span | None, given: Ends | None, landing: TimeMap) -> Ends:
    """The frames of a channel's first and last key. `given` are those that the steps before gave it."""
    if span and span.slid is not None and given:
        return given[0] + span.slid * clip.fps, given[1] + span.slid * clip.fps
    first = clip.first - (held.before * clip.fps if held else 0)
    last = clip.last + (held.after * clip.fps if held else 0)
    if span and span.first is not None:
        first = float(np.clip(landing(np.array(span.first)), first, last))
    if span and span.last is not None:
        last = float(np.clip(landing(np.array(span.last)), first, last))
    return first, last


def _key_frames(frames: Array, reach: Ends) -> Array:
    """Those of the grid that a channel's keys reach over, with its two ends."""
    ends = np.where(np.abs(reach - np.round(reach)) < keys.SAME_FRAME, np.round(reach), reach)
    inside = frames[(frames > ends[0] + keys.SAME_FRAME) & (frames < ends[1] - keys.SAME_FRAME)]
    return np.asarray(np.union1d(ends, inside))


def _curves(track: Track, channel: Channel) -> dict[Address, FCurve]:
    return {address: curve for address in channel.addresses if (curve := track.find_curve(*address))}


def ends_of(track: Track, channel: Channel) -> Ends | None:
    ends = [end for curve in _curves(track, channel).values() if curve.keyframe_points for end in curve.range()[:]]
    return (min(ends), max(ends)) if ends else None


def _write(history: History, channel: Channel, local: Array, frames: Array, tolerance: float | None) -> None:
    present = _curves(history.track, channel)
    has_few_keys = all(len(curve.keyframe_points) < own_keys.FEW * np.ptp(frames) for curve in present.values())
    tolerance = tolerance or _UNSEEN * has_few_keys
    values = channel.values(local, writing.shown_rotation(channel.joint, present, frames[0]))
    written = writing.SampledChannel(
        channel.joint, channel.name, values, tolerance, any(map(keys.is_stepped, present.values()))
    )
    commit.note_unkeyed(history, [written])
    writing.write(history.track, [written], frames, channel.metres * history.record.size)
    history.written(history.track, channel.addresses)


def _delete_curves(history: History, difference: Difference, found: Channels) -> None:
    joints = {bone: channel.joint for (bone, _), channel in found.items()}
    for bone, name, component, value in difference.deleted:
        if bone in joints and (curve := history.track.find_curve(joints[bone].path(name), component)):
            history.track.remove_curve(curve)
            getattr(joints[bone].owner, name)[component] = value


def _landing(landed: Array, in_a_frame: int) -> TimeMap:
    """From an edit's samples to the frames at which they are now."""
    there = np.flatnonzero(timeline.in_order(landed))
    if len(there) == 1:
        return TimeMap(there + np.array([0.0, in_a_frame]), landed[there] + [0, 1])
    return TimeMap(there.astype(float), landed[there])


def _pose(history: History, step: Step, found: Channels, whole: Ruler, line: Timeline) -> list[Note]:
    """`line` is the timeline up to and with this step."""
    difference, own = step.settings.parsed, line[-1]
    landed = whole.frames(difference.landings(line))
    frames, clip, notes = grid(whole, difference.in_a_frame), clip_within(whole, own), []
    given = {item[:2]: ends_of(history.track, found[item[:2]]) for item in difference.spans if item[:2] in found}
    add_holds(history.track, found, difference.held, clip)
    if not timeline.in_order(landed).any():
        return [hand_edits.NOT_JOINED]
    influence, landing = influence_of(step.scope.influence), _landing(landed, difference.in_a_frame)
    is_whole = step.scope.influence is None
    held = {item[:2]: item for item in difference.held}
    spans = {item[:2]: item for item in difference.spans if is_whole or item.slid == 0}
    few = {item[:2]: item for item in difference.own_keys if is_whole}
    for change in difference.changes_at(landed, frames):
        if channel := found.get(name := change[:2]):
            if name in few and own_keys.put_back(history.track, channel, few[name], landing, (frames[0], frames[-1])):
                commit.note_unkeyed(history, [channel])
                history.written(history.track, channel.addresses)
                continue
            keyed = _key_frames(frames, _reach(clip, held.get(name), spans.get(name), given.get(name), landing))
            values = np.column_stack([np.interp(keyed, frames, column) for column in change.values.T])
            weights = influence(timeline.backward([own], whole.seconds(keyed)))
            local = channel.local(_curves(history.track, channel), keyed, {})
            _write(
                history,
                channel,
                hand_difference.with_change(channel.kind, local, values, weights),
                keyed,
                step.tolerance,
            )
        elif change.bone not in {bone for bone, _ in found}:
            notes.append(hand_edits.missing_bone(change.bone))
    if difference.marks:
        contact_marks.write(history.rig, history.track, difference.marks_at(landed, frames), frames)
        history.written(history.track, contact_marks.ADDRESSES)
    if is_whole:
        _delete_curves(history, difference, found)
    return notes


def _channels(history: History, step: Step) -> Channels:
    return {(own.joint.name, own.kind): own for own in channels.of_rig(history.rig, history.record, step.provenance)}


def last_edited(history: History) -> dict[Channel, int]:
    """The channels that a replay would end by keying on a grid, each with that grid's samples in a frame.

    Until then they may have the artist's own keys, which play the same on that grid only.
    """
    found: dict[tuple[str, str], tuple[Channel, int]] = {}
    with_few_keys: set[tuple[str, str]] = set()
    for step in reversed([step for step in history.steps if not step.skipped]):
        if not (step.effect.as_keyed and step.provenance.rig_scale):
            break
        known, difference = _channels(history, step), step.settings.parsed
        with_few_keys |= {own[:2] for own in difference.own_keys} - found.keys()
        names = [own[:2] for own in difference.changes if own[:2] in known and own[:2] not in with_few_keys]
        found = {name: (known[name], difference.in_a_frame) for name in names} | found
        if difference.timing and difference.timing.moves_keys:
            break
    return dict(found.values())


def lies_between(track: Track, channel: Channel, in_a_frame: int) -> bool:
    """Whether any of its keys is off that grid."""
    inner = [keys.coordinates(curve)[1:-1, 0] * in_a_frame for curve in _curves(track, channel).values()]
    return any(np.abs(own - own.round()).max(initial=0) > keys.SAME_FRAME for own in inner)


def onto_grid(track: Track, channel: Channel, in_a_frame: int) -> None:
    """Key it as a replay would. No frame shows a difference."""
    if ends := ends_of(track, channel):
        frames = _key_frames(grid(Ruler(*ends, 1.0), in_a_frame), ends)
        for curve in (curve for curve in _curves(track, channel).values() if curve.keyframe_points):
            keys.bake(curve, frames, keys.sample(curve, keys.coordinates(curve), frames))


def apply(history: History, step: Step, earlier: Timeline, ruler: Ruler) -> tuple[Timing, list[Note]]:
    """`ruler` is that of the keys as they are."""
    track, difference = history.track, step.settings.parsed
    found = _channels(history, step)
    duration = float(ruler.seconds(ruler.last))
    own = difference.timing.on(earlier, duration) if difference.timing else Timing(duration=duration)
    whole = Ruler(ruler.first, float(ruler.frames(own.duration or duration)), ruler.fps)
    if own.time_map and difference.timing.moves_keys:
        move_keys(track, own.time_map, ruler, ruler.first, history.leads(track))
    if own.time_map:
        history.written(track)
    notes = _pose(history, step, found, whole, [*earlier, own])
    if step.whole_frames or step.tolerance:
        moved = key_timing.onto_whole_frames(track.curves)
        history.written(track, [(curve.data_path, curve.array_index) for curve in moved])
    return own, notes
