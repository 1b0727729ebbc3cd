"""Contacts as bars in the Timeline and Dope Sheet, and painting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import bpy
import numpy as np
from bpy.props import EnumProperty
from bpy.types import Context, Event, Object, Region

from .. import api
from ..bridge.convert import reading
from ..bridge.data import current
from ..bridge.data.tracks import track_of
from ..bridge.rig import characters, contact_marks
from ..bridge.rig.contact_marks import FOOT_POINTS, PLANTED_ABOVE
from ..core.contact.hands.uses import USES
from ..core.contact.touches import PARTS
from ..core.errors import MotionError
from ..core.maths.vectors import Array
from .base import Base

_ROWS = (*FOOT_POINTS, *PARTS, *USES)  # from the top
# Warm on the left and cool on the right.
_ROW_COLOURS = {
    "left_heel": (0.85, 0.25, 0.2),
    "left_toe": (1.0, 0.55, 0.4),
    "right_heel": (0.2, 0.45, 0.95),
    "right_toe": (0.45, 0.75, 1.0),
}
_SIDE_COLOURS = {"left": (0.85, 0.55, 0.1), "right": (0.1, 0.65, 0.65)}
_TRUNK_COLOUR = (0.6, 0.45, 0.85)
_NO_CONTACT = np.zeros((1, 2))  # as keys
_BAR_OPACITY = 0.9
_BACKGROUND = (0, 0, 0, 0.35)
_LIFTING_COLOUR = (0.1, 0.1, 0.1, 1)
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
    part: str
    plants: bool  # or lifts
    pressed_at: float  # frames
    dragged_to: float

    @property
    def span(self) -> tuple[float, float]:
        return min(self.pressed_at, self.dragged_to), max(self.pressed_at, self.dragged_to)


_stroke: _Stroke | None = None  # the one being painted
_kept_rows: set[str] = set()  # those that show while painting, even if they are empty


def marks_of_active() -> dict[str, Array]:
    """Each marked part's keys, (keys, frame and value)."""
    rig = characters.rig_of(current.view_layer().objects.active)
    return contact_marks.steps(track_of(rig.animation_data)) if rig else {}


def shown_rows() -> dict[str, Array]:
    """The keys of each row, from the top: the feet, and every other part that has a contact or is being painted."""
    marks = marks_of_active()
    if not marks:
        return {}
    wanted = {part for part, keys in marks.items() if part in FOOT_POINTS or (keys[:, 1] > PLANTED_ABOVE).any()}
    return {part: marks.get(part, _NO_CONTACT) for part in _ROWS if part in wanted | _kept_rows}


def _colour(part: str) -> tuple[float, float, float]:
    return _ROW_COLOURS.get(part) or _SIDE_COLOURS.get(part.partition("_")[0], _TRUNK_COLOUR)


def _title(part: str) -> str:
    return part.replace("_", " ").title()


def _label(part: str) -> str:
    side, _, name = part.partition("_")
    return f"{side[0].upper()} {name.replace('_', ' ')}" if name else _title(part)


@dataclass(frozen=True)
class _Bars:
    """Where the rows lie in a region, in pixels. They stand on its scroll bar."""

    region: Region
    parts: list[str]  # from the top

    @property
    def row_height(self) -> float:
        scale = current.preferences().system.ui_scale
        room = self.region.height - _SCROLL_BAR_HEIGHT * scale
        below_ruler = (room - _RULER_HEIGHT * scale) / len(self.parts)
        wanted = np.clip(below_ruler, _MIN_ROW_HEIGHT * scale, _MAX_ROW_HEIGHT * scale)
        # In a low Timeline the rows cover the ruler, and get thinner still before any is cut off.
        return float(min(wanted, room / len(self.parts)))

    def bottom(self, part: str) -> float:
        scroll_bar = _SCROLL_BAR_HEIGHT * current.preferences().system.ui_scale
        return float(scroll_bar + self.parts[::-1].index(part) * self.row_height)

    def part_at(self, x: float, y: float) -> str | None:
        if not 0 <= x < self.region.width:
            return None
        return next((part for part in self.parts if 0 <= y - self.bottom(part) < self.row_height), None)


def _frame_at(region: Region, x: float) -> float:
    return float(region.view2d.region_to_view(x, 0)[0])


def _is_planted(keys: Array, frame: float) -> bool:
    key_before = max(int(np.searchsorted(keys[:, 0], frame)) - 1, 0)
    return bool(keys[key_before, 1] > PLANTED_ABOVE)


def _planted_spans(keys: Array, in_view: tuple[float, float]) -> list[tuple[float, float]]:
    edges = np.clip([*keys[:, 0], _last_frame()], *in_view)
    planted = keys[:, 1] > PLANTED_ABOVE
    spans = zip(edges[:-1], edges[1:], planted, strict=True)
    return [(start, end) for start, end, down in spans if down and end > start]


def _last_frame() -> float:
    rig: Any = characters.rig_of(current.view_layer().objects.active)
    return float(rig.animation_data.action.frame_range[1])


def _draw_spans(bars: _Bars, part: str, spans: Sequence[tuple[float, float]], colour: Sequence[float]) -> None:
    import gpu
    from gpu_extras.batch import batch_for_shader

    bottom = bars.bottom(part)
    top = bottom + max(bars.row_height - 1, 1)
    corners = []
    for span in spans:
        left, right = (bars.region.view2d.view_to_region(frame, 0, clip=False)[0] for frame in span)
        corners += [(left, bottom), (right, bottom), (right, top)]
        corners += [(left, bottom), (right, top), (left, top)]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)


def _draw_labels(bars: _Bars) -> None:
    import blf

    font = 0  # Blender's own
    blf.size(font, bars.row_height - _LABEL_MARGIN)
    blf.color(font, 1, 1, 1, 1)
    for part in bars.parts:
        blf.position(font, _LABEL_MARGIN, bars.bottom(part) + _LABEL_BASELINE, 0)
        blf.draw(font, _label(part))


def draw_bars() -> None:
    rows = shown_rows()
    if not rows:
        return
    import gpu

    region = cast(Region, bpy.context.region)
    bars = _Bars(region, list(rows))
    in_view = (_frame_at(region, 0), _frame_at(region, region.width))
    gpu.state.blend_set("ALPHA")
    for part, keys in rows.items():
        _draw_spans(bars, part, [in_view], _BACKGROUND)
        _draw_spans(bars, part, _planted_spans(keys, in_view), (*_colour(part), _BAR_OPACITY))
        if _stroke and _stroke.part == part:
            _draw_spans(bars, part, [_stroke.span], (*_colour(part), 1) if _stroke.plants else _LIFTING_COLOUR)
    gpu.state.blend_set("NONE")
    if bars.row_height >= _MIN_LABELLED_HEIGHT:
        _draw_labels(bars)


def _has_marks(rig: Object) -> None:
    if not contact_marks.steps(characters.require_editable(rig)):
        raise MotionError("This action has no contact marks yet. Add the step Mark Contacts in the Motion Style tab.")


def _settings_for(part: str) -> dict[str, Any]:
    """Those that make Mark Contacts choose this row."""
    if part not in FOOT_POINTS:
        return {"part": part}
    foot, point = part.split("_")
    return {"foot": foot, "point": point}


class MOTION_STYLE_OT_paint_contacts(Base):
    """Drag along a contact bar: from a gap to plant that part, from a bar to lift it. Right-click or Esc ends"""

    bl_idname = "motion_style.paint_contacts"
    bl_label = "Paint Contacts"
    bl_options = {"INTERNAL"}
    requires = _has_marks

    part: EnumProperty(
        name="Part",
        description="A part to give a row, even if it has no contact yet",
        items=[(part.upper(), _title(part), "") for part in _ROWS],
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        # A row must not vanish from under the brush when its last contact is lifted.
        _kept_rows.update(shown_rows(), [self.part.lower()])
        current.window_manager().modal_handler_add(self)
        window: Any = context.window
        window.cursor_modal_set("PAINT_BRUSH")
        self._prompt(context, None)
        current.redraw()
        return {"RUNNING_MODAL"}

    def _prompt(self, context: Any, part: str | None) -> None:
        """It names the row under the brush, because thin rows have no labels."""
        where = f"{_title(part)}: drag" if part else "Drag on a contact bar"
        context.workspace.status_text_set(f"{where} to plant or lift. Right-click or Esc to finish")

    def modal(self, context: Context, event: Event) -> set[Any]:
        global _stroke
        rows = shown_rows()
        if event.type in ("RIGHTMOUSE", "ESC", "RET") or not rows or context.area is None:
            self.cancel(context)
            return {"FINISHED"}
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        x = event.mouse_x - region.x
        frame = _frame_at(region, x)
        part = _Bars(region, list(rows)).part_at(x, event.mouse_y - region.y)
        if _stroke:
            _stroke.dragged_to = frame
            if event.type == "LEFTMOUSE" and event.value == "RELEASE":
                finished = _stroke
                _stroke = None
                self._apply(finished)
        elif event.type == "LEFTMOUSE" and event.value == "PRESS" and part:
            _stroke = _Stroke(part, plants=not _is_planted(rows[part], frame), pressed_at=frame, dragged_to=frame)
        else:
            if event.type == "MOUSEMOVE":
                self._prompt(context, part)
            return {"PASS_THROUGH"}
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def _apply(self, stroke: _Stroke) -> None:
        rig = characters.require_rig()
        first = (characters.require_track(rig).key_range() or (0,))[0]
        fps = reading.fps_of(rig)
        start, end = (round(max(frame - first, 0) / fps, _TIME_DECIMALS) for frame in stroke.span)
        state = "planted" if stroke.plants else "lifted"
        try:
            api.apply("mark_contacts", rig, state=state, start=start, end=end, **_settings_for(stroke.part))
            bpy.ops.ed.undo_push(message=self.bl_label)
        except MotionError as error:
            self.report({"WARNING"}, str(error))

    def cancel(self, context: Any) -> None:
        global _stroke
        _stroke = None
        _kept_rows.clear()
        context.workspace.status_text_set(None)
        context.window.cursor_modal_restore()
        current.redraw()


CLASSES = (MOTION_STYLE_OT_paint_contacts,)
