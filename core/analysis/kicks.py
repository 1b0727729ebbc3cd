"""Finding kicks, and the knee's retractions around them (Reitsma 2001, metrics 2 and 3)."""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..maths.filters import runs
from ..maths.vectors import Array, Z, angle_between, dot, length
from .contacts import GRAVITY

_BENT, _RETRACTED = np.radians(60), np.radians(25)  # at least, and more than at the kick itself


@dataclass(frozen=True)
class Kick:
    frame: int
    side: int
    retractions: frozenset[int]  # where the one before and the one after begin, if there are any


def _peaks(values: Array, above: float, dip: float) -> list[int]:
    """The highest frame of each rise above a level. Two count as one unless the values dip this far between."""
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
    size, kicks = measurements.leg_length(motion), []
    near = max(round(1.6 * np.sqrt(size / GRAVITY) * motion.rate), 1)
    for side, leg in enumerate(motion.skeleton.roles.legs):
        hip, knee, ankle = np.moveaxis(positions(motion, leg.joints), 1, 0)
        line, bend = (ankle - hip) / size, angle_between(knee - hip, ankle - knee)
        speed = length(np.gradient(line, axis=0)) * motion.rate * np.sqrt(size / GRAVITY)
        travel = np.gradient(hip[:, :2], axis=0) * motion.rate / np.sqrt(GRAVITY * size)
        trailing = dot(line[:, :2], travel) < -0.15  # a runner's back leg
        for frame in _peaks(length(line + Z) * (length(line) > 0.75) * ~trailing, 0.9, 0.25):
            if frame >= motion.setup.lead and speed[max(frame - near, 0) : frame + 1].max() > 0.7:
                bent = runs(bend > max(bend[frame] + _RETRACTED, _BENT))
                before = [start for start, stop in bent if frame - near < stop <= frame]
                after = [start for start, _ in bent if frame < start < frame + near]
                kicks.append(Kick(frame, side, frozenset(before[-1:] + after[:1])))
    return sorted(kicks, key=lambda kick: kick.frame)
