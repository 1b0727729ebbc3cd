"""The classifier's verdict on `child age=7`, its gait against the norms, and its skate."""

import contextlib
import io
from multiprocessing import Pool
from pathlib import Path

from common import DATA, SCRATCH, measured, run
from measure import skate

from motion_style.core.formats import files

import child_judge
from support import children, kinder_gator

STEPS = {"adults": [], "children": [], "child": ["child age=7"], "scale": ["scale"]}


def convert(path):
    source = files.read(path)
    half = "fitted" if path in kinder_gator.takes(DATA, path.parent.name, fitted=True) else "held out"
    for name in ["children"] if path.parent.name == "Children" else ["adults", "child", "scale"]:
        result = run(source, *STEPS[name])
        for part in (half, "all"):
            files.write(Path(SCRATCH.name, part, name, path.name), result)


if __name__ == "__main__":
    with Pool(2) as pool:
        pool.map(convert, kinder_gator.takes(DATA, "Adults") + kinder_gator.takes(DATA, "Children"))
    for part, name in (("all", "scale"), ("all", "child"), ("fitted", "child"), ("held out", "child")):
        with contextlib.redirect_stdout(io.StringIO()):
            found = child_judge.judge(*(Path(SCRATCH.name, part, group) for group in ("adults", name, "children")))
        print(f"{name}, {part} actions:", ", ".join(f"{key} {value:.2f}" for key, value in found.items()))

    for name in children.WALKS:
        for age in (5, 7, 9):
            cadence, stride = children.cadence_and_stride(run(files.read(DATA / name), f"child age={age}").motion)
            print(
                f"{name} at {age}: {cadence:.0f} steps a minute, stride {stride:.0f} cm; norms "
                f"{children.norms(DATA, age)}"
            )
    sources = [
        files.read(path)
        for pattern in ("cmu/bvh/*", "xia/neutral*", "bandai*/*normal_001*")
        for path in sorted(DATA.glob(pattern))
    ]
    over = [skate(measured(run(source, "child"))) - max(skate(measured(source)), 2) for source in sources]
    print(f"skate on {len(over)} optical takes, less the source's or 2 cm/s: {min(over):+.1f} to {max(over):+.1f}")
