"""Where in two clips, or twice in one, the body is doing the same."""

from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...analysis.contacts import find_contacts
from ...analysis.dynamics import point_masses
from ...analysis.gait import find_gait
from ...analysis.kicks import find_kicks
from ...anatomy import measurements
from ...anatomy.measurements import GRAVITY
from ...clip import cycles
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...maths.filters import derivative, smooth
from ...maths.vectors import HORIZONTAL, Array

SEARCH_RATE = 30.0  # samples a second
_LOOK_AHEAD = 0.5  # beats: a difference in velocity counts as the distance that it makes in this time
_FOOT_WEIGHT = 0.04  # share of the body's mass: feet weigh little, but their mismatch shows most
_VELOCITY_BLUR = 0.03  # seconds
_ENERGY_BLUR = 0.05  # seconds
_AFTER_CALIBRATION = 3  # samples that its leap still disturbs
_STANDS_OUT = 3  # times the energy of the steps, from which a move is more than a step
_STRONG = 0.5  # share of the greatest energy


@dataclass(frozen=True, eq=False)
class Poses:
    """Mass-weighted places about the hips and velocities, in leg lengths. Level parts are complex, to turn easily."""

    level: Array  # (frames, features)
    upright: Array  # (frames, features)
    energy: Array  # (frames,): kinetic

    @staticmethod
    def of(motion: Motion) -> "Poses":
        skeleton = motion.skeleton
        leg = measurements.leg_length(motion) or 1.0
        if skeleton.roles:
            masses, points = point_masses(motion)
            feet = [measurements.foot_points(motion, limb) for limb in skeleton.roles.legs]
            masses = np.append(masses, [_FOOT_WEIGHT] * 4)
            points = np.concatenate([points, *feet], axis=1)
        else:
            points = positions(motion, skeleton.bones())
            masses = np.full(points.shape[1], 1 / points.shape[1])
        places = (points - signals.body_path(motion)[:, None] * HORIZONTAL) / leg
        velocity = derivative(smooth(points, _VELOCITY_BLUR, motion.rate), motion.rate)
        velocity /= measurements.natural_speed(motion) or np.sqrt(GRAVITY)
        weights = np.sqrt(masses)[:, None]
        both = np.concatenate([places * weights, _LOOK_AHEAD * velocity * weights], axis=1)
        energy = (velocity**2).sum(axis=2) @ masses
        return Poses(level=both[..., 0] + 1j * both[..., 1], upright=both[..., 2], energy=energy)

    def _squared_size(self, frames: Array) -> Array:
        return np.asarray((np.abs(self.level[frames]) ** 2).sum(axis=1) + (self.upright[frames] ** 2).sum(axis=1))

    def against(self, other: "Poses", frames: Array, other_frames: Array) -> tuple[Array, Array]:
        """The squared difference at the best yaw, and that yaw for the other. Both are (frames, other_frames)."""
        level = self.level[frames] @ other.level[other_frames].conj().T
        upright = self.upright[frames] @ other.upright[other_frames].T
        sizes = self._squared_size(frames)[:, None] + other._squared_size(other_frames)
        return np.maximum(sizes - 2 * np.abs(level) - 2 * upright, 0), np.angle(level)


def main_action(motion: Motion, poses: Poses) -> tuple[int, int]:
    """The first and last frame that must be kept. Steps are all alike, so a walk gives its middle."""
    middle = len(motion) // 2
    if not motion.skeleton.roles:
        first_half = motion.take(slice(0, middle + 1)).as_one_off(False)
        if cycles.seam(first_half) != "none":  # a creature's cycle, twice
            return middle, middle
    if kicks := find_kicks(motion):
        return kicks[0].frame, kicks[-1].frame
    lead = motion.setup.lead + _AFTER_CALIBRATION if motion.setup.lead else 0
    energy = smooth(poses.energy[lead:], _ENERGY_BLUR, motion.rate, mirrored=True)
    if gait := find_gait(motion):
        stepping = gait.stepping[lead:]
        if stepping[np.argmax(energy)] and energy.max() < _STANDS_OUT * np.median(energy[stepping]):
            stride = round(len(motion) / max(float(np.ptp(gait.phases)), 1))
            return min(lead + 2 * stride, middle), max(len(motion) - 2 * stride, middle)
    strong = np.flatnonzero(energy >= _STRONG * energy.max())
    return lead + int(strong[0]), lead + int(strong[-1])


def standing(motion: Motion) -> Array:
    """Which feet are down, (frames, 2). None are on a creature."""
    return find_contacts(motion).any(axis=2) if motion.skeleton.roles else np.zeros((len(motion), 2), bool)
