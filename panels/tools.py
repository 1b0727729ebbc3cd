"""The closed panels below the steps: what looks at a character, and what works on many."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ..bridge.data import current
from ..bridge.preview import shown
from ..bridge.rig import characters
from ..core.analysis.quality import METRICS
from ..operators import status
from .common import RigPanel, Sidebar, button, fact, paragraph, place_button, toggle

_GRADE_ICONS: dict[str, Any] = {"good": "CHECKMARK", "mediocre": "ERROR", "bad": "CANCEL"}
_ROLE_ABBREVIATIONS = {"left_": "L ", "right_": "R ", "upper_": "", "forearm": "elbow"}
_MEASURES = ("spatial", "lateral", "frontal", "vertical", "temporal", "fluidity", "power", "activation", "repetition")


def _draw_quality(layout: UILayout, quality: dict[str, Any]) -> None:
    """The verdict, and the metrics that are not good."""
    layout.label(text=quality["verdict"].title(), icon=_GRADE_ICONS[quality["verdict"]])
    for name, metric in quality["metrics"].items():
        if metric and metric["grade"] != "good":
            column = layout.column(align=True)
            value = f"{metric['value']:.3g} {metric['unit']}"
            column.label(text=f"{METRICS[name].label}: {value}", icon=_GRADE_ICONS[metric["grade"]])
            frame = round(quality["start"] + metric["time"] * quality["fps"])
            place_button(column, metric["part"].replace("_", " "), frame)


class MOTION_STYLE_PT_check(RigPanel):
    bl_label = "Check and Preview"

    def draw_rig(self, context: Context, rig: Object) -> None:
        layout, showing = self.layout, shown.look_of(rig)
        row = layout.row(align=True)
        for look, text in (("none", "Own"), ("manikin", "Manikin"), ("points", "Points")):
            button(row, "preview", {"look": look.upper()}, text=text, depress=look == showing)
        row = layout.row(align=True)
        toggle(row, "trails", bool(shown.trails_of(rig)))
        toggle(row, "forces", bool(shown.forces_of(rig)), text="Forces")
        button(row, "render", text="Render")
        button(layout, "check_quality")
        if quality := (status.findings(rig) or {}).get("quality"):
            _draw_quality(layout, quality)


def _short_title(role: str) -> str:
    for word, short in _ROLE_ABBREVIATIONS.items():
        role = role.replace(word, short)
    return role.title()


class MOTION_STYLE_PT_rig(RigPanel):
    bl_label = "Rig"

    def draw_rig(self, context: Context, rig: Object) -> None:
        row = self.layout.row(align=True)
        button(row, "correct_rig")
        button(row, "inspect", text="", icon="FILE_REFRESH")
        button(self.layout, "bake_copy")
        found = status.findings(rig) or {}
        if found.get("constrained"):
            paragraph(self.layout, context, "Constraints move some bones, and steps leave those to them.", "INFO")
        if "height" not in found:
            return
        column = self.layout.column(align=True)
        fact(column, "Height", f"{found['height']:.2f} m")
        fact(column, "Unit", found["unit"])
        fact(column, "Floor", f"{found['floor']:.2f} m")
        fact(column, "Rate", f"{found['rate']:.4g} fps")
        for name in found["holds"]:
            fact(column, "Holds", name)
        if found["calibration_frames"]:
            paragraph(column, context, f"Calibration pose in the first {found['calibration_frames']} frame(s)", "INFO")
        column.separator()
        for role, bone in found["roles"].items():
            _, _, without_namespace = bone.rpartition(":")
            fact(column, _short_title(role), without_namespace or "(object)")


class MOTION_STYLE_PT_batches(Sidebar):
    bl_label = "Batches"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        button(column, "apply_to_actions")
        button(column, "apply_to_files")


def _draw_measures(layout: UILayout, measures: dict[str, Any]) -> None:
    column = layout.column(align=True)
    fact(column, "Against", measures["against"].title())
    for name in _MEASURES:
        if beyond := measures["beyond_limit"].get(name):
            fact(column, name.title(), f"{measures[name]:+.0f}, limit ({beyond:+.1f})")
        else:
            fact(column, name.title(), f"{measures[name]:+.2f}")


class MOTION_STYLE_PT_research(Sidebar):
    bl_label = "Research"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        button(column, "build_stimuli")
        button(column, "tally")
        button(self.layout, "measure_expressivity")
        rig = characters.rig_of(current.view_layer().objects.active)
        if rig and (measures := (status.findings(rig) or {}).get("expressivity")):
            _draw_measures(self.layout, measures)
