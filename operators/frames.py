"""Steps hold seconds, and the interface shows frames."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import Object

from ..bridge.convert import reading
from ..bridge.data import current
from ..bridge.history import records
from ..bridge.rig import nla
from ..core.clip import timeline
from ..core.clip.timeline import Timeline
from ..core.errors import MotionError
from ..core.recipes.stack import Box
from ..core.settings import Setting
from . import watching

PREVIEW_RANGE = "preview_range"
PREVIEW_RANGE_TIP = "Take the start and the end from the Timeline's preview range"
_HALF_A_FRAME = 0.5
_SHORTEST = 1e-3  # seconds

# A field goes on showing the frame that was typed. If a change of tempo has moved its moment, the box says where to.
_typed: dict[Hashable, int] = {}


@dataclass(frozen=True)
class View:
    """Where the moments of a step's input are on the scene's timeline."""

    rig: Object
    first: float  # the action's frame
    duration: float  # of the input, in seconds like all below
    later: Timeline = ()  # of the steps after it
    start: float = 0.0
    stretch: float = 1.0  # what the step itself does to the time from its start on. It would do so to another end too
    index: int = 0  # of the step

    @staticmethod
    def of_new_step(rig: Object) -> "View":
        track = nla.track_in_hand(rig)
        first, last = (track and track.key_range()) or nla.frame_range(rig) or (1.0, 1.0)
        return View(rig, first, (last - first) / reading.fps_of(rig), index=len(records.record_of(track).steps))

    @staticmethod
    def of(rig: Object, box: Box) -> "View":
        """It reads no keys."""
        track = nla.track_in_hand(rig)
        record = records.record_of(track)
        first, last = json.loads(record.span) or (track.action.frame_range[:] if track else (1, 1))
        duration = float(timeline.backward(record.timeline[box.first :], np.array(last - first) / reading.fps_of(rig)))
        first += watching.new_edits(rig).slid
        start, end = (box.value(name) if name in box.settings else None for name in ("start", "end"))
        ends = np.array([start or 0, max(end or duration, (start or 0) + _SHORTEST)])
        stretch = np.ptp(timeline.forward(record.timeline[box.first : box.stop], ends)) / np.ptp(ends)
        return View(rig, first, duration, record.timeline[box.stop :], start or 0.0, float(stretch), box.first)

    @property
    def fps(self) -> float:
        return reading.fps_of(self.rig)

    def frame(self, name: str, seconds: float | None) -> int:
        if name == "end":
            seconds = self.start + self.stretch * ((self.duration if seconds is None else seconds) - self.start)
        at = float(timeline.forward(self.later, np.array(seconds or 0.0)))
        return round(nla.scene_frame(self.rig, self.first + at * self.fps))

    def shown(self, setting: Setting, seconds: float | None) -> float:
        """A moment's or a deadline's frame, or the frames of a duration. A deadline that is not set shows as zero."""
        if setting.deadline:
            return round(nla.scene_frame(self.rig, self.first + seconds * self.fps)) if seconds else 0
        if not setting.moment:
            return (seconds or 0) * self.fps
        return _typed.get(self._key(setting, seconds), self.frame(setting.name, seconds or None))

    def _key(self, setting: Setting, seconds: float | None) -> Hashable:
        track = nla.track_in_hand(self.rig)
        return (
            track and track.action.session_uid,
            self.index,
            setting.name,
            round(seconds or 0, 4),
            self.first,
            self.fps,
        )

    def meant(self, setting: Setting, frames: float) -> float | None:
        """The reverse."""
        if setting.deadline:
            since_start = nla.scene_frame(self.rig, frames, inverse=True) - self.first
            return max(since_start, 1) / self.fps if frames else None
        if not setting.moment:
            return frames / self.fps
        if seconds := self.seconds(setting.name, frames):
            _typed[self._key(setting, seconds)] = round(frames)
        return seconds

    def seconds(self, name: str, frame: float) -> float | None:
        """None for the clip's own start or end."""
        at = (nla.scene_frame(self.rig, frame, inverse=True) - self.first) / self.fps
        seconds = float(timeline.backward(self.later, np.array(at)))
        if name != "end":
            return round(seconds, 6) if seconds * self.fps > _HALF_A_FRAME else None
        seconds = self.start + (seconds - self.start) / self.stretch
        is_the_end = abs(seconds - self.duration) * self.fps < _HALF_A_FRAME
        return None if is_the_end else max(round(seconds, 6), _SHORTEST)


def preview_range() -> tuple[int, int]:
    scene = current.scene()
    if not scene.use_preview_range:
        raise MotionError("There is no preview range. Press P over the Timeline, and drag one.")
    return scene.frame_preview_start, scene.frame_preview_end


def in_seconds(settings: Mapping[str, Setting]) -> list[Setting]:
    return [setting for setting in settings.values() if setting.unit == "s"]


def name_of(setting: Setting) -> str:
    """Of the property that shows a setting."""
    if setting.unit != "s":
        return setting.name
    return f"{setting.name}_frame" if setting.moment or setting.deadline else f"{setting.name}_frames"


def declare(setting: Setting, **more: Any) -> Any:
    tip = setting.tip.removesuffix(", from the clip's start")
    if setting.moment or setting.deadline:
        tip += ". Zero leaves it unset" * setting.deadline
        return IntProperty(name=f"{setting.title} Frame", description=tip, **more)
    return FloatProperty(name=f"{setting.title} (frames)", description=tip, soft_min=0, precision=1, step=100, **more)


def declare_for_operator(settings: Mapping[str, Setting]) -> dict[str, Any]:
    declared = {name_of(setting): declare(setting, options={"SKIP_SAVE"}) for setting in in_seconds(settings)}
    if "end" in settings:
        declared[PREVIEW_RANGE] = BoolProperty(
            name="Preview Range", description=PREVIEW_RANGE_TIP, options={"SKIP_SAVE"}
        )
    return declared


def show(operator: Any, settings: Mapping[str, Setting], view: View) -> None:
    for setting in in_seconds(settings):
        setattr(operator, name_of(setting), view.shown(setting, getattr(operator, setting.name)))


def settle(operator: Any, settings: Mapping[str, Setting], view: View) -> None:
    """Have an operator's seconds and frames agree. Frames that were given or changed win."""
    if getattr(operator, PREVIEW_RANGE, False):
        operator.preview_range = False
        operator.start_frame, operator.end_frame = preview_range()
    for setting in in_seconds(settings):
        frames = getattr(operator, name_of(setting))
        agrees = abs(frames - view.shown(setting, getattr(operator, setting.name))) < 1e-3
        if operator.properties.is_property_set(name_of(setting)) and not agrees:
            setattr(operator, setting.name, view.meant(setting, frames) or 0)
    show(operator, settings, view)
