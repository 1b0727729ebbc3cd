"""The tracker: against MuJoCo, by stiffness and rate, its speed, and its looks, which `quick` leaves out."""

import sys
import time
from pathlib import Path

import numpy as np
from common import DATA, SCRATCH

import gauntlet  # isort: skip

from motion_style.core.analysis.physics import body, torques
from motion_style.core.clip import cycles, timing
from motion_style.core.formats import files

from support import clips, physics

takes = [files.read(path).motion.performance() for path in gauntlet.CLIPS]
errors = []
for take in (timing.at_exact_rate(take, 120).take(slice(0, 600)) for take in takes):
    placed = body.Placed.of(body.of_clip(take), take).without_noise(7.5)
    theirs = physics.inverse_dynamics(placed)[:, 1:]
    errors.append(np.linalg.norm(torques.hanging(placed)[1:-1, 1:] - theirs) / np.linalg.norm(theirs))
print(f"torques differ from MuJoCo's by {np.mean(errors):.2%} RMS, on the worst take {np.max(errors):.2%}")

for stiffness in (4, 2, 1, 0.5, 0.3, 0.1):
    errors = [physics.limb_error(take, clips.run(take, f"simulate stiffness={stiffness}")) for take in takes]
    print(
        f"stiffness {stiffness}: limbs off by {np.mean(errors):.1f}°, on the worst take {np.max(errors):.1f}°",
        flush=True,
    )

for step in ("simulate", "simulate stiffness=0.3", "simulate strength=0.2 load=15"):
    errors = []
    for take in (take.take(slice(0, (len(take) - 1) // 4 * 4 + 1)) for take in takes if take.rate > 119):
        fast, slow = clips.run(take, step), clips.run(timing.at_rate(take, take.rate / 4), step)
        errors.append(physics.limb_error(fast.take(slice(None, None, 4)), slow))
    print(
        f"{step}: 30 and 120 fps differ by {np.mean(errors):.2f}°, on the worst take {np.max(errors):.2f}°", flush=True
    )

walk = files.read(DATA / "cmu/bvh/02_01.bvh").motion.performance()
cycle = clips.run(timing.at_rate(walk, 30), "loop")
for frames in (300, 3000):
    for step in ("simulate", "simulate stiffness=0.3", "simulate strength=0.2 load=15"):
        times = []
        for _ in range(3):
            long = cycles.continued(cycle, "repeats", 0, frames).take(slice(0, frames)).as_one_off()
            start = time.perf_counter()
            clips.run(long, step)
            times.append(time.perf_counter() - start)
        print(f"{step}, {frames} frames: {long.duration / min(times):.0f} times real time", flush=True)

if "quick" not in sys.argv:
    gauntlet.EFFECTS = {f"stiffness {own}": ["--step", f"simulate stiffness={own}"] for own in (1, 0.3)}
    gauntlet.EFFECTS["load"] = ["--step", "simulate load=15"]
    gauntlet.run(gauntlet.CLIPS, Path(SCRATCH.name), verbose=True)
