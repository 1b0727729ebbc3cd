"""Previews, Compare and rendering."""

from collections.abc import Iterable
from pathlib import Path

from bpy.props import BoolProperty, EnumProperty, IntVectorProperty
from bpy.types import Context, Object

from .. import api
from ..bridge.convert import reading
from ..bridge.data import current
from ..bridge.history import records
from ..bridge.preview import shown
from ..bridge.rig import characters, nla
from ..core.errors import MotionError
from .base import Base, any_rig
from .files import SavesFile

_FIGURES = [
    ("MANIKIN", "Manikin", "A wooden figure built to the rig"),
    ("POINTS", "Points", "A light at each main joint"),
]


class MOTION_STYLE_OT_preview(Base):
    """Show the character as a wooden manikin, as point lights, or as itself"""

    bl_idname = "motion_style.preview"
    bl_label = "Preview"
    requires = any_rig

    look: EnumProperty(
        name="Look", description="What to show", items=[*_FIGURES, ("NONE", "Own", "The character's own mesh")]
    )

    def run(self, context: Context) -> None:
        api.preview(self.look)


def _can_compare(rig: Object) -> None:
    if not shown.original_beside(rig) and not records.record_of(nla.track_in_hand(rig)).recipe:
        raise MotionError("No step has been applied to this action yet, so there is nothing to compare.")


class MOTION_STYLE_OT_compare(Base):
    """Stand the original beside the result, or take it away again"""

    bl_idname = "motion_style.compare"
    bl_label = "Compare"
    bl_options = {"UNDO"}
    requires = _can_compare

    show: BoolProperty(name="Show", description="Show the original, or remove it", default=True, options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        api.compare(self.show)


class MOTION_STYLE_OT_trails(Base):
    """Draw the paths of hands, feet and head: wider and brighter where they are faster"""

    bl_idname = "motion_style.trails"
    bl_label = "Trails"
    bl_options = {"UNDO"}
    requires = any_rig

    show: BoolProperty(name="Show", description="Draw the trails, or remove them", default=True, options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        api.trails(self.show)


class MOTION_STYLE_OT_forces(Base):
    """Draw the centre of mass, and the ground force as an arrow that is one leg long at one body weight"""

    bl_idname = "motion_style.forces"
    bl_label = "Show Forces"
    bl_options = {"UNDO"}
    requires = nla.require_motion

    show: BoolProperty(name="Show", description="Draw them, or remove them", default=True, options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        api.forces(self.show)


class MOTION_STYLE_OT_render(SavesFile):
    """Render the character, and its original if Compare is on, with a camera that frames them"""

    bl_idname = "motion_style.render"
    bl_label = "Render Preview"
    requires = any_rig

    format: EnumProperty(
        name="Format",
        description="The type of file. From a script, the path's ending decides",
        items=[
            ("MP4", "Video", "The whole action"),
            ("PNG", "Picture", "The current frame, or every frame if the name has ####"),
        ],
    )
    look: EnumProperty(
        name="Look", description="What to show", items=[*_FIGURES, ("SKIN", "Own", "The character's own mesh")]
    )
    size: IntVectorProperty(name="Size", description="Width and height", size=2, default=(960, 540), subtype="XYZ")

    def run(self, context: Context) -> Iterable[str]:
        rig = characters.require_rig()
        action = rig.animation_data.action if rig.animation_data else None
        start = action.curve_frame_range[0] if action else 0
        seconds = (current.scene().frame_current - start) / reading.fps_of(rig)
        with_trails = bool(shown.trails_of(rig))
        api.render(self.filepath, look=self.look, size=tuple(self.size), time=seconds, trails=with_trails)
        return [f"Wrote {Path(self.filepath).name}."]


CLASSES = (
    MOTION_STYLE_OT_preview,
    MOTION_STYLE_OT_compare,
    MOTION_STYLE_OT_trails,
    MOTION_STYLE_OT_forces,
    MOTION_STYLE_OT_render,
)
