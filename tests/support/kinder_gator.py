"""Kinder-Gator's tables, read without the add-on."""

import csv
import re

import numpy as np
from scipy.spatial.transform import Rotation

from motion_style.core.clip.kinematics import positions


def action(path):
    return re.search(r"_\d+-(.*)-\d+$", path.stem)[1]


def person(path):
    return re.search(r"p(\d+)_", path.stem)[1]


def takes(data, group):
    return sorted(data.glob(f"kinder-gator/{group}/*.csv"))


def fitted_on(data):
    """The people and the actions that the child's manner was fitted to: four of each six, and every other one."""
    people = [name for group in ("Adults", "Children") for name in sorted(set(map(person, takes(data, group))))[:4]]
    return people, sorted(set(map(action, takes(data, "Adults"))))[::2]


def median_error(path, motion):
    """Metres between the clip and its table, after one rigid alignment of the whole take."""
    header, *rows = (row for row in csv.reader(path.read_text().splitlines()) if row)
    table = np.array([row[:61] for row in rows], float)
    times, first = np.unique((table[:, 0] - table[0, 0]) / 1000, return_index=True)
    columns = [table[first, header.index(joint + axis)] for joint in motion.skeleton.names for axis in "XYZ"]
    seen = np.stack([np.interp(motion.times, times, column) for column in columns], axis=1).reshape(-1, 3)
    seen, found = (points - points.mean(axis=0) for points in (seen, positions(motion).reshape(-1, 3)))
    return np.median(np.linalg.norm(Rotation.align_vectors(found, seen)[0].apply(seen) - found, axis=1))
