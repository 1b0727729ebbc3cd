"""Modifiers, extrapolation, interpolation and muting that the artist gave to curves. They stay on top of all steps.

A record has each set of settings once, with its curves. The first has no curves if it is that of all posing curves,
and then a curve that a step adds later gets it too.
"""

import json
from collections.abc import Collection
from typing import Any

import numpy as np
from bpy.types import FCurve

from ....core.maths.vectors import Array
from ...data import curves, keys
from ...data.key_timing import FrameMap
from ...data.keys import Keys
from ...data.tracks import Address, Track
from ...data.transaction import Transaction
from ...history.history import History
from ...history.last_result import LastResult
from ...rig import characters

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
    """That of all of a curve's keys, if they have one. None stands for a curve that is linear."""
    if modes is None:
        return keys.LINEAR
    return int(modes[0]) if len(modes) > 1 and (modes == modes[0]).all() else None


def _chosen_interpolation(curve: FCurve, last: Keys | None, earlier: Settings) -> Settings:
    """If the artist has given all its keys another."""
    now = _one_interpolation(keys.read(curve, ["interpolation"])["interpolation"])
    was = _one_interpolation(last.get("interpolation")) if last else None
    is_chosen = None not in (was, now) and (now != was or "interpolation" in earlier)
    return {"interpolation": now} if is_chosen else {}


def capture(history: History, last: LastResult, touched: Collection[Address]) -> None:
    present = {address: curve for address, curve in history.track.by_address().items() if _poses(address)}
    own, shared = _by_address(history)
    changed = {}
    for address in present.keys() & touched:
        earlier = own.get(address) or shared or last.settings.get(address, curves.PLAIN)
        now = curves.settings_of(present[address])
        if (now := now | _chosen_interpolation(present[address], last.keys.get(address), earlier)) != earlier:
            changed[address] = now
    first = next(iter(changed.values()), None)
    if len(changed) == len(present) and all(settings == first for settings in changed.values()):
        _store(history, {}, None if first == curves.PLAIN and shared else first)
    elif changed:
        _store(history, own | changed, shared)


def _of_curves(history: History) -> dict[Address, Settings]:
    own, shared = _by_address(history)
    return ({address: shared for address in history.track.by_address() if _poses(address)} if shared else {}) | own


def _set(track: Track, wanted: dict[Address, Settings]) -> None:
    for address, curve in track.by_address().items() if wanted else ():
        if address in wanted:
            curves.set_settings(curve, wanted[address])
            if "interpolation" in wanted[address]:
                modes = np.full(len(curve.keyframe_points), wanted[address]["interpolation"])
                keys.write(curve, {"interpolation": modes})
                curve.keyframe_points.handles_recalc()


def lift(history: History, transaction: Transaction) -> None:
    """Take them off, so that no step bakes them into the keys."""
    own = _of_curves(history)
    transaction.on_failure(_set, history.track, own)
    _set(history.track, dict.fromkeys(own, curves.PLAIN))


def _moved(settings: Settings, to_frames: FrameMap) -> Settings:
    modifiers = []
    for kind, own, envelope in settings["modifiers"]:
        if own["use_restricted_range"]:
            start, end = to_frames(np.array([own["frame_start"], own["frame_end"]])).tolist()
            own = own | {"frame_start": start, "frame_end": end}
        modifiers.append([kind, own, envelope])
    return settings | {"modifiers": modifiers}


def put_back(history: History, to_frames: FrameMap = np.asarray) -> None:
    """A modifier's range follows the timing."""
    own, shared = _by_address(history)
    if own or shared:
        moved = {address: _moved(settings, to_frames) for address, settings in own.items()}
        _store(history, moved, shared and _moved(shared, to_frames))
        _set(history.track, wanted := _of_curves(history))
        history.written(history.track, wanted)
