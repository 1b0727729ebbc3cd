"""What a clip does in the world stays: its path, its stairs, its seat and what it reaches for."""

import numpy as np
import pytest

from support import sets
from support.acts import after
from support.geometry import AHEAD


def on_the_stairs(motion):
    prints = sets.footprints(motion)
    return prints[prints[:, 2] > sets.RISE / 2]


@pytest.mark.parametrize("step", ["posture stride=0.6", "limp"])
def test_another_stride_still_lands_on_the_treads(step):
    clip = sets.stairs()
    assert np.diff(on_the_stairs(clip) @ AHEAD)[:-1] == pytest.approx([sets.GOING] * 3, abs=0.01)
    assert on_the_stairs(after(clip, step)) == pytest.approx(on_the_stairs(clip), abs=0.015)
