"""Writing joint positions as CSV: a row for each frame, in milliseconds and metres, Y up."""

import csv
from pathlib import Path

import numpy as np

from ..clip.kinematics import positions
from ..clip.motion import Motion
from .axes import y_up
from .disk.writing import replacing
from .rows import as_text


def write_table(path: Path, motion: Motion) -> None:
    joints = motion.skeleton.bones()
    header = ["Timestamp", *(as_text(motion.skeleton.names[j] + axis) for j in joints for axis in "XYZ")]
    rows = np.column_stack([1000 * motion.times, y_up(positions(motion, joints)).reshape(len(motion), -1)])
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(header)
        np.savetxt(file, rows, fmt=["%.4f"] + ["%.6f"] * 3 * len(joints), delimiter=",")
