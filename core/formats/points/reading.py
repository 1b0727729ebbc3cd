"""Choosing the reader for a file of points."""

from dataclasses import replace
from pathlib import Path

from ...anatomy.recognition import Corrections
from ...errors import MotionError
from ..fitting.bodies import body_of
from ..source import Source
from .c3d_reader import read_c3d
from .joint_arrays import read_joint_array
from .ntu_reader import read_ntu
from .smpl import read_smpl
from .table_reader import read_table
from .trc_reader import read_trc


def read_points(path: Path, corrections: Corrections) -> Source:
    rate, subject = corrections.rate, corrections.subject
    match path.suffix.lower():
        case ".npz" if corrections.markers:
            raise MotionError("The file holds poses, and no points. Read it without Markers Only.")
        case ".npz":
            return read_smpl(path, corrections)
        case ".c3d":
            cloud = read_c3d(path, rate)
        case ".trc":
            cloud = read_trc(path, rate)
        case ".npy" | ".skeleton" as kind:  # whose people have numbers, and whose points have no prefix
            cloud = (read_joint_array if kind == ".npy" else read_ntu)(path, rate, subject)
            corrections = replace(corrections, subject=None)
        case _:
            return body_of(read_table(path, corrections), corrections, path, may_be_a_rig=True)
    return body_of(cloud, corrections, path)
