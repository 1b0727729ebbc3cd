"""The underside of a foot, as points. They go by the character's skin where it has one."""

from dataclasses import dataclass

import numpy as np

from ...anatomy import body_shapes, measurements
from ...anatomy.footing import footing
from ...anatomy.solids import collision_shapes
from ...clip.kinematics import placement
from ...clip.motion import Motion, cached
from ...contact.foot_targets import FootTargets
from ...contact.soles import TOE
from ...maths import quat
from ...maths.vectors import HORIZONTAL, Array, Z, unit

_ALONG = 8  # points from heel to tip, on each edge
_HEEL_HEIGHT, _TOE_HEIGHT = 0.25, 0.12  # of its length
_ROLLING = np.radians(30)  # heel and tip are what touches the ground when the foot is tipped by this
_ROUNDED_ENDS = 0.035  # of its length, by which they are off the ground on a foot without skin
_PAST_THE_TOE = 1.12  # its joint may be at the very tip
_TREAD_WIDTH = 0.85  # share of the foot's. Its edges are round


@dataclass(frozen=True, eq=False)
class SoleShape:
    flat: Array  # (points, 3): from the ankle, as it stands flat and faces -Y
    overhang: Array  # (2,): how far the heel and the toe cap stand out beyond those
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
        heel = points[:, :2] + _HEEL_HEIGHT * up + self.overhang[0] * unit(points[:, :2] - points[:, 4:6])
        cap = points[:, -2:] + _TOE_HEIGHT * up + self.overhang[1] * unit(points[:, -2:] - points[:, -4:-2])
        return np.concatenate([points, heel, cap], axis=1)


def _underside_without_skin(motion: Motion, name: str, foot: Array) -> Array:
    """Of the manikin's foot, (points, 3)."""
    box = collision_shapes(motion).only([name])
    half = np.abs(quat.to_matrix(quat.multiply(foot, box.rotations[0]))) @ box.half[0] + box.radii[0]
    centre = quat.rotate(foot, box.offsets[0]) * HORIZONTAL - footing(motion).ankle_height * Z
    corners = [(x, y, 2 * _ROUNDED_ENDS * (abs(y) == 1)) for x in (-1, 1) for y in (-1, -0.7, 0.7, 1)]
    return np.asarray(centre + np.array(corners) * [half[0], half[1], half[1]])


def _lowest_at(underside: Array, along: Array) -> Array:
    """The heights, (places,), of a taut band under some points, (points, 3), at these Y."""
    a, b = (underside[own] for own in np.nonzero(underside[:, None, 1] < underside[:, 1]))
    shares = (along[:, None] - a[:, 1]) / (b[:, 1] - a[:, 1])
    return np.asarray(np.where(np.abs(shares - 0.5) < 0.501, a[:, 2] + shares * (b - a)[:, 2], np.inf).min(axis=1))


@cached
def sole_shapes(motion: Motion) -> list[SoleShape]:
    stand, found = footing(motion), []
    for side, leg in zip(("left", "right"), motion.skeleton.humanoid("Standing on a set").legs, strict=True):
        foot, skin = stand.rotations[leg.end], body_shapes.shapes(motion)[f"{side}_foot"].underside
        underside = quat.rotate(foot, measurements.leg_length(motion) * np.reshape(skin, (-1, 3)))
        ball = np.zeros(3)
        if leg.toe is not None:
            ankle = placement(motion, leg.end)
            way = placement(motion, leg.toe).position[-1] - ankle.position[-1]
            ball = quat.rotate(quat.difference(foot, ankle.rotation[-1]), way)
        if len(underside) < 4:
            underside = _underside_without_skin(motion, f"{side}_foot", foot)
            underside[:, 1] *= max(_PAST_THE_TOE * ball[1] / underside[:, 1].min(), 1)
        x, y, z = underside.T
        heel, tip = (y[np.argmin(z - sign * np.tan(_ROLLING) * y)] for sign in (1, -1))
        heel, tip = (heel, tip) if heel - tip > np.ptp(y) / 2 else (y.max(), y.min())  # a foot like a ball
        along = np.linspace(heel, tip, _ALONG)
        if leg.toe is not None and tip < ball[1] < heel:
            along[np.argmin(np.abs(along[1:-1] - ball[1])) + 1] = ball[1]
        edges = (x.min() + x.max() + np.array([-1, 1]) * _TREAD_WIDTH * np.ptp(x)) / 2
        flat = np.column_stack([np.tile(edges, _ALONG), along.repeat(2), _lowest_at(underside, along).repeat(2)])
        overhang = np.array([y.max() - heel, tip - y.min()])
        found.append(SoleShape(flat, overhang, ball, foot, None if leg.toe is None else stand.rotations[leg.toe]))
    return found
