"""Where in the step cycle each moment of a walk or run lies."""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip import cycles
from ..clip.motion import Motion, cached
from ..contact.feet import find_contacts
from ..maths.filters import runs
from ..maths.vectors import Array

# In beats.
_SHORTEST_SWING = 0.5
_SHORTEST_STEP = 0.5
_LONGEST_STEP = 5

# In steps.
_OUTER_STEP = 1.3  # how long the stepping goes on before the first strike and after the last
_PAUSE = 2.5
_LEAST_STAND = 0.1

_LEAST_STEPPING = 0.4  # share of the clip
_LOOP_MARGIN = 4.0  # seconds, or two cycles if they are shorter


@dataclass(frozen=True, eq=False)
class Gait:
    """Phase is counted in cycles: the left foot strikes at whole numbers and the right half way between."""

    phases: Array  # (frames,), never falling
    stepping: Array  # (frames,): false where the clip stands or pauses
    sets_off: bool  # it stands before its first step


def _strikes(motion: Motion, down: Array, beat: float) -> list[tuple[float, int]]:
    """When each foot lands after a real swing, and which, with left and right in turn. `down` is (frames, 2)."""
    landed = []
    for side in range(2):
        for start, stop in runs(~down[:, side]):
            long_enough = stop - start > _SHORTEST_SWING * beat * motion.rate
            cut_off = start == 0 and stop > 1
            if stop < len(down) and (long_enough or cut_off):
                landed.append((stop / motion.rate, side))
    landed.sort()
    strikes = landed[:1]
    for time, side in landed[1:]:
        before, last_side = strikes[-1]
        if side == last_side:  # the other foot's strike went unseen
            strikes.append(((before + time) / 2, 1 - side))
        strikes.append((time, side))
    return strikes


@cached
def find_gait(motion: Motion) -> Gait | None:
    """None if the feet do not take turns."""
    if motion.skeleton.roles is None:
        return None
    seam = cycles.seam(motion)
    beat = measurements.beat(motion)
    margin = 0 if seam == "none" else min(2 * cycles.period(motion, seam), round(_LOOP_MARGIN * motion.rate))
    frames = np.arange(-margin, len(motion) + margin) % cycles.period(motion, seam)
    strikes = _strikes(motion, find_contacts(motion).any(axis=2)[frames], beat)
    times = np.array([time for time, _ in strikes]) - margin / motion.rate
    steps = np.diff(times)
    if not len(steps) or np.median(steps) > _LONGEST_STEP * beat or np.percentile(steps, 20) < _SHORTEST_STEP * beat:
        return None

    # Before the first strike and after the last, the same foot's nearest step sets the pace, for one step.
    opening = steps[min(1, len(steps) - 1)]
    closing = steps[max(-2, -len(steps))]
    knots = [times[0] - _OUTER_STEP * opening, *times, times[-1] + _OUTER_STEP * closing]
    gaps = np.diff([-np.inf, *knots, np.inf])
    stepping = gaps[np.searchsorted(knots, motion.times)] < _PAUSE * np.median(steps)
    if stepping.mean() < _LEAST_STEPPING:
        return None

    _, first_side = strikes[0]
    phases = (first_side + np.arange(len(times))) / 2
    values = [phases[0] - _OUTER_STEP / 2, *phases, phases[-1] + _OUTER_STEP / 2]
    sets_off = bool(knots[0] > _LEAST_STAND * opening)
    if sets_off:  # standing before the first step counts as the rest of a cycle, however long it lasts
        knots.insert(0, 0.0)
        values.insert(0, phases[0] - 1)
    if knots[-1] < motion.duration - _LEAST_STAND * closing:
        knots.append(motion.duration)
        values.append(phases[-1] + 1)
    return Gait(np.interp(motion.times, knots, values), stepping, sets_off)
