"""The sidebar's first panel, laid out like the modifier stack: the character, the presets, and the steps."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ..bridge.data import scene_range
from ..bridge.rig import characters, nla
from ..core.anatomy import units
from ..core.errors import MotionError
from ..operators import status
from . import presets, stack
from .common import Sidebar, button, paragraph, toggle


def _headline(found: dict[str, Any] | None) -> str:
    if found is None:
        return "Reading..."
    if "height" not in found:
        return "Rigify human" if found.get("rigify") else ""
    if not found["humanoid"]:
        return "No humanoid"
    return f"{found['height']:.2f} m{'?' * (found['unit'] == units.ASSUMED)}"


def _draw_character(layout: UILayout, rig: Object) -> None:
    row = layout.row()
    row.label(text=rig.name, icon="OUTLINER_OB_ARMATURE", translate=False)
    right = row.row()
    right.alignment = "RIGHT"
    right.label(text=_headline(status.findings(rig)))
    track, strips = nla.track_in_hand(rig), nla.playing_strips(rig)
    playing = track.action.name if track else f"{len(strips)} NLA strips" if strips else "Pick Action"
    row = layout.row(align=True)
    button(row, "play_action", text=playing, icon="ACTION" if track or not strips else "NLA", translate=False)
    toggle(row, "follow_range", scene_range.follows(), text="", icon="PREVIEW_RANGE")
    if strips:
        button(row, "flatten_nla", text="", icon="NLA_PUSHDOWN")
    row = layout.row(align=True)
    button(row, "load_motion", icon="FILEBROWSER")
    button(row, "load_from_rig", text="", icon="ARMATURE_DATA")


def _draw_obstacle(layout: UILayout, context: Context, rig: Object) -> None:
    """Why no step can be added, if that is so."""
    try:
        nla.require_changeable(rig)
        if error := (status.findings(rig) or {}).get("error"):
            raise MotionError(error)
    except MotionError as error:
        paragraph(layout, context, str(error), "INFO")
        if (track := nla.track_in_hand(rig)) and track.action.library:
            button(layout, "make_local", icon="DUPLICATE")


class MOTION_STYLE_PT_main(Sidebar):
    bl_label = "Motion Style"

    def draw(self, context: Context) -> None:
        layout = self.layout
        row = layout.row(align=True)
        for words, share in status.progress:  # in the buttons' place, so that nothing moves
            row.progress(factor=share, text=words)
        if not status.progress:
            button(row, "import_motion", text="Import", icon="IMPORT")
            button(row, "export_motion", text="Export", icon="EXPORT")
        try:
            rig = characters.require_rig()
        except MotionError as error:
            paragraph(layout, context, str(error), "INFO")
            column = layout.column(align=True)
            button(column, "add_sample", icon="OUTLINER_OB_ARMATURE")
            button(column, "add_sample_set", icon="MESH_GRID")
            return
        _draw_character(layout.box().column(align=True), rig)
        _draw_obstacle(layout, context, rig)
        presets.draw_first_choice(layout)
        stack.draw(layout, context, rig)
