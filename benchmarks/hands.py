"""What stays of the hands' uses. Usage: hands.py [deeds] [knight] [found]. Needs `motion-style` on the PATH."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from common import DATA, SCRATCH
from deeds import SUITES
from deeds import run as judge

from motion_style.core.contact.hands.uses import GRIP, find_uses
from motion_style.core.formats import files

from support import armed

OTHER_TAKES = [
    "props/14_13*",
    "props/124_01*",
    "xia/[acdp]*_18_*",
    "cmu/bvh-daz-karate/martial_10.bvh",
    "bandai-namco/*kick*",
]
WITHOUT_A_GRIP = [
    "turns/*.amc",
    "xia/*.bvh",
    "bandai-namco-2/*_walk*_001.bvh",
    "bandai-namco-2/*_run_*_001.bvh",
    "bandai-namco/*_[kp]*_normal_001.bvh",
    "cmu/bvh-daz-karate/*.bvh",
    "props/17_10*",
]
parts = sys.argv[1:] or ["deeds", "knight", "found"]


def found(patterns):
    return [path for pattern in patterns for path in sorted(DATA.glob(pattern))]


if "deeds" in parts:
    for name, patterns in (("its own", SUITES["--hands"][2]), ("other", OTHER_TAKES)):
        print(
            f"deeds.py --hands, {name} takes: %d of %d"
            % judge("--hands", found(patterns), Path(SCRATCH.name) / name, True)
        )
if "knight" in parts:
    was, result = armed.depths(DATA / armed.KNIGHT), Path(SCRATCH.name) / "knight.glb"
    for hold in (armed.SWORD_AND_SHIELD, (), ("none",)):
        for preset in ("Child", "Sad", "Old", "Cartoon"):
            line = ["motion-style", "apply", DATA / armed.KNIGHT, "-o", result, "--preset", preset]
            subprocess.run([*line, *(f"--hold={name}" for name in hold)], capture_output=True, check=True)
            deeper = {clip: own - was[clip] for clip, own in armed.depths(result).items()}
            helmet, floor = (np.array([own[columns].max() for own in deeper.values()]) for columns in ([0, 1], [2]))
            print(f"{preset}, holding {hold or 'all'}: of {len(deeper)} clips, over 5 cm deeper", end=" ")
            print(f"in the helmet {(helmet > 0.05).sum()} (at most {100 * helmet.max():.0f} cm),", end=" ")
            print(f"in the floor {(floor > 0.05).sum()}", flush=True)
if "found" in parts:
    gripping = {path.stem: find_uses(files.read(path).motion)[:, GRIP].any() for path in found(WITHOUT_A_GRIP)}
    print(f"Of {len(gripping)} takes without a grip, these get one:", [name for name, own in gripping.items() if own])
