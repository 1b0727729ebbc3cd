"""The sub-panels that hold the effects and previews."""

from bpy.types import Context, Object

from .. import preferences
from ..bridge.preview import shown
from ..bridge.rig import contact_marks
from .common import RigPanel, button, paragraph


class MOTION_STYLE_PT_timing(RigPanel):
    bl_label = "Size and Timing"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        column = self.layout.column(align=True)
        button(
            column,
            "child",
            {"mode": "DUPLICATE", "age": preferences.value("child_age")},
            text="Make Child of a Copy",
            icon="DUPLICATE",
        )
        height = {"height": preferences.value("child_height")}
        button(column, "scale", height, icon="FULLSCREEN_EXIT")
        button(column, "scale", height | {"mode": "DUPLICATE"}, text="Scale a Copy", icon="DUPLICATE")
        button(column, "scale", height | {"mode": "TIMING"}, text="Scale Timing Only", icon="TIME")
        row = self.layout.row(align=True)
        button(row, "retime")
        button(row, "trim")


class MOTION_STYLE_PT_cleanup(RigPanel):
    bl_label = "Feet and Clean-up"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        row = self.layout.row(align=True)
        button(row, "lock_feet")
        button(row, "denoise")
        if not contact_marks.in_use(rig):
            button(self.layout, "mark_contacts", text="Show Contacts")
            return
        row = self.layout.row(align=True)
        button(row, "mark_contacts", text="Detect Contacts")
        button(row, "mark_contacts", {"state": "NONE"}, text="", icon="X")
        paragraph(self.layout, context, "Correct them with Paint Contacts in the Timeline's header.")


class MOTION_STYLE_PT_preview(RigPanel):
    bl_label = "Preview"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        row, showing = self.layout.row(align=True), shown.look_of(rig)
        for look, text in (("none", "Own"), ("manikin", "Manikin"), ("points", "Points")):
            button(row, "preview", {"look": look.upper()}, text=text, depress=look == showing)
        row, trailing = self.layout.row(align=True), bool(shown.trails_of(rig))
        button(row, "trails", {"show": not trailing}, depress=trailing)
        button(row, "render", text="Render")
