"""Writing a motion's changed channels into an action. All is planned first, so a refusal changes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core import rotations
from ..core.edit import Edit
from ..core.errors import MotionError
from ..core.motion import Motion
from ..core.vectors import Array
from . import keys
from .binding import Joint
from .reading import Take
from .tracks import Track

UNCHANGED = 1e-6  # metres, radians or scale: below what a key's float32 holds


@dataclass(frozen=True, eq=False)
class Channel:
    joint: Joint
    name: str
    values: Array  # (frames, components)


def channels_of(joint: Joint, motion: Motion, j: int, wanted: Sequence[Any], near: Array) -> list[Channel]:
    """Those of location, rotation and scale that are wanted."""
    location, rotation, scale = joint.properties
    found = []
    if wanted[0]:
        found.append(Channel(joint, location, joint.location(motion.translations[:, j] / motion.setup.unit)))
    if wanted[1]:
        found.append(Channel(joint, rotation, joint.rotation(motion.rotations[:, j], near)))
    if wanted[2]:
        found.append(Channel(joint, scale, motion.scales[:, j] / joint.stretch))
    return found


def _changes(before: Motion, after: Motion, retimed: bool) -> Array:
    """Whether each joint's location, rotation and scale need new keys, (joints, 3)."""

    def differs(a: Motion, b: Motion) -> Array:
        moved = np.abs(a.translations * (b.setup.unit / a.setup.unit) - b.translations).max(axis=(0, 2))
        turned = rotations.angle(a.rotations, b.rotations).max(axis=0)
        return np.column_stack([moved, turned, np.abs(a.scales - b.scales).max(axis=(0, 2))]) > UNCHANGED

    if not retimed:
        return differs(before, after)
    first = before.take(slice(0, 1))
    return differs(first, before) | differs(first, after)


def check_even_scale(take: Take) -> None:
    own_scale = take.motion.scales[:, 0]
    if np.abs(own_scale - own_scale[:, 1:2]).max() > 1e-3:
        raise MotionError(
            f"'{take.rig.name}' has a mirrored or uneven scale, which distorts its limbs in the world. "
            "Give it one positive scale on all three axes."
        )


def driven_refusal(take: Take, joint: int) -> MotionError:
    return MotionError(
        f"'{take.joints[joint].name or take.rig.name}' is moved by constraints, drivers or unusual inheritance, "
        "so keys "
        "on it would not give this result. Bake the pose (Pose > Animation > Bake Action, with Visual Keying "
        "and Clear Constraints) and try again."
    )


def plan(take: Take, track: Track, edit: Edit, evaluated: bool) -> list[Channel]:
    if edit.same_poses or edit.motion is take.motion:
        return []
    after = edit.motion.resized(1 / edit.scale)  # the object carries the scale
    if evaluated:
        check_even_scale(take)
    changes = _changes(take.motion, after, edit.time_map is not None)
    curves = {(curve.data_path, curve.array_index): curve for curve in track.curves}
    planned = []
    for j, joint in enumerate(take.joints):
        if not changes[j].any():
            continue
        if evaluated and j in after.skeleton.driven:
            raise driven_refusal(take, j)
        path = joint.path(joint.properties[1])
        shown = enumerate(getattr(joint.owner, joint.properties[1]))
        near = np.array([curves[path, i].evaluate(take.frames[0]) if (path, i) in curves else now for i, now in shown])
        planned += channels_of(joint, after, j, (changes[j, 0] and joint.to_offset.any(), *changes[j, 1:]), near)
    for channel in planned:
        path = channel.joint.path(channel.name)
        for index, values in enumerate(channel.values.T):
            curve = curves.get((path, index))
            if curve and (curve.mute or (curve.group and curve.group.mute)) and np.ptp(values) > 1e-4:
                raise MotionError(
                    f"The curve {path}[{index}] is muted, so the result would not show. Unmute or delete it."
                )
    return planned


def unkeyed_values(track: Track, channels: list[Channel]) -> list[Any]:
    """The present values of the channels that are about to get their first keys: (bone, property, values)."""
    keyed = Counter(curve.data_path for curve in track.curves)
    new = [channel for channel in channels if keyed[channel.joint.path(channel.name)] < channel.values.shape[1]]
    return [(channel.joint.name, channel.name, getattr(channel.joint.owner, channel.name)[:]) for channel in new]


def write(track: Track, channels: list[Channel], frames: Array) -> None:
    for channel in channels:
        path = channel.joint.path(channel.name)
        for index, values in enumerate(channel.values.T):
            curve = track.ensure_curve(path, index, channel.joint.name or "Object Transforms")
            if not curve.mute:
                keys.bake(curve, frames, values)
