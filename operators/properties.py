"""Operator properties from an effect's settings, and back."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Operator

from ..api.applying import OUTPUTS
from ..core.recipes.step import caption
from ..core.settings import Setting
from .base import HIDDEN, typed

MOST_SLIDERS = 16
_ACRONYMS = ("pca", "ica", "dtw")


def _title(choice: str) -> str:
    return choice.upper() if choice in _ACRONYMS else choice.replace("_", " ").title()


def declare(setting: Setting, **more: Any) -> Any:
    name = f"{setting.title} ({setting.unit})" if setting.unit else setting.title
    about: dict[str, Any] = {"name": name, "description": setting.tip, "options": {"SKIP_SAVE"}} | more
    if setting.many or (setting.kind is str and not setting.choices):
        default = "" if setting.sliders else to_property(setting, setting.default)
        return StringProperty(default=default, **about)
    if setting.choices:
        items = [(value.upper(), _title(value), tip) for value, tip in setting.choices.items()]
        return EnumProperty(items=items, default=setting.default.upper(), **about)
    if setting.kind is bool:
        return BoolProperty(default=setting.default, **about)
    if setting.default is None:
        about["description"] += ". Zero leaves it unset"
    # Soft limits only: Blender would clamp a script's wrong value in silence, where the core refuses it.
    low, high = map(setting.kind, setting.usual or setting.limits)
    number_property = IntProperty if setting.kind is int else FloatProperty
    return number_property(default=setting.default or 0, soft_min=low, soft_max=high, **about)


def output_choice() -> Any:
    items = [(name.upper(), _title(name), tip) for name, tip in OUTPUTS.items()]
    return EnumProperty(name="Output", description="Where the result goes", items=items, options={"SKIP_SAVE"})


def sliders_name(setting: Setting) -> str:
    return f"{setting.name}_sliders"


def _with_sliders(settings: Mapping[str, Setting]) -> list[Setting]:
    return [setting for setting in settings.values() if setting.sliders]


def padded(numbers: Sequence[float]) -> list[float]:
    """A value for every slider."""
    zeros = [0.0] * (MOST_SLIDERS - len(numbers))
    return [*numbers[:MOST_SLIDERS], *zeros]


def declare_all(settings: Mapping[str, Setting]) -> dict[str, Any]:
    """A list of numbers is text for scripts, and sliders for dragging. Text that is given moves into the sliders."""
    declared = {name: declare(setting) for name, setting in settings.items()}
    for setting in _with_sliders(settings):
        low, high = setting.usual or setting.limits
        declared[sliders_name(setting)] = FloatVectorProperty(
            name=setting.title,
            description=setting.tip,
            size=MOST_SLIDERS,
            default=padded(setting.default),
            soft_min=low,
            soft_max=high,
            options=HIDDEN,
        )
    return declared


def labels(setting: Setting, clips: Sequence[str], count: int, components: Sequence[str] = ()) -> Sequence[str]:
    """Of a setting's sliders. `components` are the notes that say what each moves."""
    if not isinstance(setting.sliders, str):
        return setting.sliders
    if setting.sliders == "clips":
        return [caption(clip) for clip in clips]
    described = [note.removeprefix("Component ").rstrip(".") for note in components[:count]]
    return [*described, *(f"Component {index + 1}" for index in range(len(described), count))]


def slider_labels(operator: Operator, setting: Setting, components: Sequence[str] = ()) -> Sequence[str]:
    clips = from_csv(getattr(operator, "clips", ""))
    return labels(setting, clips, getattr(operator, "count", len(clips)), components)


def from_csv(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


def _to_csv(items: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(items)
    return text.getvalue()


def to_property(setting: Setting, value: Any) -> Any:
    """A property cannot hold None, so that becomes empty text, zero or False."""
    if setting.many:
        if not value:
            return ""
        return _to_csv([value] if isinstance(value, str) else value)
    value = value or setting.kind()
    return value.upper() if setting.kind is str and setting.choices else value


def fill(operator: Operator, settings: Mapping[str, Setting], given: Mapping[str, Any]) -> None:
    for name, value in given.items():
        setattr(operator, name, to_property(settings[name], value))
    for setting in _with_sliders(settings):
        _move_text_into_sliders(operator, setting)


def _move_text_into_sliders(operator: Operator, setting: Setting) -> None:
    """Text whose numbers do not fit the sliders stays where it is."""
    numbers = setting.parse(getattr(operator, setting.name))
    count = len(slider_labels(operator, setting))
    untouched = not numbers and not operator.properties.is_property_set(sliders_name(setting))
    if setting.sliders == "clips" and untouched:
        equal_share = 1 / (count + 1)  # the active action has one too
        numbers = [equal_share] * count
    fits = len(numbers) == count or (setting.sliders == "components" and len(numbers) < count)
    if numbers and fits and count <= MOST_SLIDERS:
        setattr(operator, sliders_name(setting), padded(numbers))
        setattr(operator, setting.name, "")


def _from_property(operator: Operator, setting: Setting) -> Any:
    value = getattr(operator, setting.name)
    if setting.sliders and not value:
        count = len(slider_labels(operator, setting))
        if count <= MOST_SLIDERS:
            sliders = getattr(operator, sliders_name(setting))
            value = [typed(number) for number in sliders[:count]]
    if setting.default is None and not value:
        return None
    return typed(value) if isinstance(value, float) else value


def values(operator: Operator, settings: Mapping[str, Setting]) -> dict[str, Any]:
    for setting in _with_sliders(settings):
        _move_text_into_sliders(operator, setting)
    return {name: _from_property(operator, setting) for name, setting in settings.items()}
