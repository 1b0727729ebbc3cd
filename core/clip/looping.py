"""Working on a loop with its neighbouring cycles in view, so that its seam is treated like any other moment."""

from dataclasses import replace

import numpy as np

from ..maths import quat
from ..maths.vectors import Array
from . import cycles
from .kinematics import placement
from .motion import LoopView, Motion, cached

LOOP_MARGIN = 2.0  # seconds of the neighbouring cycles that are in view
_LEAST_MARGIN = 1.2  # seconds. A short cycle needs no more than one neighbour on each side


@cached
def _with_neighbours(motion: Motion) -> dict[cycles.Seam, Motion]:
    """Handing out the same clip again keeps what is cached for it, from the effect to the solver and for a redo."""
    return {}


def with_neighbours(motion: Motion, seam: cycles.Seam) -> Motion:
    """The loop between some of its earlier and later cycles."""
    known = _with_neighbours(motion)
    if seam in known:
        return known[seam]
    margin = round(min(max(motion.duration, _LEAST_MARGIN), LOOP_MARGIN) * motion.rate)
    longer = replace(cycles.continued(motion, seam, margin, margin), loop_view=LoopView(margin, one_off=True))
    if roles := motion.skeleton.roles:  # the cycles before a climb lie below this one's floor
        lowest = placement(motion, roles.hips).position[:, 2].min()
        lowest_around = placement(longer, roles.hips).position[:, 2].min()
        longer = longer.with_setup(floor=motion.setup.floor - (lowest - lowest_around))
    known[seam] = longer
    return longer


def own_frames(longer: Motion) -> Array:
    """Which frames of a clip `with_neighbours` are the loop's own."""
    return np.arange(longer.loop_view.margin, len(longer) - longer.loop_view.margin)


def period_in_view(longer: Motion) -> int | None:
    """In frames, of a loop that repeats its first frame and is shown `with_neighbours`. None for any other clip."""
    margin = longer.loop_view.margin
    return len(longer) - 2 * margin - 1 if margin else None


def frames_in_cycle(motion: Motion, seam: cycles.Seam) -> tuple[Array, Array]:
    """For each frame of the loop `with_neighbours`: how many cycles later it lies, and which of the loop's it shows."""
    margin = with_neighbours(motion, seam).loop_view.margin
    laps, frames = np.divmod(np.arange(-margin, len(motion) + margin), cycles.period(motion, seam))
    laps[margin:-margin], frames[margin:-margin] = 0, np.arange(len(motion))
    return laps, frames


def without_neighbours(longer: Motion, motion: Motion, seam: cycles.Seam) -> Motion:
    """The loop's own cycle out of a changed clip `with_neighbours`, closed as it was."""
    margin = (len(longer) - len(motion)) // 2
    cycle = replace(longer.take(slice(margin, -margin)), setup=motion.setup, loop_view=motion.loop_view)
    return closed_like(cycle, motion) if seam == "repeats" else cycle


def closed_like(cycle: Motion, original: Motion) -> Motion:
    """The cycle's end meets its start as the original's does. The mismatch is spread over its frames."""
    original_gap = quat.relative(original.rotations[0], original.rotations[-1])
    wanted_end = quat.multiply(cycle.rotations[0], original_gap)
    gap = quat.to_vector(quat.relative(cycle.rotations[-1], wanted_end))
    spread = quat.from_vector(np.linspace(0, 1, len(cycle))[:, None, None] * gap)
    return replace(cycle, rotations=quat.multiply(cycle.rotations, spread))
