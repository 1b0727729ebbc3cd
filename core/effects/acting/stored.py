"""A style as JSON that a person can read and edit. What changes nothing is left out.

Angles are degrees and lengths are leg lengths. Versions 1 and 2 were bare numbers.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from ...clip.skeleton import SIDES
from ...errors import UsageError, suggestion
from ...maths.vectors import Array
from ...settings import Setting, build, describe
from . import controls
from .child.traits import Manner
from .controls import Posture
from .learnt import model
from .learnt.model import ARM, BONES, KEY_POSE, KEY_WIDTH, TRUNK, Example, no_style
from .model import Style

VERSION = 3
_DEGREES = 180 / np.pi
_OF_EACH_LEG = ("foot_side", "foot_back", "foot_turn", "foot_pitch", "knee_turn")
_LEG_SIGNALS = ("hips_sway", *(f"{side}_{name}" for name in _OF_EACH_LEG for side in SIDES), "knee_bend", "hips_height")
_LEG_UNITS = np.array([_DEGREES if name.endswith(("turn", "pitch", "bend")) else 1 for name in _LEG_SIGNALS])
# Each field of an example: its part and name, its unit, and the names along one of its axes.
_FIELDS: dict[str, tuple[str, str, Any, tuple[int, Sequence[str]] | None]] = {
    "running": ("shows", "running", 1, None),
    "direction": ("shows", "direction", 1, None),
    "carriage": ("posture", "stepping", _DEGREES, (0, BONES)),
    "standing": ("posture", "standing", _DEGREES, (0, BONES)),
    "hands": ("posture", "hand_offset", 1, None),
    "elbows": ("posture", "neutral_elbows", _DEGREES, None),
    "tempo": ("gait", "tempo", 1, None),
    "stride": ("gait", "stride", 1, None),
    "lift": ("gait", "foot_lift", 1, None),
    "roll": ("gait", "foot_roll", 1, None),
    "swing": ("gait", "swing", 1, (0, BONES)),
    "cycle": ("gait", "cycle", _DEGREES, (1, BONES)),
    "legs": ("gait", "legs", _LEG_UNITS, (1, _LEG_SIGNALS)),
    "pace": ("effort", "pace", 1, None),
    "gains": ("effort", "gains", 1, (0, tuple(model.PARTS))),
    "unrest": ("behaviour", "unrest", _DEGREES, (0, BONES)),
    "weave": ("behaviour", "weave", 1, None),
}
_FACTORS = ("pace", "tempo", "gains", "stride", "lift", "roll", "swing")
_IN_A_GESTURE = (*ARM, *TRUNK)
_VERSION_2 = "pace carriage standing hands elbows gains unrest weave running tempo stride lift roll legs swing cycle"
_LARGEST = 100  # radians, leg lengths or times
_NUMBERS = Setting("style", float, (), True, "", limits=(-_LARGEST, _LARGEST))


class StoredStyle(dict[str, Any]):
    """The value of a setting, which must be hashable and must go into JSON as it is."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(str(self))

    def __str__(self) -> str:
        return json.dumps(self)


def _rounded(values: Any) -> Any:
    return (np.round(values, 4) + 0.0).tolist()


def _rows(names: Sequence[str], values: Array, blank: Array) -> dict[str, Any]:
    return {
        name: _rounded(row)
        for name, row, own in zip(names, values, blank, strict=True)
        if np.abs(row - own).max() > 1e-4
    }


def _example_as_data(example: Example) -> dict[str, Any]:
    data: dict[str, Any] = {"shows": {"clip": example.name, "steps": example.steps}}
    for name, (part, key, unit, named) in _FIELDS.items():
        values, blank = (np.asarray(getattr(own, name)) * unit for own in (example, Example()))
        if np.abs(values - blank).max() > 1e-4:
            data.setdefault(part, {})[key] = (
                _rows(named[1], *(np.moveaxis(own, named[0], 0) for own in (values, blank)))
                if named
                else _rounded(values)
            )
    for row in example.keys:
        turns = row[KEY_POSE:].reshape(-1, 3) * _DEGREES
        gesture = {"arm": _rounded(row[:KEY_POSE]), "change": _rows(_IN_A_GESTURE, turns, 0 * turns)}
        data.setdefault("effort", {}).setdefault("gestures", []).append(gesture)
    return data


def as_data(style: Style) -> StoredStyle:
    data = StoredStyle(version=VERSION)
    for part, kind in controls.PARTS.items():
        values = {item.name: getattr(style.controls, item.name) for item in fields(kind)}
        if own := {name: value for name, value in values.items() if value != getattr(Posture(), name)}:
            data[part] = own
    if style.examples:
        data["examples"] = list(map(_example_as_data, style.examples))
    return data


def _known(data: Any, names: Sequence[str], what: str) -> Mapping[str, Any]:
    if not isinstance(data, Mapping):
        raise UsageError(f"In the style, {what} must hold its values by name, such as '{names[0]}'.")
    for key in data.keys() - {*names}:
        raise UsageError(f"In the style, {what} has no '{key}'. {suggestion(str(key), names)}")
    return data


def _array(given: Any, blank: Array, what: str) -> Array:
    try:
        values = np.array(given, float)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    if values.shape != blank.shape or not (np.abs(values) <= _LARGEST * _DEGREES).all():
        wanted = " lists of ".join(map(str, blank.shape)) + " numbers" if blank.shape else "a number"
        raise UsageError(f"In the style, '{what}' must be {wanted}, and none of them huge.")
    return values


def _table(given: Any, blank: Array, axis: int, names: Sequence[str], what: str) -> Array:
    rows = np.moveaxis(np.array(blank), axis, 0)
    for name, row in _known(given, names, f"'{what}'").items():
        rows[names.index(name)] = _array(row, rows[0], name)
    return np.moveaxis(rows, 0, axis)


def _gesture(data: Any) -> Array:
    data = _known(data, ("arm", "change"), "a gesture")
    turns = _table(data.get("change", {}), np.zeros((len(_IN_A_GESTURE), 3)), 0, _IN_A_GESTURE, "change") / _DEGREES
    return np.append(_array(data.get("arm"), np.zeros(KEY_POSE), "arm"), turns)


def _example(data: Any) -> Example:
    keys: dict[str, list[str]] = {"shows": ["clip", "steps"], "effort": ["gestures"]}
    for part, key, *_ in _FIELDS.values():
        keys.setdefault(part, []).append(key)
    parts = {
        part: _known(_known(data, list(keys), "an example").get(part, {}), keys[part], f"'{part}'") for part in keys
    }
    values: dict[str, Any] = {"steps": Setting("steps", bool, True, False, "").parse(parts["shows"].get("steps", True))}
    for name, (part, key, unit, named) in _FIELDS.items():
        if key in parts[part]:
            blank = np.asarray(getattr(Example(), name)) * unit
            given = parts[part][key]
            values[name] = ((_table(given, blank, *named, key) if named else _array(given, blank, key)) / unit)[()]
            if name in _FACTORS and not 0 < np.min(values[name]) <= np.max(values[name]) <= _LARGEST:
                raise UsageError(f"In the style, '{key}' is a factor, and must be above 0 and at most {_LARGEST}.")
    return Example(
        **values, keys=np.reshape(list(map(_gesture, _listed(parts["effort"], "gestures"))), (-1, KEY_WIDTH))
    )


def _listed(data: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(found := data.get(key, []), list):
        raise UsageError(f"In the style, '{key}' must be a list.")
    return found


def from_data(data: Mapping[str, Any]) -> Style:
    for part, kind in controls.PARTS.items():
        for key in data.keys() & describe(kind).keys() - {part}:
            raise UsageError(f"In the style, '{key}' belongs inside '{part}'. Move it there.")
    _known(data, ("version", *controls.PARTS, "child", "examples"), "the top level")
    if "child" in data and data.get("examples"):
        raise UsageError("A style has 'examples' or 'child', not both. Put one of them into a step of its own.")
    child = build(Manner, _known(data["child"], list(describe(Manner)), "'child'")) if "child" in data else None
    values: dict[str, Any] = {}
    for part, kind in controls.PARTS.items():
        values |= _known(data.get(part, {}), list(describe(kind)), f"'{part}'")
    return Style(build(Posture, values), tuple(map(_example, _listed(data, "examples"))), child=child)


def _from_version_2(numbers: Sequence[float]) -> Style:
    """The fields of one example in a row, and then its gestures. Only forward steps could be learnt."""
    rest, values = np.array(numbers), dict[str, Any]()
    for name in _VERSION_2.split():
        blank = np.asarray(getattr(Example(), name))
        if len(rest) < blank.size:
            raise no_style()
        values[name], rest = rest[: blank.size].reshape(blank.shape)[()], rest[blank.size :]
    if len(rest) % KEY_WIDTH or min(np.min(values[name]) for name in _FACTORS) <= 0:
        raise no_style()
    steps = bool(values["legs"].any())
    return Style(
        examples=(Example(**values, keys=rest.reshape(-1, KEY_WIDTH), steps=steps, direction=np.array([steps, 0.0])),)
    )


def checked(value: Any) -> StoredStyle | tuple[float, ...]:
    """In today's form. One of version 1 stays numbers, since only a clip can act it."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise UsageError(
                "The style is no valid JSON. Use Save Style, and apply the preset that it makes."
            ) from None
    numbers = () if isinstance(value, Mapping) else _NUMBERS.parse(value)
    version = value.get("version") if isinstance(value, Mapping) else next(iter(numbers), 0)
    if not isinstance(version, int | float) or (isinstance(value, Mapping) and version < VERSION):
        raise UsageError(f'The style does not say its version. Add "version": {VERSION}.')
    if version > VERSION:
        raise UsageError("This style was saved by a newer Motion Style. Update Motion Style.")
    if isinstance(value, Mapping):
        from_data(value)
        return StoredStyle(value)
    return as_data(_from_version_2(numbers[1:])) if version == 2 else tuple(numbers)
