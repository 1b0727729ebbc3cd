"""Correcting foot contacts."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis.contacts import find_contacts
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...errors import MotionError
from ...settings import setting
from ..base import Context


@dataclass(frozen=True)
class MarkContacts:
    """Keep the foot contacts with the clip, where they can be corrected. Later effects plant the feet by them"""

    state: str = setting(
        "detected",
        tip="What to mark",
        choices={
            "detected": "What is detected there",
            "planted": "On the ground",
            "lifted": "Off the ground",
            "none": "Remove all marks, so that contacts are detected afresh each time",
        },
    )
    foot: str = setting(
        "both", tip="Which foot", choices={"both": "Both feet", "left": "The left", "right": "The right"}
    )
    point: str = setting(
        "both", tip="Which part of the foot", choices={"both": "Heel and toe", "heel": "The heel", "toe": "The toe"}
    )
    start: float | None = setting(
        None, limits=(0, 100_000), usual=(0, 60), unit="s", tip="The first moment to mark, from the clip's start"
    )
    end: float | None = setting(
        None, limits=(0, 100_000), usual=(0, 60), unit="s", tip="The last moment to mark, from the clip's start"
    )


def mark_contacts(motion: Motion, settings: MarkContacts, context: Context) -> Edit:
    if settings.state == "none":
        return Edit(replace(motion, contacts=None), same_poses=True)
    start = settings.start or 0
    end = motion.duration if settings.end is None else settings.end
    half_frame = 0.5 / motion.rate
    frames = (motion.times > start - half_frame) & (motion.times < end + half_frame)
    if not frames.any():
        raise MotionError(
            f"No frame of this {motion.duration:.2f} s clip lies between the start and the end. Give them in seconds."
        )
    feet = [settings.foot in ("both", side) for side in ("left", "right")]
    points = [settings.point in ("both", point) for point in ("heel", "toe")]
    chosen = frames[:, None, None] & np.outer(feet, points)
    if settings.state == "detected":
        state = find_contacts(replace(motion, contacts=None))
    else:
        state = np.full(chosen.shape, settings.state == "planted")
    return Edit(replace(motion, contacts=np.where(chosen, state, find_contacts(motion))), same_poses=True)
