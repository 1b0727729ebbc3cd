"""Between a file's up axis and the core's Z."""

from dataclasses import replace

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths import quat
from ..maths.vectors import Array, X, Y, Z, unit
from ..notes import Note

AXES = {"Z": Z, "Y": Y, "X": X, "-Z": -Z, "-Y": -Y, "-X": -X}
# Cosines of the trunk's mean lean.
_UPRIGHT = 0.7
_BOLT_UPRIGHT = 0.95
# In leg lengths.
_LYING_HEIGHTS = (0.02, 0.8)
_ON_THE_FLOOR = 0.25


def z_up(vectors: Array) -> Array:
    """Y-up (x, y, z) to Z-up (x, -z, y), on the last three components, so quaternions work too."""
    return np.concatenate([vectors[..., :-2], -vectors[..., -1:], vectors[..., -2:-1]], axis=-1)


def y_up(vectors: Array) -> Array:
    return np.concatenate([vectors[..., :-2], vectors[..., -1:], -vectors[..., -2:-1]], axis=-1)


def standing_turn(up: Array) -> Array:
    """The turn, (4,), that takes this axis to Z."""
    return quat.about(X, np.pi) if up @ Z < -0.5 else quat.between(up, Z)


def turned(vectors: Array, up: str, back: bool = False) -> Array:
    """From axes with this one up to ours, or `back`. It works on the last three components, as `z_up` does."""
    matrix = np.round(quat.to_matrix(standing_turn(AXES[up])))
    matrix = matrix.T if back else matrix
    order = np.abs(matrix).argmax(axis=1)
    return np.concatenate([vectors[..., :-3], vectors[..., -3:][..., order] * matrix.sum(axis=1)], axis=-1)


def turned_scales(scales: Array, up: str, back: bool = False) -> Array:
    return np.asarray(scales[..., np.abs(turned(np.arange(3), up, back)).astype(int)])


def stood_up(motion: Motion, up: str) -> Motion:
    """A clip as it was read from a file with this axis up, turned so that Z is."""
    if up == "Z":
        return motion
    old = motion.skeleton
    rotations, translations, tips = (turned(own, up) for own in (old.rest_rotations, old.rest_translations, old.tips))
    skeleton = replace(old, rest_rotations=rotations, rest_translations=translations, tips=tips)
    scales = motion.scales if (motion.scales == 1).all() else turned_scales(motion.scales, up)
    return Motion(
        skeleton, motion.rate, turned(motion.rotations, up), turned(motion.translations, up), scales, motion.setup
    )


def up_axis(motion: Motion, given: str | None) -> tuple[str, list[Note]]:
    """Y or Z, whichever a humanoid's rest pose stands along, unless the take plainly stands along the other."""
    roles = motion.skeleton.roles
    if given or roles is None:
        return given or "Y", []
    clip, joints = motion.performance(at_most=100), [roles.chest, roles.legs[0].end, roles.legs[1].end]
    at, at_rest = (positions(own, joints) / measurements.leg_length(clip) for own in (clip, motion.at_rest()))
    trunk, resting_trunk = (unit(own[:, 0] - own[:, 1:].mean(axis=1)).mean(axis=0) for own in (at, at_rest))
    up, other = ("Z", "Y") if resting_trunk @ Z > _BOLT_UPRIGHT else ("Y", "Z")
    heights = at @ AXES[up]
    lies_on_the_floor = heights.min() > _LYING_HEIGHTS[0] and heights.max() < _LYING_HEIGHTS[1]
    stands_on_the_other = abs(np.percentile(at[:, 1:] @ AXES[other], 10)) < _ON_THE_FLOOR
    least = _BOLT_UPRIGHT if resting_trunk @ AXES[up] > _BOLT_UPRIGHT and not stands_on_the_other else _UPRIGHT
    if trunk @ AXES[other] > least and (stands_on_the_other or not lies_on_the_floor):
        return other, [Note.assumed(f"{other} is taken to be up, since the body stands along it. If not, set Up.")]
    return up, []
