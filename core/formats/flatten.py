"""Any clip in the plain form that capture formats hold: one root, no rest rotations, no scale."""

import re
from dataclasses import replace

import numpy as np

from ..anatomy.recognition import Corrections, with_roles
from ..anatomy.standard_pose import t_pose
from ..clip.kinematics import place
from ..clip.motion import Motion, unit_scales
from ..clip.skeleton import Skeleton
from ..maths import quat
from ..maths.vectors import HORIZONTAL, Array, Z

_STUB = 0.4  # of the bone before it
_FIXED_WITHIN = 2e-5  # body heights


def unscaled(motion: Motion) -> Motion:
    """The same joints in the same places, with each scale turned into its children's offsets."""
    if (motion.scales == 1).all():
        return motion
    world = place(motion)
    parents = motion.skeleton.parents
    translations = [
        quat.unrotate(world[p].rotation, world[j].position - world[p].position) for j, p in enumerate(parents)
    ]
    return replace(motion, translations=np.stack(translations, axis=1), scales=unit_scales(len(motion), len(parents)))


def _tips(motion: Motion) -> Array:
    """A last bone that does not say where it ends goes on as its parent points, and a head up to the crown."""
    skeleton = motion.skeleton
    tips = np.array(skeleton.tips)
    for joint in skeleton.bones():
        if not (tips[joint].any() or skeleton.children(joint)):
            tips[joint] = _STUB * quat.unrotate(skeleton.rest_rotations[joint], skeleton.rest_translations[joint])
            if skeleton.roles and joint == skeleton.roles.head:
                crown = t_pose(motion).positions[joint] * HORIZONTAL + skeleton.stature * Z
                tips[joint] = t_pose(motion).local(joint, crown)
    for joint in skeleton.virtual:
        tips[skeleton.parents[joint]] = skeleton.rest_translations[joint]
    return tips


def plain(motion: Motion) -> Motion:
    """The same joints in the same places. The rig's object is folded into the root bone."""
    old = motion.skeleton
    kept = old.bones()
    tips = _tips(motion)
    if sum(old.parents[j] not in kept for j in kept) > 1 and not old.names[0]:
        kept.insert(0, 0)
    parents = [kept.index(old.parents[j]) if old.parents[j] in kept else -1 for j in kept]
    world = place(motion)
    # Bones that the action scales throughout are that long at rest too.
    rest = place(replace(motion.at_rest(), scales=np.median(motion.scales, axis=0)[None]))
    turned = {j: quat.multiply(world[j].rotation, quat.inverse(rest[j].rotation)) for j in [-1, *kept]}
    above = [kept[parent] if parent >= 0 else -1 for parent in parents]
    pairs = list(zip(kept, above, strict=True))
    names = [re.sub(r"\s+", "_", old.names[j]) or ("Armature" if "Root" in old.names else "Root") for j in kept]
    skeleton = Skeleton(
        tuple(names),
        tuple(parents),
        quat.identity(len(kept)),
        np.array([(rest[j].position - rest[p].position)[0] for j, p in pairs]),
        np.array([rest[j].basis[0] @ tips[j] for j in kept]),
        stature=old.stature,
    )
    local = np.stack([quat.relative(turned[p], turned[j]) for j, p in pairs], axis=1)
    translations = np.stack([quat.unrotate(turned[p], world[j].position - world[p].position) for j, p in pairs], axis=1)
    # An offset that never changes belongs to the rest pose, and needs no channels.
    fixed = (np.ptp(translations, axis=0).max(axis=1) < _FIXED_WITHIN * (old.stature or 1)) & (np.array(parents) >= 0)
    translations[:, fixed] = skeleton.rest_translations[fixed] = translations[:, fixed].mean(axis=0)
    result = Motion(skeleton, motion.rate, local, translations, unit_scales(len(motion), len(kept)), motion.setup)
    return with_roles(result, Corrections())
