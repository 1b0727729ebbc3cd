"""Adding a step that needs another clip, which is asked for first."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ..bridge.data import current
from ..bridge.rig import characters, nla
from ..core.effects.catalogue import EFFECTS
from ..core.recipes.step import settings_of
from . import properties, references
from .base import HIDDEN, MOTION_FILES, Base

# The setting that takes the clip.
CLIP_OF = {
    "transition": "to",
    "overlay": "source",
    "transfer_style": "styled",
    "blend": "clips",
    "clone_expressivity": "source",
    "retarget": "character",
}
_FILE, _LIST = "/file", "/list"
_offered: list[tuple[str, str, str]] = []  # Blender does not keep an enum's strings alive


def _add_step(effect: str, clip: str | None) -> set[Any]:
    """The effect's own operator reports, and makes the undo step."""
    setting = settings_of(EFFECTS[effect])[CLIP_OF[effect]]
    operators: Any = bpy.ops
    values = {setting.name: properties.to_property(setting, [clip] if setting.many else clip)} if clip else {}
    getattr(operators.motion_style, effect)("INVOKE_DEFAULT", True, **values)
    return {"FINISHED"}


def _offer(operator: Any, context: Context | None) -> list[tuple[str, str, str]]:
    in_scene, active = references.clips_in_scene(), characters.rig_of(current.view_layer().objects.active)
    if operator.effect == "retarget":
        names = {rig.name: rig.name for rig, _ in in_scene if rig != active}
    else:
        names = {f"{rig.name}#{action.name}": f"{rig.name}: {action.name}" for rig, action in in_scene if action}
    listed = {_LIST: "The Reference Clips"} if references.listed().clips else {}
    _offered[:] = [(name, text, "") for name, text in (listed | {_FILE: "From a File..."} | names).items()]
    return _offered


class _AddsStep(Base):
    bl_options = {"INTERNAL"}
    requires = nla.require_motion

    effect: StringProperty(description="The step to add", options=HIDDEN)

    def add(self, clip: str | None) -> set[Any]:
        try:
            return _add_step(self.effect, clip)
        except RuntimeError as error:  # which is how one operator's refusal reaches another
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
            return {"CANCELLED"}


class MOTION_STYLE_OT_step_from_clip(_AddsStep):
    """Choose the other clip, and add the step"""

    bl_idname = "motion_style.step_from_clip"
    bl_label = "Choose a Clip"
    bl_property = "clip"

    clip: EnumProperty(name="Clip", description="One of the scene, or a file", items=_offer)

    @classmethod
    def description(cls, context: Any, given: Any) -> str:
        return EFFECTS[given.effect].summary if given.effect else cls.__doc__ or ""

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return self.choose_by_search()

    def execute(self, context: Context) -> set[Any]:
        if self.clip != _FILE:
            return self.add(None if self.clip == _LIST else self.clip)
        operators: Any = bpy.ops
        operators.motion_style.step_from_file("INVOKE_DEFAULT", True, effect=self.effect)
        return {"FINISHED"}


class MOTION_STYLE_OT_step_from_file(_AddsStep):
    """Add the step with this file's clip"""

    bl_idname = "motion_style.step_from_file"
    bl_label = "Use This Clip"

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    filter_glob: StringProperty(default=MOTION_FILES, options=HIDDEN)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return self.choose_file()

    def execute(self, context: Context) -> set[Any]:
        return self.add(self.filepath)


CLASSES: tuple[type[Operator], ...] = (MOTION_STYLE_OT_step_from_clip, MOTION_STYLE_OT_step_from_file)
