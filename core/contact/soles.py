"""Where each heel and toe is, and the treadmill that they may stand on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..anatomy import measurements
from ..clip import cycles
from ..clip.kinematics import placement
from ..clip.motion import Motion, cached
from ..clip.skeleton import Limb
from ..maths import quat
from ..maths.vectors import Array, Z, cross, length, reject, side_by_side, spatial_median, unit

HEEL, TOE = 0, 1

_HEEL_BEHIND = 0.3  # share of the way from ankle to toe
_FARTHEST_HEEL = 0.25  # from the ankle, in `foot_scale`s
_ROUNDING = 2e-5  # foot lengths
_ON_TREADMILL = 0.01  # leg lengths above the lowest point
_SLOWEST_TREADMILL = 0.04  # natural speeds
_TREADMILL_SCATTER = 0.5  # share of its speed by which the feet may differ from it
_ONE_WAY = 0.8  # share of the time
_TREADMILL_OVER_TRAVEL = 2  # how many times as fast as the hips it must move


@dataclass(frozen=True, eq=False)
class Sole:
    """A foot's heel and toe, which are level with each other when it stands flat."""

    ankle: Array  # (frames, 3)
    rotation: Array  # (frames, 4)
    offsets: Array  # (frames, heel and toe, 3), in the foot's turned frame

    @cached_property
    def points(self) -> Array:
        """(frames, heel and toe, 3), in the world."""
        return side_by_side([self.ankle + quat.rotate(self.rotation, self.offsets[:, at]) for at in (HEEL, TOE)])

    @property
    def forward(self) -> Array:
        """The level direction from heel to toe, (frames, 3)."""
        return unit(reject(self.points[:, TOE] - self.points[:, HEEL], Z))

    def rocked(self, radians: Array) -> "Sole":
        """Up on its toe by an angle, (frames,)."""
        heel, toe = np.moveaxis(self.points, 1, 0)
        turn = quat.about(unit(cross(Z, toe - heel)), radians)
        ankle = toe + quat.rotate(turn, self.ankle - toe)
        return Sole(ankle, quat.multiply(turn, self.rotation), self.offsets)


def _flat_frames(ankle: Array, toe: Array) -> Array:
    """The foot is flat when it turns least while its ankle is low. Paths are (frames, 3), and the result (frames,)."""
    if len(ankle) < 2:
        return np.ones(len(ankle), bool)
    height = ankle[:, 2]
    unrest = length(np.gradient(toe - ankle, axis=0)) + np.abs(np.gradient(height))
    # A loop holds frames twice, and rounding must not decide which of them count.
    rounding = _ROUNDING * length(toe - ankle).max()
    still = unrest <= np.percentile(unrest, 30) + rounding
    return np.asarray(still & (height <= np.median(height[still]) + rounding))


def _sole(motion: Motion, leg: Limb) -> Sole:
    ankle, toe = np.moveaxis(measurements.foot_points(motion, leg), 1, 0)
    turn = placement(motion, leg.end).rotation
    calibration_frames = motion.setup.calibration_frames
    flat = calibration_frames + np.flatnonzero(_flat_frames(ankle[calibration_frames:], toe[calibration_frames:]))
    line = (toe - ankle)[flat]
    down = quat.unrotate(turn[flat], line[:, 2:] * Z)
    ahead = quat.unrotate(turn[flat], reject(line, Z))
    heel = spatial_median(down - _HEEL_BEHIND * ahead)
    if length(heel) >= _FARTHEST_HEEL * measurements.foot_scale(
        measurements.limb_length(motion, leg), motion.skeleton.stature
    ):
        heel = np.zeros(3)
    offsets = np.broadcast_arrays(heel, quat.unrotate(turn, toe - ankle))
    return Sole(ankle, turn, side_by_side(offsets))


@cached
def soles(motion: Motion) -> list[Sole]:
    return [_sole(motion, leg) for leg in motion.skeleton.humanoid("Finding foot contacts").legs]


def stacked_points(feet: list[Sole]) -> Array:
    """(frames, left and right, heel and toe, 3)."""
    return np.stack([foot.points for foot in feet], axis=1)


@cached
def sole_points(motion: Motion) -> Array:
    """(frames, left and right, heel and toe, 3)."""
    points = stacked_points(soles(motion))
    points.flags.writeable = False
    return points


def level_hips_path(motion: Motion) -> Array:
    """(frames, 3), at height zero."""
    hips = motion.skeleton.humanoid("Finding foot contacts").hips
    return reject(placement(motion, hips).position, Z)


def estimate_treadmill(motion: Motion, points: Array, contacts: Array | None = None) -> Array:
    """How the ground moves under a treadmill clip, (3,); zero for any other.

    `points` is (frames, 2, 2, 3) and `contacts` is (frames, 2, 2). Without contacts, the lowest points stand.
    """
    if contacts is None:
        slack = _ON_TREADMILL * measurements.leg_length(motion)
        height = points[..., 2]
        lowest = height.min(axis=(1, 2), keepdims=True)
        contacts = (height <= lowest + slack) & (height <= np.percentile(lowest, 30) + slack)
    held = contacts[1:] & contacts[:-1]
    if not held.any():
        return np.zeros(3)
    slips = reject(np.diff(points, axis=0)[held] * motion.rate, Z)
    treadmill = np.median(slips, axis=0)
    path = level_hips_path(motion)
    usual_travel = length(np.median(np.diff(path, axis=0), axis=0)) * motion.rate
    net_travel = length(path[-1] - path[0]) / motion.duration
    travel = max(float(usual_travel), float(net_travel))
    steady = np.median(length(slips - treadmill)) < _TREADMILL_SCATTER * length(treadmill)
    if not steady and cycles.seam(motion) != "none":  # under a walk that was keyed by eye, it only goes one way
        steady = np.mean(slips @ treadmill > 0) > _ONE_WAY
    moving = length(treadmill) > max(
        _SLOWEST_TREADMILL * measurements.natural_speed(motion), _TREADMILL_OVER_TRAVEL * travel
    )
    return np.asarray(treadmill) if steady and moving else np.zeros(3)


@cached
def treadmill_velocity(motion: Motion) -> Array:
    """How the ground moves under a clip that is in place, (3,); zero for any other."""
    return estimate_treadmill(motion, sole_points(motion))
