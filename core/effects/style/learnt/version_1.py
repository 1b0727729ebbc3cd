"""Styles saved by the first release: a tempo, a stride, and every bone's turn by the phase of the foot strikes.

One is acted by the sample character's walk, and learnt again from that.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....analysis import signals
from ....analysis.contacts import find_contacts
from ....analysis.gait import find_gait
from ....display import sample
from ....maths import rotations
from ....maths.vectors import Array
from .from_steps import learnt_from_steps
from .model import ARM, TRUNK, WAVES, Style, no_style, waves
from .standard import Standard

_BONES = (*TRUNK, *(f"{bone}.{side}" for side in "LR" for bone in (*ARM, "Thigh", "Shin", "Foot", "Toe")))
_SHAPE = (WAVES, 3 * len(_BONES) + 1)  # the last column is the hips' height


def upgraded(numbers: Sequence[float]) -> Style:
    """From the numbers after the version."""
    if len(numbers) != 2 + np.prod(_SHAPE) or min(numbers[:2]) <= 0:
        raise no_style()
    tempo, stride, *table = numbers
    walk = sample.CLIPS["walk"]()
    gait = find_gait(walk)
    assert gait
    change: Array = waves(gait.phases) @ np.reshape(table, _SHAPE)
    joints = [walk.skeleton.index(bone) for bone in _BONES]
    own = signals.split(walk)
    turns = np.array(own.turns)
    turns[:, joints] = rotations.turned_by(change[:, :-1].reshape(len(own), -1, 3), turns[:, joints])
    offsets = np.array(own.offsets)
    offsets[:, 0, 2] += change[:, -1]
    acted = signals.join(replace(own, turns=turns, offsets=offsets, travel=own.travel * stride), walk, walk)
    marked = replace(acted, contacts=find_contacts(walk))
    style = learnt_from_steps(Standard(walk, "neutral"), Standard(marked, "styled"))
    return replace(style, tempo=tempo, stride=stride)
