"""Recognising clips that loop."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ..maths import rotations
from ..maths.vectors import Array, length
from .motion import Motion

Seam = Literal["none", "repeats", "leads_on"]


def _distance(a: Array, b: Array) -> Array:
    return np.asarray(np.sqrt((rotations.angle(a, b) ** 2).mean(axis=-1)))


def seam(motion: Motion) -> Seam:
    """Whether the last frame repeats the first, leads on to it, or neither."""
    if len(motion) < 6 or motion.setup.lead or motion.loop_view.one_off:
        return "none"
    q = motion.rotations
    first_step, last_step = _distance(q[0], q[1]), _distance(q[-2], q[-1])
    step, gap = (first_step + last_step) / 2, _distance(q[-1], q[0])
    if gap <= 0.45 * step + 1e-6:
        return "repeats"
    onward, backward = rotations.slerp(q[-2], q[-1], 2.0), rotations.slerp(q[1], q[0], 2.0)
    miss = min(float(_distance(onward, q[0])), float(_distance(backward, q[-1])))
    return "leads_on" if miss < 0.7 * step and gap < 1.7 * step else "none"


def nearest_seam(motion: Motion) -> Seam:
    """For a clip that the user calls a loop, though its ends do not quite meet."""
    q = motion.rotations
    onward = rotations.slerp(q[-2], q[-1], 2.0)
    return "repeats" if _distance(q[-1], q[0]) <= _distance(onward, q[0]) else "leads_on"


def period(motion: Motion, kind: Seam) -> int:
    """Samples in one cycle."""
    return len(motion) - (kind == "repeats")


def continued(motion: Motion, kind: Seam, before: int, after: int) -> Motion:
    """A loop with this many samples of its neighbouring cycles on either side."""
    t = motion.translations
    travel = t[-1] - t[0]
    if kind == "leads_on":
        # A joint that ends far from where it began carries travel, and goes on instead of jumping back.
        first, last = t[1] - t[0], t[-1] - t[-2]
        travels = length(travel) > 3 * np.maximum(length(first), length(last))
        travel = np.where(travels[:, None], travel + (first + last) / 2, 0)
    laps, frames = np.divmod(np.arange(-before, len(motion) + after), period(motion, kind))
    laps[before : before + len(motion)], frames[before : before + len(motion)] = 0, np.arange(len(motion))
    longer = motion.take(frames)
    translations = longer.translations + laps[:, None, None] * travel
    return replace(longer, rotations=rotations.continuous(longer.rotations), translations=translations)
