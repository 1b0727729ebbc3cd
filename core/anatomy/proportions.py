"""A child's height and proportions by age, and a skeleton reshaped to them."""

from dataclasses import astuple, replace
from functools import lru_cache

import numpy as np

from ..clip.kinematics import orientations, positions
from ..clip.motion import Motion
from ..clip.skeleton import Build, Skeleton, ends, uppers
from ..maths import quat
from ..maths.vectors import Array, ramp, snap_to_axis, unit
from . import bone_names, measurements
from .standard_pose import t_pose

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
# Shares of stature, with room beyond a two-year-old's 0.41 and 0.25.
_SHORTEST_HUMAN_LEGS = 0.36  # hip joint to ankle
_BIG_HEAD = (0.29, 0.34)  # above the shoulder joints: from the most that is human to plainly a cartoon's
_UP_SNAP = 20  # degrees
_NECK = 0.08  # share of the skeleton's height, from the head joint down to the shoulders


def height_at(age: float, sex: str) -> float:
    """In metres. The mean of girls' and boys' for any other `sex`."""
    millimetres = _HEIGHTS.get(sex) or np.mean([_BOYS, _GIRLS], axis=0)
    return float(np.interp(age, AGES, millimetres)) / 1000


def _in_leg_lengths(age: float) -> Array:
    """Trunk, head, arm and the whole stature, in the order of a Build."""
    sitting, head, arm = (np.interp(age, list(_SHARES), column) for column in zip(*_SHARES.values(), strict=True))
    legs = 1 - sitting
    return np.asarray(np.array([sitting - head, head, arm, 1]) / legs)


def build_at(age: float, amount: float) -> Build:
    against_adult = _in_leg_lengths(age) / _in_leg_lengths(AGES[-1])
    return Build(*(against_adult**amount).round(4).tolist())


def _above_shoulders(motion: Motion) -> float:
    """The share of the stature that neck and head take."""
    roles = motion.skeleton.humanoid("A child's proportions")
    body = motion.at_rest() if measurements.rests_standing(motion) else motion
    heights = t_pose(body).positions[:, 2]
    ankles_to_collar = heights[uppers(roles.arms) or [roles.top]].mean() - heights[ends(roles.legs)].mean()
    action_scale = measurements.leg_length(motion) / measurements.leg_length(body)
    return float(1 - measurements.ANKLE_HEIGHT - action_scale * ankles_to_collar / motion.skeleton.stature)


def is_human(motion: Motion) -> bool:
    """Whether a person of some age has these proportions. A stylised body's height says nothing of its age."""
    if motion.skeleton.roles is None:
        return False
    legs = measurements.leg_length(motion) / motion.skeleton.stature
    return legs > _SHORTEST_HUMAN_LEGS and _above_shoulders(motion) < _BIG_HEAD[0]


def build_for(adult: Motion, age: float, amount: float) -> Build:
    """A child's build for this body. A head that is already larger than any child's grows no more than the trunk."""
    build = build_at(age, amount)
    # Rounded, so that every action of a character gives the same build.
    outsized = round(float(ramp(_above_shoulders(adult), *_BIG_HEAD)), 1)
    return replace(build, head=round(build.head + outsized * (build.trunk - build.head), 4))


@lru_cache(maxsize=4)
def _hanging_shares(skeleton: Skeleton) -> Array:
    """How much of each bone of hair, a veil or a beard hangs below the skull, (joints,). That part does not grow."""
    roles = skeleton.humanoid("A child's proportions")
    rest = Motion.at_rest_of(skeleton)
    points = positions(rest)[0]
    up = snap_to_axis(points[roles.top] - points[roles.hips], _UP_SNAP)
    heights = (points - points[roles.top]) @ up
    tips = heights + quat.rotate(orientations(rest)[0], skeleton.tips) @ up
    shoulders = heights[uppers(roles.arms) or [roles.chest]].mean()
    shares, loose = np.zeros(len(skeleton)), set[int]()
    for joint in skeleton.subtree(roles.top)[1:]:
        name, parent, children = skeleton.names[joint], skeleton.parents[joint], skeleton.children(joint)
        is_long = tips[skeleton.subtree(joint)].min() < shoulders and not bone_names.is_firm(name)
        if is_long or parent in loose or bone_names.is_loose(name) or joint in skeleton.spring_bones:
            loose.add(joint)
            low, high = sorted([heights[joint], heights[children].max() if children else tips[joint]])
            shares[joint] = 1 if high < 0 else max(-low, 0) / max(high - low, 1e-9)
    return shares


def lengths(skeleton: Skeleton, build: Build) -> Array:
    """The factor on each joint's children's offsets, (joints,), that takes the skeleton from its build to this one."""
    roles = skeleton.humanoid("A child's proportions")
    factors = np.ones(len(skeleton))
    trunk, head, arms, _ = np.divide(astuple(build), astuple(skeleton.build))
    if spine := skeleton.spine():
        factors[skeleton.subtree(spine[0])] = trunk
    for arm in roles.arms:
        factors[skeleton.subtree(arm.upper)] = arms
    if roles.head is not None:
        factors[skeleton.subtree(roles.head)] = head
        factors += _hanging_shares(skeleton) * (1 - head)
    return factors


def skin_maps(skeleton: Skeleton, build: Build, heads: Array) -> Array:
    """How the skin on each joint stretches from the adult to this build, (joints, 3, 3), in the space of `heads`."""
    roles = skeleton.humanoid("A child's proportions")
    factors = lengths(replace(skeleton, build=Build()), build)
    maps = factors[:, None, None] * np.eye(3)
    for limb in roles.legs + roles.arms:
        for start, end in ((limb.upper, limb.lower), (limb.lower, limb.end)):
            direction = unit(heads[end] - heads[start])
            along = np.outer(direction, direction)
            for joint in set(skeleton.subtree(start)) - set(skeleton.subtree(end)):
                maps[joint] = factors[joint] * along + build.girth * (np.eye(3) - along)
    return np.asarray(maps)


def hanging_lift(points: Array, heads: Array, factors: Array, backwards: bool = False) -> tuple[Array, Array]:
    """For long hair that has no bones of its own, and would grow with the head until it went through the floor.

    From vertices (vertices, 3), the joints' places (joints, 3) and their `lengths`, it gives which joints grow as the
    head does, (joints,), and the shift that takes that growth out below the shoulders, (vertices, 3).
    """
    growth = factors.min() if backwards else factors.max()
    grown = np.abs(factors - growth) < 1e-6
    up = snap_to_axis(heads[grown].mean(axis=0) - heads.mean(axis=0), 45)
    heights = heads @ up
    if not grown[heights.argmax()]:
        return grown, np.zeros_like(points)
    shoulders = heights[grown].min() - _NECK * np.ptp(heights)
    return grown, np.outer((growth - 1) * np.maximum(shoulders - points @ up, 0), up)


def reshaped(motion: Motion, build: Build) -> Motion:
    """The same angles on another build. Legs and travel stay, so feet do too."""
    old = motion.skeleton
    if build == old.build:
        return motion
    factors = lengths(old, build)
    parent_factors = np.append(factors, 1)[list(old.parents), None]  # a root's parent, -1, finds the 1
    skeleton = replace(
        old, rest_translations=old.rest_translations * parent_factors, tips=old.tips * factors[:, None], build=build
    )
    result = replace(motion, skeleton=skeleton, translations=motion.translations * parent_factors)
    if abs(measurements.stature(motion) / old.stature - 1) < 1e-3:  # measured from the bones, as it will be again
        stature = measurements.stature(result)
    else:
        top = old.humanoid("A child's proportions").top
        above_top = old.stature - t_pose(motion).positions[top, 2]
        stature = float(t_pose(result).positions[top, 2] + factors[top] * above_top)
    return replace(result, skeleton=replace(skeleton, stature=stature))
