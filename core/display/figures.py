"""The manikin and the point lights, as rigid pieces built in the T-pose to a rig's own proportions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..anatomy import measurements
from ..anatomy.standard_pose import FORWARD, TPose, t_pose
from ..clip.motion import Motion
from ..clip.skeleton import Limb, Roles, Skeleton, joints_of, uppers
from ..maths.vectors import Array, X, Y, Z, cross, length, reject, unit
from . import tubes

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
_MARKER = 0.009  # its radius, in body heights
_HAND: Profile = [(0, 0), (0.03, 0.55), (0.2, 0.85), (0.48, 1), (0.8, 0.85), (0.96, 0.5), (1, 0)]


@dataclass(frozen=True, eq=False)
class Piece:
    joint: int
    vertices: Array  # (vertices, 3), in the joint's own frame, in metres
    faces: tubes.Faces
    finish: str  # "wood", "joint" or "light"


def on_real_joint(piece: Piece, skeleton: Skeleton) -> Piece:
    """A piece of a virtual joint is fixed to that joint's parent, which has the same axes at rest."""
    if piece.joint not in skeleton.virtual:
        return piece
    vertices = piece.vertices + skeleton.rest_translations[piece.joint]
    return replace(piece, joint=skeleton.parents[piece.joint], vertices=vertices)


class _Figure:
    """Collects pieces. Points are (3,), in the T-pose."""

    def __init__(self, motion: Motion) -> None:
        self.skeleton = motion.skeleton
        self.roles: Roles = motion.skeleton.humanoid("A preview")
        self.t_pose: TPose = t_pose(motion)
        self.points = self.t_pose.positions  # (joints, 3)
        self.seat = self.points[uppers(self.roles.legs)].mean(axis=0)
        # Girths follow the height, but not a cartoon's outsized head.
        self.size = min(self.skeleton.stature, measurements.TALLEST_HUMAN * measurements.leg_length(motion))
        self.pieces: list[Piece] = []

    def add(self, joint: int, rings: Array, finish: str) -> None:
        vertices, faces = tubes.mesh(rings)
        self.pieces.append(Piece(joint, self.t_pose.local(joint, vertices), faces, finish))

    def lathe(
        self, joint: int, span: tuple[Array, Array], profile: Profile, radius: float, deep: float = 1, wide: Array = X
    ) -> None:
        self.add(joint, tubes.revolved(span, tubes.rounded(np.array(profile)), radius, deep, wide), "wood")

    def ball(self, joint: int, radius: float, centre: Array | None = None, finish: str = "joint") -> None:
        if centre is None:
            centre = self.points[joint]
        self.add(joint, tubes.revolved((centre - radius * Z, centre + radius * Z), np.array(_BALL), radius), finish)

    def limb(self, limb: Limb, balls: Sequence[float], girths: Sequence[float]) -> None:
        radii = [self.size * share for share in balls]
        centres = self.points[limb.joints]
        if limb.end in self.skeleton.virtual:  # nothing reaches beyond the tip
            centres[2] -= radii[2] * unit(centres[2] - centres[1])
        for joint, radius, centre in zip(limb.joints, radii, centres, strict=True):
            self.ball(joint, radius, centre)
        for i, profile in enumerate((_UPPER_LIMB, _LOWER_LIMB)):
            start, end = centres[i : i + 2]
            along = unit(end - start)
            span = start + 0.45 * radii[i] * along, end - 0.5 * radii[i + 1] * along
            self.lathe(limb.joints[i], span, profile, self.size * girths[i], wide=Y)

    def hand(self, arm: Limb) -> None:
        wrist = self.points[arm.end]
        out = unit(wrist - self.points[arm.lower]) * self.size
        self.lathe(arm.end, (wrist + 0.008 * out, wrist + 0.102 * out), _HAND, 0.025 * self.size, deep=0.42, wide=Y)
        ahead = FORWARD * self.size
        thumb = wrist + 0.02 * out + 0.01 * ahead, wrist + 0.058 * out + 0.038 * ahead
        self.lathe(arm.end, thumb, _HAND, 0.0085 * self.size, wide=Z)

    def foot(self, leg: Limb) -> None:
        ankle = self.points[leg.end]
        to_toe = 0.075 * self.size * FORWARD if leg.toe is None else reject(self.points[leg.toe] - ankle, Z)
        ahead = FORWARD if length(to_toe) < 1e-6 else unit(to_toe)
        reach = float(np.clip(length(to_toe), 0.05 * self.size, 0.11 * self.size))
        instep = max(ankle[2], 0.032 * self.size)
        low = 0.021 * self.size
        wide = 0.027 * self.size
        heel = -0.036 * self.size
        tip = reach + 0.042 * self.size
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
            return
        arch = [(0.9 * reach, *across[1:]), (1.05 * reach, wide, low), (1.05 * reach, 0, 0)]
        self.shoe(leg.end, ankle, ahead, [*back, *arch])
        self.shoe(leg.toe, ankle, ahead, [(0.95 * reach, 0, 0), (0.95 * reach, wide, low), across, *front])

    def shoe(self, joint: int, ankle: Array, ahead: Array, sections: Sequence[tuple[float, float, float]]) -> None:
        distance, half_width, height = tubes.rounded(np.array(sections)).T[:, :, None, None]
        rise = np.maximum(0.3 + 0.7 * np.sin(tubes.ANGLES), 0)  # the sole is flat
        side = cross(Z, ahead)
        rings = reject(ankle, Z) + distance * ahead + half_width * np.cos(tubes.ANGLES) * side + height * rise * Z
        self.add(joint, rings, "wood")

    def spine_joint(self, height: float) -> int:
        """The joint that carries the trunk at this height."""
        spine = self.skeleton.spine()
        lowest = spine[0] if spine else self.roles.hips
        return max((joint for joint in spine if self.points[joint, 2] <= height), default=lowest)

    def trunk(self) -> None:
        roles = self.roles
        size = self.size
        shoulders = self.points[uppers(roles.arms)]
        if not roles.arms:
            shoulders = self.seat + size * np.array([[0.1, 0, 0.3], [-0.1, 0, 0.3]])
        top = shoulders.mean(axis=0) + 0.03 * size * Z
        # Some trackers hang the shoulders low.
        top[2] = np.clip(self.points[roles.chest, 2], top[2], top[2] + 0.04 * size)

        def up(share: float) -> Array:
            return np.asarray(self.seat + share * (top - self.seat))

        hip_width = max(float(length(self.points[roles.legs[0].upper] - self.seat)) + 0.03 * size, 0.08 * size)
        chest_width = max(float(length(shoulders[0] - shoulders[1])) / 2 - 0.012 * size, 0.075 * size)
        pelvis = self.skeleton.fork(roles.legs)
        self.lathe(pelvis, (up(-0.1), up(0.27)), _PELVIS, 1.03 * hip_width, deep=0.062 * size / hip_width)
        waist = tubes.revolved((up(0.15), up(0.52)), np.array(_BALL), 0.062 * size, deep=0.85)
        self.add(self.spine_joint(up(0.33)[2]), waist, "joint")
        chest = self.spine_joint(up(0.7)[2])
        self.lathe(chest, (up(0.4), top), _CHEST, 1.03 * chest_width, deep=0.068 * size / chest_width)
        if roles.head is not None:
            self.head(roles.head, up(0.93))

    def head(self, head: int, collar: Array) -> None:
        x, y, height = self.points[head]
        crown = max(self.skeleton.stature, height + 0.06 * self.size)
        usual = 0.132 * self.size * self.skeleton.build.head / self.skeleton.build.girth
        on_long_neck = min(crown - collar[2] - 0.07 * self.size, 0.175 * self.size)
        tall = max(usual, 1.1 * (crown - height), on_long_neck)
        chin = np.array([x, y, crown - tall]) + 0.1 * tall * FORWARD
        neck = self.skeleton.between(self.roles.chest, head)[:-1] or [self.roles.chest]
        stops = [collar, *self.points[neck[1:]], chin + 0.3 * tall * Z - 0.1 * tall * FORWARD]
        for joint, (bottom, top) in zip(neck, pairwise(stops), strict=True):
            if top[2] > bottom[2]:
                self.add(joint, tubes.revolved((bottom, top), np.array(_ROD), 0.024 * self.size), "joint")
                self.ball(joint, 0.024 * self.size, bottom)
        skull = chin + 0.1 * tall * FORWARD, chin + tall * Z - 0.04 * tall * FORWARD
        self.lathe(head, skull, _HEAD, 0.36 * tall, deep=1.17)
        # A ridge of a nose, to show where the head looks.
        nose = chin + tall * (0.33 * Z + 0.4 * FORWARD), chin + tall * (0.62 * Z + 0.36 * FORWARD)
        self.lathe(head, nose, _LOWER_LIMB, 0.05 * tall, deep=1.2)


def manikin(motion: Motion) -> list[Piece]:
    """A wooden artist's figure."""
    figure = _Figure(motion)
    figure.trunk()
    for leg in figure.roles.legs:
        figure.limb(leg, balls=(0.036, 0.028, 0.02), girths=(0.043, 0.032))
        if leg.end not in motion.skeleton.virtual:
            figure.foot(leg)
    for arm in figure.roles.arms:
        figure.limb(arm, balls=(0.03, 0.02, 0.014), girths=(0.026, 0.022))
        if arm.end not in motion.skeleton.virtual:
            figure.hand(arm)
    return figure.pieces


def _at_every_joint(skeleton: Skeleton) -> list[Piece]:
    radius = _MARKER * skeleton.stature
    vertices, faces = tubes.mesh(tubes.revolved((-radius * Z, radius * Z), np.array(_BALL), radius))
    return [Piece(joint, vertices, faces, "light") for joint in skeleton.bones()[1:]]


def point_lights(motion: Motion) -> list[Piece]:
    """Equal dots at the head, hips, knees, ankles, shoulders, elbows and wrists: 13 on a whole body.

    Bare markers, and creatures, get one on each joint but the root.
    """
    if motion.skeleton.roles is None:
        return _at_every_joint(motion.skeleton)
    figure = _Figure(motion)
    roles = figure.roles
    stature = motion.skeleton.stature
    radius = 0.014 * stature
    for joint in joints_of(roles.legs + roles.arms):
        figure.ball(joint, radius, finish="light")
    if roles.head is not None:
        x, y, height = figure.points[roles.head]
        figure.ball(roles.head, radius, np.array([x, y, max(height, 0.935 * stature)]), finish="light")
    return figure.pieces


LOOKS = {"manikin": manikin, "points": point_lights}
