"""The sub-panels that hold the effects and previews."""

from bpy.types import Context, Object

from .. import preferences
from ..bridge.preview import shown
from ..bridge.rig import contact_marks
from .common import ToolPanel, button, paragraph, toggle


class MOTION_STYLE_PT_timing(ToolPanel):
    bl_label = "Size and Timing"

    def draw_rig(self, context: Context, rig: Object) -> None:
        column = self.layout.column(align=True)
        age = {"age": preferences.value("child_age")}
        button(column, "child", age | {"output": "DUPLICATE"}, text="Make Child of a Copy", icon="DUPLICATE")
        height = {"height": preferences.value("child_height")}
        button(column, "scale", height, icon="FULLSCREEN_EXIT")
        button(column, "scale", height | {"output": "DUPLICATE"}, text="Scale a Copy", icon="DUPLICATE")
        button(column, "scale", height | {"mode": "TIMING"}, text="Scale Timing Only", icon="TIME")
        row = self.layout.row(align=True)
        button(row, "retime")
        button(row, "trim")


class MOTION_STYLE_PT_staging(ToolPanel):
    bl_label = "Walk There"

    def draw_rig(self, context: Context, rig: Object) -> None:
        paragraph(self.layout, context, "Select a curve, a mark, a set or a partner, and then the character.")
        column = self.layout.column(align=True)
        button(column, "follow", icon="CURVE_PATH")
        button(column, "adapt", icon="SNAP_FACE")
        button(column, "look_at", icon="HIDE_OFF")
        button(column, "hold_hands", icon="COMMUNITY")


class MOTION_STYLE_PT_cleanup(ToolPanel):
    bl_label = "Feet and Clean-up"

    def draw_rig(self, context: Context, rig: Object) -> None:
        row = self.layout.row(align=True)
        button(row, "lock_feet")
        button(row, "denoise")
        button(self.layout, "pin", icon="PINNED")
        if not contact_marks.in_use(rig):
            button(self.layout, "mark_contacts", text="Show Contacts")
            return
        row = self.layout.row(align=True)
        button(row, "mark_contacts", text="Detect Contacts")
        button(row, "mark_contacts", {"state": "NONE"}, text="", icon="X")
        paragraph(
            self.layout,
            context,
            "Correct them with Paint Contacts in the Timeline's header. A taller Timeline names the rows.",
        )


class MOTION_STYLE_PT_game(ToolPanel):
    bl_label = "For Games"

    def draw_rig(self, context: Context, rig: Object) -> None:
        button(self.layout, "mirror", icon="MOD_MIRROR")
        button(self.layout, "set_speed", icon="FORCE_WIND")
        column = self.layout.column(align=True)
        button(column, "root_motion", {"to": "ROOT", "add_root": True}, text="Travel to Root Bone", icon="BONE_DATA")
        row = column.row(align=True)
        button(row, "root_motion", {"to": "HIPS"}, text="To Hips")
        button(row, "root_motion", {"to": "NONE"}, text="In Place")


class MOTION_STYLE_PT_preview(ToolPanel):
    bl_label = "Preview"

    def draw_rig(self, context: Context, rig: Object) -> None:
        showing = shown.look_of(rig)
        row = self.layout.row(align=True)
        for look, text in (("none", "Own"), ("manikin", "Manikin"), ("points", "Points")):
            button(row, "preview", {"look": look.upper()}, text=text, depress=look == showing)
        row = self.layout.row(align=True)
        toggle(row, "trails", bool(shown.trails_of(rig)))
        button(row, "render", text="Render")
