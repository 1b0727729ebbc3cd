"""Foot contacts as bars in the Timeline and Dope Sheet, and painting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Context, Event, Object, Region

from .. import api
from ..bridge.convert import reading
from ..bridge.data import current
from ..bridge.data.tracks import track_of
from ..bridge.rig import characters, contact_marks
from ..core.errors import MotionError
from ..core.maths.vectors import Array
from .base import Base, first_key_frame

_ROWS = [("left", "heel"), ("left", "toe"), ("right", "heel"), ("right", "toe")]  # from the top
_LOWEST_ROW = len(_ROWS) - 1
_ROW_COLOURS = [(0.85, 0.25, 0.2), (1.0, 0.55, 0.4), (0.2, 0.45, 0.95), (0.45, 0.75, 1.0)]
_BAR_OPACITY = 0.9
_BACKGROUND = (0, 0, 0, 0.35)
_LIFTING_COLOUR = (0.1, 0.1, 0.1, 1)
_PLANTED_ABOVE = 0.5  # of a mark's value
_TIME_DECIMALS = 4  # of the seconds that a stroke's step records

# Pixels at an interface scale of 1.
_SCROLL_BAR_HEIGHT = 12
_RULER_HEIGHT = 24
_MIN_ROW_HEIGHT = 3
_MAX_ROW_HEIGHT = 16

# Pixels at any scale.
_MIN_LABELLED_HEIGHT = 9
_LABEL_MARGIN = 4
_LABEL_BASELINE = 3


@dataclass
class _Stroke:
    row: int
    plants: bool  # or lifts
    pressed_at: float  # frames
    dragged_to: float

    @property
    def span(self) -> tuple[float, float]:
        return min(self.pressed_at, self.dragged_to), max(self.pressed_at, self.dragged_to)


_stroke: _Stroke | None = None  # the one being painted


def marks_of_active() -> list[Array] | None:
    """Each row's keys, (keys, frame and value)."""
    rig = characters.rig_of(current.view_layer().objects.active)
    return contact_marks.steps(track_of(rig.animation_data)) if rig else None


def _row_height(region: Region) -> float:
    scale = current.preferences().system.ui_scale
    room = region.height - (_SCROLL_BAR_HEIGHT + _RULER_HEIGHT) * scale
    return float(np.clip(room / len(_ROWS), _MIN_ROW_HEIGHT * scale, _MAX_ROW_HEIGHT * scale))


def _row_bottom(region: Region, row: int) -> float:
    scroll_bar = _SCROLL_BAR_HEIGHT * current.preferences().system.ui_scale
    return float(scroll_bar + (_LOWEST_ROW - row) * _row_height(region))


def _row_at(region: Region, y: float) -> int:
    rows_up = (y - _row_bottom(region, _LOWEST_ROW)) // _row_height(region)
    return _LOWEST_ROW - int(rows_up)


def _frame_at(region: Region, x: float) -> float:
    return float(region.view2d.region_to_view(x, 0)[0])


def _is_planted(keys: Array, frame: float) -> bool:
    key_before = max(int(np.searchsorted(keys[:, 0], frame)) - 1, 0)
    return bool(keys[key_before, 1] > _PLANTED_ABOVE)


def _planted_spans(keys: Array, in_view: tuple[float, float]) -> list[tuple[float, float]]:
    edges = np.clip([*keys[:, 0], _last_frame()], *in_view)
    planted = keys[:, 1] > _PLANTED_ABOVE
    spans = zip(edges[:-1], edges[1:], planted, strict=True)
    return [(start, end) for start, end, down in spans if down and end > start]


def _last_frame() -> float:
    rig: Any = characters.rig_of(current.view_layer().objects.active)
    return float(rig.animation_data.action.frame_range[1])


def _draw_spans(region: Region, row: int, spans: Sequence[tuple[float, float]], colour: Sequence[float]) -> None:
    import gpu
    from gpu_extras.batch import batch_for_shader

    bottom = _row_bottom(region, row)
    top = bottom + _row_height(region) - 1
    corners = []
    for span in spans:
        left, right = (region.view2d.view_to_region(frame, 0, clip=False)[0] for frame in span)
        corners += [(left, bottom), (right, bottom), (right, top)]
        corners += [(left, bottom), (right, top), (left, top)]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)


def _draw_labels(region: Region) -> None:
    import blf

    font = 0  # Blender's own
    blf.size(font, _row_height(region) - _LABEL_MARGIN)
    blf.color(font, 1, 1, 1, 1)
    for row, (foot, point) in enumerate(_ROWS):
        blf.position(font, _LABEL_MARGIN, _row_bottom(region, row) + _LABEL_BASELINE, 0)
        blf.draw(font, f"{foot[0].upper()} {point}")


def draw_bars() -> None:
    marks = marks_of_active()
    if marks is None:
        return
    import gpu

    region = cast(Region, bpy.context.region)
    in_view = (_frame_at(region, 0), _frame_at(region, region.width))
    gpu.state.blend_set("ALPHA")
    for row, keys in enumerate(marks):
        _draw_spans(region, row, [in_view], _BACKGROUND)
        _draw_spans(region, row, _planted_spans(keys, in_view), (*_ROW_COLOURS[row], _BAR_OPACITY))
        if _stroke and _stroke.row == row:
            colour = (*_ROW_COLOURS[row], 1) if _stroke.plants else _LIFTING_COLOUR
            _draw_spans(region, row, [_stroke.span], colour)
    gpu.state.blend_set("NONE")
    if _row_height(region) >= _MIN_LABELLED_HEIGHT:
        _draw_labels(region)


def _has_marks(rig: Object) -> None:
    if contact_marks.steps(characters.require_editable(rig)) is None:
        raise MotionError("This action has no contact marks yet. Click Show Contacts in the Motion Style tab.")


class MOTION_STYLE_OT_paint_contacts(Base):
    """Drag along a contact bar: from a gap to plant the foot, from a bar to lift it. Right-click or Esc ends"""

    bl_idname = "motion_style.paint_contacts"
    bl_label = "Paint Contacts"
    bl_options = {"INTERNAL"}
    requires = _has_marks

    def invoke(self, context: Context, event: Event) -> set[Any]:
        current.window_manager().modal_handler_add(self)
        self._prompt(context, "Drag on a contact bar to plant or lift. Right-click or Esc to finish")
        return {"RUNNING_MODAL"}

    def _prompt(self, context: Any, text: str | None) -> None:
        context.workspace.status_text_set(text)
        if text:
            context.window.cursor_modal_set("PAINT_BRUSH")
        else:
            context.window.cursor_modal_restore()

    def modal(self, context: Context, event: Event) -> set[Any]:
        global _stroke
        marks = marks_of_active()
        if event.type in ("RIGHTMOUSE", "ESC", "RET") or marks is None or context.area is None:
            self.cancel(context)
            return {"FINISHED"}
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        x = event.mouse_x - region.x
        frame = _frame_at(region, x)
        row = _row_at(region, event.mouse_y - region.y)
        on_a_row = 0 <= row < len(_ROWS) and 0 <= x < region.width
        if _stroke:
            _stroke.dragged_to = frame
            if event.type == "LEFTMOUSE" and event.value == "RELEASE":
                finished = _stroke
                _stroke = None
                self._apply(finished)
        elif event.type == "LEFTMOUSE" and event.value == "PRESS" and on_a_row:
            _stroke = _Stroke(row, plants=not _is_planted(marks[row], frame), pressed_at=frame, dragged_to=frame)
        else:
            return {"PASS_THROUGH"}
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def _apply(self, stroke: _Stroke) -> None:
        rig = characters.require_rig()
        foot, point = _ROWS[stroke.row]
        first = first_key_frame(rig)
        fps = reading.fps_of(rig)
        start, end = (round(max(frame - first, 0) / fps, _TIME_DECIMALS) for frame in stroke.span)
        state = "planted" if stroke.plants else "lifted"
        try:
            api.apply("mark_contacts", rig, state=state, foot=foot, point=point, start=start, end=end)
            bpy.ops.ed.undo_push(message=self.bl_label)
        except MotionError as error:
            self.report({"WARNING"}, str(error))

    def cancel(self, context: Context) -> None:
        global _stroke
        _stroke = None
        self._prompt(context, None)
        current.redraw()


CLASSES = (MOTION_STYLE_OT_paint_contacts,)
