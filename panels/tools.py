"""The sub-panels that hold the effects and previews."""

from bpy.types import Context, Object

from ..bridge import previews
from .common import RigPanel, button


class MOTION_STYLE_PT_timing(RigPanel):
    bl_label = "Size and Timing"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        column = self.layout.column(align=True)
        button(column, "scale", {"mode": "DUPLICATE"}, text="Scale a Duplicate", icon="DUPLICATE")
        button(column, "scale", {"mode": "TIMING"}, text="Scale Timing Only", icon="TIME")
        row = self.layout.row(align=True)
        button(row, "retime")
        button(row, "trim")


class MOTION_STYLE_PT_preview(RigPanel):
    bl_label = "Preview"

    def draw_rig(self, context: Context, rig: Object) -> None:
        row, shown = self.layout.row(align=True), previews.look_of(rig)
        for look, text in (("none", "Own"), ("manikin", "Manikin"), ("points", "Points")):
            button(row, "preview", {"look": look.upper()}, text=text, depress=look == shown)
        button(self.layout, "render", icon="RENDER_ANIMATION")
