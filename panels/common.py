"""What the sidebar's panels share."""

import textwrap
from typing import TYPE_CHECKING, Any, cast

from bpy.types import Context, Object, Panel, UILayout

from ..bridge.data import current
from ..bridge.rig import characters
from ..core.errors import MotionError


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motion Style"
    if TYPE_CHECKING:
        layout: UILayout  # never None while drawing


class RigPanel(Sidebar):
    """A sub-panel that shows while a character is selected."""

    bl_parent_id = "MOTION_STYLE_PT_main"

    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            characters.require_rig()
        except MotionError:
            return False
        return True

    def draw(self, context: Context) -> None:
        try:
            self.draw_rig(context, characters.require_rig())
        except MotionError as error:
            paragraph(self.layout, context, str(error), "ERROR")

    def draw_rig(self, context: Context, rig: Object) -> None:
        raise NotImplementedError


def paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:
    """Labels do not wrap by themselves."""
    letters = (
        cast(Any, context.region).width / current.preferences().system.ui_scale - 75 - 20 * (icon != "NONE")
    ) / 5.9
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 12))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


def fact(layout: UILayout, name: str, value: str) -> None:
    split = layout.split(factor=0.36)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=name)
    split.label(text=value, translate=False)


def button(layout: UILayout, operator: str, values: dict[str, Any] | None = None, **looks: Any) -> None:
    properties = layout.operator(f"motion_style.{operator}", **looks)
    for name, value in (values or {}).items():
        setattr(properties, name, value)
