"""Two classifiers' verdicts on `child age=7`, its gait against the norms, and its skate."""

import contextlib
import io
from multiprocessing import Pool
from pathlib import Path

from common import DATA, SCRATCH, measured, run
from measure import skate

from motion_style.core.formats import files

import child_judge
import posture_judge
from support import children, kinder_gator

STEPS = {"child": "child age=7", "scale": "scale", "seed 1": "child age=7 seed=1", "seed 2": "child age=7 seed=2"}
PEOPLE, ACTIONS = kinder_gator.fitted_on(DATA)


def parts_of(path):
    yield "all"
    if kinder_gator.action(path) not in ACTIONS:
        yield "other actions"
    if kinder_gator.person(path) not in PEOPLE:
        yield "other people"


def convert(path):
    source = files.read(path)
    results = {path.parent.name: run(source)}
    if path.parent.name == "Adults":
        results |= {name: run(source, step) for name, step in STEPS.items()}
    for name, result in results.items():
        for part in parts_of(path):
            files.write(Path(SCRATCH.name, part, name, path.name), result)


def verdicts():
    with Pool(2) as pool:
        pool.map(convert, kinder_gator.takes(DATA, "Adults") + kinder_gator.takes(DATA, "Children"))
    for part, name in [("all", name) for name in STEPS] + [("other actions", "child"), ("other people", "child")]:
        for judge in (child_judge, posture_judge):
            with contextlib.redirect_stdout(io.StringIO()):
                found = judge.judge(*(Path(SCRATCH.name, part, group) for group in ("Adults", name, "Children")))
            print(f"{name}, {part}, {judge.__name__}:", ", ".join(f"{key} {value:.2f}" for key, value in found.items()))


def gait():
    for name in children.WALKS:
        for age in (5, 7, 9):
            cadence, stride = children.cadence_and_stride(run(files.read(DATA / name), f"child age={age}").motion)
            norms = children.norms(DATA, age)
            print(f"{name} at {age}: {cadence:.0f} steps a minute, stride {stride:.0f} cm; norms {norms}")
    print("real children's standing knee:", children.standing_knee_norm(DATA))
    for name in (*children.WALKS, "xia/neutral_01_000.bvh", *children.RUNS):
        adult, child = (run(files.read(DATA / name), step).motion for step in ("child manner=0", "child"))
        knees = [round(children.standing_knee(clip), 1) for clip in (adult, child)]
        rise = 100 * (children.hips_height(child) - children.hips_height(adult))
        print(f"{name}: standing knee of adult and child {knees}, hips {rise:+.1f} cm")


def skating():
    patterns = ("cmu/bvh/*", "xia/neutral*", "bandai*/*normal_001*")
    sources = [files.read(path) for pattern in patterns for path in sorted(DATA.glob(pattern))]
    over = [skate(measured(run(source, "child"))) - max(skate(measured(source)), 2) for source in sources]
    print(f"skate on {len(over)} optical takes, less the source's or 2 cm/s: {min(over):+.1f} to {max(over):+.1f}")


if __name__ == "__main__":
    gait()
    skating()
    verdicts()
