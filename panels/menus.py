"""Entries in Blender's own menus, which also make the operators searchable."""

from typing import Any

import bpy
from bpy.types import Context, Menu

from ..core.formats.files import READERS
from ..operators.contacts import marks_of_active
from .add_step import MOTION_STYLE_MT_add_step
from .common import button

TOOLS = """apply_preset restore compare preview trails forces render check_quality measure_expressivity
save_preset save_style save_profile apply_to_actions apply_to_files build_stimuli tally
correct_rig inspect bake_copy make_local load_motion flatten_nla update_steps refresh apply_steps"""


class MOTION_STYLE_MT_all(Menu):
    bl_label = "Motion Style"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.menu(MOTION_STYLE_MT_add_step.__name__, icon="ADD")
        layout.separator()
        for name in TOOLS.split():
            button(layout, name)


def _submenu_entry(menu: Any, context: Context) -> None:
    menu.layout.menu(MOTION_STYLE_MT_all.__name__)


def _add_entry(menu: Any, context: Context) -> None:
    button(menu.layout, "add_sample", icon="OUTLINER_OB_ARMATURE")
    button(menu.layout, "add_sample_set", icon="MESH_GRID")


def _import_entry(menu: Any, context: Context) -> None:
    button(menu.layout, "import_motion", text=f"Motion Style ({', '.join(READERS[:5])} and more)")


def _export_entry(menu: Any, context: Context) -> None:
    button(menu.layout, "export_motion", text="Motion Style (.bvh, .csv, .glb, .fbx, .vrma)")


def _timeline_entry(header: Any, context: Context) -> None:
    if marks_of_active():
        row = header.layout.row(align=True)
        button(row, "paint_contacts", icon="BRUSH_DATA")
        row.operator_menu_enum("motion_style.paint_contacts", "part", text="", icon="ADD")
        button(row, "mark_contacts", {"state": "NONE"}, text="", icon="X")


ENTRIES: list[tuple[Any, Any]] = [
    (bpy.types.DOPESHEET_HT_header, _timeline_entry),
    (bpy.types.VIEW3D_MT_object, _submenu_entry),
    (bpy.types.VIEW3D_MT_pose, _submenu_entry),
    (bpy.types.VIEW3D_MT_add, _add_entry),
    (bpy.types.TOPBAR_MT_file_import, _import_entry),
    (bpy.types.TOPBAR_MT_file_export, _export_entry),
]
