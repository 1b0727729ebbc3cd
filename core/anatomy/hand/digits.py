"""A hand's palm, thumb and fingers, found by their names or else by their shape."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...clip.motion import Motion, cached
from ...clip.skeleton import Limb, Skeleton
from ...maths.vectors import Array, angle_between, length, unit
from .. import bone_names
from ..standard_pose import FORWARD, t_pose

PHALANGES = 3
_PLACES = {"index": 0.0, "middle": 1.0, "ring": 2.0, "little": 3.0}
_SHORTEST_BRANCH = 0.35  # share of its longest sibling's reach, under which a branch is a corrective bone
_THUMB_APART = np.radians(20)  # from the fingers, seen from the wrist

# A joint's distance from the wrist, as a share of the next one's.
_AT_THE_WRIST = 0.25
_IN_THE_PALM = 0.55


@dataclass(frozen=True)
class Digit:
    joints: list[int]  # those that bend, from the knuckle or the thumb's root: one to three
    end: int | None = None  # a marker at the tip
    metacarpal: int | None = None
    place: float = 0.0  # across the hand, from 0 for the index finger to 3 for the little one


@dataclass(frozen=True)
class Hand:
    palm: int  # the last joint that carries all fingers: the forearm, on a rig with no wrist
    thumb: Digit | None
    fingers: list[Digit]  # from the thumb's side
    has_wrist: bool = True

    @property
    def digits(self) -> list[Digit]:
        return [self.thumb, *self.fingers] if self.thumb else self.fingers


def _branches(skeleton: Skeleton, points: Array, joint: int) -> list[list[int]]:
    """The lines of joints below this one, each down to a leaf, without props and corrective bones."""
    children = [child for child in skeleton.children(joint) if not bone_names.is_accessory(skeleton.names[child])]
    reaches = [length(points[skeleton.subtree(child)] - points[joint]).max() for child in children]
    lines = []
    for child, reach in zip(children, reaches, strict=True):
        is_thumb = bone_names.digit(skeleton.names[child]) == "thumb" != bone_names.digit(skeleton.names[joint])
        if is_thumb or reach >= _SHORTEST_BRANCH * max(reaches):
            lines += [[child, *below] for below in _branches(skeleton, points, child) or [[]]]
    return lines


def _named(skeleton: Skeleton, line: list[int]) -> str | None:
    """Which digit a line of joints is called, or "finger" if it is called no more than that."""
    called = [digit for joint in line if (digit := bone_names.digit(skeleton.names[joint]))]
    return next((digit for digit in called if digit != "finger"), called[0] if called else None)


def _lines(skeleton: Skeleton, points: Array, arm: Limb) -> list[list[int]]:
    """Each digit's own joints."""
    lines = _branches(skeleton, points, arm.end)
    if not skeleton.is_loose(arm):
        from_forearm = _branches(skeleton, points, arm.lower)
        beside_hand = [line for line in from_forearm if arm.end not in line and _named(skeleton, line)]
        if beside_hand:
            lines = beside_hand + [line for line in from_forearm if arm.end in line]

    # Twigs near a tip make several lines of one digit. The one with the most joints stands for them.
    kept: list[list[int]] = []
    for line in sorted(lines, key=len, reverse=True):
        if not any(_is_twig(skeleton, line, other) for other in kept):
            kept.append(line)
    uses = Counter(joint for line in kept for joint in line)
    own = [[joint for joint in line if uses[joint] == 1] for line in kept]
    named = [line for line in own if _named(skeleton, line)]
    unnamed = [line for line in own if line not in named and len(line) > 1]
    return named + unnamed if len(named) + len(unnamed) > 1 and len(named) < 5 else named


def _is_twig(skeleton: Skeleton, line: list[int], other: list[int]) -> bool:
    shared = [joint for joint in line if joint in other]
    if not shared:
        return False
    own = line[len(shared) :]
    digit = _named(skeleton, shared)
    return digit not in (None, "finger") and _named(skeleton, own) in (None, digit)


def _thumb(skeleton: Skeleton, points: Array, lines: list[list[int]]) -> list[int] | None:
    """`points` are measured from the wrist. An unnamed thumb starts and ends nearest it, and points apart."""
    if named := [line for line in lines if _named(skeleton, line) == "thumb"]:
        return named[0]
    unnamed = [line for line in lines if _named(skeleton, line) not in _PLACES]
    if len(lines) < 2 or not unnamed:
        return None
    along = unit(points[[line[-1] for line in lines]].mean(axis=0))
    nearest = min(unnamed, key=lambda line: (points[line[0]] + points[line[-1]]) @ along)
    others = points[[line[-1] for line in lines if line is not nearest]].mean(axis=0)
    return nearest if len(lines) > len(_PLACES) or angle_between(points[nearest[-1]], others) > _THUMB_APART else None


def _digit(skeleton: Skeleton, line: list[int], metacarpal: int | None = None, place: float = 0.0) -> Digit:
    count = min(len(line), PHALANGES)
    if count > 1 and bone_names.is_end_marker(skeleton.names[line[count - 1]]):
        count -= 1
    return Digit(line[:count], line[count] if count < len(line) else None, metacarpal, place)


def _knuckle(skeleton: Skeleton, points: Array, line: list[int]) -> int:
    """How many joints of a finger's line lie in the palm. `points` are measured from the wrist."""
    for index, joint in enumerate(line[:-1]):
        share = length(points[joint]) / max(length(points[line[index + 1]]), 1e-9)
        has_spare_joint = len(line) - index > PHALANGES
        by_shape = share < (_IN_THE_PALM if has_spare_joint else _AT_THE_WRIST)
        if not (by_shape or bone_names.is_in_palm(skeleton.names[joint])):
            return index
    return len(line) - 1


def _places(skeleton: Skeleton, points: Array, lines: list[list[int]], thumb: list[int] | None) -> list[float]:
    """Each finger's place across the hand: as it is named, or else spread evenly from the thumb's side."""
    names = [_named(skeleton, line) or "" for line in lines]
    if len(set(names) & set(_PLACES)) == len(lines):
        return [_PLACES[name] for name in names]
    if len(lines) == 1:
        return [_PLACES["middle"]]
    middles = np.array([points[line[:PHALANGES]].mean(axis=0) for line in lines])
    across = np.linalg.svd(middles - middles.mean(axis=0))[2][0]
    if thumb:
        # Fingers differ in length too, which must not count as a side.
        along = unit(middles.mean(axis=0))
        to_thumb = points[thumb].mean(axis=0)
        to_thumb = to_thumb - (to_thumb @ along) * along
    else:
        to_thumb = FORWARD
    ranks = np.argsort(np.argsort(middles @ across * -np.sign(across @ to_thumb)))
    return [float(rank * _PLACES["little"] / (len(lines) - 1)) for rank in ranks]


def _hand(motion: Motion, arm: Limb) -> Hand:
    skeleton = motion.skeleton
    points = t_pose(motion).positions
    lines = _lines(skeleton, points, arm)
    if not lines:
        return Hand(arm.end, None, [])
    wrist = points[arm.end]
    if any(line[0] == arm.end for line in lines) and not bone_names.is_in_palm(skeleton.names[arm.end]):
        wrist = (wrist + points[arm.lower]) / 2  # what was taken for the hand is a knuckle
    points = points - wrist

    thumb = _thumb(skeleton, points, lines)
    lines = [line for line in lines if line is not thumb]
    knuckles = [_knuckle(skeleton, points, line) for line in lines]
    fingers = []
    if lines:
        places = _places(skeleton, points, [line[k:] for line, k in zip(lines, knuckles, strict=True)], thumb)
        for line, knuckle, place in zip(lines, knuckles, places, strict=True):
            metacarpal = line[knuckle - 1] if knuckle and len(lines) > 1 else None
            fingers.append(_digit(skeleton, line[knuckle:], metacarpal, place))
    bases = [skeleton.parents[finger.joints[0]] for finger in fingers]
    palm = skeleton.common_ancestor(*bases) if bases else arm.end
    fingers.sort(key=lambda finger: finger.place)
    return Hand(palm, _digit(skeleton, thumb) if thumb else None, fingers, has_wrist=palm != arm.lower)


@cached
def hands(motion: Motion) -> list[Hand]:
    """Left, then right; none for a body without arms."""
    return [_hand(motion, arm) for arm in motion.skeleton.humanoid("Finding fingers").arms]
