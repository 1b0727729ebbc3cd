"""What a staging step asks of the character. The runner meets it again after every later step."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.timing import TimeMap
from ..maths.vectors import Array
from .scenery import Scenery


@dataclass(frozen=True, eq=False)
class Weights:
    """How much a goal counts over a clip. Time is a share of the clip's length, so that it holds at any frame rate."""

    shares: Array  # (keys,), rising
    values: Array

    @staticmethod
    def of(values: Array) -> "Weights":
        """From one for each frame."""
        return Weights(np.linspace(0, 1, len(values)), values)

    def on(self, motion: Motion) -> Array:
        """(frames,)."""
        return np.asarray(np.interp(np.linspace(0, 1, len(motion)), self.shares, self.values))

    def retimed(self, time_map: TimeMap | None, before: Motion, after: Motion) -> "Weights":
        return Weights(time_map(self.shares * before.duration) / after.duration, self.values) if time_map else self


@dataclass(frozen=True, eq=False)
class PathGoal:
    path: Scenery | None = None
    mark: Scenery | None = None
    partner: Scenery | None = None
    reverse: bool = False
    takes_facing: bool = False
    distance: float | None = None  # metres between the partner's hips and its own
    side: str = "auto"
    arrive: float | None = None  # frames of the timeline, from the clip's start


@dataclass(frozen=True, eq=False)
class GroundGoal:
    meshes: tuple[Scenery, ...]
    lean: float = 1.0  # into a slope


@dataclass(frozen=True, eq=False)
class GazeGoal:
    weights: Weights
    target: Scenery | None  # or else a bone of its own
    bone: str
    chest: float  # how much that joins in


@dataclass(frozen=True, eq=False)
class HandGoal:
    weights: Weights
    partner: Scenery
    name: str


Goal: TypeAlias = PathGoal | GroundGoal | GazeGoal | HandGoal


def retimed(goal: Goal, time_map: TimeMap | None, before: Motion, after: Motion) -> Goal:
    """On the same moments of the action. The time of an arrival stays what was asked for."""
    if isinstance(goal, PathGoal | GroundGoal):
        return goal
    return replace(goal, weights=goal.weights.retimed(time_map, before, after))


@dataclass(frozen=True, eq=False)
class WithGoal(Edit):
    """What a staging effect hands back. Its motion is the one that it was given."""

    goal: Goal | None = None
