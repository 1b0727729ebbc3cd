"""What the redo panels of effects and presets share. Each operator has `settings`, with a property for each."""

from collections.abc import Sequence
from typing import Any

from bpy.props import BoolProperty
from bpy.types import Object, UILayout

from ..bridge.data import current, stored
from ..bridge.rig import characters
from ..core.recipes.step import Keying
from ..core.settings import describe
from . import frames, properties

KEYING = {name: setting for name, setting in describe(Keying).items() if name != "muted"}
LABEL_SHARE = 0.4  # of a row, as Blender splits it


def selected_bones_option() -> Any:
    return BoolProperty(
        name="Only Selected Bones", description="Change only the bones that are selected", options={"SKIP_SAVE"}
    )


def selected_rigs() -> list[Object]:
    """With the active one, but not the originals that Compare stands beside them."""
    selected = {characters.rig_of(obj) for obj in current.view_layer().objects.selected}
    others = {rig for rig in selected if rig and not stored.get(rig, "original_of")}
    return list(others | {characters.require_rig()})


def draw_setting(operator: Any, layout: UILayout, name: str) -> None:
    setting = operator.settings.get(name)
    layout.prop(operator, frames.name_of(setting) if setting else name)
    if name == "end":
        layout.prop(operator, frames.PREVIEW_RANGE, icon="PREVIEW_RANGE")


def draw_section(operator: Any, title: str, names: Sequence[str]) -> None:
    if not names:
        return
    header, body = operator.layout.panel(f"motion_style_{title}", default_closed=True)
    header.label(text=title)
    for name in names if body else ():  # there is no body while the section is closed
        draw_setting(operator, body, name)


def draw_range(operator: Any, names: Sequence[str]) -> None:
    """The influence is left to the step's box, where it can be keyed."""
    shown = [name for name in names if name not in ("influence", "world")]
    if "bones" in shown:
        draw_section(operator, "Range and Bones", [*shown, "selected_bones"])
    else:
        draw_section(operator, "Range", shown)


def values(operator: Any, view: frames.View) -> dict[str, Any]:
    frames.settle(operator, operator.settings, view)
    found = properties.values(operator, operator.settings)
    if getattr(operator, "selected_bones", False):
        found["bones"] = characters.selected_bones(characters.require_rig())
    return found
