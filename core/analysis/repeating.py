"""Telling a cycle from a one-shot, such as an attack, that only ends in the pose that it began in."""

import re

import numpy as np

from ..clip import cycles
from ..clip.kinematics import positions
from ..clip.motion import Motion, cached
from ..contact.soles import treadmill_velocity
from ..maths.vectors import HORIZONTAL, Array, length
from . import signals

# Chosen with the sets of KayKit, Quaternius and GDQuest in view.
_AT_REST = 0.07  # statures that a joint gets from its first place in an idle
_ON_ITS_WAY = 0.25  # statures that a cycle travels
_NEAR_THE_SEAM = 0.08  # share of the clip, on either side
_KEEPS_GOING = 0.5  # share of its velocity that it takes through the seam
_CALLED_A_LOOP = re.compile(r"loop|cycle|idle|walk|(?<![a-z])run", re.IGNORECASE)


def main_joints(motion: Motion) -> list[int]:
    """A humanoid's without its fingers and helpers, or all of a creature's."""
    roles = motion.skeleton.roles
    return list(roles.by_name().values()) if roles else list(motion.skeleton.bones())


def _without_travel(motion: Motion) -> Array:
    path = signals.body_path(motion) * HORIZONTAL
    return np.asarray(positions(motion, main_joints(motion)) - np.linspace(path[0], path[-1], len(path))[:, None])


@cached
def excursion(motion: Motion) -> float:
    """How far any joint gets from where it starts, in statures."""
    points = _without_travel(motion)
    return float(length(points - points[0]).max() / motion.skeleton.stature)


def is_an_idle(motion: Motion) -> bool:
    return excursion(motion) < _AT_REST


def covers_ground(motion: Motion) -> bool:
    path = signals.body_path(motion) * HORIZONTAL
    travels = length(path[-1] - path[0]) > _ON_ITS_WAY * motion.skeleton.stature and signals.travels_evenly(motion)
    return bool(travels or (motion.skeleton.roles and treadmill_velocity(motion).any()))


def is_cycle(motion: Motion, name: str = "") -> bool:
    """Its ends meet, and it is an idle, covers ground, or keeps moving the same way through them."""
    if cycles.seam(motion) == "none":
        return False
    if _CALLED_A_LOOP.search(name) or is_an_idle(motion) or covers_ground(motion):
        return True
    points = _without_travel(motion)
    near = max(round(_NEAR_THE_SEAM * len(points)), 1)
    leaving, arriving = (points[near] - points[0]).ravel(), (points[-1] - points[-1 - near]).ravel()
    return bool(leaving @ arriving > _KEEPS_GOING * max(leaving @ leaving, arriving @ arriving))
