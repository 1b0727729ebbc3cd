"""A humanoid's shapes by name: those of its skin, or else the manikin's."""

from dataclasses import replace

import numpy as np

from ..clip.collision_shape import CollisionShape, Triple
from ..clip.motion import Motion, cached
from ..clip.skeleton import SIDES, Build, Limb, Skeleton, uppers
from ..maths import quat
from ..maths.vectors import Array, X, Y, Z, length, unit
from . import measurements, proportions
from .standard_pose import FORWARD, t_pose

TRUNK = ("pelvis", "waist", "chest")
LEG_SEGMENTS = ("thigh", "shin", "foot")
ARM_SEGMENTS = ("upper_arm", "forearm", "hand")

# The manikin's measures, in statures. Its limbs taper, so a radius is that of their thicker half.
_RADII = {"thigh": 0.04, "shin": 0.027, "foot": 0.02, "upper_arm": 0.024, "forearm": 0.019, "hand": 0.015}
_HALF_DEPTHS = {"pelvis": 0.062, "waist": 0.058, "chest": 0.066}
_BESIDE_HIP = 0.03  # of the pelvis, beyond the hip joint
_INSIDE_SHOULDER = 0.012  # of the chest
_LEAST_HALF_WIDTH = 0.078
_ABOVE_SHOULDERS = 0.03
_HAND_LENGTH = 0.1
_FOOT_SPAN = (-0.015, 0.095)  # ahead of the ankle
_HEAD_HEIGHT = 0.132
_HEAD_RADIUS = 0.39  # of its height
_LEAST_SKULL = 0.06  # above the head joint

_WAIST_WIDTH = 0.92  # of the mean of pelvis and chest
# Shares of the way from the seat to the top of the trunk, between which each box lies.
_HEIGHTS = {"pelvis": (0.05, 0.15), "waist": (0.25, 0.48), "chest": (0.56, 0.78)}


def _triple(values: Array) -> Triple:
    x, y, z = values.tolist()
    return x, y, z


def in_t_pose(
    motion: Motion, name: str, joint: int, centre: Array, turn: Array, half: Array, radius: float
) -> CollisionShape:
    """A shape that is given in the T-pose and in metres. `centre` and `half` are (3,), and `turn` is (4,)."""
    pose = t_pose(motion)
    leg = measurements.leg_length(motion)
    own_centre = quat.unrotate(pose.rotations[joint], centre - pose.positions[joint])
    w, x, y, z = quat.relative(pose.rotations[joint], turn).tolist()
    return CollisionShape(name, joint, _triple(own_centre / leg), (w, x, y, z), _triple(half / leg), radius / leg)


class _Manikin:
    """Collects shapes. Points are (3,), in the T-pose."""

    def __init__(self, motion: Motion) -> None:
        self.motion = motion
        self.skeleton = motion.skeleton
        self.roles = motion.skeleton.humanoid("A body's volume")
        self.points = t_pose(motion).positions
        # Girths follow the height, but not a cartoon's outsized head.
        self.size = min(self.skeleton.stature, measurements.TALLEST_HUMAN * measurements.leg_length(motion))
        self.shapes: list[CollisionShape] = []

    def add_upright(self, name: str, joint: int, centre: Array, half: Array, radius: float) -> None:
        self.shapes.append(in_t_pose(self.motion, name, joint, centre, quat.IDENTITY, half, radius))

    def add_capsule(self, name: str, joint: int, start: Array, end: Array, radius: float) -> None:
        turn = quat.from_axes(end - start, Y)
        half = float(length(end - start)) / 2 * X
        self.shapes.append(in_t_pose(self.motion, name, joint, (start + end) / 2, turn, half, radius))

    def add_trunk(self) -> None:
        roles = self.roles
        hip_joints = self.points[uppers(roles.legs)]
        seat = hip_joints.mean(axis=0)
        shoulders = self.points[uppers(roles.arms)] if roles.arms else self.points[[roles.chest] * 2]
        top = shoulders.mean(axis=0) + _ABOVE_SHOULDERS * self.size * Z
        least = _LEAST_HALF_WIDTH * self.size
        pelvis = max(float(length(hip_joints[0] - seat)) + _BESIDE_HIP * self.size, least)
        chest = max(float(length(shoulders[0] - shoulders[1])) / 2 - _INSIDE_SHOULDER * self.size, least)
        half_widths = {"pelvis": pelvis, "waist": _WAIST_WIDTH * (pelvis + chest) / 2, "chest": chest}
        fork = self.skeleton.fork(roles.legs)
        spine = self.skeleton.between(roles.hips, roles.chest)
        for name, (low, high) in _HEIGHTS.items():
            centre = seat + (low + high) / 2 * (top - seat)
            below = [joint for joint in spine if self.points[joint, 2] <= centre[2]]
            joint = fork if name == "pelvis" else max(below, default=fork)
            radius = _HALF_DEPTHS[name] * self.size
            half = np.array([max(half_widths[name] - radius, 0), 0, (high - low) / 2 * length(top - seat)])
            self.add_upright(name, joint, centre, half, radius)

    def add_head(self, head: int) -> None:
        x, y, height = self.points[head]
        crown = max(self.skeleton.stature, height + _LEAST_SKULL * self.size)
        build = self.skeleton.build
        tall = max(_HEAD_HEIGHT * self.size * build.head / build.girth, crown - height)
        radius = _HEAD_RADIUS * tall
        self.add_upright("head", head, np.array([x, y, crown - tall / 2]), (tall / 2 - radius) * Z, radius)

    def add_limb(self, side: str, limb: Limb, segments: tuple[str, ...]) -> None:
        root, middle, end = self.points[limb.joints]
        names = [f"{side}_{segment}" for segment in segments]
        radii = [_RADII[segment] * self.size for segment in segments]
        self.add_capsule(names[0], limb.upper, root, middle, radii[0])
        if limb.end in self.skeleton.virtual:  # nothing reaches beyond the tip
            last_ball = end - radii[1] * unit(end - middle)
            self.add_capsule(names[1], limb.lower, middle, last_ball, radii[1])
            self.add_upright(names[2], limb.end, last_ball, np.zeros(3), radii[1])
            return
        self.add_capsule(names[1], limb.lower, middle, end, radii[1])
        if segments == ARM_SEGMENTS:
            fingertips = end + (_HAND_LENGTH * self.size - radii[2]) * unit(end - middle)
            self.add_capsule(names[2], limb.end, end, fingertips, radii[2])
        else:
            heel, toe = _FOOT_SPAN
            centre = np.array([*end[:2], radii[2]]) + (heel + toe) / 2 * self.size * FORWARD
            self.add_upright(names[2], limb.end, centre, (toe - heel) / 2 * self.size * Y, radii[2])


def manikin_shapes(motion: Motion) -> dict[str, CollisionShape]:
    manikin = _Manikin(motion)
    roles = manikin.roles
    manikin.add_trunk()
    if roles.head is not None:
        manikin.add_head(roles.head)
    for limbs, segments in ((roles.legs, LEG_SEGMENTS), (roles.arms, ARM_SEGMENTS)):
        for side, limb in zip(SIDES, limbs, strict=False):
            manikin.add_limb(side, limb, segments)
    return {shape.name: shape for shape in manikin.shapes}


def _on_build(shape: CollisionShape, skeleton: Skeleton) -> CollisionShape:
    """An adult's shape on a child's skeleton. Limbs thicken by the girth, and all else grows evenly."""
    if skeleton.build == Build():
        return shape
    along = 1 / float(proportions.lengths(skeleton, Build())[shape.joint])
    is_limb = shape.name.endswith(("thigh", "shin", "arm"))
    across = skeleton.build.girth if is_limb else along
    half = np.multiply(shape.half, [along, across, across])
    centre = np.multiply(shape.centre, along)
    underside, outline = (tuple(along * value for value in own) for own in (shape.underside, shape.outline))
    shape = replace(shape, underside=underside, outline=outline)
    return replace(shape, centre=_triple(centre), half=_triple(half), radius=shape.radius * across)


_EVERY_SHAPE = (
    *TRUNK,
    "head",
    *(f"{side}_{segment}" for segments in (LEG_SEGMENTS, ARM_SEGMENTS) for side in SIDES for segment in segments),
)


@cached
def shapes(motion: Motion) -> dict[str, CollisionShape]:
    """The trunk's, "head", and each side's segments, such as "left_forearm". A part that the body lacks is left out."""
    skeleton = motion.skeleton
    from_skin = skeleton.fitted_shapes.shapes if skeleton.fitted_shapes else ()
    fitted = {shape.name: _on_build(shape, skeleton) for shape in from_skin}
    if fitted.keys() >= {*_EVERY_SHAPE}:
        return {name: fitted[name] for name in _EVERY_SHAPE}
    return manikin_shapes(motion) | fitted
