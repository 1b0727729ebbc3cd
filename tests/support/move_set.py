"""A small move set of the sample character. Its one-shots start and end in the idle's first pose."""

import numpy as np

from . import acts, clips, made_assets
from .acts import LEFT, ramp, turned, with_arms_forward

MEETING = ("Idle", "Attack", "Bow")


def _there_and_back(motion, middle):
    return ramp(motion, 0, middle) - ramp(motion, middle, motion.duration)


def motions():
    """By name. Bow_Down ends in Bow_Hold's pose and in Bow_Pose. Aim is the idle's pose with the arms up."""
    still, short = acts.standing(2), acts.standing(1.2)
    bowed = turned(with_arms_forward(still, 20), "Spine", LEFT, 35)
    bowing = ramp(short, 0, short.duration)
    return {
        "Idle": turned(still, "Chest", LEFT, 2 * acts.sine(still, 1 / still.duration)),
        "Attack": with_arms_forward(short, 110 * _there_and_back(short, 0.3), "R"),
        "Bow": turned(short, "Spine", LEFT, 45 * _there_and_back(short, 0.4)),
        "Bow_Down": turned(with_arms_forward(short, 20 * bowing), "Spine", LEFT, 35 * bowing),
        "Bow_Hold": turned(bowed, "Neck", LEFT, 2 * acts.sine(still, 1 / still.duration)),
        "Bow_Pose": bowed.take(np.zeros(2, int)),
        "Aim": with_arms_forward(still, 50).take(np.zeros(2, int)),
        "Nod": turned(short, "Head", LEFT, 20 * _there_and_back(short, 0.6)),
        "Walk": clips.in_place(acts.walk(1)),
    }


def glb(path, chosen=None):
    """`chosen` are names of those clips, or other clips by name."""
    found = chosen if isinstance(chosen, dict) else {name: motions()[name] for name in chosen or motions()}
    made = made_assets.Glb()
    made.actor(acts.standing())
    for name, motion in found.items():
        made.clip(name, motion)
        if not np.ptp(motion.translations[:, 0], axis=0).any():
            made.track(name, "Hips", "translation", motion.times, made_assets.y_up(motion.translations[:, 0]))
    path.parent.mkdir(exist_ok=True)
    return made.save(path)
