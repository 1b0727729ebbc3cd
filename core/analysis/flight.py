"""When nothing bears the body."""

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths.filters import envelope, runs
from ..maths.vectors import Array
from .contacts import find_contacts
from .soles import sole_points

# In leg lengths.
_SOLE_CLEARANCE = 0.02  # above the ground that the feet left and land on
_JOINT_CLEARANCE = 0.09  # above the floor, where a hand or knee would bear

# In beats.
_SHORTEST_FLIGHT = 0.3
_LONGEST_FLIGHT = 8.0  # longer is hanging, climbing or swimming
_FADE = 0.5


def main_joints(motion: Motion) -> Array:
    """Positions (frames, joints, 3) of a humanoid's roles, hips first and without toes, or of a creature's bones."""
    skeleton = motion.skeleton
    if skeleton.roles is None:
        return positions(motion, skeleton.bones())
    return positions(motion, [j for role, j in skeleton.roles.by_name().items() if not role.endswith("toe")])


def flights(motion: Motion, down: Array, joints: Array) -> list[tuple[int, int]]:
    """Start and stop of each, from the contacts, (frames, 2, 2), and the positions of the `main_joints`."""
    leg = measurements.leg_length(motion)
    floor = motion.setup.floor
    beat_samples = measurements.beat(motion) * motion.rate
    lowest_sole = sole_points(motion)[..., 2].min(axis=(1, 2))
    borne = down.any(axis=(1, 2))
    ground = np.interp(range(len(down)), np.flatnonzero(borne), lowest_sole[borne]) if borne.any() else floor
    soles_clear = lowest_sole > ground + _SOLE_CLEARANCE * leg
    joints_clear = joints[..., 2].min(axis=1) > floor + _JOINT_CLEARANCE * leg
    shortest = max(_SHORTEST_FLIGHT * beat_samples, 3)
    longest = _LONGEST_FLIGHT * beat_samples
    stretches = runs(~borne & soles_clear & joints_clear)
    return [(start, stop) for start, stop in stretches if shortest <= stop - start < longest]


def grounded(motion: Motion) -> Array:
    """A weight, (frames,), that eases to zero in flight, where the hips must be left to gravity."""
    airborne = np.zeros(len(motion))
    for start, stop in flights(motion, find_contacts(motion), main_joints(motion)):
        airborne[start:stop] = 1
    return np.asarray(1 - envelope(airborne, _FADE * measurements.beat(motion), motion.rate))
