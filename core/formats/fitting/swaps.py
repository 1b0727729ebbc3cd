"""Swapping back the arms or legs that a pose estimator has mixed up for some frames."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...maths.vectors import length
from ...notes import Note
from .cloud import Cloud
from .names import Landmark

_LIMBS = {"legs": ("hip", "knee", "ankle", "heel", "toe"), "arms": ("shoulder", "elbow", "wrist", "hand")}
_LEAST_JUMP = 0.03  # of the body's size, by which a pair misses where it was heading
_BETTER_CROSSED = 0.4  # share of that miss


def _pairs(cloud: Cloud, meant: Mapping[str, Landmark], parts: tuple[str, ...]) -> list[tuple[int, int]]:
    """The columns of each left point and its right one."""
    kinds = {meant[name].kind for name in cloud.names if meant[name].kind.startswith(parts)}
    found: list[tuple[int, int]] = []
    for kind in sorted(kinds):
        left, right = (
            [i for i, name in enumerate(cloud.names) if meant[name] == Landmark(kind, side)]
            for side in ("left", "right")
        )
        found += zip(left, right, strict=False)
    return found


def with_sides_kept(cloud: Cloud, meant: Mapping[str, Landmark]) -> Cloud:
    """Each pair stays on the side that it was heading for, and most frames are taken to be right."""
    points, notes = np.array(cloud.points), list(cloud.notes)
    seen = np.nan_to_num(points, nan=0)[cloud.seen.all(axis=1)]
    if len(seen) < 3:
        return cloud
    least = _LEAST_JUMP * np.median(length(np.ptp(seen, axis=1)))
    for limbs, parts in _LIMBS.items():
        swapped_frames = np.zeros(len(points), bool)
        for left, right in _pairs(cloud, meant, parts):
            apart = points[:, left] - points[:, right]
            # Most takes have no jump, and need no walk through their frames.
            if not (length(np.diff(apart, 2, axis=0)) > least).any():
                continue
            signs = np.ones(len(apart))
            for frame in range(2, len(apart)):
                heading = 2 * signs[frame - 1] * apart[frame - 1] - signs[frame - 2] * apart[frame - 2]
                same, crossed = (length(sign * signs[frame - 1] * apart[frame] - heading) for sign in (1, -1))
                signs[frame] = signs[frame - 1] * (-1 if same > least and crossed < _BETTER_CROSSED * same else 1)
            is_swapped = signs != np.sign(signs.sum() + 0.5)
            if is_swapped[[0, -1]].any():  # with only one jump, it may as well be noise that led the pair astray
                continue
            points[np.ix_(is_swapped, [left, right])] = points[np.ix_(is_swapped, [right, left])]
            swapped_frames |= is_swapped
        if swapped_frames.any():
            notes.append(
                Note.assumed(f"The {limbs} had changed sides on {swapped_frames.sum()} frames, and were swapped back.")
            )
    return replace(cloud, points=points, notes=tuple(notes))
