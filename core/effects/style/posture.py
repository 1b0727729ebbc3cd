"""Plain controls of posture and gait."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis.contacts import GRAVITY
from ...analysis.symptoms import grounded
from ...anatomy import measurements
from ...anatomy.standard_pose import stance
from ...clip.edit import Edit
from ...clip.kinematics import place, positions
from ...clip.motion import Motion
from ...clip.posing import shifted, turned, with_world
from ...maths import rotations
from ...maths.filters import envelope, smooth
from ...maths.vectors import Array, X, Y, Z, smoothstep
from ...notes import Note
from ...settings import setting
from ...solve import foot_placement
from ...solve.hand_contacts import with_touches
from ...solve.ik import hinges
from ...solve.joint_limits import within_limits
from ..base import Context


def _angle(most: float, tip: str) -> float:
    return setting(0.0, limits=(-2 * most, 2 * most), usual=(-most, most), unit="°", neutral=0, tip=tip)


def _factor(least: float, most: float, tip: str) -> float:
    return setting(1.0, limits=(least, most), usual=(max(least, 0.1), 2), neutral=1, tip=tip)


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
    stride: float = _factor(0.2, 2, "Multiply the length of the steps")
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
    tempo: float = _factor(0.1, 10, "Multiply the speed")


def _axis(motion: Motion, joint: int, axis: Array) -> Array:
    """Where a direction of the standard pose points, as this joint carries it."""
    return rotations.rotate(
        place(motion, [joint])[joint].rotation, rotations.unrotate(stance(motion).rotations[joint], axis)
    )


def _hanging(motion: Motion) -> Array:
    """From 0 to 1 for each arm, (frames, 2). A raised arm is doing something, and is left to it."""
    at = positions(
        motion, [joint for arm in motion.skeleton.humanoid("Posture").arms for joint in (arm.upper, arm.end)]
    )
    drop = (at[:, ::2, 2] - at[:, 1::2, 2]) / measurements.leg_length(motion)
    return smooth(smoothstep((drop - 0.1) / 0.25), 0.15, motion.rate, mirrored=True)


def _with_trunk(clip: Motion, settings: Posture) -> Motion:
    roles, (lean, slouch, pitch) = (
        clip.skeleton.humanoid("Posture"),
        np.radians([settings.lean, settings.slouch, settings.head_pitch]),
    )
    spine, left, motion = (
        clip.skeleton.between(roles.hips, roles.chest) or [roles.hips],
        _axis(clip, roles.hips, X),
        clip,
    )
    upper = spine[len(spine) // 2 :]
    for joint, angle in ((roles.hips, 0.5 * lean), (spine[0], 0.5 * lean), *((j, slouch / len(upper)) for j in upper)):
        motion = turned(motion, joint, angle * left)
    neck = [] if roles.head is None else clip.skeleton.between(roles.chest, roles.head)
    for joint in neck:  # the neck goes along with the back, and the head makes up the rest
        share = (
            pitch - lean - slouch
            if len(neck) == 1
            else 0.3 * pitch / (len(neck) - 1)
            if joint != roles.head
            else 0.7 * pitch - lean - slouch
        )
        motion = turned(motion, joint, share * _axis(clip, roles.chest, X))
    # The hips go back as the trunk goes forward, so that the weight stays over the feet.
    return shifted(
        motion,
        measurements.leg_length(clip) * np.sin(0.22 * lean + 0.08 * slouch) * _axis(clip, roles.hips, Y) * [1, 1, 0],
    )


def _with_arms(clip: Motion, motion: Motion, settings: Posture) -> Motion:
    roles, hanging = clip.skeleton.humanoid("Posture"), _hanging(clip)
    for arm, side, hangs in zip(roles.arms, (1, -1), hanging.T[..., None], strict=True):
        back, up = _axis(clip, roles.chest, Y), _axis(clip, roles.chest, Z)
        for collarbone in clip.skeleton.between(roles.chest, arm.upper)[-2:-1]:
            motion = turned(
                motion, collarbone, -side * np.radians(settings.shoulder_height * back + 0.6 * settings.slouch * up)
            )
        motion = with_world(
            motion, arm.upper, place(clip, [arm.upper])[arm.upper].rotation
        )  # arms hang by their weight
        turns = np.array(motion.rotations)
        for joint in arm.joints:
            own = clip.rotations[:, joint]
            swing = rotations.to_vector(
                rotations.relative(rotations.normalized(smooth(own, 0.7, clip.rate, mirrored=True)), own)
            )
            turns[:, joint] = rotations.multiply(
                turns[:, joint], rotations.from_vector((settings.arm_swing - 1) * hangs * swing)
            )
        motion = turned(
            replace(motion, rotations=turns), arm.upper, -side * np.radians(settings.arm_spread) * hangs * back
        )
        hinge = rotations.rotate(place(motion, [arm.upper])[arm.upper].rotation, hinges(clip)[arm])
        motion = turned(motion, arm.lower, np.radians(settings.elbow_bend) * hangs * hinge)
    return within_limits(clip, motion, roles.arms)


def _hips_rise(clip: Motion, settings: Posture) -> Array:
    leg, rate = measurements.leg_length(clip), clip.rate
    beat, height = np.sqrt(leg / GRAVITY), positions(clip, [clip.skeleton.humanoid("Posture").hips])[:, 0, 2]
    rise = (settings.bounce - 1) * 0.04 * leg * np.tanh((height - smooth(height, beat, rate)) / (0.04 * leg))
    rise -= envelope(np.maximum(rise, 0), 1.2 * beat, rate)  # straight legs cannot lift the hips
    return np.asarray(
        rise * (grounded(clip) if settings.bounce != 1 else 0) - leg * (1 - np.cos(np.radians(settings.knee_bend) / 2))
    )


def posture(motion: Motion, settings: Posture, context: Context) -> Edit:
    roles = motion.skeleton.humanoid("Posture")
    if replace(settings, tempo=1.0) == Posture():
        return Edit(motion)
    result = _with_trunk(motion, settings)
    result = shifted(
        _with_arms(motion, result, settings) if roles.arms else result, np.outer(_hips_rise(motion, settings), Z)
    )
    stride = settings.stride if settings.stride != 1 and foot_placement.stride_in_legs(motion) else 1.0
    result = foot_placement.stepping(
        motion, result, stride, settings.stance_width * measurements.leg_length(motion) / 0.85
    )
    return Edit(
        with_touches(motion, result),
        notes=(Note.warning("The clip has no strides to change."),) * (stride != settings.stride),
    )
