"""The bone on the floor under a body, from which game engines take its travel."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..clip.kinematics import place, placement, positions
from ..clip.motion import Motion
from ..clip.posing import with_world
from ..clip.skeleton import Skeleton, ends
from ..maths import quat
from ..maths.rigid import Rigid
from ..maths.vectors import HORIZONTAL, Array, Z, length
from . import bone_names

_ON_THE_FLOOR = 0.2  # of the skeleton's height
_AT_THE_ORIGIN = 0.02  # of the skeleton's height
_CARRIES_TRAVEL = 0.5  # of the body's
_STILL = 1e-5  # metres, or of a quaternion
_UPSIDE_DOWN = 0.3  # the squared cosine of half a tilt, below which a turn about the vertical means nothing


def _is_low(motion: Motion) -> Array:
    """Which joints rest on the floor, (joints,). A capture's hips rest at the origin, with its legs below that."""
    heights = positions(motion.at_rest())[0, :, 2]
    return np.asarray(heights - heights.min() <= _ON_THE_FLOOR * np.ptp(heights))


def body_of(motion: Motion) -> int:
    """The hips. On a creature, the first joint of its main chain that is off the floor."""
    skeleton = motion.skeleton
    if skeleton.roles:
        return skeleton.roles.hips
    joint, is_low = -1, _is_low(motion)
    while (joint < 0 or is_low[joint] or not skeleton.names[joint]) and (children := skeleton.children(joint)):
        joint = max(children, key=lambda child: len(skeleton.subtree(child)))
    return joint


def _mover(skeleton: Skeleton, joint: int) -> int:
    """The joint whose location moves this one."""
    return [above for above in skeleton.lineage(joint) if above not in skeleton.connected][-1]


def _range(motion: Motion, joint: int) -> float:
    return float(length(np.ptp(placement(motion, joint).position * HORIZONTAL, axis=0)))


def carries_travel(motion: Motion, joint: int) -> bool:
    return _range(motion, joint) > _CARRIES_TRAVEL * _range(motion, body_of(motion)) + _STILL


def root_of(motion: Motion) -> int | None:
    """Of several bones above the hips, the one that is called a root, or else that travels, or else the first."""
    skeleton = motion.skeleton
    above = skeleton.lineage(_mover(skeleton, body_of(motion)))[:-1]
    rest = positions(motion.at_rest())[0]
    at_origin = length(rest - motion.setup.origin) <= _AT_THE_ORIGIN * length(np.ptp(rest, axis=0))
    could_be = _is_low(motion) | at_origin
    found = [j for j in above if skeleton.names[j] and could_be[j] and j not in skeleton.connected]
    return max(found, key=lambda j: (bone_names.is_root(skeleton.names[j]), carries_travel(motion, j)), default=None)


def turning(rotations: Array, upright: Array) -> Array:
    """Radians about the vertical since the first frame, (frames,), from world rotations and one that is `upright`."""
    w, _, _, z = quat.difference(rotations, upright).T
    telling = np.flatnonzero(w**2 + z**2 > _UPSIDE_DOWN)
    if not len(telling):
        return np.zeros(len(rotations))
    angles = np.interp(np.arange(len(rotations)), telling, np.unwrap(2 * np.arctan2(z, w)[telling]))
    return np.asarray(angles - angles[0])


def own_turning(motion: Motion, root: int) -> Array:
    rotations = placement(motion, root).rotation
    return turning(rotations, rotations[0])


def free_joints(motion: Motion) -> list[int]:
    """Those that say where the body is: its hips, and whatever moves beside them without hanging from them.

    Nothing above the hips is among them, and no helper that only sits on the root.
    """
    skeleton = motion.skeleton
    body = body_of(motion)
    mover = _mover(skeleton, body)
    inside = {*skeleton.lineage(body), *skeleton.subtree(mover)}
    moves = np.maximum(*(np.ptp(part, axis=0).max(axis=1) for part in (motion.translations, motion.rotations))) > _STILL
    if skeleton.roles:
        moves[ends(skeleton.roles.legs + skeleton.roles.arms)] = True
    beside = [joint for joint in skeleton.bones() if joint not in inside and moves[joint]]
    return sorted([mover, *(joint for joint in beside if joint not in skeleton.connected)])


def in_world(motion: Motion, joints: list[int]) -> dict[int, Rigid]:
    world = place(motion, joints)
    return {joint: Rigid(world[joint].position, world[joint].rotation) for joint in joints}


def placed(motion: Motion, wanted: Mapping[int, Rigid]) -> Motion:
    """With these joints there in the world."""
    for joint in sorted(wanted):
        motion = with_world(motion, joint, wanted[joint].rotation, wanted[joint].position)
    return motion


def at_rest_above_body(motion: Motion) -> Motion:
    """The bones above the hips at rest, and the rig's object where it starts. The body goes with them."""
    skeleton = motion.skeleton
    above = [j for j in skeleton.lineage(_mover(skeleton, body_of(motion)))[:-1] if j not in skeleton.driven]
    rotations, translations = np.array(motion.rotations), np.array(motion.translations)
    for joint in above:
        # One that holds still may be what stands the character up.
        if np.ptp(rotations[:, joint], axis=0).max() > _STILL:
            rotations[:, joint] = _levelled(motion, joint)
        translations[:, joint] = skeleton.rest_translations[joint]
    return replace(motion, rotations=rotations, translations=translations)


def _levelled(motion: Motion, joint: int) -> Array:
    """Its rest rotation, (4,), unless it is nowhere near that."""
    rest = motion.skeleton.rest_rotations[joint]
    parent = placement(motion, motion.skeleton.parents[joint]).rotation[0]
    change = quat.difference(placement(motion, joint).rotation[0], quat.multiply(parent, rest))
    return np.asarray(rest if quat.rotate(change, Z)[2] > np.sqrt(0.5) else motion.rotations[0, joint])


def on_root(motion: Motion, root: int, path: Array, angles: Array) -> Motion:
    """The same poses in the world, with the root on this path, (frames, 3), and turned by these radians, (frames,)."""
    body = in_world(motion, free_joints(motion))
    still = at_rest_above_body(motion)
    rotations = quat.multiply(quat.about(Z, angles), placement(still, root).rotation)
    return placed(still, {root: Rigid(path, rotations), **body})


def travelling_like(result: Motion, clip: Motion, scale: float) -> Motion:
    """If the clip's root bone carries its travel, so does that of the result, which is `scale` times as large."""
    theirs, ours = root_of(clip), root_of(result)
    if theirs is None or ours is None or result.skeleton.driven:
        return result
    angles = own_turning(clip, theirs)
    if not (carries_travel(clip, theirs) or np.ptp(angles) > _STILL):
        return result
    root = placement(clip, theirs).position
    from_body = scale * (root - placement(clip, body_of(clip)).position)
    path = (placement(result, body_of(result)).position + from_body) * HORIZONTAL
    path[:, 2] = placement(result.at_rest(), ours).position[0, 2] + scale * (root[:, 2] - root[0, 2])
    return on_root(result, ours, path, angles)
