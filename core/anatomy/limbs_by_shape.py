"""Finding limbs whose names say nothing: two like chains that part from one joint."""

from itertools import combinations, pairwise

import numpy as np

from ..clip.skeleton import Limb
from ..maths.vectors import angle_between
from .rig_survey import SAME_PLACE, UPPER_ARM_TO_FOREARM, Pair, Survey

_LEAST_CORNER = np.radians(3)
_LEAST_BENDING = np.radians(2)
_STIFF_WEIGHT = 0.4  # of a chain that never bends, against one that does
_LEAST_SHARE_OF_CHAIN = 0.45  # that a limb's two segments make up
_MOST_ASYMMETRY = 1.12  # ratio of the two sides' lengths


def _longest_chains(rig: Survey) -> tuple[list[list[int]], list[float]]:
    """For each joint, the longest chain that starts there, and its length."""
    chains = [[joint] for joint in range(len(rig.skeleton))]
    spans = [0.0] * len(chains)
    for joint in reversed(range(len(chains))):
        parent = rig.skeleton.parents[joint]
        if parent < 0:
            continue
        span = spans[joint] + rig.distance(parent, joint)
        if span >= spans[parent]:
            chains[parent] = [parent, *chains[joint]]
            spans[parent] = span
    return chains, spans


def _corners(rig: Survey, chain: list[int], span: float) -> list[int]:
    """A chain's joints, less those that sit on the one before or never bend (twist bones)."""
    kept = chain[:1] + [joint for before, joint in pairwise(chain) if rig.distance(before, joint) > SAME_PLACE * span]
    segments = np.diff(rig.points[:, kept], axis=1)
    straight = angle_between(segments[:, :-1], segments[:, 1:]).max(axis=0, initial=0) < _LEAST_CORNER
    if straight.all():
        return kept
    return [joint for joint, skip in zip(kept, [False, *straight, False], strict=True) if not skip]


def _limb_along(rig: Survey, fork: int, chain: list[int], span: float) -> Limb | None:
    joints = [joint for joint in _corners(rig, chain, span) if rig.distance(fork, joint) > SAME_PLACE * span]
    limbs = [Limb(*joints[i : i + 3]) for i in range(len(joints) - 2)]

    def shorter_segment(limb: Limb) -> float:
        return min(rig.distance(limb.upper, limb.lower) / UPPER_ARM_TO_FOREARM, rig.distance(limb.lower, limb.end))

    best = max(limbs, key=shorter_segment, default=None)
    return best if best and rig.reach(best) > _LEAST_SHARE_OF_CHAIN * span else None


def prominence(rig: Survey, pair: Pair) -> float:
    """Long chains that bend in the clip come before skirts, hair and wings that hang still."""
    segments = np.diff(rig.points[:, pair[0].joints], axis=1)
    bends = np.ptp(angle_between(segments[:, 0], segments[:, 1])) > _LEAST_BENDING
    return rig.reach(pair[0]) * (1 if bends else _STIFF_WEIGHT)


def find_pairs(rig: Survey) -> list[Pair]:
    """The most prominent first. Which of a pair is the left is not known yet."""

    def asymmetry(pair: Pair) -> float:
        return float(abs(np.log(rig.reach(pair[0]) / rig.reach(pair[1]))))

    chains, spans = _longest_chains(rig)
    pairs: list[Pair] = []
    for fork in range(len(rig.skeleton)):
        branches = rig.skeleton.children(fork)
        if len(branches) < 2:
            continue
        limbs = filter(None, (_limb_along(rig, fork, chains[child], spans[child]) for child in branches))
        twins = [(a, b) for a, b in combinations(limbs, 2) if rig.alike(a, b, _MOST_ASYMMETRY)]
        if twins:
            pairs.append(min(twins, key=asymmetry))
    return sorted(pairs, key=lambda pair: -prominence(rig, pair))
