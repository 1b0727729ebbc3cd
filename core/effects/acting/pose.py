"""Putting a posture on a clip. It may change from frame to frame."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ...analysis.bends import hinges, signed_bend
from ...analysis.carriage import free_arms, hanging_arms, on_feet, room_to_stoop, upright
from ...analysis.gait import find_gait
from ...analysis.strides import find_strides
from ...anatomy import measurements
from ...anatomy.solids import collision_shapes
from ...anatomy.standard_pose import carried_axis
from ...clip.kinematics import inherit_placements, placement, positions
from ...clip.motion import Motion, cached
from ...clip.posing import shifted, turned, with_world
from ...clip.skeleton import Limb, uppers
from ...contact.hands.uses import AIM, GRIP, STRIKE, find_uses
from ...maths import quat
from ...maths.filters import envelope, smooth
from ...maths.moves import capped
from ...maths.vectors import HORIZONTAL, Array, X, Y, Z, length, ramp, unit

_SWING_BLUR = 0.7  # seconds: what is faster is an arm's swing
_WIDEST_SWING = np.radians([50, 170])  # from the usual pose, over which a move stops being a swing
_LOOSE_ELBOW = np.radians([45, 75])  # the bend over which a standing body's arm stops swinging loosely
_STEPPING_BLUR = 0.3  # seconds
_MOST_ADDED_SWING = np.radians(60)
_RUNNERS_ARM = (0.35, 0.6)  # how far down the upper arm points on the whole
_HUGE_HEAD = (0.15, 0.24)  # statures, of half its size. A human's is 0.08
_MAKING_WAY = 0.6  # beats
_AIMING = 0.45  # as much as for a punch
_GIVEN_UP = 0.9
_NECK_SHARE = 0.3  # of the head's turn
_SHOULDER_SHARE = 0.6  # of the slouch
# Radians that the legs tip back for one of lean, and for one of slouch.
_LEAN_COUNTERWEIGHT = 0.22
_SLOUCH_COUNTERWEIGHT = 0.08

Channel = Array | float  # for each frame, or for all


@dataclass(frozen=True, eq=False)
class Pose:
    """In degrees, as the settings of the same names. Turns and tilts are to the left."""

    lean: Channel = 0.0
    slouch: Channel = 0.0
    tilt: Channel = 0.0  # of the trunk
    twist: Channel = 0.0
    head_pitch: Channel = 0.0
    head_tilt: Channel = 0.0
    head_turn: Channel = 0.0
    shoulder_height: Channel = 0.0
    arm_spread: Channel = 0.0
    elbow_bend: Channel = 0.0
    run_elbow_bend: Channel = 0.0  # of any free arm whose elbow is low
    knee_bend: Channel = 0.0
    hips_tilt: Channel = 0.0
    hips_side: Channel = 0.0  # leg lengths

    def __add__(self, other: "Pose") -> "Pose":
        return Pose(*(getattr(self, item.name) + getattr(other, item.name) for item in fields(Pose)))

    def mirrored(self) -> "Pose":
        sided = ("tilt", "twist", "head_tilt", "head_turn", "hips_tilt", "hips_side")
        return replace(self, **{name: -getattr(self, name) for name in sided})


def _radians(channel: Channel) -> Array:
    """(frames, 1), or (1, 1)."""
    return np.reshape(np.radians(channel), (-1, 1))


@cached
def swinging(motion: Motion) -> Array:
    """From 0 to 1 for each arm, (frames, 2). A bent arm swings in a walk or run, and otherwise makes a gesture."""
    arms = motion.skeleton.humanoid("Posture").arms
    bends = np.column_stack([signed_bend(motion, arm, hinges(motion)[arm])[0] for arm in arms])
    swinging = 1 - ramp(envelope(np.maximum(bends, 0), _STEPPING_BLUR, motion.rate), *_LOOSE_ELBOW)
    if gait := find_gait(motion):
        swinging = np.maximum(swinging, gait.stepping[:, None])
    return smooth(swinging, _STEPPING_BLUR, motion.rate, mirrored=True)


def _low_elbows(clip: Motion) -> Array:
    """From 0 to 1, (frames, 2). A runner's arm that waves or aims has its elbow up."""
    arms = clip.skeleton.humanoid("Posture").arms
    drop = -unit(positions(clip, [arm.lower for arm in arms]) - positions(clip, uppers(arms)))[..., 2]
    return ramp(smooth(drop, _SWING_BLUR / 2, clip.rate, mirrored=True), *_RUNNERS_ARM)


def _with_trunk(clip: Motion, motion: Motion, pose: Pose) -> Motion:
    roles = clip.skeleton.humanoid("Posture")
    spine = clip.skeleton.spine() or [roles.hips]
    upper_back, room = spine[len(spine) // 2 :], room_to_stoop(clip)[:, None]
    left, back, up = (carried_axis(clip, roles.hips, axis) * room for axis in (X, Y, Z))
    lean, slouch, hips_tilt = _radians(pose.lean), _radians(pose.slouch), _radians(pose.hips_tilt)
    sideways = _radians(pose.tilt) * back + _radians(pose.twist) * up
    motion = turned(motion, roles.hips, lean / 2 * left + hips_tilt * back)
    motion = turned(motion, spine[0], lean / 2 * left - hips_tilt * back + sideways / 2)
    for joint in upper_back:
        motion = turned(motion, joint, (slouch * left + sideways / 2) / len(upper_back))
    # The hips go back as the trunk goes forward, so that the weight stays over the feet.
    shift = np.sin(_LEAN_COUNTERWEIGHT * lean + _SLOUCH_COUNTERWEIGHT * slouch) * back
    shift += np.reshape(pose.hips_side, (-1, 1)) * left
    return shifted(motion, measurements.leg_length(clip) * on_feet(clip)[:, None] * shift * HORIZONTAL)


def _with_head(clip: Motion, motion: Motion, pose: Pose) -> Motion:
    """The neck goes along with the back, and the head makes up the rest."""
    roles = clip.skeleton.humanoid("Posture")
    joints = clip.skeleton.between(roles.chest, roles.top)
    if not joints:
        return motion
    *neck, head = joints
    left, back, up = (carried_axis(clip, roles.chest, axis) for axis in (X, Y, Z))
    turn = (_radians(pose.head_pitch) * left + _radians(pose.head_tilt) * back) * upright(clip)[:, None]
    by_neck = _NECK_SHARE * bool(neck)
    for joint in neck:
        motion = turned(motion, joint, by_neck / len(neck) * turn)
    by_back = _radians(pose.lean + pose.slouch) * room_to_stoop(clip)[:, None] * left
    motion = turned(motion, head, (1 - by_neck) * turn - by_back)
    return turned(motion, head, _radians(pose.head_turn) * up) if np.any(pose.head_turn) else motion


def _with_more_swing(clip: Motion, motion: Motion, arm: Limb, gain: Array) -> Motion:
    """With this share, (frames, 1), of the arm's swing in the clip added."""
    if not gain.any():
        return motion
    rotations, own = np.array(motion.rotations), clip.rotations[:, arm.joints]
    # An arm at rest is not drawn towards its gestures.
    counts = np.clip(2 * np.abs(gain[:, None]) / np.abs(gain).max(), 1e-3, 1)
    usual = quat.normalized(smooth(own * counts, _SWING_BLUR, clip.rate, mirrored=True))
    swing = quat.to_vector(quat.relative(usual, own))
    swing *= (1 - ramp(length(swing), *_WIDEST_SWING))[..., None]
    added = quat.from_vector(capped(gain[:, None] * swing, _MOST_ADDED_SWING))
    rotations[:, arm.joints] = quat.multiply(rotations[:, arm.joints], added)
    return inherit_placements(motion, replace(motion, rotations=rotations), arm.upper)


def _with_arms(clip: Motion, before: Motion, motion: Motion, pose: Pose, arm_swing: float) -> Motion:
    """`before` is the motion without the change of its trunk."""
    roles = clip.skeleton.humanoid("Posture")
    if not roles.arms:
        return motion
    back = carried_axis(clip, roles.chest, Y)
    up = carried_axis(clip, roles.chest, Z)
    # Bent elbows would lift what both hands carry.
    is_empty = 1 - envelope(find_uses(clip)[:, [GRIP]].astype(float), _SWING_BLUR, clip.rate)
    hanging = hanging_arms(clip) * is_empty
    added_swing = np.zeros(hanging.shape)
    if arm_swing != 1:
        strides = find_strides(clip)
        pumping = (strides.stepping * strides.running)[:, None] * free_arms(clip) * is_empty * _low_elbows(clip)
        added_swing = (arm_swing - 1) * np.maximum(hanging * swinging(clip), pumping)
        added_swing *= 1 - envelope(find_uses(clip)[:, STRIKE].astype(float), _STEPPING_BLUR / 2, clip.rate)
    bend = _radians(pose.elbow_bend) * hanging
    if np.any(pose.run_elbow_bend):
        bend += _radians(pose.run_elbow_bend) * free_arms(clip) * is_empty * _low_elbows(clip)
    for side, (arm, sign) in enumerate(zip(roles.arms, (-1, 1), strict=True)):
        if (collarbone := clip.skeleton.collarbone(arm)) is not None:
            shrug = _radians(pose.shoulder_height) * back + _SHOULDER_SHARE * _radians(pose.slouch) * up
            motion = turned(motion, collarbone, sign * shrug)
        motion = with_world(motion, arm.upper, placement(before, arm.upper).rotation)  # arms hang by their weight
        motion = _with_more_swing(clip, motion, arm, added_swing[:, side, None])
        motion = turned(motion, arm.upper, sign * _radians(pose.arm_spread) * hanging[:, side, None] * back)
        hinge = quat.rotate(placement(motion, arm.upper).rotation, hinges(clip)[arm])
        motion = turned(motion, arm.lower, bend[:, side, None] * hinge)
    return motion


def _clear_of_arms(clip: Motion, pose: Pose) -> Pose:
    """A cartoon's huge head has no room to loll, and would bow into the way of a punch or a shield."""
    body = collision_shapes(clip)
    if "head" not in body.names:
        return pose
    head = body.only(["head"])
    if not (is_huge := float(ramp((head.half.max() + head.radii[0]) / clip.skeleton.stature, *_HUGE_HEAD))):
        return pose
    uses = find_uses(clip)
    strikes = envelope(
        np.maximum(uses[:, STRIKE], _AIMING * uses[:, AIM]).max(axis=1),
        _MAKING_WAY * measurements.beat(clip),
        clip.rate,
    )
    names = ("lean", "slouch", "head_pitch", "shoulder_height")
    upright_pose = replace(pose, **{name: getattr(pose, name) * (1 - _GIVEN_UP * is_huge * strikes) for name in names})
    return replace(upright_pose, head_tilt=pose.head_tilt * (1 - _GIVEN_UP * is_huge))


def with_pose(clip: Motion, motion: Motion, pose: Pose, arm_swing: float) -> Motion:
    """`motion` is the clip with any earlier change. The height of the hips and the legs are left to the caller."""
    pose = _clear_of_arms(clip, pose)
    # No name holds the clip in between, which for a long take is a tenth of a gigabyte.
    return _with_arms(clip, motion, _with_head(clip, _with_trunk(clip, motion, pose), pose), pose, arm_swing)
