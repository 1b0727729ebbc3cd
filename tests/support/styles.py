"""Measures of style that use joint positions alone."""

import numpy as np

from motion_style.core.anatomy import measurements
from motion_style.core.anatomy.standard_pose import t_pose
from motion_style.core.clip.kinematics import orientations, positions
from motion_style.core.maths import quat

from .children import cadence_and_stride


def in_body_frame(motion, joints=None):
    """Positions about the hips, facing one way, on a body with unit legs."""
    roles, clip = motion.skeleton.roles, motion.performance()
    at = positions(clip)
    across = at[:, roles.legs[0].upper] - at[:, roles.legs[1].upper]
    turned = (at[..., 0] + 1j * at[..., 1]) * np.exp(-1j * np.arctan2(across[:, 1], across[:, 0]))[:, None]
    local = np.stack([turned.real, turned.imag, at[..., 2]], axis=-1)
    leg = np.linalg.norm(np.diff(at[0, roles.legs[0].joints], axis=0), axis=1).sum()
    return (local - local[:, [roles.hips]])[:, slice(None) if joints is None else joints] / leg


def posture_distance(a, b):
    """Between each joint's mean and spread."""
    first, second = (np.concatenate([at.mean(axis=0), at.std(axis=0)]) for at in map(in_body_frame, (a, b)))
    return np.linalg.norm(first - second, axis=1).mean()


def joint_distance(a, b):
    """Mean distance about the root, once the durations are equal."""
    first, second = (at[np.linspace(0, len(at) - 1, 200).round().astype(int)] for at in map(in_body_frame, (a, b)))
    return np.linalg.norm(first - second, axis=2).mean()


def lean(motion):
    """Degrees by which the line from the hips to between the shoulders tips forward."""
    line = in_body_frame(motion, [arm.upper for arm in motion.skeleton.roles.arms]).mean(axis=1)
    return np.degrees(np.arctan2(-line[:, 1], line[:, 2])).mean()


def head_pitch(motion):
    """Degrees by which the face points down."""
    clip, head = motion.performance(), motion.skeleton.roles.head
    face = quat.unrotate(t_pose(clip).rotations[head], np.array([0, -1.0, 0]))
    return -np.degrees(np.arcsin(quat.rotate(orientations(clip)[:, head], face)[:, 2])).mean()


def share_of_the_way(source, result, real):
    return 1 - posture_distance(result, real) / posture_distance(source, real)


def traits(motion):
    """Lean and head pitch in degrees, arm swing, steps a minute, and bounce. Lengths are in legs."""
    clip, roles = motion.performance(), motion.skeleton.roles
    elbows = in_body_frame(clip, [arm.lower for arm in roles.arms]) - in_body_frame(
        clip, [arm.upper for arm in roles.arms]
    )
    height = positions(clip, [roles.hips])[:, 0, 2] / measurements.leg_length(clip)
    bounce = (height - np.polyval(np.polyfit(clip.times, height, 2), clip.times)).std()
    return np.array(
        [lean(clip), head_pitch(clip), elbows[..., 1].std(axis=0).mean(), cadence_and_stride(clip)[0], bounce]
    )
