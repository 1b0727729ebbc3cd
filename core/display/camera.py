"""Where to stand a second character, and where to put a camera."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..anatomy.standard_pose import t_pose
from ..clip.kinematics import paths, placement, positions
from ..clip.motion import Motion
from ..clip.skeleton import uppers
from ..maths import quat
from ..maths.filters import smooth
from ..maths.vectors import Array, X, Z, cross, length, reject, unit

LENS = 50.0  # mm
SENSOR = 36.0  # mm

_SAMPLES = 200
_STEADY_FACING = 0.3  # the length of the mean of unit directions
_GLIDE = 0.5  # seconds

# In statures.
_STEP_ASIDE = 0.7
_LEAST_HEAD = 0.1  # above its joint
_STILL_RANGE = 0.6  # of the body's travel, within which the camera stays put
_MARGIN = 0.12


def left_of(motion: Motion) -> Array:
    """The level direction, (3,), that is mostly to the character's left."""
    roles = motion.skeleton.roles
    if roles is None:
        return np.asarray(X)
    left, right = paths(motion.performance(at_most=_SAMPLES), uppers(roles.legs))
    across = reject(unit(left - right), Z)
    usual = across.mean(axis=0)
    if length(usual) <= _STEADY_FACING:
        usual = across[0]
    return unit(usual) if length(usual) > 1e-3 else np.asarray(X)


def beside(motion: Motion) -> Array:
    """A step to the character's right, (3,), that clears its arms, in the source's unit."""
    tallest = motion.skeleton.stature * max(1, 1 / motion.scaling.size)
    return np.asarray(-left_of(motion) * _STEP_ASIDE * tallest / motion.setup.unit)


def _around_head(motion: Motion, head: int) -> Array:
    """The ends of three axes through a ball from the head's joint to the crown, (frames, 6, 3)."""
    pose = t_pose(motion)
    radius = max(motion.skeleton.stature - pose.positions[head, 2], _LEAST_HEAD * motion.skeleton.stature) / 2
    centre = placement(motion, head).point(pose.local(head, pose.positions[head] + radius * Z))
    return np.asarray(centre[:, None] + radius * np.vstack([np.eye(3), -np.eye(3)]))


def body_points(motion: Motion, frames: Array | slice = slice(None)) -> Array:
    """Points whose bounds hold the body on these frames, (frames, points, 3), in the source's unit."""
    skeleton = motion.skeleton
    roles = skeleton.roles
    points = positions(motion, roles.by_name().values() if roles else skeleton.bones())
    if roles and roles.head is not None:
        points = np.concatenate([points, _around_head(motion, roles.head)], axis=1)
    return np.asarray(points[frames] / motion.setup.unit)


@dataclass(frozen=True, eq=False)
class Shot:
    locations: Array  # (frames, 3)
    rotation: Array  # (4,), of a camera that looks down its -Z
    distance: float
    width: float  # of the view, for an orthographic camera


def frame_shot(points: Array, left: Array, size: float, rate: float, aspect: float, angles: Sequence[float]) -> Shot:
    """A camera that keeps all points, (frames, points, 3), in view: still if it can be, else gliding along with them.

    `angles` are its azimuth from the front and its elevation, in degrees. `left` is the body's, (3,).
    """
    azimuth, elevation = np.radians(angles)
    front = cross(left, Z)
    back = np.cos(elevation) * (np.cos(azimuth) * front + np.sin(azimuth) * left) + np.sin(elevation) * Z
    right = unit(cross(Z, back))
    up = cross(back, right)
    centres = (points.min(axis=1) + points.max(axis=1)) / 2
    centres[:, 2] = (points[..., 2].min() + points[..., 2].max()) / 2
    if np.ptp(centres, axis=0).max() < _STILL_RANGE * size:
        centres[:] = (centres.min(axis=0) + centres.max(axis=0)) / 2
    else:
        centres = smooth(centres, _GLIDE, rate)
    x, y, nearness = np.moveaxis((points - centres[:, None]) @ np.column_stack([right, up, back]), -1, 0)
    margin = _MARGIN * size
    half_width = np.maximum(np.abs(x) + margin, (np.abs(y) + margin) * aspect)
    distance = float((half_width * 2 * LENS / SENSOR + nearness).max())
    return Shot(centres + distance * back, quat.from_axes(right, up), distance, 2 * float(half_width.max()))
