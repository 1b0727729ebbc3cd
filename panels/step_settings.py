"""The controls inside a step's box: its main one, and the others that unfold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bpy.types import Object, UILayout

from ..bridge.data import current, paths
from ..core.recipes.stack import Box
from ..core.recipes.step import caption
from ..core.settings import Setting, describe
from ..operators import frames, properties, sliders, status

_RANGE = ("start", "end")


def _main_settings(box: Box) -> list[Setting]:
    """Its amount, or else its sliders, its range, or the first number that says anything."""
    settings = box.settings
    effect = box.steps[0].effect
    if box.is_preset:
        return [settings["amount"]]
    own = [setting for setting in describe(effect.settings).values() if not (setting.learnt or setting.advanced)]
    numbers = [setting for setting in own if setting.kind is float]
    changed = [setting for setting in numbers if box.value(setting.name) != setting.default]
    if effect.stages:
        named = [setting for setting in own if setting.scenery and box.value(setting.name)]
        return [*named, *([settings["distance"]] if "beside" in {own.name for own in named} else numbers[:1])]
    if effect.main or "amount" in settings:
        return [settings[effect.main or "amount"]]
    if sliding := [setting for setting in own if setting.sliders]:
        return sliding
    if numbers and numbers[0].name == "start":
        return [settings[name] for name in _RANGE]
    overruling = [setting for setting in changed if setting.default is None and not setting.moment]
    all_alike = all(setting.neutral is not None for setting in numbers)
    return (overruling or (changed if all_alike else []) or numbers)[:1]


def _draw_sliders(layout: UILayout, rig: Object, box: Box, setting: Setting) -> None:
    count = sliders.slider_count(box, setting)
    clips = box.value("clips") if "clips" in box.settings else ()
    for index, label in enumerate(properties.labels(setting, clips, count, status.components(rig))):
        layout.prop(sliders.of(box), setting.name, index=index, text=label, slider=True, translate=False)


def _draw_settings(layout: UILayout, rig: Object, box: Box, settings: Sequence[Setting]) -> None:
    item = sliders.of(box)
    column = layout.column(align=True)
    for setting in settings:
        if setting.heading and len(settings) > 1:
            column.label(text=setting.heading)
        if setting.sliders:
            _draw_sliders(column, rig, box, setting)
        elif setting.name == "start":
            row = column.row(align=True)
            for name in _RANGE:
                row.prop(item, frames.name_of(box.settings[name]), text=name.title())
            row.prop(item, frames.PREVIEW_RANGE, text="", icon="PREVIEW_RANGE")
            _draw_moved_frames(column, rig, box, [box.settings[name] for name in _RANGE])
        elif setting.clip and (names := box.value(setting.name)):
            for name in names if setting.many else [names]:
                column.label(text=caption(name), icon="ACTION", translate=False)
            column.prop(item, setting.name, text="")
        elif setting.scenery and not setting.many:
            column.prop_search(item, setting.name, current.scene(), "objects", results_are_suggestions=True)
        elif setting.name != "end":
            is_slider = setting.kind is float and setting.unit != "s"
            column.prop(item, frames.name_of(setting), slider=is_slider)
            _draw_moved_frames(column, rig, box, [setting] * setting.moment)


def _others(box: Box, shown: Sequence[Setting]) -> list[Setting]:
    hidden = {"influence", "muted", "world", *(setting.name for setting in shown)}
    return [setting for name, setting in box.settings.items() if name not in hidden and not setting.learnt]


def _draw_members(layout: UILayout, rig: Object, box: Box) -> None:
    """A preset's own steps, with what its box does not set."""
    for index, step in enumerate(box.steps, box.first):
        member = Box(index, (replace(step, preset=None),))
        item = sliders.of(member)
        row = layout.row()
        row.alignment = "LEFT"
        arrow: Any = "DOWNARROW_HLT" if item.expanded else "RIGHTARROW"
        row.prop(item, "expanded", text=member.label, icon=arrow, emboss=False)
        if item.expanded:
            _draw_settings(layout, rig, member, _others(member, list(box.settings.values())))


def _draw_influence(layout: UILayout, rig: Object, name: str) -> None:
    if rig.get(name) is not None:  # after an action was changed it comes a moment later
        row = layout.row(align=True)
        row.prop(rig, paths.of_property(name), text="Influence (keyable)", slider=True)
        row.prop_decorator(rig, paths.of_property(name))


def _draw_moved_frames(layout: UILayout, rig: Object, box: Box, moments: Sequence[Setting]) -> None:
    for setting in moments:
        view = frames.View.of(rig, box)
        seconds = box.value(setting.name)
        if (now := view.frame(setting.name, seconds or None)) != view.shown(setting, seconds):
            layout.label(text=f"{setting.title} now plays on frame {now}", icon="TIME")


def _with_main_settings(box: Box) -> tuple[Box, list[Setting]]:
    """A preset that makes a child shows the age in place of its amount."""
    if box.is_preset and box.steps[0].effect.reshapes and box.value("amount") == 1:
        box = Box(box.first, (replace(box.steps[0], preset=None),))
    return box, _main_settings(box)


def draw(layout: UILayout, rig: Object, box: Box, influence: str | None) -> None:
    """`influence` is the name of the rig's property. It waits in the unfolded part until it is used."""
    owner, main = _with_main_settings(box)
    is_unfolded = sliders.of(box).expanded
    row = layout.row(align=True)
    _draw_settings(row, rig, owner, main)
    if "world" in box.settings:
        row.prop(sliders.of(box), "keep_world", text="" if main else "Keep World", icon="WORLD")
    if influence and (is_unfolded or not main or box.value("influence") != box.settings["influence"].default):
        _draw_influence(layout, rig, influence)
    if is_unfolded:
        layout.separator()
        _draw_settings(layout, rig, box, _others(box, main))
        if box.is_preset:
            _draw_members(layout, rig, box)
