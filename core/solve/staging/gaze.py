"""Turning eyes, head, neck and chest to a target. The aim is a term of the spacetime solver."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...anatomy import measurements, solids
from ...anatomy.standard_pose import FORWARD, carried_axis, t_pose
from ...clip.anchors import joint_named
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.posing import turned
from ...clip.skeleton import Skeleton
from ...contact.touches import WORLD
from ...maths import quat
from ...maths.filters import cubic_at, envelope, smooth
from ...maths.moves import capped
from ...maths.vectors import Array, X, Z, cross, dot, length, ramp, unit
from ...world.goals import GazeGoal
from ..spacetime import Dof, Grid, Residuals, solve_spacetime

# From the way that the chest faces in the clip. A neck turns 70 to 80° and tips 50 to 60° (Youdas and others 1992).
_MOST_TURN = np.radians(72)
_MOST_CHEST_TURN = np.radians(23)
_MOST_TIP = np.radians(55)
_BEHIND = np.radians([125, 155])  # over which it gives up a target
_EYES_TURN = np.radians(35)
_EYES_SHARE = 0.2  # of a turn, on a rig that has eye bones
_MOST_LEFT_TO_EYES = np.radians(15)

# What turning costs, chosen by eye: the head takes half, the neck a third and the chest the rest.
_HEAD, _NECK, _CHEST = 1.0, 1.5, 2.8
_AIM_WEIGHT = 300.0
_TOLERANCE = np.radians(0.5)
_EASE = 0.6  # beats
_FOLLOWING = 0.3
_EYE = re.compile(r"(?<![a-z])(l|r|left|right|face)?[_. -]?eye(ball)?[_. -]?(l|r|left|right)?(?![a-z])", re.IGNORECASE)
_NO_EYE = re.compile("lid|brow|lash|end|target|ctrl|master|ik", re.IGNORECASE)


def eyes_of(skeleton: Skeleton) -> list[int]:
    """The two eye bones, or none."""
    head = skeleton.roles.head if skeleton.roles else None
    below = [] if head is None else skeleton.subtree(head)[1:]
    named = [j for j in below if _EYE.search(name := skeleton.names[j]) and not _NO_EYE.search(name.split(":")[-1])]
    found = [joint for joint in named if not set(skeleton.lineage(joint)[:-1]) & set(named)]
    return found if len(found) == 2 else []


def face_of(motion: Motion) -> Array:
    """The middle of the head, (frames, 3), or of whatever stands for one."""
    roles = motion.skeleton.roles
    if roles is None or roles.head is None:
        names = [name.lower() for name in motion.skeleton.names]
        heads = [joint for joint, name in enumerate(names) if "head" in name] or motion.skeleton.bones() or [0]
        return placement(motion, roles.chest if roles else heads[0]).position
    return np.asarray(solids.collision_shapes(motion).only(["head"]).on(motion).centres[:, 0])


def _target_path(goal: GazeGoal, motion: Motion, start: float) -> Array:
    if goal.target is None:
        return placement(motion, joint_named(motion.skeleton, goal.bone)).position
    clip, begins = goal.target.clip_for(motion)
    is_bone = goal.bone and len(clip.skeleton) > 1
    path = placement(clip, joint_named(clip.skeleton, goal.bone)).position if is_bone else face_of(clip)
    return cubic_at(path[:, None], (start + motion.times - begins) * clip.rate)[:, 0]


@dataclass(frozen=True, eq=False)
class Aim:
    """A joint's forward axis points at a place, and its left axis rises as much as it did."""

    joint: int
    axes: Array  # (forward and left, 3), in its frame
    eye: Array  # (3,), in its frame
    places: Array  # (samples, 3)
    roll: Array  # (samples,): the height of the unit left axis
    active: Array  # (samples,)
    leg: float

    def __call__(self, clip: Motion, samples: Array) -> Iterator[Residuals]:
        rows = np.flatnonzero(self.active[samples])
        own = placement(clip, self.joint)
        position, rotation = own.position[rows], own.rotation[rows]
        forward, left = (quat.rotate(rotation, axis) for axis in self.axes)
        up = cross(forward, left)
        wanted = self.places[samples[rows]] - position - quat.rotate(rotation, self.eye)
        swing = cross(quat.to_vector(quat.between(forward, wanted)), forward)
        rolled = (self.roll[samples[rows]] - left[:, 2]) * up[:, 2]
        faults = length(swing) / _TOLERANCE
        for axis, towards, radians in (
            (forward, left, dot(swing, left)),
            (forward, up, dot(swing, up)),
            (left, up, rolled),
        ):
            tip = position + self.leg * axis
            yield Residuals.of(rows, self.joint, WORLD, tip, towards, self.leg * radians, _AIM_WEIGHT, faults)


def _angles(directions: Array) -> Array:
    """To the left and up from straight ahead, (frames, 2), of directions in the T-pose's axes."""
    return np.column_stack([np.arctan2(directions[:, 0], -directions[:, 1]), np.arcsin(unit(directions)[:, 2])])


def _within(angles: Array, most: Array) -> Array:
    """They level off smoothly, from three quarters of the most."""
    over = np.maximum(np.abs(angles) - 0.75 * most, 0)
    return np.asarray(angles - np.sign(angles) * (over - most / 4 * np.tanh(4 * over / most)))


def look(motion: Motion, goal: GazeGoal, weights: Array, start: float) -> Motion:
    """The performance begins so many seconds into the clip. `weights` is (frames,)."""
    skeleton, roles = motion.skeleton, motion.skeleton.humanoid("Look At")
    head, beat, leg = roles.top, measurements.beat(motion), measurements.leg_length(motion)
    target, face = _target_path(goal, motion, start), face_of(motion)
    line = smooth(unit(target - face), _FOLLOWING * beat, motion.rate)
    body = quat.difference(placement(motion, roles.chest).rotation, t_pose(motion).rotations[roles.chest])
    own, seen = (_angles(quat.unrotate(body, way)) for way in (carried_axis(motion, head, FORWARD), line))

    # Straight up or down, no way round is behind.
    in_view = 1 - ramp(np.abs(seen[:, 0]) * np.cos(seen[:, 1]) ** 0.25, *_BEHIND)
    weights = np.clip(1 - envelope(1 - weights * in_view, _EASE * beat, motion.rate), 0, 1).round(6)
    if not weights.any():
        return motion
    eyes = eyes_of(skeleton)
    for_eyes = capped(_EYES_SHARE * (seen - own), _MOST_LEFT_TO_EYES) if eyes else 0
    most = np.array([_MOST_TURN + _MOST_CHEST_TURN * min(goal.chest, 1), _MOST_TIP])
    turn, tip = (own + weights[:, None] * (_within(seen - for_eyes, most) - own)).T
    wanted = quat.rotate(body, np.column_stack([np.sin(turn) * np.cos(tip), -np.cos(turn) * np.cos(tip), np.sin(tip)]))
    places = face + wanted * np.maximum(length(target - face), leg / 2)[:, None]

    frames, placed = solids.sampled_frames(motion), placement(motion, head)
    axes = quat.unrotate(t_pose(motion).rotations[head], np.array([FORWARD, X]))
    eye = quat.unrotate(placed.rotation[0], face[0] - placed.position[0])
    aim = Aim(head, axes, eye, places[frames], carried_axis(motion, head, X)[frames] @ Z, weights[frames] > 0, leg)
    neck = skeleton.between(roles.chest, head)[:-1]
    dofs = [Dof(head, np.full(3, _HEAD)), *(Dof(joint, np.full(3, _NECK * len(neck))) for joint in neck)]
    if goal.chest and roles.chest != head and roles.chest in skeleton.spine():
        dofs.append(Dof(roles.chest, np.full(3, _CHEST / goal.chest)))
    grid = Grid(frames, beat * motion.rate / solids.thinning(motion), leg, 1.0 * (weights[frames] > 0))
    result = solve_spacetime(motion, dofs, [aim], grid)
    for joint in eyes:
        swing = quat.to_vector(
            quat.between(carried_axis(result, joint, FORWARD), target - placement(result, joint).position)
        )
        limited = swing * (_within(length(swing), np.array(_EYES_TURN)) / np.maximum(length(swing), 1e-9))[:, None]
        result = turned(result, joint, weights[:, None] * limited)
    return result
