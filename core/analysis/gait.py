"""Where in the step cycle each moment of a walk or run lies."""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip import cycles
from ..clip.motion import Motion
from ..maths.filters import runs
from ..maths.vectors import Array
from .contacts import GRAVITY, find_contacts


@dataclass(frozen=True, eq=False)
class Gait:
    """Phase is counted in cycles: the left foot strikes at whole numbers and the right half way between."""

    phases: Array  # for each frame, never falling
    stepping: Array  # for each frame: false where the clip stands or pauses
    sets_off: bool  # it stands before its first step


def _strikes(motion: Motion, beat: float) -> list[tuple[float, int]]:
    """When each foot lands after a real swing, and which, with left and right in turn."""
    down = find_contacts(motion).any(axis=2)
    landed = sorted(
        (stop / motion.rate, side)
        for side in range(2)
        for start, stop in runs(~down[:, side])
        if stop < len(down) and (stop - start > 0.5 * beat * motion.rate or (start == 0 and stop > 1))
    )
    strikes = landed[:1]
    for time, side in landed[1:]:
        before, last_side = strikes[-1]
        if side == last_side:  # the other foot's strike went unseen
            strikes.append(((before + time) / 2, 1 - side))
        strikes.append((time, side))
    return strikes


def find_gait(motion: Motion) -> Gait | None:
    """None if the feet do not take turns."""
    if motion.skeleton.roles is None:
        return None
    seam, beat = cycles.seam(motion), float(np.sqrt(measurements.leg_length(motion) / GRAVITY))
    margin = 0 if seam == "none" else min(2 * cycles.period(motion, seam), round(4 * motion.rate))
    strikes = _strikes(cycles.continued(motion, seam, margin, margin) if margin else motion, beat)
    times = np.array([time for time, _ in strikes]) - margin / motion.rate
    steps = np.diff(times)
    if not len(steps) or np.median(steps) > 5 * beat or np.percentile(steps, 20) < 0.5 * beat:
        return None
    phases = (strikes[0][1] + np.arange(len(times))) / 2
    # Before the first strike and after the last, the same foot's nearest step sets the pace, for one step.
    opening, closing = steps[min(1, len(steps) - 1)], steps[max(-2, -len(steps))]
    gaps = np.diff([-np.inf, times[0] - 1.3 * opening, *times, times[-1] + 1.3 * closing, np.inf])
    knots = [times[0] - 1.3 * opening, *times, times[-1] + 1.3 * closing]
    stepping = gaps[np.searchsorted(knots, motion.times)] < 2.5 * np.median(steps)
    if stepping.mean() < 0.4:
        return None
    values = [phases[0] - 0.65, *phases, phases[-1] + 0.65]
    sets_off = bool(knots[0] > 0.1 * opening)
    if sets_off:  # standing before the first step counts as the rest of a cycle, however long it lasts
        knots, values = [0.0, *knots], [phases[0] - 1, *values]
    if knots[-1] < motion.duration - 0.1 * closing:
        knots, values = [*knots, motion.duration], [*values, phases[-1] + 1]
    return Gait(np.interp(motion.times, knots, values), stepping, sets_off)
