"""Applying and saving presets."""

from collections.abc import Iterable
from typing import Any

from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event

from .. import api
from ..bridge import characters, current
from .base import Base, typed


class MOTION_STYLE_OT_apply_preset(Base):
    """Apply a preset's steps to the active action"""

    bl_idname = "motion_style.apply_preset"
    bl_label = "Apply Preset"
    requires = characters.require_editable

    name: StringProperty(name="Preset", description="The preset's name")
    amount: FloatProperty(
        name="Amount", description="How much of the preset", default=1, soft_min=0, soft_max=2, options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> Iterable[str]:
        return api.apply_preset(self.name, amount=typed(self.amount)).notes


class SavesPreset(Base):
    bl_options = set()
    requires = characters.require_track

    name: StringProperty(name="Name", description="The new preset's name", options={"SKIP_SAVE"})
    replace: BoolProperty(name="Replace", description="Replace your preset of that name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return set(current.window_manager().invoke_props_dialog(self, confirm_text="Save"))


class MOTION_STYLE_OT_save_profile(SavesPreset):
    """Save how this action gestures, as a preset that makes other clips gesture like it"""

    bl_idname = "motion_style.save_profile"
    bl_label = "Save Gesture Profile"

    def run(self, context: Context) -> Iterable[str]:
        return [f"Saved the preset '{api.save_profile(self.name, replace=self.replace).stem}'."]


CLASSES = (MOTION_STYLE_OT_apply_preset, MOTION_STYLE_OT_save_profile)
