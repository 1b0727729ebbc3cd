"""Follow and Adapt on real takes."""

import numpy as np
import pytest

from motion_style.core.formats import files

from support import stages
from support.geometry import norm

CURVE = stages.s_curve()


@pytest.mark.parametrize("later", ["", "preset name=Old", "child age=7"])
@pytest.mark.parametrize("take", ["16_19_walk-90-right", "16_33_slow-walk-stop", "16_37_jog-veer-left"])
def test_a_take_keeps_to_the_curve_in_its_own_steps(data, take, later):
    source = files.read(data / f"turns/{take}.amc")
    result = stages.staged(source, f"follow path={stages.curve_file(CURVE)}", later).motion
    off, from_the_end = stages.off_the_curve(result, CURVE)
    assert off < 0.15 and from_the_end < 0.1 and stages.skate(result) < 0.02
    own = np.median(stages.step_lengths(stages.staged(source, later).motion))
    assert np.median(stages.step_lengths(result)) == pytest.approx(own, rel=0.1)


@pytest.mark.parametrize("take", ["Angry_BW", "Angry_SW", "InTheDark_FR"])
def test_minutes_in_a_small_studio_give_one_walk_along_the_curve(data, take):
    result = stages.staged(files.read(data / f"100style/{take}.bvh"), f"follow path={stages.curve_file(CURVE)}")
    assert max(stages.off_the_curve(result.motion, CURVE)) < 0.15 and "to and fro" in stages.warnings(result)


def test_feet_on_the_rung_of_a_stool_stay_with_the_seat(data):
    source = files.read(data / "actions/14_27_sit-high-stool.amc")
    stool = stages.joined(stages.floor(), stages.box((-0.15, 0.04, 0.72), (0.23, 0.42, 0.76)))
    result = stages.staged(source, f"adapt to={stages.set_file(*stool)}").motion
    assert np.abs(stages.feet(result) - stages.feet(source.motion))[..., 2].max() < 0.12
    assert norm(np.diff(stages.feet(result)[::4], 2, axis=0)).max() < 0.06
