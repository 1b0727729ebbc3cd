"""Which way each shipped preset changes a walk, beside the way that actors did; and how much a saved style carries."""

import numpy as np
from common import DATA

from motion_style.core.effects.acting.learning import learn_style
from motion_style.core.formats import files
from motion_style.core.recipes import learning, presets, runner

from support import styles

XIA, BANDAI = "xia/{}_01_000.bvh", "bandai-namco/dataset-1_walk_{}_001.bvh"
ACTED = [
    ("Sad", XIA, "depressed"),
    ("Sad", BANDAI, "sad"),
    ("Tired", BANDAI, "tired"),
    ("Proud", XIA, "proud"),
    ("Angry", XIA, "angry"),
    ("Happy", BANDAI, "happy"),
    ("Child", XIA, "childlike"),
    ("Child", BANDAI, "childish"),
    ("Giant", BANDAI, "giant"),
]

print("change of lean (°), head pitch (°), arm swing, cadence and bounce (%): the preset's / the actor's")
for name, pattern, style in ACTED:
    plain = files.read(DATA / pattern.format("neutral" if pattern == XIA else "normal"))
    start, made, acted = (
        styles.traits(s.motion)
        for s in (plain, runner.run_on_file(plain, presets.find(name).steps), files.read(DATA / pattern.format(style)))
    )
    made, acted = (np.append(found[:2] - start[:2], 100 * (found[2:] / start[2:] - 1)) for found in (made, acted))
    print(
        f"| {name} | {pattern.split('/')[0]} {style} |",
        " | ".join(f"{a:+.0f} / {b:+.0f}" for a, b in zip(made, acted, strict=True)),
        "|",
    )

neutral, other = (files.read(DATA / f"xia/neutral_01_00{take}.bvh") for take in (0, 1))
for style in ("angry", "childlike", "depressed", "proud"):
    styled = files.read(DATA / XIA.format(style)).motion
    result = runner.run_on_file(
        other, learning.style_steps(learn_style({"styled": (neutral.motion, styled)})[0])
    ).motion
    print(
        f"saved style {style}: removes "
        f"{1 - styles.posture_distance(result, styled) / styles.posture_distance(other.motion, styled):.0%}"
    )
