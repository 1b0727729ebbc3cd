"""One more joint in a clip's skeleton."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..maths import quat
from ..maths.vectors import Array
from .motion import Motion


def with_joint_above(motion: Motion, siblings: Sequence[int], name: str, offset: Array) -> Motion:
    """It holds still at this offset, (3,), from their parent. Every other joint is where it was."""
    old, at = motion.skeleton, min(siblings)
    fitted = old.fitted_shapes
    new_of = [joint + (joint >= at) for joint in range(len(old))]
    parents = [at if joint in siblings else [*new_of, -1][parent] for joint, parent in enumerate(old.parents)]
    taken = np.outer(old.mask(siblings), offset)
    skeleton = replace(
        old,
        names=(*old.names[:at], name, *old.names[at:]),
        parents=(*parents[:at], old.parents[at], *parents[at:]),
        rest_rotations=np.insert(old.rest_rotations, at, quat.IDENTITY, axis=0),
        rest_translations=np.insert(old.rest_translations - taken, at, offset, axis=0),
        tips=np.insert(old.tips, at, 0, axis=0),
        roles=old.roles and old.roles.renumbered(new_of),
        connected=frozenset(new_of[joint] for joint in old.connected),
        aligned_scale=frozenset(new_of[joint] for joint in old.aligned_scale),
        spring_bones=frozenset(new_of[joint] for joint in old.spring_bones),
        virtual=frozenset(new_of[joint] for joint in old.virtual),
        fitted_shapes=fitted
        and replace(fitted, shapes=tuple(replace(own, joint=new_of[own.joint]) for own in fitted.shapes)),
    )
    return replace(
        motion,
        skeleton=skeleton,
        rotations=np.insert(motion.rotations, at, quat.IDENTITY, axis=1),
        translations=np.insert(motion.translations - taken, at, offset, axis=1),
        scales=np.insert(motion.scales, at, 1, axis=1),
    )
