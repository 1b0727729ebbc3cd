"""The room that a body takes up, as a few rounded boxes on its joints."""

from dataclasses import dataclass

import numpy as np

from ..maths.vectors import Array

Triple = tuple[float, float, float]


def _spread_over_a_sphere(count: int) -> Array:
    heights, angles = np.linspace(-1, 1, 2 * count + 1)[1::2], np.pi * (3 - np.sqrt(5)) * np.arange(count)
    return np.column_stack(
        [np.sqrt(1 - heights**2) * np.cos(angles), np.sqrt(1 - heights**2) * np.sin(angles), heights]
    )


OUTWARD = _spread_over_a_sphere(96)  # directions in a shape's axes. Stored outlines go by them


@dataclass(frozen=True)
class CollisionShape:
    """All that lies within a radius of a box. With one side it is a capsule, and with none a ball.

    Lengths are in leg lengths, so a shape holds at any size. It turns with its joint, but takes no scale from it.
    The axes of trunk, head and feet are those of the T-pose. An arm's or leg's first axis points down the limb.
    """

    name: str
    joint: int
    centre: Triple  # in the joint's turned frame
    turn: tuple[float, float, float, float]  # of the box's axes, in that frame
    half: Triple  # half of each side
    radius: float
    underside: tuple[float, ...] = ()  # of a foot with skin: x, y and z of its lowest points, in the same frame
    outline: tuple[float, ...] = ()  # of a head with skin: how far it reaches from the centre along each of OUTWARD


@dataclass(frozen=True)
class Prop:
    """A thing in a hand, as points on its surface."""

    name: str
    side: int
    bone: str  # the socket that carries it, if the wrist does not
    points: tuple[float, ...]  # x, y and z of each, at rest, in the wrist's turned frame and in leg lengths
    is_separate: bool  # it is not part of the skin, so it keeps its size when the body becomes a child's
    is_held: bool = True  # not if it is one of several that may be put in the hand, and is not now


@dataclass(frozen=True)
class FittedShapes:
    """What was fitted to a character's meshes, on an adult's build."""

    shapes: tuple[CollisionShape, ...]
    props: tuple[Prop, ...] = ()
