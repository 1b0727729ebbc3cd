"""Where to stand a second character, and where to put a camera."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths import rotations
from ..maths.filters import smooth
from ..maths.vectors import Array, X, Z, cross, length, reject, unit

LENS, SENSOR = 50.0, 36.0  # mm


def left_of(motion: Motion) -> Array:
    """The level direction that is mostly to the character's left."""
    roles = motion.skeleton.roles
    if roles is None:
        return np.asarray(X)
    hips = positions(motion.performance(at_most=200), [leg.upper for leg in roles.legs])
    across = reject(unit(hips[:, 0] - hips[:, 1]), Z)
    usual = across.mean(axis=0) if length(across.mean(axis=0)) > 0.3 else across[0]
    return unit(usual) if length(usual) > 1e-3 else np.asarray(X)


def beside(motion: Motion) -> Array:
    """A step to the character's right that clears its arms, in the source's unit."""
    tallest = motion.skeleton.stature * max(1, 1 / motion.scaling.size)
    return np.asarray(-left_of(motion) * 0.7 * tallest / motion.setup.unit)


def body_points(motion: Motion) -> Array:
    """Points whose bounds hold the body, (frames, points, 3), in the source's unit."""
    skeleton = motion.skeleton
    joints = (
        skeleton.roles.by_name().values() if skeleton.roles else [j for j, name in enumerate(skeleton.names) if name]
    )
    at = positions(motion, joints)
    if skeleton.roles and skeleton.roles.head is not None:
        chest, head = np.moveaxis(positions(motion, [skeleton.roles.chest, skeleton.roles.head]), 1, 0)
        at = np.concatenate([at, (head + 0.1 * skeleton.stature * unit(head - chest))[:, None]], axis=1)
    return at / motion.setup.unit


@dataclass(frozen=True, eq=False)
class Shot:
    locations: Array  # (frames, 3)
    rotation: Array  # of a camera that looks down its -Z
    distance: float
    width: float  # of the view, for an orthographic camera


def frame_shot(points: Array, left: Array, size: float, rate: float, aspect: float, angles: Sequence[float]) -> Shot:
    """A camera that keeps all points in view: still if it can be, else gliding along with them.

    `angles` are its azimuth from the front and its elevation, in degrees.
    """
    azimuth, elevation = np.radians(angles)
    front = cross(left, Z)
    back = np.cos(elevation) * (np.cos(azimuth) * front + np.sin(azimuth) * left) + np.sin(elevation) * Z
    right = unit(cross(Z, back))
    up = cross(back, right)
    centres = (points.min(axis=1) + points.max(axis=1)) / 2
    centres[:, 2] = (points[..., 2].min() + points[..., 2].max()) / 2
    if np.ptp(centres, axis=0).max() < 0.6 * size:
        centres[:] = (centres.min(axis=0) + centres.max(axis=0)) / 2
    else:
        centres = smooth(centres, 0.5, rate)
    seen = (points - centres[:, None]) @ np.column_stack([right, up, back])
    margin = 0.12 * size
    half_width = np.maximum(np.abs(seen[..., 0]) + margin, (np.abs(seen[..., 1]) + margin) * aspect)
    distance = float((half_width * 2 * LENS / SENSOR + seen[..., 2]).max())
    return Shot(centres + distance * back, rotations.from_axes(right, up), distance, 2 * float(half_width.max()))
