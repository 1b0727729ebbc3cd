"""Levelling a badly calibrated capture floor."""

import numpy as np

from ...anatomy import measurements
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.posing import root_motion_joint, shifted
from ...contact.soles import sole_points
from ...maths.vectors import Array, Z, length

_STEEPEST_TILT = np.tan(np.radians(2))  # a floor that slopes less than this was meant to be level

# In leg lengths.
_DAMPING = 0.2  # the spread of the feet at which half of a slope is believed
_LEAST_RISE = 0.015
_ROUGHEST = 0.025  # the contacts' standard deviation about the slope


def levelled(motion: Motion, contacts: Array) -> Motion:
    """The clip without a slight tilt of the floor under its contacts. Ramps and stairs stay."""
    leg = measurements.leg_length(motion)
    points = sole_points(motion)[contacts]
    centre = points.mean(axis=0)
    level = (points - centre)[:, :2]
    height = points[:, 2] - centre[2]
    # Damped, so that a direction in which the feet hardly spread gets no slope.
    spread = level.T @ level / len(level) + (_DAMPING * leg) ** 2 * np.eye(2)
    slope = np.linalg.solve(spread, level.T @ height / len(level))
    rise = level @ slope
    if length(slope) > _STEEPEST_TILT or np.ptp(rise) < _LEAST_RISE * leg or (height - rise).std() > _ROUGHEST * leg:
        return motion
    path = placement(motion, root_motion_joint(motion)).position[:, :2] - centre[:2]
    return shifted(motion, np.outer(np.percentile(rise, 10) - path @ slope, Z))
