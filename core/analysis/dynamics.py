"""Inverse dynamics of the whole body. Forces are in body weights, so no mass is needed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..anatomy.measurements import GRAVITY
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..clip.skeleton import Skeleton
from ..maths.filters import derivative, low_pass
from ..maths.vectors import Array, Z, cross, length, nearest_on_line, unit

# Per cent of mass in head, trunk, and one upper arm, forearm, hand, thigh, shin and foot, by stature:
# Jensen 1989 at 6 years, Jensen 1986 at 12, and the mean of de Leva's (1996) women and men.
_MASSES = {
    1.16: (18.2, 43.0, 2.4, 1.3, 0.8, 8.5, 4.6, 1.9),
    1.50: (10.1, 41.7, 3.2, 1.7, 0.9, 11.0, 5.3, 2.1),
    1.62: (6.81, 43.02, 2.63, 1.5, 0.585, 14.47, 4.57, 1.33),
}
# De Leva again: the centre of mass from the upper end, and the radius of gyration, in segment lengths.
CENTRES = np.array([0.5, 0.405, 0.576, 0.457, 0.77, 0.385, 0.437, 0.42])
GYRATION = np.array([0.3, 0.37, 0.27, 0.265, 0.52, 0.35, 0.257, 0.27])
HEAD, TRUNK, UPPER_ARM, FOREARM, HAND, THIGH, SHIN, FOOT = range(8)  # the order of those tables
_CROWN = 0.19  # statures above the collar
_CHIN = 0.05
_HAND_LENGTH = 0.32  # forearms
_CUTOFF = 1.75  # cycles in a beat: 6 Hz for an adult
LEAST_LOAD = 0.3  # body weights: with less, the centre of pressure would run off to infinity


def segments(skeleton: Skeleton, at: Mapping[int, Array]) -> list[tuple[int, Array, Array]]:
    """Each one's kind, with its upper and lower end, from where the roles' joints are. Points are (..., 3)."""
    roles = skeleton.humanoid("Dynamics")
    stature = skeleton.stature
    seat = (at[roles.legs[0].upper] + at[roles.legs[1].upper]) / 2
    collar = (at[roles.arms[0].upper] + at[roles.arms[1].upper]) / 2 if roles.arms else at[roles.chest]
    up = unit(collar - seat if roles.head is None else at[roles.head] - collar)
    found = [(HEAD, collar + _CROWN * stature * up, collar + _CHIN * stature * up), (TRUNK, collar, seat)]
    for arm in roles.arms:
        shoulder, elbow, wrist = (at[joint] for joint in arm.joints)
        fingertips = wrist + _HAND_LENGTH * (wrist - elbow)
        found += [(UPPER_ARM, shoulder, elbow), (FOREARM, elbow, wrist), (HAND, wrist, fingertips)]
    for leg in roles.legs:
        hip, knee, ankle = (at[joint] for joint in leg.joints)
        toe = ankle if leg.toe is None else at[leg.toe]
        found += [(THIGH, hip, knee), (SHIN, knee, ankle), (FOOT, ankle, toe)]
    return found


def mass_shares(stature: float) -> Array:
    """Per cent in each kind of segment, (8,)."""
    return np.array([np.interp(stature, list(_MASSES), column) for column in zip(*_MASSES.values(), strict=True)])


def point_masses(motion: Motion) -> tuple[Array, Array]:
    """Shares of the mass (points,), and their paths (frames, points, 3). Two points give each segment its inertia."""
    shares = mass_shares(motion.skeleton.stature)
    joints = list(motion.skeleton.humanoid("Dynamics").by_name().values())
    found = segments(motion.skeleton, {joint: placement(motion, joint).position for joint in joints})
    masses = np.repeat([shares[kind] for kind, _, _ in found], 2)
    points = np.empty((len(motion), len(masses), 3), order="F")
    for index, (kind, upper, lower) in enumerate(found):
        for end, along in enumerate((CENTRES[kind] - GYRATION[kind], CENTRES[kind] + GYRATION[kind])):
            points[:, 2 * index + end] = upper + along * (lower - upper)
    return masses / masses.sum(), points


def acceleration(path: Array, rate: float) -> Array:
    """Of the path's shape, (frames, ...). The first and last frame take their neighbour's."""
    inner = np.diff(path, 2, axis=0) * rate**2
    return np.pad(inner, [(1, 1)] + [(0, 0)] * (path.ndim - 1), "edge")


@dataclass(frozen=True, eq=False)
class Dynamics:
    centre: Array  # of mass, (frames, 3), as captured
    smooth_centre: Array  # (frames, 3), without capture noise
    force: Array  # (frames, 3), from the ground
    moment: Array  # (frames, 3), about the centre of mass, in body weights × metres
    floor: float

    @staticmethod
    def of(motion: Motion) -> "Dynamics":
        masses, points = point_masses(motion)
        rate = motion.rate
        cutoff = _CUTOFF * np.sqrt(GRAVITY / measurements.leg_length(motion))
        centre = np.einsum("p,fpa->fa", masses, points)
        momentum = np.zeros(centre.shape)
        for mass, path in zip(masses, points.swapaxes(0, 1), strict=True):
            momentum += mass * cross(path - centre, derivative(path - centre, rate))
        smooth_centre = low_pass(centre, cutoff, rate)
        force = acceleration(smooth_centre, rate) / GRAVITY + Z
        moment = derivative(low_pass(momentum, cutoff / 2, rate), rate) / GRAVITY
        return Dynamics(centre, smooth_centre, force, moment, motion.setup.floor)

    @property
    def pressure(self) -> Array:
        """The centre of pressure, (frames, 3): where on the floor the force must act. It means little in flight."""
        height = self.smooth_centre[:, 2:] - self.floor
        lever = height * self.force[:, :2] + self.moment[:, [1, 0]] * [1, -1]
        level = self.smooth_centre[:, :2] - lever / np.maximum(self.force[:, 2:], LEAST_LOAD)
        return np.column_stack([level, np.full(len(level), self.floor)])

    def ankle_torque(self, ankles: Array, standing: Array) -> Array:
        """In body weights × metres, (frames,), for ankles (frames, 2, 3) of which some stand, (frames, 2).

        Two standing feet share the load, as if one ankle lay anywhere between them.
        """
        ends = np.where(standing[..., None], ankles, ankles[:, ::-1])
        pivot = nearest_on_line(self.pressure, ends[:, 0], ends[:, 1])
        torque = self.moment + cross(self.smooth_centre - pivot, self.force)
        return np.asarray(length(torque[:, :2]) * standing.any(axis=1))
