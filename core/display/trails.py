"""Förger and Takala's picture of a style: the paths of hands, feet and head, wider and warmer where faster."""

from dataclasses import dataclass

import numpy as np

from ..analysis.contacts import GRAVITY
from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths import rotations
from ..maths.filters import smooth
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
FASTEST = 1.4  # in √(g · leg): 4 m/s for an adult. Fixed, so that any two pictures compare
_AROUND = 6
_MOST_RINGS = 3000


@dataclass(frozen=True, eq=False)
class Trail:
    vertices: Array  # in the world, in the source's unit
    faces: Array  # (faces, 4)
    colours: Array  # an index for each face


def trails(motion: Motion) -> list[Trail]:
    roles = motion.skeleton.humanoid("Drawing trails")
    clip, leg = motion.performance(at_most=_MOST_RINGS), measurements.leg_length(motion)
    joints = [limb.end for limb in roles.legs + roles.arms] + ([] if roles.head is None else [roles.head])
    found = []
    for path in np.moveaxis(smooth(positions(clip, joints), 0.01, clip.rate), 1, 0) if len(clip) > 2 else ():
        velocity = np.gradient(path, axis=0) * clip.rate
        speed = np.minimum(length(velocity) / (FASTEST * np.sqrt(GRAVITY * leg)), 1)
        along = unit(velocity + 1e-6 * Z)
        side = cross(along, Z)
        side = unit(np.where(length(side)[:, None] > 0.05, side, perpendicular(along)))
        side *= rotations.sign_flips(side)[:, None]
        angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)[:, None, None]
        ring = np.moveaxis(np.cos(angles) * side + np.sin(angles) * cross(along, side), 0, 1)
        vertices = path[:, None] + leg * (0.003 + 0.022 * speed)[:, None, None] * ring
        grid = np.arange(len(path) * _AROUND).reshape(-1, _AROUND)
        onward = np.roll(grid, -1, axis=1)
        faces = np.stack([grid[:-1], onward[:-1], onward[1:], grid[1:]], axis=-1).reshape(-1, 4)
        colours = np.round((speed[1:] + speed[:-1]) / 2 * (len(COLOURS) - 1)).astype(int).repeat(_AROUND)
        found.append(Trail(vertices.reshape(-1, 3) / motion.setup.unit, faces, colours))
    return found
