"""A walk's style on other actions: how far it takes them to the real styled take, and how much carriage arrives."""

import numpy as np
from common import DATA, run

from motion_style.core.formats import files

from support import styles

XIA = (
    "xia/{style}_{action}_000.bvh",
    "neutral",
    ("angry", "childlike", "depressed", "proud"),
    ("01", "13", "16", "18", "22"),
)
BANDAI = (
    "bandai-namco/dataset-1_{action}_{style}_001.bvh",
    "normal",
    ("active", "childish", "giant", "happy", "not-confident", "sad", "tired"),
    ("walk", "run", "bye", "guide"),
)
UPRIGHT = (
    *(f"xia/neutral_{action}_000.bvh" for action in ("13", "18", "22")),
    *(f"bandai-namco/dataset-1_{action}_normal_001.bvh" for action in ("bye", "guide", "punch", "kick", "run", "call")),
    "cmu/bvh/jumping_jacks.bvh",
    "cmu/bvh/02_01.bvh",
)
WORTH_MEASURING = 5  # degrees

for pattern, neutral, acted, (walk, *others) in (XIA, BANDAI):
    print(f"share of the way on {', '.join(others)} | mean | least share of lean and head pitch on upright clips")
    means = []
    for style in acted:
        plain, styled = (DATA / pattern.format(style=name, action=walk) for name in (neutral, style))
        step = f"transfer_style neutral={plain} styled={styled}"
        shares = []
        for action in others:
            source, real = (files.read(DATA / pattern.format(style=name, action=action)) for name in (neutral, style))
            shares.append(styles.share_of_the_way(source.motion, run(source, step).motion, real.motion))
        means.append(np.mean(shares))
        pairs = [(source.motion, run(source, step).motion) for source in (files.read(DATA / name) for name in UPRIGHT)]
        arrived = []
        for measure in (styles.lean, styles.head_pitch):
            wanted = measure(files.read(styled).motion) - measure(files.read(plain).motion)
            least = min((measure(result) - measure(source)) / wanted for source, result in pairs)
            arrived.append(f"{least:.0%} of {wanted:+.0f}°" if abs(wanted) > WORTH_MEASURING else "")
        print(f"| {style} |", *(f"{share:.0%} |" for share in [*shares, means[-1]]), " | ".join(arrived), "|")
    print(f"mean {np.mean(means):.1%}")
