"""Presets that fade in between 30% and 60% of takes of every kind, judged by the outside tool looks.py."""

from pathlib import Path

from common import SCRATCH
from gauntlet import CLIPS

from motion_style.core.formats import files
from motion_style.core.recipes import presets, runner

import looks

PRESETS = ("Sad", "Old", "Happy", "Drunk")
plain, faded = (Path(SCRATCH.name, f"{name}.bvh") for name in ("plain", "faded"))


def fade_in(source, name):
    duration = source.motion.duration
    return runner.run_on_file(source, presets.find(name).applied(influence=[(0.3 * duration, 0), (0.6 * duration, 1)]))


for name in PRESETS:
    clean = 0
    for path in CLIPS:
        files.write(plain, source := files.read(path))
        files.write(faded, fade_in(source, name))
        if faults := looks.faults(plain, faded):
            print(f"    {path.stem}: {'; '.join(faults)}")
        clean += not faults
    print(f"{name}: {clean} of {len(CLIPS)} clean", flush=True)
