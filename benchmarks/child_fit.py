"""Fit the coefficients of a child's manner on every other action of Kinder-Gator, and print them.

It matches the mean of the judge's features, and stays near values that were chosen by looking at renders.
"""

from dataclasses import astuple, replace
from multiprocessing import Pool

import numpy as np
from common import DATA

from motion_style.core.effects.base import Context
from motion_style.core.effects.size.child import Child, child
from motion_style.core.effects.size.manner import Coefficients
from motion_style.core.formats import files

import child_judge
from support import kinder_gator

BY_EYE = np.array([1.2, 0.06, 0.1, 0.1, 1.0, 0.4, 1.5, 1.5, 2.0, 0.025, 1.2, 0.7, 0.08, 0.02])
PULL = 0.25  # standard deviations of one feature that are worth a factor of e in a coefficient

groups = [kinder_gator.takes(DATA, group, fitted=True) for group in ("Adults", "Children")]
adults, children = ([files.read(path) for path in paths] for paths in groups)


def features(source):
    return list(child_judge.features(kinder_gator.as_judged(source, child_judge)).values())


def made(logs):
    fitted = Coefficients(*(BY_EYE * np.exp(logs)))
    return np.mean(
        [features(replace(s, motion=child(s.motion, Child(), Context.whole(s.motion), fitted).motion)) for s in adults],
        axis=0,
    )


if __name__ == "__main__":
    wanted = np.array([features(source) for source in children])
    real = np.vstack([[features(source) for source in adults], wanted])
    actions = np.array([kinder_gator.action(path) for paths in groups for path in paths])
    spread = (real - [real[actions == action].mean(axis=0) for action in actions]).std(axis=0)
    # Features that vary together count once, or a classifier would find the rare mixture that the fit left.
    kinds = np.char.add(actions, np.where(np.arange(len(real)) < len(adults), "adult", "child"))
    values, axes = np.linalg.eigh(np.corrcoef((real - [real[kinds == kind].mean(axis=0) for kind in kinds]).T))
    whitened = np.vstack([np.eye(len(values)), 0.3 * axes @ np.diag((values + 0.15) ** -0.5) @ axes.T])
    logs = np.log(astuple(Coefficients()) / BY_EYE)
    with Pool(2) as pool:
        for _ in range(3):
            now, *nudged = pool.map(made, [logs, *(logs + 0.2 * np.eye(len(logs)))])
            slopes, miss = (np.array(nudged) - now).T / 0.2 / spread[:, None], (wanted.mean(axis=0) - now) / spread
            logs += np.linalg.lstsq(
                np.vstack([whitened @ slopes, PULL * np.eye(len(logs))]),
                np.append(whitened @ miss, -PULL * logs),
                rcond=None,
            )[0].clip(-0.7, 0.7)
            print(
                f"distance {np.sqrt((miss**2).mean()):.3f}, next",
                Coefficients(*(float(f"{v:.2g}") for v in BY_EYE * np.exp(logs))),
                flush=True,
            )
