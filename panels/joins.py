"""Joining clips, and their quality."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ..bridge.preview import shown
from ..core.analysis.quality import METRICS
from ..operators import status
from .common import ToolPanel, button, toggle
from .style import reference_list

_ICONS: dict[str, Any] = {"good": "CHECKMARK", "mediocre": "ERROR", "bad": "CANCEL"}
_NAME_SHARE = 0.58  # of a metric's row


class MOTION_STYLE_PT_joins(ToolPanel):
    bl_label = "Join and Loop"

    def draw_rig(self, context: Context, rig: Object) -> None:
        reference_list(self.layout, "joins")
        row = self.layout.row(align=True)
        button(row, "transition")
        button(row, "overlay")
        button(self.layout, "loop")


def _value_with_unit(metric: dict[str, Any]) -> str:
    decimals = 1 if metric["unit"] and metric["value"] < 10 else 0
    return f"{metric['value']:.{decimals}f} {metric['unit']}"


def _draw_quality(layout: UILayout, quality: dict[str, Any]) -> None:
    def go_to_button(row: UILayout, seconds: float, text: str) -> None:
        frame = round(quality["start"] + seconds * quality["fps"])
        button(row, "go_to_frame", {"frame": frame}, text=text)

    row = layout.row()
    row.label(text=quality["verdict"].title(), icon=_ICONS[quality["verdict"]])
    go_to_button(row, quality["worst_time"], "Worst Frame")
    column = layout.column(align=True)
    for name, metric in quality["metrics"].items():
        if metric:
            split = column.split(factor=_NAME_SHARE, align=True)
            split.label(text=METRICS[name].label, icon=_ICONS[metric["grade"]])
            go_to_button(split, metric["time"], _value_with_unit(metric))


class MOTION_STYLE_PT_quality(ToolPanel):
    bl_label = "Quality"

    def draw_rig(self, context: Context, rig: Object) -> None:
        button(self.layout, "check_quality")
        found = status.findings(rig) or {}
        if quality := found.get("quality"):
            _draw_quality(self.layout, quality)
        row = self.layout.row(align=True)
        button(row, "fix_physics")
        toggle(row, "forces", bool(shown.forces_of(rig)), text="Forces")
        button(self.layout, "simulate")
