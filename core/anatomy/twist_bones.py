"""Twist bones, which spread the roll of a wrist or a shoulder along the arm so that the skin does not pinch."""

from dataclasses import dataclass

import numpy as np

from ..clip.kinematics import placement, positions
from ..clip.motion import Motion, cached
from ..clip.posing import turned, with_world
from ..maths import quat
from ..maths.vectors import Array, dot, length, reject, unit
from . import bone_names
from .constrained import is_control_rig

_ON_THE_BONE = 0.15  # share of its length, from its axis
_MOST_ROLL = np.radians(160)
_NOTABLE_ROLL = np.radians(15)  # from which twist bones that a clip leaves still are given keys
_STILL = 1e-4  # radians


@dataclass(frozen=True)
class Twist:
    joint: int
    start: int  # of the arm's segment
    end: int
    rolling: int  # the joint whose roll it spreads: the wrist for a forearm, and the shoulder for an upper arm
    share: float  # of that roll, against the segment. An upper arm's turn back, the more the nearer the shoulder


@cached
def find(motion: Motion) -> list[Twist]:
    """Parents first."""
    skeleton, found = motion.skeleton, list[Twist]()
    named = [joint for joint in skeleton.bones() if bone_names.is_twist(skeleton.names[joint])]
    if not (named and skeleton.roles) or is_control_rig(skeleton):
        return found
    rest = positions(motion.at_rest())[0]
    for arm in (arm for arm in skeleton.roles.arms if arm.end not in skeleton.virtual):
        for start, end, rolling in ((arm.upper, arm.lower, arm.upper), (arm.lower, arm.end, arm.end)):
            line, own = rest[end] - rest[start], set(skeleton.subtree(start)[1:]) - set(skeleton.subtree(end))
            joints = [j for j in named if j in own and not bone_names.is_end_marker(skeleton.names[j])]
            for joint in joints:
                from_start = rest[joint] - rest[start]
                along = float(np.clip(from_start @ line / (line @ line), 0, 1))
                if length(reject(from_start, unit(line))) < _ON_THE_BONE * length(line):
                    found.append(Twist(joint, start, end, rolling, along if rolling == end else along - 1))
    return found


def _roll(motion: Motion, joint: int, against: int, twist: Twist) -> Array:
    """Radians, (frames,), by which one joint has turned about the segment since the rest pose, as another sees it."""
    now, at_rest = (
        quat.relative(placement(clip, against).rotation, placement(clip, joint).rotation)
        for clip in (motion, motion.at_rest())
    )
    start, end = positions(motion.at_rest(), [twist.start, twist.end])[0]
    axis = quat.unrotate(placement(motion.at_rest(), against).rotation[0], unit(end - start))
    change = quat.continuous(quat.difference(now, at_rest))
    angles = np.unwrap(2 * np.arctan2(dot(change[:, 1:], axis), change[:, 0]))
    return np.asarray(angles - 2 * np.pi * np.round(np.median(angles) / (2 * np.pi)))


def _rolls(motion: Motion, twist: Twist) -> tuple[Array, Array]:
    """The roll that is to be spread, and the twist bone's own against its segment. Both are (frames,)."""
    against = twist.start if twist.rolling == twist.end else motion.skeleton.parents[twist.start]
    spread = np.clip(_roll(motion, twist.rolling, against, twist), -_MOST_ROLL, _MOST_ROLL)
    return spread, _roll(motion, twist.joint, twist.start, twist)


def _rolled(motion: Motion, twist: Twist, angles: Array) -> Motion:
    """One that carries the elbow or the wrist leaves that as it is."""
    if np.abs(angles).max() < _STILL:
        return motion
    axis = unit(placement(motion, twist.end).position - placement(motion, twist.joint).position)
    below = motion.skeleton.between(twist.joint, twist.end) if twist.joint in motion.skeleton.lineage(twist.end) else []
    if not below:
        axis = unit(placement(motion, twist.end).position - placement(motion, twist.start).position)
    result = turned(motion, twist.joint, angles[:, None] * axis)
    return with_world(result, below[0], placement(motion, below[0]).rotation) if below else result


def with_shares(motion: Motion) -> Motion:
    """Each has its share of the whole roll. For a clip that came from another rig."""
    for twist in find(motion):
        spread, own = _rolls(motion, twist)
        motion = _rolled(motion, twist, twist.share * spread - own)
    return motion


def following(source: Motion, result: Motion, frames: Array) -> Motion:
    """Each takes its share of the roll that the result has over the source at these frames, (the result's frames,)."""
    for twist in find(source):
        old_spread, old_own = _rolls(source, twist)
        (spread, own), at = _rolls(result, twist), (frames, np.arange(len(source)))
        added = spread - np.interp(*at, old_spread)
        if np.abs(added).max() > (_STILL if np.ptp(old_own) > _STILL else _NOTABLE_ROLL):
            result = _rolled(result, twist, np.interp(*at, old_own) + twist.share * added - own)
    return result
