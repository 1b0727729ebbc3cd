"""Finding how the artist has slid, stretched, cut or lengthened a result in the Dope Sheet."""

import uuid
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from ....core.clip import key_matching, timeline
from ....core.clip.timeline import Timeline
from ....core.clip.timing import TimeMap
from ....core.effects.cleanup.hand_timing import HandTiming
from ....core.errors import ReplayError
from ....core.maths.vectors import Array
from ...convert.ruler import Ruler
from ...data import keys
from ...data.tracks import Address

_SAME_SHAPE = 0.95  # a correlation
_MOVING = 1e-3  # the least that a curve's values vary by, if they are to tell its keys apart
_MOST_COMPARED = 60  # curves
_LEFT_IN_PLACE = 0.1  # share of the moving curves. With so many, the others were offset on purpose

Points = Mapping[Address, Array]  # each curve's frames and values, (keys, 2)
Ends = tuple[float, float]


def ends_of(points: Points) -> Ends | None:
    keyed = [own for own in points.values() if len(own)]
    return (min(float(own[0, 0]) for own in keyed), max(float(own[-1, 0]) for own in keyed)) if keyed else None


def _largest_group(points: Points, among: Collection[Address]) -> list[Address]:
    """Of the curves that have their keys on the same frames, those with the most keys in all."""
    weights = Counter[bytes]()
    for address in among:
        weights[points[address][:, 0].tobytes()] += len(points[address])
    return [own for best, _ in weights.most_common(1) for own in among if points[own][:, 0].tobytes() == best]


def _matched(old: Points, new: Points) -> tuple[Array, Array]:
    moving = [own for own in old if len(old[own]) > 1 and np.ptp(old[own][:, 1]) > _MOVING and len(new.get(own, ()))]
    if not moving:
        return np.zeros(0), np.zeros(0)
    if sum(np.array_equal(old[own], new[own]) for own in moving) >= _LEFT_IN_PLACE * len(moving):
        return np.array([0.0, 1.0]), np.array([0.0, 1.0])
    group = _largest_group(new, _largest_group(old, moving))
    group = group[:: 1 + len(group) // _MOST_COMPARED]
    before, after = (np.stack([points[own] for own in group], axis=1).astype(float) for points in (old, new))
    try:
        return key_matching.matched_frames(before[:, 0, 0], before[..., 1], after[:, 0, 0], after[..., 1])
    except key_matching.OutOfOrderError:
        raise ReplayError("The keys have been reversed or put in another order, which no step can follow.") from None


def _is_stretched(old: Points, new: Points) -> bool:
    """Whether most moving curves have their shape, key by key, and those keys are spaced as they were."""

    def is_alike(before: Array, after: Array) -> bool:
        if len(before) != len(after) or not np.ptp(after, axis=0).all():
            return False
        spacing, shape = (np.corrcoef(before[:, column], after[:, column])[0, 1] for column in range(2))
        return bool(spacing > 1 - 1e-6 and shape > _SAME_SHAPE)

    moving = [own for own in old if len(old[own]) > 2 and np.ptp(old[own][:, 1]) > _MOVING and own in new]
    return sum(is_alike(old[own], new[own]) for own in moving) > len(moving) / 2


def frame_map(old: Points, new: Points, is_guessed: bool = False) -> TimeMap:
    """From the frames at which the steps left the posing curves' keys to those at which they are now.

    The old values are guessed where an earlier release kept no copy of them, and its methods were not quite today's.
    """
    before, after = _matched(old, new)
    if len(before) >= key_matching.FEWEST_MATCHES:
        return TimeMap(before, after)
    # No value is as it was, so only the clip's ends can tell.
    (first, last), (new_first, new_last) = ends_of(old) or (0, 0), ends_of(new) or (0, 0)
    frames = np.concatenate([np.zeros(0), *(own[:, 0] for own in new.values())])
    is_in_place = all(np.abs(frames - end).min(initial=np.inf) < keys.SAME_FRAME for end in (first, last))
    if not (is_in_place or abs((new_last - new_first) - (last - first)) < keys.SAME_FRAME):
        if is_guessed and _is_stretched(old, new):
            return TimeMap(np.array([first, last]), np.array([new_first, new_last]))
        raise ReplayError(
            "The keys have other frames and other values than the steps gave them, so it is not known which is which."
        )
    return TimeMap(np.array([0.0, 1.0]), np.array([0.0, 1.0]) + (0 if is_in_place else new_first - first))


def is_identity(moved: TimeMap) -> bool:
    return bool(np.abs(moved.result - moved.source).max() < keys.SAME_FRAME)


def hand_timing(moved: TimeMap, was: Ruler, old: Ends, new: Ends, earlier: Timeline) -> tuple[HandTiming | None, float]:
    """What the artist did beyond sliding, and the frame at which the result now starts.

    `was` is the ruler of the steps' result, and `old` and `new` are where its keys started and ended, and do now.
    """
    old_first, old_last = moved(np.array(old)).tolist()
    cuts = new[0] > old_first + keys.SAME_FRAME, new[1] < old_last - keys.SAME_FRAME
    start, end = np.where(cuts, moved.inverse()(np.array(new)), (was.first, was.last)).tolist()
    inner = moved.source[(moved.source > start + keys.SAME_FRAME) & (moved.source < end - keys.SAME_FRAME)]
    before = np.concatenate([[start], inner, [end]])
    after = moved(before)
    reach = np.array([min(after[0], old_first) - new[0], new[1] - max(after[-1], old_last)])
    early, late = (np.where(reach > keys.SAME_FRAME, reach, 0) / was.fps).tolist()
    clips, seconds = timeline.origins(earlier, was.seconds(before))
    timing = HandTiming(
        tuple(clips),
        tuple(seconds.tolist()),
        tuple(was.seconds(before).tolist()),
        tuple(((after - after[0]) / was.fps).tolist()),
        cuts,
        (early, late),
        uuid.uuid4().hex,
    )
    return timing if timing.moves_keys or late else None, float(after[0] - early * was.fps)
