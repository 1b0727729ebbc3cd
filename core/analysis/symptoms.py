"""What can be wrong with a clip, each as a curve over its frames and one figure.

Lengths are given for a body with 0.85 m legs and speeds at its pace, so that any size is judged alike.
"""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip import cycles, timing
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths import rotations
from ..maths.filters import envelope, low_pass, median, runs, smooth
from ..maths.vectors import Array, length
from . import contacts
from .contacts import GRAVITY
from .dynamics import Dynamics

STANDARD_LEG = 0.85
_LONGEST_FLIGHT = 8.0  # in √(leg / g). Longer is hanging, climbing or swimming


@dataclass(frozen=True, eq=False)
class Symptom:
    curve: Array
    value: float
    allowance: float = 1.0  # its limits are multiplied by this

    @staticmethod
    def peak(curve: Array) -> "Symptom":
        return Symptom(curve, float(curve.max()))


def main_joints(motion: Motion) -> Array:
    skeleton = motion.skeleton
    if skeleton.roles is None:
        return positions(motion, [j for j, name in enumerate(skeleton.names) if name])
    return positions(motion, [j for role, j in skeleton.roles.by_name().items() if not role.endswith("toe")])


def flights(motion: Motion, down: Array, joints: Array) -> list[tuple[int, int]]:
    """The stretches in which nothing bears the body."""
    leg, floor = measurements.leg_length(motion), motion.setup.floor
    beat = np.sqrt(leg / GRAVITY) * motion.rate
    soles = np.stack([foot.points[..., 2].min(axis=1) for foot in contacts.soles(motion)], axis=1).min(axis=1)
    ground = (
        np.interp(range(len(down)), np.flatnonzero(borne), soles[borne])
        if (borne := down.any(axis=(1, 2))).any()
        else floor
    )
    clear = ~borne & (soles > ground + 0.02 * leg) & (joints[..., 2].min(axis=1) > floor + 0.09 * leg)
    return [(a, b) for a, b in runs(clear) if max(0.3 * beat, 3) <= b - a < _LONGEST_FLIGHT * beat]


def grounded(motion: Motion) -> Array:
    """A weight for each frame that eases to zero in flight, where the hips must be left to gravity."""
    airborne = np.zeros(len(motion))
    for start, stop in flights(motion, contacts.find_contacts(motion), main_joints(motion)):
        airborne[start:stop] = 1
    return np.asarray(1 - envelope(airborne, 0.5 * np.sqrt(measurements.leg_length(motion) / GRAVITY), motion.rate))


def _off_ballistic(centre: Array, rate: float, airborne: list[tuple[int, int]]) -> Array:
    """Metres from the free fall that fits each flight best."""
    off = np.zeros(len(centre))
    for start, stop in airborne:
        times = np.arange(stop - start) / rate
        path = centre[start:stop] + np.outer(GRAVITY * times**2 / 2, [0, 0, 1])
        slope, origin = np.polyfit(times, path, 1)
        off[start:stop] = length(path - origin - np.outer(times, slope))
    return off


def _pops(joints: Array) -> Array:
    """How far the worst joint leaps, beyond what the steps around it lead one to expect."""
    steps = np.diff(joints, axis=0)
    if len(steps) < 3:
        return np.zeros(len(joints))
    around = np.pad(steps, [(1, 1), (0, 0), (0, 0)], "reflect")
    surprise = length(steps - (around[2:] + around[:-2]) / 2)
    wide = np.pad(surprise, [(4, 4), (0, 0)], "reflect")
    before, after = np.maximum(wide[:-8], wide[1:-7]), np.maximum(wide[8:], wide[7:-1])
    # A fast foot or fist may stop dead within a frame.
    speed = np.maximum(length(around[2:]), length(around[:-2]))
    return np.append(0, np.maximum(surprise - before - after - 0.5 * speed, 0).max(axis=1))


def _changing_belt(points: Array, rate: float, pace: float) -> Array:
    """The ground's velocity under a clip that is in place, as when it goes from a walk to a run."""
    lowest = points[..., 2].argmin(axis=1)
    height, frames = points[..., 2].min(axis=1), np.arange(len(points))
    down = height < np.percentile(height, 30) + 0.02 * pace**2
    velocity = (np.gradient(points[..., :2], axis=0) * rate)[frames, lowest][down]
    belt = timing.nearest(median(velocity, round(0.5 * pace * rate), mirrored=True), np.cumsum(down) - 1)
    return np.asarray(belt * (length(belt) > 0.2 * pace)[:, None])


def _skate(motion: Motion, points: Array, hips: Array, pace: float) -> Symptom:
    """The level speed of the stillest sole point that is near the ground."""
    leg, rate = measurements.leg_length(motion), motion.rate
    belt = np.tile(contacts.belt_velocity(motion, points)[:2], (len(motion), 1))
    points = points.reshape(len(motion), -1, 3)
    if length(np.ptp(hips[:, :2], axis=0)) < 0.6 * leg:
        changing = _changing_belt(points, rate, pace)
        belt = changing if belt.any() or np.percentile(length(changing), 90) > 0.7 * pace else belt
    low = points[..., 2] < np.percentile(points[..., 2], 10, axis=0) + 0.03 * leg
    speed = contacts.frame_speed(np.diff(smooth(points[..., :2], 0.01, rate), axis=0) * rate - belt[1:, None])
    stillest = np.where(low, speed, np.inf).min(axis=1)
    curve = 100 * np.where(low.any(axis=1), stillest, 0) / pace
    # A running foot is hardly down before it is up again, and in a slow walk the least slide shows.
    travel = float(np.median(length(np.gradient(hips[:, :2], axis=0) * rate - belt))) / pace
    mean = float(curve[low.any(axis=1)].mean())
    allowance = max(1, travel / 1.2) ** 1.4 * float(np.interp(travel, [0.15, 0.35, 0.7, 1.2], [1, 0.7, 0.7, 1]))
    return Symptom(smooth(curve, 0.05, rate, mirrored=True), mean, allowance)


def _seam(motion: Motion) -> Symptom:
    """The step across the seam, over the largest step inside the loop."""
    turns = motion.rotations[: cycles.period(motion, cycles.nearest_seam(motion))]
    steps = np.sqrt((rotations.angle(turns, np.roll(turns, -1, axis=0)) ** 2).mean(axis=1))
    curve = np.zeros(len(motion))
    curve[-1] = steps[-1] / max(steps[:-1].max(), 1e-6)
    return Symptom.peak(curve)


def find_symptoms(motion: Motion, loop: bool = False, quick: bool = False) -> dict[str, Symptom]:
    """For a clip without a calibration pose. What does not apply is left out. `quick` takes the floor to be level."""
    leg, rate, joints = measurements.leg_length(motion) or STANDARD_LEG, motion.rate, main_joints(motion)
    if motion.skeleton.roles is None:  # a creature may be far longer than it is tall
        leg = max(leg, measurements.LEG_LENGTH * float(length(np.ptp(joints[0], axis=0))))
    centimetres, pace = 100 * STANDARD_LEG / leg, float(np.sqrt(leg / STANDARD_LEG))
    shake = length(joints - low_pass(joints, 9 / pace, rate)).mean(axis=1) * centimetres
    found = {"pops": Symptom.peak(_pops(joints) * centimetres), "jitter": Symptom(shake, float(np.median(shake)))}
    if len(motion) > 5 and (loop or cycles.seam(motion) != "none"):
        found["loop_seam"] = _seam(motion)
    if motion.skeleton.roles is None:
        return found
    feet, dynamics = contacts.soles(motion), Dynamics.of(motion)
    points = np.stack([foot.points for foot in feet], axis=1)
    heights = points[..., 2]
    down = (
        heights < np.percentile(heights.min(axis=(1, 2)), 10) + 0.04 * leg if quick else contacts.find_contacts(motion)
    )
    found["foot_skate"] = _skate(motion, points, joints[:, 0], pace)
    sunk = motion.setup.floor - np.minimum(points[..., 1, 2].min(axis=1), joints[..., 2].min(axis=1))
    found["floor_penetration"] = Symptom.peak(np.maximum(sunk, 0) * centimetres)
    if airborne := flights(motion, down, joints):
        found["flight"] = Symptom.peak(_off_ballistic(dynamics.centre, rate, airborne) * centimetres)
    torque = dynamics.ankle_torque(np.stack([foot.ankle for foot in feet], axis=1), down.any(axis=2))
    return found | {
        "contact_force": Symptom.peak(length(dynamics.force)),
        "ankle_torque": Symptom.peak(torque / leg),
        "com_speed": Symptom.peak(length(np.gradient(dynamics.calm_centre, axis=0)) * rate / pace),
    }
