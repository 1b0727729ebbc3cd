"""How a pinned part sat on its anchor before a step, and the holds that put it back there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..clip.anchors import Anchors, rigid_of
from ..clip.edit import Edit
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.pins import Pin
from ..clip.skeleton import ends
from ..errors import MotionError
from ..maths import quat
from ..maths.filters import cubic_at
from ..maths.rigid import Rigid
from ..maths.vectors import HORIZONTAL, Array
from ..solve.holds import Hold


@dataclass(frozen=True, eq=False)
class PinOffset:
    """A pin over the frames on which it has any weight."""

    pin: Pin
    frames: Array  # (held,): consecutive
    rate: float
    local: Rigid  # (held,): where the part belongs, as seen from the anchor
    footing: Array  # (held, 3): the way over the ground from the part to between the feet


def joint_of(pin: Pin, motion: Motion) -> int:
    joint = motion.skeleton.humanoid("A pin").by_name().get(pin.part)
    if joint is None:
        raise MotionError(f"The rig has no {pin.part_name} any more.")
    return joint


def between_feet(motion: Motion) -> Array:
    """(frames, 3)."""
    return np.asarray(positions(motion, ends(motion.skeleton.humanoid("A pin").legs)).mean(axis=1))


def _frames_of(pin: Pin, motion: Motion) -> Array:
    frames = np.flatnonzero(pin.weights(motion.times))
    return frames[frames >= motion.setup.calibration_frames]


def _from_grip(pin: Pin, seen: Rigid, full: Array) -> Rigid:
    """The pin's own place where it holds fully, (held,), and in its fades the ways to and from it that were seen.

    Pulling towards the place itself once more would sharpen the fades with every step.
    """
    if pin.position is None or not full.any():
        return seen
    nearest_full = np.clip(np.arange(len(full)), *np.flatnonzero(full)[[0, -1]])
    position = seen.position - seen.position[nearest_full] + pin.position
    if pin.rotation is None:
        return Rigid(position, seen.rotation)
    turn = quat.difference(seen.rotation, seen.rotation[nearest_full])
    return Rigid(position, quat.multiply(turn, np.array(pin.rotation)))


def measure(pin: Pin, motion: Motion, anchors: Anchors, is_new: bool = False) -> PinOffset | None:
    """None if the pin lies outside the clip."""
    frames = _frames_of(pin, motion)
    if not len(frames):
        return None
    part = rigid_of(motion, joint_of(pin, motion), frames)
    anchor = anchors.placed(pin, motion, frames)
    full = np.ones(len(frames), bool) if is_new else pin.is_full(frames / motion.rate)
    local = _from_grip(pin, anchor.inverse() @ part, full)
    footing = (between_feet(motion)[frames] - part.position) * HORIZONTAL
    return PinOffset(pin, frames, motion.rate, local, footing)


def _resized(pin: Pin, local: Array, edit: Edit, anchors: Anchors) -> Array:
    """Places as seen from the anchor, (..., 3), once the body has its new size."""
    if pin.in_world and not edit.kept_world:
        return np.asarray(edit.motion.pivot + edit.scale * (local - edit.motion.pivot))
    return local * edit.scale if not pin.in_world and anchors.of(pin, edit.motion.skeleton).goes_along else local


def carried_pin(pin: Pin, edit: Edit, anchors: Anchors) -> Pin | None:
    """The pin on the edit's result, or None if its moments were cut off."""
    retimed = pin.retimed(edit.time_map)
    if retimed is None or pin.position is None or edit.scale == 1:
        return retimed
    return replace(retimed, position=tuple(_resized(pin, np.array(pin.position), edit, anchors).tolist()))


def carried(old: PinOffset, pin: Pin, edit: Edit, anchors: Anchors) -> PinOffset | None:
    """The offset on the edit's result. `pin` is its pin there."""
    motion = edit.motion
    frames = _frames_of(pin, motion)
    if not len(frames):
        return None
    seconds = frames / motion.rate
    at = (edit.time_map.inverse()(seconds) if edit.time_map else seconds) * old.rate - old.frames[0]

    def sampled(values: Array) -> Array:
        return cubic_at(values[:, None], at)[:, 0]

    position = _resized(pin, sampled(old.local.position), edit, anchors)
    rotation = quat.normalized(sampled(quat.continuous(old.local.rotation)))
    local = _from_grip(pin, Rigid(position, rotation), pin.is_full(seconds))
    return PinOffset(pin, frames, motion.rate, local, edit.scale * sampled(old.footing))


def target(held: PinOffset, motion: Motion, anchors: Anchors) -> Rigid:
    """Where the part belongs in the world, (held,)."""
    return anchors.placed(held.pin, motion, held.frames) @ held.local


def holds(offsets: Sequence[PinOffset], motion: Motion, targets: Sequence[Rigid]) -> list[Hold]:
    """One for each pinned joint. Where two pins of a part overlap, the later takes over."""
    found = []
    for joint in dict.fromkeys(joint_of(held.pin, motion) for held in offsets):
        own = [pair for pair in zip(offsets, targets, strict=True) if joint_of(pair[0].pin, motion) == joint]
        now = placement(motion, joint)
        weight = np.zeros(len(motion))
        position = np.array(now.position)
        rotation = np.array(now.rotation)
        for held, place in own:
            frames = held.frames
            added = held.pin.weights(frames / motion.rate)
            weight[frames] += added * (1 - weight[frames])
            share = added / np.maximum(weight[frames], added)
            position[frames] += share[:, None] * (place.position - position[frames])
            turn = now.rotation[frames] if held.pin.rotation is None else place.rotation
            rotation[frames] = quat.slerp(rotation[frames], turn, share)
        rotates = any(held.pin.rotation is not None for held, _ in own)
        found.append(Hold(joint, weight, position, quat.continuous(rotation) if rotates else None))
    return found
