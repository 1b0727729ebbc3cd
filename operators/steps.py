"""Rearranging the applied steps, and taking them back."""

from typing import Any

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event, Object

from .. import api
from ..bridge.data import scene_range
from ..bridge.history import stepped
from ..bridge.rig import characters
from ..core.errors import MotionError
from . import status
from .base import HIDDEN, Base, Told, fit_range_option
from .interruptible import Interruptible


def has_history(rig: Object) -> None:
    if not stepped.can_restore(rig):
        raise MotionError("No step has been applied to this character's action yet.")


class _ChangesSteps(Interruptible):
    requires = has_history

    fit_range: fit_range_option(HIDDEN)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.fit_range, self._clicked = scene_range.follows(), True
        return self.execute(context)


class MOTION_STYLE_OT_restore(_ChangesSteps):
    """Bring back the action's original keys and the character's size"""

    bl_idname = "motion_style.restore"
    bl_label = "Restore"

    all_actions: BoolProperty(
        name="All Actions", description="Restore every action of the character", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> Told:
        return api.restore(all_actions=self.all_actions, fit_range=self.fit_range).note_data


class _OnOneStep(_ChangesSteps):
    bl_options = {"UNDO"}

    index: IntProperty(name="Step", description="Which step, counted from 0", options={"SKIP_SAVE"})


class MOTION_STYLE_OT_remove_step(_OnOneStep):
    """Remove this step, and replay the others from the original"""

    bl_idname = "motion_style.remove_step"
    bl_label = "Remove Step"

    def run(self, context: Context) -> Told:
        return api.remove_step(self.index, fit_range=self.fit_range).note_data


class MOTION_STYLE_OT_mute_step(_OnOneStep):
    """Leave this step out for now, or take it in again"""

    bl_idname = "motion_style.mute_step"
    bl_label = "Mute Step"

    mute: BoolProperty(name="Mute", description="Leave the step out", default=True, options={"SKIP_SAVE"})

    def run(self, context: Context) -> Told:
        return api.adjust(self.index, fit_range=self.fit_range, muted=self.mute).note_data


class MOTION_STYLE_OT_move_step(_OnOneStep):
    """Move this step to another place in the stack"""

    bl_idname = "motion_style.move_step"
    bl_label = "Move Step"

    to: IntProperty(name="To", description="The step whose place it takes, counted from 0", options={"SKIP_SAVE"})

    def run(self, context: Context) -> Told:
        return api.move_step(self.index, self.to, fit_range=self.fit_range).note_data


class MOTION_STYLE_OT_duplicate_step(_OnOneStep):
    """Add a copy of this step below it"""

    bl_idname = "motion_style.duplicate_step"
    bl_label = "Duplicate Step"

    def run(self, context: Context) -> Told:
        return api.duplicate_step(self.index, fit_range=self.fit_range).note_data


class MOTION_STYLE_OT_update_steps(_ChangesSteps):
    """Apply the influence that has been keyed or set on the rig. In a window this happens by itself"""

    bl_idname = "motion_style.update_steps"
    bl_label = "Update Steps"

    def run(self, context: Context) -> Told:
        return api.update_steps(fit_range=self.fit_range).note_data


def _has_steps(rig: Object) -> None:
    if not stepped.steps_in_hand(rig):
        raise MotionError("No step has been applied to this character's action yet.")


class MOTION_STYLE_OT_refresh(_ChangesSteps):
    """Have the steps read their clips and objects as they are now, and make the keys again"""

    bl_idname = "motion_style.refresh"
    bl_label = "Refresh"
    bl_options = {"UNDO"}
    requires = _has_steps

    index: IntProperty(name="Step", description="Only this step's box, counted from 0", default=-1, options=HIDDEN)

    def run(self, context: Context) -> Told:
        result = api.refresh(index=self.index if self.index >= 0 else None, fit_range=self.fit_range)
        return status.news(result.note_data)


class MOTION_STYLE_OT_apply_steps(Base):
    """Make the result the new original, as applying a modifier does. The steps can then not be changed or restored"""

    bl_idname = "motion_style.apply_steps"
    bl_label = "Apply Steps"
    requires = has_history

    all_actions: BoolProperty(
        name="All Actions", description="Apply the steps of every action of the character", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> Told:
        return api.apply_steps(all_actions=self.all_actions).note_data


class MOTION_STYLE_OT_make_local(Base):
    """Give the character its own copy of a linked action, so that it can be edited"""

    bl_idname = "motion_style.make_local"
    bl_label = "Make Local Copy"
    requires = characters.require_track

    def run(self, context: Context) -> None:
        api.make_local()


CLASSES = (
    MOTION_STYLE_OT_restore,
    MOTION_STYLE_OT_remove_step,
    MOTION_STYLE_OT_mute_step,
    MOTION_STYLE_OT_move_step,
    MOTION_STYLE_OT_duplicate_step,
    MOTION_STYLE_OT_update_steps,
    MOTION_STYLE_OT_refresh,
    MOTION_STYLE_OT_apply_steps,
    MOTION_STYLE_OT_make_local,
)
