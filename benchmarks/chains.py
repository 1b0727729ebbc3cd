"""Seeded chains of three unlike clips. Give a first seed for another thirty."""

import sys

import numpy as np
from common import DATA, measured
from measure import jolt, skate

from motion_style.core.anatomy.retargeting import retarget_clip
from motion_style.core.clip import timing
from motion_style.core.formats.source import Source

from support import chains, clips

first_seed = int(sys.argv[1]) if sys.argv[1:] else 0
rows = []
for seed in range(first_seed, first_seed + 30):
    paths = chains.drawn(DATA, seed)
    a, b, c = sources = [chains.clip(path) for path in paths.values()]
    edit = clips.edit(a, "transition to=b,c", b=b, c=c)
    parts = [a, *(timing.at_exact_rate(retarget_clip(other, a, "").motion, a.rate) for other in (b, c))]
    hardest = chains.at_joins(edit, chains.hips_acceleration(edit.motion), 1.5)
    own = max(chains.hips_acceleration(source).max() for source in [*sources, *parts])
    figures = np.array([[measure(measured(Source(m))) for measure in (skate, jolt)] for m in (*sources, edit.motion)])
    ratios = figures[3] / figures[:3].max(axis=0)
    rows.append([chains.kept(edit, list(paths), parts), hardest <= max(6, own) + 0.01, (ratios <= [1.1, 1.25]).all()])
    if not all(rows[-1]):
        names = ", ".join(path.stem for path in paths.values())
        print(f"{seed} {names}: {rows[-1]}, {hardest:.1f} against {own:.1f} m/s², skate and jolt × {ratios.round(2)}")
print("Of 30, all actions kept, within the acceleration, and within skate and jolt:", np.sum(rows, axis=0))
