"""A few numbers that stand for a result, taken alike when a release's fixtures are made and when they are tested."""

import numpy as np

from .stored import read_csv
from .terminal import printed

JOINTS = ("Hips", "Head", "Hand.L", "Hand.R", "Shin.L", "Foot.R")
MOMENTS = 4


def result_of(arguments, scratch):
    """The length of what `apply` makes, and where some joints are on some of its frames, in metres."""
    printed("apply", *arguments, "-o", scratch / "joints.csv")
    rows = read_csv(scratch / "joints.csv")
    chosen = [rows[frame] for frame in np.linspace(0, len(rows) - 1, MOMENTS + 1).astype(int)[1:]]
    joints = [[round(float(row[joint + axis]), 4) for joint in JOINTS for axis in "XYZ"] for row in chosen]
    return {"frames": len(rows), "joints": joints}
