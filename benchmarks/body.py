"""Everyday effects on takes of every kind, judged by the outside tool looks.py. Needs `motion-style` on the PATH."""

from pathlib import Path

import numpy as np
from common import DATA, SCRATCH
from gauntlet import CLIPS, run

from motion_style.core.analysis.flight import centre_height, fall, free_falls
from motion_style.core.formats import files
from motion_style.core.recipes import presets, runner

OTHER_TAKES = [
    "cmu/bvh/01_01.bvh",
    "cmu/bvh/1[013]_*.bvh",
    "cmu/asf-amc/02_0[34].amc",
    "cmu/bvh-daz-karate/*.bvh",
    *(f"cmu/styles/137_{number}_*.amc" for number in ("04", "08", "16", "33", "38", "42")),
    *(f"xia/{take}_000.bvh" for take in ("angry_1[36]", "childlike_1[68]", "depressed_18", "proud_22")),
    *(f"bandai-namco/*_{take}_001.bvh" for take in ("kick_normal", "call_*", "respond_*", "guide_happy", "bow_child*")),
    "bvh-dialects/[frm]*/*",
    "kinder-gator/Adults/POSE-p565_1[234]*",
]


def fall_in_highest_jump(motion):
    take_off, landing = max(free_falls(motion), key=np.ptp)
    return fall(centre_height(motion)[take_off : landing + 1], motion.rate)


others = [path for pattern in OTHER_TAKES for path in sorted(DATA.glob(pattern))]
for name, takes in (("first", CLIPS), ("second", others)):
    print(f"The {name} set, of {len(takes)} takes:")
    run(takes, Path(SCRATCH.name, name), verbose=True)

jump = files.read(DATA / "cmu/asf-amc/02_04.amc")
print(f"The centre of mass in CMU 02_04 falls at {fall_in_highest_jump(jump.motion):.1f} m/s²")
for name in ("Sad", "Tired", "Old", "Happy"):
    styled = runner.run_on_file(jump, presets.find(name).steps).motion
    print(f"  after {name}: {fall_in_highest_jump(styled):.1f}")
