"""Which joints of a clip each joint of another skeleton follows."""

from dataclasses import dataclass

import numpy as np

from ..clip.motion import Motion
from ..clip.skeleton import Skeleton, uppers
from ..maths.vectors import Array
from . import bone_names
from .hand.digits import hands
from .standard_pose import TPose, t_pose

Sources = dict[int, dict[int, float]]  # target joint: the clip's joints that it follows, with weights

_SPAN_SLACK = 1e-3  # share of a chain's height, so that a bone of no height still overlaps another


def by_name(source: Skeleton, target: Skeleton) -> dict[int, int]:
    """Target joint: the source's joint of the same name, namespaces aside."""
    source_joints = {name.rpartition(":")[2]: j for j, name in enumerate(source.names) if name}
    target_names = [name.rpartition(":")[2] for name in target.names]
    return {j: source_joints[name] for j, name in enumerate(target_names) if name in source_joints}


def one_to_one(joints: dict[int, int]) -> Sources:
    return {joint: {source: 1.0} for joint, source in joints.items()}


@dataclass(frozen=True, eq=False)
class _Chain:
    joints: list[int]
    spans: Array  # (joints, 2): where each bone starts and ends, as shares of the chain's height

    @staticmethod
    def of(pose: TPose, joints: list[int], bottom: float, top: float) -> "_Chain":
        shares = np.clip((pose.positions[joints, 2] - bottom) / max(top - bottom, 1e-9), 0, 1)
        borders = np.maximum.accumulate(shares)[1:]
        return _Chain(joints, np.column_stack([np.append(0, borders), np.append(borders, 1)]))


def _spine_and_neck(motion: Motion) -> tuple[_Chain, _Chain]:
    skeleton = motion.skeleton
    roles = skeleton.humanoid("Mapping a clip")
    pose = t_pose(motion)
    seat = pose.positions[uppers(roles.legs), 2].mean()
    collar = pose.positions[uppers(roles.arms or roles.legs), 2].mean()
    spine = [roles.hips, *skeleton.spine()]
    head_is_loose = roles.chest not in skeleton.lineage(roles.top)
    neck = [] if head_is_loose else skeleton.between(roles.chest, roles.top)[:-1]
    neck = neck or [roles.chest]
    return _Chain.of(pose, spine, seat, collar), _Chain.of(pose, neck, collar, pose.positions[roles.top, 2])


def _by_height(clip: Motion, target: Motion) -> Sources:
    """Spines differ in their number of bones, so each follows the stretch of the other at its own height."""
    sources: Sources = {}
    for source, chain in zip(_spine_and_neck(clip), _spine_and_neck(target), strict=True):
        starts, ends = source.spans.T
        for index, (joint, (low, high)) in enumerate(zip(chain.joints, chain.spans, strict=True)):
            if len(source.joints) == len(chain.joints):
                weights = np.eye(len(source.joints))[index]
            else:
                overlap = np.minimum(ends, high + _SPAN_SLACK) - np.maximum(starts, low - _SPAN_SLACK)
                weights = np.maximum(overlap, 0)
            sources.setdefault(joint, dict(zip(source.joints, weights / weights.sum(), strict=True)))
    return sources


def eyes(skeleton: Skeleton) -> dict[str, int]:
    """The eyeballs under the head, by their sides."""
    head = skeleton.roles.head if skeleton.roles else None
    below = [] if head is None else skeleton.subtree(head)[:0:-1]
    named = [joint for joint in below if bone_names.is_eye(skeleton.names[joint])]
    return {side: joint for joint in named if (side := bone_names.meaning(skeleton.names[joint]).side)}


def by_role(clip: Motion, target: Motion) -> Sources:
    """For two humanoids. The trunk goes by height. Jointed fingers are left to `fingers`."""
    clip_roles = clip.skeleton.humanoid("Mapping a clip")
    roles = target.skeleton.humanoid("Mapping a clip")
    clip_joints = clip_roles.by_name()
    follows = {joint: clip_joints[role] for role, joint in roles.by_name().items() if role in clip_joints}
    for joint in (roles.hips, target.skeleton.fork(roles.legs)):
        follows[joint] = clip.skeleton.fork(clip_roles.legs)
    clip_eyes = eyes(clip.skeleton)
    follows |= {joint: clip_eyes[side] for side, joint in eyes(target.skeleton).items() if side in clip_eyes}
    namesakes = by_name(clip.skeleton, target.skeleton)
    for arm, clip_arm, hand, clip_hand in zip(roles.arms, clip_roles.arms, hands(target), hands(clip), strict=False):
        if (collarbone := target.skeleton.collarbone(arm)) is not None:
            follows[collarbone] = clip.skeleton.parents[clip_arm.upper]
        if not clip_hand.has_wrist:
            follows[arm.end] = clip_arm.lower
        if hand.has_wrist:
            follows[hand.palm] = clip_hand.palm
        else:
            del follows[arm.end]
        # Digits of one bone say little to another hand, but all to one that is built alike.
        jointed = {j for digit in hand.digits if len(digit.joints) > 1 for j in digit.joints}
        others = [j for j in target.skeleton.subtree(arm.end)[1:] if j not in jointed and j not in follows]
        in_clip_hand = clip.skeleton.subtree(clip_arm.end)
        follows |= {j: namesakes[j] for j in others if namesakes.get(j) in in_clip_hand}
    return _by_height(clip, target) | one_to_one(follows)
