"""Fit the coefficients of a child's manner to some of Kinder-Gator's people and actions, and print them.

It matches the means of plain measures of what children do, and keeps each coefficient within a factor of two of a
value that was chosen by eye. No classifier takes part.
"""

from dataclasses import astuple
from multiprocessing import Pool

import numpy as np
from common import DATA
from scipy.ndimage import gaussian_filter1d

from motion_style.core.anatomy import measurements
from motion_style.core.clip.kinematics import positions
from motion_style.core.effects.acting.child.traits import Coefficients
from motion_style.core.effects.base import Context
from motion_style.core.effects.scope import Scope
from motion_style.core.effects.size.child import Child, child
from motion_style.core.formats import files
from motion_style.core.recipes.solving import solve_proposal

from support import kinder_gator

BY_EYE = Coefficients(
    hurry=1.1,
    arm_gain=0.8,
    arm_trim=0.18,
    arm_lag=0.3,
    arm_inequality=0.12,
    elbow_inequality=0.25,
    elbow_opening=0.1,
    arm_spread=0.06,
    arm_wander=0.06,
    trunk_gain=0.8,
    trunk_drive=0.07,
    twist_drive=0.5,
    recoil=0.1,
    abruptness=0.9,
    head_gain=0.8,
    head_wander=0.04,
    knee_opening=0.09,
    wander_gain=0.8,
    bounce_gain=2.0,
    spring=0.015,
    tiptoe=0.025,
    weight_shift=0.02,
    hip_drop=0.06,
    loose_knee=0.12,
    stance=0.08,
    scatter=0.06,
    lift_gain=1.5,
)
PULL = 0.3  # standard deviations of one measure that are worth a factor of e in a coefficient
FURTHEST = np.log(2)
KINECT_NOISE = 0.05  # seconds


def line(start, end):
    return (end - start) / np.linalg.norm(end - start, axis=-1, keepdims=True)


def degrees(a, b):
    return np.degrees(np.arccos((a * b).sum(axis=-1).clip(-1, 1)))


def traits(motion):
    """Lengths are in legs. All but the last four are logarithms."""
    roles = motion.skeleton.roles
    at = gaussian_filter1d(positions(motion), KINECT_NOISE * motion.rate, axis=0) / measurements.leg_length(motion)
    hip, knee, ankle = np.moveaxis(at[:, [leg.joints for leg in roles.legs]], 2, 0)
    shoulder, elbow, wrist = np.moveaxis(at[:, [arm.joints for arm in roles.arms]], 2, 0)
    seat, collar = hip.mean(axis=1), shoulder.mean(axis=1)
    lines = {
        "trunk": line(seat, collar),
        "neck": line(collar, at[:, roles.top]),
        "shoulders": line(shoulder[:, 0], shoulder[:, 1]),
        "upper arms": line(shoulder, elbow),
        "forearms": line(elbow, wrist),
        "thighs": line(hip, knee),
    }
    speeds = {name: np.linalg.norm(np.diff(way, axis=0), axis=-1) * motion.rate for name, way in lines.items()}
    knees = degrees(lines["thighs"], line(knee, ankle))
    elbows = degrees(lines["upper arms"], lines["forearms"])
    raised = degrees(lines["upper arms"], -lines["trunk"][:, None])
    sizes = {f"{name}: range": np.linalg.norm(way.std(axis=0), axis=-1).mean() for name, way in lines.items()}
    sizes |= {f"{name}: speed": np.sqrt((speed**2).mean()) for name, speed in speeds.items()}
    for name, way in lines.items():
        acceleration = np.linalg.norm(np.diff(way, 2, axis=0), axis=-1) * motion.rate**2
        sizes[f"{name}: abruptness"] = np.sqrt((acceleration**2).mean() / (speeds[name] ** 2).mean())
    sizes |= {
        "arms held out": np.percentile(raised, 10),
        "unequal arms": np.abs(np.diff(raised)).mean(),
        "unequal elbows": np.abs(np.diff(elbows)).mean(),
        "unequal knees": np.abs(np.diff(knees)).mean(),
        "hips: level range": np.linalg.norm(seat[:, :2].std(axis=0)),
        "hips: rise and fall": seat[:, 2].std(),
        "stance": np.median(np.linalg.norm((ankle[:, 0] - ankle[:, 1])[:, :2], axis=1)),
        "feet: level range": np.linalg.norm(ankle[..., :2].std(axis=0), axis=-1).mean(),
        "feet: lift": ankle[..., 2].std(axis=0).mean(),
    }
    return {name: np.log(size) for name, size in sizes.items()} | {
        "arms in step": np.corrcoef(speeds["forearms"].T)[0, 1],
        "legs in step": np.corrcoef(speeds["thighs"].T)[0, 1],
        "knee bend": knees.mean(),
        "elbow bend": elbows.mean(),
    }


people, actions = kinder_gator.fitted_on(DATA)
groups = [
    [
        path
        for path in kinder_gator.takes(DATA, group)
        if kinder_gator.person(path) in people and kinder_gator.action(path) in actions
    ]
    for group in ("Adults", "Children")
]
adults, children = ([files.read(path).motion for path in paths] for paths in groups)


def table(clips):
    return np.array([list(traits(clip).values()) for clip in clips])


def coefficients(logs):
    return Coefficients(*(float(f"{value:.2g}") for value in astuple(BY_EYE) * np.exp(logs)))


def made(logs):
    """Each clip has another seed, so that the fit is to none of them."""
    edits = [child(m, Child(seed=seed), Context.whole(m), coefficients(logs)) for seed, m in enumerate(adults, 1)]
    return table(solve_proposal(edit, Scope()).motion for edit in edits).mean(axis=0)


if __name__ == "__main__":
    wanted = table(children)
    real = np.vstack([table(adults), wanted])
    done = np.array([kinder_gator.action(path) for paths in groups for path in paths])
    spread = (real - [real[done == action].mean(axis=0) for action in done]).std(axis=0)
    logs = np.zeros(len(astuple(BY_EYE)))
    with Pool(2) as pool:
        for _ in range(2):
            now, *nudged = pool.map(made, [logs, *(logs + 0.3 * np.eye(len(logs)))])
            slopes = (np.array(nudged) - now).T / 0.3 / spread[:, None]
            miss = (wanted.mean(axis=0) - now) / spread
            rows = np.vstack([slopes, PULL * np.eye(len(logs))])
            logs += np.linalg.lstsq(rows, np.append(miss, -PULL * logs), rcond=None)[0]
            logs = logs.clip(-FURTHEST, FURTHEST)
    print("standard deviations from the children: the adults, and the result")
    gaps = (np.array([real[: len(adults)].mean(axis=0), made(logs)]) - wanted.mean(axis=0)) / spread
    for name, (before, after) in zip(traits(adults[0]), gaps.T, strict=True):
        print(f"{name:22} {before:+.2f} {after:+.2f}")
    print(coefficients(logs))
