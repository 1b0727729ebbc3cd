"""The rig behind a table of its joints, such as we write. It holds no hierarchy, but bones keep their lengths."""

import numpy as np

from ...anatomy import bone_names
from ...clip.motion import Motion, unit_scales
from ...clip.skeleton import Skeleton
from ...maths import quat
from ...maths.vectors import Array, cross, length, reject, unit
from .skeleton_fit import twist_of

_COMPARED = 200  # frames
_TYPICAL = 95  # percent of the frames
_RIGID_WITHIN = 3e-4  # shares of the rig's size, as are the next two
_SHORTEST_BONE = 2e-3
_SHORTEST_LIMB = 0.06
_LIKE_A_LIMB = (0.6, 1.35)  # the lower bone's length, against the upper's
_RIGID_SHARE = 0.6  # of the joints
_LEAST_SINE = 0.15  # between two bones that show how their parent twists
_WIDEST_TWIST = np.radians(130)


class _Lengths:
    def __init__(self, points: Array) -> None:
        self.sampled = points[:: len(points) // _COMPARED + 1]
        self.size = float(np.median(length(np.ptp(self.sampled, axis=1))))

    def to_earlier(self, joint: int) -> tuple[Array, Array]:
        """The distance from each earlier joint, and how much it changes, in the rig's size, both (joint,)."""
        distances = length(self.sampled[:, :joint] - self.sampled[:, joint, None]) / max(self.size, 1e-12)
        usual = np.median(distances, axis=0)
        # Not the worst frames: where a bone flips, resampling shortens it.
        return usual, np.percentile(np.abs(distances - usual), _TYPICAL, axis=0)


def is_rigid(points: Array) -> bool:
    """Whether most of (frames, joints, 3) keep their distance from an earlier one, as no marker does."""
    lengths = _Lengths(points)
    kept = [lengths.to_earlier(joint)[1].min() < _RIGID_WITHIN for joint in range(1, points.shape[1])]
    return bool(np.isfinite(points).all() and sum(kept) >= _RIGID_SHARE * len(kept))


def _parents(names: tuple[str, ...], points: Array) -> list[int]:
    lengths = _Lengths(points)
    sides = [meaning.side for meaning in bone_names.meanings(names)]
    digits = [bone_names.digit(name) for name in names]
    is_on_top = np.array(["neck" in name.lower() or "head" in name.lower() for name in names])
    parents = [-1]
    lineage = [0]  # of the joint before, among which a rig's usual order puts the parent
    for joint in range(1, len(names)):
        distances, changes = lengths.to_earlier(joint)
        is_loose = changes >= _RIGID_WITHIN
        # What hangs from a joint also keeps its distance from that joint's other children.
        misfits = np.isin(range(joint), np.array(parents)[is_loose]) & ~is_loose
        is_across = np.array([side not in (None, sides[joint]) for side in sides[:joint]])
        is_other_digit = np.array([digit not in (None, digits[joint]) for digit in digits[:joint]])
        is_aside = ~np.isin(range(joint), lineage)
        # A collarbone also keeps its distance from the neck, and from a head that does not nod.
        is_unlikely = is_other_digit | (is_on_top[:joint] & ~is_on_top[joint])
        nearness = np.where(is_loose, changes, np.round(distances, 5))
        is_not_last = np.arange(joint) < joint - 1
        # The last of these counts most.
        best = np.lexsort((is_not_last, nearness, is_unlikely, is_aside, misfits, is_loose, is_across))[0]
        parents.append(int(best))
        lineage = [joint]
        while parents[lineage[-1]] >= 0:
            lineage.append(parents[lineage[-1]])
    return parents


def _twisted(rotations: Array, bone: Array, next_bone: Array, rest: int, rate: float) -> Array:
    """About the bone, so that the next one bends in one plane, as a knee does. Both are (frames, 3)."""
    first, second = unit(bone), unit(next_bone)
    bends = quat.unrotate(rotations, cross(first, second))
    hinge = unit((bends * length(bends)[:, None] ** 2).sum(axis=0))
    angles = twist_of(quat.rotate(rotations, hinge), first, second, _WIDEST_TWIST, rate)
    return quat.multiply(quat.about(first, angles - angles[rest]), rotations)


def _turns(above: Array, bones: list[Array], beyond: Array | None, rest: int, rate: float) -> Array:
    """A joint's turns in the world, from the lines to its children, the longest first, and on from that one."""
    if not bones:
        return above
    first = bones[0]
    second = max(bones, key=lambda bone: float(length(reject(bone[rest], unit(first[rest])))))
    if length(cross(unit(first[rest]), unit(second[rest]))) > _LEAST_SINE:
        return quat.aligning(first[rest], second[rest], first, second)
    # By way of its usual direction, since a swing spins where a bone points against the one that it starts from.
    own = unit(quat.unrotate(above, first))
    usual = unit(own.mean(axis=0))
    swung = quat.multiply(above, quat.multiply(quat.between(usual, own), quat.between(own[rest], usual)))
    return swung if beyond is None else _twisted(swung, first, beyond, rest, rate)


def rig_of(names: tuple[str, ...], points: Array, rate: float) -> Motion:
    """Every joint where it is in (frames, joints, 3), which are Z up. It rests as on its tallest frame."""
    parents = _parents(names, points)
    rest = int(np.argmax(np.ptp(points[..., 2], axis=1)))
    size = _Lengths(points).size
    lines = points - points[:, parents]
    lines[:, 0] = points[:, 0]
    lengths = length(lines)
    is_bone = (lengths[rest] > _SHORTEST_BONE * size) & (lengths.std(axis=0) < _SHORTEST_BONE * size)
    children: list[list[int]] = [[] for _ in names]
    for joint in sorted(np.flatnonzero(is_bone[1:]) + 1, key=lambda joint: -lengths[rest, joint]):
        children[parents[joint]].append(int(joint))

    world = quat.identity(len(points), len(names) + 1)  # the last is the root's parent
    for joint, own in enumerate(children):
        beyond = None
        if own and children[own[0]]:
            upper, lower = lengths[rest, [own[0], children[own[0]][0]]]
            if upper > _SHORTEST_LIMB * size and _LIKE_A_LIMB[0] < lower / upper < _LIKE_A_LIMB[1]:
                beyond = lines[:, children[own[0]][0]]
        # Hips whose children all start where they do are shown by what hangs from those.
        on_the_spot = [child for child in range(1, len(names)) if parents[child] == joint and child not in own]
        on_the_spot = [child for child in on_the_spot if lengths[:, child].max() <= _SHORTEST_BONE * size]
        own = own or [further for child in on_the_spot for further in children[child]]
        world[:, joint] = _turns(world[:, parents[joint]], [lines[:, child] for child in own], beyond, rest, rate)
    translations = quat.unrotate(world[:, parents], lines)
    is_fixed = np.ptp(translations, axis=0).max(axis=1) < _RIGID_WITHIN * size
    translations[:, is_fixed] = translations[rest, is_fixed]
    rotations = quat.continuous(quat.relative(world[:, parents], world[:, :-1]))
    offsets = np.array(translations[rest])
    offsets[0, :2] = 0
    skeleton = Skeleton(names, tuple(parents), quat.identity(len(names)), offsets, np.zeros((len(names), 3)))
    return Motion(skeleton, rate, rotations, translations, unit_scales(len(points), len(names)))
