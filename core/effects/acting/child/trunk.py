"""A child's trunk and head, which join in with whatever the arms do.

The parts that an action uses move about as far in children as in adults; it is the idle parts that move two or three
times as far. So each part's own movement is amplified only up to a cap.
"""

import numpy as np

from ....analysis.carriage import free_arms
from ....analysis.gesture.wrists import Wrists
from ....clip.kinematics import placement
from ....clip.motion import Motion
from ....maths.moves import capped
from ....maths.vectors import Array
from .cues import Cues, Whim

_TRUNK_CAP = np.radians(11)
_HEAD_CAP = np.radians(8)
_VIGOUR_SPREAD = 0.3  # the logarithm of the ratio by which one repeat differs from the next

# Shares of the trunk's sway. Triples are for bowing, tilting and twisting.
_IDLENESS_EXPONENTS = np.array([0.4, 0.7, 0.4])
_RIGHTING = 0.7 * np.array([1, 0.3, 0])  # chosen by eye: a fit would bend the spine into an S
_IN_HIPS = np.array([0.25, 0.25, 0.5])  # more would bend the knees
_HEAD_STRAYS = np.array([0.7, 1, 0.5])  # it cocks more than it looks away
_ARMS_KEEP_AIM = 0.7
_HEAD_KEEPS_AIM = 0.2
_ARCHING = 0.4  # for raised hands, against the tilt for one


def vigour(cues: Cues) -> Array:
    """A factor about 1, (frames,), that makes repeats differ."""
    return np.asarray(np.exp(_VIGOUR_SPREAD * cues.whims(Whim.VIGOUR, (4, 12), 1)[:, 0]))


def _sway(cues: Cues) -> Array:
    """Radians of bowing, tilting and twisting, (frames, 3)."""
    fitted = cues.fitted
    trunk = Wrists.of(cues.motion).trunk if cues.roles.arms else placement(cues.motion, cues.roles.chest).rotation
    left, right = np.moveaxis(cues.quick_part(cues.wrists, beats=10), 1, 0)
    quick = cues.quick_part(cues.wrists, beats=0.4)
    # Raised hands arch the back, and one hand that rises or reaches takes its shoulder along.
    drive = np.column_stack([-_ARCHING * (left + right)[:, 2], (right - left)[:, 2], (left - right)[:, 1]])
    drive *= [fitted.trunk_drive, fitted.trunk_drive, fitted.twist_drive]
    drive[:, 2] *= cues.idle**2  # a walker's shoulders follow the arms already
    drive[:, 0] += fitted.recoil * (quick[..., 2] - quick[..., 1]).sum(axis=1)
    drive += fitted.abruptness * cues.body_swing(trunk, beats=0.3)
    sway = cues.manner.sway * vigour(cues)[:, None] * (fitted.trunk_gain * cues.body_swing(trunk, beats=5) + drive)
    sway *= cues.idle[:, None] ** _IDLENESS_EXPONENTS
    return capped(sway, _TRUNK_CAP * max(cues.manner.sway, 1))


def _with_head(cues: Cues, motion: Motion, head: int, sway: Array) -> Motion:
    """The head keeps looking where it did, and swings further by itself. A rig without a neck bends the chest."""
    neck = motion.skeleton.between(cues.roles.chest, head)
    has_neck = len(neck) > 1
    if not has_neck:
        neck = [cues.roles.chest]
    world = placement(cues.motion, neck[-1]).rotation
    own = cues.fitted.head_gain * cues.body_swing(world, beats=0.8)
    own += cues.fitted.abruptness * cues.body_swing(world, beats=0.3)
    astray = cues.fitted.head_wander * cues.whims(Whim.HEAD, (3, 12), 3) * _HEAD_STRAYS * cues.stands[:, None]
    nod = capped(cues.manner.looseness * (own + astray), _HEAD_CAP) * cues.idle[:, None]
    if has_neck:
        nod -= _HEAD_KEEPS_AIM * sway
    for joint in neck:
        motion = cues.turned(motion, joint, nod / len(neck))
    return motion


def with_trunk(cues: Cues, motion: Motion, pelvis_turn: Array) -> Motion:
    """`pelvis_turn`, (frames, 3), is what the legs ask of the hips. The back undoes it."""
    roles = cues.roles
    sway = _sway(cues)
    spine = motion.skeleton.spine()
    lower_back = spine[: max(len(spine) // 2, 1)]
    in_hips = _IN_HIPS * sway + pelvis_turn
    motion = cues.turned(motion, roles.hips, in_hips)
    for joint in lower_back:
        motion = cues.turned(motion, joint, (sway - in_hips) / len(lower_back))
    # The chest rights itself a little, and the arms keep their aim.
    righting = sway * _RIGHTING
    motion = cues.turned(motion, roles.chest, -righting)
    for side, arm in enumerate(roles.arms):
        keeps_aim = _ARMS_KEEP_AIM * free_arms(cues.motion)[:, side, None]
        motion = cues.turned(motion, arm.upper, keeps_aim * (righting - sway))
    return motion if roles.head is None else _with_head(cues, motion, roles.head, sway)
