"""Telling where keys have been moved in time, from the values that they hold."""

from bisect import bisect_left

import numpy as np

from ..maths.vectors import Array

_SAME_VALUE = 2e-5  # what 32-bit keys differ by from the numbers that they were made of
_SAME_FRAME = 2e-3
_AGREEING = 0.5  # share of the curves. The others may have been edited
_PROBES = 5  # curves by which a pose is looked up
_MOST_CANDIDATES = 20  # for one key, of a pose that comes again and again
_NEARLY_ALL = 0.9
_IN_ORDER = 0.8  # share of the poses that are still there
FEWEST_MATCHES = 2


class OutOfOrderError(Exception):
    """The poses are there, but reversed or shuffled."""


def _same_poses(a: Array, b: Array) -> Array:
    """Row by row, for values (keys, curves)."""
    return np.asarray((np.abs(a - b) <= _SAME_VALUE * (1 + np.abs(a))).mean(axis=1) >= _AGREEING)


def _nearest(ordered: Array, values: Array) -> Array:
    """For each value, the index of the nearest in a rising array."""
    return np.asarray(np.searchsorted((ordered[1:] + ordered[:-1]) / 2, values))


def _pose_numbers(old: Array, poses: Array) -> Array:
    """For each pose, the index of an old key that holds it, or -1. Equal poses get the same one."""
    found = np.full(len(poses), -1)
    for column in np.argsort(-np.ptp(old, axis=0))[:: 1 + old.shape[1] // _PROBES]:
        distinct, first = np.unique(old[:, column], return_index=True)
        candidates = first[_nearest(distinct, poses[:, column])]
        found = np.where((found < 0) & _same_poses(old[candidates], poses), candidates, found)
    return found


def _longest_chain(old_numbers: Array, new_numbers: Array) -> list[tuple[int, int]]:
    """The most pairs of equal poses that keep their order (Hunt and Szymanski 1977)."""
    holders: dict[int, list[int]] = {}
    for index, number in enumerate(old_numbers.tolist()):
        holders.setdefault(number, []).append(index)
    ends: list[int] = []  # the lowest old index at which a chain of each length ends
    chains: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int]] = {}
    for new, number in enumerate(new_numbers.tolist()):
        candidates = holders[number] if number in holders and number >= 0 else []
        middle = bisect_left(candidates, new * len(old_numbers) / len(new_numbers))
        for old in reversed(candidates[max(middle - _MOST_CANDIDATES, 0) : middle + _MOST_CANDIDATES]):
            length = bisect_left(ends, old)
            if length == len(ends) or old < ends[length]:
                ends[length : length + 1], chains[length : length + 1] = [old], [(old, new)]
                if length:
                    previous[old, new] = chains[length - 1]
    pairs = chains[-1:]
    while pairs and pairs[-1] in previous:
        pairs.append(previous[pairs[-1]])
    return pairs[::-1]


def _matched(old_frames: Array, old: Array, new_frames: Array, new: Array) -> tuple[Array, Array]:
    if len(old) == len(new) and _same_poses(old, new).mean() >= _NEARLY_ALL:
        return old_frames, new_frames
    nearest = _nearest(old_frames, new_frames)
    inside = (new_frames > old_frames[0] - _SAME_FRAME) & (new_frames < old_frames[-1] + _SAME_FRAME)
    in_place = (np.abs(old_frames[nearest] - new_frames) < _SAME_FRAME) & _same_poses(old[nearest], new)
    if in_place.sum() >= max(_NEARLY_ALL * inside.sum(), FEWEST_MATCHES):
        return old_frames[[0, -1]], old_frames[[0, -1]]
    old_numbers, new_numbers = _pose_numbers(old, old), _pose_numbers(old, new)
    pairs = _longest_chain(old_numbers, new_numbers)
    if len(pairs) < _IN_ORDER * len(set(new_numbers.tolist()) - {-1}):
        raise OutOfOrderError
    olds, news = np.array(pairs, int).reshape(-1, 2).T
    # A copy of the first pose in front of it is a hold, and the last of the copies is the pose itself.
    while len(news) > 1 and news[0] + 1 < news[1] and new_numbers[news[0] + 1] == new_numbers[news[0]]:
        news[0] += 1
    return old_frames[olds], new_frames[news]


def matched_frames(old_frames: Array, old: Array, new_frames: Array, new: Array) -> tuple[Array, Array]:
    """Rising frames of the old keys, and where those are now. Between them, the keys have moved evenly.

    `old` and `new` are the same curves' values, (keys, curves). Empty if none of the poses is left.
    """
    before, after = _matched(old_frames, old, new_frames, new)
    if len(before) <= FEWEST_MATCHES:
        return before, after
    evenly = np.interp(before, before[[0, -1]], after[[0, -1]])
    if np.abs(evenly - after).max() < _SAME_FRAME:
        return before[[0, -1]], after[[0, -1]]
    bends = np.concatenate([[True], np.abs(np.diff(np.diff(after) / np.diff(before))) > _SAME_FRAME / 10, [True]])
    return before[bends], after[bends]
