"""The centre of mass and the ground force, as animated empties."""

from collections.abc import Callable
from typing import Literal

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.analysis.dynamics import Dynamics
from ...core.analysis.quality import can_judge
from ...core.anatomy import measurements
from ...core.errors import MotionError
from ...core.maths import quat
from ...core.maths.vectors import Array, Z, length
from ..convert.reading import Take
from ..data import keys
from ..data.tracks import new_track, play
from .figures import RIG_NAME_LETTERS

_CENTRE_RADIUS = 0.06  # leg lengths


def _animated_empty(
    name: str, shape: Literal["SPHERE", "SINGLE_ARROW"], size: float, frames: Array, channels: dict[str, Array]
) -> Object:
    """`channels` holds each property's values, (frames, components)."""
    obj = bpy.data.objects.new(name, None)
    obj.empty_display_type = shape
    obj.empty_display_size = size
    obj.show_in_front = True
    obj.rotation_mode = "QUATERNION"
    track = new_track(name, obj)
    for path, values in channels.items():
        for index, column in enumerate(values.T):
            keys.bake(track.ensure_curve(path, index, ""), frames, column)
    play(obj, track)
    return obj


def build(take: Take, collection: Callable[[], Collection]) -> list[Object]:
    if not can_judge(take.motion):
        raise MotionError("The clip has fewer than four frames, too few to find forces in. Choose a longer one.")
    dynamics = Dynamics.of(take.motion.performance())
    frames = take.frames[take.motion.setup.calibration_frames :]
    unit = take.motion.setup.unit
    leg = measurements.leg_length(take.motion) / unit
    centre = {"location": dynamics.centre / unit}
    arrow = {
        "location": dynamics.pressure / unit,
        "rotation_quaternion": quat.continuous(quat.between(Z, dynamics.force)),
        "scale": np.outer(length(dynamics.force), np.ones(3)),
    }
    name = take.rig.name[:RIG_NAME_LETTERS]
    made = [
        _animated_empty(f"{name} Centre of Mass", "SPHERE", _CENTRE_RADIUS * leg, frames, centre),
        _animated_empty(f"{name} Ground Force", "SINGLE_ARROW", leg, frames, arrow),
    ]
    for obj in made:
        collection().objects.link(obj)
    return made
