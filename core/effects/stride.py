"""The length and width of a clip's steps, and where the feet go for others."""

import numpy as np

from ..analysis import signals
from ..analysis.gait import find_gait
from ..anatomy import measurements
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..contact.feet import find_contacts
from ..contact.foot_targets import FootTargets
from ..contact.soles import sole_points, treadmill_velocity
from ..contact.touches import find_anchors
from ..maths import rotations
from ..maths.filters import derivative, smooth
from ..maths.vectors import HORIZONTAL, Array, X, Z, accumulated, dot, length, smoothstep, unit

_SHORTEST_STRIDE = 0.5  # leg lengths
_LEAST_CLIMB = 0.18  # leg lengths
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


def is_tied_to_scene(motion: Motion) -> bool:
    """Whether the clip climbs, or uses a seat or a handhold. Steps of another length would miss those."""
    contacts = find_contacts(motion)
    heights = sole_points(motion)[..., 2][contacts]
    climbs = len(heights) > 0 and np.ptp(np.percentile(heights, [5, 95])) > _LEAST_CLIMB * measurements.leg_length(
        motion
    )
    return bool(climbs) or find_anchors(motion).on_furniture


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
    ahead_of_hips = dot(feet.ankles - path[:, None], forward)[..., None]
    return travel, feet.moved(travel[:, None] + more[:, None] * ahead_of_hips * forward)


def widened(motion: Motion, feet: FootTargets, metres: Array | float) -> FootTargets:
    """The clip's feet further apart, by one distance or by (frames,)."""
    if not np.any(metres):
        return feet
    left = rotations.rotate(rotations.about(Z, signals.heading(motion)), X) * np.reshape(metres, (-1, 1))
    return feet.moved(np.stack([left, -left], axis=1) / 2)
