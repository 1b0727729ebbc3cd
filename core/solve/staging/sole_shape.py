"""The underside of a foot, as points. They go by the character's skin where it has one."""

from dataclasses import dataclass

import numpy as np

from ...anatomy.footing import footing
from ...anatomy.solids import collision_shapes
from ...clip.kinematics import placement
from ...clip.motion import Motion, cached
from ...contact.foot_targets import FootTargets
from ...contact.soles import TOE
from ...maths import quat
from ...maths.vectors import Array, Z

_ALONG = 8  # points from heel to tip, on each edge
_MARGIN = 0.13  # of half its length: a fitted shape leaves out the outermost of its skin
_HEEL_HEIGHT, _TOE_HEIGHT = 0.25, 0.12  # of its length
_UNDER_THE_SHAPE, _SAME_SOLE = 0.002, 0.006  # leg lengths
_ROUNDED_ENDS = 0.035  # by which heel and tip are off the ground
_TREAD_WIDTH = 0.85  # share of the foot's. Its edges are round


@dataclass(frozen=True, eq=False)
class SoleShape:
    flat: Array  # (points, 3): from the ankle, as it stands flat and faces -Y
    ball: Array  # (3,): the toe joint, in the same way
    foot: Array  # (4,): the rotation in the world of the ankle's joint, when it stands so
    toe: Array | None  # and of the toe's

    @property
    def length(self) -> float:
        return float(np.ptp(self.flat[:, 1]))

    @property
    def on_toe(self) -> Array:
        """Which points bend with it, (points,)."""
        return np.asarray((self.flat[:, 1] < self.ball[1] - 1e-6) & (self.toe is not None))

    def up(self, feet: FootTargets, side: int) -> Array:
        """The sole's normal, (frames, 3)."""
        return quat.rotate(quat.difference(feet.rotations[:, side], self.foot), Z)

    def points(self, feet: FootTargets, side: int) -> Array:
        """In the world, (frames, points, 3)."""
        ankle, rotation = feet.ankles[:, side, None], feet.rotations[:, side, None]
        found = ankle + quat.rotate(quat.difference(rotation, self.foot), self.flat)
        if self.toe is not None:
            ball = ankle + quat.rotate(rotation, feet.offsets[:, side, TOE, None])
            bent = quat.difference(feet.toes[:, side, None], self.toe)
            found[:, self.on_toe] = ball + quat.rotate(bent, self.flat[self.on_toe] - self.ball)
        return np.asarray(found)

    def hull(self, feet: FootTargets, side: int) -> Array:
        """The points, and then the top of the toe cap and of the heel, which may strike a riser."""
        points = self.points(feet, side)
        up = self.length * self.up(feet, side)[:, None]
        return np.concatenate([points, points[:, :2] + _HEEL_HEIGHT * up, points[:, -2:] + _TOE_HEIGHT * up], axis=1)


@cached
def sole_shapes(motion: Motion) -> list[SoleShape]:
    stand, body, found = footing(motion), collision_shapes(motion), []
    for side, leg in zip(("left", "right"), motion.skeleton.humanoid("Standing on a set").legs, strict=True):
        box, foot = body.only([f"{side}_foot"]), stand.rotations[leg.end]
        centre, fitted = quat.rotate(foot, box.offsets[0]), motion.skeleton.fitted_shapes
        has_skin = any(shape.name == box.names[0] for shape in (fitted.shapes if fitted else ()))
        # A character may be modelled a little above its floor, or in it.
        depth = float(box.half[0, 2] + box.radii[0] - centre[2]) + _UNDER_THE_SHAPE * body.leg
        depth = depth if has_skin and abs(depth - stand.ankle_height) > _SAME_SOLE * body.leg else stand.ankle_height
        half = np.abs(quat.to_matrix(quat.multiply(foot, box.rotations[0]))) @ box.half[0] + box.radii[0]
        along = centre[1] + np.linspace(1, -1, _ALONG) * half[1] * (1 + _MARGIN * has_skin)
        ball = np.zeros(3)
        if leg.toe is not None:
            ankle = placement(motion, leg.end)
            way = placement(motion, leg.toe).position[-1] - ankle.position[-1]
            ball = quat.rotate(quat.difference(foot, ankle.rotation[-1]), way)
            along[np.argmin(np.abs(along[1:-1] - ball[1])) + 1] = np.clip(ball[1], along[-1], along[0])
        x, y = np.meshgrid(centre[0] + np.array([-1, 1]) * _TREAD_WIDTH * half[0], along)
        flat = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, -depth)])
        flat[[0, 1, -2, -1], 2] += _ROUNDED_ENDS * np.ptp(along)
        found.append(SoleShape(flat, ball, foot, None if leg.toe is None else stand.rotations[leg.toe]))
    return found
