"""What moods do beyond a pose. Usage: moods.py [gestures] [kicks] [directions] [elder]"""

import csv
import sys
from itertools import pairwise

import numpy as np
from common import DATA

from motion_style.core.analysis import signals
from motion_style.core.clip.kinematics import positions
from motion_style.core.clip.skeleton import ends
from motion_style.core.contact.feet import find_contacts
from motion_style.core.formats import files
from motion_style.core.maths.filters import runs, smooth
from motion_style.core.recipes import presets, runner
from motion_style.core.recipes.step import words_of

from support.geometry import norm

GESTURES = [
    "bandai-namco/*_[bgcr][yuae][eils]*_normal_001.bvh",
    "bandai-namco-2/*_[wr]a[vi]*_normal_001.bvh",
    "cmu/*/13_26*",
]
KICKS = ["xia/neutral_22*", "bandai-namco/*kick*", "cmu/bvh-daz-karate/*.bvh"]
WALKS = [
    "cmu/asf-amc/02_0[12]*.amc",
    "turns/16_1[15]*",
    "xia/neutral_01_000.bvh",
    "bandai-namco/*walk_normal_001.bvh",
    "cmu/styles/91_02*",
]
parts = sys.argv[1:] or ["gestures", "kicks", "directions", "elder"]


def read(patterns):
    return {path.stem: files.read(path).motion.performance() for own in patterns for path in sorted(DATA.glob(own))}


def after(motion, step):
    return runner.run(presets.steps_of(*words_of(step)), motion, {}).motion


def top_speed(motion):
    """Of the faster wrist: the 98th percentile."""
    wrists = positions(motion, ends(motion.skeleton.roles.arms))
    return np.percentile(norm(np.diff(wrists, axis=0)).max(axis=1), 98) * motion.rate


def head_sway(motion):
    head = positions(motion, [motion.skeleton.roles.top])[:, 0]
    return norm(head - smooth(head, 1, motion.rate)).mean()


def kick_height(motion):
    return np.ptp(positions(motion, ends(motion.skeleton.roles.legs))[..., 2])


def spread(ratios):
    return f"× {np.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def landings(motion):
    """The frames at which either foot lands, and where, (landings, 2)."""
    ankles, down = positions(motion, ends(motion.skeleton.roles.legs)), find_contacts(motion).any(axis=2)
    return [
        [(start, ankles[(start + stop) // 2, side, :2]) for start, stop in runs(down[:, side]) if start]
        for side in range(2)
    ]


if "gestures" in parts:
    takes = read(GESTURES)
    for name in ("Angry", "Happy", "Sad", "Tired", "Old"):
        results = [
            [after(own, f"preset name={name} keep_timing={keep}") for own in takes.values()] for keep in (False, True)
        ]
        speeds = [
            spread([top_speed(b) / top_speed(a) for a, b in zip(takes.values(), own, strict=True)]) for own in results
        ]
        sway = spread([head_sway(b) / head_sway(a) for a, b in zip(takes.values(), results[0], strict=True)])
        print(f"{name} on {len(takes)} gestures: top speed {speeds[0]}, with Keep Timing {speeds[1]}; head sway {sway}")
if "kicks" in parts:
    takes = read(KICKS)
    for name in ("Old", "Sad", "Angry"):
        ratios = [kick_height(after(own, f"preset name={name}")) / kick_height(own) for own in takes.values()]
        print(f"{name} on {len(takes)} takes of kicks: height {spread(ratios)}")
if "directions" in parts:
    (take,) = read(["turns/09_12*"]).values()
    moves = np.diff(smooth(signals.body_path(take)[:, :2], 0.3, take.rate), axis=0)
    angles = np.degrees(np.abs(np.angle((moves @ [1, 1j]) * 1j * np.exp(-1j * signals.heading(take)[1:]))))
    ways = {"forwards": angles < 30, "sideways": np.abs(angles - 90) < 30, "backwards": angles > 150}
    for name in ("Old", "Sad"):
        result = after(take, f"preset name={name} world=scale")
        at = np.linspace(0, len(result) - 1, len(take))
        path = np.column_stack([np.interp(at, range(len(result)), axis) for axis in signals.body_path(result)[:, :2].T])
        steps = norm(np.diff(smooth(path, 0.3, take.rate), axis=0))
        print(
            f"{name} on 09_12:",
            *(f"{way} × {steps[own].sum() / norm(moves)[own].sum():.2f}" for way, own in ways.items()),
        )
if "elder" in parts:
    norms = list(
        csv.reader((DATA / "child-gait/norms/Normals.txt").read_text(errors="replace").splitlines(), delimiter=";")
    )
    takes, inside = read(WALKS), []
    for age, sex, (name, take) in (
        (a, s, own) for a in (70, 80, 88) for s in ("any", "male", "female") for own in takes.items()
    ):
        result = after(take, f"elder age={age} sex={sex}")
        strides = [(b[0] - a[0], norm(b[1] - a[1])) for foot in landings(result) for a, b in pairwise(foot)]
        frames, metres = np.median(strides, axis=0)
        found = 100 * metres * result.rate / frames, 120 * result.rate / frames, 100 * metres
        bands = [row for row in norms[2:] if row[0].lower() in (("male", "female") if sex == "any" else (sex,))]
        bands = [
            np.array([row[4:6], row[6:8], row[12:14]], float) for row in bands if int(row[1]) <= age <= int(row[2])
        ]
        inside.append(all(((band[:, 0] <= found) & (found <= band[:, 1])).all() for band in bands))
        if not inside[-1]:
            print(f"  {name} at {age}, {sex}: %.0f cm/s, %.0f steps a minute, %.0f cm" % found)
    print(f"elder is inside the norms of speed, cadence and stride in {sum(inside)} of {len(inside)} results")
