"""Plain controls of posture and gait."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.bends import hinges, signed_bend
from ...analysis.carriage import hanging_arms, on_feet, room_to_stoop, upright
from ...analysis.flight import grounded
from ...analysis.gait import find_gait
from ...analysis.strides import find_strides
from ...anatomy import measurements
from ...anatomy.standard_pose import carried_axis
from ...clip.kinematics import inherit_placements, placement
from ...clip.motion import Motion
from ...clip.posing import mix, shifted, turned, with_feet_attached, with_world
from ...clip.skeleton import Limb
from ...contact.hands.uses import GRIP, find_uses
from ...maths import quat
from ...maths.filters import envelope, smooth
from ...maths.moves import capped
from ...maths.vectors import HORIZONTAL, Array, X, Y, Z, length, ramp
from ...notes import Note
from ...settings import setting
from .. import stride as strides
from ..base import Context
from ..proposal import Proposal

_SWING_BLUR = 0.7  # seconds: what is faster is an arm's swing
_WIDEST_SWING = np.radians([50, 170])  # from the usual pose, over which a move stops being a swing
_LOOSE_ELBOW = np.radians([45, 75])  # the bend over which a standing body's arm stops swinging loosely
_STEPPING_BLUR = 0.3  # seconds
_MOST_ADDED_SWING = np.radians(60)
_BOUNCE_CAP = 0.04  # leg lengths
_BOUNCE_REACH = 1.2  # beats
_SOME_STEPS = 0.9
_NECK_SHARE = 0.3  # of the head's pitch
_SHOULDER_SHARE = 0.6  # of the slouch
# Radians that the legs tip back for one of lean, and for one of slouch.
_LEAN_COUNTERWEIGHT = 0.22
_SLOUCH_COUNTERWEIGHT = 0.08


def _angle(most: float, tip: str) -> float:
    return setting(0.0, limits=(-2 * most, 2 * most), usual=(-most, most), unit="°", neutral=0, tip=tip)


def _factor(least: float, most: float, tip: str, steady: float | None = None) -> float:
    return setting(1.0, limits=(least, most), usual=(max(least, 0.1), 2), neutral=1, steady=steady, tip=tip)


@dataclass(frozen=True)
class Posture:
    """Change how the body is carried, and how it walks"""

    lean: float = _angle(30, "Tip the trunk forward, or back")
    slouch: float = _angle(30, "Round the upper back and shoulders, or push the chest out")
    head_pitch: float = _angle(40, "Look down, or up")
    shoulder_height: float = _angle(20, "Raise the shoulders, or drop them")
    arm_spread: float = _angle(30, "Hold hanging arms away from the body, or close to it")
    elbow_bend: float = _angle(45, "Bend hanging arms, or straighten them")
    arm_swing: float = _factor(0, 4, "Multiply the swing of hanging arms")
    stride: float = _factor(0.2, 2, "Multiply the length of the steps", steady=1.0)
    stance_width: float = setting(
        0.0,
        limits=(-0.3, 0.6),
        usual=(-0.1, 0.3),
        unit="m",
        neutral=0,
        tip="Set the feet further apart, as for an adult's legs",
    )
    knee_bend: float = setting(
        0.0,
        limits=(0, 120),
        usual=(0, 60),
        unit="°",
        neutral=0,
        tip="Lower the hips by as much as bends straight knees this far",
    )
    bounce: float = _factor(0, 4, "Multiply the rise and fall of the hips")
    tempo: float = _factor(0.1, 10, "Multiply the speed on the ground. Jumps still fall as gravity has it", steady=1.0)


def _swinging(motion: Motion) -> Array:
    """From 0 to 1 for each arm, (frames, 2). A bent arm swings in a walk or run, and otherwise makes a gesture."""
    arms = motion.skeleton.humanoid("Posture").arms
    bends = np.column_stack([signed_bend(motion, arm, hinges(motion)[arm])[0] for arm in arms])
    swinging = 1 - ramp(envelope(np.maximum(bends, 0), _STEPPING_BLUR, motion.rate), *_LOOSE_ELBOW)
    if gait := find_gait(motion):
        swinging = np.maximum(swinging, gait.stepping[:, None])
    return smooth(swinging, _STEPPING_BLUR, motion.rate, mirrored=True)


def _with_trunk(clip: Motion, settings: Posture) -> Motion:
    roles = clip.skeleton.humanoid("Posture")
    lean = np.radians(settings.lean)
    slouch = np.radians(settings.slouch)
    spine = clip.skeleton.spine() or [roles.hips]
    upper_back = spine[len(spine) // 2 :]
    left = carried_axis(clip, roles.hips, X) * room_to_stoop(clip)[:, None]
    motion = turned(clip, roles.hips, lean / 2 * left)
    motion = turned(motion, spine[0], lean / 2 * left)
    for joint in upper_back:
        motion = turned(motion, joint, slouch / len(upper_back) * left)
    # The hips go back as the trunk goes forward, so that the weight stays over the feet.
    back = measurements.leg_length(clip) * np.sin(_LEAN_COUNTERWEIGHT * lean + _SLOUCH_COUNTERWEIGHT * slouch)
    balancing = room_to_stoop(clip)[:, None] * on_feet(clip)[:, None]
    return shifted(motion, back * balancing * carried_axis(clip, roles.hips, Y) * HORIZONTAL)


def _with_head(clip: Motion, motion: Motion, settings: Posture) -> Motion:
    """The neck goes along with the back, and the head makes up the rest."""
    roles = clip.skeleton.humanoid("Posture")
    joints = clip.skeleton.between(roles.chest, roles.top)
    if not joints:
        return motion
    *neck, head = joints
    left = carried_axis(clip, roles.chest, X) * upright(clip)[:, None]
    pitch = np.radians(settings.head_pitch)
    by_neck = _NECK_SHARE * pitch if neck else 0
    for joint in neck:
        motion = turned(motion, joint, by_neck / len(neck) * left)
    by_back = (
        np.radians(settings.lean + settings.slouch) * room_to_stoop(clip)[:, None] * carried_axis(clip, roles.chest, X)
    )
    return turned(motion, head, (pitch - by_neck) * left - by_back)


def _with_more_swing(clip: Motion, motion: Motion, arm: Limb, gain: Array) -> Motion:
    """With this share, (frames, 1), of the arm's swing in the clip added."""
    if not gain.any():
        return motion
    rotations, own = np.array(motion.rotations), clip.rotations[:, arm.joints]
    usual = quat.normalized(smooth(own, _SWING_BLUR, clip.rate, mirrored=True))
    swing = quat.to_vector(quat.relative(usual, own))
    swing *= (1 - ramp(length(swing), *_WIDEST_SWING))[..., None]
    added = quat.from_vector(capped(gain[:, None] * swing, _MOST_ADDED_SWING))
    rotations[:, arm.joints] = quat.multiply(rotations[:, arm.joints], added)
    return inherit_placements(motion, replace(motion, rotations=rotations), arm.upper)


def _with_arms(clip: Motion, motion: Motion, settings: Posture) -> Motion:
    roles = clip.skeleton.humanoid("Posture")
    back = carried_axis(clip, roles.chest, Y)
    up = carried_axis(clip, roles.chest, Z)
    gripping = envelope(find_uses(clip)[:, GRIP].astype(float), _SWING_BLUR, clip.rate)
    hanging = hanging_arms(clip) * (1 - gripping[:, None])  # bent elbows would lift what both hands carry
    added_swing = (settings.arm_swing - 1) * hanging * (_swinging(clip) if settings.arm_swing != 1 else 0)
    for side, (arm, sign) in enumerate(zip(roles.arms, (-1, 1), strict=True)):
        hangs = hanging[:, side, None]
        if (collarbone := clip.skeleton.collarbone(arm)) is not None:
            shrug = np.radians(settings.shoulder_height * back + _SHOULDER_SHARE * settings.slouch * up)
            motion = turned(motion, collarbone, sign * shrug)
        motion = with_world(motion, arm.upper, placement(clip, arm.upper).rotation)  # arms hang by their weight
        motion = _with_more_swing(clip, motion, arm, added_swing[:, side, None])
        motion = turned(motion, arm.upper, sign * np.radians(settings.arm_spread) * hangs * back)
        hinge = quat.rotate(placement(motion, arm.upper).rotation, hinges(clip)[arm])
        motion = turned(motion, arm.lower, np.radians(settings.elbow_bend) * hangs * hinge)
    return motion


def _hips_rise(clip: Motion, settings: Posture) -> Array:
    """In metres, (frames,)."""
    leg = measurements.leg_length(clip)
    crouch = leg * (1 - np.cos(np.radians(settings.knee_bend) / 2))
    if settings.bounce == 1:
        return np.full(len(clip), -crouch)
    beat = measurements.beat(clip)
    height = signals.body_path(clip)[:, 2]
    cap = _BOUNCE_CAP * leg
    rise = (settings.bounce - 1) * cap * np.tanh((height - smooth(height, beat, clip.rate)) / cap)
    rise -= envelope(np.maximum(rise, 0), _BOUNCE_REACH * beat, clip.rate)  # straight legs cannot lift the hips
    return np.asarray(rise * grounded(clip) - crouch)


def _stride(motion: Motion, factor: float, shares: Array, world: str) -> tuple[Array, list[Note]]:
    """The factor on the steps at each frame, (frames,), and why, if none of them can take it."""
    if factor == 1:
        return np.ones(len(motion)), []
    if not strides.stride_in_legs(motion):  # most of the clip does something else, but a part of it may walk
        stepping = find_strides(motion).stepping
        if stepping.max() < _SOME_STEPS:
            return np.ones(len(motion)), [Note.warning("The clip has no strides to change.")]
        shares = shares * stepping
    shares = shares * strides.room_for_stride(motion, world)
    tied = Note.assumed("These steps lead over stairs, or to a seat or a handhold, so they keep their length.")
    return factor**shares, [tied] * (not shares.any())


def posture(motion: Motion, settings: Posture, context: Context) -> Proposal:
    roles = motion.skeleton.humanoid("Posture")
    if replace(settings, tempo=1.0) == Posture():
        return Proposal(motion, tempo=settings.tempo)
    result = _with_trunk(motion, settings)
    result = _with_head(motion, result, settings)
    if roles.arms:
        result = _with_arms(motion, result, settings)
    result = shifted(result, np.outer(_hips_rise(motion, settings) * on_feet(motion), Z))
    # The feet are placed on the faded body. Fading them afterwards would drag them over the ground.
    shares = context.frames
    result = mix(motion, result, np.outer(shares, np.ones(len(motion.skeleton))))

    stride, notes = _stride(motion, settings.stride, shares, context.world)
    widen = settings.stance_width * measurements.leg_length(motion) / measurements.STANDARD_LEG
    travel, feet = strides.with_stride(motion, stride)
    result = with_feet_attached(motion, signals.carried(result, travel))
    feet = strides.widened(motion, feet, widen * shares)
    return Proposal(result, notes=tuple(notes), feet=feet, tempo=settings.tempo, same_flight=True)
