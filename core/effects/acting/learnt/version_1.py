"""Styles saved by the first release: a tempo, a stride, and every bone's turn by the phase of the foot strikes.

One is acted by the clip that it is for, or by the sample walk if that takes no steps, and learnt again from that.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....analysis import signals
from ....analysis.gait import Gait, find_gait
from ....clip.motion import Motion
from ....contact.feet import find_contacts
from ....display import sample
from ....maths import quat
from ....maths.vectors import Array
from .from_steps import learnt_from_steps, steps
from .model import ARM, TRUNK, WAVES, Example, no_style, waves
from .standard import Standard

_BONES = (*TRUNK, *(f"{bone}.{side}" for side in "LR" for bone in (*ARM, "Thigh", "Shin", "Foot", "Toe")))
_SHAPE = (WAVES, 3 * len(_BONES) + 1)  # the last column is the hips' height


def _walker(motion: Motion) -> tuple[Motion, Gait]:
    """On the standard body."""
    clip = Standard(motion, "this clip")
    if steps(clip) and (gait := find_gait(motion)):
        return replace(clip.motion, contacts=find_contacts(motion)), gait
    return _walker(sample.CLIPS["walk"]())


def upgraded(numbers: Sequence[float], motion: Motion) -> Example:
    """From the numbers after the version."""
    if len(numbers) != 2 + np.prod(_SHAPE) or min(numbers[:2]) <= 0:
        raise no_style()
    tempo, stride, *table = numbers
    walk, gait = _walker(motion)
    change: Array = waves(gait.phases) @ np.reshape(table, _SHAPE)
    joints = [walk.skeleton.index(bone) for bone in _BONES]
    own = signals.split(walk)
    rotations = np.array(own.rotations)
    rotations[:, joints] = quat.turned_by(change[:, :-1].reshape(len(own), -1, 3), rotations[:, joints])
    translations = np.array(own.translations)
    translations[:, 0, 2] += change[:, -1]
    acted = signals.join(
        replace(own, rotations=rotations, translations=translations, travel=own.travel * stride), walk, walk
    )
    neutral = Standard(walk, "neutral")
    styled = Standard(acted, "styled")
    styled.strides = neutral.strides  # the two have the same frames
    style = learnt_from_steps(neutral, styled)
    return replace(style, pace=tempo, tempo=tempo, stride=stride)
