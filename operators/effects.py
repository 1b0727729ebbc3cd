"""One operator for each effect. Their properties come from the effects' settings."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

from bpy.props import BoolProperty
from bpy.types import Context, Event, Object

from .. import api
from ..bridge.data import current, scene_range
from ..bridge.history import stepped
from ..bridge.rig import characters, nla
from ..core.effects.catalogue import EFFECTS
from ..core.errors import MotionError
from ..core.notes import Kind
from ..core.recipes.step import caption, settings_of
from ..core.settings import Setting
from . import dialogs, frames, properties, references, sliders, status
from .base import HIDDEN, Told, fit_range_option, selected
from .interruptible import Interruptible

_DIALOG_WIDTH = 340  # pixels
_SCOPE_AT_TOP = ("world", "keep_feet", "keep_body", "clearance", "part")  # shown among the effect's own settings


class EffectOperator(Interruptible):
    requires: ClassVar[Callable[[Object], Any]] = nla.require_changeable
    effect: ClassVar[str]
    settings: ClassVar[dict[str, Setting]]

    if TYPE_CHECKING:  # properties that each subclass is given
        output: str
        fit_range: bool
        always_adds: bool

    def __init_subclass__(cls) -> None:
        effect = EFFECTS[cls.bl_idname.removeprefix("motion_style.")]
        cls.effect = effect.name
        cls.settings = settings_of(effect) | dialogs.KEYING
        cls.bl_label = effect.label
        cls.bl_description = effect.summary
        cls.__annotations__ = properties.declare_all(cls.settings) | frames.declare_for_operator(cls.settings)
        cls.__annotations__ |= {
            "output": properties.output_choice(),
            "fit_range": fit_range_option({"SKIP_SAVE"}, default=effect.fits_range),
            "always_adds": BoolProperty(description="Add a box even if its settings change nothing", options=HIDDEN),
        }
        if "bones" in effect.scope:
            cls.__annotations__["selected_bones"] = dialogs.selected_bones_option()

    def _as_clicked(self) -> None:
        self._clicked = self.always_adds = True
        sliders.fold_all()
        if not self.properties.is_property_set("fit_range"):
            self.fit_range = self.fit_range or scene_range.follows()

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._as_clicked()
        return self.execute(context)

    def check(self, context: Context) -> bool:
        with suppress(MotionError):  # there is no preview range
            frames.settle(self, self.settings, self._view())
        return True

    def _view(self) -> frames.View:
        return frames.View.of_new_step(characters.require_rig())

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        shared = [name for name in EFFECTS[self.effect].shared if name not in _SCOPE_AT_TOP]
        advanced = [name for name, setting in self.settings.items() if setting.advanced]
        in_sections = {*shared, *advanced, *dialogs.KEYING}
        for name, setting in self.settings.items():
            if setting.heading:
                self.layout.label(text=setting.heading)
            if setting.sliders:
                self._draw_sliders(setting)
            elif not setting.learnt and name not in in_sections:
                self._draw_setting(name)
        clips = [name for name, setting in self.settings.items() if setting.clip and not EFFECTS[self.effect].pins]
        dialogs.draw_section(self, "Advanced", [*clips, *advanced])
        dialogs.draw_range(self, shared)
        dialogs.draw_section(self, "Output", ["output", *dialogs.KEYING, "fit_range"])

    def _draw_setting(self, name: str) -> None:
        setting = self.settings[name]
        if setting.scenery and not setting.many:
            self.layout.prop_search(self, name, current.scene(), "objects", results_are_suggestions=True)
            return
        if not setting.clip:
            dialogs.draw_setting(self, self.layout, name)
            return
        # A path would be cut off in its field, which is under Advanced.
        text = getattr(self, name)
        for index, clip in enumerate(properties.from_csv(text) if setting.many else filter(None, [text])):
            split = self.layout.split(factor=dialogs.LABEL_SHARE)
            label = split.row()
            label.alignment = "RIGHT"
            label.label(text="" if index else setting.title)
            split.label(text=caption(clip), icon="ACTION", translate=False)

    def _draw_sliders(self, setting: Setting) -> None:
        column = self.layout.column(align=True)
        if getattr(self, setting.name):  # text that does not fit the sliders
            column.prop(self, setting.name)
            return
        rig = characters.rig_of(current.view_layer().objects.active)
        column.use_property_split = setting.sliders != "components"  # their labels need the whole width
        for index, label in enumerate(properties.slider_labels(self, setting, status.components(rig) if rig else ())):
            column.prop(self, properties.sliders_name(setting), index=index, text=label, translate=False)

    def _offered(self) -> dict[str, Any]:
        """Settings for a click that names nothing to work with: the clips of the panel's list."""
        return references.from_list(EFFECTS[self.effect].retargets)

    def _take_offered(self) -> None:
        naming = [name for name, own in self.settings.items() if own.clip or own.learnt or own.scenery]
        if any(getattr(self, name) for name in naming):
            return
        offered = self._offered()
        missing = {name: offered[name] for name in self.settings if name in offered and not getattr(self, name)}
        properties.fill(self, self.settings, missing)

    def _values(self) -> dict[str, Any]:
        return dialogs.values(self, self._view())

    def run(self, context: Context) -> Told:
        self._take_offered()
        values: dict[str, Any] = self._values() | {"fit_range": self.fit_range}
        before = characters.require_rig()
        count = len(stepped.steps_in_hand(before))
        result = api.apply(self.effect, output=self.output, **values)
        is_idle = any(note.kind is Kind.UNCHANGED for note in result.note_data) and self.output == "IN_PLACE"
        if self.always_adds and is_idle and len(stepped.steps_in_hand(before)) == count:
            api.apply(self.effect, muted=True, **values)  # only a muted step is added when it changes nothing
            api.adjust(count, muted=False)
        status.keep_components(result.rig, result.note_data)
        return selected(result, before)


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
        self._as_clicked()
        rig = characters.require_rig()
        others = [obj for obj in context.selected_objects if obj.type == "EMPTY" or characters.rig_of(obj) != rig]
        offered = {
            "start": self._view().seconds("start", current.scene().frame_current) or 0,
            "on": others[0].name if others else "",
        }
        for name, value in offered.items():
            if not self.properties.is_property_set(name):
                setattr(self, name, value)
        self.check(context)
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


class MOTION_STYLE_OT_mirror(EffectOperator):
    bl_idname = "motion_style.mirror"


class MOTION_STYLE_OT_stagger(EffectOperator):
    bl_idname = "motion_style.stagger"


class MOTION_STYLE_OT_root_motion(EffectOperator):
    bl_idname = "motion_style.root_motion"


class MOTION_STYLE_OT_hands(EffectOperator):
    bl_idname = "motion_style.hands"


class MOTION_STYLE_OT_set_speed(EffectOperator):
    bl_idname = "motion_style.set_speed"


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


class MOTION_STYLE_OT_cartoon_timing(EffectOperator):
    bl_idname = "motion_style.cartoon_timing"


class MOTION_STYLE_OT_follow_through(EffectOperator):
    bl_idname = "motion_style.follow_through"

    if TYPE_CHECKING:
        selected_bones: bool

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if (
            context.mode == "POSE"
            and context.selected_pose_bones
            and not self.properties.is_property_set("selected_bones")
        ):
            self.selected_bones = True
        return super().invoke(context, event)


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


class MOTION_STYLE_OT_simulate(EffectOperator):
    bl_idname = "motion_style.simulate"


class MOTION_STYLE_OT_elder(EffectOperator):
    bl_idname = "motion_style.elder"


class MOTION_STYLE_OT_posture(EffectOperator):
    bl_idname = "motion_style.posture"


class MOTION_STYLE_OT_apply_style(EffectOperator):
    bl_idname = "motion_style.apply_style"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}


class MOTION_STYLE_OT_hand_edits(EffectOperator):
    bl_idname = "motion_style.hand_edits"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}


class MOTION_STYLE_OT_match_set(EffectOperator):
    bl_idname = "motion_style.match_set"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}


class MOTION_STYLE_OT_limp(EffectOperator):
    bl_idname = "motion_style.limp"


class MOTION_STYLE_OT_vary(EffectOperator):
    bl_idname = "motion_style.vary"

    def run(self, context: Context) -> Told:
        rigs = dialogs.selected_rigs()
        if len(rigs) == 1:
            return super().run(context)
        results = api.vary_each(rigs, output=self.output, **self._values())
        return dict.fromkeys(note for result in results for note in result.note_data)


class MOTION_STYLE_OT_retarget(EffectOperator):
    bl_idname = "motion_style.retarget"
    requires = nla.require_motion

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if not self.properties.is_property_set("place"):
            self.place = "CHARACTER"  # or it may start out of view
        return super().invoke(context, event)


CLASSES = tuple(EffectOperator.__subclasses__())
