"""Where in two clips, or twice in one, the body is doing the same."""

from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...analysis.contacts import GRAVITY, find_contacts
from ...analysis.dynamics import point_masses
from ...analysis.gait import find_gait
from ...analysis.kicks import find_kicks
from ...anatomy import measurements
from ...clip import cycles
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...maths.filters import smooth
from ...maths.vectors import Array

SEARCH_RATE = 30.0
_LOOK_AHEAD = 0.5  # √(leg / g): a difference in velocity counts as the distance that it makes in this time
_FOOT_WEIGHT = 0.04  # feet weigh little, but their mismatch shows most


@dataclass(frozen=True, eq=False)
class Poses:
    """Mass-weighted places about the hips and velocities, in leg lengths. Level parts are complex, to turn easily."""

    level: Array  # (frames, features)
    upright: Array
    energy: Array  # (frames,): kinetic

    @staticmethod
    def of(motion: Motion) -> "Poses":
        skeleton, leg = motion.skeleton, measurements.leg_length(motion) or 1.0
        if skeleton.roles:
            masses, points = point_masses(motion)
            feet = [measurements.foot_points(motion, limb) for limb in skeleton.roles.legs]
            masses, points = np.append(masses, [_FOOT_WEIGHT] * 4), np.concatenate([points, *feet], axis=1)
        else:
            points = positions(motion, [j for j, name in enumerate(skeleton.names) if name])
            masses = np.full(points.shape[1], 1 / points.shape[1])
        middle = positions(motion, signals.free_joints(motion)[:1]) * [1, 1, 0]
        velocity = np.gradient(smooth(points, 0.03, motion.rate), axis=0) * motion.rate / np.sqrt(GRAVITY * leg)
        weights = np.sqrt(masses)[:, None]
        both = np.concatenate([(points - middle) / leg * weights, _LOOK_AHEAD * velocity * weights], axis=1)
        return Poses(both[..., 0] + 1j * both[..., 1], both[..., 2], (velocity**2).sum(axis=2) @ masses)

    def against(self, other: "Poses", ours: Array, theirs: Array) -> tuple[Array, Array]:
        """For each pair of these frames, the squared difference at the best yaw, and that yaw for the other."""
        a, b, c, d = self.level[ours], other.level[theirs], self.upright[ours], other.upright[theirs]
        shared = a @ b.conj().T
        own, their = ((np.abs(x) ** 2).sum(axis=1) + (y**2).sum(axis=1) for x, y in ((a, c), (b, d)))
        return np.maximum(own[:, None] + their - 2 * np.abs(shared) - 2 * c @ d.T, 0), np.angle(shared)


def main_action(motion: Motion, poses: Poses) -> tuple[int, int]:
    """The first and last frame that must be kept. Steps are all alike, so a walk gives its middle."""
    if (
        cycles.seam(motion.take(slice(0, len(motion) // 2 + 1)).as_one_off(False)) != "none"
        and not motion.skeleton.roles
    ):
        return len(motion) // 2, len(motion) // 2  # a creature's cycle, twice
    if kicks := find_kicks(motion):
        return kicks[0].frame, kicks[-1].frame
    lead = motion.setup.lead + 3 * bool(motion.setup.lead)
    energy = smooth(poses.energy[lead:], 0.05, motion.rate, mirrored=True)
    gait = find_gait(motion)
    if (
        gait
        and gait.stepping[lead + int(np.argmax(energy))]
        and energy.max() < 3 * np.median(energy[gait.stepping[lead:]])
    ):
        stride = round(len(motion) / max(float(np.ptp(gait.phases)), 1))
        return min(lead + 2 * stride, len(motion) // 2), max(len(motion) - 2 * stride, len(motion) // 2)
    strong = np.flatnonzero(energy >= 0.5 * energy.max())
    return lead + int(strong[0]), lead + int(strong[-1])


def standing(motion: Motion) -> Array:
    """Which feet are down, (frames, 2). None are on a creature."""
    return find_contacts(motion).any(axis=2) if motion.skeleton.roles else np.zeros((len(motion), 2), bool)
