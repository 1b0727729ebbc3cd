"""All of an F-curve that an artist can change: telling whether it has changed, and copying it."""

import zlib
from typing import Any

import numpy as np
from bpy.types import FCurve

from . import keys

# How a modifier is shown, which changes nothing that plays.
_LOOKS = ("active", "show_expanded")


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


def digest(curve: FCurve) -> str:
    """Differs between any two curves that differ, apart from what has no effect. It starts with the keys' span."""
    points = keys.coordinates(curve)
    style = keys.read(curve, ["interpolation", "type"])
    arrays = [points, *style.values()]
    if (style["interpolation"] >= keys.BEZIER).any():
        for side in ("handle_left", "handle_right"):
            handles, kinds = keys.read(curve, [side, f"{side}_type"]).values()
            arrays += [kinds, handles[np.isin(kinds, keys.SET_BY_HAND)]]  # Blender recomputes the others at will
    if (style["interpolation"] > keys.BEZIER).any():
        arrays += keys.read(curve, keys.EASING).values()
    total = zlib.crc32(repr((curve.extrapolation, curve.auto_smoothing, is_muted(curve), _modifiers(curve))).encode())
    for values in arrays:
        total = zlib.crc32(values.tobytes(), total)
    span = f"{points[0, 0]:g}:{points[-1, 0]:g}" if len(points) else ""
    return f"{span} {total:x}"


def span_in(curve_digest: str) -> str:
    return curve_digest.partition(" ")[0]


def copy_settings(source: FCurve, curve: Any) -> None:
    """All but the keys."""
    for name in ("extrapolation", "auto_smoothing", "mute"):
        if getattr(curve, name) != getattr(source, name):
            setattr(curve, name, getattr(source, name))
    if source.group and curve.group and curve.group.mute != source.group.mute:
        curve.group.mute = source.group.mute
    wanted = _modifiers(source)
    if _modifiers(curve) == wanted:
        return
    while curve.modifiers:
        curve.modifiers.remove(curve.modifiers[0])
    for kind, settings, envelope in wanted:
        modifier = curve.modifiers.new(kind)
        for _ in range(2):  # some settings are clamped by others
            for name, value in settings.items():
                if name != "coefficients" or len(value) == len(modifier.coefficients):
                    setattr(modifier, name, value)
            curve.evaluate(0)
        for frame, low, high in envelope:
            point = modifier.control_points.add(frame)
            point.min, point.max = low, high


def copy(source: FCurve, curve: FCurve) -> None:
    copy_settings(source, curve)
    keys.write(curve, keys.read(source))  # last, because setting the others recomputes automatic handles
