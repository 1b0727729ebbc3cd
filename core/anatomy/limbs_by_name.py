"""Finding limbs by their bones' names, where the shape agrees."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from ..clip.skeleton import ARM_ROLES, LEG_ROLES, SIDES, Limb
from .rig_survey import UPPER_ARM_TO_FOREARM, Pair, Survey

_UPPER_TO_LOWER = {LEG_ROLES: 1.0, ARM_ROLES: UPPER_ARM_TO_FOREARM}
_SHORTEST_SEGMENT = 0.3  # share of the limb's other one
_DETOUR_COST = 5  # in agreeing names, for a path twice as long as the straight line
_MOST_JOINTS = 8  # searched above a hand or foot
_FARTHEST_SHARE = 0.9  # of the farthest child's distance, from which others tie with it
_MOST_ASYMMETRY = 1.7  # ratio of the two sides' lengths


@dataclass(frozen=True)
class Stump:
    """A limb of two bones, with no foot or hand."""

    side: str
    is_leg: bool
    upper: int
    lower: int

    @property
    def missing_part(self) -> str:
        return "foot" if self.is_leg else "hand"


def _fit(rig: Survey, limb: Limb, parts: tuple[str, ...]) -> float:
    """How much three joints look like a limb; zero if they cannot be one."""
    upper = rig.distance(limb.upper, limb.lower)
    lower = rig.distance(limb.lower, limb.end)
    if min(upper, lower) <= _SHORTEST_SEGMENT * max(upper, lower):
        return 0.0
    agreement = 0
    for joint, part in ((limb.upper, parts[0]), (limb.lower, parts[1])):
        if rig.meanings[joint].part == part:
            agreement += 1
        if rig.meanings[joint].helper:
            agreement -= 1
        # A segment may pass through twist bones, but not round a corner such as a collarbone's.
    chain = [limb.upper, *rig.skeleton.between(limb.upper, limb.lower)]
    detour = sum(rig.distance(a, b) for a, b in pairwise(chain)) / upper - 1
    disproportion = abs(np.log(upper / lower / _UPPER_TO_LOWER[parts]))
    return float(np.exp(agreement - _DETOUR_COST * min(detour, 1) - disproportion))


def _farthest_children(rig: Survey, joint: int) -> list[int]:
    """In the order of their names."""
    children = sorted(rig.skeleton.children(joint), key=lambda child: rig.skeleton.names[child])
    farthest = max((rig.distance(joint, child) for child in children), default=0)
    return [child for child in children if rig.distance(joint, child) > _FARTHEST_SHARE * farthest]


def _candidates(rig: Survey, side: str, parts: tuple[str, ...]) -> Iterator[list[Limb]]:
    """Groups of possible limbs, the likeliest group first."""
    lower_part, end_part = parts[1:3]
    other_side = SIDES[1 - SIDES.index(side)]
    shared = set[int]()
    for joint in rig.named(other_side, lower_part) + rig.named(other_side, end_part):
        shared.update(rig.skeleton.lineage(joint))

    def above(joint: int) -> list[int]:
        return [j for j in rig.skeleton.lineage(joint)[:-1] if j not in shared][-_MOST_JOINTS:]

    # Valve's rigs have a corrective Wrist beside the Hand, from which nothing hangs.
    named_ends = sorted(rig.named(side, end_part), key=lambda end: not rig.skeleton.children(end))
    for end in named_ends:
        yield [Limb(upper, lower, end) for upper, lower in combinations(above(end), 2)]
        # Some rigs hang the foot from the root, or end an arm in fingers with no hand.
    for lower in rig.named(side, lower_part):
        if possible_ends := named_ends or _farthest_children(rig, lower):
            yield [Limb(upper, lower, possible_ends[0]) for upper in above(lower)]


def _find_limb(rig: Survey, side: str, parts: tuple[str, ...]) -> Limb | None:
    upper, lower, end = (rig.given.get(f"{side}_{part}") for part in parts[:3])
    if upper is not None and lower is not None and end is not None:
        return Limb(upper, lower, end)

    def as_given(limb: Limb) -> bool:
        return upper in (None, limb.upper) and lower in (None, limb.lower) and end in (None, limb.end)

    for group in _candidates(rig, side, parts):
        best = max(filter(as_given, group), key=lambda limb: _fit(rig, limb, parts), default=None)
        if best and _fit(rig, best, parts) > 0:
            return best
    return None


def find_pair(rig: Survey, parts: tuple[str, ...]) -> Pair:
    """The legs for LEG_ROLES, or the arms for ARM_ROLES."""
    left, right = (_find_limb(rig, side, parts) for side in SIDES)
    if not left or not right:
        return ()
    corrected = any(f"{side}_{part}" in rig.given for side in SIDES for part in parts)
    return (left, right) if corrected or rig.alike(left, right, _MOST_ASYMMETRY) else ()


def _stump(rig: Survey, side: str, parts: tuple[str, ...]) -> Stump | None:
    skeleton = rig.skeleton
    if f"{side}_{parts[2]}" in rig.given:
        return None
    for upper in rig.named(side, parts[0]):
        below = skeleton.subtree(upper)[1:]
        # A shin may be called no more than "leg".
        lowers = [joint for joint in rig.named(side, parts[1]) if joint in below] or below[-1:]
        for lower in lowers:
            upper_length = rig.distance(upper, lower)
            beyond = max(rig.distance(lower, joint) for joint in skeleton.subtree(lower))
            is_the_last = beyond < _SHORTEST_SEGMENT * upper_length
            is_meant = rig.meanings[lower].part == parts[1] or len(below) == 1 or f"{side}_{parts[1]}" in rig.given
            if is_the_last and is_meant:
                return Stump(side, parts == LEG_ROLES, upper, lower)
    return None


def find_stumps(rig: Survey) -> list[Stump]:
    """The pairs of limbs that would be whole with a joint at their tips."""
    found = []
    for parts in (LEG_ROLES, ARM_ROLES):
        left, right = (_stump(rig, side, parts) for side in SIDES)
        if left and right and not find_pair(rig, parts):
            found += [left, right]
    return found
