"""Writing a planned result into a character, once. Nothing here refuses."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, replace
from typing import TypeAlias

import numpy as np
from bpy.types import FCurve, Object

from ...core.anatomy.bone_names import mirrored_name
from ...core.clip.skeleton import Build
from ...core.clip.timing import chained
from ...core.maths.vectors import Array
from ...core.notes import Kind, Note
from ...core.recipes import seen
from ...core.recipes.step import swaps_sides
from ..convert import reading, reshaping, writing
from ..convert.writing import SampledChannel
from ..data import curves, key_timing, keys, stored
from ..data.tracks import Address, Track
from ..history import body_copies, bone_stretch, object_scale, prop_scale, records, stored_pins
from ..history.history import History
from ..history.records import Record
from ..rig import characters, contact_marks
from ..rig.binding import is_carried
from . import retiming
from .live import curve_settings
from .live.channels import Channel
from .planning import Plan

_SAME_SIZE = 1e-5  # relative
_OBJECT_PLACEMENT = [(path, axis) for path in ("location", "scale") for axis in range(3)]


def note_unkeyed(history: History, channels: Iterable[SampledChannel | Channel]) -> None:
    """A channel that loses its curve again would keep whatever value that left in it."""
    keyed = history.original_of(history.track).by_address()
    unkeyed = json.loads(history.record.unkeyed)
    noted = {(bone, name) for bone, name, _ in unkeyed}
    first = object_scale.first_transform(history.rig, history.track)
    for channel in channels:
        bone, name = channel.joint.name, channel.name
        if (bone, name) not in noted and not all(address in keyed for address in channel.addresses):
            values = first[name] if not bone and name in first else getattr(channel.joint.owner, name)[:]
            unkeyed.append((bone, name, values))
    history.update(unkeyed=json.dumps(unkeyed))


def _holds(curve: FCurve, frames: Array, values: Array) -> bool:
    points = keys.coordinates(curve)
    return np.array_equal(points, np.column_stack([frames, values]).astype(points.dtype))


def _write_channels(history: History, plan: Plan, source: dict[Address, FCurve]) -> None:
    """`source` has the curves that were read. A channel that holds its values already is left alone."""
    frames, was_retimed = plan.frames, bool(history.record.knots)

    def is_sampled(curve: FCurve | None) -> bool:
        return curve is not None and keys.lie_on(keys.coordinates(curve)[:, 0], frames)

    for channel in plan.channels:
        own = channel.curves_in(history.track)
        settled = not channel.tolerance and not any(curve.modifiers for curve in own)
        if settled and all(_holds(curve, frames, values) for curve, values in zip(own, channel.values.T, strict=True)):
            continue
        was_stepped = any(keys.is_stepped(source[address]) for address in channel.addresses if address in source)
        for address, curve in zip(channel.addresses, own, strict=True):
            # Keys on the frames that they were read from keep their interpolation, handles and type.
            if plan.run.edit.time_map is None and is_sampled(source.get(address)):
                if source[address] != curve and (was_retimed or not is_sampled(curve)):
                    curves.copy(source[address], curve)
            elif not curve.mute:
                curve.keyframe_points.clear()
        writing.write(history.track, [replace(channel, was_stepped=was_stepped)], frames, plan.take.motion.setup.unit)
        history.written(history.track, channel.addresses)


def _keep_periods(
    history: History, plan: Plan, written: set[Address], ranges: dict[Address, tuple[float, ...]]
) -> None:
    """Curves that repeat are cut back to the ranges that they had. A new one gets the most usual."""
    ((usual, _),) = Counter(ranges.values()).most_common(1)
    start, fps, found = plan.take.frames[0], plan.take.fps, history.track.by_address()
    for address in written & curve_settings.repeating(history):
        ends, time_map = np.array(ranges.get(address, usual)), plan.run.edit.time_map
        ends = start + fps * time_map((ends - start) / fps) if time_map else ends
        key_timing.cut([found[address]], *ends.tolist())


def _write_keys(history: History, plan: Plan, from_original: bool) -> None:
    track, edit = history.track, plan.run.edit
    source = (history.original_of(track) if from_original else track).by_address()
    baked = {address for channel in plan.channels for address in channel.addresses}
    baked -= {address for address, curve in source.items() if curve.mute}
    note_unkeyed(history, plan.channels)
    if from_original:
        # Keys that are about to be replaced need not come back first, unless more than the keys may differ.
        with_modifiers = {address for address, curve in source.items() if curve.modifiers}
        history.rewind(track, leave=set() if history.edited else baked - with_modifiers)
    # A clip that is cut or lengthened gets new ends on purpose.
    keeps_ends = not (from_original or edit.grows or (edit.time_map and edit.time_map.cuts))
    keeps_ends = keeps_ends and any(seen.by(step).repeats for step in plan.run.steps)
    ranges = {own: curve.range()[:] for own, curve in source.items() if keeps_ends and len(curve.keyframe_points) > 1}
    if edit.time_map:
        retiming.retime(history, track, plan.take, edit.time_map, leave=baked)
    _write_channels(history, plan, source)
    if ranges:
        _keep_periods(history, plan, baked, ranges)
    is_marked = any(marks is not None for marks in plan.motion.marks().values())
    marks_resampled = is_marked and edit.time_map is not None and bool(plan.channels)
    if plan.run.marks_changed or marks_resampled:
        contact_marks.write(history.rig, track, plan.motion.marks(), plan.frames)
        history.written(track, contact_marks.ADDRESSES)
    if plan.run.on_whole_frames:
        moved = key_timing.onto_whole_frames(track.curves)
        history.written(track, [(curve.data_path, curve.array_index) for curve in moved])
    # Frames that were added have no range that could have moved along.
    if edit.grows and track.action.use_frame_range and history.leads(track):
        track.action.frame_end = plan.frames[-1]
    if object_scale.scale_keys(history.rig, track, track, edit.scale, plan.take.pivot):
        history.written(track, _OBJECT_PLACEMENT)


def resize(history: History, size: float, plan: Plan | None = None) -> None:
    if plan is None:
        prop_scale.restore(history.rig)
        growth = object_scale.resize(history.rig, history.track, size)
    else:
        unit = plan.motion.setup.unit / plan.take.magnified
        growth = object_scale.resize(history.rig, history.track, size, plan.take.pivot, unit)
    history.grow(growth)


Body: TypeAlias = tuple[float, Build | None, bool]  # a size, a build if it is known, and whether props kept their size


def body_of(record: Record) -> Body:
    """That which the record's steps gave."""
    return record.size, Build(*json.loads(record.build)) if record.build else None, bool(record.props)


def is_same_body(a: Body, b: Body) -> bool:
    return abs(a[0] / b[0] - 1) < _SAME_SIZE and (None in (a[1], b[1]) or a[1] == b[1]) and a[2] == b[2]


def resizes_character(history: History, plan: Plan) -> bool:
    shown = object_scale.shown_size(history.rig, history.track, history.record.size)
    return plan.run.resizes and abs(plan.motion.scaling.size / shown - 1) > 1e-6


def _write_body(history: History, plan: Plan, from_original: bool) -> list[Note]:
    rig, build, size = history.rig, bone_stretch.build_of(history.rig), object_scale.size_of(history.rig)
    resizes_props = plan.run.resizes or (from_original and bool(history.record.props))
    if resizes_props:
        prop_scale.restore(rig)
    notes = reshaping.to_build_of(rig, plan.take.motion, plan.motion)
    if resizes_character(history, plan) or (from_original and history.record.size != 1):
        resize(history, plan.motion.scaling.size, plan)
    if resizes_props:
        prop_scale.show(rig, plan.motion)
        notes += prop_scale.not_kept(rig, plan.motion)
    if bone_stretch.build_of(rig) == Build() != build:
        body_copies.settle(rig)
    new_build, new_size = bone_stretch.build_of(rig) != build, object_scale.size_of(rig) != size
    others = [other for other in characters.clips(rig) if other != history.track] if new_build or new_size else []
    if others and new_build and bone_stretch.build_of(rig) != Build():
        notes.append(Note(Kind.OTHER_ACTIONS, "Its other actions show the new build too, until you restore it."))
    return notes + (mistimed(rig, others) if new_size else [])


def mistimed(rig: Object, others: list[Track], way_out: str = "Apply to Actions changes them all.") -> list[Note]:
    """A note if any of these does not suit the size that the character now has."""
    size = object_scale.size_of(rig)
    sizes = {other: records.timing_of(other).size for other in others}
    if stepped := [other for other, own in sizes.items() if own != 1 and abs(own / size - 1) > 1e-4]:
        text = f"'{stepped[0].action.name}' is still timed for another size. {way_out}"
        return [Note(Kind.OTHER_ACTIONS, text)]
    if size != 1 and 1 in sizes.values():
        return [Note(Kind.OTHER_ACTIONS, "The other actions keep their timing. Apply to Actions changes them all.")]
    return []


def shared(rig: Object, track: Track) -> list[Note]:
    sharing = [obj.name for obj in characters.others_holding(rig, track)]
    return [Note.warning(f"'{name}' plays the same action, and changes with it.") for name in sharing[:1]]


def _side_effects(rig: Object, track: Track, plan: Plan) -> list[Note]:
    notes = shared(rig, track)
    if plan.run.edit.scale != 1 and is_carried(rig):
        notes.append(Note.warning("Travel that comes from a parent or a constraint was not scaled."))
    if swaps_sides(plan.run.steps):
        sided = [name for name in characters.keyed_shape_keys(rig, track) if mirrored_name(name) != name]
        notes += [Note.warning(f"Shape keys such as '{name}' stay on their side in this scene.") for name in sided[:1]]
    return notes


def commit(history: History, plan: Plan, from_original: bool, keeps_body: bool = False) -> list[Note]:
    """The plan was made from the track's original, or else from its keys as they are.

    With `keeps_body`, a result for the same body as before leaves the character as it is: it may show another action's.
    """
    edit, source, scaling = plan.run.edit, plan.take.motion, plan.motion.scaling
    build = plan.motion.skeleton.build
    if not history.record.original:
        history.begin()
        history.update(from_adult=source.skeleton.build == Build(), build=json.dumps(astuple(source.skeleton.build)))
    if not history.record.stature_in_legs:
        adult = source.skeleton.build == Build()
        in_legs = reading.stature_in_legs(source) if adult else stored.get(history.rig.data, "adult_stature_in_legs", 0)
        history.update(stature_in_legs=float(in_legs))
    if from_original:
        retiming.start_over(history, plan.take, edit.time_map, scaling.size)
    else:
        retiming.go_on(history, plan.take, edit.time_map, edit.scale)
    _write_keys(history, plan, from_original)
    is_kept = keeps_body and is_same_body(body_of(history.record), (scaling.size, build, bool(scaling.props)))
    notes = [] if is_kept else _write_body(history, plan, from_original)
    if from_original:
        history.drop_edits()
    time_map = edit.time_map if from_original else chained(history.record.time_map, edit.time_map)
    history.update(size=scaling.size, pace=scaling.pace, props=scaling.props, knots=records.packed_map(time_map))
    history.update(build=json.dumps(astuple(build)), pins=stored_pins.packed(plan.run.pins, plan.run.motion))
    return notes + _side_effects(history.rig, history.track, plan)
