"""Telling a control rig from a plain body that has a constraint on its head, its hair or its clothes."""

from ..clip.skeleton import Skeleton
from . import bone_names


def is_control_rig(skeleton: Skeleton) -> bool:
    """Whether constraints or drivers take part in posing the trunk or the limbs."""
    driven, roles = skeleton.driven - {0}, skeleton.roles
    if not (driven and roles):
        return bool(driven)
    neck = skeleton.between(roles.chest, roles.top)[:1] if roles.chest in skeleton.lineage(roles.top) else []
    loose = [joint for joint in skeleton.subtree(roles.hips) if bone_names.is_loose(skeleton.names[joint])]
    limbs = {above for limb in roles.legs + roles.arms for above in skeleton.lineage(limb.end)}
    apart = {below for top in neck + loose for below in skeleton.subtree(top)} - limbs
    return not driven <= apart


def standing_joints(skeleton: Skeleton) -> set[int]:
    """Those that decide where the feet are. On a creature any may."""
    if not skeleton.roles:
        return set(range(len(skeleton)))
    return {above for leg in skeleton.roles.legs for joint in leg.joints for above in skeleton.lineage(joint)}
