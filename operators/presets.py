"""Applying and saving presets, and keeping their library."""

import time
from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Operator

from .. import api
from ..bridge.data import current, scene_range
from ..bridge.rig import characters, nla
from ..core.errors import MotionError
from ..core.recipes import membership, presets
from . import dialogs, frames, properties, references, sliders
from .base import HIDDEN, Base, Told, fit_range_option, typed
from .interruptible import Interruptible
from .steps import has_history


@lru_cache(maxsize=1)
def _library_for(stamp: Hashable) -> tuple[list[presets.Preset], list[str]]:
    return presets.library()


@lru_cache(maxsize=1)
def _stamp_at(second: int) -> Hashable:
    return presets.stamp()


def listed() -> tuple[list[presets.Preset], list[str]]:
    """The library, for drawing: the folder is looked at once a second at most."""
    second = int(time.monotonic())
    return _library_for(_stamp_at(second))


def search(operator: Operator, context: Context, text: str) -> list[str]:
    found, _ = listed()
    return [preset.name for preset in found]


def _library_changed(note: str) -> list[str]:
    """Have the library looked at anew, and pass the note on."""
    _stamp_at.cache_clear()
    return [note]


class MOTION_STYLE_OT_apply_preset(Interruptible):
    """Apply a preset's steps to the active action"""

    bl_idname = "motion_style.apply_preset"
    bl_label = "Apply Preset"
    requires = nla.require_changeable
    settings = {name: setting for name, setting in membership.SETTINGS.items() if name not in ("name", "amount")}
    settings |= dialogs.KEYING

    name: StringProperty(name="Preset", description="The preset to apply", search=search, search_options={"SORT"})
    amount: FloatProperty(
        name="Amount", description="How much of the preset", default=1, soft_min=0, soft_max=2, options={"SKIP_SAVE"}
    )
    replace: BoolProperty(
        name="Replace Last of Its Kind",
        description="Have a mood take the place of the last mood, and a body that of the last body. Shift-click adds",
        options={"SKIP_SAVE"},
    )
    all_selected: BoolProperty(
        name="All Selected", description="Apply it to every selected character", options={"SKIP_SAVE"}
    )
    selected_bones: dialogs.selected_bones_option()
    output: properties.output_choice()
    fit_range: fit_range_option({"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, given: Any) -> str:
        found, _ = listed()
        for preset in found:
            if preset.name == given.name and preset.description:
                return f"{preset.description.rstrip('.')}.\nShift-click adds it, where a click would replace another"
        return cls.__doc__ or ""

    def invoke(self, context: Context, event: Event) -> set[Any]:
        clicked = {"replace": True, "all_selected": True, "fit_range": scene_range.follows()}
        for name, value in clicked.items():
            if not self.properties.is_property_set(name):
                setattr(self, name, value)
        self.replace &= not event.shift
        self._clicked = True
        sliders.fold_all()
        if self.name:
            return self.execute(context)
        frames.show(self, self.settings, frames.View.of_new_step(characters.require_rig()))
        return set(current.window_manager().invoke_props_dialog(self))

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        for name in ("name", "amount", "keep_timing", "behaviour", "seed", "world", "replace", "all_selected"):
            self.layout.prop(self, name)
        dialogs.draw_range(self, ["start", "end", "fade", "part", "bones"])
        dialogs.draw_section(self, "Output", ["output", *dialogs.KEYING, "fit_range"])

    def run(self, context: Context) -> Told:
        values = dialogs.values(self, frames.View.of_new_step(characters.require_rig()))
        # What is left as it is does not overrule a step that was saved with its own.
        options = {
            name: value
            for name, value in values.items()
            if self.settings[name].parse(value) != self.settings[name].default
        }
        options |= {"amount": typed(self.amount), "replace": self.replace, "fit_range": self.fit_range}
        rigs = dialogs.selected_rigs() if self.all_selected else []
        if len(rigs) < 2:
            return api.apply_preset(self.name, output=self.output, **options).note_data
        results = api.preset_each(self.name, rigs, output=self.output, **options)
        return dict.fromkeys(note for result in results for note in result.note_data)


MOTION_STYLE_OT_apply_preset.__annotations__ |= properties.declare_all(MOTION_STYLE_OT_apply_preset.settings)
MOTION_STYLE_OT_apply_preset.__annotations__ |= frames.declare_for_operator(MOTION_STYLE_OT_apply_preset.settings)


class _SavesPreset(Base):
    bl_options = set()
    requires = nla.require_motion

    name: StringProperty(name="Name", description="The new preset's name", options={"SKIP_SAVE"})
    replace: BoolProperty(name="Replace", description="Replace your preset of that name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return set(current.window_manager().invoke_props_dialog(self, confirm_text="Save"))

    def saved(self, path: Path) -> list[str]:
        return _library_changed(f"Saved the preset '{path.stem}'. {presets.find(path.stem).description}".strip())


class MOTION_STYLE_OT_save_preset(_SavesPreset):
    """Save the steps applied to the active action as a preset"""

    bl_idname = "motion_style.save_preset"
    bl_label = "Save as Preset"
    requires = has_history

    def run(self, context: Context) -> Told:
        return self.saved(api.save_preset(self.name, replace=self.replace))


class MOTION_STYLE_OT_save_profile(_SavesPreset):
    """Save how this action gestures, as a preset that makes other clips gesture like it"""

    bl_idname = "motion_style.save_profile"
    bl_label = "Save Gesture Profile"

    def run(self, context: Context) -> Told:
        return self.saved(api.save_profile(self.name, replace=self.replace))


class MOTION_STYLE_OT_save_style(_SavesPreset):
    """Save how the selected reference clip differs from the neutral one, or from this action, as a preset"""

    bl_idname = "motion_style.save_style"
    bl_label = "Save Style"

    neutral: StringProperty(description="The action done plainly", options=HIDDEN)
    styled: StringProperty(description="The action done in the style", options=HIDDEN)

    def run(self, context: Context) -> Told:
        clips = {"neutral": self.neutral, "styled": self.styled} if self.styled else references.from_list()
        if not clips:
            raise MotionError("Save Style needs a styled clip. Add one to the Reference Clips.")
        neutral = clips["neutral"] or [characters.require_rig().name]
        return self.saved(api.save_style(self.name, neutral, clips["styled"], replace=self.replace))


class _ManagesPreset(Base):
    bl_options = {"INTERNAL"}

    name: StringProperty(description="The preset", options=HIDDEN)


class MOTION_STYLE_OT_rename_preset(_ManagesPreset):
    """Give this preset another name"""

    bl_idname = "motion_style.rename_preset"
    bl_label = "Rename Preset"

    new_name: StringProperty(name="Name", description="The new name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.new_name = self.name
        return set(current.window_manager().invoke_props_dialog(self, confirm_text="Rename"))

    def run(self, context: Context) -> Told:
        path = presets.rename(self.name, self.new_name)
        return _library_changed(f"Renamed it to '{path.stem}'.")


class MOTION_STYLE_OT_delete_preset(_ManagesPreset):
    """Delete this preset's file"""

    bl_idname = "motion_style.delete_preset"
    bl_label = "Delete Preset"

    def invoke(self, context: Context, event: Event) -> set[Any]:
        message = f"'{self.name}' will be gone for good."
        return set(current.window_manager().invoke_confirm(self, event, message=message, confirm_text="Delete"))

    def run(self, context: Context) -> Told:
        presets.delete(self.name)
        return _library_changed(f"Deleted '{self.name}'.")


class _SharesPreset(_ManagesPreset):
    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    filter_glob: StringProperty(default="*.json", options=HIDDEN)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.filepath = f"{self.name}.json" if self.name else ""
        return self.choose_file()


class MOTION_STYLE_OT_import_preset(_SharesPreset):
    """Add a preset or recipe file to your library"""

    bl_idname = "motion_style.import_preset"
    bl_label = "Import Preset"

    def run(self, context: Context) -> Told:
        path = presets.import_file(Path(bpy.path.abspath(self.filepath)))
        return _library_changed(f"Added '{path.stem}'.")


class MOTION_STYLE_OT_export_preset(_SharesPreset):
    """Write this preset to a file, to share it"""

    bl_idname = "motion_style.export_preset"
    bl_label = "Export Preset"

    check_existing: BoolProperty(default=True, options=HIDDEN)

    def run(self, context: Context) -> Told:
        path = presets.export_file(self.name, Path(bpy.path.abspath(self.filepath)))
        return [f"Wrote {path.name}."]


CLASSES = (
    MOTION_STYLE_OT_apply_preset,
    *_SavesPreset.__subclasses__(),
    MOTION_STYLE_OT_rename_preset,
    MOTION_STYLE_OT_delete_preset,
    *_SharesPreset.__subclasses__(),
)
