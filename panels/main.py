"""The Motion Style tab: the character, the first buttons, its rig and its files."""

from typing import Any

from bpy.types import Context, Object, UILayout

from .. import preferences
from ..bridge.data import scene_range
from ..bridge.preview import shown
from ..bridge.rig import characters, nla
from ..core.anatomy import units
from ..core.errors import MotionError
from ..operators import status
from .common import RigPanel, Sidebar, ToolPanel, button, fact, paragraph, toggle

_MAIN_BUTTON_HEIGHT = 1.5  # of a usual button's
_ROLE_ABBREVIATIONS = {"left_": "L ", "right_": "R ", "upper_": "", "forearm": "elbow"}


def _draw_import_buttons(layout: UILayout) -> None:
    column = layout.column(align=True)
    button(column, "import_motion", icon="IMPORT")
    button(column, "add_sample", icon="OUTLINER_OB_ARMATURE")
    button(column, "add_sample_set", icon="MESH_GRID")


def _draw_batch_buttons(layout: UILayout) -> None:
    for operators in (("apply_to_actions", "apply_to_files"), ("build_stimuli", "tally")):
        column = layout.column(align=True)
        for operator in operators:
            button(column, operator)


def _headline(found: dict[str, Any] | None) -> str:
    if found is None:
        return "Reading..."
    if "height" not in found:
        return "Rigify human" if found.get("rigify") else "Not inspected"
    duration = f"{found['duration']:.1f} s"
    if not found["humanoid"]:
        return f"No humanoid, {duration}"
    doubt = "?" if found["unit"] == units.ASSUMED else ""
    return f"{found['height']:.2f} m{doubt}, {duration}"


def _draw_character(layout: UILayout, rig: Object, found: dict[str, Any] | None) -> None:
    layout.label(text=rig.name, icon="OUTLINER_OB_ARMATURE", translate=False)
    track = nla.track_in_hand(rig)
    strips = nla.playing_strips(rig)
    playing = track.action.name if track else f"{len(strips)} NLA strips" if strips else "Pick Action"
    row = layout.row(align=True)
    button(row, "play_action", text=playing, icon="ACTION" if track or not strips else "NLA", translate=False)
    toggle(row, "follow_range", scene_range.follows(), text="", icon="PREVIEW_RANGE")
    if strips:
        button(row, "flatten_nla", text="", icon="NLA_PUSHDOWN")
    row = layout.row(align=True)
    button(row, "load_motion", icon="FILEBROWSER")
    button(row, "load_from_rig", text="", icon="ARMATURE_DATA")
    layout.label(text=_headline(found), icon="BLANK1")


class MOTION_STYLE_PT_main(Sidebar):
    bl_label = "Motion Style"

    def draw(self, context: Context) -> None:
        if status.progress:
            done, total = status.progress
            self.layout.progress(factor=done / total, text=f"{done} of {total}. Esc stops")
        try:
            self.draw_rig(context, characters.require_rig())
        except MotionError as error:
            paragraph(self.layout, context, str(error), "INFO")
            _draw_import_buttons(self.layout)
            _draw_batch_buttons(self.layout)

    def draw_rig(self, context: Context, rig: Object) -> None:
        layout = self.layout
        found = status.findings(rig)
        track = nla.track_in_hand(rig)
        _draw_character(layout.box().column(align=True), rig, found)
        try:
            nla.require_changeable(rig)
            if found and "error" in found:
                raise MotionError(found["error"])
        except MotionError as error:
            paragraph(layout, context, str(error), "ERROR")
            if track and track.action.library:
                button(layout, "make_local", icon="DUPLICATE")
        if found and found.get("constrained"):
            paragraph(layout, context, "Constraints move some bones. If an effect refuses, use a baked copy.", "INFO")
            button(layout, "bake_copy")
        row = layout.row()
        row.scale_y = _MAIN_BUTTON_HEIGHT
        button(row, "child", {"age": preferences.value("child_age")}, icon="USER")
        button(row, "elder")
        row = layout.row(align=True)
        toggle(row, "compare", shown.original_beside(rig) is not None)
        button(row, "restore")


class MOTION_STYLE_PT_tools(RigPanel):
    bl_label = "Tools"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        """Its sub-panels hold all."""


def _short_title(role: str) -> str:
    for word, short in _ROLE_ABBREVIATIONS.items():
        role = role.replace(word, short)
    return role.title()


class MOTION_STYLE_PT_rig(ToolPanel):
    bl_label = "Rig"

    def draw_rig(self, context: Context, rig: Object) -> None:
        row = self.layout.row(align=True)
        button(row, "correct_rig")
        button(row, "inspect", text="", icon="FILE_REFRESH")
        button(self.layout, "bake_copy")
        found = status.findings(rig)
        if not found or "height" not in found:
            return
        column = self.layout.column(align=True)
        fact(column, "Height", f"{found['height']:.2f} m")
        fact(column, "Unit", found["unit"])
        fact(column, "Floor", f"{found['floor']:.2f} m")
        fact(column, "Rate", f"{found['rate']:.4g} fps")
        for name in found["holds"]:
            fact(column, "Holds", name)
        if found["calibration_frames"]:
            paragraph(column, context, f"Calibration pose in the first {found['calibration_frames']} frame(s)", "INFO")
        column.separator()
        for role, bone in found["roles"].items():
            _, _, without_namespace = bone.rpartition(":")
            fact(column, _short_title(role), without_namespace or "(object)")


class MOTION_STYLE_PT_files(ToolPanel):
    bl_label = "Files and Batches"

    def draw_rig(self, context: Context, rig: Object) -> None:
        _draw_import_buttons(self.layout)
        button(self.layout, "export_motion", icon="EXPORT")
        _draw_batch_buttons(self.layout)
