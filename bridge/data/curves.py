"""All of an F-curve that an artist can change: telling whether it has changed, and copying it."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import FCurve

from ...core.maths.vectors import Array
from . import keys

_FRAME_DECIMALS = 2

# How a modifier is shown, which changes nothing that plays.
_LOOKS = ("active", "show_expanded")
_OWN_SETTINGS = {"extrapolation": "CONSTANT", "auto_smoothing": "CONT_ACCEL", "mute": False}
PLAIN: dict[str, Any] = _OWN_SETTINGS | {"group_mute": False, "modifiers": []}  # the settings of a new curve


def _modifier_settings(modifier: Any) -> dict[str, Any]:
    found = {}
    for item in modifier.bl_rna.properties:
        if not item.is_readonly and item.identifier not in _LOOKS:
            value = getattr(modifier, item.identifier)
            found[item.identifier] = value[:] if getattr(item, "is_array", False) else value
    return found


def _envelope(modifier: Any) -> list[tuple[float, float, float]]:
    return [(point.frame, point.min, point.max) for point in getattr(modifier, "control_points", ())]


def _modifiers(curve: FCurve) -> list[Any]:
    return [(modifier.type, _modifier_settings(modifier), _envelope(modifier)) for modifier in curve.modifiers]


def is_muted(curve: FCurve) -> bool:
    return bool(curve.mute or (curve.group and curve.group.mute))


def _counted_from(points: Array, frame: float | None) -> Array:
    if frame is None:
        return points
    return np.column_stack([np.round(points[:, 0].astype(float) - frame, _FRAME_DECIMALS) + 0.0, points[:, 1]])


def digest(curve: FCurve, since: float | None = None) -> str:
    """Differs between any two curves that differ, apart from what has no effect. It starts with the keys' span.

    Its frames may count from the frame `since`.
    """
    points = _counted_from(keys.coordinates(curve), since)
    style = keys.read(curve, ["interpolation", "type"])
    arrays = [points, *style.values()]
    if (style["interpolation"] >= keys.BEZIER).any():
        for side in ("handle_left", "handle_right"):
            handles, kinds = keys.read(curve, [side, f"{side}_type"]).values()
            by_hand = handles[np.isin(kinds, keys.SET_BY_HAND)]  # Blender recomputes the others at will
            arrays += [kinds, _counted_from(by_hand, since)]
    if (style["interpolation"] > keys.BEZIER).any():
        arrays += keys.read(curve, keys.EASING).values()
    total = zlib.crc32(repr((curve.extrapolation, curve.auto_smoothing, is_muted(curve), _modifiers(curve))).encode())
    for values in arrays:
        total = zlib.crc32(values.tobytes(), total)
    span = f"{points[0, 0]:g}:{points[-1, 0]:g}" if len(points) else ""
    return f"{span} {total:x}"


def digest_of_all(curves: Iterable[FCurve], since: float | None = None) -> str:
    """Without their paths, so that a renamed bone counts as it did."""
    return f"{zlib.crc32(repr(sorted(digest(curve, since) for curve in curves)).encode()):x}"


def span_in(curve_digest: str) -> str:
    return curve_digest.partition(" ")[0]


def settings_of(curve: FCurve) -> dict[str, Any]:
    """All but the keys, as JSON holds it."""
    modifiers = json.loads(json.dumps(_modifiers(curve))) if curve.modifiers else []
    group_mute = bool(curve.group and curve.group.mute)
    return {name: getattr(curve, name) for name in _OWN_SETTINGS} | {"group_mute": group_mute, "modifiers": modifiers}


def set_settings(curve: Any, wanted: dict[str, Any]) -> None:
    present = settings_of(curve)
    for name in _OWN_SETTINGS:
        if present[name] != wanted[name]:
            setattr(curve, name, wanted[name])
    if curve.group and present["group_mute"] != wanted["group_mute"]:
        curve.group.mute = wanted["group_mute"]
    if present["modifiers"] == wanted["modifiers"]:
        return
    while curve.modifiers:
        curve.modifiers.remove(curve.modifiers[0])
    for kind, settings, envelope in wanted["modifiers"]:
        modifier = curve.modifiers.new(kind)
        for _ in range(2):  # some settings are clamped by others
            for name, value in settings.items():
                fits = name != "coefficients" or len(value) == len(modifier.coefficients)
                if fits and hasattr(modifier, name):  # another Blender may have stored it
                    setattr(modifier, name, value)
            curve.evaluate(0)
        for frame, low, high in envelope:
            point = modifier.control_points.add(frame)
            point.min, point.max = low, high


def copy(source: FCurve, curve: FCurve) -> None:
    set_settings(curve, settings_of(source))
    keys.write(curve, keys.read(source))  # last, because setting the others recomputes automatic handles
