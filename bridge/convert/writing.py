"""Writing a motion's changed channels into an action. All is planned first, so a refusal changes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import FCurve

from ...core.clip.edit import Edit
from ...core.clip.motion import Motion
from ...core.errors import MotionError
from ...core.maths import rotations
from ...core.maths.curve_fit import few_keys
from ...core.maths.vectors import Array
from ..data import keys
from ..data.tracks import Track
from ..rig.binding import Joint
from .reading import Take

BAKE = "Use Bake to FK Copy, or --bake on the command line, and work on the copy."
LEVER = 0.3  # metres: a tolerance of 1° lets a location be off by 5 mm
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
        f"so keys on it would not give this result. {BAKE}"
    )


def shown_rotation(joint: Joint, track: Track, frame: float) -> Array:
    path, shown = joint.path(joint.properties[1]), enumerate(getattr(joint.owner, joint.properties[1]))
    return np.array([curve.evaluate(frame) if (curve := track.find_curve(path, i)) else now for i, now in shown])


def check_unmuted(track: Track, channels: list[Channel]) -> None:
    muted = {(c.data_path, c.array_index) for c in track.curves if c.mute or (c.group and c.group.mute)}
    for channel in channels if muted else ():
        path = channel.joint.path(channel.name)
        for index, values in enumerate(channel.values.T):
            if (path, index) in muted and np.ptp(values) > 1e-4:
                raise MotionError(
                    f"The curve {path}[{index}] is muted, so the result would not show. Unmute or delete it."
                )


def plan(take: Take, track: Track, edit: Edit, evaluated: bool) -> list[Channel]:
    if edit.same_poses or edit.motion is take.motion:
        return []
    after = edit.motion.resized(1 / edit.scale)  # the object carries the scale
    if evaluated:
        check_even_scale(take)
    changes = _changes(take.motion, after, edit.time_map is not None)
    planned = []
    for j, joint in enumerate(take.joints):
        if not changes[j].any():
            continue
        if evaluated and j in after.skeleton.driven:
            raise driven_refusal(take, j)
        wanted = (changes[j, 0] and joint.to_offset.any(), *changes[j, 1:])
        planned += channels_of(joint, after, j, wanted, shown_rotation(joint, track, take.frames[0]))
    check_unmuted(track, planned)
    return planned


def unkeyed_values(track: Track, channels: list[Channel]) -> list[Any]:
    """The present values of the channels that are about to get their first keys: (bone, property, values)."""
    keyed = Counter(curve.data_path for curve in track.curves)
    new = [channel for channel in channels if keyed[channel.joint.path(channel.name)] < channel.values.shape[1]]
    return [(channel.joint.name, channel.name, getattr(channel.joint.owner, channel.name)[:]) for channel in new]


def write_curves(curves: Sequence[FCurve], frames: Array, values: Array, tolerance: float, scale: float = 1.0) -> None:
    """A key on every frame, or as few as keep within a tolerance in degrees. `scale` is the values' in a metre."""
    if not tolerance or len(frames) < 3:
        for curve, column in zip(curves, values.T, strict=True):
            if not curve.mute:
                keys.bake(curve, frames, column)
        return
    name = curves[0].data_path.rpartition(".")[2]
    # A quaternion moves half as far as it turns, and Euler angles can add up.
    share = {"location": LEVER * scale, "rotation_quaternion": 0.5}.get(name, 3**-0.5)
    kept, slopes = few_keys(frames, values, share * np.radians(tolerance))
    for curve, column, slope in zip(curves, values[kept].T, slopes.T, strict=True):
        if not curve.mute:
            keys.set_smooth(curve, frames[kept], column, slope)


def write(track: Track, channels: list[Channel], frames: Array, tolerance: float = 0.0, unit: float = 1.0) -> None:
    for channel in channels:
        path, group = channel.joint.path(channel.name), channel.joint.name or "Object Transforms"
        curves = [track.ensure_curve(path, index, group) for index in range(channel.values.shape[1])]
        scale = 1 / (unit * float(np.linalg.norm(channel.joint.to_offset[:, 0])) or 1) if tolerance else 1.0
        write_curves(curves, frames, channel.values, tolerance, scale)
