"""The presets' buttons in the sidebar, and their library in the preferences."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ..core.recipes import presets
from ..operators.presets import listed
from .common import RigPanel, button, paragraph

ORDER = ["Toddler", "Child", "Teen", "Giant", "Cartoon", "Snappy", "Sad", "Tired", "Old", "Proud", "Angry", "Happy"]


class MOTION_STYLE_PT_presets(RigPanel):
    bl_label = "Presets"

    def draw_rig(self, context: Context, rig: Object) -> None:
        found, problems = listed()
        grid = self.layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for name in (name for name in ORDER if any(preset.shipped and preset.name == name for preset in found)):
            button(grid, "apply_preset", {"name": name}, text=name)
        column = self.layout.column(align=True)
        for preset in (preset for preset in found if not preset.shipped):
            button(column, "apply_preset", {"name": preset.name}, text=preset.name, translate=False)
        if problems:
            paragraph(self.layout, context, f"{len(problems)} cannot be read. See Preferences.", "ERROR")
        button(self.layout, "posture")


def draw_library(layout: UILayout, context: Any) -> None:
    found, problems = listed()
    box = layout.box()
    row = box.row()
    row.label(text="Your Presets")
    button(row, "save_preset", icon="ADD")
    button(row, "import_preset", text="Import", icon="IMPORT")
    box.label(text=str(presets.folder()), icon="FILE_FOLDER", translate=False)
    for preset in (preset for preset in found if not preset.shipped):
        row = box.row(align=True)
        row.label(text=preset.name, translate=False)
        for operator, icon in (
            ("rename_preset", "GREASEPENCIL"),
            ("export_preset", "EXPORT"),
            ("delete_preset", "TRASH"),
        ):
            button(row, operator, {"name": preset.name}, text="", icon=icon)
    for problem in problems:
        paragraph(box, context, problem, "ERROR")
