"""Turning a changed copy of an action into an additive NLA strip above it."""

import json
from collections import defaultdict
from typing import Any, cast

import numpy as np
from bpy.types import FCurve, Object

from ...core.maths import quat
from ...core.maths.vectors import Array, dot
from ...core.notes import Kind, Note
from ..convert import writing
from ..data import keys, stored
from ..data.curves import digest_of_all
from ..data.tracks import Track, assign, track_of
from ..data.transaction import Transaction
from ..history import stepped
from ..rig import characters
from ..rig.nla import playing_strips


def _difference(path: str, new: Array, old: Array) -> Array:
    """What Blender's Combine mode must add to the old values to give the new, (frames, components)."""
    name = path.rpartition(".")[2]
    if name == "rotation_quaternion":
        change = quat.continuous(quat.relative(quat.normalized(old), quat.normalized(new)))
        return change if change[:, 0].mean() > 0 else -change
    if name == "rotation_axis_angle":  # the same rotation with the nearer axis, or half of the layer would cancel it
        new = np.where(dot(new[:, 1:], old[:, 1:])[:, None] < 0, -new, new)
    return np.asarray(new / np.where(old == 0, 1, old) if name == "scale" else new - old)


def _values(rig: Object, path: str, curves: list[FCurve], frames: Array) -> Array:
    """(frames, components). Under NLA strips a channel without a curve has its default value."""
    owner, _, name = path.rpartition(".")
    default = cast(Any, rig.path_resolve(owner) if owner else rig).bl_rna.properties[name].default_array
    values = np.tile(np.array(default), (len(frames), 1))
    for curve in curves:
        values[:, curve.array_index] = keys.sample(curve, keys.coordinates(curve), frames)
    return values


def _by_path(track: Track) -> dict[str, list[FCurve]]:
    found = defaultdict(list)
    for (path, _), curve in sorted(track.by_address().items()):
        found[path].append(curve)
    return found


def make_additive(rig: Object, layer: Track, base: Track, tolerance: float) -> None:
    """Leave only what differs from the base."""
    under = _by_path(base)
    for path, curves in _by_path(layer).items():
        points = [keys.coordinates(curve) for curve in curves]
        old_points = [keys.coordinates(curve) for curve in under[path]]
        same = len(points) == len(old_points) and all(map(np.array_equal, points, old_points))
        if same or path.endswith("]"):
            for curve in curves:
                layer.remove_curve(curve)
            continue
        frames = max(points, key=len)[:, 0].astype(float)
        change = _difference(path, _values(rig, path, curves, frames), _values(rig, path, under[path], frames))
        own = [layer.ensure_curve(path, index, "") for index in range(change.shape[1])]
        writing.write_curves(own, frames, change, tolerance)


def stack(rig: Object, layer: Track, base: Track | None) -> str:
    """Have both play as strips, or the layer on top of those that there are. Returns the name of the layer's."""
    animation: Any = rig.animation_data

    def add_strip(track: Track, blend: str) -> Any:
        nla, start = animation.nla_tracks.new(), track.action.frame_range[0]
        nla.name = track.action.name
        strip = nla.strips.new(track.action.name, int(start), track.action)
        assign(strip, track)
        strip.blend_type, strip.frame_start_ui = blend, start
        return strip

    # A second strip of the base would cover the layers that lie on the first.
    pushes_down = base is not None and base not in map(track_of, playing_strips(rig))
    if base and pushes_down:
        add_strip(base, animation.action_blend_type)
    stored.put(layer.action, "layer", {"keys": digest_of_all(layer.curves), "pushed_down": pushes_down})
    strip = add_strip(layer, "COMBINE")
    strip.influence, strip.use_animated_influence = 1, True
    animation.action, animation.use_nla = None, True
    return str(strip.name)


def take_off(rig: Object) -> list[Note]:
    """Remove the layers' strips. An action that was pushed down for them is the active one again."""
    animation: Any = rig.animation_data
    notes = [Note.done("Took the layers off.")]
    pushed_down = False
    with Transaction() as transaction:
        for strip in stepped.layers_of(rig):
            layer, action = track_of(strip), strip.action
            made = stored.get(action, "layer")
            pushed_down |= bool(made["pushed_down"])
            _remove_strip(animation, strip)
            transaction.discard_if_unused(action)
            if layer and digest_of_all(layer.curves) != made["keys"]:
                characters.keep_on_save(action)
                notes.append(Note(Kind.KEPT, f"The layer '{action.name}' had been edited, and is kept as an action."))
    left = playing_strips(rig)
    if pushed_down and len(left) == 1 and (base := track_of(left[0])):
        assign(animation, base)
        _remove_strip(animation, left[0])
    characters.refresh(rig)
    return notes


def _flattened_into(rig: Object, mix: Track) -> list[str]:
    """The layers, now on muted tracks, whose change is in this action's keys."""
    animation: Any = rig.animation_data
    is_a_mix = stored.get(mix.action, "mix") or mix.action.name.endswith(" Mix")  # unmarked before 0.3.0
    muted = [strip for nla in animation.nla_tracks if nla.mute for strip in nla.strips] if is_a_mix else []
    return [strip.name for strip in muted if strip.action and stored.get(strip.action, "layer")]


def unflatten(rig: Object, mix: Track) -> list[Note]:
    """Go back from a mix with layers in it to its strips. If it is no longer just their mix, a warning says so."""
    if mix != track_of(rig.animation_data) or not (inside := _flattened_into(rig, mix)):
        return []
    animation: Any = rig.animation_data
    made = stored.get(mix.action, "mix", {})
    heard = [animation.nla_tracks.get(name) for name in json.loads(made.get("tracks", "[]"))]
    if not (heard and all(heard)) or made["keys"] != digest_of_all(mix.curves):
        text = f"'{mix.action.name}' is a mix that holds the layer '{inside[0]}'. Its strips are on muted tracks."
        return [Note.warning(text)]
    for nla in heard:
        nla.mute = False
    animation.action = None
    with Transaction() as transaction:
        transaction.discard_if_unused(mix.action)
    return []


def _remove_strip(animation: Any, strip: Any) -> None:
    """And its track, if that is empty then."""
    for nla in [nla for nla in animation.nla_tracks if strip in list(nla.strips)]:
        nla.strips.remove(strip)
        if not nla.strips:
            animation.nla_tracks.remove(nla)
