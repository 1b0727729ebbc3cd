"""Long jobs, done a piece at a time so that progress shows and Esc can stop them between pieces."""

import time
from collections.abc import Generator, Iterable
from typing import Any, TypeAlias

import bpy
from bpy.types import Context, Event

from ...bridge.data import current
from ...core.errors import MotionError
from .. import status
from ..base import Base

Pieces: TypeAlias = Generator[tuple[int, int], None, None]  # how many are done, of how many
_SCRIPT_PAUSE = 0.005  # seconds between pieces, so that waiting for other processes takes no core
_TIMER_STEP = 0.03  # seconds between pieces in a window


class Stepwise(Base):
    """In a window it runs on a timer; from a script it runs to its end."""

    notes: Any

    def pieces(self) -> Pieces:
        raise NotImplementedError

    def run(self, context: Context) -> Iterable[str]:
        self.notes = []
        for _ in self.pieces():
            time.sleep(_SCRIPT_PAUSE)
        return list(self.notes)

    def execute(self, context: Context) -> set[Any]:
        if bpy.app.background or not getattr(self, "_clicked", False):
            return super().execute(context)
        self.notes = []
        self._pieces = self.pieces()
        self._done = 0
        self._timer = current.window_manager().event_timer_add(_TIMER_STEP, window=context.window)
        current.window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if hasattr(self, "_pieces"):
            self._pieces.close()
            current.window_manager().event_timer_remove(self._timer)
            status.hide_progress()

    def modal(self, context: Context, event: Event) -> set[Any]:
        try:
            if event.type == "TIMER":
                self._done, total = next(self._pieces)
                status.show_progress(f"{self._done} of {total}", self._done / max(total, 1))
            if event.type.startswith("TIMER"):
                return {"PASS_THROUGH"}
            if event.type != "ESC":  # clicks and keys would change the scene under the job
                return {"RUNNING_MODAL"}
            self.notes.append(f"Stopped after {self._done}. Those are whole, and the rest untouched.")
        except StopIteration:
            pass
        except BaseException as error:
            self.cancel(context)
            if not isinstance(error, MotionError):
                raise
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.cancel(context)
        return self.finish(self.notes)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._clicked = True
        return self.choose_file()
