"""Emphasis on real jumps and kicks, the paper's validation of expressivity, cloning, and the baseline."""

from dataclasses import astuple

import numpy as np
from common import DATA, measured, run
from measure import skate

from motion_style.core.analysis.expressivity import AXES, estimates, measure
from motion_style.core.analysis.gesture import habits
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files

from support import gestures

np.set_printoptions(precision=2, suppress=True, linewidth=160)

patterns = [
    "cmu/bvh/01_01*",
    "cmu/bvh/1[01]_01*",
    "cmu/bvh/jump*",
    "cmu/asf-amc/02_04*",
    "cmu/bvh-daz*/*",
    "cmu/bvh-iclone/002_04*",
    "xia/*_16_*",
    "xia/*_22_*",
    "bandai*/*kick*",
]
sources = [files.read(path) for pattern in patterns for path in sorted(DATA.glob(pattern))]
rises = [skate(measured(run(source, "emphasize"))) - skate(measured(source)) for source in sources]
print(f"emphasize on {len(rises)} jumps and kicks: skate changes by {min(rises):+.1f} to {max(rises):+.1f} cm/s")
jump = files.read(DATA / "cmu/asf-amc/02_04.amc")
lowest = [positions(source.motion, [0])[..., 2].min() for source in (jump, run(jump, "emphasize"))]
print(f"the crouch of 02_04 is {100 * (lowest[0] - lowest[1]):.1f} cm deeper")

ten, values = [files.read(next(DATA.glob(name))) for name in gestures.TEN], np.linspace(-1, 1, 9)
for name, other in (("spatial", "temporal"), ("temporal", "spatial"), ("fluidity", "spatial"), ("power", "spatial")):
    found = [
        estimates(measure(run(s, f"expressivity {name}={v}").motion), measure(s.motion)) for s in ten for v in values
    ]
    errors = np.abs(np.reshape([each[name] for each in found], (10, 9)) - values)
    crosstalk = np.abs([each[other] for each in found])
    print(
        f"{name}: mean error {errors.mean():.3f}; moves {other} by {crosstalk.mean():.3f}, at most "
        f"{crosstalk.max():.2f}"
    )
    if name == "spatial":
        print(
            "  each axis:",
            {
                axis: round(np.abs(np.reshape([each[axis] for each in found], (10, 9)) - values).mean(), 2)
                for axis in AXES
            },
        )

for name in ("activation", "repetition"):
    results = [[run(source, f"expressivity {name}={value}").motion for value in values[::2]] for source in ten]
    for source, own in zip(ten, results, strict=True):
        found = [habits.estimates(habits.measure(motion), habits.measure(source.motion))[name] for motion in own]
        moved = [estimates(measure(motion), measure(source.motion)) for motion in own]
        most = [max(abs(each[other]) for each in moved) for other in ("spatial", "temporal")]
        peaks = [gestures.strokes(motion.performance()) for motion in own]
        print(f"{name} reads {np.array(found)}, with peaks {peaks}; spatial and temporal move by {np.array(most)}")

shares = []
for gesture in ("guide", "bye"):
    normal = files.read(DATA / f"bandai-namco/dataset-1_{gesture}_normal_001.bvh")
    for style in gestures.STYLES:
        path = DATA / f"bandai-namco/dataset-1_{gesture}_{style}_001.bvh"
        shares.append(
            gestures.progress(
                normal.motion, files.read(path).motion, run(normal, f"clone_expressivity source={path}").motion
            )
        )
print(
    "cloning, reach and speed: cases",
    np.isfinite(shares).sum(axis=0),
    "from",
    np.nanmin(shares, axis=0),
    "to",
    np.nanmax(shares, axis=0),
)

paths = [path for name in ("Wave", "Point", "Signal") for path in DATA.glob(f"kinder-gator/Adults/*{name}*")]
print("baseline:", np.median([astuple(measure(files.read(path).motion)) for path in paths], axis=0).round(3).tolist())
print("habits:", np.mean([astuple(habits.measure(files.read(path).motion)) for path in paths], axis=0).round(3))
