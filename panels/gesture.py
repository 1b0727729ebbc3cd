"""Emphasis, and expressivity with its measures."""

from bpy.types import Context, Object

from ..operators import references, status
from .common import RigPanel, button, fact, paragraph

_MEASURES = ("spatial", "lateral", "frontal", "vertical", "temporal", "fluidity", "power")


class MOTION_STYLE_PT_gesture(RigPanel):
    bl_label = "Emphasis and Gesture"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        layout = self.layout
        column = layout.column(align=True)
        button(column, "emphasize")
        button(column, "expressivity")
        button(column, "clone_expressivity")
        if not references.listed().clips:
            paragraph(layout, context, "To clone, add the model's clip under Style.", "INFO")
        row = layout.row(align=True)
        button(row, "measure_expressivity", text="Measure")
        button(row, "save_profile", text="Save Profile")
        if found := (status.findings(rig) or {}).get("expressivity"):
            column = layout.column(align=True)
            fact(column, "Against", found["against"].title())
            for name in _MEASURES:
                beyond = found["beyond_limit"].get(name)
                fact(
                    column,
                    name.title(),
                    f"{found[name]:+.0f}, limit ({beyond:+.1f})" if beyond else f"{found[name]:+.2f}",
                )
