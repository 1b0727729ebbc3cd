"""Operator properties from an effect's settings, and back."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..core.settings import Setting
from .base import typed


def declare(setting: Setting) -> Any:
    name = f"{setting.title} ({setting.unit})" if setting.unit else setting.title
    about: dict[str, Any] = {"name": name, "description": setting.tip, "options": {"SKIP_SAVE"}}
    if setting.many or (setting.kind is str and not setting.choices):
        return StringProperty(default=to_property(setting, setting.default), **about)
    if setting.choices:
        items = [(value.upper(), value.replace("_", " ").title(), tip) for value, tip in setting.choices.items()]
        return EnumProperty(items=items, default=setting.default.upper(), **about)
    if setting.kind is bool:
        return BoolProperty(default=setting.default, **about)
    if setting.default is None:
        about["description"] += ". Zero leaves it unset"
    # Soft limits only: Blender would clamp a script's wrong value in silence, where the core refuses it.
    low, high = map(setting.kind, setting.usual or setting.limits)
    number = IntProperty if setting.kind is int else FloatProperty
    return number(default=setting.default or 0, soft_min=low, soft_max=high, **about)


def to_property(setting: Setting, value: Any) -> Any:
    if setting.many:
        return ", ".join(f"{item:g}" if isinstance(item, float) else str(item) for item in value or ())
    if setting.kind is str:
        return (value or "").upper() if setting.choices else value or ""
    return value or setting.kind()


def from_property(setting: Setting, value: Any) -> Any:
    if setting.default is None and not value:
        return None
    return typed(value) if isinstance(value, float) else value
