"""The list of reference clips, for the steps that take several."""

from typing import Any

from bpy.types import Context, Object, UIList

from ..core.recipes.step import caption
from ..operators import references
from .common import RigPanel, button, paragraph

_NAME_SHARE = 0.62  # of a row in the list


class MOTION_STYLE_UL_references(UIList):
    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, name_of_active: Any, *_: Any
    ) -> None:
        split = layout.split(factor=_NAME_SHARE, align=True)
        name = caption(references.name_of(item)) or "(deleted)"
        name += " (neutral)" if item.neutral else ""
        split.label(text=name, icon="ACTION" if item.rig else "FILE", translate=False)
        split.prop(item, "weight", text="")


class MOTION_STYLE_PT_references(RigPanel):
    bl_label = "Reference Clips"

    def draw_rig(self, context: Context, rig: Object) -> None:
        layout, group = self.layout, references.listed()
        layout.template_list(MOTION_STYLE_UL_references.__name__, "", group, "clips", group, "active", rows=2)
        row = layout.row(align=True)
        button(row, "reference_from_scene", text="Scene", icon="ADD")
        button(row, "reference_from_files", text="File", icon="ADD")
        button(row, "reference_remove", text="", icon="REMOVE")
        if 0 <= group.active < len(group.clips):
            layout.prop(group.clips[group.active], "neutral", text="This Is a Neutral Clip")
        else:
            paragraph(layout, context, "List clips here to blend several, or to learn a style from pairs.", "INFO")
        row = layout.row(align=True)
        button(row, "save_style")
        button(row, "save_profile", text="Save Gestures")
