"""What the sidebar's panels share."""

import textwrap
from typing import TYPE_CHECKING, Any, cast

from bpy.types import Context, Object, Panel, Region, UILayout

from ..bridge.data import current
from ..bridge.rig import characters
from ..core.errors import MotionError
from ..core.notes import Remark

# Pixels at an interface scale of 1.
_MARGINS = 75
_ICON_WIDTH = 20
_LETTER_WIDTH = 5.9

_SHORTEST_LINE = 12  # letters
_LINE_SPACING = 0.8  # of a button's height
_NAME_SHARE = 0.36  # of a fact's width


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motion Style"
    if TYPE_CHECKING:
        layout: UILayout  # never None while drawing


class RigPanel(Sidebar):
    """A closed panel below the steps, which shows while a character is selected."""

    bl_options = {"DEFAULT_CLOSED"}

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
    has_icon = icon != "NONE"
    width = cast(Region, context.region).width / current.preferences().system.ui_scale - _MARGINS
    if has_icon:
        width -= _ICON_WIDTH
    letters = max(int(width / _LETTER_WIDTH), _SHORTEST_LINE)
    column = layout.column(align=True)
    column.scale_y = _LINE_SPACING
    for line in textwrap.wrap(text, letters):
        column.label(text=line, icon=icon, translate=False)
        if has_icon:
            icon = "BLANK1"  # indents the later lines


def draw_remark(layout: UILayout, context: Context, remark: Remark) -> None:
    paragraph(layout, context, remark.text, "ERROR" if remark.is_warning else "INFO")


def place_button(layout: UILayout, part: str, frame: int, icon: str = "TIME") -> None:
    """It names a body part and a frame, and goes there."""
    text = f"{part[:1].upper()}{part[1:]}, frame {frame}" if part else f"Frame {frame}"
    button(layout, "go_to_frame", {"frame": frame}, text=text, icon=icon, translate=False)


def fact(layout: UILayout, name: str, value: str) -> None:
    split = layout.split(factor=_NAME_SHARE)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=name)
    split.label(text=value, translate=False)


def button(layout: UILayout, operator: str, values: dict[str, Any] | None = None, **looks: Any) -> None:
    """`values` are the operator's properties, and `looks` the arguments of UILayout.operator."""
    properties = layout.operator(f"motion_style.{operator}", **looks)
    for name, value in (values or {}).items():
        setattr(properties, name, value)


def toggle(layout: UILayout, operator: str, showing: bool, **looks: Any) -> None:
    """A button that stays pressed while what its operator shows is there."""
    button(layout, operator, {"show": not showing}, depress=showing, **looks)
