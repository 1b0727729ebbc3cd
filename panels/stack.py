"""The applied steps, each in a box with its main slider and its warnings."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bpy.types import Context, Object, UILayout

from ..bridge.data import current
from ..bridge.history import influence_names, records, stepped
from ..bridge.preview import shown
from ..bridge.rig import nla
from ..core.clip import timeline
from ..core.effects.cleanup.hand_difference import Difference
from ..core.notes import Remark
from ..core.recipes import stack
from ..core.recipes.stack import Box
from ..core.recipes.step import caption
from ..operators import frames, sliders, status, watching
from . import step_settings
from .add_step import MOTION_STYLE_MT_add_step
from .common import button, draw_remark, paragraph, place_button, toggle

_MOST_BONES_NAMED = 3
# So that the newest box and its warning are in view in a window that is 800 pixels high:
_MOST_OPEN = 3  # boxes. In a longer stack the others are one line each
_MOST_ABOVE = 5  # lines above the newest. Earlier ones are behind a button

_last_seen: dict[Hashable, tuple[list[str], int]] = {}  # each action's boxes, and which came last


def _newest(rig: Object, boxes: Sequence[Box]) -> int:
    """The place of the box that was last added or replaced."""
    track, labels = nla.track_in_hand(rig), [box.label for box in boxes]
    key = track and track.action.session_uid
    before, place = _last_seen.get(key, (labels, len(labels) - 1))
    if labels != before:
        changed = [at for at, label in enumerate(labels) if [label] != before[at : at + 1]]
        place = changed[0] if changed and len(labels) == len(before) else len(labels) - 1
    _last_seen[key] = labels, place
    return place


def _remarks(rig: Object, box: Box) -> list[tuple[Remark, int | None]]:
    """Each with its frame. Warnings come first."""
    timings, found = records.record_of(nla.track_in_hand(rig)).timeline, {}
    for index, timing in enumerate(timings[box.first : box.stop], box.first):
        for own in timing.remarks:
            view = replace(frames.View.of(rig, box), later=timings[index + 1 :])
            found[own.text] = own, None if own.at is None else view.frame("at", own.at)
    return sorted(found.values(), key=lambda pair: not pair[0].is_warning)


def _frame_in_action(rig: Object, seconds: float | None) -> int | None:
    if seconds is None or not (track := nla.track_in_hand(rig)):
        return None
    return frames.View(rig, track.action.frame_range[0], seconds).frame("at", seconds)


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
        if min(reasons) >= box.first:  # later boxes mostly have the same one
            paragraph(layout, context, found[0])


def _draw_summary(layout: UILayout, rig: Object, box: Box) -> None:
    """What tells a step from another of its kind."""
    step = box.steps[0]
    if step.effect.as_keyed and not box.is_preset:
        _draw_hand_edits(layout, rig, step.settings.parsed)
    if step.effect.name == "mark_contacts":
        layout.label(text="Paint them in the Timeline", icon="BRUSH_DATA")
    if step.effect.pins and not box.is_preset:
        layout.prop(sliders.of(box), "part", text="", icon="PINNED")
    view = frames.View.of(rig, box)
    for join in timeline.joins_in(records.record_of(nla.track_in_hand(rig)).timeline[box.first : box.stop]):
        frame = view.frame("centre", join.at)
        looks = {"text": f"{caption(join.clip)} at {frame}", "icon": "MARKER_HLT", "translate": False}
        button(layout, "go_to_frame", {"frame": frame}, **looks)


def _draw_header(layout: UILayout, box: Box, neighbours: tuple[Box | None, Box | None], warns: bool) -> None:
    item = sliders.of(box)
    this = {"index": box.first}
    row = layout.row(align=True)
    row.prop(item, "expanded", text="", icon="DOWNARROW_HLT" if item.expanded else "RIGHTARROW", emboss=False)
    row.label(text=box.label, icon="ERROR" if warns else "NONE", translate=not box.is_preset)
    eye = "HIDE_ON" if box.muted else "HIDE_OFF"
    button(row, "mute_step", this | {"mute": not box.muted}, text="", icon=eye, emboss=False)
    for neighbour, icon in zip(neighbours, ("TRIA_UP", "TRIA_DOWN"), strict=True):
        place = row.row(align=True)
        place.enabled = neighbour is not None
        button(place, "move_step", this | {"to": (neighbour or box).first}, text="", icon=icon, emboss=False)
    button(row, "duplicate_step", this, text="", icon="DUPLICATE", emboss=False)
    button(row, "remove_step", this, text="", icon="X", emboss=False)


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


def _draw_remarks(layout: UILayout, context: Context, remarks: Sequence[tuple[Remark, int | None]]) -> None:
    for remark, frame in remarks:
        column = layout.column()
        draw_remark(column, context, remark)
        if frame is not None:
            place_button(column, remark.part, frame)


def _draw_boxes(layout: UILayout, context: Context, rig: Object, boxes: Sequence[Box]) -> None:
    influences = {box.first: name for name, box in influence_names.of(stack.flat(boxes)).items()}
    newest, out_of_date = _newest(rig, boxes), watching.out_of_date(rig)
    manager: Any = current.window_manager()
    controls, hidden = manager.motion_style_controls, 0
    if newest > _MOST_ABOVE:
        hidden = 0 if controls.shows_all else newest - _MOST_ABOVE + 1
        layout.prop(controls, "shows_all", text=f"{hidden} Earlier Steps" if hidden else "Earlier Steps", toggle=True)
    for place, box in list(enumerate(boxes))[hidden:]:
        remarks, frame = _remarks(rig, box), layout.box().column()
        in_full = place == newest or sliders.of(box).expanded
        neighbours = boxes[place - 1] if place else None, next(iter(boxes[place + 1 :]), None)
        _draw_header(frame, box, neighbours, warns=not in_full and any(own.is_warning for own, _ in remarks))
        _draw_out_of_date(frame, context, box, out_of_date)
        if in_full or len(boxes) <= _MOST_OPEN:
            body = frame.column(align=True)
            body.active = not box.muted
            _draw_summary(body, rig, box)
            step_settings.draw(body, rig, box, influences.get(box.first))
        if in_full:
            _draw_remarks(frame, context, remarks)


def draw(layout: UILayout, context: Context, rig: Object) -> None:
    steps = stepped.steps_in_hand(rig)
    adding = layout.operator("wm.call_menu", text="Add Step", icon="ADD")
    adding.name = MOTION_STYLE_MT_add_step.__name__
    _draw_boxes(layout.column(align=True), context, rig, stack.boxes(steps))
    if watching.new_edits(rig).make_a_step:
        _draw_new_hand_edits(layout, len(steps))
    _draw_layers(layout, rig)
    _draw_remarks(layout, context, [(own, _frame_in_action(rig, own.at)) for own in status.remarks(rig)])
    is_comparing = shown.original_beside(rig) is not None
    column = layout.column(align=True)
    if stepped.can_restore(rig) or is_comparing:
        row = column.row(align=True)
        toggle(row, "compare", is_comparing)
        button(row, "restore")
    if steps:
        row = column.row(align=True)
        button(row, "apply_steps")
        button(row, "save_preset")
        button(row, "refresh", text="", icon="FILE_REFRESH")
