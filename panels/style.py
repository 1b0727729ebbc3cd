"""The reference clips, and the methods that use them."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..operators import references
from .common import RigPanel, button, paragraph

_NAME_SHARE = 0.62  # of a row in the list
_METHOD_ROWS = (
    ("blend", "transfer_style"),
    ("synthesize", "align_time"),
    ("swap_joints", "swap_bands"),
    ("swap_channels",),
    ("swap_components",),
    ("retarget",),
)


class MOTION_STYLE_UL_references(UIList):
    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, name_of_active: Any, *_: Any
    ) -> None:
        split = layout.split(factor=_NAME_SHARE, align=True)
        name = references.caption(references.name_of(item)) or "(deleted)"
        split.label(text=name, icon="ACTION" if item.rig else "FILE", translate=False)
        row = split.row(align=True)
        row.prop(item, "weight", text="")
        row.prop(item, "neutral", text="", icon="RADIOBUT_ON" if item.neutral else "RADIOBUT_OFF", emboss=False)


def reference_list(layout: UILayout, place: str) -> None:
    group = references.listed()
    layout.label(text="Reference Clips")
    layout.template_list(MOTION_STYLE_UL_references.__name__, place, group, "clips", group, "active", rows=2)
    row = layout.row(align=True)
    button(row, "reference_from_scene", text="Scene", icon="ADD")
    button(row, "reference_from_files", text="File", icon="ADD")
    button(row, "reference_remove", text="", icon="REMOVE")


class MOTION_STYLE_PT_style(RigPanel):
    bl_label = "Style"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        layout = self.layout
        group = references.listed()
        reference_list(layout, "style")
        if not group.clips:
            paragraph(layout, context, "Add a clip that has the style you want.", "INFO")
        column = layout.column(align=True)
        column.active = bool(group.clips)
        for effects in _METHOD_ROWS:
            row = column.row(align=True)
            for effect in effects:
                button(row, effect)
        button(layout, "save_style")
        button(layout, "scale_bands")
