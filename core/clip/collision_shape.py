"""The room that a body takes up, as a few rounded boxes on its joints."""

from dataclasses import dataclass

Triple = tuple[float, float, float]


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


@dataclass(frozen=True)
class FittedShapes:
    """Shapes that were fitted to a character's skin, on an adult's build."""

    shapes: tuple[CollisionShape, ...]
