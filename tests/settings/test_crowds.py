"""Stagger, and the crowds that use it."""

import numpy as np
import pytest

from motion_style.core.clip import cycles
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step
from motion_style.core.recipes.variations import variations

from support import acts, clips, geometry, sets
from support.acts import after
from support.covering import covers
from support.geometry import at, norm


@covers("stagger", "phase")
def test_a_cycle_starts_later_on_the_same_spot_and_stays_closed():
    walk = acts.walk(1)
    result = after(walk, "stagger phase=0.3333")
    assert geometry.turn_between(result.rotations[:20], walk.rotations[11:31]).max() < 1e-4
    assert cycles.seam(result) == "repeats" and norm(at(result, "Hips") - at(walk, "Hips"))[[0, -1]].max() < 0.05
    assert after(sets.open_floor(), "stagger") is sets.open_floor()


@covers("stagger", "mirror")
def test_only_a_clip_that_would_do_the_same_is_mirrored():
    step, walk = "stagger phase=0 mirror=true", sets.open_floor()
    assert norm(at(after(walk, step), "Foot.R") * [-1, 1, 1] - at(walk, "Foot.L")).max() < 1e-6
    for own in (sets.stairs(), clips.facing(walk, acts.ramp(walk, 1, 3))):
        assert after(own, step) is own


def test_a_crowd_is_out_of_step_and_of_several_heights():
    people = [runner.run(steps, acts.walk(1), {}).motion for steps in variations([], 12)]
    phases = [np.argmax(at(own, "Foot.L")[:, 2]) / (len(own) - 1) for own in people]
    assert abs(np.exp(2j * np.pi * np.array(phases)).mean()) < 0.45
    heights = [geometry.height(own) for own in people]
    assert 0.12 < np.ptp(heights) < 0.25 and np.mean(heights) == pytest.approx(1.75, abs=0.03)
    assert all(cycles.seam(own) == "repeats" for own in people)


@pytest.mark.parametrize(
    ("steps", "count", "effects"),
    [([], 1, {"vary"}), (["vary keep_timing=true"], 3, {"vary"}), (["pin"], 3, {"pin", "vary", "scale"})],
)
def test_one_alone_or_a_kept_timing_or_a_pin_is_not_staggered(steps, count, effects):
    assert {step.effect.name for own in variations(list(map(Step.parse, steps)), count) for step in own} == effects
