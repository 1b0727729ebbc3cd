"""Applying and saving presets, and keeping their library."""

import time
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event

from .. import api
from ..bridge.data import current
from ..bridge.rig import characters
from ..core.errors import MotionError
from ..core.recipes import presets
from . import references
from .base import HIDDEN, Base, typed
from .properties import output_choice
from .steps import has_history


@lru_cache(maxsize=1)
def _read(stamp: Any) -> tuple[list[presets.Preset], list[str]]:
    return presets.library()


@lru_cache(maxsize=1)
def _stamp(second: int) -> Any:
    return presets.stamp()


def listed() -> tuple[list[presets.Preset], list[str]]:
    """The library, for drawing: the folder is looked at once a second at most."""
    return _read(_stamp(int(time.monotonic())))


def search(operator: Any, context: Context, text: str) -> list[str]:
    return [preset.name for preset in listed()[0]]


def _changed(note: str) -> list[str]:
    _stamp.cache_clear()
    return [note]


class MOTION_STYLE_OT_apply_preset(Base):
    """Apply a preset's steps to the active action"""

    bl_idname = "motion_style.apply_preset"
    bl_label = "Apply Preset"
    requires = characters.require_editable

    name: StringProperty(name="Preset", description="The preset to apply", search=search, search_options={"SORT"})
    amount: FloatProperty(
        name="Amount", description="How much of the preset", default=1, soft_min=0, soft_max=2, options={"SKIP_SAVE"}
    )

    output: output_choice()

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return next(
            (p.description for p in listed()[0] if p.name == properties.name and p.description), cls.__doc__ or ""
        )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return self.execute(context) if self.name else set(current.window_manager().invoke_props_dialog(self))

    def run(self, context: Context) -> Iterable[str]:
        return api.apply_preset(self.name, amount=typed(self.amount), output=self.output).notes


class _Saves(Base):
    bl_options = set()
    requires = characters.require_track

    name: StringProperty(name="Name", description="The new preset's name", options={"SKIP_SAVE"})
    replace: BoolProperty(name="Replace", description="Replace your preset of that name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return set(current.window_manager().invoke_props_dialog(self, confirm_text="Save"))

    def saved(self, path: Path) -> list[str]:
        return _changed(f"Saved the preset '{path.stem}'.")


class MOTION_STYLE_OT_save_preset(_Saves):
    """Save the steps applied to the active action as a preset"""

    bl_idname = "motion_style.save_preset"
    bl_label = "Save as Preset"
    requires = has_history  # type: ignore[assignment]

    def run(self, context: Context) -> Iterable[str]:
        return self.saved(api.save_preset(self.name, replace=self.replace))


class MOTION_STYLE_OT_save_profile(_Saves):
    """Save how this action gestures, as a preset that makes other clips gesture like it"""

    bl_idname = "motion_style.save_profile"
    bl_label = "Save Gesture Profile"

    def run(self, context: Context) -> Iterable[str]:
        return self.saved(api.save_profile(self.name, replace=self.replace))


class MOTION_STYLE_OT_save_style(_Saves):
    """Save how the selected reference clip differs from the neutral one, or from this action, as a preset"""

    bl_idname = "motion_style.save_style"
    bl_label = "Save Style"

    neutral: StringProperty(description="The action done plainly", options=HIDDEN)
    styled: StringProperty(description="The action done in the style", options=HIDDEN)

    def run(self, context: Context) -> Iterable[str]:
        clips = {"neutral": self.neutral, "styled": self.styled} if self.styled else references.from_list()
        if not clips:
            raise MotionError("Save Style needs a styled clip. Add one to the Reference Clips.")
        return self.saved(
            api.save_style(
                self.name, clips["neutral"] or characters.require_rig().name, clips["styled"], replace=self.replace
            )
        )


class _Keeps(Base):
    bl_options = {"INTERNAL"}

    name: StringProperty(description="The preset", options=HIDDEN)


class MOTION_STYLE_OT_rename_preset(_Keeps):
    """Give this preset another name"""

    bl_idname = "motion_style.rename_preset"
    bl_label = "Rename Preset"

    new_name: StringProperty(name="Name", description="The new name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.new_name = self.name
        return set(current.window_manager().invoke_props_dialog(self, confirm_text="Rename"))

    def run(self, context: Context) -> Iterable[str]:
        return _changed(f"Renamed it to '{presets.rename(self.name, self.new_name).stem}'.")


class MOTION_STYLE_OT_delete_preset(_Keeps):
    """Delete this preset's file"""

    bl_idname = "motion_style.delete_preset"
    bl_label = "Delete Preset"

    def invoke(self, context: Context, event: Event) -> set[Any]:
        message = f"'{self.name}' will be gone for good."
        return set(current.window_manager().invoke_confirm(self, event, message=message, confirm_text="Delete"))

    def run(self, context: Context) -> Iterable[str]:
        presets.delete(self.name)
        return _changed(f"Deleted '{self.name}'.")


class _Moves(_Keeps):
    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    filter_glob: StringProperty(default="*.json", options=HIDDEN)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.filepath = f"{self.name}.json" if self.name else ""
        return self.choose_file()


class MOTION_STYLE_OT_import_preset(_Moves):
    """Add a preset or recipe file to your library"""

    bl_idname = "motion_style.import_preset"
    bl_label = "Import Preset"

    def run(self, context: Context) -> Iterable[str]:
        return _changed(f"Added '{presets.import_file(Path(bpy.path.abspath(self.filepath))).stem}'.")


class MOTION_STYLE_OT_export_preset(_Moves):
    """Write this preset to a file, to share it"""

    bl_idname = "motion_style.export_preset"
    bl_label = "Export Preset"

    check_existing: BoolProperty(default=True, options=HIDDEN)

    def run(self, context: Context) -> Iterable[str]:
        return [f"Wrote {presets.export_file(self.name, Path(bpy.path.abspath(self.filepath))).name}."]


CLASSES = (
    MOTION_STYLE_OT_apply_preset,
    *_Saves.__subclasses__(),
    MOTION_STYLE_OT_rename_preset,
    MOTION_STYLE_OT_delete_preset,
    *_Moves.__subclasses__(),
)
