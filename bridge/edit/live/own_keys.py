"""A channel that the artist has given few keys keeps those very keys in a replay, each on its moment of the action."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....core.clip.timing import TimeMap
from ....core.effects.cleanup.hand_difference import NOTHING, OwnKeys
from ....core.maths.vectors import Array
from ...data import key_timing, keys
from ...data.tracks import Track
from .channels import Channel, Curves

FEW = 0.5  # keys a frame


def _under(channel: Channel, curves: Curves, unkeyed: Sequence[float]) -> Array:
    """As `OwnKeys.under`, (components, 3)."""
    rows = []
    for address, held in zip(channel.addresses, unkeyed, strict=True):
        is_keyed = address in curves and curves[address].keyframe_points
        values = keys.coordinates(curves[address])[:, 1].astype(float) if is_keyed else np.array([held])
        rows.append([values[0], np.abs(np.diff(values)).sum(), values.mean() - values[0]])
    return np.array(rows)


def _unit(channel: Channel) -> float:
    is_location = channel.kind == "translations"
    return channel.metres * float(np.linalg.norm(channel.joint.to_offset[:, 0])) if is_location else 1.0


def of(channel: Channel, old: Curves, unkeyed: Sequence[float], new: Curves, frames: Array) -> OwnKeys | None:
    """None if it has many. `old` and `unkeyed` are what the steps gave it, and `frames` those of the edit's samples."""
    own = [new[address] if address in new and new[address].keyframe_points else None for address in channel.addresses]
    if not 0 < max(len(curve.keyframe_points) if curve else 0 for curve in own) < FEW * np.ptp(frames):
        return None
    listed: list[dict[str, Any] | None] = []
    for data in (keys.read(curve) if curve else {} for curve in own):
        for name in keys.POINTS if data else ():
            data[name] = (data[name] - np.array([frames[0], 0])) / [frames[1] - frames[0], 1]
        listed.append({name: values.tolist() for name, values in data.items()} or None)
    return OwnKeys(channel.joint.name, channel.kind, _unit(channel), _under(channel, old, unkeyed).tolist(), listed)


def put_back(track: Track, channel: Channel, own: OwnKeys, landing: TimeMap, within: tuple[float, float]) -> bool:
    """False if the steps give the channel another shape now, or have cut a key off. `landing` is of the samples."""
    if len(own.curves) != len(channel.addresses):  # the bone has another rotation mode
        return False
    factor, then = own.unit / _unit(channel), np.array(own.under)
    now = _under(channel, track.by_address(), getattr(channel.joint.owner, channel.name)[:])
    compared = slice(0 if channel.kind == "rotations" else 1, None)  # a location or a scale may start elsewhere
    if not np.allclose(now[:, compared], factor * then[:, compared], rtol=NOTHING, atol=NOTHING):
        return False
    frames = landing(np.array([sample for data in own.curves if data for sample, _ in data["co"]]))
    if frames.min() < within[0] - keys.SAME_FRAME or frames.max() > within[1] + keys.SAME_FRAME:
        return False
    for address, data, shift in zip(channel.addresses, own.curves, now[:, 0] - factor * then[:, 0], strict=True):
        if data:
            curve = track.ensure_curve(*address, channel.joint.name or "Object Transforms")
            points = {name: np.array(data[name]) * [1, factor] + [0, shift] for name in keys.POINTS}
            keys.write(curve, {name: np.array(values) for name, values in data.items()} | points)
            key_timing.move_keys([curve], landing)
    return True
