"""An artist's own keys, as a step on a clip's samples. In Blender, the exact result is made on the keys themselves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...clip import timeline, timing
from ...clip.edit import Edit, changed_channels
from ...clip.motion import Motion
from ...clip.timeline import Timing
from ...notes import Note
from ...settings import setting
from ..base import Context
from . import hand_difference
from .hand_difference import CHANNELS, Difference

NOT_JOINED = Note.warning("The hand edits were made on a clip that is no longer joined.")


@dataclass(frozen=True)
class HandEdits:
    """Keys that you set, moved or deleted between two steps. They are found by themselves"""

    difference: str = setting("", learnt=True, tip="What was keyed")

    @property
    def parsed(self) -> Difference:
        return hand_difference.parsed(self.difference)


def renamed(settings: HandEdits, name_now: Callable[[str], str]) -> HandEdits:
    return HandEdits(settings.parsed.renamed(name_now).as_text())


@lru_cache(maxsize=8)  # each draft of a drag asks again
def rescaled(settings: HandEdits, factor: float) -> HandEdits:
    return HandEdits(settings.parsed.rescaled(factor).as_text())


def missing_bone(name: str) -> Note:
    return Note.warning(f"There is no bone '{name}', so its hand edits are left out.")


def _on_frames(motion: Motion, own: Timing) -> Edit:
    """With the artist's timing, and a sample on each frame of its timeline, which is where keys are set."""
    motion = motion.with_setup(frame_time=motion.frame_time)
    rate = timing.key_rate(motion)
    if own.time_map is None or own.duration is None:
        return Edit(timing.at_exact_rate(motion, rate), same_poses=True)
    timing.check_length(own.duration * rate, len(motion.skeleton))
    seconds = np.arange(max(round(own.duration * rate), 1) + 1) / rate
    moments = np.interp(seconds, own.time_map.result, own.time_map.source)
    return Edit(timing.sample(motion, moments, rate), own.time_map, joins=own.joins)


def hand_edits(motion: Motion, settings: HandEdits, context: Context) -> Edit:
    difference = settings.parsed
    own = difference.timing.on(context.timeline, motion.duration) if difference.timing else Timing()
    landed = difference.landings([*context.timeline, own]) / motion.frame_time
    if not timeline.in_order(landed).any():
        return Edit(motion, notes=(NOT_JOINED,))
    timed = _on_frames(motion, own)
    result = timed.motion
    frames = result.times / result.frame_time
    weights = np.interp(timeline.backward([own], result.times), motion.times, context.frames)
    changed = changed_channels(motion, timed)
    arrays = {change.channel: np.array(getattr(result, change.channel)) for change in difference.changes}
    notes = []
    for bone, channel, change in difference.changes_at(landed, frames):
        if bone not in result.skeleton.names:
            notes.append(missing_bone(bone))
            continue
        joint = result.skeleton.names.index(bone)
        changed[joint, CHANNELS.index(channel)] = True
        change = change * result.scaling.size if channel == "translations" else change
        arrays[channel][:, joint] = hand_difference.with_change(channel, arrays[channel][:, joint], change, weights)
    marks = {name: own for name, own in difference.marks_at(landed, frames).items() if name in result.marks()}
    fields: dict[str, Any] = arrays | marks
    return replace(timed, motion=replace(result, **fields), notes=tuple(notes), changed=changed, same_poses=False)
