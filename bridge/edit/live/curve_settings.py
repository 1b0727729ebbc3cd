"""Modifiers, extrapolation, interpolation and muting that the artist gave to curves. They stay on top of all steps.

A record has each set of settings once, with its curves. The first has no curves if it is that of all posing curves,
and then a curve that a step adds later gets it too. Beside what `curves.settings_of` gives, they may have the
"interpolation" of all keys, and the first and last frame of each part that is "stepped".
"""

import json
from collections.abc import Collection
from typing import Any

import numpy as np
from bpy.types import FCurve

from ....core.maths.filters import runs
from ....core.maths.vectors import Array
from ...data import curves, key_timing, keys
from ...data.key_timing import FrameMap
from ...data.keys import Keys
from ...data.tracks import Address, Track
from ...data.transaction import Transaction
from ...history.history import History
from ...history.last_result import LastResult
from ...rig import characters

_NEXT_SAMPLE = 1.5  # frames. A constant key that holds for longer is a hand edit too
_NEAR = 0.1  # frames by which a stepped part may miss its keys, after a change of timing and back
_DECIMALS = 4

Settings = dict[str, Any]


def _by_address(history: History) -> tuple[dict[Address, Settings], Settings | None]:
    """Those of single curves, and those of all others that pose."""
    groups = json.loads(history.record.curve_settings)
    own = {(path, index): settings for settings, addresses in groups for path, index in addresses}
    return own, next((settings for settings, addresses in groups if not addresses), None)


def _store(history: History, own: dict[Address, Settings], shared: Settings | None) -> None:
    groups: dict[str, list[Address]] = {json.dumps(shared): []} if shared else {}
    for address, settings in own.items():
        if settings != shared:
            groups.setdefault(json.dumps(settings), []).append(address)
    history.update(curve_settings=json.dumps([[json.loads(text), found] for text, found in groups.items()]))


def _poses(address: Address) -> bool:
    return address[0].rpartition(".")[2] in characters.AT_REST


def _one_interpolation(modes: Array | None) -> int | None:
    """That of all of a curve's keys, apart from stepped parts, if they have one. None stands for a linear curve."""
    if modes is None:
        return keys.LINEAR
    modes = modes[modes != keys.CONSTANT] if (modes != keys.CONSTANT).any() else modes
    return int(modes[0]) if len(modes) > 1 and (modes == modes[0]).all() else None


def _chosen_interpolation(curve: FCurve, last: Keys | None, earlier: Settings) -> Settings:
    """If the artist has given all its keys another."""
    now = _one_interpolation(keys.read(curve, ["interpolation"])["interpolation"])
    was = _one_interpolation(last.get("interpolation")) if last else None
    is_chosen = None not in (was, now) and (now != was or "interpolation" in earlier)
    return {"interpolation": now} if is_chosen else {}


def _stepped_parts(curve: FCurve, last: Keys | None, earlier: Settings) -> Settings:
    """If the artist has made some of its keys constant, and not all."""
    modes = keys.read(curve, ["interpolation"])["interpolation"]
    held, frames = keys.held_keys(curve), keys.coordinates(curve)[:, 0].astype(float).round(_DECIMALS)
    were_held = np.count_nonzero(last["interpolation"][:-1] == keys.CONSTANT) if last and "interpolation" in last else 0
    if not held.any() or (modes == keys.CONSTANT).all() or (held.sum() == were_held and "stepped" not in earlier):
        return {}
    return {"stepped": [frames[[start, stop]].tolist() for start, stop in runs(held)]}


def _step(curve: FCurve, parts: list[list[float]]) -> None:
    data = keys.read(curve)
    for first, last in parts:
        frames = data["co"][:, 0]
        if frames[0] < last < frames[-1] and not ((frames > last - _NEAR) & (frames < last + _NEXT_SAMPLE)).any():
            data = key_timing.with_key_at(data, last, curve.evaluate(last))  # or the part would last until the next key
        frames = data["co"][:, 0]
        data["interpolation"][(frames > first - _NEAR) & (frames < last - _NEAR)] = keys.CONSTANT
    keys.write(curve, data)


def unstep(track: Track, addresses: Collection[Address]) -> None:
    """Constant keys that hold only until the next sample get the interpolation of the others."""
    for curve in filter(None, (track.find_curve(*address) for address in addresses)):
        modes = keys.read(curve, ["interpolation"])["interpolation"]
        if len(others := modes[modes != keys.CONSTANT]):
            is_sample = np.diff(keys.coordinates(curve)[:, 0]) < _NEXT_SAMPLE
            modes[:-1][keys.held_keys(curve) & is_sample] = np.bincount(others).argmax()
            keys.write(curve, {"interpolation": modes})


def capture(history: History, last: LastResult, touched: Collection[Address]) -> list[Address]:
    """Returns the curves that have stepped parts, or had."""
    present = {address: curve for address, curve in history.track.by_address().items() if _poses(address)}
    own, shared = _by_address(history)
    changed, stepped = {}, []
    for address in present.keys() & touched:
        earlier = own.get(address) or shared or last.settings.get(address, curves.PLAIN)
        curve, was = present[address], last.keys.get(address)
        now = (
            curves.settings_of(curve) | _chosen_interpolation(curve, was, earlier) | _stepped_parts(curve, was, earlier)
        )
        if now != earlier:
            changed[address] = now
        if "stepped" in now | earlier:
            stepped.append(address)
    first = next(iter(changed.values()), None)
    if len(changed) == len(present) and all(settings == first for settings in changed.values()):
        _store(history, {}, None if first == curves.PLAIN and shared else first)
    elif changed:
        _store(history, own | changed, shared)
    return stepped


def _of_curves(history: History) -> dict[Address, Settings]:
    own, shared = _by_address(history)
    return ({address: shared for address in history.track.by_address() if _poses(address)} if shared else {}) | own


def repeating(history: History) -> set[Address]:
    """The curves that go on beyond their keys."""
    return {
        address
        for address, settings in _of_curves(history).items()
        if settings["extrapolation"] != "CONSTANT" or any(kind == "CYCLES" for kind, *_ in settings["modifiers"])
    }


def _set(track: Track, wanted: dict[Address, Settings]) -> None:
    for address, curve in track.by_address().items() if wanted else ():
        if address in wanted:
            curves.set_settings(curve, wanted[address])
            if "interpolation" in wanted[address]:
                modes = np.full(len(curve.keyframe_points), wanted[address]["interpolation"])
                keys.write(curve, {"interpolation": modes})
                curve.keyframe_points.handles_recalc()
            if "stepped" in wanted[address] and curve.keyframe_points:
                _step(curve, wanted[address]["stepped"])


def lift(history: History, transaction: Transaction) -> None:
    """Take them off, so that no step bakes them into the keys."""
    own = _of_curves(history)
    transaction.on_failure(_set, history.track, own)
    _set(history.track, dict.fromkeys(own, curves.PLAIN))
    unstep(history.track, [address for address, settings in own.items() if "stepped" in settings])


def _moved(settings: Settings, to_frames: FrameMap) -> Settings:
    modifiers = []
    for kind, own, envelope in settings["modifiers"]:
        if own["use_restricted_range"]:
            start, end = to_frames(np.array([own["frame_start"], own["frame_end"]])).tolist()
            own = own | {"frame_start": start, "frame_end": end}
        modifiers.append([kind, own, envelope])
    if "stepped" in settings:
        settings = settings | {"stepped": to_frames(np.array(settings["stepped"])).round(_DECIMALS).tolist()}
    return settings | {"modifiers": modifiers}


def put_back(history: History, to_frames: FrameMap = np.asarray) -> None:
    """A modifier's range and a stepped part follow the timing."""
    own, shared = _by_address(history)
    if own or shared:
        moved = {address: _moved(settings, to_frames) for address, settings in own.items()}
        _store(history, moved, shared and _moved(shared, to_frames))
        _set(history.track, wanted := _of_curves(history))
        history.written(history.track, wanted)
