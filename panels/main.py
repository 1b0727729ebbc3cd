"""The Motion Style tab: the character, the first buttons, and the applied steps."""

from typing import Any

from bpy.types import Context, Object, UILayout

from .. import preferences
from ..bridge.data.tracks import track_of
from ..bridge.history import records
from ..bridge.preview import shown
from ..bridge.rig import characters
from ..core.anatomy import units
from ..core.errors import MotionError
from ..core.recipes.step import Step, settings_of
from ..operators import status
from .common import RigPanel, Sidebar, button, fact, paragraph, toggle

_MAIN_BUTTON_HEIGHT = 1.5  # of a usual button's
_ROLE_ABBREVIATIONS = {"left_": "L ", "right_": "R ", "upper_": "", "forearm": "elbow"}


def _draw_import_buttons(layout: UILayout) -> None:
    column = layout.column(align=True)
    button(column, "import_motion", icon="IMPORT")
    button(column, "add_sample", icon="OUTLINER_OB_ARMATURE")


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
        box = layout.box().column(align=True)
        box.label(text=rig.name, icon="OUTLINER_OB_ARMATURE", translate=False)
        if track := track_of(rig.animation_data):
            box.label(text=track.action.name, icon="ACTION", translate=False)
        box.label(text=_headline(found), icon="BLANK1")
        try:
            characters.require_editable(rig)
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
        row = layout.row(align=True)
        toggle(row, "compare", shown.original_beside(rig) is not None)
        button(row, "restore")


def _caption(step: Step) -> str:
    """The effect, with the first number that the user changed, or else its first setting if that is a number."""
    values = step.values()
    settings = settings_of(step.effect)
    numbers = [name for name, value in values.items() if isinstance(value, float) and name in settings]
    candidates = [name for name in numbers if values[name] != settings[name].default]
    first_setting = next(iter(settings), None)
    if first_setting in numbers:
        candidates.append(first_setting)
    detail = ""
    if candidates:
        name = candidates[0]
        unit = settings[name].unit or "×"
        detail = f"{values[name]:.3g} {unit}".replace(" °", "°")
    return f"{step.effect.label} {detail}"


class MOTION_STYLE_PT_steps(RigPanel):
    bl_label = "Applied Steps"

    def draw_rig(self, context: Context, rig: Object) -> None:
        steps = records.record_of(track_of(rig.animation_data)).steps
        column = self.layout.column(align=True)
        for index, step in enumerate(steps):
            row = column.row(align=True)
            eye = "HIDE_ON" if step.muted else "HIDE_OFF"
            button(row, "mute_step", {"index": index, "mute": not step.muted}, text="", icon=eye)
            named = row.row(align=True)
            named.active = not step.muted
            button(named, step.effect.name, {"step": index}, text=_caption(step))
            button(row, "remove_step", {"index": index}, text="", icon="X")
        if steps:
            button(self.layout, "save_preset")
        else:
            column.label(text="None yet")
        for note in status.notes(rig):
            paragraph(self.layout, context, note)


def _short_title(role: str) -> str:
    for word, short in _ROLE_ABBREVIATIONS.items():
        role = role.replace(word, short)
    return role.title()


class MOTION_STYLE_PT_rig(RigPanel):
    bl_label = "Rig"
    bl_options = {"DEFAULT_CLOSED"}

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
        if found["calibration_frames"]:
            paragraph(column, context, f"Calibration pose in the first {found['calibration_frames']} frame(s)", "INFO")
        column.separator()
        for role, bone in found["roles"].items():
            _, _, without_namespace = bone.rpartition(":")
            fact(column, _short_title(role), without_namespace or "(object)")


class MOTION_STYLE_PT_files(RigPanel):
    bl_label = "Files and Batches"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, rig: Object) -> None:
        _draw_import_buttons(self.layout)
        button(self.layout, "export_motion", icon="EXPORT")
        _draw_batch_buttons(self.layout)
