"""Parts of the body, as sets of joints."""

from collections.abc import Sequence

import numpy as np

from ..clip.skeleton import Skeleton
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
    tops = {"spine": skeleton.between(roles.hips, roles.chest)[:1]}
    if roles.head is not None:
        tops["head"] = skeleton.between(skeleton.common_ancestor(roles.chest, roles.head), roles.head)[:1]
    for pair, name in ((roles.arms, "arm"), (roles.legs, "leg")):
        for side, limb in zip(("left", "right"), pair, strict=False):
            fork = skeleton.common_ancestor(pair[0].upper, pair[1].upper)
            tops[f"{side}_{name}"] = [skeleton.between(fork, limb.upper)[0], limb.end]
    found = ["hips"] * len(skeleton)
    for part, joints in tops.items():
        for joint in (inner for top in joints for inner in skeleton.subtree(top)):
            found[joint] = part
    return found


def mask(skeleton: Skeleton, part: str, bones: Sequence[str] = ()) -> Array:
    """Which joints are meant. Named bones win over the part."""
    if bones:
        return np.isin(range(len(skeleton)), [skeleton.index(bone) for bone in bones])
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
