"""Real gestures, and measures of them that use joint positions alone."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from motion_style.core.clip.kinematics import positions

TEN = [
    "cmu/bvh/13_26.bvh",
    "xia/neutral_18_000.bvh",
    *(f"bandai-namco/dataset-1_{name}_normal_001.bvh" for name in ("bye", "guide", "call", "respond", "punch")),
    *(f"kinder-gator/Adults/*p565*{name}*" for name in ("Wave", "Draw", "Signal")),
]
STYLES = ["active", "childish", "giant", "happy", "not-confident", "sad", "tired"]


def reach_and_speed(motion):
    """Mean wrist-to-hips distance, and the wrists' mean speed between the 93rd and 98th percentiles."""
    roles = motion.skeleton.roles
    at = positions(motion, [roles.hips, *(arm.end for arm in roles.arms)])
    wrists = at[:, 1:] - at[:, :1]
    speeds = np.sort(np.linalg.norm(np.diff(wrists, axis=0), axis=2).ravel()) * motion.rate
    return np.array(
        [np.linalg.norm(wrists, axis=2).mean(), speeds[int(0.93 * len(speeds)) : int(0.98 * len(speeds))].mean()]
    )


def progress(start, model, result):
    """The share of the way to the model, for the measures in which they differ by over 10% and under threefold."""
    a, b, made = map(reach_and_speed, (start, model, result))
    ratio = np.maximum(a / b, b / a)
    return np.where((ratio > 1.1) & (ratio < 3), (made - a) / (b - a), np.nan)


def strokes(motion):
    """Of the wrist that goes furthest: peaks of 3 cm or more, along the principal axis that has most."""
    roles = motion.skeleton.roles
    at = positions(motion, [roles.hips, *(arm.end for arm in roles.arms)])
    wrists = gaussian_filter1d(at[:, 1:] - at[:, :1], 0.03 * motion.rate, axis=0, mode="nearest")
    wrist = wrists[:, np.argmax(np.linalg.norm(np.diff(wrists, axis=0), axis=2).sum(axis=0))]
    counts = []
    for axis in np.linalg.svd(np.diff(wrist, axis=0), full_matrices=False)[2]:
        along = wrist @ axis
        counts.append(sum(len(find_peaks(way * along, prominence=0.03)[0]) for way in (1, -1)))
    return (max(counts) + 1) // 2
