"""A child's height and proportions by age, and a skeleton reshaped to them."""

from dataclasses import astuple, replace

import numpy as np

from ..clip.motion import Motion
from ..clip.skeleton import Build, Skeleton
from ..maths.vectors import Array
from . import measurements
from .standard_pose import stance

AGES = np.arange(2, 19)
# WHO median heights in mm: Child Growth Standards 2006 up to 4 years, Growth Reference 2007 from 5.
_BOYS = (871, 961, 1033, 1097, 1160, 1217, 1273, 1326, 1378, 1431, 1491, 1560, 1632, 1690, 1729, 1752, 1761)
_GIRLS = (857, 951, 1027, 1091, 1151, 1208, 1266, 1325, 1386, 1450, 1512, 1564, 1598, 1617, 1625, 1629, 1631)
_HEIGHTS = {"male": _BOYS, "female": _GIRLS}
# Median shares of stature in Snyder et al. 1977: sitting height, head height, upper arm with forearm.
_SHARES = {
    2: (0.591, 0.187, 0.316),
    3: (0.575, 0.179, 0.317),
    5: (0.557, 0.162, 0.323),
    7: (0.541, 0.151, 0.327),
    9: (0.527, 0.143, 0.329),
    12: (0.516, 0.133, 0.336),
    15: (0.520, 0.126, 0.336),
    18: (0.523, 0.125, 0.334),
}


def height_at(age: float, sex: str) -> float:
    """In metres. The mean of girls' and boys' for any other `sex`."""
    return float(np.interp(age, AGES, _HEIGHTS.get(sex) or np.mean(list(_HEIGHTS.values()), axis=0))) / 1000


def build_at(age: float, amount: float) -> Build:
    def parts(years: float) -> Array:
        sitting, head, arm = (np.interp(years, list(_SHARES), column) for column in zip(*_SHARES.values(), strict=True))
        return np.asarray(np.array([sitting - head, head, arm, 1]) / (1 - sitting))

    return Build(*((parts(age) / parts(AGES[-1])) ** amount).round(4).tolist())


def lengths(skeleton: Skeleton, build: Build) -> Array:
    """For each joint, the factor on its children's offsets that takes the skeleton from its own build to this one."""
    roles, factors = skeleton.humanoid("A child's proportions"), np.ones(len(skeleton))
    trunk, head, arms, _ = np.divide(astuple(build), astuple(skeleton.build))
    # Where the legs hang from a joint of the spine, that joint is pelvis, and stays.
    pelvis = skeleton.lineage(skeleton.common_ancestor(*(leg.upper for leg in roles.legs)))
    for top in [joint for joint in skeleton.between(roles.hips, roles.chest) if joint not in pelvis][:1]:
        factors[skeleton.subtree(top)] = trunk
    for arm in roles.arms:
        factors[skeleton.subtree(arm.upper)] = arms
    if roles.head is not None:
        factors[skeleton.subtree(roles.head)] = head
    return factors


def reshaped(motion: Motion, build: Build) -> Motion:
    """The same angles on another build. Legs and travel stay, so feet do too."""
    old = motion.skeleton
    if build == old.build:
        return motion
    factors, roles = lengths(old, build), old.humanoid("A child's proportions")
    offsets = np.append(factors, 1)[list(old.parents), None]
    skeleton = replace(
        old, rest_translations=old.rest_translations * offsets, tips=old.tips * factors[:, None], build=build
    )
    result = replace(motion, skeleton=skeleton, translations=motion.translations * offsets)
    if abs(measurements.stature(motion) / old.stature - 1) < 1e-3:  # measured from the bones, as it will be again
        return replace(result, skeleton=replace(skeleton, stature=measurements.stature(result)))
    top = roles.chest if roles.head is None else roles.head
    before, after = (stance(clip).positions[top, 2] for clip in (motion, result))
    return replace(result, skeleton=replace(skeleton, stature=float(after + factors[top] * (old.stature - before))))
