"""Where a result goes, other than into the action itself: a new action, or an additive NLA layer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.errors import MotionError
from ...core.maths import rotations
from ...core.maths.vectors import Array, dot
from ...core.recipes.step import Step
from ..convert import writing
from ..data import keys, stored
from ..data.results import Result
from ..data.tracks import Track, assign, play, track_of
from ..history import originals, records
from ..rig import characters
from . import editing
from .commit import refresh

CHOICES = {
    "in_place": "Change the action itself. Restore brings it back",
    "new_action": "Leave the action alone and change a copy",
    "layer": "Put the change on an NLA layer above the action, with an influence that you can key",
}


@contextmanager
def _on_copies(rig: Object, label: str) -> Iterator[Track]:
    """The character plays copies of its actions, and goes back to its own if the block fails."""
    track, twins = characters.require_track(rig), dict[Action, Action]()
    blocks = [block for obj in characters.parts(rig) for block in characters.animatable(obj)]
    members = (track, *characters.companions(rig, track))
    playing = [(block, own) for block in blocks if (own := track_of(block.animation_data)) and own in members]
    for block, own in playing:
        if own.action not in twins:
            twins[own.action] = own.action.copy()
            twins[own.action].name, twins[own.action].use_fake_user = f"{own.action.name[:40]} {label}", False
        play(block, Track(twins[own.action], own.handle))
    records.redirect(track_of(rig.animation_data), twins)
    try:
        yield characters.require_track(rig)
    except BaseException:
        for block, own in playing:
            play(block, own)
        bpy.data.batch_remove(list(twins.values()))
        raise
    for action in twins:
        action.use_fake_user = action.use_fake_user or not (action.users or action.library)


def _difference(path: str, new: Array, old: Array) -> Array:
    """What Blender's Combine mode must add to the old values to give the new."""
    name = path.rpartition(".")[2]
    if name == "rotation_quaternion":
        change = rotations.continuous(rotations.relative(rotations.normalized(old), rotations.normalized(new)))
        return change if change[:, 0].mean() > 0 else -change
    if name == "rotation_axis_angle":  # the same rotation with the nearer axis, or half of the layer would cancel it
        new = np.where(dot(new[:, 1:], old[:, 1:])[:, None] < 0, -new, new)
    return np.asarray(new / np.where(old == 0, 1, old) if name == "scale" else new - old)


def _make_additive(rig: Object, layer: Track, base: Track, tolerance: float) -> None:
    """Leave only what differs from the base."""
    groups, under = defaultdict(list), {(curve.data_path, curve.array_index): curve for curve in base.curves}
    for curve in layer.curves:
        groups[curve.data_path].append(curve)
    for path, curves in groups.items():
        points = [keys.coordinates(curve) for curve in curves]
        olds = [under.get((path, curve.array_index)) for curve in curves]
        if all(
            old and np.array_equal(keys.coordinates(old), own) for old, own in zip(olds, points, strict=True)
        ) or path.endswith("]"):
            for curve in curves:
                layer.remove_curve(curve)
            continue
        frames, owner, name = max(points, key=len)[:, 0].astype(float), *path.rpartition(".")[::2]
        # Under NLA strips a channel without a curve has its default value.
        default = np.array(cast(Any, rig.path_resolve(owner) if owner else rig).bl_rna.properties[name].default_array)
        new, old = np.tile(default, (2, len(frames), 1))
        for values, source in ((new, curves), (old, filter(None, olds))):
            for curve in source:
                values[:, curve.array_index] = keys.sample(curve, keys.coordinates(curve), frames)
        writing.write_curves(
            [layer.ensure_curve(path, index, "") for index in range(len(default))],
            frames,
            _difference(path, new, old),
            tolerance,
        )


def _as_layer(rig: Object, steps: Sequence[Step], label: str) -> Result:
    base = characters.require_track(rig)
    with _on_copies(rig, label) as layer:
        pose = characters.pose_of(rig)
        stored.put(layer.action, "history", None)
        result = editing.apply(rig, [replace(step, tolerance=None) for step in steps], same_timing=True)
        spare = records.record_of(layer).original
        if spare is None:
            raise MotionError("These settings change nothing, so there is no layer to make. Choose others.")
    stored.put(layer.action, "history", None)
    originals.discard(spare)
    _make_additive(rig, layer, base, max(step.tolerance or 0 for step in steps))
    characters.set_pose(rig, pose)
    animation: Any = rig.animation_data
    # A second strip of the base would cover the layers that lie on the first.
    placed = any(track_of(strip) == base for nla in animation.nla_tracks if not nla.mute for strip in nla.strips)
    for track, blend in [(base, animation.action_blend_type), (layer, "COMBINE")][placed:]:
        nla, start = animation.nla_tracks.new(), track.action.frame_range[0]
        assign(strip := nla.strips.new(track.action.name, int(start), track.action), track)
        nla.name, strip.blend_type, strip.frame_start_ui = track.action.name, blend, start
    strip.influence, strip.use_animated_influence = 1, True
    animation.action, animation.use_nla = None, True
    refresh(rig)
    return Result(rig, (*result.notes, f"The change is the NLA strip '{strip.name}'. Key its Animated Influence."))


def apply(rig: Object, steps: Sequence[Step], output: str, label: str) -> Result:
    if (
        output == "in_place"
        or not steps
        or any(step.retargets or (step.on_duplicate and not step.muted) for step in steps)
    ):
        return editing.apply(rig, steps)
    if output == "layer":
        return _as_layer(rig, steps, label)
    with _on_copies(rig, label) as track:
        result = editing.apply(rig, steps)
    note = f"The result is the action '{track.action.name}'."
    if records.record_of(track).unkeyed != "[]":
        note += " It keys bones that the old one does not, so clear their pose if you go back to that."
    return Result(rig, (*result.notes, note))
