"""The segments of a humanoid, in kilograms and metres, and where a clip has them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...anatomy.measurements import GRAVITY
from ...anatomy.standard_pose import t_pose
from ...clip.kinematics import place
from ...clip.motion import Motion
from ...clip.skeleton import SIDES
from ...maths import quat
from ...maths.filters import cubic_at, low_pass
from ...maths.vectors import Array, Y, length, unit
from .. import dynamics

_ADULT = 75.0, 1.75  # kilograms and metres. Mass goes with the cube of the stature, and torque with its fourth power
# Each part of the trunk: its share of the trunk's mass (de Leva 1996), and its height from the seat to the collar.
_TRUNK = {"pelvis": (0.27, 0.13), "waist": (0.36, 0.44), "chest": (0.37, 0.8)}
_ROUND = 0.05  # statures: the radius of gyration of the head and of a part of the trunk
_AXIAL = 0.2  # a limb's inertia about its own line, over that across it
# Newton-metres that a fit adult can give at each segment's joint: round figures, and no measurement.
_STRENGTHS = {
    "pelvis": np.inf,
    "waist": 250,
    "chest": 180,
    "head": 35,
    "upper_arm": 70,
    "forearm": 60,
    "hand": 15,
    "thigh": 220,
    "shin": 220,
    "foot": 180,
}
_LIMBS = {"arms": ("upper_arm", "forearm", "hand"), "legs": ("thigh", "shin", "foot")}
_PACK_BEHIND = 0.12  # statures, from the middle of the chest
LOADS = {
    "right_hand": "In the right hand",
    "left_hand": "In the left hand",
    "both_hands": "Half in each",
    "back": "On the back",
}


@dataclass(frozen=True, eq=False)
class RigidBodies:
    """Parents come first. Each segment goes rigidly with one joint, in whose axes its centre and inertia are."""

    names: tuple[str, ...]
    joints: tuple[int, ...]
    parents: tuple[int, ...]  # among the segments
    masses: Array  # (segments,)
    centres: Array  # (segments, 3)
    inertias: Array  # (segments, 3, 3), about the centre
    strengths: Array  # (segments,)

    def kind(self, segment: int) -> str:
        return self.names[segment].removeprefix("left_").removeprefix("right_")

    @cached_property
    def carried(self) -> Array:
        """1 where the first segment is the second, or bears it, (segments, segments)."""
        found = np.eye(len(self.names))
        for segment, parent in reversed(list(enumerate(self.parents))):
            if parent >= 0:
                found[parent] += found[segment]
        return found

    def with_mass(self, segment: int, mass: float, at: Array, inertia: Array | float = 0.0) -> "RigidBodies":
        """With more of it at a point, (3,), in that segment's axes."""
        masses, centres, inertias = (np.array(part) for part in (self.masses, self.centres, self.inertias))
        apart, total = at - centres[segment], masses[segment] + mass
        inertias[segment] += inertia + masses[segment] * mass / total * (
            apart @ apart * np.eye(3) - np.outer(apart, apart)
        )
        centres[segment] += mass / total * apart
        masses[segment] = total
        return replace(self, masses=masses, centres=centres, inertias=inertias)


def _joints(motion: Motion) -> dict[str, int]:
    """A body with a short spine or no head has fewer segments."""
    skeleton = motion.skeleton
    roles = skeleton.humanoid("Simulating")
    spine = skeleton.spine()
    found = {"pelvis": roles.hips}
    found |= {"waist": spine[0]} if spine else {}
    found |= {"chest": spine[len(spine) // 2]} if len(spine) > 1 else {}
    found |= {"head": neck[0]} if (neck := skeleton.between(roles.chest, roles.top)) else {}
    for limbs, kinds in _LIMBS.items():
        for side, limb in zip(SIDES, getattr(roles, limbs), strict=False):
            found |= {f"{side}_{kind}": joint for kind, joint in zip(kinds, limb.joints, strict=True)}
    return found


def _parent(name: str, names: list[str]) -> int:
    side, _, kind = name.partition("_")
    for kinds in _LIMBS.values():
        if kind in kinds[1:]:
            return names.index(f"{side}_{kinds[kinds.index(kind) - 1]}")
    trunk = [place for place, own in enumerate(names[: names.index(name)]) if own in _TRUNK]
    return 0 if kind == "thigh" else max(trunk, default=-1)


def _pieces(motion: Motion) -> list[tuple[str, float, Array, Array]]:
    """Each one's name, per cent of the mass, centre, (3,), and inertia for a kilogram, (3, 3), in the T-pose."""
    skeleton = motion.skeleton
    shares = dynamics.mass_shares(skeleton.stature)
    (_, crown, chin), (_, collar, seat), *limbs = dynamics.segments(skeleton, dict(enumerate(t_pose(motion).positions)))
    ball = (_ROUND * skeleton.stature) ** 2 * np.eye(3)
    found = [("head", shares[dynamics.HEAD], (crown + chin) / 2, ball)]
    found += [
        (name, share * shares[dynamics.TRUNK], seat + up * (collar - seat), ball)
        for name, (share, up) in _TRUNK.items()
    ]
    names = [name for name in _joints(motion) if name.startswith(SIDES)]
    for name, (kind, upper, lower) in zip(names, limbs, strict=True):
        line = unit(lower - upper)
        gyration = max(dynamics.GYRATION[kind] * float(length(lower - upper)), 0.01 * skeleton.stature)
        inertia = gyration**2 * (np.eye(3) - (1 - _AXIAL) * np.outer(line, line))
        found.append((name, shares[kind], upper + dynamics.CENTRES[kind] * (lower - upper), inertia))
    return found


def usual_mass(motion: Motion) -> float:
    return _ADULT[0] * (motion.skeleton.stature / _ADULT[1]) ** 3


def of_clip(motion: Motion, mass: float | None = None) -> RigidBodies:
    joints, pose, pieces = _joints(motion), t_pose(motion), _pieces(motion)
    names, count = list(joints), len(joints)
    mass = mass or usual_mass(motion)
    body = RigidBodies(
        tuple(names),
        tuple(joints.values()),
        tuple(_parent(name, names) for name in names),
        np.zeros(count),
        np.zeros((count, 3)),
        np.zeros((count, 3, 3)),
        np.zeros(count),
    )
    in_a_share = mass / sum(share for _, share, _, _ in pieces)
    for name, share, centre, inertia in pieces:
        segment = names.index(name if name in names else next(own for own in reversed(_TRUNK) if own in names))
        axes = quat.to_matrix(pose.rotations[body.joints[segment]])
        at = (centre - pose.positions[body.joints[segment]]) @ axes
        body = body.with_mass(segment, share * in_a_share, at, share * in_a_share * axes.T @ inertia @ axes)
    size = mass / _ADULT[0] * motion.skeleton.stature / _ADULT[1]
    return replace(body, strengths=size * np.array([_STRENGTHS[body.kind(segment)] for segment in range(count)]))


def loaded(body: RigidBodies, motion: Motion, kilograms: float, where: str) -> RigidBodies:
    """What a hand holds hangs from its wrist."""
    if not kilograms:
        return body
    pose = t_pose(motion)
    if where == "back":
        chest = max(place for place, name in enumerate(body.names) if name in _TRUNK)
        behind = quat.unrotate(pose.rotations[body.joints[chest]], _PACK_BEHIND * motion.skeleton.stature * Y)
        return body.with_mass(chest, kilograms, body.centres[chest] + behind)
    sides = [side for side in SIDES if where in (f"{side}_hand", "both_hands")]
    for side in sides:
        forearm, hand = (body.names.index(f"{side}_{kind}") for kind in ("forearm", "hand"))
        elbow, wrist = pose.positions[[body.joints[forearm], body.joints[hand]]]
        body = body.with_mass(
            forearm, kilograms / len(sides), quat.unrotate(pose.rotations[body.joints[forearm]], wrist - elbow)
        )
    return body


@dataclass(frozen=True, eq=False)
class Placed:
    """A body's segments in the world, (frames, segments, ...)."""

    body: RigidBodies
    origins: Array
    rotations: Array
    rate: float

    @staticmethod
    def of(body: RigidBodies, motion: Motion) -> "Placed":
        world = place(motion, body.joints)
        origins = np.stack([world[joint].position for joint in body.joints], axis=1)
        rotations = np.stack([world[joint].rotation for joint in body.joints], axis=1)
        return Placed(body, origins, quat.continuous(rotations), motion.rate)

    def without_noise(self, cutoff: float) -> "Placed":
        origins, rotations = (low_pass(part, cutoff, self.rate) for part in (self.origins, self.rotations))
        return replace(self, origins=origins, rotations=quat.normalized(rotations))

    def at(self, frames: Array, rate: float) -> "Placed":
        return Placed(
            self.body, cubic_at(self.origins, frames), quat.normalized(cubic_at(self.rotations, frames)), rate
        )

    @cached_property
    def axes(self) -> Array:
        return quat.to_matrix(self.rotations)

    @cached_property
    def centres(self) -> Array:
        return np.asarray(self.origins + quat.rotate(self.rotations, self.body.centres))

    @cached_property
    def inertias(self) -> Array:
        return np.asarray(self.axes @ self.body.inertias @ self.axes.swapaxes(-1, -2))

    @property
    def centre(self) -> Array:
        """Of the whole mass, (frames, 3)."""
        return np.asarray(self.body.masses @ self.centres / self.body.masses.sum())

    @property
    def weight(self) -> float:
        return float(self.body.masses.sum() * GRAVITY)
