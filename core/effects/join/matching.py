"""Where in two clips, or twice in one, the body is doing the same."""

from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...analysis.dynamics import point_masses
from ...anatomy import measurements
from ...anatomy.measurements import GRAVITY
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...contact.feet import find_contacts
from ...maths.filters import derivative, smooth
from ...maths.vectors import HORIZONTAL, Array

SEARCH_RATE = 30.0  # samples a second
_LOOK_AHEAD = 0.5  # beats: a difference in velocity counts as the distance that it makes in this time
_FOOT_WEIGHT = 0.04  # share of the body's mass: feet weigh little, but their mismatch shows most
_VELOCITY_BLUR = 0.03  # seconds


@dataclass(frozen=True, eq=False)
class PoseFeatures:
    """Mass-weighted places about the hips and velocities, in leg lengths. Level parts are complex, to turn easily."""

    level: Array  # (frames, features)
    upright: Array  # (frames, features)
    energy: Array  # (frames,): kinetic

    @staticmethod
    def of(motion: Motion) -> "PoseFeatures":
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
        return PoseFeatures(level=both[..., 0] + 1j * both[..., 1], upright=both[..., 2], energy=energy)

    def _squared_size(self, frames: Array) -> Array:
        return np.asarray((np.abs(self.level[frames]) ** 2).sum(axis=1) + (self.upright[frames] ** 2).sum(axis=1))

    def against(self, other: "PoseFeatures", frames: Array, other_frames: Array) -> tuple[Array, Array]:
        """The squared difference at the best yaw, and that yaw for the other. Both are (frames, other_frames)."""
        level = self.level[frames] @ other.level[other_frames].conj().T
        upright = self.upright[frames] @ other.upright[other_frames].T
        sizes = self._squared_size(frames)[:, None] + other._squared_size(other_frames)
        return np.maximum(sizes - 2 * np.abs(level) - 2 * upright, 0), np.angle(level)


def standing(motion: Motion) -> Array:
    """Which feet are down, (frames, 2). None are on a creature."""
    return find_contacts(motion).any(axis=2) if motion.skeleton.roles else np.zeros((len(motion), 2), bool)
