"""How well tables fit, and how reading grows with a file's length."""

import time
import tracemalloc
from pathlib import Path

import numpy as np
from common import DATA, SCRATCH

from motion_style.core.formats import files

from support import kinder_gator, plug_in_gait

tables = sorted(DATA.glob("kinder-gator/*/*.csv"))
errors = 100 * np.array([kinder_gator.median_error(path, files.read(path).motion) for path in tables])
print(
    f"{len(errors)} tables: median {np.median(errors):.2f} cm, worst {errors.max():.1f} cm, "
    f"{(errors < 2.5).mean():.1%} under 2.5 cm"
)
for joint, distances in plug_in_gait.errors(DATA, Path(SCRATCH.name)).items():
    print(
        f"{joint} against Vicon's: mean {100 * np.nanmean(distances):.1f} cm, worst {100 * np.nanmax(distances):.1f} cm"
    )


def bvh(times):
    head, rows = (DATA / "cmu/bvh/01_01.bvh").read_text().split("Frame Time:")
    step, rows = rows.split("\n", 1)
    return f"{head}Frame Time:{step}\n{rows * times}"


def amc(times):
    Path(SCRATCH.name, "long.asf").write_bytes((DATA / "cmu/asf-amc/01.asf").read_bytes())
    lines = [line for line in (DATA / "cmu/asf-amc/01_01.amc").read_text().splitlines() if line[0] not in "#:"] * times
    frames = iter(range(1, len(lines)))
    return "\n".join(str(next(frames)) if line.isdigit() else line for line in lines)


def csv(times):
    header, *rows = next(path for path in tables if "Walk-in-place" in path.name).read_text().split()
    return "\n".join([header, *(f"{i * 100 / 3},{row.partition(',')[2]}" for i, row in enumerate(rows * 10 * times))])


def cost(path):
    seconds = []
    for _ in range(3):
        start = time.process_time()
        files.read(path)
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    files.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([min(seconds), peak])


for make in (bvh, amc, csv):
    path, costs = Path(SCRATCH.name, f"long.{make.__name__}"), []
    for times in (1, 10):
        path.write_text(make(times))
        costs.append(cost(path))
    print(f"{path.suffix} ten times as long: time ×{{:.1f}}, memory ×{{:.1f}}".format(*costs[1] / costs[0]))
