"""A body's shapes in the world, over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..clip.kinematics import place
from ..clip.motion import Motion, cached
from ..maths import quat
from ..maths.vectors import Array, length, side_by_side
from . import body_shapes, measurements

_SAMPLES_A_BEAT = 10  # 34 a second for an adult: enough to see a limb pass through another


@dataclass(frozen=True, eq=False)
class CollisionShapes:
    """All shapes as arrays, in metres, to be placed on any pose of one skeleton."""

    names: tuple[str, ...]
    joints: Array  # (shapes,)
    offsets: Array  # (shapes, 3)
    rotations: Array  # (shapes, 4)
    half: Array  # (shapes, 3)
    radii: Array  # (shapes,)
    leg: float
    head_outline: Array | None = None  # (OUTWARD,), where a skin tells it

    def indices(self, names: Sequence[str]) -> list[int]:
        """Of those that the body has."""
        return [self.names.index(name) for name in names if name in self.names]

    def only(self, names: Sequence[str]) -> "CollisionShapes":
        chosen = self.indices(names)
        arrays = (array[chosen] for array in (self.joints, self.offsets, self.rotations, self.half, self.radii))
        joints, offsets, rotations, half, radii = arrays
        own = tuple(self.names[index] for index in chosen)
        return CollisionShapes(own, joints, offsets, rotations, half, radii, self.leg, self.head_outline)

    def on(self, motion: Motion) -> "Solids":
        world = place(motion, self.joints.tolist())
        joint_rotations = side_by_side([world[joint].rotation for joint in self.joints])
        joint_points = side_by_side([world[joint].position for joint in self.joints])
        centres = joint_points + quat.rotate(joint_rotations, self.offsets)
        return Solids(self, centres, quat.multiply(joint_rotations, self.rotations))


@dataclass(frozen=True, eq=False)
class Solids:
    body: CollisionShapes
    centres: Array  # (frames, shapes, 3)
    rotations: Array  # (frames, shapes, 4)

    def local(self, shape: int, points: Array) -> Array:
        """Points (frames, 3) in a shape's own axes."""
        return quat.unrotate(self.rotations[:, shape], points - self.centres[:, shape])

    def point(self, shape: int, local: Array) -> Array:
        """The reverse of `local`, for (3,) or (frames, 3)."""
        return np.asarray(self.centres[:, shape] + quat.rotate(self.rotations[:, shape], local))

    def gap(self, shape: int, local: Array) -> Array:
        """How far points in a shape's own axes, (frames, 3), are outside it, (frames,)."""
        half = self.body.half[shape]
        return np.asarray(length(local - np.clip(local, -half, half)) - self.body.radii[shape])

    def undersides(self) -> Array:
        """The height of each shape's lowest point, (frames, shapes)."""
        w, x, y, z = np.moveaxis(self.rotations, -1, 0)
        rises = 2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)  # of a shape's three axes
        below = sum(np.abs(rise) * half for rise, half in zip(rises, self.body.half.T, strict=True))
        return np.asarray(self.centres[..., 2] - below - self.body.radii)


@cached
def collision_shapes(motion: Motion) -> CollisionShapes:
    shapes = body_shapes.shapes(motion).values()
    leg = measurements.leg_length(motion)
    return CollisionShapes(
        names=tuple(shape.name for shape in shapes),
        joints=np.array([shape.joint for shape in shapes]),
        offsets=leg * np.array([shape.centre for shape in shapes]),
        rotations=np.array([shape.turn for shape in shapes]),
        half=leg * np.array([shape.half for shape in shapes]),
        radii=leg * np.array([shape.radius for shape in shapes]),
        leg=leg,
        head_outline=next((leg * np.array(shape.outline) for shape in shapes if shape.outline), None),
    )


def thinning(motion: Motion) -> int:
    """Every how many frames the shapes need looking at."""
    return max(round(motion.rate * measurements.beat(motion) / _SAMPLES_A_BEAT), 1)


def sampled_frames(motion: Motion) -> Array:
    """Every `thinning`th frame, and the last."""
    step = thinning(motion)
    return np.minimum(np.arange(0, len(motion) + step - 1, step), len(motion) - 1)


@cached
def thinned(motion: Motion) -> Solids:
    """The shapes at the `sampled_frames`."""
    return collision_shapes(motion).on(motion if thinning(motion) == 1 else motion.take(sampled_frames(motion)))
