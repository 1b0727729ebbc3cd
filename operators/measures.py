"""Measuring the active action for the panel."""

from typing import Any

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event

from .. import api
from ..bridge.convert import reading
from ..bridge.data import current
from ..bridge.io import references as clips
from ..bridge.rig import characters, nla
from ..core.analysis import expressivity
from ..core.analysis.quality import TOO_SHORT, Judging
from ..core.errors import MotionError
from ..core.notes import Note
from ..core.settings import describe
from . import properties, references, status
from .base import Base, Told
from .interruptible import Interruptible


class MOTION_STYLE_OT_measure_expressivity(Base):
    """Measure how the hands gesture, against the reference clip that is marked neutral, or else the baseline"""

    bl_idname = "motion_style.measure_expressivity"
    bl_label = "Measure Expressivity"
    bl_options = set()
    requires = nla.require_motion

    neutral: StringProperty(name="Neutral", description="The clip to measure against", options={"SKIP_SAVE"})

    def run(self, context: Context) -> Told:
        rig = characters.require_rig()
        motion = clips.played_by(rig)
        neutral_name = self.neutral or next(iter(references.from_list().get("neutral", ())), None)
        expressivity.measure(motion)  # refuses where the report would only be empty
        neutral = clips.load(neutral_name, rig) if neutral_name else None
        status.add_finding(rig, "expressivity", expressivity.report(motion, neutral))
        return []


class MOTION_STYLE_OT_check_quality(Interruptible):
    """Grade the action's physics, feet, pops, jitter and loop"""

    bl_idname = "motion_style.check_quality"
    bl_label = "Check Quality"
    requires = nla.require_motion

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._clicked = True
        return self.execute(context)

    def run(self, context: Context) -> Told:
        rig = characters.require_rig()
        settings = properties.values(self, describe(Judging))
        found = api.inspect(rig, **settings)["quality"]
        if found is None:
            raise MotionError(TOO_SHORT)
        timeline = {"start": (nla.frame_range(rig) or (0,))[0], "fps": reading.fps_of(rig)}
        status.add_finding(rig, "quality", found | timeline)
        return [Note.done(f"The verdict is {found['verdict']}.")]


MOTION_STYLE_OT_check_quality.__annotations__ = properties.declare_all(describe(Judging))


class MOTION_STYLE_OT_go_to_frame(Base):
    """Go to this frame"""

    bl_idname = "motion_style.go_to_frame"
    bl_label = "Go to Frame"
    bl_options = {"INTERNAL"}

    frame: IntProperty(name="Frame", description="The frame to show")

    def run(self, context: Context) -> None:
        current.scene().frame_set(self.frame)


CLASSES = (MOTION_STYLE_OT_measure_expressivity, MOTION_STYLE_OT_check_quality, MOTION_STYLE_OT_go_to_frame)
