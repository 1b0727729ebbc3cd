"""A body with mass, driven towards a clip by servos in its joints.

It cannot fall, because its pelvis turns as the clip's does and is tied to the clip's path by a spring. The equations
are linearised about the clip for all samples at once, and again about their own answer where that is far from it.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...anatomy import measurements
from ...anatomy.measurements import GRAVITY
from ...anatomy.standard_pose import t_pose
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.posing import shifted
from ...maths import quat
from ...maths.filters import cubic_at, derivative, smooth
from ...maths.moves import capped
from ...maths.vectors import Array, Z, cross, length, unit
from ..bends import hinges
from ..carriage import on_feet
from ..dynamics import acceleration
from . import torques
from .body import Placed, RigidBodies, of_clip
from .servos import BLOCK, Servos

_SAMPLES_A_BEAT, _ROUNDS = 12, 3
_DRAFT_SAMPLES_A_BEAT, _DRAFT_ROUNDS = 4, 2  # a second round gains more than finer steps do
_QUICK_ANYWAY = 8  # beats: a shorter clip is quick enough in full
_QUICKNESS = 6.0  # radians in a beat at which a joint of stiffness 1 would ring: 3.2 Hz for an adult
_DAMPING = 0.7  # of the critical
_FORESEEN = 0.6  # share of the clip's own speed that the damping does not hold back
_PASSIVE = 0.04  # of the stiffness at 1: what ligaments give
_FRICTION = 0.1  # of the damping at 1
_STEADYING = 2.5  # radians in a beat: the friction with which an arm keeps a load from swinging, over its inertia
_GIVING_WAY = 0.5  # radians, for a joint that bears as much as it can. It goes with the square of the effort
_MOST_EFFORT = 0.9
_RESERVE = 1.5
_FARTHEST = np.radians(100)  # from the clip
_STRAIGHT = np.radians(8)  # a change for which another round is not worth it
_PARTS = {
    "waist": "trunk",
    "chest": "trunk",
    "head": "head",
    "upper_arm": "arms",
    "forearm": "arms",
    "hand": "arms",
    "thigh": "legs",
    "shin": "legs",
}
_FIRMER = {"forearm": 1.5, "hand": 5.0, "thigh": 2.0, "shin": 2.0}  # a short segment would else topple when raised

# Of the pelvis's spring.
_SPRING = 1.5  # times the stiffness of a joint
_GROUND_FORCE = 5.0  # body weights that fit legs can push with
_LEAST_GROUND_FORCE = 1.3  # times all that they carry
_GRIP = 0.9  # body weights, level
_CROUCH = 0.3  # leg lengths, by the same law as a joint gives way
_FARTHEST_SHIFT = 0.15  # leg lengths


@dataclass(frozen=True)
class Drive:
    """1 is a fit adult's, at any size."""

    trunk: float = 1.0  # this and the next three are stiffnesses
    head: float = 1.0
    arms: float = 1.0
    legs: float = 1.0
    damping: float = 1.0
    strength: float = 1.0


class Joints:
    """The freedoms of a body: three in each segment's own axes, or one at a knee or elbow. Feet have none."""

    def __init__(self, motion: Motion, body: RigidBodies) -> None:
        self.body = body
        bends = {}
        for limb, hinge in hinges(motion).items():
            upper, lower = (placement(motion, joint).rotation for joint in limb.joints[:2])
            bends[limb.lower] = quat.rotate(quat.mean(quat.relative(lower, upper)), hinge)[None]
        self.driven = [segment for segment in range(len(body.names)) if body.kind(segment) in _PARTS]
        axes = [bends.get(body.joints[segment], np.eye(3)) for segment in self.driven]
        self.axes = np.concatenate(axes)  # (freedoms, 3)
        self.owners = np.repeat(self.driven, [len(own) for own in axes])  # (freedoms,): each one's segment
        self.stand_up = np.array([_PARTS[body.kind(segment)] in ("trunk", "head") for segment in self.owners])
        self.firsts = np.searchsorted(self.owners, self.driven)

    def along(self, placed: Placed, vectors: Array) -> Array:
        """From the world's, (frames, segments, 3), to (frames, freedoms)."""
        return np.asarray((quat.unrotate(placed.rotations, vectors)[:, self.owners] * self.axes).sum(axis=2))

    def vectors(self, values: Array) -> Array:
        """From (frames, freedoms) to each segment's own axes, (frames, segments, 3)."""
        found = np.zeros((len(values), len(self.body.names), 3))
        found[:, self.driven] = np.add.reduceat(values[..., None] * self.axes, self.firsts, axis=1)
        return found

    def within_reach(self, values: Array) -> Array:
        sizes = length(self.vectors(values))[:, self.owners]
        return np.asarray(values / (1 + (sizes / _FARTHEST) ** 4) ** 0.25)

    def masses(self, placed: Placed, samples: slice) -> Array:
        """(samples, freedoms, freedoms)"""
        axes = quat.rotate(placed.rotations[samples][:, self.owners], self.axes)
        moves = self.body.carried[self.owners][..., None]
        arms = placed.centres[samples, None] - placed.origins[samples][:, self.owners, None]
        shifts = (cross(axes[:, :, None], arms) * moves * np.sqrt(self.body.masses)[:, None]).reshape(
            *axes.shape[:2], -1
        )
        roots = placed.axes[samples] @ np.linalg.cholesky(self.body.inertias)
        spins = ((axes[:, None] @ roots).swapaxes(1, 2) * moves).reshape(shifts.shape)
        return np.asarray(shifts @ shifts.swapaxes(1, 2) + spins @ spins.swapaxes(1, 2))

    def bent(self, placed: Placed, values: Array) -> Placed:
        """The segments that far off the clip."""
        own = quat.from_vector(quat.rotate(placed.rotations, self.vectors(values)))
        changes, origins = np.array(own), np.array(placed.origins)
        for segment, parent in list(enumerate(self.body.parents))[1:]:
            changes[:, segment] = quat.multiply(changes[:, parent], own[:, segment])
            offset = placed.origins[:, segment] - placed.origins[:, parent]
            origins[:, segment] = origins[:, parent] + quat.rotate(changes[:, parent], offset)
        return replace(placed, origins=origins, rotations=quat.multiply(changes, placed.rotations))

    def speeds(self, placed: Placed) -> Array:
        """Of the clip's own turning, (frames, freedoms)."""
        local = quat.continuous(quat.relative(placed.rotations[:, list(self.body.parents)], placed.rotations))
        spins = 2 * quat.relative(local, derivative(local, placed.rate))[..., 1:]
        return np.asarray((spins[:, self.owners] * self.axes).sum(axis=2))


def _inertias(motion: Motion, body: RigidBodies) -> Array:
    """Of all that each joint bears in the standard pose, across its length, (segments,)."""
    pose = t_pose(motion)
    placed = Placed(body, pose.positions[None, body.joints], pose.rotations[None, body.joints], 1.0)
    distances = length(placed.centres[0] - placed.origins[0, :, None])
    own = np.trace(body.inertias, axis1=1, axis2=2) / 3
    return np.asarray((body.carried * (body.masses * distances**2 + own)).sum(axis=1))


def servos_of(motion: Motion, joints: Joints, unloaded: RigidBodies, drive: Drive) -> Servos:
    """A load makes no joint stiffer, but each is damped for all that it bears."""
    body, quickness = joints.body, _QUICKNESS / measurements.beat(motion)
    parts = [_PARTS[body.kind(segment)] for segment in joints.owners]
    firmer = [_FIRMER.get(body.kind(segment), 1) for segment in joints.owners]
    fit = _inertias(motion, unloaded)[joints.owners] * quickness**2 * firmer
    stiffness = fit * [getattr(drive, part) for part in parts]
    critical = 2 * np.sqrt(_inertias(motion, body)[joints.owners])
    return Servos(
        stiffness,
        drive.damping * _DAMPING * critical * np.sqrt(stiffness),
        _PASSIVE * fit,
        _FRICTION * _DAMPING * critical * np.sqrt(fit),
        joints.firsts,
        drive.strength * body.strengths[joints.driven],
    )


def _stooping(joints: Joints, target: Placed, own: RigidBodies, strength: float) -> Array:
    """Radians by which trunk and head give way, (samples, freedoms). A fit body's do not under its own weight."""
    needed = torques.holding(target)
    effort = np.minimum(length(needed) / own.strengths / strength, _MOST_EFFORT)
    usual = length(torques.holding(replace(target, body=own))) / own.strengths
    angles = _GIVING_WAY * np.maximum(effort**2 - usual**2, 0)
    return np.asarray(joints.along(target, -unit(needed) * angles[..., None]) * joints.stand_up)


def deviations(
    joints: Joints,
    servos: Servos,
    target: Placed,
    foreseen: Array | float = _FORESEEN,
    stoop: Array | float = 0.0,
    steadying: Array | float = 0.0,
    rounds: int = _ROUNDS,
) -> Array:
    """How far each freedom is off the target, (samples, freedoms). `steadying` is friction against any turning."""
    servos = replace(servos, friction=servos.friction + steadying)
    drag = steadying * joints.speeds(target)
    bearing = joints.along(target, torques.holding(target))
    held_back = (1 - foreseen) * servos.damping * joints.speeds(target)
    found, change = np.zeros(held_back.shape), np.inf
    for _ in range(rounds):
        now = joints.bent(target, found)
        blocks = [slice(start, start + BLOCK) for start in range(0, len(found), BLOCK)]
        masses = np.concatenate([joints.masses(now, block).astype(np.float32) for block in blocks])
        # A limb that hangs is a pendulum.
        depth = (
            joints.body.carried @ joints.body.masses * now.origins[..., 2]
            - now.centres[..., 2] * joints.body.masses @ joints.body.carried.T
        )
        weight = GRAVITY * np.maximum(depth, 0)[:, joints.owners]
        own_share = (masses @ acceleration(found, target.rate)[..., None])[..., 0] + weight * found
        demand = joints.along(now, torques.hanging(now)) - own_share + drag
        # Trunk and head bear their weight where it is and not where it should be, and so never buckle.
        feed = np.where(joints.stand_up, joints.along(now, torques.holding(now)), bearing)
        feed += servos.stiffness * stoop - held_back
        better = joints.within_reach(servos.follow(masses, weight, demand, feed, target.rate))
        last_change, change = change, float(np.abs(better - found).max())
        found = better if change < last_change else (found + better) / 2
        if change < _STRAIGHT:
            break
    return found


def _pelvis_shift(motion: Motion, target: Placed, own_mass: float, drive: Drive) -> Array:
    """(samples, 3), for a kilogram of all that the legs carry."""
    leg, burden = measurements.leg_length(motion), target.body.masses.sum() / own_mass
    fit = np.full(3, _SPRING * (_QUICKNESS / measurements.beat(motion)) ** 2 / burden)
    most = max(_GROUND_FORCE * drive.strength / burden, _LEAST_GROUND_FORCE)
    critical = 2 * _DAMPING * np.sqrt(fit)
    limits = GRAVITY * np.array([_GRIP * min(most / 2, 1), most])
    spring = Servos(
        fit * drive.legs,
        drive.damping * critical * np.sqrt(drive.legs),
        _PASSIVE * fit,
        _FRICTION * critical,
        np.array([0, 2]),
        limits,
    )
    pushes = acceleration(target.centre, target.rate)
    masses = np.broadcast_to(np.eye(3), (len(pushes), 3, 3))
    shift = spring.follow(masses, 0 * pushes, pushes + GRAVITY * Z, _FORESEEN * pushes + GRAVITY * Z, target.rate)
    crouch = _CROUCH * leg * max((burden / drive.strength) ** 2 - 1, 0) / _GROUND_FORCE**2
    shift[:, 2] = smooth(np.minimum(shift[:, 2], 0), 1, 1) - crouch  # straight legs cannot lift the hips
    return capped(shift, _FARTHEST_SHIFT * leg)


def tracked(motion: Motion, own: RigidBodies, carrying: RigidBodies, drive: Drive, draft: bool = False) -> Motion:
    """The clip as the body manages it. Its feet go with its legs, and are yet to be put back where they stand."""
    beat = measurements.beat(motion)
    is_rough = draft and motion.duration / beat > _QUICK_ANYWAY
    samples_a_beat, rounds = (_DRAFT_SAMPLES_A_BEAT, _DRAFT_ROUNDS) if is_rough else (_SAMPLES_A_BEAT, _ROUNDS)
    steps = max(int(np.ceil(motion.duration / beat * samples_a_beat)), 3)
    target = Placed.of(carrying, motion).without_noise(torques.CUTOFF / beat)
    target = target.at(np.linspace(0, len(motion) - 1, steps + 1), steps / motion.duration)
    standing = np.interp(np.linspace(0, motion.duration, steps + 1), motion.times, on_feet(motion))
    shift = _pelvis_shift(motion, target, float(own.masses.sum()), drive) * standing[:, None]
    target = replace(target, origins=target.origins + shift[:, None])

    joints = Joints(motion, carrying)
    # Only the speed of the body's own mass is foreseen, so a loaded arm swings less.
    unloaded, loaded = (_inertias(motion, body)[joints.owners] for body in (own, carrying))
    foreseen = _FORESEEN * np.sqrt(unloaded / loaded)
    steadying = _STEADYING / beat * (loaded - unloaded) * np.where(joints.stand_up, 0.25, 1)
    stoop = _stooping(joints, target, own, drive.strength)
    servos = servos_of(motion, joints, own, drive)
    # A back that is too weak stoops, and then bears its weight all the same.
    borne = _RESERVE * length(torques.holding(target)).max(axis=0)[joints.driven] * joints.stand_up[joints.firsts]
    servos = replace(servos, limits=np.maximum(servos.limits, borne))
    found = joints.vectors(deviations(joints, servos, target, foreseen, stoop, steadying, rounds))
    samples = np.linspace(0, steps, len(motion))
    rotations = np.array(motion.rotations)
    rotations[:, own.joints] = quat.multiply(rotations[:, own.joints], quat.from_vector(cubic_at(found, samples)))
    return shifted(replace(motion, rotations=rotations), cubic_at(shift[:, None], samples)[:, 0])


def by_a_fit_body(motion: Motion) -> Motion:
    """As `tracked`, with the usual mass and drive, and no load."""
    own = of_clip(motion)
    return tracked(motion, own, own, Drive())
