"""Finding kicks, and the knee's retractions around them (Reitsma 2001, metrics 2 and 3)."""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import paths
from ..clip.motion import Motion
from ..maths.filters import derivative, runs
from ..maths.vectors import Array, Z, angle_between, dot, length

_BENT = np.radians(60)  # the least bend of a retracted knee
_RETRACTED = np.radians(25)  # and how much more than at the kick itself
_NEARBY = 1.6  # beats around a kick
_LEAST_SPEED = 0.7  # natural speeds, of the foot about the hip
_TRAILING = 0.15  # leg lengths behind the hip, times the body's speed in natural speeds

# In leg lengths.
_NEARLY_STRAIGHT = 0.75  # from hip to ankle
_LEAST_SWING = 0.9  # from where the foot would hang
_LEAST_RETURN = 0.25  # between two kicks


@dataclass(frozen=True)
class Kick:
    frame: int
    side: int
    retractions: frozenset[int]  # where the one before and the one after begin, if there are any


def _peaks(values: Array, above: float, dip: float) -> list[int]:
    """The highest frame of each rise of values (frames,) above a level. Two count as one without this dip between."""
    found: list[int] = []
    for start, stop in runs(values > above):
        top = start + int(np.argmax(values[start:stop]))
        if found and values[found[-1] : top].min() > min(values[top], values[found[-1]]) - dip:
            found[-1] = max(found[-1], top, key=values.__getitem__)
        else:
            found.append(top)
    return found


def find_kicks(motion: Motion) -> list[Kick]:
    """A kick takes a nearly straight leg fast and far from hanging."""
    if motion.skeleton.roles is None or len(motion) < 3:
        return []
    size = measurements.leg_length(motion)
    beat = measurements.beat(motion)
    near = max(round(_NEARBY * beat * motion.rate), 1)
    kicks = []
    for side, leg in enumerate(motion.skeleton.roles.legs):
        hip, knee, ankle = paths(motion, leg.joints)
        line = (ankle - hip) / size
        bend = angle_between(knee - hip, ankle - knee)
        speed = length(derivative(line, motion.rate)) * beat
        travel = derivative(hip[:, :2], motion.rate) / measurements.natural_speed(motion)
        trailing = dot(line[:, :2], travel) < -_TRAILING  # a runner's back leg
        swing = np.where((length(line) > _NEARLY_STRAIGHT) & ~trailing, length(line + Z), 0)
        for frame in _peaks(swing, _LEAST_SWING, _LEAST_RETURN):
            run_up = slice(max(frame - near, 0), frame + 1)
            if frame >= motion.setup.calibration_frames and speed[run_up].max() > _LEAST_SPEED:
                bent = runs(bend > max(bend[frame] + _RETRACTED, _BENT))
                before = [start for start, stop in bent if frame - near < stop <= frame]
                after = [start for start, _ in bent if frame < start < frame + near]
                kicks.append(Kick(frame, side, frozenset(before[-1:] + after[:1])))
    return sorted(kicks, key=lambda kick: kick.frame)
