"""Double kicks, the force plate, and the verdicts on real and damaged walks."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DATA, SCRATCH, measured
from measure import jolt, skate

from motion_style.core.analysis.dynamics import Dynamics
from motion_style.core.analysis.quality import GRADES, Judge, Judging
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files

from support import clips, joins

kicks, rows, grades = joins.kicks(DATA), [], {"default": [], "reitsma": []}
for a, b in ((kicks[i], kicks[j]) for i, j in joins.pairs()):
    ours, plain = clips.edit(a.motion, "transition to=b", b=b.motion).motion, joins.crossfade(a.motion, b.motion)
    figures = np.array(
        [
            [measure(measured(replace(a, motion=m))) for measure in (skate, jolt)]
            for m in (a.motion, b.motion, ours, plain)
        ]
    )
    kept = joins.high_kicks(ours) == joins.high_kicks(a.motion) + joins.high_kicks(b.motion)
    rows.append([kept, *(figures[2:] / figures[:2].max(axis=0)).ravel()])
    for profile, found in grades.items():
        judge = Judge([a.motion, b.motion], Judging(profile))
        found.append([judge(m).verdict for clip in (ours, plain) for m in (clip, clips.run(clip, "fix_physics"))])
rows = np.array(rows)
print(f"both kicks kept in {rows[:, 0].sum():.0f} of {len(rows)}")
for name, ratios, column in (("ours", rows[:, 1:3], 0), ("crossfade", rows[:, 3:], 2)):
    print(
        f"{name}: {(ratios <= [1.1, 1.25]).all(axis=1).sum()} within both limits; worst skate and jolt × "
        f"{ratios.max(axis=0).round(2)}"
    )
    for profile, found in grades.items():
        before, after = np.array(found)[:, column : column + 2].T
        print(
            f"  {profile}: {np.bincount(before, minlength=3)} good, mediocre, bad; fix_physics betters "
            f"{(after < before).sum()}, worsens {(after > before).sum()}"
        )

print(f"force plate: {100 * joins.force_plate_error(DATA, Path(SCRATCH.name)):.1f}% of body weight, RMS")
jumps = files.read(DATA / "cmu/bvh/01_01.bvh").motion.performance()
high = positions(jumps, [leg.toe for leg in jumps.skeleton.roles.legs])[..., 2].min(axis=1) > jumps.setup.floor + 0.15
print(f"01_01 in flight: {np.abs(Dynamics.of(jumps).force[high, 2]).mean():.2f} body weights")

walks, judge = [files.read(path).motion for path in joins.walks(DATA)], Judge()
cuts = [
    (judge(clip), when)
    for clip, when in (joins.with_cut(walk, share) for walk in walks for share in (0.3, 0.45, 0.6, 0.75))
]
print("walks:", Counter(GRADES[judge(walk).verdict] for walk in walks))
print("travel × 1.6:", Counter(GRADES[judge(joins.overtravelling(walk)).verdict] for walk in walks))
print(
    "cut:",
    Counter(GRADES[found.verdict] for found, _ in cuts),
    "located:",
    sum(abs(q.seconds(q.worst) - when) <= 0.1 for q, when in cuts),
)
