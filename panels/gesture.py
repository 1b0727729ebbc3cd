"""Emphasis, and expressivity with its measures."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ..operators import references, status
from .common import ToolPanel, button, fact, paragraph

_MEASURES = ("spatial", "lateral", "frontal", "vertical", "temporal", "fluidity", "power", "activation", "repetition")


def _draw_measures(layout: UILayout, measures: dict[str, Any]) -> None:
    column = layout.column(align=True)
    fact(column, "Against", measures["against"].title())
    for name in _MEASURES:
        if beyond := measures["beyond_limit"].get(name):
            fact(column, name.title(), f"{measures[name]:+.0f}, limit ({beyond:+.1f})")
        else:
            fact(column, name.title(), f"{measures[name]:+.2f}")


class MOTION_STYLE_PT_gesture(ToolPanel):
    bl_label = "Emphasis and Gesture"

    def draw_rig(self, context: Context, rig: Object) -> None:
        layout = self.layout
        column = layout.column(align=True)
        button(column, "cartoon_timing")
        button(column, "emphasize")
        button(column, "follow_through")
        button(column, "hands")
        button(column, "expressivity")
        button(column, "clone_expressivity")
        if not references.listed().clips:
            paragraph(layout, context, "To clone, add the model's clip under Style.", "INFO")
        row = layout.row(align=True)
        button(row, "measure_expressivity", text="Measure")
        button(row, "save_profile", text="Save Profile")
        found = status.findings(rig) or {}
        if measures := found.get("expressivity"):
            _draw_measures(layout, measures)
