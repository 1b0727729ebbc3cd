"""Arrays of joint positions, as text-to-motion models write them after HumanML3D (Guo et al. 2022)."""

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

_RATE = 20.0
_NAMES = {len(names): names for names in (tuple(JOINTS), (*JOINTS, "left_hand", "right_hand"))}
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
    raise MotionError(f"The array's shape is {values.shape}. Save joints as frames × 22 × 3, in SMPL's order.")


def read_joint_array(path: Path, given_rate: float | None, subject: str | None) -> Cloud:
    takes = _takes(read_array(path))
    if subject not in (None, *map(str, range(1, len(takes) + 1))):
        raise MotionError(f"The array has no take '{subject}'. Give a number from 1 to {len(takes)}.")
    points = np.array(takes[int(subject or 1) - 1])
    check_length(len(points), points.shape[1])
    points[(points == 0).all(axis=(1, 2))] = np.nan  # which pads a batch's shorter takes
    points[~(np.abs(points) < MAX_NUMBER).all(axis=2)] = np.nan
    notes = []
    if not given_rate:
        notes.append(Note.assumed(f"The array holds no times, so HumanML3D's {_RATE:g} fps is assumed."))
    if len(takes) > 1 and not subject:
        notes.append(Note.assumed(f"Of {len(takes)} takes this is the first. Give another's number as Subject."))
    rate = given_rate or _RATE
    return Cloud(_NAMES[points.shape[1]], points, np.arange(len(points)) / rate, rate, notes=tuple(notes), usual_up="Y")
