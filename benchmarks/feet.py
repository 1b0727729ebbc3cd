"""Skate and jolt before and after lock_feet."""

from dataclasses import replace

import numpy as np
from common import DATA, measured, run
from measure import jolt, skate
from real_data.test_feet import WALKS_AND_JUMPS

from motion_style.core.formats import files

from support import clips

print("clips | count | skate before, after (median) | worst skate after | worst jolt ratio")
for pattern, travel in [*((pattern, 1) for pattern in WALKS_AND_JUMPS), ("xia/*_01_*", 1.15)]:
    rows = []
    for path in sorted(DATA.glob(pattern)):
        source = files.read(path)
        source = replace(source, motion=clips.with_hips(source.motion, lambda hips, by=travel: hips * [by, by, 1]))
        before, after = measured(source), measured(run(source, "lock_feet"))
        rows.append((skate(before), skate(after), jolt(after) / jolt(before)))
    usual, worst = np.median(rows, axis=0), np.max(rows, axis=0)
    print(f"{pattern} ×{travel} | {len(rows)} | {usual[0]:.1f}, {usual[1]:.1f} | {worst[1]:.1f} | {worst[2]:.2f}")
