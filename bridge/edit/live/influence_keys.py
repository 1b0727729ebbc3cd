"""Each box's influence as a property of the rig, which is keyed in its action like any other.

A step holds seconds of its input, and the keys lie at the frames where those moments are in the result.
"""

import json
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from bpy.types import FCurve, Object

from ....core.clip import timeline
from ....core.clip.influence import Influence, influence_of
from ....core.clip.timing import TimeMap, check_length
from ....core.errors import MotionError
from ....core.maths.vectors import Array
from ....core.recipes import stack
from ....core.recipes.stack import Box
from ....core.recipes.step import Step
from ...convert.ruler import Ruler
from ...data import curves, key_timing, keys, paths, stored
from ...data.tracks import Track
from ...history import influence_names, records
from ...rig import characters

_GROUP = "Influence of Steps"
_ALIKE = 0.01  # of the influence: within this, the keys alone describe a curve
_SAME_MOMENT = 2  # frames: keys are rounded when they are made, and again when a stretch snaps them
_SAME = 2e-4  # a step holds four decimals


def _signature(track: Track | None) -> str:
    """Says which action the values of a rig's properties belong to. Copies of an action share its token."""
    return f"{records.record_of(track).token} {track.action.name}" if track else ""


def _curves(track: Track) -> dict[str, FCurve]:
    return {curve.data_path: curve for curve in track.influence_curves if curve.keyframe_points}


def _is_as_left(curve: FCurve, left: str) -> bool:
    """Before 0.3.0 the digest began with the rate."""
    return left.endswith(curves.digest(curve))


def _from_curve(curve: FCurve, ruler: Ruler, after: timeline.Timeline) -> Influence:
    """`after` is the timeline from its step on."""
    at_keys = keys.coordinates(curve)[:, 0].astype(float)
    if not np.isfinite(keys.coordinates(curve)).all():
        raise MotionError(f"A key of {curve.data_path} is not a number. Delete it in the Graph Editor.")
    check_length(ruler.last - ruler.first, 1)
    frames = np.union1d(np.arange(np.ceil(ruler.first), ruler.last), at_keys)
    values = np.clip([curve.evaluate(frame) for frame in frames.tolist()], 0, 1)
    is_key = np.isin(frames, at_keys)
    needed = is_key
    if np.abs(Influence.through(at_keys, values[is_key])(frames) - values).max() > _ALIKE:
        changes = np.diff(values) != 0
        needed = is_key | np.append(changes, False) | np.append(False, changes)
    return Influence.through(timeline.backward(after, ruler.seconds(frames[needed])), values[needed])


def read(rig: Object, track: Track) -> list[Step]:
    """The applied steps, with the influence that the artist has set or keyed since."""
    record = records.record_of(track)
    steps = record.steps
    found = _curves(track)
    left = json.loads(record.influences)
    values_are_its_own = stored.get(rig, "influences_of") == _signature(track)
    ruler = Ruler.of(rig, track) if found else None
    for name, box in influence_names.of(steps).items():
        curve = found.get(paths.of_property(name))
        if rig.animation_data and rig.animation_data.drivers.find(paths.of_property(name)):
            raise MotionError(f"'{name}' has a driver, which the steps cannot follow. Delete it, and set keys instead.")
        own = influence_of(box.scope.influence)
        value = rig.get(name) if values_are_its_own else None
        if curve and ruler and not curves.is_muted(curve):
            if not _is_as_left(curve, left.get(name, "")):
                own = _from_curve(curve, ruler, record.timeline[box.first :])
        elif isinstance(value, int | float) and (own.seconds or abs(value - own.values[0]) > _SAME):
            own = Influence((), (round(float(np.clip(np.nan_to_num(value), 0, 1)), 4),))
        elif own.seconds and name in left:  # its keys have been cleared
            own = Influence()
        if own.text != box.scope.influence:
            steps = stack.with_box_changed(steps, box.first, {"influence": own.text})
    return steps


def _key_frames(box: Box, ruler: Ruler, whole: timeline.Timeline) -> Array:
    seconds = np.array(influence_of(box.scope.influence).seconds)
    return ruler.frames(timeline.forward(whole[box.first :], seconds))


def accept_moved(rig: Object, track: Track) -> None:
    """Influence keys that were slid or stretched with all others are still on their moments, or nearly so."""
    record, found = records.record_of(track), _curves(track)
    left = json.loads(record.influences)
    for name, box in influence_names.of(record.steps).items():
        if curve := found.get(paths.of_property(name)):
            frames, values = keys.coordinates(curve).T
            moments = _key_frames(box, Ruler.of(rig, track), record.timeline)
            is_there = len(moments) == len(frames) and np.abs(moments - frames).max() < _SAME_MOMENT
            if is_there and np.allclose(values, influence_of(box.scope.influence).values, atol=_SAME):
                left[name] = curves.digest(curve)
    records.update(track, influences=json.dumps(left))


def _through(old: Array, new: Array) -> TimeMap:
    """Of frames. Outside these it only shifts."""
    return TimeMap(*(np.concatenate([own[:1] - 1, own, own[-1:] + 1]) for own in (old, new)))


def _move(curve: FCurve, old: Array, new: Array) -> None:
    """So that these frames become those, with its keys on whole frames if there is room."""
    exact = _through(old, new)
    was = keys.coordinates(curve)[:, 0].astype(float)
    frames = new if len(was) == len(new) else exact(was)
    if len(np.unique(frames.round())) == len(frames):
        frames = frames.round()
    if np.abs(frames - was).max() > keys.SAME_FRAME:
        key_timing.move_keys([curve], _through(was, frames))
        key_timing.move_modifiers([curve], exact)
    curve.update()


def _is_inside(frames: Array, ruler: Ruler) -> bool:
    return bool(((frames > ruler.first - 0.5) & (frames < ruler.last + 0.5)).all())


def _key(curve: FCurve, frames: Array, values: Sequence[float], ruler: Ruler) -> None:
    """Keys outside the clip would lengthen the action for strips and exporters, so its ends stand for them."""
    inside = np.unique(np.clip(frames, ruler.first, ruler.last))
    points = np.column_stack([inside, Influence.through(frames, values)(inside)])
    keys.write(curve, dict.fromkeys(keys.POINTS, points))
    _move(curve, inside, inside)


class Keys:
    """Made before the steps change. `finish` then has the curves follow their boxes, to other names and frames."""

    def __init__(self, rig: Object, track: Track, steps: Sequence[Step]) -> None:
        """`steps` are as `read` gives them."""
        self.rig = rig
        self.track = track
        self.old: dict[str | None, tuple[str, Array]] = {}  # by a box's influence: its curve's path, and its frames
        self.idle: dict[str, str] = {}  # muted curves, which stay under their names
        found = _curves(track)
        for name, box in influence_names.of(steps).items():
            path = paths.of_property(name)
            if path in found and curves.is_muted(found[path]):
                self.idle[name] = path
            elif path in found:
                ruler = Ruler.of(rig, track)
                frames = _key_frames(box, ruler, records.record_of(track).timeline)
                if _is_inside(frames, ruler):
                    self.old[box.scope.influence] = path, frames

    def finish(self, asked: Sequence[Step], steps: Sequence[Step], whole: timeline.Timeline) -> str:
        """`asked` are the same steps before their moments followed a change of timing. Returns the curves' digests."""
        track = self.track
        named = influence_names.of(steps)
        keyed = {name: box for name, box in named.items() if influence_of(box.scope.influence).seconds}
        spare = {curve.data_path: curve for curve in track.influence_curves}
        for name in self.idle.keys() & named.keys() - keyed.keys():
            del spare[self.idle[name]]
        made: dict[str, FCurve] = {}
        ruler = Ruler.of(self.rig, track)
        for name, box in keyed.items():
            frames = _key_frames(box, ruler, whole)
            path, old_frames = self.old.get(stack.box_of(asked, box.first).scope.influence, ("", np.zeros(0)))
            made[name] = curve = track.ensure_curve(influence_names.scratch_path(len(made)), 0, _GROUP)
            if len(old_frames) == len(frames) and _is_inside(frames, ruler):
                curves.copy(spare[path], curve)
                keys.write(curve, keys.read(spare[path], keys.SELECTION))
                _move(curve, old_frames, frames)
            else:
                _key(curve, frames, influence_of(box.scope.influence).values, ruler)
        for curve in spare.values():
            track.remove_curve(curve)
        for name, curve in made.items():
            curve.data_path = paths.of_property(name)
        return json.dumps({name: curves.digest(curve) for name, curve in made.items()})


def show(rig: Object, track: Track | None) -> None:
    """Give the rig a property for each box of this track. Others stay only while one of its actions keys them."""
    record = records.record_of(track)
    named = influence_names.of(record.steps)
    for name, box in named.items():
        own = influence_of(box.scope.influence)
        is_new = not isinstance(rig.get(name), float)
        if is_new or not own.seconds:
            rig[name] = float(own.values[0])
        if is_new:
            looks = cast(Any, rig).id_properties_ui(name)
            looks.update(min=0, max=1, default=1.0, subtype="FACTOR", description=influence_names.TIP)
    for name in influence_names.unused(rig, named):
        del rig[name]
    for other in characters.others_holding(rig, track) if track and named else ():
        if not other.library:  # its values are now out of date
            stored.put(other, "influences_of", None)
    stored.put(rig, "influences_of", _signature(track) if named else None)


def are_shown(rig: Object, track: Track | None) -> bool:
    record = records.record_of(track)
    names = influence_names.of(record.steps)
    return not names or (
        stored.get(rig, "influences_of") == _signature(track) and all(rig.get(name) is not None for name in names)
    )
