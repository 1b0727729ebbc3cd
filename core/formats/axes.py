"""Between a file's up axis and the core's Z."""

from dataclasses import replace

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths.vectors import Array, unit

_UPRIGHT = 0.7  # the cosine of the trunk's mean lean
# In leg lengths.
_LYING_HEIGHTS = (0.02, 0.8)
_ON_THE_FLOOR = 0.25


def z_up(vectors: Array) -> Array:
    """Y-up (x, y, z) to Z-up (x, -z, y), on the last three components, so quaternions work too."""
    return np.concatenate([vectors[..., :-2], -vectors[..., -1:], vectors[..., -2:-1]], axis=-1)


def y_up(vectors: Array) -> Array:
    return np.concatenate([vectors[..., :-2], vectors[..., -1:], -vectors[..., -2:-1]], axis=-1)


def stood_up(motion: Motion) -> Motion:
    """A clip read from a Y-up file, turned so that Z is up."""
    old = motion.skeleton
    skeleton = replace(
        old, rest_rotations=z_up(old.rest_rotations), rest_translations=z_up(old.rest_translations), tips=z_up(old.tips)
    )
    scales = motion.scales if (motion.scales == 1).all() else motion.scales[..., [0, 2, 1]]
    return Motion(skeleton, motion.rate, z_up(motion.rotations), z_up(motion.translations), scales, motion.setup)


def guess_up(motion: Motion) -> str:
    """Z if a humanoid stands along it, else the usual Y."""
    roles = motion.skeleton.roles
    if roles is None:
        return "Y"
    clip = motion.performance(at_most=100)
    at = positions(clip, [roles.chest, roles.legs[0].end, roles.legs[1].end])
    upright = unit(at[:, 0] - at[:, 1:].mean(axis=1)).mean(axis=0)[2] > _UPRIGHT
    leg = measurements.leg_length(clip)
    above_y_floor = at[..., 1] / leg
    lies_on_y_floor = above_y_floor.min() > _LYING_HEIGHTS[0] and above_y_floor.max() < _LYING_HEIGHTS[1]
    stands_on_z_floor = abs(np.percentile(at[:, 1:, 2], 10)) < _ON_THE_FLOOR * leg
    return "Z" if upright and (stands_on_z_floor or not lies_on_y_floor) else "Y"
