"""When nothing bears the body."""

import numpy as np

from ..anatomy import measurements
from ..anatomy.measurements import GRAVITY
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..clip.skeleton import ends
from ..contact.feet import find_contacts
from ..contact.soles import sole_points
from ..contact.touches import rests_on_world
from ..maths.filters import derivative, envelope, runs, smooth
from ..maths.vectors import Array, length
from .dynamics import acceleration, point_masses

# In leg lengths.
_SOLE_CLEARANCE = 0.02  # above the ground that the feet left and land on
_JOINT_CLEARANCE = 0.09  # above the floor, where a knee or elbow would bear
_THICK_CLEARANCE = 0.18  # the same for the trunk and head, and for a wrist above its fingers
_SEATED_RANGE = 0.1  # within which hips that are borne stay

# In beats.
_SHORTEST_FLIGHT = 0.3
_LONGEST_FLIGHT = 8.0  # longer is hanging, climbing or swimming
_FADE = 0.5
_SHORTEST_FALL = 0.2
_SHORTEST_GRIP = 0.4
_BLUR = 0.05
_LONGEST_STANCE = 2.0  # between a run's flights

_STRIDE_SCATTER = 1.6  # times as long in the air as its neighbour, a stride is a leap

_GRIP_SPEED = 0.07  # natural speeds, below which a hand may be holding on
_GRIP_SHARE = 0.3  # of the hips' speed

# Downward accelerations, in g.
_SEATED_FALL = 0.06  # a jump at a quarter of its speed still has more
_LEAST_LEAP = 0.2  # of a whole flight: a hand-keyed one may float
_FREE_FALL = (0.5, 2.0)  # of a frame between two footfalls


def main_joints(motion: Motion) -> Array:
    """Positions (frames, joints, 3) of a humanoid's roles, hips first and without toes, or of a creature's bones."""
    skeleton = motion.skeleton
    if skeleton.roles is None:
        return positions(motion, skeleton.bones())
    return positions(motion, [j for role, j in skeleton.roles.by_name().items() if not role.endswith("toe")])


def _borne_by_body(motion: Motion, joints: Array) -> Array:
    """Whether more than the feet is on the floor or a seat, or a hand holds on to something, (frames,)."""
    leg = measurements.leg_length(motion)
    beat = measurements.beat(motion)
    floor = motion.setup.floor
    roles = motion.skeleton.humanoid("Finding flight")
    thick = positions(motion, [roles.hips, roles.chest, roles.top, *ends(roles.arms)])
    borne = joints[..., 2].min(axis=1) <= floor + _JOINT_CLEARANCE * leg
    borne |= thick[..., 2].min(axis=1) <= floor + _THICK_CLEARANCE * leg
    borne |= rests_on_world(motion)
    if len(motion) < 2:
        return np.asarray(borne)
    hips_speed, _, _, *wrist_speeds = length(derivative(smooth(thick, _BLUR * beat, motion.rate), motion.rate)).T
    slowest = np.minimum(_GRIP_SPEED * measurements.natural_speed(motion), _GRIP_SHARE * hips_speed)
    for wrist_speed in wrist_speeds:
        for start, stop in runs(wrist_speed < slowest):
            borne[start:stop] |= stop - start >= _SHORTEST_GRIP * beat * motion.rate
    return np.asarray(borne)


def _is_seated(motion: Motion, hips: Array) -> bool:
    """Whether the hips, (frames, 3), stay about where they are and do not begin to fall."""
    stay = length(hips - hips.mean(axis=0)).max() < _SEATED_RANGE * measurements.leg_length(motion)
    return bool(stay and fall(hips[:, 2], motion.rate) < _SEATED_FALL * GRAVITY)


def flights(motion: Motion, down: Array, joints: Array) -> list[tuple[int, int]]:
    """Start and stop of each, from the contacts, (frames, 2, 2), and the positions of the `main_joints`.

    A flight is told by what the body touches, not by how it falls, so one that floats is found too.
    """
    leg = measurements.leg_length(motion)
    floor = motion.setup.floor
    beat_samples = measurements.beat(motion) * motion.rate
    lowest_sole = sole_points(motion)[..., 2].min(axis=(1, 2))
    borne = down.any(axis=(1, 2))
    ground = np.interp(range(len(down)), np.flatnonzero(borne), lowest_sole[borne]) if borne.any() else floor
    soles_clear = lowest_sole > ground + _SOLE_CLEARANCE * leg
    shortest = max(_SHORTEST_FLIGHT * beat_samples, 3)
    longest = _LONGEST_FLIGHT * beat_samples
    return [
        (start, stop)
        for start, stop in runs(~borne & soles_clear & ~_borne_by_body(motion, joints))
        if shortest <= stop - start < longest and not _is_seated(motion, joints[start:stop, 0])
    ]


def centre_height(motion: Motion) -> Array:
    """Of the centre of mass, (frames,)."""
    masses, points = point_masses(motion)
    return np.asarray(points[..., 2] @ masses)


def fall(heights: Array, rate: float) -> float:
    """The downward acceleration of the parabola that fits three or more heights, (frames,), best."""
    return float(-2 * np.polyfit(np.arange(len(heights)) / rate, heights, 2)[0])


def free_falls(motion: Motion) -> list[tuple[int, int]]:
    """The frames of take-off and landing wherever the body falls with no foot down.

    Unlike `flights`, these include the moment between a jog's steps, in which the feet barely clear the ground.
    """
    down = find_contacts(motion)
    unborne = ~down.any(axis=(1, 2))
    if len(motion) < 3 or not unborne.any():
        return []
    rate = motion.rate
    beat = measurements.beat(motion)
    joints = main_joints(motion)
    heights = centre_height(motion)
    downward = -acceleration(smooth(heights, _BLUR * beat, rate), rate) / GRAVITY
    falling = (downward > _FREE_FALL[0]) & (downward < _FREE_FALL[1])
    airborne = unborne & falling & ~_borne_by_body(motion, joints)
    for start, stop in flights(motion, down, joints):
        airborne[start:stop] = True
    found = [(max(start - 1, 0), min(stop, len(motion) - 1)) for start, stop in runs(airborne)]
    return [
        (take_off, landing)
        for take_off, landing in found
        if landing - take_off >= max(_SHORTEST_FALL * beat * rate, 2)
        and fall(heights[take_off : landing + 1], rate) > _LEAST_LEAP * GRAVITY
    ]


def grounded(motion: Motion) -> Array:
    """A weight, (frames,), that eases to zero in flight, where the hips must be left to gravity."""
    airborne = np.zeros(len(motion))
    for start, stop in flights(motion, find_contacts(motion), main_joints(motion)):
        airborne[start:stop] = 1
    return np.asarray(1 - envelope(airborne, _FADE * measurements.beat(motion), motion.rate))


def flight_heights(motion: Motion) -> Array:
    """The height of the centre of mass in each flight, and NaN on the ground, (frames,)."""
    heights = np.full(len(motion), np.nan)
    if airborne := flights(motion, find_contacts(motion), main_joints(motion)):
        frames = np.concatenate([np.arange(start, stop) for start, stop in airborne])
        heights[frames] = centre_height(motion)[frames]
    return heights


def strides(falls: list[tuple[int, int]], standing: Array, beat: float) -> Array:
    """Which flights, (flights,), belong to a run: they go from foot to foot, and one like it comes before or after.

    `standing` is (frames, 2), and the `beat` is in frames.
    """
    if not falls:
        return np.zeros(0, bool)
    take_offs, landings = np.transpose(falls)
    lengths = landings - take_offs
    follows = take_offs[1:] - landings[:-1] < _LONGEST_STANCE * beat
    neighbour = np.maximum(np.append(0, follows * lengths[:-1]), np.append(follows * lengths[1:], 0))
    changes_foot = np.array([_changes_foot(standing, *frames) for frames in falls])
    return np.asarray(changes_foot & (lengths < _STRIDE_SCATTER * neighbour))


def _changes_foot(standing: Array, take_off: int, landing: int) -> bool:
    """Whether a flight leaves from one foot and lands on the other. `standing` is (frames, 2)."""
    reach = (landing - take_off) // 2 + 1
    before = standing[max(take_off - reach, 0) : take_off + 1].any(axis=0)
    after = standing[landing : landing + reach + 1].any(axis=0)
    return bool(before.sum() == after.sum() == 1 and (before != after).all())
