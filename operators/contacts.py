"""Foot contacts as bars in the Timeline and Dope Sheet, and painting them."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Event, Object

from .. import api
from ..bridge.convert import reading
from ..bridge.data import current
from ..bridge.data.tracks import track_of
from ..bridge.rig import characters, contact_marks
from ..core.errors import MotionError
from .base import Base

_ROWS = [(foot, point) for foot in ("left", "right") for point in ("heel", "toe")]
_COLOURS = [(0.85, 0.25, 0.2), (1.0, 0.55, 0.4), (0.2, 0.45, 0.95), (0.45, 0.75, 1.0)]
_stroke: dict[str, Any] = {}  # the one being painted


def marks_of_active() -> list[Any] | None:
    rig = characters.rig_of(current.view_layer().objects.active)
    return contact_marks.steps(track_of(rig.animation_data)) if rig else None


def _row_height(region: Any) -> float:
    scale = current.preferences().system.ui_scale
    return float(np.clip((region.height - 36 * scale) / 4, 3 * scale, 16 * scale))


def _row_bottom(region: Any, row: int) -> float:
    return float(12 * current.preferences().system.ui_scale + (3 - row) * _row_height(region))  # above the scroll bar


def draw_bars() -> None:
    if (marks := marks_of_active()) is None:
        return
    import blf
    import gpu
    from gpu_extras.batch import batch_for_shader

    region: Any = bpy.context.region
    height, shader = _row_height(region), gpu.shader.from_builtin("UNIFORM_COLOR")

    def bars(row: int, spans: Any, colour: tuple[float, ...]) -> None:
        low, corners = _row_bottom(region, row), []
        for ends in spans:
            left, right = (region.view2d.view_to_region(frame, 0, clip=False)[0] for frame in ends)
            corners += [
                (left, low),
                (right, low),
                (right, low + height - 1),
                (left, low),
                (right, low + height - 1),
                (left, low + height - 1),
            ]
        shader.uniform_float("color", colour)
        batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)

    first, last = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
    gpu.state.blend_set("ALPHA")
    for row, keys in enumerate(marks):
        edges = np.clip([*keys[:, 0], _last_frame()], first, last)
        bars(row, [(first, last)], (0, 0, 0, 0.35))
        bars(
            row,
            [(a, b) for a, b, down in zip(edges, edges[1:], keys[:, 1] > 0.5, strict=False) if down and b > a],
            (*_COLOURS[row], 0.9),
        )
        if _stroke.get("row") == row:
            bars(row, [sorted(_stroke["frames"])], (*_COLOURS[row], 1) if _stroke["plants"] else (0.1, 0.1, 0.1, 1))
    gpu.state.blend_set("NONE")
    for row, (foot, point) in enumerate(_ROWS if height >= 9 else ()):
        blf.size(0, height - 4)
        blf.color(0, 1, 1, 1, 1)
        blf.position(0, 4, _row_bottom(region, row) + 3, 0)
        blf.draw(0, f"{foot[0].upper()} {point}")


def _last_frame() -> float:
    rig: Any = characters.rig_of(current.view_layer().objects.active)
    return float(rig.animation_data.action.frame_range[1])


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

    def modal(self, context: Any, event: Event) -> set[Any]:
        marks = marks_of_active()
        if event.type in ("RIGHTMOUSE", "ESC", "RET") or marks is None or context.area is None:
            self.cancel(context)
            return {"FINISHED"}
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        x, y = event.mouse_x - region.x, event.mouse_y - region.y
        frame, row = region.view2d.region_to_view(x, y)[0], 3 - int((y - _row_bottom(region, 3)) // _row_height(region))
        if _stroke:
            _stroke["frames"][1] = frame
            if event.type == "LEFTMOUSE" and event.value == "RELEASE":
                self._finish_stroke()
        elif event.type == "LEFTMOUSE" and event.value == "PRESS" and 0 <= row < 4 and 0 <= x < region.width:
            down = marks[row][max(np.searchsorted(marks[row][:, 0], frame) - 1, 0), 1] > 0.5
            _stroke.update(row=row, frames=[frame, frame], plants=not down)
        else:
            return {"PASS_THROUGH"}
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def _finish_stroke(self) -> None:
        rig, (foot, point) = characters.require_rig(), _ROWS[_stroke["row"]]
        first = (characters.require_track(rig).key_range() or (0, 0))[0]
        start, end = (round(max(frame - first, 0) / reading.fps_of(rig), 4) for frame in sorted(_stroke["frames"]))
        state = "planted" if _stroke["plants"] else "lifted"
        _stroke.clear()
        try:
            api.apply("mark_contacts", rig, state=state, foot=foot, point=point, start=start, end=end)
            bpy.ops.ed.undo_push(message=self.bl_label)
        except MotionError as error:
            self.report({"WARNING"}, str(error))

    def cancel(self, context: Context) -> None:
        _stroke.clear()
        self._prompt(context, None)
        current.redraw()


CLASSES = (MOTION_STYLE_OT_paint_contacts,)
