"""Taking steps back."""

from collections.abc import Iterable
from typing import Any

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event, Object

from .. import api
from ..bridge.data import current
from ..bridge.history import changes, stepped
from ..bridge.rig import characters
from ..core.errors import MotionError
from .base import HIDDEN, Base

_HAND_EDITS = "Keys were edited by hand. Replaying the steps leaves those edits out; a copy of them is kept."


def has_history(rig: Object) -> None:
    if not stepped.can_restore(rig):
        raise MotionError("No step has been applied to this character's action yet.")


class MOTION_STYLE_OT_restore(Base):
    """Bring back the action's original keys and the character's size"""

    bl_idname = "motion_style.restore"
    bl_label = "Restore"
    requires = has_history

    all_actions: BoolProperty(
        name="All Actions", description="Restore every action of the character", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> Iterable[str]:
        return api.restore(all_actions=self.all_actions).notes


class _Replays(Base):
    bl_options = {"UNDO"}
    requires = has_history

    index: IntProperty(name="Step", description="Which step, counted from 0", options={"SKIP_SAVE"})
    discard_edits: BoolProperty(description="Replay even if keys were edited by hand", options=HIDDEN)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        rig = characters.require_rig()
        if not changes.edited_by_hand(rig, characters.require_track(rig)):
            return self.execute(context)
        self.discard_edits = True
        return set(current.window_manager().invoke_confirm(self, event, message=_HAND_EDITS, confirm_text="Replay"))


class MOTION_STYLE_OT_remove_step(_Replays):
    """Remove this step, and replay the others from the original"""

    bl_idname = "motion_style.remove_step"
    bl_label = "Remove Step"

    def run(self, context: Context) -> Iterable[str]:
        return api.remove_step(self.index, discard_edits=self.discard_edits).notes


class MOTION_STYLE_OT_mute_step(_Replays):
    """Leave this step out for now, or take it in again"""

    bl_idname = "motion_style.mute_step"
    bl_label = "Mute Step"

    mute: BoolProperty(name="Mute", description="Leave the step out", default=True, options={"SKIP_SAVE"})

    def run(self, context: Context) -> Iterable[str]:
        return api.change_step(self.index, discard_edits=self.discard_edits, muted=self.mute).notes


class MOTION_STYLE_OT_make_local(Base):
    """Give the character its own copy of a linked action, so that it can be edited"""

    bl_idname = "motion_style.make_local"
    bl_label = "Make Local Copy"
    requires = characters.require_track

    def run(self, context: Context) -> None:
        api.make_local()


CLASSES = (MOTION_STYLE_OT_restore, MOTION_STYLE_OT_remove_step, MOTION_STYLE_OT_mute_step, MOTION_STYLE_OT_make_local)
