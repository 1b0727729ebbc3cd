"""Förger and Takala's picture of a style: the paths of hands, feet and head, wider and warmer where faster."""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import paths
from ..clip.motion import Motion
from ..clip.skeleton import ends
from ..maths import quat
from ..maths.filters import derivative, smooth
from ..maths.vectors import Array, Z, cross, length, perpendicular, unit

# From still to fastest, in order of brightness, so that they read without colour vision too.
COLOURS = (
    (0.02, 0.0, 0.2),
    (0.15, 0.0, 0.45),
    (0.45, 0.01, 0.4),
    (0.8, 0.05, 0.15),
    (1.0, 0.25, 0.03),
    (1.0, 0.55, 0.02),
    (1.0, 0.9, 0.05),
)
FASTEST = 1.4  # natural speeds: 4 m/s for an adult. Fixed, so that any two pictures compare
_AROUND = 6  # vertices in a ring
_MOST_RINGS = 3000
_BLUR = 0.01  # seconds
_THINNEST = 0.003  # leg lengths of radius
_SWELLING = 0.022  # leg lengths more at the fastest
_NEARLY_VERTICAL = 0.05  # sine


@dataclass(frozen=True, eq=False)
class Trail:
    vertices: Array  # (vertices, 3), in the world, in the source's unit
    faces: Array  # (faces, 4)
    colours: Array  # (faces,): indices into COLOURS


def _rings(velocity: Array) -> Array:
    """Unit circles across a path, (frames, around, 3), from its velocity, (frames, 3)."""
    along = unit(velocity + 1e-6 * Z)
    side = cross(along, Z)
    side = unit(np.where(length(side)[:, None] > _NEARLY_VERTICAL, side, perpendicular(along)))
    side *= quat.sign_flips(side)[:, None]
    angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)[:, None]
    return np.asarray(np.cos(angles) * side[:, None] + np.sin(angles) * cross(along, side)[:, None])


def _trail(motion: Motion, path: Array, rate: float) -> Trail:
    """Along a path, (frames, 3), of this rate."""
    velocity = derivative(path, rate)
    speed = np.minimum(length(velocity) / (FASTEST * measurements.natural_speed(motion)), 1)
    radii = measurements.leg_length(motion) * (_THINNEST + _SWELLING * speed)
    vertices = path[:, None] + radii[:, None, None] * _rings(velocity)
    grid = np.arange(len(path) * _AROUND).reshape(-1, _AROUND)
    onward = np.roll(grid, -1, axis=1)
    faces = np.stack([grid[:-1], onward[:-1], onward[1:], grid[1:]], axis=-1).reshape(-1, 4)
    between_rings = (speed[1:] + speed[:-1]) / 2
    colours = np.round(between_rings * (len(COLOURS) - 1)).astype(int).repeat(_AROUND)
    return Trail(vertices.reshape(-1, 3) / motion.setup.unit, faces, colours)


def trails(motion: Motion) -> list[Trail]:
    roles = motion.skeleton.humanoid("Drawing trails")
    clip = motion.performance(at_most=_MOST_RINGS)
    if len(clip) < 3:
        return []
    joints = ends(roles.legs + roles.arms)
    if roles.head is not None:
        joints.append(roles.head)
    return [_trail(motion, smooth(path, _BLUR, clip.rate), clip.rate) for path in paths(clip, joints)]
