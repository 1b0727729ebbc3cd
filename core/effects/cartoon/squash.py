"""Squash and stretch of the trunk, and of a striking arm, which head, hands and props take no part in.

A bone that is scaled along its length keeps its volume, and the next bone undoes that scale. At a bent joint some
shear is left, which glTF, FBX and the engines each pass on in their own way. So a bone is scaled only as far as that
shear is slight, and the rest of its length comes from moving the next joint. Legs keep their length, as foot IK needs.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...analysis import signals
from ...anatomy import measurements
from ...anatomy.measurements import GRAVITY
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...clip.skeleton import Skeleton
from ...maths import quat
from ...maths.filters import derivative, envelope, smooth
from ...maths.vectors import HORIZONTAL, Array, Z, dot, unit

# The logarithm of the length, at an amount of 1.
_OF_TRUNK = 0.17
_OF_ARM = 0.11
_MOST = 0.5

_STRETCH_BY_SPEED = 3  # for the squared speed along the trunk, in natural speeds
_SQUASH_BY_IMPACT = 1.2  # for the acceleration from its base, in g
_SOFT_IMPACT = 0.3  # g, below which it hardly counts
_SHEAR = 0.008  # that a run of bones may pass on
_SHEAR_IF_CONNECTED = 0.02  # where joints cannot be moved
_ALONG_AN_AXIS = 0.95  # cosine between a bone and the nearest of its own axes

# In seconds.
_PATH_BLUR = 0.04
_TRAVEL_BLUR = 0.5
_BLUR = 0.03


def _lengthened(motion: Motion, joints: Sequence[int], stretch: Array, scales_from: int = 0) -> Motion:
    """Each joint is the parent of the next, and `stretch`, (frames,), is the logarithm of the factor between them."""
    skeleton, offsets = motion.skeleton, motion.usual_translations()
    bones = list(pairwise(joints))
    axes = {
        joint: np.eye(3)[np.abs(offsets[child]).argmax()]
        for joint, child in bones[scales_from:]
        if np.abs(unit(offsets[child])).max() > _ALONG_AN_AXIS
    }
    shear = np.zeros((len(motion), 3, 3))
    for joint, child in (bone for bone in bones if bone[0] in axes):
        own, undone = (quat.rotate(placement(motion, each).rotation, axes[joint]) for each in (joint, child))
        shear += own[:, :, None] * own[:, None] - undone[:, :, None] * undone[:, None]
    allowed = _SHEAR if skeleton.connected.isdisjoint(joints[1:]) else _SHEAR_IF_CONNECTED
    shear_by_stretch = envelope(1.5 * np.linalg.norm(shear, axis=(1, 2)) / np.sqrt(2), _BLUR, motion.rate) + 1e-9
    by_scale = allowed / shear_by_stretch * np.tanh(stretch * shear_by_stretch / allowed)

    translations, scales = np.array(motion.translations), np.array(motion.scales)
    for joint, child in bones:
        factors = np.exp(np.outer(by_scale, 1.5 * axes[joint] - 0.5)) if joint in axes else np.ones((len(motion), 3))
        scales[:, joint] *= factors
        scales[:, child] /= factors
        if child not in skeleton.connected:
            translations[:, child] *= np.exp(stretch)[:, None] / factors
    return replace(motion, translations=translations, scales=scales)


def _pull(clip: Motion, base: int, along: Array) -> Array:
    """From -1, where the body brakes or pushes off along a line, (frames, 3), to 1, where it flies along it."""
    rate = clip.rate
    velocity = derivative(smooth(placement(clip, base).position, _PATH_BLUR, rate), rate)
    velocity -= smooth(velocity * HORIZONTAL, _TRAVEL_BLUR, rate, mirrored=True)
    impact = np.maximum(dot(derivative(velocity, rate), along), 0) / GRAVITY
    speed = dot(velocity, along) / (measurements.natural_speed(clip) or np.sqrt(GRAVITY))
    pull = _STRETCH_BY_SPEED * speed**2 - _SQUASH_BY_IMPACT * impact**2 / (_SOFT_IMPACT + impact)
    return smooth(np.tanh(pull), _BLUR, rate)


def _limited(stretch: Array) -> Array:
    return np.asarray(_MOST * np.tanh(stretch / _MOST))


def _creatures_back(skeleton: Skeleton) -> list[int]:
    """From the first joint at which limbs part to the next, or else only the first."""
    forks = skeleton.forks() or [skeleton.real_count - 1]
    later = [joint for joint in forks[1:] if forks[0] in skeleton.lineage(joint) and len(skeleton.children(joint)) > 2]
    return [forks[0], *(skeleton.between(forks[0], later[0]) if later else [])]


def _as_one_piece(clip: Motion, motion: Motion, joint: int, amount: Array) -> Motion:
    """For a ball, a sack or a control rig's body, along whichever of its axes is upright."""
    upright = np.eye(3)[np.abs(quat.unrotate(placement(clip, joint).rotation, Z).mean(axis=0)).argmax()]
    scales = np.array(motion.scales)
    scales[:, joint] *= np.exp(np.outer(_limited(_OF_TRUNK * amount * _pull(clip, joint, Z)), 1.5 * upright - 0.5))
    return replace(motion, scales=scales)


def squashed(clip: Motion, motion: Motion, amount: Array, arm_overshoots: Array) -> Motion:
    """`motion` is the clip with any earlier change. `amount` is (frames,), and the overshoots are (frames, 2)."""
    skeleton = clip.skeleton
    roles = skeleton.roles if signals.has_body(clip) else None
    if roles:
        base = skeleton.fork(roles.legs)
        back, neck = [base, *skeleton.spine()], [roles.chest, *skeleton.between(roles.chest, roles.top)]
    else:
        back, neck = _creatures_back(skeleton), []
        if len(back) < 2 or skeleton.roles:
            return _as_one_piece(clip, motion, (skeleton.spine() if skeleton.roles else back)[0], amount)
    along = unit(placement(clip, (neck or back)[-1]).position - placement(clip, back[0]).position)
    stretch = _limited(_OF_TRUNK * amount * _pull(clip, back[0], along))
    # The scale of the hips would reach the legs, and that of the chest the arms.
    result = _lengthened(motion, back, stretch, scales_from=1)
    if roles and roles.chest in skeleton.lineage(roles.top):
        result = _lengthened(result, neck, stretch, scales_from=len(neck))
    for arm, overshoot in zip(roles.arms if roles else (), arm_overshoots.T, strict=False):
        if overshoot.any() and not skeleton.is_loose(arm) and arm.end not in skeleton.virtual:
            joints = [arm.upper, *skeleton.between(arm.upper, arm.end)]
            result = _lengthened(result, joints, _limited(_OF_ARM * amount * overshoot))
    return result
