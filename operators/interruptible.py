"""Clicks that may take long. After two seconds they show their progress, and Esc cancels them with nothing changed."""

import math
import time
from typing import Any

import bpy
from bpy.types import Context, Event

from ..bridge.data import background, current
from . import status
from .base import Base

PATIENCE = 1.8  # seconds
_TICK = 0.1  # seconds
_USUAL_STEP = 6.0  # seconds. How far a step has come is not known, so the bar only nears its end
_HARMLESS = ("MIDDLEMOUSE", "MOUSEMOVE", "TRACKPADPAN", "TRACKPADZOOM")


class Interruptible(Base):
    """`invoke` sets `_clicked`. From a script or the redo panel, it runs to its end."""

    _clicked = False
    _job: background.Job | None = None

    def execute(self, context: Context) -> set[Any]:
        is_click, self._clicked = self._clicked, False
        if bpy.app.background or not is_click:
            return super().execute(context)
        outcome = self.begin_job(context)
        if self._job:
            current.window_manager().modal_handler_add(self)
        return outcome

    def begin_job(self, context: Context) -> set[Any]:
        self._job = background.Job(PATIENCE)
        self._ticks = current.window_manager().event_timer_add(_TICK, window=context.window)
        self._started = time.monotonic()
        return self._attempt(context, self._job)

    def _attempt(self, context: Context, job: background.Job) -> set[Any]:
        is_over = True
        try:
            with job.attempt():
                return super().execute(context)
        except background.StillComputing:
            is_over = False
            return {"RUNNING_MODAL"}
        finally:
            if is_over:
                self.cancel(context)

    def modal(self, context: Context, event: Event) -> set[Any]:
        assert self._job
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled. Nothing has changed.")
            return {"CANCELLED"}
        if event.type == "TIMER" and not self._job.is_computing:
            return self._attempt(context, self._job)
        if event.type == "TIMER":
            watch, seconds = self._job.progress, time.monotonic() - self._started
            within_step = 1 - math.exp(-seconds / _USUAL_STEP)
            status.show_progress(
                f"{watch.label or self.bl_label}, {seconds:.0f} s", (watch.done + within_step) / watch.total
            )
        # Any other click or key might change the scene that the computation has read.
        return {"PASS_THROUGH"} if event.type.startswith(("TIMER", *_HARMLESS)) else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._job:
            self._job.close()
            self._job = None
            current.window_manager().event_timer_remove(self._ticks)
            status.hide_progress()
