"""What pins hold on to, and where that is at each moment of a result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from ..maths import quat
from ..maths.rigid import Rigid
from ..maths.vectors import Array, length
from . import timing
from .edit import Edit
from .kinematics import placement, positions
from .motion import Motion
from .pins import Pin
from .skeleton import Skeleton
from .timing import TimeMap, chained


def _at_origin(seconds: Array) -> Rigid:
    return Rigid(np.zeros((len(seconds), 3)), quat.identity(len(seconds)))


@dataclass(frozen=True, eq=False)
class Anchor:
    # Its place at some moments, (frames,): as seen from the joint if there is one, or else in the world.
    path: Callable[[Array], Rigid] = _at_origin
    joint: int | None = None  # of the pinned body, which carries it
    # It belongs to the character, and is retimed and resized with it. Its path is then that of the run's source.
    goes_along: bool = True


class Surroundings(Protocol):
    """Where anchors are looked up: a scene, or other clips. A name that is not there is refused."""

    def anchor(self, on: str, bone: str, body: Skeleton) -> Anchor: ...

    def nearest_bone(self, on: str, point: Array, seconds: float) -> str:
        """Of another character. Empty for anything else."""


def joint_named(skeleton: Skeleton, name: str) -> int:
    """By the name of its bone, or else of its role."""
    roles = skeleton.roles.by_name() if skeleton.roles else {}
    return roles[name] if name in roles and name not in skeleton.names else skeleton.index(name)


def rigid_of(motion: Motion, joint: int, frames: Array | slice = slice(None)) -> Rigid:
    placed = placement(motion, joint)
    return Rigid(placed.position[frames], placed.rotation[frames])


@dataclass(frozen=True, eq=False)
class OtherClips:
    """Clips that play in the same world, and start at the same moment."""

    clips: Mapping[str, Motion] = field(default_factory=dict)

    def anchor(self, on: str, bone: str, body: Skeleton) -> Anchor:
        if not on:
            return Anchor(joint=joint_named(body, bone))
        clip = self.clips[on]
        joint = joint_named(clip.skeleton, bone)
        return Anchor(lambda seconds: rigid_of(timing.sample(clip, seconds, clip.rate), joint), goes_along=False)

    def nearest_bone(self, on: str, point: Array, seconds: float) -> str:
        clip = self.clips[on]
        bones = clip.skeleton.bones()
        heads = positions(timing.sample(clip, np.array([seconds]), clip.rate), bones)[0]
        return clip.skeleton.names[bones[int(np.argmin(length(heads - point)))]]


@dataclass(frozen=True, eq=False)
class Anchors:
    """The surroundings, as they are for a clip that steps have retimed and resized."""

    surroundings: Surroundings = field(default_factory=OtherClips)
    time_map: TimeMap | None = None  # from the run's source
    scale: float = 1.0

    def after(self, edit: Edit) -> "Anchors":
        return replace(self, time_map=chained(self.time_map, edit.time_map), scale=self.scale * edit.scale)

    def of(self, pin: Pin, body: Skeleton) -> Anchor:
        return Anchor() if pin.in_world else self.surroundings.anchor(pin.on, pin.bone, body)

    def placed(self, pin: Pin, motion: Motion, frames: Array) -> Rigid:
        """The pin's anchor in the world, on these frames of the clip, (frames,)."""
        anchor = self.of(pin, motion.skeleton)
        seconds = frames / motion.rate
        if pin.in_world or not anchor.goes_along:
            return anchor.path(seconds)
        own = anchor.path(self.time_map.inverse()(seconds) if self.time_map else seconds)
        if anchor.joint is None:
            return Rigid(motion.pivot + self.scale * (own.position - motion.pivot), own.rotation)
        return rigid_of(motion, anchor.joint, frames) @ Rigid(self.scale * own.position, own.rotation)
