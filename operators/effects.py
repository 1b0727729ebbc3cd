"""One operator for each effect. Their properties come from the effects' settings."""

from collections.abc import Iterable
from typing import Any, ClassVar

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event

from .. import api
from ..bridge import armatures, characters, current, history
from ..core.effects import EFFECTS
from ..core.recipe import settings_of
from ..core.settings import Setting
from . import properties
from .base import Base

HAND_EDITS = "Keys were edited by hand. Replaying the steps leaves those edits out; a copy of them is kept."


class EffectOperator(Base):
    requires = characters.require_editable
    effect: ClassVar[str]
    settings: ClassVar[dict[str, Setting]]

    def __init_subclass__(cls) -> None:
        effect = EFFECTS[cls.bl_idname.removeprefix("motion_style.")]
        cls.effect, cls.settings = effect.name, settings_of(effect)
        cls.bl_label, cls.bl_description = effect.label, effect.summary
        hidden: Any = {"HIDDEN", "SKIP_SAVE"}
        cls.__annotations__ = {name: properties.declare(setting) for name, setting in cls.settings.items()} | {
            "step": IntProperty(
                default=-1, options=hidden, description="Change this applied step instead of adding one"
            ),
            "discard_edits": BoolProperty(options=hidden, description="Replay even if keys were edited by hand"),
        }

        if "bones" in effect.scope:
            cls.__annotations__["selected_bones"] = BoolProperty(
                name="Only Selected Bones", description="Change only the bones that are selected", options={"SKIP_SAVE"}
            )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        this: Any = self
        if this.step < 0:
            return self.execute(context)
        track = characters.require_track(characters.require_rig())
        values = history.record_of(track).steps[this.step].values()
        for name, setting in self.settings.items():
            setattr(self, name, properties.to_property(setting, values.get(name, setting.default)))
        this.discard_edits = history.edited_by_hand(track)
        return set(current.window_manager().invoke_props_dialog(self, width=340, confirm_text="Replay"))

    def draw(self, context: Context) -> None:
        this: Any = self
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        if this.discard_edits:
            self.layout.label(text="Your own key edits will be left out", icon="ERROR")
            self.layout.label(text="A copy of the edited action is kept", icon="BLANK1")
        scope = EFFECTS[self.effect].scope
        for name in self.settings:
            if name not in scope or name == "keep_feet":
                self.layout.prop(self, name)
        if scope:
            header, body = self.layout.panel("motion_style_scope", default_closed=True)
            header.label(text="Range and Body Part" if "part" in scope else "Range")
            for name in scope if body else ():
                if name != "keep_feet":
                    body.prop(self, name)
            if body and "bones" in scope:
                body.prop(self, "selected_bones")

    def run(self, context: Context) -> Iterable[str]:
        this: Any = self
        values = {
            name: properties.from_property(setting, getattr(self, name)) for name, setting in self.settings.items()
        }
        if getattr(self, "selected_bones", False):
            values["bones"] = characters.selected_bones(characters.require_rig())
        if this.step >= 0:
            return api.change_step(this.step, discard_edits=this.discard_edits, **values).notes
        before = characters.require_rig()
        result = api.apply(self.effect, **values)
        if result.rig != before and result.rig.name in current.view_layer().objects:
            armatures.leave_mode()
            armatures.select_only([result.rig])
        return result.notes


class MOTION_STYLE_OT_scale(EffectOperator):
    bl_idname = "motion_style.scale"


class MOTION_STYLE_OT_retime(EffectOperator):
    bl_idname = "motion_style.retime"


class MOTION_STYLE_OT_trim(EffectOperator):
    bl_idname = "motion_style.trim"


class MOTION_STYLE_OT_lock_feet(EffectOperator):
    bl_idname = "motion_style.lock_feet"


class MOTION_STYLE_OT_mark_contacts(EffectOperator):
    bl_idname = "motion_style.mark_contacts"


class MOTION_STYLE_OT_denoise(EffectOperator):
    bl_idname = "motion_style.denoise"


CLASSES = tuple(EffectOperator.__subclasses__())
