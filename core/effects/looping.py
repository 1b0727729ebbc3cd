"""Showing a loop to an effect so that it stays closed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..clip import cycles
from ..clip.edit import Edit
from ..clip.kinematics import placement
from ..clip.motion import LoopView, Motion, cached
from ..clip.timing import TimeMap
from ..errors import MotionError
from ..maths import rotations

LOOP_MARGIN = 2.0  # seconds of the neighbouring cycles that an effect gets to see
Work = Callable[[Motion], Edit]


def performance(motion: Motion, cyclic: str) -> tuple[Motion, cycles.Seam]:
    """The frames after the calibration pose, and how they loop. `cyclic` is the setting of that name."""
    clip = motion.performance().as_one_off(cyclic == "no")
    if len(clip) < 2:
        raise MotionError("The clip is only a calibration pose, so there is no motion to change. Choose a longer one.")
    seam = cycles.seam(clip)
    if seam == "none" and cyclic == "yes":
        seam = cycles.nearest_seam(clip)
    return clip, seam


@cached
def _with_neighbours(motion: Motion) -> dict[cycles.Seam, Motion]:
    """Handing out the same clip again keeps what is cached for it, from the effect to the solver and for a redo."""
    return {}


def with_neighbours(motion: Motion, seam: cycles.Seam) -> Motion:
    """The loop between some of its earlier and later cycles."""
    known = _with_neighbours(motion)
    if seam in known:
        return known[seam]
    margin = round(LOOP_MARGIN * motion.rate)
    longer = replace(cycles.continued(motion, seam, margin, margin), loop_view=LoopView(margin, one_off=True))
    if roles := motion.skeleton.roles:  # the cycles before a climb lie below this one's floor
        lowest = placement(motion, roles.hips).position[:, 2].min()
        lowest_around = placement(longer, roles.hips).position[:, 2].min()
        longer = longer.with_setup(floor=motion.setup.floor - (lowest - lowest_around))
    known[seam] = longer
    return longer


def in_a_loop(motion: Motion, seam: cycles.Seam, work: Work) -> Edit:
    """Run with the neighbouring cycles in view, so that the seam is treated like any other moment."""
    if seam == "none":
        return work(motion)
    longer = with_neighbours(motion, seam)
    margin = longer.loop_view.margin
    edit = work(longer)
    if edit.motion is longer:
        return replace(edit, motion=motion)
    own = slice(margin, margin + len(motion))
    cycle = edit.motion.take(own)
    cycle = replace(cycle, setup=motion.setup, loop_view=motion.loop_view)
    if seam == "repeats":
        cycle = closed_like(cycle, motion)
    return replace(edit, motion=cycle, contacts=None if edit.contacts is None else edit.contacts[own])


def closed_like(cycle: Motion, original: Motion) -> Motion:
    """The cycle's end meets its start as the original's does. The mismatch is spread over its frames."""
    original_gap = rotations.relative(original.rotations[0], original.rotations[-1])
    wanted_end = rotations.multiply(cycle.rotations[0], original_gap)
    gap = rotations.to_vector(rotations.relative(cycle.rotations[-1], wanted_end))
    spread = rotations.from_vector(np.linspace(0, 1, len(cycle))[:, None, None] * gap)
    return replace(cycle, rotations=rotations.multiply(cycle.rotations, spread))


def without_repeated_frame(motion: Motion, edit: Edit) -> Edit:
    result = edit.motion.take(slice(0, -1))
    time_map = edit.time_map
    if time_map:
        time_map = TimeMap(
            source=time_map.source * motion.duration / time_map.source[-1],
            result=time_map.result * result.duration / edit.motion.duration,
        )
    return replace(edit, motion=result, time_map=time_map, same_poses=False)
