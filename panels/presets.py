"""The presets' buttons in the sidebar, and their library in the preferences."""

from bpy.types import Context, Object, UILayout

from ..core.recipes import presets
from ..operators.presets import listed
from .common import RigPanel, button, paragraph

KINDS = (("mood",), ("body", "emphasis"))  # of the shipped presets in each grid
_AS_CLICKED = {"replace": True, "all_selected": True}
_LIBRARY_ICONS = {"rename_preset": "GREASEPENCIL", "export_preset": "EXPORT", "delete_preset": "TRASH"}


class MOTION_STYLE_PT_presets(RigPanel):
    bl_label = "Presets"

    def draw_rig(self, context: Context, rig: Object) -> None:
        found, problems = listed()
        for kinds in KINDS:
            grid = self.layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
            for name in (own.name for kind in kinds for own in found if own.shipped and own.kind == kind):
                button(grid, "apply_preset", {"name": name} | _AS_CLICKED, text=name)
        column = self.layout.column(align=True)
        for preset in found:
            if not preset.shipped:
                button(column, "apply_preset", {"name": preset.name} | _AS_CLICKED, text=preset.name, translate=False)
        if problems:
            paragraph(self.layout, context, f"{len(problems)} cannot be read. See Preferences.", "ERROR")
        row = self.layout.row(align=True)
        for effect in ("posture", "limp", "vary"):
            button(row, effect)


def draw_library(layout: UILayout, context: Context) -> None:
    found, problems = listed()
    box = layout.box()
    row = box.row()
    row.label(text="Your Presets")
    button(row, "save_preset", icon="ADD")
    button(row, "import_preset", text="Import", icon="IMPORT")
    box.label(text=str(presets.folder()), icon="FILE_FOLDER", translate=False)
    for preset in found:
        if preset.shipped:
            continue
        row = box.row(align=True)
        row.label(text=preset.name, translate=False)
        for operator, icon in _LIBRARY_ICONS.items():
            button(row, operator, {"name": preset.name}, text="", icon=icon)
    for problem in problems:
        paragraph(box, context, problem, "ERROR")
