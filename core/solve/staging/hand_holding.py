"""Holding a partner's hand.

Each of the two is solved by itself. They meet all the same, because the meeting point comes only from what neither
holding nor looking changes: the hips, the legs and the back below the chest. The constants were chosen by eye.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis.bends import hinges
from ...anatomy import measurements
from ...anatomy.hand import fingers
from ...anatomy.hand.digits import hands
from ...anatomy.solids import collision_shapes
from ...anatomy.standard_pose import carried_axis, t_pose
from ...clip.kinematics import paths, placement, positions
from ...clip.motion import Motion
from ...clip.posing import turned, with_world
from ...clip.skeleton import SIDES, Limb, ends, uppers
from ...errors import MotionError
from ...maths import quat
from ...maths.filters import cubic_at, envelope, runs, smooth
from ...maths.vectors import HORIZONTAL, Array, X, Z, cross, dot, length, reject, unit
from ...world.goals import HandGoal
from .. import two_bone
from ..planning.seats import between_hips
from .troubles import Trouble

# In arm lengths, from the shoulder to the wrist.
_EASY_REACH = 1.05  # to the middle of the palm
_FULL_REACH = 1.1
_NEAREST = (0.62, 0.92)  # that a palm likes to be to its own shoulder, when it is so far below that:
_HANGING = (0.15, 0.45)
_FURTHEST_AHEAD = 0.5  # of either shoulder
_HALF_A_PALM = 0.027  # its thickness

_SWING = 0.1  # of the hands, for the distance between the feet
_SIDE_BY_SIDE = np.radians(55)
_STANDING = 0.7  # leg lengths of the hips over the lower ankle
_SAME_HEIGHT = 0.04  # share
_ELBOW_BACK = 0.5  # against down
_MOST_ELBOW_OUT = 0.8
_CLEAR_OF_THE_RIBS = 0.1  # upper arms, from the shoulder outward
_FOREARM_ROLL = 0.6  # share of the hand's
_FINGER_CURL = np.radians([25, 35, 20])

# In beats.
_BLUR = 0.4
_TAKING_HOLD = 1.1
_SHORTEST_HOLD = 8.0
_SHORTEST_PARTING = 1.5


@dataclass(frozen=True, eq=False)
class _Walker:
    """Arrays are (frames, ...), at the moments of the clip that is being solved."""

    shoulders: Array  # (frames, 2, 3)
    left: Array  # (frames, 3), level
    stride: Array  # (frames, 3): from the right ankle to the left
    height: Array  # (frames, 1): of the hips over the lower ankle, in leg lengths
    arm: float
    beat: float

    @staticmethod
    def of(clip: Motion, frames: Array) -> "_Walker":
        skeleton, roles = clip.skeleton, clip.skeleton.humanoid("Holding hands")
        if not roles.arms:
            raise MotionError("Holding hands needs two characters with arms. Name their bones with Correct Rig.")
        back = skeleton.parents[roles.chest] if roles.chest in skeleton.spine() else roles.chest
        pose, chest = t_pose(clip), placement(clip, roles.chest).position
        offsets = pose.positions[uppers(roles.arms)] - pose.positions[roles.chest]
        shoulders = np.stack([chest + carried_axis(clip, back, offset) for offset in offsets], axis=1)
        ankles, beat = positions(clip, ends(roles.legs)), measurements.beat(clip)
        left_hip, right_hip = paths(clip, uppers(roles.legs))
        left = unit(smooth((left_hip - right_hip) * HORIZONTAL, beat, clip.rate, mirrored=True))
        height = (between_hips(clip)[:, 2:] - ankles[..., 2:].min(axis=1)) / measurements.leg_length(clip)

        def at(values: Array) -> Array:
            return cubic_at(values.reshape(len(values), 1, -1), frames).reshape(-1, *values.shape[1:])

        arm = measurements.limb_length(clip, roles.arms[0])
        return _Walker(at(shoulders), at(left), at(ankles[:, 0] - ankles[:, 1]), at(height), arm, beat)


@dataclass(frozen=True, eq=False)
class _Meeting:
    point: Array  # (frames, 3): between the palms
    forward: Array  # (frames, 3)
    is_possible: Array  # (frames,)


def _meeting(on_right: _Walker, on_left: _Walker, rate: float) -> _Meeting:
    """Of the one's left hand and the other's right, as low as both reach. The longer arm covers more of the gap."""
    pair, beat = (on_right, on_left), (on_right.beat + on_left.beat) / 2
    shoulders = np.array([on_right.shoulders[:, 0], on_left.shoulders[:, 1]])
    arms = np.array([own.arm for own in pair])[:, None]
    shares = arms**2 / (arms**2).sum()
    left = unit(on_right.left + on_left.left)
    forward = cross(left, Z)
    swing = _SWING * dot(shares[1] * on_left.stride - shares[0] * on_right.stride, forward)
    point = (shares[::-1, None] * shoulders).sum(axis=0) + swing[:, None] * forward

    def lowest(point: Array) -> Array:
        level = length((point - shoulders) * HORIZONTAL)
        heights = shoulders[..., 2] - np.sqrt(np.maximum((_EASY_REACH * arms) ** 2 - level**2, 0))
        return np.asarray(point * HORIZONTAL + np.outer(smooth(heights.max(axis=0), _BLUR * beat / 2, rate), Z))

    point = lowest(point)
    nearest = np.interp((shoulders - point)[..., 2] / arms, _HANGING, _NEAREST)
    room = (nearest * arms) ** 2 - length(reject(point - shoulders, forward)) ** 2
    in_front = dot(point - shoulders, forward)
    wished = ((np.sqrt(np.maximum(room, 0)) - in_front) * (room > 0)).max(axis=0)
    ahead = np.maximum(np.minimum(wished, (_FURTHEST_AHEAD * arms - in_front).min(axis=0)), 0)
    point = lowest(point + smooth(ahead, 3 * _BLUR * beat, rate, mirrored=True)[:, None] * forward)

    apart = unit((on_left.shoulders.mean(axis=1) - on_right.shoulders.mean(axis=1)) * HORIZONTAL)
    is_possible = (length(point - shoulders) < (_FULL_REACH + 0.03) * arms).all(axis=0)
    for own in pair:
        is_possible &= (dot(own.left, apart) > np.cos(_SIDE_BY_SIDE)) & (own.height[:, 0] > _STANDING)
    for value in (False, True):  # a slip of a moment is no reason to let go, nor a passing one to take hold
        for start, stop in runs(is_possible == value):
            is_inside = start > 0 and stop < len(point)
            if stop - start < (_SHORTEST_HOLD if value else _SHORTEST_PARTING) * beat * rate and is_inside:
                is_possible[start:stop] = not value
    return _Meeting(point, forward, is_possible)


def _twist(turn: Array, axis: Array) -> Array:
    """The part of a rotation, (frames, 4), that is about an axis, as a rotation vector, (frames, 3)."""
    radians = np.unwrap(2 * np.arctan2(dot(turn[:, 1:], axis), turn[:, 0]))
    return np.asarray((radians - 2 * np.pi * np.round(np.median(radians) / (2 * np.pi)))[:, None] * axis)


def _reaching(motion: Motion, arm: Limb, wrist: Array, forward: Array, weights: Array) -> Motion:
    """With the elbow down and a little back, and as far out as keeps it from the ribs."""
    own = placement(motion, arm.end).position
    motion = two_bone.solve(motion, arm, hinges(motion)[arm], own + weights[:, None] * (wrist - own)).motion
    shoulder, wrist = paths(motion, [arm.upper, arm.end])
    line = unit(wrist - shoulder)
    elbow = cross(line, quat.rotate(placement(motion, arm.upper).rotation, hinges(motion)[arm]))
    outward = unit(shoulder - positions(motion, uppers(motion.skeleton.humanoid("Holding hands").arms)).mean(axis=1))
    upper_arm = placement(motion, arm.lower).position - shoulder
    off_line, shares = reject(upper_arm, line), np.linspace(0, _MOST_ELBOW_OUT, 25)
    ways = unit(reject(-Z - _ELBOW_BACK * forward + shares[:, None, None] * outward, line))
    room = dot(upper_arm - off_line + length(off_line)[:, None] * ways, outward) / length(upper_arm)
    out = shares[np.argmax(np.minimum(room, _CLEAR_OF_THE_RIBS), axis=0)]
    out = envelope(out, 3 * _BLUR * measurements.beat(motion), motion.rate)
    wanted = reject(-Z - _ELBOW_BACK * forward + out[:, None] * outward, line)
    swivel = np.unwrap(np.arctan2(dot(cross(elbow, wanted), line), dot(elbow, wanted)))
    swivel -= 2 * np.pi * np.round(np.average(swivel, weights=weights) / (2 * np.pi))
    return turned(motion, arm.upper, (weights * swivel)[:, None] * line)


def _with_fingers_closed(motion: Motion, side: int, across: Array, weights: Array) -> Motion:
    """About the axis across the knuckles, (3,), in the T-pose."""
    pose, parents, rotations = t_pose(motion), motion.skeleton.parents, np.array(motion.rotations)
    for finger in hands(motion)[side].fingers:
        for joint, radians in zip(finger.joints, _FINGER_CURL, strict=False):
            closed = quat.relative(
                pose.rotations[parents[joint]], quat.turned_by(radians * across, pose.rotations[joint])
            )
            rotations[:, joint] = quat.slerp(rotations[:, joint], closed, weights)
    return replace(motion, rotations=rotations)


def _holding(motion: Motion, side: int, meeting: _Meeting, is_in_front: bool, weights: Array) -> Motion:
    arm, sign = motion.skeleton.humanoid("Holding hands").arms[side], (1, -1)[side]
    flat = quat.multiply(fingers.palm_turn(motion, side), t_pose(motion).rotations[arm.end])
    arm_length = measurements.limb_length(motion, arm)
    to_palm = min(
        0.8 * float(length(collision_shapes(motion).only([f"{SIDES[side]}_hand"]).offsets[0])), 0.2 * arm_length
    )
    normal = meeting.forward * (-1 if is_in_front else 1)
    palm = meeting.point - _HALF_A_PALM * arm_length * normal
    along, result = unit(reject(palm - placement(motion, arm.upper).position, normal)), motion
    for _ in range(3):  # the hand goes on in line with the forearm, which goes by where the wrist is
        result = _reaching(motion, arm, palm - to_palm * along, meeting.forward, weights)
        elbow, wrist = paths(result, [arm.lower, arm.end])
        held, along = along, unit(along + 2 * reject(unit(palm - elbow), normal))
    wanted = quat.multiply(quat.aligning(sign * X, -Z, held, normal), flat)

    forearm, hand = (placement(result, joint).rotation for joint in (arm.lower, arm.end))
    pose = t_pose(motion).rotations
    straight = quat.multiply(forearm, quat.relative(pose[arm.lower], flat))
    roll = _twist(quat.continuous(quat.difference(wanted, straight)), unit(wrist - elbow))
    result = turned(result, arm.lower, _FOREARM_ROLL * weights[:, None] * roll)
    result = with_world(result, arm.end, quat.slerp(hand, wanted, weights))
    across = quat.unrotate(fingers.palm_turn(motion, side), cross(sign * X, -Z))
    return _with_fingers_closed(result, side, across, weights)


def hold_hands(motion: Motion, goal: HandGoal, weights: Array, start: float) -> tuple[Motion, list[Trouble]]:
    """For as long as the two are side by side, on their feet and within reach. `weights` is (frames,)."""
    partner, begins = goal.partner.clip_for(motion)
    own = _Walker.of(motion, np.arange(len(motion), dtype=float))
    other = _Walker.of(partner, (start + motion.times - begins) * partner.rate)
    ease, result, held = _TAKING_HOLD * (own.beat + other.beat) / 2, motion, np.zeros(len(motion), bool)
    for side, pair in enumerate(((own, other), (other, own))):
        meeting = _meeting(*pair, motion.rate)
        share = np.clip(1 - envelope(1 - weights * meeting.is_possible, ease, motion.rate), 0, 1).round(6)
        held |= meeting.is_possible
        if share.any():
            is_in_front = side == 0 if abs(np.log(own.arm / other.arm)) < _SAME_HEIGHT else own.arm > other.arm
            result = _holding(result, side, meeting, is_in_front, share)
    way_out = "Have one Follow beside the other, or bring them closer."
    if not held[weights > 0].any():
        what = f"The two are never side by side within reach, so '{goal.name}' gets no hand. This one starts"
        return result, [Trouble(what, way_out, between_hips(motion)[0], 0)]
    parted = [first for first, stop in runs(~held & (weights > 0.5)) if first > 0 and held[stop:].any()]
    return result, [Trouble("The hands part for a while", way_out, between_hips(motion)[at], at) for at in parted[:1]]
