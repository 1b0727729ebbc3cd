"""The applied steps, each in a box with its main slider, and the last notes below them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bpy.types import Context, Object, UILayout

from ..bridge.data import current, paths
from ..bridge.history import influence_names, records, stepped
from ..bridge.rig import nla
from ..core.clip import timeline
from ..core.effects.cleanup.hand_difference import Difference
from ..core.recipes import stack
from ..core.recipes.stack import Box
from ..core.recipes.step import caption
from ..core.settings import Setting, describe
from ..operators import frames, properties, sliders, status, watching
from .common import RigPanel, button, paragraph

_RANGE = ("start", "end")
_MOST_BONES_NAMED = 3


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
        elif setting.clip and (names := box.value(setting.name)):
            for name in names if setting.many else [names]:
                column.label(text=caption(name), icon="ACTION", translate=False)
            column.prop(item, setting.name, text="")
        elif setting.scenery and not setting.many:
            column.prop_search(item, setting.name, current.scene(), "objects", results_are_suggestions=True)
        elif setting.name != "end":
            is_slider = setting.kind is float and setting.unit != "s"
            column.prop(item, frames.name_of(setting), slider=is_slider)


def _draw_hand_edits(layout: UILayout, rig: Object, difference: Difference) -> None:
    names = [name.rpartition(":")[2] or rig.name for name in difference.bones] + ["Contacts"] * bool(difference.marks)
    more = f" and {len(names) - _MOST_BONES_NAMED} more" if len(names) > _MOST_BONES_NAMED else ""
    if names:
        layout.label(text=", ".join(names[:_MOST_BONES_NAMED]) + more, icon="BONE_DATA", translate=False)
    if timing := difference.timing:
        done = {"Retimed": timing.is_stretched, "Cut": any(timing.cuts), "Held": any(timing.holds)}
        layout.label(text=", ".join(word for word, is_done in done.items() if is_done), icon="TIME")


def _draw_out_of_date(layout: UILayout, context: Context, box: Box, reasons: Mapping[int, str]) -> None:
    if found := [reasons[index] for index in range(box.first, box.stop) if index in reasons]:
        row = layout.row()
        row.label(text="Out of date", icon="ERROR")
        button(row, "refresh", {"index": box.first}, icon="FILE_REFRESH")
        paragraph(layout, context, found[0])


def _draw_summary(layout: UILayout, rig: Object, box: Box) -> None:
    """What tells a step from another of its kind."""
    step = box.steps[0]
    if step.effect.as_keyed and not box.is_preset:
        _draw_hand_edits(layout, rig, step.settings.parsed)
    if step.is_outside:
        layout.label(text="Outside the clip", icon="ERROR")
    if step.effect.pins and not box.is_preset:
        layout.prop(sliders.of(box), "part", text="", icon="PINNED")
    view = frames.View.of(rig, box)
    for join in timeline.joins_in(records.record_of(nla.track_in_hand(rig)).timeline[box.first : box.stop]):
        frame = view.frame("centre", join.at)
        looks = {"text": f"{caption(join.clip)} at {frame}", "icon": "MARKER_HLT", "translate": False}
        button(layout, "go_to_frame", {"frame": frame}, **looks)


def _draw_header(layout: UILayout, box: Box, neighbours: tuple[Box | None, Box | None]) -> None:
    item = sliders.of(box)
    this = {"index": box.first}
    row = layout.row(align=True)
    row.prop(item, "expanded", text="", icon="DOWNARROW_HLT" if item.expanded else "RIGHTARROW", emboss=False)
    row.label(text=box.label, translate=not box.is_preset)
    eye = "HIDE_ON" if box.muted else "HIDE_OFF"
    button(row, "mute_step", this | {"mute": not box.muted}, text="", icon=eye, emboss=False)
    for neighbour, icon in zip(neighbours, ("TRIA_UP", "TRIA_DOWN"), strict=True):
        place = row.row(align=True)
        place.enabled = neighbour is not None
        button(place, "move_step", this | {"to": (neighbour or box).first}, text="", icon=icon, emboss=False)
    button(row, "duplicate_step", this, text="", icon="DUPLICATE", emboss=False)
    button(row, "remove_step", this, text="", icon="X", emboss=False)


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
        row.prop(rig, paths.of_property(name), text="Influence", slider=True)
        row.prop_decorator(rig, paths.of_property(name))


def _draw_box(layout: UILayout, rig: Object, box: Box, influence: str | None) -> None:
    body = layout.column(align=True)
    body.active = not box.muted
    _draw_summary(body, rig, box)
    main = _main_settings(box)
    _draw_settings(body, rig, box, main)
    if influence:
        _draw_influence(body, rig, influence)
    if "world" in box.settings:
        body.prop(sliders.of(box), "keep_world", toggle=True)
    if sliders.of(box).expanded:
        body.separator()
        _draw_settings(body, rig, box, _others(box, main))
        if box.is_preset:
            _draw_members(body, rig, box)


def _draw_new_hand_edits(layout: UILayout, index: int) -> None:
    row = layout.box().row(align=True)
    row.label(text="Hand Edits", icon="KEYFRAME_HLT")
    this = {"index": index}
    button(row, "mute_step", this, text="", icon="HIDE_OFF", emboss=False)
    button(row, "remove_step", this, text="", icon="X", emboss=False)


def _draw_layers(layout: UILayout, rig: Object) -> None:
    for strip in stepped.layers_of(rig):
        column = layout.box().column(align=True)
        column.label(text=strip.name, icon="NLA", translate=False)
        row = column.row(align=True)
        row.prop(strip, "influence", slider=True)
        row.prop_decorator(strip, "influence")


class MOTION_STYLE_PT_steps(RigPanel):
    """It comes last, and the notes last in it, so that neither moves a button away from under the mouse."""

    bl_label = "Steps"
    bl_parent_id = ""

    def draw_rig(self, context: Context, rig: Object) -> None:
        layout = self.layout
        steps = stepped.steps_in_hand(rig)
        boxes = stack.boxes(steps)
        influences = {box.first: name for name, box in influence_names.of(steps).items()}
        for before, box, after in zip([None, *boxes], boxes, [*boxes[1:], None], strict=False):
            frame = layout.box().column()
            _draw_header(frame, box, (before, after))
            _draw_out_of_date(frame, context, box, watching.out_of_date(rig))
            _draw_box(frame, rig, box, influences.get(box.first))
        if watching.new_edits(rig).make_a_step:
            _draw_new_hand_edits(layout, len(steps))
        _draw_layers(layout, rig)
        if steps:
            row = layout.row(align=True)
            button(row, "apply_steps")
            button(row, "refresh", text="", icon="FILE_REFRESH")
            button(layout, "save_preset")
        elif not stepped.layers_of(rig):
            layout.label(text="None yet")
        for note in status.notes(rig):
            paragraph(layout, context, note)
