"""Parts of the body, as sets of joints."""

from collections.abc import Sequence

import numpy as np

from ..clip.skeleton import SIDES, Skeleton
from ..errors import MotionError
from ..maths.vectors import Array

PARTS = {
    "all": "The whole rig",
    "upper_body": "Spine, head and arms",
    "lower_body": "Hips and legs",
    "spine": "The trunk above the hips",
    "head": "Neck and head",
    "arms": "Both arms, from the collarbones",
    "left_arm": "The left arm",
    "right_arm": "The right arm",
    "legs": "Both legs",
    "left_leg": "The left leg",
    "right_leg": "The right leg",
    "hips": "The hips, and whatever carries the travel",
}
_MADE_OF = {
    "upper_body": ("spine", "head", "left_arm", "right_arm"),
    "lower_body": ("hips", "left_leg", "right_leg"),
    "arms": ("left_arm", "right_arm"),
    "legs": ("left_leg", "right_leg"),
}


def smallest(part: str) -> tuple[str, ...]:
    return _MADE_OF.get(part, (part,))


def labels(skeleton: Skeleton) -> list[str]:
    """The smallest part that each joint belongs to."""
    roles = skeleton.humanoid("Choosing a body part")
    part_roots = {"spine": skeleton.spine()[:1]}
    if roles.head is not None:
        neck_base = skeleton.common_ancestor(roles.chest, roles.head)
        part_roots["head"] = skeleton.between(neck_base, roles.head)[:1]
    for pair, name in ((roles.arms, "arm"), (roles.legs, "leg")):
        for side, limb in zip(SIDES, pair, strict=False):
            first = skeleton.between(skeleton.fork(pair), limb.upper)[0]
            part_roots[f"{side}_{name}"] = [first, limb.end]
    found = ["hips"] * len(skeleton)
    for part, roots in part_roots.items():
        for root in roots:
            for joint in skeleton.subtree(root):
                found[joint] = part
    return found


def mask(skeleton: Skeleton, part: str, bones: Sequence[str] = ()) -> Array:
    """Which joints are meant, (joints,). Named bones win over the part."""
    if bones:
        return skeleton.mask(skeleton.index(bone) for bone in bones)
    if part == "all":
        return np.ones(len(skeleton), bool)
    if skeleton.roles and skeleton.driven.issuperset(leg.lower for leg in skeleton.roles.legs):
        raise MotionError(
            "On a control rig a body part's bones are not the ones that are keyed. Select or name its "
            "controls, or use Bake to FK Copy."
        )
    chosen = np.isin(labels(skeleton), smallest(part))
    if not chosen.any():
        raise MotionError(f"No {part.replace('_', ' ')} was found on this rig. Name its bones with Correct Rig.")
    return chosen
