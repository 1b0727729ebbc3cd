"""The controls in the steps' boxes. They hold nothing: each shows its step's setting, and hands a change to `drag`.

They belong to the window manager, which is neither saved nor undone, so a file has no second copy of its steps.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.props import BoolProperty, CollectionProperty, FloatVectorProperty, IntProperty
from bpy.types import PropertyGroup

from .. import api
from ..bridge.data import current
from ..bridge.history import records, stepped
from ..bridge.rig import characters, nla
from ..core.effects.catalogue import EFFECTS
from ..core.effects.scope import WORLDS
from ..core.errors import MotionError
from ..core.recipes import membership, stack
from ..core.recipes.stack import Box
from ..core.recipes.step import Keying, settings_of
from ..core.settings import Setting, describe
from . import dragging, frames, properties, status

_DECIMALS = 5  # a 32-bit slider holds no more


def _box(item: Any) -> Box:
    """A preset as a whole, or one step by itself."""
    steps = stepped.steps_in_hand(characters.require_rig())
    box = stack.box_of(steps, item.index)
    if item.kind != membership.NAME:
        box = Box(item.index, (replace(steps[item.index], preset=None),))
    if kind_of(box) != item.kind:
        raise MotionError("That step has changed. Try again.")
    return box


def kind_of(box: Box) -> str:
    return membership.NAME if box.is_preset else box.steps[0].effect.name


def _value(item: Any, box: Box, name: str) -> Any:
    return dragging.wanted.get((item.index, box.is_preset), {}).get(name, box.value(name))


def slider_count(box: Box, setting: Setting) -> int:
    if not isinstance(setting.sliders, str):
        return len(setting.sliders)
    return min(box.value("count") if "count" in box.settings else len(box.value("clips")), properties.MOST_SLIDERS)


def _to_control(box: Box, setting: Setting, value: Any) -> Any:
    if setting.sliders:
        equal_shares = [1 / (slider_count(box, setting) + 1)] * slider_count(box, setting)
        return properties.padded(value or (equal_shares if setting.sliders == "clips" else ()))
    if setting.unit == "s":
        return frames.View.of(characters.require_rig(), box).shown(setting, value)
    if setting.choices and not setting.many:
        return list(setting.choices).index(value)
    return properties.to_property(setting, value)


def _from_control(box: Box, setting: Setting, value: Any) -> Any:
    if setting.sliders:
        return [
            float(np.clip(round(number, _DECIMALS), *setting.limits)) for number in value[: slider_count(box, setting)]
        ]
    if setting.choices and not setting.many:
        return list(setting.choices)[value]
    if setting.unit == "s":
        value = frames.View.of(characters.require_rig(), box).meant(setting, value)
        if setting.moment or setting.deadline:
            return value
    if setting.default is None and not value:
        return None
    if setting.kind in (int, float) and not setting.many:
        return setting.kind(np.clip(round(value, _DECIMALS), *setting.limits))  # a slider stops at its end
    return value


def _change(item: Any, values_for: Any, is_a_time: bool) -> None:
    """A frame can only be turned into seconds once the steps know how the artist has moved the keys."""
    try:
        if is_a_time and not dragging.wanted:
            with api.dragging():  # an empty drag takes that in, and changes no key
                pass
        box = _box(item)
        dragging.ask(item.index, box.is_preset, values_for(box))
    except MotionError as error:
        status.refuse(str(error))


def _control(setting: Setting) -> Any:
    def get(item: Any) -> Any:
        try:
            box = _box(item)
            return _to_control(box, setting, _value(item, box, setting.name))
        except MotionError:  # Blender may ask once more after the step has gone
            return properties.padded(()) if setting.sliders else "" if is_text else 0

    def set_to(item: Any, value: Any) -> None:
        _change(item, lambda box: {setting.name: _from_control(box, setting, value)}, setting.unit == "s")

    is_text = setting.many or (setting.kind is str and not setting.choices)
    live: dict[str, Any] = {"get": get, "set": set_to, "options": set()}
    if setting.sliders:
        low, high = setting.usual or setting.limits
        size = properties.MOST_SLIDERS
        return FloatVectorProperty(
            name=setting.title, description=setting.tip, size=size, soft_min=low, soft_max=high, **live
        )
    return frames.declare(setting, **live) if setting.unit == "s" else properties.declare(setting, **live)


def _preview_range(box: Box) -> dict[str, Any]:
    first, last = frames.preview_range()
    view = frames.View.of(characters.require_rig(), box)
    if box.steps[0].effect.needs == "time":  # what the Timeline shows has been cut already
        view = replace(view, later=records.record_of(nla.track_in_hand(view.rig)).timeline[box.first :])
    start = view.seconds("start", first)
    return {"start": start, "end": replace(view, start=start or 0.0).seconds("end", last)}


def _keeps_world(item: Any) -> bool:
    """What the steps did, since the setting may leave that to the clip."""
    try:
        box = _box(item)
    except MotionError:  # the step has gone
        return False
    if (chosen := _value(item, box, "world")) != "auto":
        return bool(chosen == "keep")
    timeline = records.record_of(nla.track_in_hand(characters.require_rig())).timeline
    return any(timing.kept_world for timing in timeline[box.first : box.stop])


def _group(kind: str, settings: Mapping[str, Setting]) -> type:
    declared = {frames.name_of(setting): _control(setting) for setting in settings.values() if not setting.learnt}
    declared["index"] = IntProperty()
    declared["expanded"] = BoolProperty(name="Settings", description="Show the step's other settings")
    if "world" in settings:
        declared["keep_world"] = BoolProperty(
            name="Keep World",
            description=WORLDS["keep"],
            get=_keeps_world,
            set=lambda item, keeps: _change(item, lambda box: {"world": "keep" if keeps else "scale"}, False),
            options=set(),
        )
    if "end" in settings:
        declared[frames.PREVIEW_RANGE] = BoolProperty(
            name="Preview Range",
            description=frames.PREVIEW_RANGE_TIP,
            get=lambda item: False,
            set=lambda item, _: _change(item, _preview_range, True),
            options=set(),
        )
    return type(f"MOTION_STYLE_PG_{kind}", (PropertyGroup,), {"__annotations__": declared, "kind": kind})


_SETTINGS = {name: settings_of(effect) for name, effect in EFFECTS.items()}
_SETTINGS[membership.NAME] = {name: setting for name, setting in membership.SETTINGS.items() if name != "name"}
_GROUPS = {kind: _group(kind, settings | describe(Keying)) for kind, settings in _SETTINGS.items()}


class Controls(PropertyGroup):
    """For each kind of step, a list with an item for each index."""


Controls.__annotations__ = {kind: CollectionProperty(type=group) for kind, group in _GROUPS.items()}
Controls.__annotations__["shows_all"] = BoolProperty(name="Earlier Steps", description="Show the whole stack")


def of(box: Box) -> Any:
    """The controls of a box of the active character."""
    manager: Any = current.window_manager()
    items = getattr(manager.motion_style_controls, kind_of(box))
    # A list moves as it grows, away from under its buttons, so it gets room for all steps before it has any.
    # One more is for the hand edits that become a step when a drag begins.
    spare = 0 if dragging.wanted else 1
    count = len(stepped.steps_in_hand(characters.require_rig())) + spare
    for index in range(len(items), count):
        items.add().index = index
    return items[box.first]


def fold_all() -> None:
    """So that a new box is in view."""
    manager: Any = current.window_manager()
    for kind in _GROUPS:
        for item in getattr(manager.motion_style_controls, kind):
            item.expanded = False


CLASSES = (*_GROUPS.values(), Controls)
