"""SMPL's poses (Loper et al. 2015), as AMASS holds them (Mahmood et al. 2019), on a body of our own.

SMPL rests in a T-pose with unturned joints, Y up and facing Z, so its turns fit any body that rests so.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...anatomy import measurements
from ...anatomy.recognition import Corrections
from ...clip.kinematics import positions
from ...clip.motion import Motion, unit_scales
from ...clip.skeleton import Skeleton
from ...clip.timing import check_length
from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array, Y, length
from ...notes import Note
from .. import axes
from ..fitting import bodies, upright
from ..source import Source
from ..text import MAX_NUMBER
from .arrays import read_arrays
from .common import frame_rate

# SMPL's joints in their order: our name for each, its parent, and its offset in metres on a body of 1.75 m, Z up.
JOINTS = {
    "pelvis": ("Hips", -1, (0, 0, 0.98)),
    "left_hip": ("HipLeft", 0, (0.085, 0, -0.075)),
    "right_hip": ("HipRight", 0, (-0.085, 0, -0.075)),
    "spine1": ("Spine", 0, (0, 0.02, 0.11)),
    "left_knee": ("KneeLeft", 1, (0.02, 0, -0.415)),
    "right_knee": ("KneeRight", 2, (-0.02, 0, -0.415)),
    "spine2": ("Spine1", 3, (0, -0.01, 0.13)),
    "left_ankle": ("AnkleLeft", 4, (-0.01, 0.035, -0.415)),
    "right_ankle": ("AnkleRight", 5, (0.01, 0.035, -0.415)),
    "spine3": ("Chest", 6, (0, -0.015, 0.06)),
    "left_foot": ("FootLeft", 7, (0.025, -0.13, -0.055)),
    "right_foot": ("FootRight", 8, (-0.025, -0.13, -0.055)),
    "neck": ("Neck", 9, (0, 0.03, 0.21)),
    "left_collar": ("CollarboneLeft", 9, (0.07, 0.02, 0.12)),
    "right_collar": ("CollarboneRight", 9, (-0.07, 0.02, 0.12)),
    "head": ("Head", 12, (0, -0.04, 0.085)),
    "left_shoulder": ("ShoulderLeft", 13, (0.11, 0.01, 0.035)),
    "right_shoulder": ("ShoulderRight", 14, (-0.11, 0.01, 0.035)),
    "left_elbow": ("ElbowLeft", 16, (0.275, 0.025, -0.015)),
    "right_elbow": ("ElbowRight", 17, (-0.275, 0.025, -0.015)),
    "left_wrist": ("WristLeft", 18, (0.255, 0, 0.005)),
    "right_wrist": ("WristRight", 19, (-0.255, 0, 0.005)),
}
_TIPS = {
    "Head": (0, 0, 0.175),
    "WristLeft": (0.17, 0, 0),
    "WristRight": (-0.17, 0, 0),
    "FootLeft": (0, -0.065, 0),
    "FootRight": (0, -0.065, 0),
}
_HEIGHT = 1.75  # metres
_SIZES = np.linspace(0.55, 1.2, 66)  # that the actor may have had, against that body
_USUAL_SIZE_COUNTS = 0.02  # metres a second of slip, for a body twice the size
_USUAL_RATE = 30.0

# What different programs call each array.
_POSES = ("poses", "pose", "smpl_poses", "fullpose")
_ROOT = ("root_orient", "global_orient")
_BODY = ("pose_body", "body_pose")
_TRAVEL = ("trans", "transl", "smpl_trans")
_SCALING = "smpl_scaling"  # of AIST++'s travel
_RATE = ("mocap_framerate", "mocap_frame_rate", "fps", "frame_rate")


def _first(arrays: dict[str, Array], names: tuple[str, ...]) -> Array | None:
    return next((arrays[name] for name in names if name in arrays), None)


def _by_frame(values: Array) -> Array:
    """As (frames, numbers)."""
    if not values.size or not (np.abs(values) < MAX_NUMBER).all():
        raise MotionError("The poses are empty, or not all numbers. Export them again.")
    values = values[0] if values.ndim > 2 and len(values) == 1 else np.atleast_2d(values)
    if values.shape[-2:] == (3, 3) and values.ndim > 2:
        values = quat.to_vector(quat.from_matrix(values))
    return values.reshape(len(values), -1)


def _poses(arrays: dict[str, Array]) -> Array:
    """Rotation vectors, (frames, joints, 3)."""
    whole, root, body = (_first(arrays, names) for names in (_POSES, _ROOT, _BODY))
    if whole is not None:
        poses = _by_frame(whole)
    elif root is not None and body is not None and len(_by_frame(root)) == len(_by_frame(body)):
        poses = np.hstack([_by_frame(root), _by_frame(body)])
    else:
        raise MotionError(
            "The file has no array 'poses', nor 'global_orient' with 'body_pose'. "
            "Use a take, and not a body model or a shape."
        )
    if poses.shape[1] < 3 * len(JOINTS):
        raise MotionError(f"A pose has {poses.shape[1]} numbers, where SMPL's have 66 or more. Use axis-angle poses.")
    return poses[:, : 3 * len(JOINTS)].reshape(len(poses), -1, 3)


def _on_our_body(
    poses: Array, travel: Array, rate: float, corrections: Corrections, usual_up: str
) -> tuple[Motion, list[Note]]:
    names, parents, offsets = zip(*JOINTS.values(), strict=True)
    tips = np.array([_TIPS.get(name, (0, 0, 0)) for name in names], float)
    skeleton = Skeleton(names, parents, quat.identity(len(names)), np.array(offsets), tips)
    rotations = quat.from_vector(axes.z_up(poses))
    translations = np.tile(skeleton.rest_translations, (len(poses), 1, 1))
    translations[:, 0] = axes.z_up(travel)
    motion = Motion(skeleton, rate, quat.continuous(rotations), translations, unit_scales(*rotations.shape[:2]))
    # So far the world is taken to be Y up, as the body is. That of AMASS is Z up.
    points = axes.y_up(positions(motion))
    body = points[:, names.index("Neck")] - points[:, [names.index("AnkleLeft"), names.index("AnkleRight")]].mean(
        axis=1
    )
    up, notes = upright.up_axis(points, body, corrections.up, usual_up)
    turn = quat.multiply(axes.standing_turn(up), quat.inverse(axes.standing_turn(Y)))
    rotations, translations = np.array(motion.rotations), np.array(translations)
    rotations[:, 0] = quat.multiply(turn, rotations[:, 0])
    translations[:, 0] = quat.rotate(turn, translations[:, 0])
    return replace(motion, rotations=rotations, translations=translations), notes


def _actors_size(motion: Motion) -> float:
    """Against our body: the size at which its feet slip least on the file's travel."""
    feet = [joint for joint, name in enumerate(motion.skeleton.names) if name.startswith(("Ankle", "Foot"))]
    clip = motion.performance(at_most=2000)
    if len(clip) < 2:
        return 1.0
    hips = np.diff(clip.translations[:, :1], axis=0) * clip.rate
    from_hips = np.diff(positions(clip, feet), axis=0) * clip.rate - hips
    slips = [length(hips + size * from_hips).min(axis=1).mean() for size in _SIZES]
    return float(_SIZES[np.argmin(slips + _USUAL_SIZE_COUNTS * np.abs(_SIZES - 1))])


def _with_size(motion: Motion, size: float) -> Motion:
    """The body alone, on the same travel."""
    old = motion.skeleton
    translations = motion.translations * size
    translations[:, 0] = motion.translations[:, 0]
    skeleton = replace(old, rest_translations=old.rest_translations * size, tips=old.tips * size)
    return replace(motion, skeleton=skeleton, translations=translations)


def read_smpl(path: Path, corrections: Corrections) -> Source:
    arrays = read_arrays(path, (*_POSES, *_ROOT, *_BODY, *_TRAVEL, *_RATE, _SCALING))
    poses, travel, stated_rate = _poses(arrays), _first(arrays, _TRAVEL), _first(arrays, _RATE)
    check_length(len(poses), len(JOINTS))
    notes = []
    if travel is None:
        notes.append(Note.assumed("The file has no array 'trans', so the hips stay in one place."))
    travel = np.zeros((len(poses), 3)) if travel is None else _by_frame(travel)
    if travel.shape != (len(poses), 3):
        raise MotionError(
            f"The file has {len(poses)} poses, but its travel has the shape {travel.shape}. Export it again."
        )
    if corrections.rate:
        rate = corrections.rate
    elif stated_rate is not None and stated_rate.size == 1:
        rate = frame_rate(stated_rate.item())
    else:
        rate = _USUAL_RATE
        notes.append(Note.assumed(f"The file states no rate, so {rate:g} fps is assumed. Set the rate to change it."))
    if (scaling := arrays.get(_SCALING)) is not None and scaling.size == 1 and 1e-3 < scaling.item() < 1e4:
        travel = travel / scaling.item()
    is_amass = any(name.startswith("mocap") for name in arrays)
    motion, about_up = _on_our_body(poses, travel, rate, corrections, "Z" if is_amass else "Y")
    notes += about_up
    if corrections.height:
        size = corrections.height / _HEIGHT
    else:
        size = _actors_size(motion) if np.ptp(travel, axis=0).any() else 1.0
        notes.append(
            Note.assumed(f"The poses are on a standard body of {size * _HEIGHT:.2f} m, which suits their steps.")
        )
    motion = bodies.on_the_floor(_with_size(motion, size), size * measurements.STANDARD_LEG)
    return bodies.finished(bodies.with_bone_names(motion), corrections, 1.0, plant=True, notes=notes)
