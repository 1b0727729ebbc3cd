"""A change of a step's control: a preview while the mouse is down, and then the exact result as one undo step."""

from contextlib import ExitStack
from functools import partial
from typing import Any

import bpy
from bpy.types import Context, Event, Window

from .. import api
from ..bridge.data import current, scene_range
from ..bridge.data.background import StillComputing
from ..bridge.rig import characters
from ..core.errors import MotionError
from . import status
from .base import Told
from .interruptible import Interruptible

_TICK = 0.01  # seconds
_MODIFIERS = ("LEFT_SHIFT", "RIGHT_SHIFT", "LEFT_CTRL", "RIGHT_CTRL", "LEFT_ALT", "RIGHT_ALT", "OSKEY")

# The settings that have been asked for, by their step's index and whether they are its preset's.
wanted: dict[tuple[int, bool], dict[str, Any]] = {}


def ask(index: int, of_preset: bool, values: dict[str, Any]) -> None:
    if bpy.app.background:
        api.adjust(index, in_preset=not of_preset, fit_range=scene_range.follows(), **values)
        return
    is_new = not wanted
    wanted.setdefault((index, of_preset), {}).update(values)
    if is_new:
        # Starting a modal operator closes the active button, which must not happen while that is still calling here.
        bpy.app.timers.register(partial(_follow, bpy.context.window), persistent=True)


def _follow(window: Window | None) -> None:
    windows = list(current.window_manager().windows)
    operators: Any = bpy.ops
    with bpy.context.temp_override(window=window if window in windows else windows[0]):
        operators.motion_style.drag("INVOKE_DEFAULT", True)


class MOTION_STYLE_OT_drag(Interruptible):
    """Follow a step's slider"""

    bl_idname = "motion_style.drag"
    bl_label = "Change Step"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        # The event is the last press or release. This handler is the newest, so it sees the next before the slider.
        self._is_held = event.value == "PRESS" and event.type in ("LEFTMOUSE", *_MODIFIERS)
        self._session = ExitStack()
        self._drag: Any = None
        self._shown = ""
        self._timer: Any = current.window_manager().event_timer_add(_TICK, window=context.window)
        current.window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        if self._job:
            return super().modal(context, event)
        if event.type == "TIMER" and not self._is_held:
            current.window_manager().event_timer_remove(self._timer)
            self._timer = None
            outcome = self.begin_job(context) if wanted else {"CANCELLED"}
            return {"CANCELLED"} if self._drag and self._drag.is_as_before else outcome  # Esc leaves nothing to undo
        if event.type == "TIMER":
            self._show()
        elif event.type not in _MODIFIERS and (event.value != "NOTHING" or event.type == "WINDOW_DEACTIVATE"):
            if not self._is_held:  # nothing else may change the scene until the result is there
                return {"RUNNING_MODAL"}
            self._is_held = event.value == "CLICK_DRAG"
        return {"PASS_THROUGH"}

    def _show(self) -> None:
        if repr(wanted) == self._shown:
            return
        self._shown = repr(wanted)
        try:
            self._open()
            for (index, of_preset), values in wanted.items():
                self._drag.adjust(index, in_preset=not of_preset, **values)
        except MotionError as error:
            status.refuse(str(error))

    def _open(self) -> None:
        if self._drag is None:
            self._drag = self._session.enter_context(api.dragging(fit_range=scene_range.follows()))

    def run(self, context: Context) -> Told:
        try:
            with self._session:
                self._open()
                for (index, of_preset), values in wanted.items():
                    self._drag.adjust(index, in_preset=not of_preset, show=False, **values)
        except StillComputing:  # the previews are taken back, and the next attempt starts afresh
            self._drag = None
            raise
        status.keep_components(characters.require_rig(), self._drag.note_data)
        return status.news(self._drag.note_data)

    def execute(self, context: Context) -> set[Any]:
        return super().execute(context) if wanted else {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        super().cancel(context)
        if self._timer:
            current.window_manager().event_timer_remove(self._timer)
        wanted.clear()
        self._session.close()
        current.redraw()


CLASSES = (MOTION_STYLE_OT_drag,)
