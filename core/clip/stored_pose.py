"""One pose as numbers that suit its skeleton at any size, for a step to keep."""

from dataclasses import replace

import numpy as np

from ..errors import UsageError
from ..maths import quat
from ..maths.vectors import length
from .motion import Motion
from .skeleton import Skeleton

StoredPose = dict[str, list[float]]  # by bone: its rotation, its offset from rest as a share of `size_of`, its scale
_NUMBERS = 10


def size_of(skeleton: Skeleton) -> float:
    """The length of all bones together, as far as they hang from other bones."""
    below_bones = [joint for joint in skeleton.bones() if skeleton.parents[joint] > 0]
    return float(length(skeleton.rest_translations[below_bones]).sum()) or 1.0


def store_pose(pose: Motion, joints: list[int]) -> StoredPose:
    skeleton = pose.skeleton
    offsets = (pose.translations[0] - skeleton.rest_translations) / size_of(skeleton)
    rows = np.hstack([pose.rotations[0], offsets, pose.scales[0]]).round(7)
    return {skeleton.names[joint]: rows[joint].tolist() for joint in joints}


def check_pose(stored: StoredPose) -> None:
    rows = np.array(list(stored.values()), float)
    if rows.shape != (len(stored), _NUMBERS) or not np.isfinite(rows).all() or length(rows[:, :4]).min() < 0.5:
        raise UsageError("A stored pose is damaged. Remove the step, and apply the steps to the set again.")


def with_stored_pose(pose: Motion, stored: StoredPose) -> Motion:
    """For a clip of one frame. Bones that were not stored stay as they are."""
    skeleton = pose.skeleton
    joints = [joint for joint, name in enumerate(skeleton.names) if name in stored]
    rows = np.reshape([stored[skeleton.names[joint]] for joint in joints], (-1, _NUMBERS))
    rotations, translations, scales = (np.array(own) for own in (pose.rotations, pose.translations, pose.scales))
    rotations[0, joints] = quat.normalized(rows[:, :4])
    translations[0, joints] = skeleton.rest_translations[joints] + rows[:, 4:7] * size_of(skeleton)
    scales[0, joints] = rows[:, 7:]
    return replace(pose, rotations=rotations, translations=translations, scales=scales)
