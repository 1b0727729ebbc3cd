"""One operator for each effect. Their properties come from the effects' settings."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event, Object

from .. import api
from ..bridge.data import current, selection
from ..bridge.history import changes, records
from ..bridge.rig import characters
from ..core.effects.catalogue import EFFECTS
from ..core.notes import Kind
from ..core.recipes.step import Keying, settings_of
from ..core.settings import Setting, describe
from . import properties, references
from .base import HIDDEN, Base

HAND_EDITS = "Keys were edited by hand. Replaying the steps leaves those edits out; a copy of them is kept."
_components: dict[str, list[str]] = {}  # what each effect last found, to label its sliders


class EffectOperator(Base):
    requires: ClassVar[Callable[[Object], Any]] = characters.require_editable
    effect: ClassVar[str]
    settings: ClassVar[dict[str, Setting]]

    def __init_subclass__(cls) -> None:
        effect = EFFECTS[cls.bl_idname.removeprefix("motion_style.")]
        cls.effect, cls.settings = effect.name, settings_of(effect) | {"tolerance": describe(Keying)["tolerance"]}
        cls.bl_label, cls.bl_description = effect.label, effect.summary
        cls.__annotations__ = properties.declare_all(cls.settings) | {
            "step": IntProperty(
                default=-1, options=HIDDEN, description="Change this applied step instead of adding one"
            ),
            "output": properties.output_choice(),
            "discard_edits": BoolProperty(options=HIDDEN, description="Replay even if keys were edited by hand"),
        }
        if "bones" in effect.scope:
            cls.__annotations__["selected_bones"] = BoolProperty(
                name="Only Selected Bones", description="Change only the bones that are selected", options={"SKIP_SAVE"}
            )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        this: Any = self
        if this.step < 0:
            return self.execute(context)
        rig = characters.require_rig()
        track = characters.require_track(rig)
        values = records.record_of(track).steps[this.step].values()
        properties.fill(self, self.settings, {name: value for name, value in values.items() if name != "muted"})
        this.discard_edits = changes.edited_by_hand(rig, track)
        return set(current.window_manager().invoke_props_dialog(self, width=340, confirm_text="Replay"))

    def draw(self, context: Context) -> None:
        this: Any = self
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        if this.discard_edits:
            self.layout.label(text="Your own key edits will be left out", icon="ERROR")
            self.layout.label(text="A copy of the edited action is kept", icon="BLANK1")
        scope = EFFECTS[self.effect].scope
        for name, setting in self.settings.items():
            if setting.sliders:
                self._draw_sliders(setting)
            elif not (setting.learnt or setting.advanced or name == "tolerance") and (
                name not in scope or name in ("keep_feet", "part")
            ):
                self.layout.prop(self, name)
        if advanced := [name for name, setting in self.settings.items() if setting.advanced]:
            header, body = self.layout.panel("motion_style_advanced", default_closed=True)
            header.label(text="Advanced")
            for name in advanced if body else ():
                body.prop(self, name)
        if scope:
            header, body = self.layout.panel("motion_style_scope", default_closed=True)
            header.label(text="Range and Bones" if "bones" in scope else "Range")
            for name in scope if body else ():
                if name not in ("keep_feet", "part"):
                    body.prop(self, name)
            if body and "bones" in scope:
                body.prop(self, "selected_bones")
        header, body = self.layout.panel("motion_style_output", default_closed=True)
        header.label(text="Output")
        for name in ("output", "tolerance")[this.step >= 0 :] if body else ():
            body.prop(self, name)

    def _draw_sliders(self, setting: Setting) -> None:
        column = self.layout.column(align=True)
        if getattr(self, setting.name):
            column.prop(self, setting.name)
            return
        found = _components.get(self.effect, [])
        for index, label in enumerate(properties.slider_labels(self, setting)):
            if setting.sliders == "components" and index < len(found):
                column.label(text=found[index].rstrip("."))
                label = "Amount"
            column.prop(
                self,
                properties.sliders_name(setting),
                index=index,
                text=references.caption(label) if setting.sliders == "clips" else label,
            )

    def _take_listed_clips(self) -> None:
        """With no clip named, use the panel's list."""
        if not any(getattr(self, name) for name, setting in self.settings.items() if setting.clip or setting.learnt):
            offered = references.from_list(EFFECTS[self.effect].retargets)
            properties.fill(
                self,
                self.settings,
                {name: offered[name] for name in self.settings if name in offered and not getattr(self, name)},
            )

    def run(self, context: Context) -> Iterable[str]:
        this: Any = self
        self._take_listed_clips()
        values = properties.values(self, self.settings)
        if getattr(self, "selected_bones", False):
            values["bones"] = characters.selected_bones(characters.require_rig())
        if this.step >= 0:
            return api.change_step(this.step, discard_edits=this.discard_edits, **values).notes
        before = characters.require_rig()
        result = api.apply(self.effect, output=this.output, **values)
        if result.rig != before and result.rig.name in current.view_layer().objects:
            selection.leave_mode()
            selection.select_only([result.rig])
        _components[self.effect] = [note.text for note in result.note_data if note.kind is Kind.COMPONENT]
        return result.notes


class MOTION_STYLE_OT_child(EffectOperator):
    bl_idname = "motion_style.child"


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


class MOTION_STYLE_OT_align_time(EffectOperator):
    bl_idname = "motion_style.align_time"


class MOTION_STYLE_OT_blend(EffectOperator):
    bl_idname = "motion_style.blend"


class MOTION_STYLE_OT_transfer_style(EffectOperator):
    bl_idname = "motion_style.transfer_style"


class MOTION_STYLE_OT_synthesize(EffectOperator):
    bl_idname = "motion_style.synthesize"


class MOTION_STYLE_OT_scale_bands(EffectOperator):
    bl_idname = "motion_style.scale_bands"


class MOTION_STYLE_OT_swap_bands(EffectOperator):
    bl_idname = "motion_style.swap_bands"


class MOTION_STYLE_OT_swap_joints(EffectOperator):
    bl_idname = "motion_style.swap_joints"


class MOTION_STYLE_OT_swap_channels(EffectOperator):
    bl_idname = "motion_style.swap_channels"


class MOTION_STYLE_OT_swap_components(EffectOperator):
    bl_idname = "motion_style.swap_components"


class MOTION_STYLE_OT_emphasize(EffectOperator):
    bl_idname = "motion_style.emphasize"


class MOTION_STYLE_OT_expressivity(EffectOperator):
    bl_idname = "motion_style.expressivity"


class MOTION_STYLE_OT_clone_expressivity(EffectOperator):
    bl_idname = "motion_style.clone_expressivity"


class MOTION_STYLE_OT_transition(EffectOperator):
    bl_idname = "motion_style.transition"


class MOTION_STYLE_OT_overlay(EffectOperator):
    bl_idname = "motion_style.overlay"


class MOTION_STYLE_OT_loop(EffectOperator):
    bl_idname = "motion_style.loop"


class MOTION_STYLE_OT_fix_physics(EffectOperator):
    bl_idname = "motion_style.fix_physics"


class MOTION_STYLE_OT_posture(EffectOperator):
    bl_idname = "motion_style.posture"


class MOTION_STYLE_OT_apply_style(EffectOperator):
    bl_idname = "motion_style.apply_style"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}


class MOTION_STYLE_OT_retarget(EffectOperator):
    bl_idname = "motion_style.retarget"
    requires = characters.require_track


CLASSES = tuple(EffectOperator.__subclasses__())
