"""Kinder-Gator's tables, read without the add-on."""

import csv

import numpy as np
from scipy.spatial.transform import Rotation

from motion_style.core.kinematics import positions


def median_error(path, motion):
    """Metres between the clip and its table, after one rigid alignment of the whole take."""
    header, *rows = (row for row in csv.reader(path.read_text().splitlines()) if row)
    table = np.array([row[:61] for row in rows], float)
    times, first = np.unique((table[:, 0] - table[0, 0]) / 1000, return_index=True)
    columns = [table[first, header.index(joint + axis)] for joint in motion.skeleton.names for axis in "XYZ"]
    seen = np.stack([np.interp(motion.times, times, column) for column in columns], axis=1).reshape(-1, 3)
    seen, found = (points - points.mean(axis=0) for points in (seen, positions(motion).reshape(-1, 3)))
    return np.median(np.linalg.norm(Rotation.align_vectors(found, seen)[0].apply(seen) - found, axis=1))
