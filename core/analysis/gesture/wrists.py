"""Where the wrists are, as the trunk sees them."""

from dataclasses import dataclass

from ...anatomy import measurements
from ...clip.kinematics import paths, placement, positions
from ...clip.motion import Motion
from ...clip.skeleton import Roles, ends, uppers
from ...errors import MotionError
from ...maths import quat
from ...maths.filters import derivative, smooth
from ...maths.vectors import Array, X, Z, length

_BLUR = 0.02  # seconds


def with_arms(motion: Motion) -> Roles:
    roles = motion.skeleton.humanoid("Expressivity")
    if not roles.arms:
        raise MotionError("Expressivity needs two arms, and none were found. Name their bones with Correct Rig.")
    return roles


@dataclass(frozen=True, eq=False)
class Wrists:
    """Both wrists about the hips, in arm lengths."""

    points: Array  # (frames, 2, 3), in the trunk's frame: left, back and up
    trunk: Array  # (frames, 4)
    hips: Array  # (frames, 3), in metres
    arm: float  # its length in metres
    rate: float

    @staticmethod
    def of(motion: Motion) -> "Wrists":
        roles = with_arms(motion)
        hips = placement(motion, roles.hips).position
        left, right = paths(motion, uppers(roles.arms))
        trunk = quat.aligning(Z, X, (left + right) / 2 - hips, left - right)
        arm = sum(measurements.limb_length(motion, limb) for limb in roles.arms) / 2
        from_hips = positions(motion, ends(roles.arms)) - hips[:, None]
        return Wrists(quat.unrotate(trunk[:, None], from_hips) / arm, trunk, hips, arm, motion.rate)

    def rate_of(self, values: Array) -> Array:
        """The change in a second of values (frames, ...), without capture noise."""
        return derivative(smooth(values, _BLUR, self.rate), self.rate)

    @property
    def speeds(self) -> Array:
        """(frames, 2)."""
        return length(self.rate_of(self.points))
