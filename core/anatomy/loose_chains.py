"""Finding the bones of hair, tails, ears and cloth, and what they can run into."""

from collections.abc import Sequence

import numpy as np

from ..clip.kinematics import placement, positions, rig_size
from ..clip.motion import Motion
from ..clip.skeleton import SIDES, Skeleton, uppers
from ..maths import quat
from ..maths.vectors import Array, X, length, unit
from . import bone_names
from .body_shapes import TRUNK
from .constrained import is_control_rig
from .solids import CollisionShapes, collision_shapes

_FEWEST_UNNAMED = 3  # joints of a chain that only its shape gives away
_STRAIGHT_ON = 0.3  # cosine between its bones
_IN_THE_WAY = (*TRUNK, "head", *(f"{side}_{part}" for side in SIDES for part in ("thigh", "shin", "upper_arm")))

# In the rig's size.
_SHORTEST_BONE = 0.004
_SHORTEST_EAR = 0.05
_SHORTEST_UNNAMED = 0.08
_ON_THE_MIDLINE = 0.03
_STUB = 0.06
_CREATURES_GIRTH = 0.06


def _of_the_body(skeleton: Skeleton) -> set[int]:
    """With all that does not hang from it. On a control rig the hierarchy does not tell that."""
    if not (roles := skeleton.roles):
        return set(skeleton.children(-1))
    own = {above for joint in roles.by_name().values() for above in skeleton.lineage(joint)}
    on_the_body = {below for joint in roles.by_name().values() for below in skeleton.subtree(joint)}
    return own if is_control_rig(skeleton) else own | (set(range(len(skeleton))) - on_the_body)


def _free_children(skeleton: Skeleton, joint: int) -> list[int]:
    """Without those that a control rig has follow it."""
    return [child for child in skeleton.children(joint) if child not in skeleton.driven]


def _is_a_human_ear(motion: Motion, joint: int) -> bool:
    skeleton = motion.skeleton
    if not bone_names.is_ear(skeleton.names[joint]) or not skeleton.roles:
        return False
    points = positions(motion.at_rest(), skeleton.subtree(joint))[0]
    extent = length(points - points[0]).max() + length(skeleton.tips[joint]) * (len(points) == 1)
    return bool(extent < _SHORTEST_EAR * rig_size(motion))


def _looks_loose(motion: Motion, top: int) -> bool:
    """A run of bones from the head or trunk of a humanoid, or backwards along the middle of a creature."""
    skeleton, size = motion.skeleton, rig_size(motion)
    chain, roles = skeleton.subtree(top), skeleton.roles
    names = [skeleton.names[joint] for joint in chain]
    if len(chain) < _FEWEST_UNNAMED or any(len(skeleton.children(joint)) > 1 for joint in chain):
        return False
    if is_control_rig(skeleton):  # a control rig has many chains of its own
        return False
    if any(bone_names.is_firm(name) or bone_names.is_accessory(name) for name in names):
        return False
    points = positions(motion.at_rest(), chain)[0]
    bones = unit(np.diff(points, axis=0))
    if (
        length(points[-1] - points[0]) < _SHORTEST_UNNAMED * size
        or (bones[1:] * bones[:-1]).sum(axis=1).min() < _STRAIGHT_ON
    ):
        return False
    if roles:
        return set(uppers(roles.legs + roles.arms)).isdisjoint(skeleton.lineage(top))
    middle = placement(motion.at_rest(), skeleton.parents[top]).position[0]
    has_limbs = len(skeleton.children(skeleton.parents[top])) > 1
    is_behind = unit(points[-1] - points[0])[1] > _STRAIGHT_ON
    return bool(has_limbs and is_behind and np.abs(points[:, 0] - middle[0]).max() < _ON_THE_MIDLINE * size)


def find(motion: Motion) -> list[int]:
    """Parents first. A bone that only gathers several chains stays firm."""
    skeleton = motion.skeleton
    body, found = _of_the_body(skeleton), list[int]()
    has_loose_name = [bone_names.is_loose(name) for name in skeleton.names]
    for joint in skeleton.bones():
        name, parent = skeleton.names[joint], skeleton.parents[joint]
        if joint in body or joint in skeleton.driven or bone_names.is_accessory(name):
            continue
        if parent in found:
            found.append(joint)
        elif len(_free_children(skeleton, joint)) < 2 and not bone_names.is_end_marker(name):
            is_named = has_loose_name[joint] or (has_loose_name[parent] and parent not in body)
            is_named = is_named and not (_is_a_human_ear(motion, joint) or _is_a_human_ear(motion, parent))
            if is_named or joint in skeleton.spring_bones or _looks_loose(motion, joint):
                found.append(joint)
    return found


def tips(motion: Motion, joints: Sequence[int]) -> dict[int, Array]:
    """Where each ends in its own frame, (3,). One without a length, or that only marks an end, is left out."""
    skeleton, size, found = motion.skeleton, rig_size(motion), {}
    offsets = motion.usual_translations()
    for joint in joints:
        children, parent = _free_children(skeleton, joint), skeleton.parents[joint]
        tip = offsets[children].mean(axis=0) if children else skeleton.tips[joint]
        if not children and parent in found and bone_names.is_tip(skeleton.names[joint]):
            continue
        if not children and not tip.any():  # it goes on as its parent points
            along = quat.unrotate(skeleton.rest_rotations[joint], offsets[joint])
            tip = along if parent in found else _STUB * size * unit(along)
        if length(tip) > _SHORTEST_BONE * size:
            found[joint] = tip
    return found


def obstacles(motion: Motion, loose: Sequence[int]) -> CollisionShapes:
    """A humanoid's trunk, head, legs and upper arms, or a capsule on each of a creature's other bones."""
    skeleton = motion.skeleton
    if skeleton.roles:
        return collision_shapes(motion).only(_IN_THE_WAY)
    size, offsets = rig_size(motion), motion.usual_translations()
    first_fork = next(iter(skeleton.forks()), 0)
    swinging = {below for joint in loose for below in skeleton.subtree(joint)}
    ends = [j for j in skeleton.subtree(first_fork)[1:] if j not in swinging and length(offsets[j]) > _STUB * size]
    bones = offsets[ends]
    return CollisionShapes(
        names=tuple(skeleton.names[joint] for joint in ends),
        joints=np.array([skeleton.parents[joint] for joint in ends], int),
        offsets=bones / 2,
        rotations=quat.between(X, unit(bones)),
        half=np.outer(length(bones) / 2, X),
        radii=np.minimum(length(bones) / 3, _CREATURES_GIRTH * size),
        leg=size,
    )
