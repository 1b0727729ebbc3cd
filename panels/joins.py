"""Joining clips, and their quality."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ..bridge.preview import shown
from ..core.analysis.quality import METRICS
from ..operators import status
from .common import RigPanel, button
from .style import reference_list

_ICONS: dict[str, Any] = {"good": "CHECKMARK", "mediocre": "ERROR", "bad": "CANCEL"}


class MOTION_STYLE_PT_joins(RigPanel):
    bl_label = "Join and Loop"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        reference_list(self.layout, "joins")
        row = self.layout.row(align=True)
        button(row, "transition")
        button(row, "overlay")
        button(self.layout, "loop")


def _findings(layout: UILayout, found: dict[str, Any]) -> None:
    def frame(seconds: float) -> dict[str, int]:
        return {"frame": round(found["start"] + seconds * found["fps"])}

    row = layout.row()
    row.label(text=found["verdict"].title(), icon=_ICONS[found["verdict"]])
    button(row, "go_to_frame", frame(found["worst_time"]), text="Worst Frame")
    column = layout.column(align=True)
    for name, metric in found["metrics"].items():
        if metric:
            split = column.split(factor=0.58, align=True)
            split.label(text=METRICS[name].label, icon=_ICONS[metric["grade"]])
            value = f"{metric['value']:.{int(metric['value'] < 10 and bool(metric['unit']))}f} {metric['unit']}"
            button(split, "go_to_frame", frame(metric["time"]), text=value)


class MOTION_STYLE_PT_quality(RigPanel):
    bl_label = "Quality"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        button(self.layout, "check_quality")
        if found := (status.findings(rig) or {}).get("quality"):
            _findings(self.layout, found)
        row, showing = self.layout.row(align=True), bool(shown.forces_of(rig))
        button(row, "fix_physics")
        button(row, "forces", {"show": not showing}, text="Forces", depress=showing)
