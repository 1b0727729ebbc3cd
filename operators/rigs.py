"""Adding the sample character, and checking and correcting what was recognised."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, UILayout

from .. import api
from ..bridge.convert import reading
from ..bridge.data import current, selection
from ..bridge.rig import characters
from ..core.anatomy.hand.props import HOLD_HELP
from ..core.clip.skeleton import ARM_ROLES, LEG_ROLES, ROLE_NAMES, SIDES
from ..core.display import sample
from . import status
from .base import Base, any_rig, typed

_NUMBERS = ("height", "floor", "rate")
_TRUNK_ROLES = ROLE_NAMES[:3]
_DIALOG_WIDTH = 460  # pixels
_LABEL_SHARE = 0.24  # of a row's width


def _title(role: str) -> str:
    return role.replace("_", " ").title()


class MOTION_STYLE_OT_add_sample(Base):
    """Add a wooden figure that walks, jumps, waves, kicks and sits down"""

    bl_idname = "motion_style.add_sample"
    bl_label = "Sample Character"

    clip: EnumProperty(
        name="Action",
        description="Which of its actions it starts with",
        items=[(name.upper(), name.title(), "") for name in sample.CLIPS],
    )

    def run(self, context: Context) -> None:
        api.add_sample(self.clip)


class MOTION_STYLE_OT_add_sample_set(Base):
    """Add uneven ground, a curved path, and a bench with a mark on it"""

    bl_idname = "motion_style.add_sample_set"
    bl_label = "Sample Set"

    def run(self, context: Context) -> None:
        api.add_sample_set()


class MOTION_STYLE_OT_bake_copy(Base):
    """Add a copy of the character with its constraints baked into plain keys, on which every effect works"""

    bl_idname = "motion_style.bake_copy"
    bl_label = "Bake to FK Copy"
    requires = characters.require_track

    def run(self, context: Context) -> None:
        selection.select_only([api.bake_copy()])


class MOTION_STYLE_OT_inspect(Base):
    """Look at the rig and its action again"""

    bl_idname = "motion_style.inspect"
    bl_label = "Inspect Rig"
    bl_options = set()
    requires = any_rig

    def run(self, context: Context) -> None:
        status.survey(characters.require_rig())


class MOTION_STYLE_OT_correct_rig(Base):
    """Correct the height, floor, frame rate, props or bones that were recognised"""

    bl_idname = "motion_style.correct_rig"
    bl_label = "Correct Rig"
    bl_options = {"UNDO"}
    requires = any_rig

    height: FloatProperty(name="Height (m)", description="How tall the character stands now", options={"SKIP_SAVE"})
    floor: FloatProperty(name="Floor", description="World height of the floor", unit="LENGTH", options={"SKIP_SAVE"})
    rate: FloatProperty(
        name="Rate (fps)",
        description="How many frames of the timeline make one second of this capture",
        options={"SKIP_SAVE"},
    )
    hold: StringProperty(
        name="Holds",
        description=f"What is in the hands, with commas between: {HOLD_HELP}. Empty for every mesh on them that shows",
        options={"SKIP_SAVE"},
    )
    reset: BoolProperty(name="Reset", description="Drop all earlier corrections", options={"SKIP_SAVE"})

    _shown: dict[str, Any]

    def invoke(self, context: Context, event: Event) -> set[Any]:
        rig = characters.require_rig()
        found = status.survey(rig)
        if "error" in found:
            self.report({"ERROR"}, found["error"])
            return {"CANCELLED"}
        self.height = found["height"]
        self.floor = found["floor"] / found["metres_per_unit"]
        self.rate = reading.fps_of(rig)
        self.hold = ", ".join(found["holds"])
        for role in ROLE_NAMES:
            setattr(self, role, found["roles"].get(role, ""))
        self._shown = {name: getattr(self, name) for name in (*_NUMBERS, "hold", *ROLE_NAMES)}
        return set(current.window_manager().invoke_props_dialog(self, width=_DIALOG_WIDTH))

    def draw(self, context: Context) -> None:
        column = self.layout.column()
        column.active = not self.reset
        for name in (*_NUMBERS, "hold"):
            column.prop(self, name)
        column.separator()
        for role in _TRUNK_ROLES:
            self._draw_roles(column, _title(role), [role])
        for role in LEG_ROLES + ARM_ROLES:
            self._draw_roles(column, f"{_title(role)} L, R", [f"{side}_{role}" for side in SIDES])
        self.layout.prop(self, "reset")

    def _draw_roles(self, layout: UILayout, label: str, roles: list[str]) -> None:
        armature = characters.require_rig().data
        split = layout.split(factor=_LABEL_SHARE)
        split.label(text=label)
        row = split.row()
        for role in roles:
            row.prop_search(self, role, armature, "bones", text="")

    def _was_changed(self, name: str) -> bool:
        """The dialog shows every finding; only those that the user changed become corrections."""
        shown = getattr(self, "_shown", {})
        return self.properties.is_property_set(name) and getattr(self, name) != shown.get(name)

    def run(self, context: Context) -> None:
        roles = {role: getattr(self, role) for role in ROLE_NAMES if self._was_changed(role)}
        numbers = {name: typed(getattr(self, name)) for name in _NUMBERS if self._was_changed(name)}
        hold = [own.strip() for own in self.hold.split(",")] if self._was_changed("hold") else None
        api.correct_rig(None, roles=roles, hold=hold, reset=self.reset, **numbers)


MOTION_STYLE_OT_correct_rig.__annotations__ |= {
    role: StringProperty(name=_title(role), description="The bone with this role", options={"SKIP_SAVE"})
    for role in ROLE_NAMES
}

CLASSES = (
    MOTION_STYLE_OT_add_sample,
    MOTION_STYLE_OT_add_sample_set,
    MOTION_STYLE_OT_bake_copy,
    MOTION_STYLE_OT_inspect,
    MOTION_STYLE_OT_correct_rig,
)
