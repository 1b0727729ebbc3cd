"""The length and width of a clip's steps, and where the feet go for others."""

import numpy as np

from ..analysis import signals
from ..analysis.gait import find_gait
from ..anatomy import measurements
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.skeleton import uppers
from ..contact.contact import on_open_floor
from ..contact.foot_targets import FootTargets
from ..contact.soles import treadmill_velocity
from ..maths import quat
from ..maths.filters import derivative, smooth
from ..maths.vectors import HORIZONTAL, Array, X, Z, accumulated, dot, length, smoothstep, unit

_SHORTEST_STRIDE = 0.5  # leg lengths
_PATH_BLUR = 1.2  # beats
_SLOWEST_WALK = 0.1  # natural speeds


def _path_and_velocity(motion: Motion) -> tuple[Array, Array]:
    """The hips' level path without the sway of steps, and their velocity over ground or belt. Both are (frames, 3)."""
    hips = placement(motion, motion.skeleton.humanoid("A stride").hips).position
    path = smooth(hips * HORIZONTAL, _PATH_BLUR * measurements.beat(motion), motion.rate)
    return path, derivative(path, motion.rate) - treadmill_velocity(motion)


def stride_in_legs(motion: Motion) -> float:
    """The length of a walk's or run's stride. Zero for any other clip, and for steps on the spot."""
    if not (gait := find_gait(motion)):
        return 0.0
    _, velocity = _path_and_velocity(motion)
    covered = length(velocity)[gait.stepping].sum() / motion.rate
    strides = max(np.gradient(gait.phases)[gait.stepping].sum(), 0.5)
    stride = float(covered / strides / measurements.leg_length(motion))
    return stride if stride > _SHORTEST_STRIDE else 0.0


def room_for_stride(motion: Motion, world: str) -> Array:
    """From 0 to 1, (frames,): how far steps may change their length. `world` is the setting of that name.

    Without the footstep planner, steps of another length would miss every stair or seat that is still to come.
    """
    free = on_open_floor(motion)
    return free if world != "scale" else np.minimum.accumulate(free[::-1])[::-1]


def with_stride(motion: Motion, stride: Array | float) -> tuple[Array, FootTargets]:
    """For steps so many times as long, (frames,): the added travel, (frames, 3), and the feet."""
    feet = FootTargets.of(motion)
    more = np.broadcast_to(stride, len(motion))[:, None] - 1
    if not more.any():
        return np.zeros((len(motion), 3)), feet
    path, velocity = _path_and_velocity(motion)
    walking = smoothstep(length(velocity) / measurements.natural_speed(motion) / _SLOWEST_WALK)
    forward = (unit(velocity) * walking[:, None])[:, None]
    travel = accumulated((more[1:] + more[:-1]) / 2 * np.diff(path, axis=0))
    travel -= travel[motion.loop_view.margin]
    # Each foot steps about its place under its own hip, or side-steps would cross.
    hips = positions(motion, uppers(motion.skeleton.humanoid("A stride").legs))
    left = quat.rotate(quat.about(Z, signals.heading(motion)), X) * np.median(length(hips[:, 0] - hips[:, 1])) / 2
    ahead_of_hips = dot(feet.ankles - path[:, None] - np.stack([left, -left], axis=1), forward)[..., None]
    return travel, feet.moved(travel[:, None] + more[:, None] * ahead_of_hips * forward)


def widened(motion: Motion, feet: FootTargets, metres: Array | float) -> FootTargets:
    """The clip's feet further apart, by one distance or by (frames,)."""
    if not np.any(metres):
        return feet
    left = quat.rotate(quat.about(Z, signals.heading(motion)), X) * np.reshape(metres, (-1, 1))
    return feet.moved(np.stack([left, -left], axis=1) / 2)
