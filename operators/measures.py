"""Measuring the active action for the panel."""

from collections.abc import Iterable

from bpy.props import StringProperty
from bpy.types import Context

from ..bridge import characters, reading
from ..bridge import references as clips
from ..core.analysis import expressivity
from . import references, status
from .base import Base


class MOTION_STYLE_OT_measure_expressivity(Base):
    """Measure how the hands gesture, against the reference clip that is marked neutral, or else the baseline"""

    bl_idname = "motion_style.measure_expressivity"
    bl_label = "Measure Expressivity"
    bl_options = set()
    requires = characters.require_track

    neutral: StringProperty(name="Neutral", description="The clip to measure against", options={"SKIP_SAVE"})

    def run(self, context: Context) -> Iterable[str]:
        rig = characters.require_rig()
        motion, name = reading.read(rig).motion, self.neutral or references.from_list("").get("neutral")
        expressivity.measure(motion)  # refuses where the report would only be empty
        status.add_finding(rig, "expressivity", expressivity.report(motion, clips.load(name, rig) if name else None))
        return []


CLASSES = (MOTION_STYLE_OT_measure_expressivity,)
