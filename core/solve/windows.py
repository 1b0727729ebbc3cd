"""Solving a long take in overlapping windows, so that the solver's memory does not grow with its length."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..clip.motion import Motion
from ..maths import quat
from ..maths.vectors import Array, per_frame, ramp
from .legs import SolvedLegs


def in_windows(motion: Motion, size: int, margin: int, solve: Callable[[Array], SolvedLegs]) -> SolvedLegs:
    """`solve` is given about `size` frames, with `margin` more on either side. Neighbours are crossfaded."""
    count = len(motion)
    rotations, translations = np.zeros_like(motion.rotations), np.zeros_like(motion.translations)
    drop, miss = np.zeros((2, count))
    for start, stop in pairwise(np.linspace(0, count, round(count / size) + 1).astype(int)):
        frames = np.arange(max(start - margin, 0), min(stop + margin, count))
        solved = solve(frames)
        # It takes over in the middle of the overlap, well away from either window's end.
        share = ramp(frames, start - margin / 4, start + margin / 4) if start else np.ones(len(frames))
        window = slice(frames[0], frames[-1] + 1)
        own_rotations = quat.nearest_sign(solved.motion.rotations, motion.rotations[window])
        for whole, own in (
            (rotations, own_rotations),
            (translations, solved.motion.translations),
            (drop, solved.drop),
            (miss, solved.miss),
        ):
            whole[window] = np.where(
                per_frame(share, own) == 1, own, whole[window] + per_frame(share, own) * (own - whole[window])
            )
        rotations[window] = quat.normalized(rotations[window])
    return SolvedLegs(replace(motion, rotations=rotations, translations=translations), drop, miss)
