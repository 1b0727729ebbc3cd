"""A body that rides on something, such as a boat: joint 0 moves, and the feet stand on what it carries.

An effect is shown the deck at rest. Otherwise the feet would be planted in the world that slides by under it.
"""

from dataclasses import replace

import numpy as np

from ..maths import quat
from ..maths.filters import cubic_at
from ..maths.vectors import Array, length
from .kinematics import positions
from .motion import Motion
from .posing import root_motion_joint
from .skeleton import ends

_STANDING = 30  # percentile of the stiller foot's speeds: it stands for at least this much of any clip
_SLOWEST_RIDE = 0.01  # statures a second
_STILLER = 0.5  # share of its speed in the world that a standing foot has on a deck, at most


def _with_first_joint(motion: Motion, rotations: Array, translations: Array) -> Motion:
    """Both are for joint 0, (frames, n) or (n,)."""
    all_rotations, all_translations = np.array(motion.rotations), np.array(motion.translations)
    all_rotations[:, 0] = rotations
    all_translations[:, 0] = translations
    return replace(motion, rotations=all_rotations, translations=all_translations)


def _foot_speeds(motion: Motion) -> Array:
    """In metres a second, (frames - 1, 2), after the calibration pose."""
    feet = positions(motion.performance(), ends(motion.skeleton.humanoid("Riding").legs))
    return length(np.diff(feet, axis=0)) * motion.rate


def at_rest_on_deck(motion: Motion) -> Motion:
    """The clip with its deck standing where it starts. One that rides on nothing is handed back."""
    if (
        motion.skeleton.roles is None
        or root_motion_joint(motion) == 0
        or len(motion) - motion.setup.calibration_frames < 2
    ):
        return motion
    stays = (motion.translations[:, 0] == motion.translations[0, 0]).all()
    if stays and (motion.rotations[:, 0] == motion.rotations[0, 0]).all():
        return motion
    stopped = _with_first_joint(motion, motion.rotations[0, 0], motion.translations[0, 0])
    in_world, on_deck = _foot_speeds(motion), _foot_speeds(stopped)
    under_way = np.abs(in_world - on_deck).max(axis=1) > _SLOWEST_RIDE * motion.skeleton.stature
    if not under_way.any():
        return motion
    standing = [np.percentile(speeds[under_way].min(axis=1), _STANDING) for speeds in (in_world, on_deck)]
    return stopped if standing[1] < _STILLER * standing[0] else motion


def riding_like(source: Motion, result: Motion, frames: Array) -> Motion:
    """A result that was made `at_rest_on_deck`, on the source's ride again.

    `frames` is the source's frame, whole or not, at each of the result's, (frames,).
    """
    rotations = quat.normalized(cubic_at(source.rotations[:, :1], frames)[:, 0])
    return _with_first_joint(result, rotations, cubic_at(source.translations[:, :1], frames)[:, 0])
