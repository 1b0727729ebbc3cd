"""The child's manner as the style learner finds it, from the Kinder-Gator takes that the shipped one was fitted to."""

import contextlib
import io
from pathlib import Path

from common import DATA, SCRATCH, run

from motion_style.core.effects.acting.learning import learn_style
from motion_style.core.formats import files
from motion_style.core.recipes import learning, runner

import child_judge
import posture_judge
from support import kinder_gator

PEOPLE, ACTIONS = kinder_gator.fitted_on(DATA)
adults, children = (kinder_gator.takes(DATA, group) for group in ("Adults", "Children"))
small = {path: run(files.read(path), "child age=7 manner=0") for path in adults}


def fitted_on(takes, action):
    return [path for path in takes if kinder_gator.person(path) in PEOPLE and kinder_gator.action(path) == action]


pairs = {
    child.name: (small[adult].motion, files.read(child).motion)
    for action in ACTIONS
    for adult, child in zip(fitted_on(adults, action), fitted_on(children, action), strict=False)
}
steps = learning.style_steps(learn_style(pairs)[0])
for path in adults + children:
    if kinder_gator.action(path) not in ACTIONS:
        files.write(Path(SCRATCH.name, path.parent.name, path.name), run(files.read(path)))
        if path in small:
            files.write(Path(SCRATCH.name, "learnt", path.name), runner.run_on_file(small[path], steps))
for judge in (child_judge, posture_judge):
    with contextlib.redirect_stdout(io.StringIO()):
        found = judge.judge(*(Path(SCRATCH.name, group) for group in ("Adults", "learnt", "Children")))
    print(f"On the other actions, {judge.__name__}:", ", ".join(f"{key} {value:.2f}" for key, value in found.items()))
