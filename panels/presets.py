"""The presets' pictures in the sidebar, and their library in the preferences."""

from functools import cache
from typing import Any

import bpy.utils.previews
from bpy.types import Context, Panel, UILayout

from ..core.recipes import presets
from ..operators.presets import listed
from .common import button, paragraph

_FIRST_CHOICE = ("Child", "Sad", "Old", "Cartoon")  # in the sidebar itself
_COLUMNS = 7  # of the gallery
_AS_CLICKED = {"replace": True, "all_selected": True}
_LIBRARY_ICONS = {"rename_preset": "GREASEPENCIL", "export_preset": "EXPORT", "delete_preset": "TRASH"}


@cache
def _pictures() -> Any:
    pictures = bpy.utils.previews.new()
    for path in presets.PICTURES.glob("*.png"):
        pictures.load(path.stem, str(path), "IMAGE")
    return pictures


def free_pictures() -> None:
    if _pictures.cache_info().currsize:
        bpy.utils.previews.remove(_pictures())
        _pictures.cache_clear()


def _draw_preset(layout: UILayout, preset: presets.Preset, scale: float) -> None:
    column = layout.column(align=True)
    if preset.shipped and preset.name in _pictures():
        column.template_icon(_pictures()[preset.name].icon_id, scale=scale)
    button(column, "apply_preset", {"name": preset.name} | _AS_CLICKED, text=preset.name, translate=False)


class MOTION_STYLE_PT_gallery(Panel):
    """Moods, ages and manners in one click"""

    bl_label = "All Presets"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 26

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        found, problems = listed()
        shipped = [own for own in found if own.shipped]
        groups = {
            "Moods and Manners": [own for own in shipped if own.kind in ("mood", "")],
            "Bodies and Emphasis": [own for kind in ("body", "emphasis") for own in shipped if own.kind == kind],
            "Yours": [own for own in found if not own.shipped],
        }
        for heading, group in groups.items():
            if group:
                layout.label(text=heading)
                grid = layout.grid_flow(row_major=True, columns=min(len(group), _COLUMNS), even_columns=True)
                for preset in group:
                    _draw_preset(grid, preset, scale=3.6)
        if problems:
            layout.label(text=f"{len(problems)} of your presets cannot be read. See Preferences.", icon="ERROR")


def draw_first_choice(layout: UILayout) -> None:
    by_name = {preset.name: preset for preset in listed()[0]}
    column = layout.column(align=True)
    row = column.grid_flow(row_major=True, columns=len(_FIRST_CHOICE), even_columns=True, align=True)
    for name in filter(by_name.__contains__, _FIRST_CHOICE):
        _draw_preset(row, by_name[name], scale=2.7)
    column.popover(MOTION_STYLE_PT_gallery.__name__)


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
