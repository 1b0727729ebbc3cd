"""The centre of mass and the ground force, as animated empties."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.analysis.dynamics import Dynamics
from ...core.analysis.quality import can_judge
from ...core.anatomy import measurements
from ...core.errors import MotionError
from ...core.maths import rotations
from ...core.maths.vectors import Array, Z, length
from ..convert.reading import Take
from ..data import keys
from ..data.tracks import new_track, play


def _empty(name: str, shape: Any, size: float, frames: Array, channels: dict[str, Array]) -> Object:
    obj = bpy.data.objects.new(name, None)
    obj.empty_display_type, obj.empty_display_size, obj.show_in_front, obj.rotation_mode = (
        shape,
        size,
        True,
        "QUATERNION",
    )
    track = new_track(name, obj)
    for path, values in channels.items():
        for index, column in enumerate(values.T):
            keys.bake(track.ensure_curve(path, index, ""), frames, column)
    play(obj, track)
    return obj


def build(take: Take, collection: Callable[[], Collection]) -> list[Object]:
    if not can_judge(take.motion):
        raise MotionError("The clip has fewer than four frames, too few to find forces in. Choose a longer one.")
    found, unit, name = Dynamics.of(take.motion.performance()), take.motion.setup.unit, take.rig.name[:40]
    frames, leg = take.frames[take.motion.setup.lead :], measurements.leg_length(take.motion) / unit
    arrow = {
        "location": found.pressure / unit,
        "rotation_quaternion": rotations.continuous(rotations.between(Z, found.force)),
        "scale": np.outer(length(found.force), np.ones(3)),
    }
    made = [
        _empty(f"{name} Centre of Mass", "SPHERE", 0.06 * leg, frames, {"location": found.centre / unit}),
        _empty(f"{name} Ground Force", "SINGLE_ARROW", leg, frames, arrow),
    ]
    for obj in made:
        collection().objects.link(obj)
    return made
