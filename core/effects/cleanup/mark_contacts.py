"""Correcting the contacts of the feet, and of the body's other parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.skeleton import SIDES
from ...contact.feet import find_contacts
from ...contact.hands.uses import OF_ONE_HAND, USES, find_uses
from ...contact.touches import PARTS, find_touches
from ...maths.vectors import Array
from ...settings import moment, setting
from ..base import Context
from ..scope import empty_range_error


@dataclass(frozen=True)
class MarkContacts:
    """Keep the contacts with the clip, where they can be corrected. Later effects hold the body by them"""

    state: str = setting(
        "detected",
        tip="What to mark",
        choices={
            "detected": "What is detected there",
            "planted": "On the ground, or on whatever it touches",
            "lifted": "Free to move",
            "none": "Remove all marks, so that contacts are detected afresh each time",
        },
    )
    part: str = setting(
        "auto",
        label="Body Part",
        tip="What touches",
        choices={
            "auto": "The feet. Detecting both whole feet detects every other part too",
            "feet": "Only the feet",
            **{part: f"The {part.replace('_', ' ')}" for part in PARTS},
            "grip": "Both hands, on one thing",
            **{f"{side}_{use}": f"The {side} hand {does}" for use, does in OF_ONE_HAND.items() for side in SIDES},
        },
    )
    foot: str = setting(
        "both", tip="Which foot", choices={"both": "Both feet", "left": "The left", "right": "The right"}
    )
    point: str = setting(
        "both", tip="Which part of the foot", choices={"both": "Heel and toe", "heel": "The heel", "toe": "The toe"}
    )
    start: float | None = moment("The first moment to mark, from the clip's start")
    end: float | None = moment("The last moment to mark, from the clip's start")


def _chosen_frames(motion: Motion, settings: MarkContacts) -> Array:
    """True from the start to the end, (frames,)."""
    start = settings.start or 0
    end = motion.duration if settings.end is None else settings.end
    half_frame = 0.5 / motion.rate
    frames = (motion.times > start - half_frame) & (motion.times < end + half_frame)
    if not frames.any():
        raise empty_range_error(motion.duration)
    return frames


def _chosen_points(settings: MarkContacts) -> Array:
    """Of the feet, (left and right, heel and toe)."""
    feet = [settings.foot in ("both", side) for side in ("left", "right")]
    points = [settings.point in ("both", point) for point in ("heel", "toe")]
    return np.outer(feet, points) & (settings.part in ("auto", "feet"))


def _chosen_parts(settings: MarkContacts, parts: Sequence[str]) -> Array:
    """Of some that are not the feet, (parts,)."""
    whole_body = settings.part == "auto" and settings.state == "detected" and settings.foot == settings.point == "both"
    return np.array([whole_body or part == settings.part for part in parts])


def _marked(motion: Motion, find: Callable[[Motion], Array], chosen: Array, state: str) -> Array:
    """What `find` gives, (frames, ...), with the chosen entries in this state."""
    wanted = find(motion.unmarked()) if state == "detected" else state == "planted"
    return np.where(chosen, wanted, find(motion))


def mark_contacts(motion: Motion, settings: MarkContacts, context: Context) -> Edit:
    if settings.state == "none":
        return Edit(motion.unmarked(), same_poses=True)
    frames = _chosen_frames(motion, settings)
    points = _chosen_points(settings)
    result = motion
    if points.any():
        result = replace(
            result, contacts=_marked(motion, find_contacts, frames[:, None, None] & points, settings.state)
        )
    for field, names, find in (("touches", PARTS, find_touches), ("hand_uses", USES, find_uses)):
        if (parts := _chosen_parts(settings, names)).any():
            marks: Any = {field: _marked(motion, find, frames[:, None] & parts, settings.state)}
            result = replace(result, **marks)
    return Edit(result, same_poses=True)
