"""The reference clips, and the methods that use them."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..core.recipes.step import caption
from ..operators import references
from .common import ToolPanel, button, paragraph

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
        name = caption(references.name_of(item)) or "(deleted)"
        name += " (neutral)" if item.neutral else ""
        split.label(text=name, icon="ACTION" if item.rig else "FILE", translate=False)
        split.prop(item, "weight", text="")


def reference_list(layout: UILayout, place: str) -> None:
    group = references.listed()
    layout.label(text="Reference Clips")
    layout.template_list(MOTION_STYLE_UL_references.__name__, place, group, "clips", group, "active", rows=2)
    row = layout.row(align=True)
    button(row, "reference_from_scene", text="Scene", icon="ADD")
    button(row, "reference_from_files", text="File", icon="ADD")
    button(row, "reference_remove", text="", icon="REMOVE")


class MOTION_STYLE_PT_style(ToolPanel):
    bl_label = "Style"

    def draw_rig(self, context: Context, rig: Object) -> None:
        layout = self.layout
        group = references.listed()
        reference_list(layout, "style")
        if 0 <= group.active < len(group.clips):
            layout.prop(group.clips[group.active], "neutral", text="This Is a Neutral Clip")
        else:
            paragraph(layout, context, "Add a clip that has the style you want.", "INFO")
        column = layout.column(align=True)
        column.active = bool(group.clips)
        for effects in _METHOD_ROWS:
            row = column.row(align=True)
            for effect in effects:
                button(row, effect)
        button(layout, "save_style")
        button(layout, "scale_bands")
