"""Helper bones that are keyed to follow a hand or foot without hanging from it, such as Unreal's ik_foot_l."""

import numpy as np

from ..clip import timing
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion, cached
from ..clip.posing import with_world
from ..clip.skeleton import Skeleton, ends, uppers
from ..maths import quat
from ..maths.vectors import Array, length
from . import bone_names, measurements
from .constrained import is_control_rig

# In leg lengths.
_ON_IT = 0.05
_BESIDE_IT = 0.6
_STEADY = 0.03
_LOOSELY = 0.25
_SURVEYED = 40  # samples


def _candidates(skeleton: Skeleton) -> list[int]:
    """Bones that belong to no limb, and can be moved."""
    roles = skeleton.humanoid("Helper bones")
    limbs = roles.legs + roles.arms
    taken = {above for joint in roles.by_name().values() for above in skeleton.lineage(joint)}
    for top in (*uppers(limbs), *ends(limbs), *([] if roles.head is None else [roles.head])):
        taken.update(skeleton.subtree(top))
    return [joint for joint in skeleton.bones() if joint not in taken | skeleton.connected]


def _is_named_for(skeleton: Skeleton, joint: int, end: int) -> bool:
    """Whether it is called a helper or a socket of this hand or foot. Such a bone may lag or lead a little."""
    name = skeleton.names[joint]
    part = "hand" if end in ends(skeleton.humanoid("Helper bones").arms) else "foot"
    is_its_own = bone_names.meaning(name).part == part or (part == "hand" and bone_names.is_socket(name))
    return is_its_own and bone_names.is_accessory(name) and not bone_names.is_root(name)


def _spread(points: Array) -> float:
    return float(length(np.ptp(points, axis=0)))


@cached
def find(motion: Motion) -> dict[int, int]:
    """Each rider with the hand or foot that it rides on."""
    skeleton = motion.skeleton
    if skeleton.roles is None or is_control_rig(skeleton) or not (candidates := _candidates(skeleton)):
        return {}
    clip = motion.performance(at_most=_SURVEYED)
    leg = measurements.leg_length(motion)
    rest = positions(motion.at_rest())[0]
    found = {}
    for joint in candidates:
        offsets = {
            end: quat.unrotate(placement(clip, end).rotation, np.diff(positions(clip, [end, joint]), axis=1)[:, 0])
            for end in ends(skeleton.roles.legs + skeleton.roles.arms)
        }
        end = min(offsets, key=lambda end: length(offsets[end]).max())
        distance, drift = length(offsets[end]).max() / leg, _spread(offsets[end]) / leg
        # A hand may rest beside a bone of a skirt all through a clip.
        belongs = bone_names.is_accessory(skeleton.names[joint]) or length(rest[joint] - rest[end]) < _ON_IT * leg
        is_keyed_along = _spread(clip.translations[:, joint]) / leg > max(_ON_IT, 3 * drift)
        is_steady = drift < _STEADY and ((belongs and distance < _ON_IT) or (is_keyed_along and distance < _BESIDE_IT))
        if is_steady or (distance < _LOOSELY and _is_named_for(skeleton, joint, end)):
            found[joint] = end
    return found


def following(source: Motion, result: Motion, frames: Array, scale: float = 1.0) -> Motion:
    """The result with its riders where the source has them on these of its frames, (the result's frames,)."""
    for joint, end in find(source).items():
        rider, was, now = placement(source, joint), placement(source, end), placement(result, end)
        offset = timing.nearest(quat.unrotate(was.rotation, rider.position - was.position), frames)
        turn = timing.nearest(quat.relative(was.rotation, rider.rotation), frames)
        position = now.position + quat.rotate(now.rotation, scale * offset)
        result = with_world(result, joint, quat.multiply(now.rotation, turn), position)
    return result
