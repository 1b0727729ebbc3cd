"""From a motion's joints to the values of a rig's channels, and from those to keys."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import FCurve

from ...core.anatomy import proportions
from ...core.clip.edit import UNCHANGED
from ...core.clip.motion import Motion
from ...core.errors import MotionError
from ...core.maths import leaps
from ...core.maths.curve_fit import few_keys
from ...core.maths.vectors import Array
from ..data import curves, keys
from ..data.tracks import Address, Track
from ..rig.binding import Joint
from .reading import Take

BAKE = "Use Bake to FK Copy, or --bake on the command line, and work on the copy."
LEVER = 0.3  # metres: a tolerance of 1° lets a location be off by 5 mm


@dataclass(frozen=True, eq=False)
class SampledChannel:
    joint: Joint
    name: str
    values: Array  # (frames, components)
    tolerance: float = 0.0  # degrees within which keys may be left out
    was_stepped: bool = False  # the curves that it replaces had constant keys
    leaps_at: tuple[float, ...] = ()  # frames at which it may leap, between its samples

    @property
    def addresses(self) -> list[Address]:
        path = self.joint.path(self.name)
        return [(path, index) for index in range(self.values.shape[1])]

    def curves_in(self, track: Track) -> list[FCurve]:
        return [track.ensure_curve(*address, self.joint.name or "Object Transforms") for address in self.addresses]


def channels_of(
    joint: Joint, motion: Motion, j: int, wanted: Sequence[Any], near: Array, tolerances: Sequence[float] = (0, 0, 0)
) -> list[SampledChannel]:
    """Those of location, rotation and scale that are wanted. The rotation's values start close to `near`."""
    location, rotation, scale = joint.properties
    found = []
    if wanted[0]:
        values = joint.location(motion.translations[:, j] / motion.setup.unit)
        found.append(SampledChannel(joint, location, values, tolerances[0]))
    if wanted[1]:
        found.append(SampledChannel(joint, rotation, joint.rotation(motion.rotations[:, j], near), tolerances[1]))
    if wanted[2]:
        found.append(SampledChannel(joint, scale, motion.scales[:, j] / joint.stretch, tolerances[2]))
    return found


class UnevenScaleError(MotionError):
    """The object's scale distorts the body."""


def check_even_scale(take: Take) -> None:
    own_scale = take.motion.scales[:, 0]
    if np.abs(own_scale - own_scale[:, 1:2]).max() > 1e-3:
        raise UnevenScaleError(
            f"'{take.rig.name}' has a mirrored or uneven scale, which distorts its limbs in the world. "
            "Give it one positive scale on all three axes."
        )


def driven_refusal(take: Take, joint: int) -> MotionError:
    return MotionError(
        f"'{take.joints[joint].name or take.rig.name}' is moved by constraints, drivers or unusual inheritance, "
        f"so keys on it would not give this result. {BAKE}"
    )


def shown_rotation(joint: Joint, keyed: dict[Address, FCurve], frame: float) -> Array:
    name = joint.properties[1]
    path, values = joint.path(name), np.array(getattr(joint.owner, name)[:])
    for index in range(len(values)):
        if curve := keyed.get((path, index)):
            values[index] = curve.evaluate(frame)
    return values


def check_unmuted(keyed: dict[Address, FCurve], channels: list[SampledChannel]) -> None:
    muted = {address for address, curve in keyed.items() if curves.is_muted(curve)}
    for channel in channels if muted else ():
        for (path, index), values in zip(channel.addresses, channel.values.T, strict=True):
            if (path, index) in muted and np.ptp(values) > 1e-4:
                raise MotionError(
                    f"The curve {path}[{index}] is muted, so the result would not show. Unmute or delete it."
                )


def _joints_for(take: Take, result: Motion) -> list[Joint]:
    """The rig's joints, as they will be once it has the result's build."""
    old = take.motion.skeleton
    if result.skeleton.build == old.build:
        return take.joints
    factors = np.append(proportions.lengths(old, result.skeleton.build), 1)[list(old.parents)]
    return [replace(joint, offset=joint.offset * factors[j]) for j, joint in enumerate(take.joints)]


def plan(
    take: Take, keyed: dict[Address, FCurve], result: Motion, wanted: Array, tolerances: Array
) -> list[SampledChannel]:
    """The result's channels that are wanted, (joints, 3). It has the take's size, because the object carries that."""
    planned = []
    for j, joint in enumerate(_joints_for(take, result)):
        if wanted[j].any():
            possible = wanted[j] & [joint.to_offset.any(), True, True]
            near = shown_rotation(joint, keyed, take.frames[0])
            planned += channels_of(joint, result, j, possible.tolist(), near, tolerances[j].tolist())
    return planned


def write_reduced(own: Sequence[FCurve], frames: Array, values: Array, tolerance: float, scale: float = 1.0) -> None:
    """As few keys as keep within a tolerance in degrees. `scale` is the values' in a metre."""
    name = own[0].data_path.rpartition(".")[2]
    # A quaternion moves half as far as it turns, and Euler angles can add up.
    share = {"location": LEVER * scale, "rotation_quaternion": 0.5}.get(name, 3**-0.5)
    kept, slopes = few_keys(frames, values, share * np.radians(tolerance))
    for curve, column, slope in zip(own, values[kept].T, slopes.T, strict=True):
        if not curve.mute:
            keys.set_smooth(curve, frames[kept], column, slope)


def _wants_constant_keys(own: Sequence[FCurve], changes: Array, tolerance: float, was_stepped: bool) -> bool:
    """For values that change at these steps from frame to frame, (frames - 1,)."""
    if changes.all() or not changes.any():
        return False
    if was_stepped:
        return True
    # Held poses that were baked to a key on each frame stay baked.
    keyed_anew = bool(tolerance) or not own[0].keyframe_points
    return keyed_anew and not (changes[1:] & changes[:-1]).any()


def write_curves(
    own: Sequence[FCurve], frames: Array, values: Array, tolerance: float, scale: float = 1.0, was_stepped: bool = False
) -> None:
    """A key on every frame, unless the values are stepped or there is a tolerance. `values` is (frames, curves)."""
    changes = np.abs(np.diff(values, axis=0)).max(axis=1) > UNCHANGED
    if _wants_constant_keys(own, changes, tolerance, was_stepped):
        poses = np.append(True, changes)
        poses[-1] = True  # or the action would end early
        for curve, column in zip(own, values.T, strict=True):
            if not curve.mute:
                keys.set_stepped(curve, frames[poses], column[poses])
        return
    if tolerance and len(frames) >= 3:
        write_reduced(own, frames, values, tolerance, scale)
        return
    for curve, column in zip(own, values.T, strict=True):
        if not curve.mute:
            keys.bake(curve, frames, column)


def write(track: Track, channels: list[SampledChannel], frames: Array, unit: float = 1.0) -> None:
    """`unit` is the metres in a Blender unit."""
    for channel in channels:
        metres = unit * float(np.linalg.norm(channel.joint.to_offset[:, 0]))
        own = channel.curves_in(track)
        at, values = leaps.with_edges(frames, channel.values, np.array(channel.leaps_at))
        write_curves(own, at, values, channel.tolerance, 1 / (metres or 1), channel.was_stepped)
