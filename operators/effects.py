"""One operator for each effect. Their properties come from the effects' settings."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event, Object

from .. import api
from ..bridge.convert import reading
from ..bridge.data import current, selection
from ..bridge.history import changes, records
from ..bridge.rig import characters
from ..core.effects.catalogue import EFFECTS
from ..core.notes import Kind
from ..core.recipes.step import Keying, settings_of
from ..core.settings import Setting, describe
from . import properties, references
from .base import HIDDEN, Base, first_key_frame

_DIALOG_WIDTH = 340  # pixels
_SCOPE_AT_TOP = ("keep_feet", "keep_body", "clearance", "part")  # shown among the effect's own settings
_components: dict[str, list[str]] = {}  # what each effect last found, to label its sliders


class EffectOperator(Base):
    requires: ClassVar[Callable[[Object], Any]] = characters.require_editable
    effect: ClassVar[str]
    settings: ClassVar[dict[str, Setting]]

    if TYPE_CHECKING:  # properties that each subclass is given
        step: int
        output: str
        discard_edits: bool

    def __init_subclass__(cls) -> None:
        effect = EFFECTS[cls.bl_idname.removeprefix("motion_style.")]
        cls.effect = effect.name
        cls.settings = settings_of(effect) | {"tolerance": describe(Keying)["tolerance"]}
        cls.bl_label = effect.label
        cls.bl_description = effect.summary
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
        if self.step < 0:
            return self.execute(context)
        rig = characters.require_rig()
        track = characters.require_track(rig)
        applied = records.record_of(track).steps[self.step]
        values = {name: value for name, value in applied.values().items() if name != "muted"}
        properties.fill(self, self.settings, values)
        self.discard_edits = changes.edited_by_hand(rig, track)
        return set(current.window_manager().invoke_props_dialog(self, width=_DIALOG_WIDTH, confirm_text="Replay"))

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        if self.discard_edits:
            self.layout.label(text="Your own key edits will be left out", icon="ERROR")
            self.layout.label(text="A copy of the edited action is kept", icon="BLANK1")
        scope = EFFECTS[self.effect].scope
        in_scope_section = [name for name in scope if name not in _SCOPE_AT_TOP]
        advanced = [name for name, setting in self.settings.items() if setting.advanced]
        in_sections = {*in_scope_section, *advanced, "tolerance"}
        for name, setting in self.settings.items():
            if setting.sliders:
                self._draw_sliders(setting)
            elif not setting.learnt and name not in in_sections:
                self._draw_setting(name)
        if advanced:
            self._draw_section("motion_style_advanced", "Advanced", advanced)
        if "bones" in scope:
            self._draw_section("motion_style_scope", "Range and Bones", [*in_scope_section, "selected_bones"])
        elif scope:
            self._draw_section("motion_style_scope", "Range", in_scope_section)
        in_output_section = ["output", "tolerance"] if self.step < 0 else ["tolerance"]
        self._draw_section("motion_style_output", "Output", in_output_section)

    def _draw_setting(self, name: str) -> None:
        self.layout.prop(self, name)

    def _draw_section(self, identifier: str, title: str, names: list[str]) -> None:
        header, body = self.layout.panel(identifier, default_closed=True)
        header.label(text=title)
        if body:  # None while the section is closed
            for name in names:
                body.prop(self, name)

    def _draw_sliders(self, setting: Setting) -> None:
        column = self.layout.column(align=True)
        if getattr(self, setting.name):  # text that does not fit the sliders
            column.prop(self, setting.name)
            return
        components = _components.get(self.effect, [])
        for index, label in enumerate(properties.slider_labels(self, setting)):
            if setting.sliders == "clips":
                label = references.caption(label)
            elif setting.sliders == "components" and index < len(components):
                column.label(text=components[index].rstrip("."))
                label = "Amount"
            column.prop(self, properties.sliders_name(setting), index=index, text=label)

    def _take_listed_clips(self) -> None:
        """With no clip named, use the panel's list."""
        if any(getattr(self, name) for name, setting in self.settings.items() if setting.clip or setting.learnt):
            return
        offered = references.from_list(EFFECTS[self.effect].retargets)
        missing = {name: offered[name] for name in self.settings if name in offered and not getattr(self, name)}
        properties.fill(self, self.settings, missing)

    def _values(self) -> dict[str, Any]:
        values = properties.values(self, self.settings)
        if getattr(self, "selected_bones", False):
            values["bones"] = characters.selected_bones(characters.require_rig())
        return values

    def run(self, context: Context) -> Iterable[str]:
        self._take_listed_clips()
        values = self._values()
        if self.step >= 0:
            return api.change_step(self.step, discard_edits=self.discard_edits, **values).notes
        before = characters.require_rig()
        result = api.apply(self.effect, output=self.output, **values)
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


class MOTION_STYLE_OT_pin(EffectOperator):
    bl_idname = "motion_style.pin"

    if TYPE_CHECKING:
        on: str

    def invoke(self, context: Context, event: Event) -> set[Any]:
        """A new pin asks what to hold first. It starts from the present frame, on any other object that is selected."""
        if self.step >= 0:
            return super().invoke(context, event)
        rig = characters.require_rig()
        seconds = (current.scene().frame_current - first_key_frame(rig)) / reading.fps_of(rig)
        others = [obj for obj in context.selected_objects if obj.type == "EMPTY" or characters.rig_of(obj) != rig]
        offered = {"start": max(seconds, 0), "on": others[0].name if others else ""}
        for name, value in offered.items():
            if not self.properties.is_property_set(name):
                setattr(self, name, value)
        return set(current.window_manager().invoke_props_dialog(self, width=_DIALOG_WIDTH, confirm_text="Pin"))

    def _draw_setting(self, name: str) -> None:
        if name == "on":
            self.layout.prop_search(self, name, current.scene(), "objects", results_are_suggestions=True)
        elif name == "bone":
            owner = current.scene().objects.get(self.on) if self.on else characters.require_rig()
            if owner and owner.pose:
                self.layout.prop_search(self, name, owner.pose, "bones", icon="BONE_DATA")
            elif owner is None or getattr(self, name):  # a file's bones are not known yet
                self.layout.prop(self, name)
        else:
            super()._draw_setting(name)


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


class MOTION_STYLE_OT_limp(EffectOperator):
    bl_idname = "motion_style.limp"


class MOTION_STYLE_OT_vary(EffectOperator):
    bl_idname = "motion_style.vary"

    def run(self, context: Context) -> Iterable[str]:
        selected = {characters.rig_of(obj) for obj in current.view_layer().objects.selected}
        rigs = [rig for rig in selected | {characters.require_rig()} if rig]
        if self.step >= 0 or len(rigs) == 1:
            return super().run(context)
        results = api.vary_each(rigs, output=self.output, **self._values())
        return dict.fromkeys(note for result in results for note in result.notes)


class MOTION_STYLE_OT_retarget(EffectOperator):
    bl_idname = "motion_style.retarget"
    requires = characters.require_track


CLASSES = tuple(EffectOperator.__subclasses__())
