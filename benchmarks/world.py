"""What stays of the set under `world=keep`, by the outside tool deeds.py. Needs `motion-style` on the PATH."""

from pathlib import Path

import numpy as np
from common import DATA, SCRATCH, run
from deeds import SUITES, Pair, hips, seat, treads
from deeds import run as judge

from motion_style.core.formats import files
from motion_style.core.recipes import presets, runner

OPEN_FLOOR = ["turns/16_1[157]*", "turns/16_3[35]*", "cmu/bvh/02_01.bvh", "xia/neutral_01_00[01].bvh"]
OTHER_TAKES = [
    "world/01_02*",
    "world/14_35*",
    "world/127_25*",
    "actions/14_27*",
    "cmu/bvh/02_01.bvh",
    "xia/neutral_01_00[01].bvh",
    "xia/neutral_13_000.bvh",
    "bandai-namco/*_walk_normal_001.bvh",
    "forger-2013/*walk*_100_000.bvh",
]


def found(patterns):
    return [path for pattern in patterns for path in sorted(DATA.glob(pattern))]


def pair(source, result):
    paths = [Path(SCRATCH.name, name) for name in ("source.bvh", "result.bvh")]
    files.write(paths[0], source), files.write(paths[1], result)
    return Pair(*paths)


def stride(source, world, preset):
    """The median way of the hips from one passing of the feet to the next."""
    steps = presets.steps_of("preset", {"name": preset, "world": world})
    both = pair(source, runner.run_on_file(source, steps))
    path, (left, right) = hips(both.result, both.now)[:, ::2], both.now[:, both.result.legs[:, 2], ::2].swapaxes(0, 1)
    ahead = ((left - right) * np.gradient(path, axis=0)).sum(axis=1)
    before = np.flatnonzero(ahead[:-1] * ahead[1:] < 0)
    gone = np.append(0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1)))
    ways = np.diff(np.interp(before + ahead[before] / (ahead[before] - ahead[before + 1]), range(len(gone)), gone))
    return np.median(ways[ways > 0.15])


for name, takes in (("first", SUITES["--world"][2]), ("other", OTHER_TAKES)):
    Path(SCRATCH.name, name).mkdir()
    print("{}: {} of {} keep their deeds".format(name, *judge("--world", found(takes), Path(SCRATCH.name, name), True)))

for pattern, measure in (("actions/14_21*", treads), ("world/14_31*", seat)):
    source = files.read(*found([pattern]))
    off = measure(pair(source, run(source, "child age=7")))
    print(f"child age=7 on {pattern}, {measure.__name__}: {100 * off:.1f} cm")

for preset in ("Child", "Sad", "Old"):
    sources = map(files.read, found(OPEN_FLOOR))
    ratios = [stride(source, "keep", preset) / stride(source, "scale", preset) for source in sources]
    print(f"{preset}, step length under keep against scale:", np.round(ratios, 2))
