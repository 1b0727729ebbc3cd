"""The manikin and the point lights, as rigid pieces built in the stance to a rig's own proportions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..anatomy import measurements
from ..anatomy.standard_pose import FORWARD, Stance, stance
from ..clip.motion import Motion
from ..clip.skeleton import Limb, Roles
from ..maths.vectors import Array, X, Y, Z, cross, length, perpendicular, reject, unit

_AROUND = 20  # vertices in a ring
Profile = Sequence[tuple[float, float]]  # (share of the length, share of the radius)
_BALL: Profile = [((1 - np.cos(a)) / 2, np.sin(a)) for a in np.linspace(0, np.pi, 13)]
_UPPER_LIMB: Profile = [(0, 0), (0.01, 0.6), (0.08, 0.88), (0.3, 1), (0.6, 0.9), (0.93, 0.7), (0.99, 0.55), (1, 0)]
_LOWER_LIMB: Profile = [(0, 0), (0.01, 0.65), (0.08, 0.86), (0.28, 1), (0.6, 0.8), (0.94, 0.56), (0.99, 0.45), (1, 0)]
_ROD: Profile = [(0, 0), (0.01, 0.9), (0.1, 1), (0.9, 1), (0.99, 0.9), (1, 0)]
_PELVIS: Profile = [(0, 0), (0.03, 0.35), (0.2, 0.8), (0.45, 1), (0.7, 0.95), (0.94, 0.8), (0.99, 0.68), (1, 0)]
_CHEST: Profile = [(0, 0), (0.01, 0.58), (0.06, 0.72), (0.35, 0.86), (0.68, 1), (0.85, 0.95), (0.96, 0.62), (1, 0)]
_HEAD: Profile = [
    (0, 0),
    (0.03, 0.33),
    (0.14, 0.62),
    (0.35, 0.88),
    (0.6, 1),
    (0.8, 0.88),
    (0.93, 0.58),
    (0.985, 0.28),
    (1, 0),
]
_HAND: Profile = [(0, 0), (0.03, 0.55), (0.2, 0.85), (0.48, 1), (0.8, 0.85), (0.96, 0.5), (1, 0)]


@dataclass(frozen=True, eq=False)
class Piece:
    joint: int
    vertices: Array  # in the joint's own frame, in metres
    faces: list[tuple[int, ...]]
    finish: str  # "wood", "joint" or "light"


def _skin(rings: Array) -> tuple[Array, list[tuple[int, ...]]]:
    """A tube over rings (count, around, 3) whose first and last are single points."""
    count, n = len(rings) - 2, _AROUND
    faces: list[tuple[int, ...]] = [
        (r * n + i, r * n + (i + 1) % n, (r + 1) * n + (i + 1) % n, (r + 1) * n + i)
        for r in range(count - 1)
        for i in range(n)
    ]
    faces += [((i + 1) % n, i, count * n) for i in range(n)]
    faces += [((count - 1) * n + i, (count - 1) * n + (i + 1) % n, count * n + 1) for i in range(n)]
    return np.concatenate([rings[1:-1].reshape(-1, 3), rings[[0, -1], 0]]), faces


def _rounded(values: Array) -> Array:
    """Cut the corners of an outline twice (Chaikin), keeping its ends."""
    for _ in range(2):
        cuts = np.stack([0.75 * values[:-1] + 0.25 * values[1:], 0.25 * values[:-1] + 0.75 * values[1:]], axis=1)
        values = np.concatenate([values[:1], cuts.reshape(-1, values.shape[1])[1:-1], values[-1:]])
    return values


class _Workshop:
    def __init__(self, motion: Motion) -> None:
        self.skeleton = motion.skeleton
        self.roles: Roles = motion.skeleton.humanoid("A preview")
        self.stance: Stance = stance(motion)
        self.at = self.stance.positions
        self.seat = self.at[[leg.upper for leg in self.roles.legs]].mean(axis=0)
        # Girths follow the height, but not a cartoon's outsized head.
        self.size = min(self.skeleton.stature, 2.3 * measurements.leg_length(motion))
        self.pieces: list[Piece] = []

    def add(self, joint: int, rings: Array, finish: str) -> None:
        vertices, faces = _skin(rings)
        self.pieces.append(Piece(joint, self.stance.local(joint, vertices), faces, finish))

    def lathe(
        self, joint: int, ends: tuple[Array, Array], profile: Profile, radius: float, deep: float = 1, wide: Array = X
    ) -> None:
        """Turn a profile between two points; `deep` flattens it across the `wide` direction."""
        self.add(joint, self.turned(ends, _rounded(np.array(profile)), radius, deep, wide), "wood")

    def turned(self, ends: tuple[Array, Array], outline: Array, radius: float, deep: float, wide: Array) -> Array:
        start, end = ends
        along = unit(end - start)
        side = unit(reject(wide, along)) if abs(wide @ along) < 0.9 else perpendicular(along)
        angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)[:, None]
        circle = radius * (np.cos(angles) * side + deep * np.sin(angles) * cross(along, side))
        return np.asarray(start + outline[:, :1, None] * (end - start) + outline[:, 1:, None] * circle)

    def ball(self, joint: int, radius: float, centre: Array | None = None, finish: str = "joint") -> None:
        centre = self.at[joint] if centre is None else centre
        self.add(joint, self.turned((centre - radius * Z, centre + radius * Z), np.array(_BALL), radius, 1, X), finish)

    def limb(self, limb: Limb, balls: Sequence[float], girths: Sequence[float]) -> None:
        radii = [self.size * share for share in balls]
        for joint, radius in zip(limb.joints, radii, strict=True):
            self.ball(joint, radius)
        for i, profile in enumerate((_UPPER_LIMB, _LOWER_LIMB)):
            start, end = self.at[limb.joints[i : i + 2]]
            along = unit(end - start)
            ends = start + 0.45 * radii[i] * along, end - 0.5 * radii[i + 1] * along
            self.lathe(limb.joints[i], ends, profile, self.size * girths[i], wide=Y)

    def hand(self, arm: Limb) -> None:
        wrist, out = self.at[arm.end], unit(self.at[arm.end] - self.at[arm.lower]) * self.size
        self.lathe(arm.end, (wrist + 0.008 * out, wrist + 0.102 * out), _HAND, 0.025 * self.size, deep=0.42, wide=Y)
        ahead = FORWARD * self.size
        thumb = wrist + 0.02 * out + 0.01 * ahead, wrist + 0.058 * out + 0.038 * ahead
        self.lathe(arm.end, thumb, _HAND, 0.0085 * self.size, wide=Z)

    def foot(self, leg: Limb) -> None:
        ankle = self.at[leg.end]
        reach = 0.075 * self.size if leg.toe is None else float(length((self.at[leg.toe] - ankle)[:2]))
        ahead = FORWARD if leg.toe is None or reach < 1e-6 else unit(reject(self.at[leg.toe] - ankle, Z))
        reach = float(np.clip(reach, 0.05 * self.size, 0.11 * self.size))
        instep, low, wide = max(ankle[2], 0.032 * self.size), 0.021 * self.size, 0.027 * self.size
        heel, tip = -0.036 * self.size, reach + 0.042 * self.size
        # (distance ahead of the ankle, half width, height)
        back = [
            (heel, 0, 0),
            (heel, 0.55 * wide, 0.7 * instep),
            (heel / 3, 0.8 * wide, instep),
            (reach / 3, 0.85 * wide, instep),
        ]
        front = [(tip - 0.015 * self.size, 0.95 * wide, 0.85 * low), (tip, 0.5 * wide, 0.6 * low), (tip, 0, 0)]
        across = (reach, 1.05 * wide, 1.1 * low)
        if leg.toe is None:
            self.shoe(leg.end, ankle, ahead, [*back, across, *front])
        else:
            self.shoe(
                leg.end,
                ankle,
                ahead,
                [*back, (0.9 * reach, *across[1:]), (1.05 * reach, wide, low), (1.05 * reach, 0, 0)],
            )
            self.shoe(leg.toe, ankle, ahead, [(0.95 * reach, 0, 0), (0.95 * reach, wide, low), across, *front])

    def shoe(self, joint: int, ankle: Array, ahead: Array, sections: Sequence[tuple[float, float, float]]) -> None:
        distance, half_width, height = _rounded(np.array(sections)).T[:, :, None, None]
        angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)[:, None]
        rise = np.maximum(0.3 + 0.7 * np.sin(angles), 0)  # the sole is flat
        side = cross(Z, ahead)
        self.add(
            joint, reject(ankle, Z) + distance * ahead + half_width * np.cos(angles) * side + height * rise * Z, "wood"
        )

    def spine_joint(self, height: float) -> int:
        """The joint that carries the trunk at this height."""
        spine = self.skeleton.between(self.roles.hips, self.roles.chest)
        return max((j for j in spine if self.at[j, 2] <= height), default=spine[0] if spine else self.roles.hips)

    def trunk(self) -> None:
        roles, size = self.roles, self.size
        shoulders = (
            self.at[[arm.upper for arm in roles.arms]]
            if roles.arms
            else self.seat + size * (0.3 * Z + [[0.1], [-0.1]] * X)
        )
        top = shoulders.mean(axis=0) + 0.03 * size * Z
        top[2] = max(top[2], min(self.at[roles.chest, 2], top[2] + 0.04 * size))  # some trackers hang the shoulders low

        def up(share: float) -> Array:
            return np.asarray(self.seat + share * (top - self.seat))

        hip_width = max(float(length(self.at[roles.legs[0].upper] - self.seat)) + 0.03 * size, 0.08 * size)
        chest_width = max(float(length(shoulders[0] - shoulders[1])) / 2 - 0.012 * size, 0.075 * size)
        pelvis = self.skeleton.common_ancestor(*(leg.upper for leg in roles.legs))
        self.lathe(pelvis, (up(-0.1), up(0.27)), _PELVIS, 1.03 * hip_width, deep=0.062 * size / hip_width)
        waist = self.turned((up(0.15), up(0.52)), np.array(_BALL), 0.062 * size, 0.85, X)
        self.add(self.spine_joint(up(0.33)[2]), waist, "joint")
        chest = self.spine_joint(up(0.7)[2])
        self.lathe(chest, (up(0.4), top), _CHEST, 1.03 * chest_width, deep=0.068 * size / chest_width)
        if roles.head is not None:
            self.head(roles.head, up(0.93))

    def head(self, head: int, collar: Array) -> None:
        crown = max(self.skeleton.stature, self.at[head, 2] + 0.06 * self.size)
        long_neck = min(crown - collar[2] - 0.07 * self.size, 0.175 * self.size)
        tall = max(
            0.132 * self.size * self.skeleton.build.head / self.skeleton.build.girth,
            1.1 * (crown - self.at[head, 2]),
            long_neck,
        )
        chin = np.array([*self.at[head, :2], crown - tall]) + 0.1 * tall * FORWARD
        neck = self.skeleton.between(self.roles.chest, head)[:-1] or [self.roles.chest]
        stops = [collar, *self.at[neck[1:]], chin + 0.3 * tall * Z - 0.1 * tall * FORWARD]
        for joint, ends in zip(neck, pairwise(stops), strict=True):
            if ends[1][2] > ends[0][2]:
                self.add(joint, self.turned(ends, np.array(_ROD), 0.024 * self.size, 1, X), "joint")
                self.ball(joint, 0.024 * self.size, ends[0])
        self.lathe(
            head, (chin + 0.1 * tall * FORWARD, chin + tall * Z - 0.04 * tall * FORWARD), _HEAD, 0.36 * tall, deep=1.17
        )
        # A ridge of a nose, to show where the head looks.
        nose = chin + tall * (0.33 * Z + 0.4 * FORWARD), chin + tall * (0.62 * Z + 0.36 * FORWARD)
        self.lathe(head, nose, _LOWER_LIMB, 0.05 * tall, deep=1.2)


def manikin(motion: Motion) -> list[Piece]:
    """A wooden artist's figure."""
    shop = _Workshop(motion)
    shop.trunk()
    for leg in shop.roles.legs:
        shop.limb(leg, balls=(0.036, 0.028, 0.02), girths=(0.043, 0.032))
        shop.foot(leg)
    for arm in shop.roles.arms:
        shop.limb(arm, balls=(0.03, 0.02, 0.014), girths=(0.026, 0.022))
        shop.hand(arm)
    return shop.pieces


def point_lights(motion: Motion) -> list[Piece]:
    """Equal dots at the head, hips, knees, ankles, shoulders, elbows and wrists: 13 on a whole body."""
    shop = _Workshop(motion)
    radius = 0.014 * motion.skeleton.stature
    for limb in shop.roles.legs + shop.roles.arms:
        for joint in limb.joints:
            shop.ball(joint, radius, finish="light")
    if (head := shop.roles.head) is not None:
        shop.ball(
            head, radius, np.array([*shop.at[head, :2], max(shop.at[head, 2], 0.935 * shop.skeleton.stature)]), "light"
        )
    return shop.pieces


LOOKS = {"manikin": manikin, "points": point_lights}
