"""The rig behind a table of its joints, such as we write. It holds no hierarchy, but bones keep their lengths."""

import numpy as np

from ...anatomy import bone_names
from ...clip.motion import Motion, unit_scales
from ...clip.skeleton import Skeleton
from ...maths import rotations
from ...maths.vectors import Array, cross, length, reject, unit
from .skeleton_fit import twist_of

_COMPARED = 200  # frames
_RIGID_WITHIN = 2e-4  # shares of the rig's size, as is the next
_SHORTEST_BONE = 2e-3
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
        return distances.mean(axis=0), distances.std(axis=0)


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


def _twisted(turns: Array, bone: Array, next_bone: Array, rest: int, rate: float) -> Array:
    """About the bone, so that the next one bends in one plane, as a knee does. Both are (frames, 3)."""
    first, second = unit(bone), unit(next_bone)
    bends = rotations.unrotate(turns, cross(first, second))
    hinge = unit((bends * length(bends)[:, None] ** 2).sum(axis=0))
    angles = twist_of(rotations.rotate(turns, hinge), first, second, _WIDEST_TWIST, rate)
    return rotations.multiply(rotations.about(first, angles - angles[rest]), turns)


def _turns(above: Array, bones: list[Array], beyond: Array | None, rest: int, rate: float) -> Array:
    """A joint's turns in the world, from the lines to its children, the longest first, and on from that one."""
    if not bones:
        return above
    first = bones[0]
    second = max(bones, key=lambda bone: float(length(reject(bone[rest], unit(first[rest])))))
    if length(cross(unit(first[rest]), unit(second[rest]))) > _LEAST_SINE:
        return rotations.aligning(first[rest], second[rest], first, second)
    swung = rotations.multiply(rotations.between(rotations.rotate(above, first[rest]), first), above)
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

    world = rotations.identity(len(points), len(names) + 1)  # the last is the root's parent
    for joint, own in enumerate(children):
        beyond = lines[:, children[own[0]][0]] if own and children[own[0]] else None
        world[:, joint] = _turns(world[:, parents[joint]], [lines[:, child] for child in own], beyond, rest, rate)
    translations = rotations.unrotate(world[:, parents], lines)
    is_fixed = np.ptp(translations, axis=0).max(axis=1) < _RIGID_WITHIN * size
    translations[:, is_fixed] = translations[rest, is_fixed]
    turns = rotations.continuous(rotations.relative(world[:, parents], world[:, :-1]))
    offsets = np.array(translations[rest])
    offsets[0, :2] = 0
    skeleton = Skeleton(names, tuple(parents), rotations.identity(len(names)), offsets, np.zeros((len(names), 3)))
    return Motion(skeleton, rate, turns, translations, unit_scales(len(points), len(names)))
