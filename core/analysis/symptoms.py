"""What can be wrong with a clip, each as a curve over its frames and one figure.

Lengths are given for a body with 0.85 m legs and speeds at its pace, so that any size is judged alike.
`speed_scale` is how many times as fast as that body's this one's movements are.
"""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..anatomy.measurements import GRAVITY, STANDARD_LEG
from ..clip import cycles, timing
from ..clip.motion import Motion
from ..maths import rotations
from ..maths.filters import derivative, low_pass, median, smooth
from ..maths.vectors import Array, Z, length
from . import contacts
from .dynamics import Dynamics
from .flight import flights, main_joints
from .soles import TOE, belt_velocity, sole_points, soles

# In leg lengths.
_IN_PLACE = 0.6  # the range of the hips
_NEAR_GROUND = 0.03
_QUICK_CONTACT = 0.04

# For the standard body.
_JITTER_FROM = 9  # Hz
_ON_BELT = 0.02  # metres above the feet's low level
_BELT_WINDOW = 0.5  # seconds
_SLOWEST_BELT = 0.2  # m/s
_CLEAR_BELT = 0.7  # m/s
_FAST_WALK = 1.2  # m/s
_WALKING_ALLOWANCE = {0.15: 1, 0.35: 0.7, 0.7: 0.7, _FAST_WALK: 1}  # m/s: the factor on the limits of skating
_RUNNING_EXPONENT = 1.4  # by which that factor grows with the speed beyond

_SOLE_BLUR = 0.01  # seconds
_CURVE_BLUR = 0.05  # seconds
_DEAD_STOP = 0.5  # share of a neighbouring step that is no pop


@dataclass(frozen=True, eq=False)
class Symptom:
    curve: Array  # (frames,)
    value: float
    allowance: float = 1.0  # its limits are multiplied by this

    @staticmethod
    def peak(curve: Array) -> "Symptom":
        return Symptom(curve, float(curve.max()))


def _off_ballistic(centre: Array, rate: float, airborne: list[tuple[int, int]]) -> Array:
    """Metres, (frames,), of the centre of mass, (frames, 3), from the free fall that fits each flight best."""
    off = np.zeros(len(centre))
    for start, stop in airborne:
        times = np.arange(stop - start) / rate
        path = centre[start:stop] + np.outer(GRAVITY * times**2 / 2, Z)
        slope, origin = np.polyfit(times, path, 1)
        off[start:stop] = length(path - origin - np.outer(times, slope))
    return off


def _pops(joints: Array) -> Array:
    """How far the worst of the joints (frames, joints, 3) leaps beyond what the steps around it suggest, (frames,)."""
    steps = np.diff(joints, axis=0)
    if len(steps) < 3:
        return np.zeros(len(joints))
    around = np.pad(steps, [(1, 1), (0, 0), (0, 0)], "reflect")
    previous = around[:-2]
    following = around[2:]
    surprise = length(steps - (following + previous) / 2)
    # Noise is as surprising three and four frames away, where a single pop is not.
    wide = np.pad(surprise, [(4, 4), (0, 0)], "reflect")
    before = np.maximum(wide[:-8], wide[1:-7])
    after = np.maximum(wide[8:], wide[7:-1])
    # A fast foot or fist may stop dead within a frame.
    speed = np.maximum(length(following), length(previous))
    return np.append(0, np.maximum(surprise - before - after - _DEAD_STOP * speed, 0).max(axis=1))


def _changing_belt(points: Array, rate: float, speed_scale: float) -> Array:
    """The ground's velocity, (frames, 2), under soles (frames, 4, 3) that stay in place and go from walk to run."""
    lowest = points[..., 2].argmin(axis=1)
    height = points[..., 2].min(axis=1)
    down = height < np.percentile(height, 30) + _ON_BELT * speed_scale**2
    velocity = derivative(points[..., :2], rate)[np.arange(len(points)), lowest]
    while_down = median(velocity[down], round(_BELT_WINDOW * speed_scale * rate), mirrored=True)
    belt = timing.nearest(while_down, np.cumsum(down) - 1)
    return np.where(length(belt)[:, None] > _SLOWEST_BELT * speed_scale, belt, 0)


def _skate_allowance(speed: float) -> float:
    """A running foot is hardly down before it is up again, and in a slow walk the least slide shows."""
    if speed > _FAST_WALK:
        return float((speed / _FAST_WALK) ** _RUNNING_EXPONENT)
    return float(np.interp(speed, list(_WALKING_ALLOWANCE), list(_WALKING_ALLOWANCE.values())))


def _skate(motion: Motion, points: Array, hips: Array, speed_scale: float) -> Symptom:
    """The level speed of the stillest sole point, of (frames, 2, 2, 3), near the ground. `hips` is (frames, 3)."""
    leg = measurements.leg_length(motion)
    rate = motion.rate
    belt = np.tile(belt_velocity(motion, points)[:2], (len(motion), 1))
    points = points.reshape(len(motion), -1, 3)
    if length(np.ptp(hips[:, :2], axis=0)) < _IN_PLACE * leg:
        changing = _changing_belt(points, rate, speed_scale)
        if belt.any() or np.percentile(length(changing), 90) > _CLEAR_BELT * speed_scale:
            belt = changing
    low = points[..., 2] < np.percentile(points[..., 2], 10, axis=0) + _NEAR_GROUND * leg
    any_low = low.any(axis=1)
    velocity = np.diff(smooth(points[..., :2], _SOLE_BLUR, rate), axis=0) * rate - belt[1:, None]
    stillest = np.where(low, contacts.frame_speed(velocity), np.inf).min(axis=1)
    curve = 100 * np.where(any_low, stillest, 0) / speed_scale
    body_speed = float(np.median(length(derivative(hips[:, :2], rate) - belt))) / speed_scale
    mean = float(curve[any_low].mean())
    return Symptom(smooth(curve, _CURVE_BLUR, rate, mirrored=True), mean, _skate_allowance(body_speed))


def _seam(motion: Motion) -> Symptom:
    """The step across the seam, over the largest step inside the loop."""
    turns = motion.rotations[: cycles.period(motion, cycles.nearest_seam(motion))]
    steps = np.sqrt((rotations.angle(turns, np.roll(turns, -1, axis=0)) ** 2).mean(axis=1))
    curve = np.zeros(len(motion))
    curve[-1] = steps[-1] / max(steps[:-1].max(), 1e-6)
    return Symptom.peak(curve)


def find_symptoms(motion: Motion, loop: bool = False, quick: bool = False) -> dict[str, Symptom]:
    """For a clip without a calibration pose. What does not apply is left out. `quick` takes the floor to be level."""
    rate = motion.rate
    joints = main_joints(motion)
    leg = measurements.leg_length(motion) or STANDARD_LEG
    if motion.skeleton.roles is None:  # a creature may be far longer than it is tall
        leg = max(leg, measurements.LEG_LENGTH * float(length(np.ptp(joints[0], axis=0))))
    centimetres = 100 * STANDARD_LEG / leg
    speed_scale = float(np.sqrt(leg / STANDARD_LEG))
    shake = length(joints - low_pass(joints, _JITTER_FROM / speed_scale, rate)).mean(axis=1) * centimetres
    found = {"pops": Symptom.peak(_pops(joints) * centimetres), "jitter": Symptom(shake, float(np.median(shake)))}
    if len(motion) > 5 and (loop or cycles.seam(motion) != "none"):
        found["loop_seam"] = _seam(motion)
    if motion.skeleton.roles is None:
        return found

    points = sole_points(motion)
    heights = points[..., 2]
    if quick:
        down = heights < np.percentile(heights.min(axis=(1, 2)), 10) + _QUICK_CONTACT * leg
    else:
        down = contacts.find_contacts(motion)
    found["foot_skate"] = _skate(motion, points, joints[:, 0], speed_scale)
    sunk = motion.setup.floor - np.minimum(heights[..., TOE].min(axis=1), joints[..., 2].min(axis=1))
    found["floor_penetration"] = Symptom.peak(np.maximum(sunk, 0) * centimetres)
    dynamics = Dynamics.of(motion)
    if airborne := flights(motion, down, joints):
        found["flight"] = Symptom.peak(_off_ballistic(dynamics.centre, rate, airborne) * centimetres)
    ankles = np.stack([foot.ankle for foot in soles(motion)], axis=1)
    torque = dynamics.ankle_torque(ankles, down.any(axis=2))
    return found | {
        "contact_force": Symptom.peak(length(dynamics.force)),
        "ankle_torque": Symptom.peak(torque / leg),
        "com_speed": Symptom.peak(length(np.gradient(dynamics.smooth_centre, axis=0)) * rate / speed_scale),
    }
