"""Arrays of joint positions, from pose estimators and from text-to-motion models (HumanML3D, Guo et al. 2022)."""

from pathlib import Path

import numpy as np

from ...clip.timing import check_length
from ...errors import MotionError
from ...maths.vectors import Array
from ...notes import Note
from ..fitting.cloud import Cloud
from ..text import MAX_NUMBER
from .arrays import read_array
from .smpl import JOINTS


def _pairs(parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts.split() for side in ("left", "right"))


_HUMAN36M = (
    "pelvis",
    *(f"{side}_{part}" for side in ("right", "left") for part in ("hip", "knee", "ankle")),
    *("spine", "neck", "nose", "headtop"),
    *(f"{side}_{part}" for side in ("left", "right") for part in ("shoulder", "elbow", "wrist")),
)
_COCO = ("nose", *_pairs("eye ear shoulder elbow wrist hip knee ankle"))
_MEDIAPIPE = (
    "nose",
    *(f"{side}_eye{part}" for side in ("left", "right") for part in ("_inner", "", "_outer")),
    *_pairs("ear mouth shoulder elbow wrist pinky index thumb hip knee ankle heel foot_index"),
)
_NAMES = {len(names): names for names in (tuple(JOINTS), (*JOINTS, "left_hand", "right_hand"), _HUMAN36M, _MEDIAPIPE)}
_HUMANML3D_RATE, _VIDEO_RATE = 20.0, 30.0
_A_FACE = 0.25  # share of the body's size
_FEATURES = 263  # in a row of HumanML3D's vectors


def _takes(values: Array) -> Array:
    """As (takes, frames, joints, 3)."""
    if values.ndim == 2 and values.shape[1] / 3 in _NAMES:
        values = values.reshape(len(values), -1, 3)
    takes = values[None] if values.ndim == 3 else values
    if takes.ndim == 4 and takes.size:
        if takes.shape[2] in _NAMES and takes.shape[3] == 3:
            return takes
        if takes.shape[1] in _NAMES and takes.shape[2] == 3:  # time last, as MDM has it
            return np.moveaxis(takes, 3, 1)
    if values.shape[-1:] == (_FEATURES,):
        raise MotionError("These are HumanML3D's 263 features. Save the joints instead, as in its folder new_joints.")
    raise MotionError(
        f"The array's shape is {values.shape}. "
        "Save frames × joints × 3, with 22 joints (SMPL), 17 (Human3.6M or COCO) or 33 (MediaPipe)."
    )


def _names(points: Array) -> tuple[str, ...]:
    """COCO's 17 begin with five on the face, and Human3.6M's with a whole leg."""
    whole = points[np.isfinite(points).all(axis=(1, 2))]
    if points.shape[1] == len(_COCO) and len(whole):
        first_five, body = (np.median(np.ptp(own, axis=1).max(axis=1)) for own in (whole[:, :5], whole))
        return _COCO if first_five < _A_FACE * body else _HUMAN36M
    return _NAMES[points.shape[1]]


def read_joint_array(path: Path, given_rate: float | None, subject: str | None) -> Cloud:
    takes = _takes(read_array(path))
    if subject not in (None, *map(str, range(1, len(takes) + 1))):
        raise MotionError(f"The array has no take '{subject}'. Give a number from 1 to {len(takes)}.")
    points = np.array(takes[int(subject or 1) - 1])
    check_length(len(points), points.shape[1])
    points[(points == 0).all(axis=(1, 2))] = np.nan  # which pads a batch's shorter takes
    points[~(np.abs(points) < MAX_NUMBER).all(axis=2)] = np.nan
    notes, names = [], _names(points)
    is_from_video = names in (_HUMAN36M, _COCO, _MEDIAPIPE)
    rate = given_rate or (_VIDEO_RATE if is_from_video else _HUMANML3D_RATE)
    if not given_rate:
        whose = "" if is_from_video else "HumanML3D's "
        notes.append(Note.assumed(f"The array holds no times, so {whose}{rate:g} fps is assumed."))
    if len(takes) > 1 and not subject:
        notes.append(Note.assumed(f"Of {len(takes)} takes this is the first. Give another's number as Subject."))
    times = np.arange(len(points)) / rate
    return Cloud(
        names,
        points,
        times,
        rate,
        is_level=not is_from_video,
        notes=tuple(notes),
        usual_up="-Y" if is_from_video else "Y",
    )
