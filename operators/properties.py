"""Operator properties from an effect's settings, and back."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from .. import api
from ..core.settings import Setting
from .base import HIDDEN, typed

MOST_SLIDERS = 16


def _title(choice: str) -> str:
    return choice.upper() if choice in ("pca", "ica", "dtw") else choice.replace("_", " ").title()


def declare(setting: Setting) -> Any:
    name = f"{setting.title} ({setting.unit})" if setting.unit else setting.title
    about: dict[str, Any] = {"name": name, "description": setting.tip, "options": {"SKIP_SAVE"}}
    if setting.many or (setting.kind is str and not setting.choices):
        return StringProperty(default="" if setting.sliders else _to_property(setting, setting.default), **about)
    if setting.choices:
        items = [(value.upper(), _title(value), tip) for value, tip in setting.choices.items()]
        return EnumProperty(items=items, default=setting.default.upper(), **about)
    if setting.kind is bool:
        return BoolProperty(default=setting.default, **about)
    if setting.default is None:
        about["description"] += ". Zero leaves it unset"
    # Soft limits only: Blender would clamp a script's wrong value in silence, where the core refuses it.
    low, high = map(setting.kind, setting.usual or setting.limits)
    number = IntProperty if setting.kind is int else FloatProperty
    return number(default=setting.default or 0, soft_min=low, soft_max=high, **about)


def output_choice() -> Any:
    items = [(name.upper(), _title(name), tip) for name, tip in api.OUTPUTS.items()]
    return EnumProperty(name="Output", description="Where the result goes", items=items, options={"SKIP_SAVE"})


def sliders_name(setting: Setting) -> str:
    return f"{setting.name}_sliders"


def declare_all(settings: Mapping[str, Setting]) -> dict[str, Any]:
    """A list of numbers is text for scripts, and sliders for dragging. Text that is given moves into the sliders."""
    declared = {name: declare(setting) for name, setting in settings.items()}
    for setting in (setting for setting in settings.values() if setting.sliders):
        low, high = setting.usual or setting.limits
        default = [*setting.default, *[0.0] * MOST_SLIDERS][:MOST_SLIDERS]
        declared[sliders_name(setting)] = FloatVectorProperty(
            name=setting.title,
            description=setting.tip,
            size=MOST_SLIDERS,
            default=default,
            soft_min=low,
            soft_max=high,
            options=HIDDEN,
        )
    return declared


def slider_labels(operator: Any, setting: Setting) -> Sequence[str]:
    if not isinstance(setting.sliders, str):
        return setting.sliders
    clips = next(csv.reader([getattr(operator, "clips", "")], skipinitialspace=True), [])
    return (
        clips
        if setting.sliders == "clips"
        else [f"Component {i + 1}" for i in range(getattr(operator, "count", len(clips)))]
    )


def _to_property(setting: Setting, value: Any) -> Any:
    if setting.many:
        csv.writer(text := io.StringIO(), lineterminator="").writerow(
            [value] if isinstance(value, str) and value else value or ()
        )
        return text.getvalue()
    if setting.kind is str:
        return (value or "").upper() if setting.choices else value or ""
    return value or setting.kind()


def fill(operator: Any, settings: Mapping[str, Setting], given: Mapping[str, Any]) -> None:
    for name, value in given.items():
        setattr(operator, name, _to_property(settings[name], value))
    for setting in (setting for setting in settings.values() if setting.sliders):
        _into_sliders(operator, setting)


def _into_sliders(operator: Any, setting: Setting) -> None:
    numbers, count = setting.parse(getattr(operator, setting.name)), len(slider_labels(operator, setting))
    if (
        setting.sliders == "clips"
        and count
        and not numbers
        and not operator.properties.is_property_set(sliders_name(setting))
    ):
        numbers = (1 / (count + 1),) * count
    fits = len(numbers) == count or (setting.sliders == "components" and len(numbers) < count)
    if numbers and fits and count <= MOST_SLIDERS:
        setattr(operator, sliders_name(setting), [*numbers, *[0.0] * MOST_SLIDERS][:MOST_SLIDERS])
        setattr(operator, setting.name, "")


def values(operator: Any, settings: Mapping[str, Setting]) -> dict[str, Any]:
    fill(operator, settings, {})
    found = {}
    for name, setting in settings.items():
        value = getattr(operator, name)
        if setting.sliders and not value and (count := len(slider_labels(operator, setting))) <= MOST_SLIDERS:
            value = [typed(number) for number in getattr(operator, sliders_name(setting))[:count]]
        found[name] = (
            None if setting.default is None and not value else typed(value) if isinstance(value, float) else value
        )
    return found
