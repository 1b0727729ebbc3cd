"""Adding the sample character, and checking and correcting what was recognised."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event

from .. import api
from ..bridge.convert import reading
from ..bridge.data import current, selection
from ..bridge.rig import characters
from ..core.clip.skeleton import ARM_ROLES, LEG_ROLES, ROLE_NAMES, SIDES
from ..core.display import sample
from . import status
from .base import Base, any_rig, typed


class MOTION_STYLE_OT_add_sample(Base):
    """Add a wooden figure that walks, jumps, waves and kicks"""

    bl_idname = "motion_style.add_sample"
    bl_label = "Sample Character"

    clip: EnumProperty(
        name="Action",
        description="Which of its four actions it starts with",
        items=[(name.upper(), name.title(), "") for name in sample.CLIPS],
    )

    def run(self, context: Context) -> None:
        api.add_sample(self.clip)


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
    """Correct the height, floor, frame rate or bones that were recognised"""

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
    reset: BoolProperty(name="Reset", description="Drop all earlier corrections", options={"SKIP_SAVE"})

    _shown: dict[str, Any]

    def invoke(self, context: Context, event: Event) -> set[Any]:
        rig = characters.require_rig()
        found = status.survey(rig)
        if "error" in found:
            self.report({"ERROR"}, found["error"])
            return {"CANCELLED"}
        values = {
            "height": found["height"],
            "floor": found["floor"] / found["metres_per_unit"],
            "rate": reading.fps_of(rig),
        }
        for name, value in (values | dict.fromkeys(ROLE_NAMES, "") | found["roles"]).items():
            setattr(self, name, value)
        self._shown = {name: getattr(self, name) for name in (*values, *ROLE_NAMES)}
        return set(current.window_manager().invoke_props_dialog(self, width=460))

    def draw(self, context: Context) -> None:
        layout, bones = self.layout, characters.require_rig().data
        column = layout.column()
        column.active = not self.reset
        for name in ("height", "floor", "rate"):
            column.prop(self, name)
        column.separator()
        rows = [[role] for role in ROLE_NAMES[:3]] + [
            [f"{side}_{role}" for side in SIDES] for role in LEG_ROLES + ARM_ROLES
        ]
        for roles in rows:
            split = column.split(factor=0.24)
            split.label(text=roles[0].removeprefix("left_").replace("_", " ").title() + " L, R" * (len(roles) - 1))
            row = split.row()
            for role in roles:
                row.prop_search(self, role, bones, "bones", text="")
        layout.prop(self, "reset")

    def run(self, context: Context) -> None:
        # The dialog shows every finding; only those that the user changed become corrections.
        shown = getattr(self, "_shown", {})
        given = {name: getattr(self, name) for name in ("height", "floor", "rate", *ROLE_NAMES)}
        given = {
            name: value
            for name, value in given.items()
            if self.properties.is_property_set(name) and value != shown.get(name)
        }
        roles = {role: given.pop(role) for role in ROLE_NAMES if role in given}
        api.correct_rig(None, roles=roles, reset=self.reset, **{name: typed(value) for name, value in given.items()})


MOTION_STYLE_OT_correct_rig.__annotations__.update(
    (
        role,
        StringProperty(
            name=role.replace("_", " ").title(), description="The bone with this role", options={"SKIP_SAVE"}
        ),
    )
    for role in ROLE_NAMES
)

CLASSES = (MOTION_STYLE_OT_add_sample, MOTION_STYLE_OT_bake_copy, MOTION_STYLE_OT_inspect, MOTION_STYLE_OT_correct_rig)
