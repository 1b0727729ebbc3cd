"""Inverse dynamics of the whole body. Forces are in body weights, so no mass is needed."""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths.filters import low_pass
from ..maths.vectors import Array, Z, cross, dot, length, unit
from .contacts import GRAVITY

# Per cent of mass in head, trunk, and one upper arm, forearm, hand, thigh, shin and foot, by stature:
# Jensen 1989 at 6 years, Jensen 1986 at 12, and the mean of de Leva's (1996) women and men.
_MASSES = {
    1.16: (18.2, 43.0, 2.4, 1.3, 0.8, 8.5, 4.6, 1.9),
    1.50: (10.1, 41.7, 3.2, 1.7, 0.9, 11.0, 5.3, 2.1),
    1.62: (6.81, 43.02, 2.63, 1.5, 0.585, 14.47, 4.57, 1.33),
}
# De Leva again: the centre of mass from the upper end, and the radius of gyration, in segment lengths.
_CENTRES = np.array([0.5, 0.405, 0.576, 0.457, 0.77, 0.385, 0.437, 0.42])
_GYRATION = np.array([0.3, 0.37, 0.27, 0.265, 0.52, 0.35, 0.257, 0.27])
_CUTOFF = 1.75  # in √(g / leg): 6 Hz for an adult


def point_masses(motion: Motion) -> tuple[Array, Array]:
    """Shares of the mass, and their paths (frames, points, 3). Two points stand for each segment and its inertia."""
    roles, stature = motion.skeleton.humanoid("Dynamics"), motion.skeleton.stature
    joints = list(roles.by_name().values())
    at = dict(zip(joints, np.moveaxis(positions(motion, joints), 1, 0), strict=True))
    seat = (at[roles.legs[0].upper] + at[roles.legs[1].upper]) / 2
    collar = (at[roles.arms[0].upper] + at[roles.arms[1].upper]) / 2 if roles.arms else at[roles.chest]
    up = unit(collar - seat if roles.head is None else at[roles.head] - collar)
    segments = [(0, collar + 0.19 * stature * up, collar + 0.05 * stature * up), (1, collar, seat)]
    for arm in roles.arms:
        shoulder, elbow, wrist = (at[joint] for joint in arm.joints)
        segments += [(2, shoulder, elbow), (3, elbow, wrist), (4, wrist, wrist + 0.32 * (wrist - elbow))]
    for leg in roles.legs:
        hip, knee, ankle = (at[joint] for joint in leg.joints)
        segments += [(5, hip, knee), (6, knee, ankle), (7, ankle, at[leg.end if leg.toe is None else leg.toe])]
    shares = [np.interp(stature, list(_MASSES), column) for column in zip(*_MASSES.values(), strict=True)]
    masses = np.repeat([shares[kind] for kind, _, _ in segments], 2)
    points = [a + (_CENTRES[kind] + side * _GYRATION[kind]) * (b - a) for kind, a, b in segments for side in (-1, 1)]
    return masses / masses.sum(), np.stack(points, axis=1)


def acceleration(path: Array, rate: float) -> Array:
    return np.pad(np.diff(path, 2, axis=0) * rate**2, [(1, 1)] + [(0, 0)] * (path.ndim - 1), "edge")


@dataclass(frozen=True, eq=False)
class Dynamics:
    centre: Array  # of mass, (frames, 3), as captured
    calm_centre: Array  # without capture noise
    force: Array  # from the ground
    moment: Array  # about the centre of mass, in body weights × metres
    floor: float

    @staticmethod
    def of(motion: Motion) -> "Dynamics":
        masses, points = point_masses(motion)
        cutoff, rate = _CUTOFF * np.sqrt(GRAVITY / measurements.leg_length(motion)), motion.rate
        centre = masses @ points
        about = points - centre[:, None]
        momentum = masses @ cross(about, np.gradient(about, axis=0) * rate)
        calm = low_pass(centre, cutoff, rate)
        moment = np.gradient(low_pass(momentum, cutoff / 2, rate), axis=0) * rate / GRAVITY
        return Dynamics(centre, calm, acceleration(calm, rate) / GRAVITY + Z, moment, motion.setup.floor)

    @property
    def pressure(self) -> Array:
        """The centre of pressure: where on the floor the force must act. It means little as the force nears zero."""
        height = self.calm_centre[:, 2:] - self.floor
        lever = height * self.force[:, :2] + self.moment[:, [1, 0]] * [1, -1]
        level = self.calm_centre[:, :2] - lever / np.maximum(self.force[:, 2:], 0.3)
        return np.column_stack([level, np.full(len(level), self.floor)])

    def ankle_torque(self, ankles: Array, standing: Array) -> Array:
        """In body weights × metres. Two standing feet share the load, as if one ankle lay anywhere between them."""
        ends = np.where(standing[..., None], ankles, ankles[:, ::-1])
        pivot = nearest_on_line(self.pressure, ends[:, 0], ends[:, 1])
        torque = self.moment + cross(self.calm_centre - pivot, self.force)
        return np.asarray(length(torque[:, :2]) * standing.any(axis=1))


def nearest_on_line(point: Array, a: Array, b: Array) -> Array:
    share = np.clip(dot(point - a, b - a) / np.maximum(dot(b - a, b - a), 1e-12), 0, 1)
    return np.asarray(a + share[..., None] * (b - a))
