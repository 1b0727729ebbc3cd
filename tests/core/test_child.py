from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.analysis import bends
from motion_style.core.analysis.dynamics import Dynamics
from motion_style.core.analysis.quality import Judge
from motion_style.core.anatomy import body_shapes
from motion_style.core.clip import cycles
from motion_style.core.clip.collision_shape import FittedShapes
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError

from support import children, clips


def at(motion, *names):
    return np.moveaxis(positions(motion, [motion.skeleton.index(name) for name in names]), 1, 0)


def test_without_proportions_and_manner_it_is_exactly_scale():
    a, b = (clips.run(clips.clip("jump"), step) for step in ("child proportions=0 manner=0", "scale height=1.2125"))
    assert np.abs(positions(a) - positions(b)).max() < 1e-12


@pytest.mark.parametrize(
    ("settings", "height"), [("age=2 sex=female", 0.857), ("age=7", 1.2125), ("age=17 sex=male", 1.752)]
)
def test_the_height_is_the_who_median(settings, height):
    assert clips.run(clips.clip("wave"), f"child {settings}").skeleton.stature == pytest.approx(height, abs=0.008)


def test_the_younger_the_larger_the_head_and_the_shorter_the_legs():
    shares = []
    for age in (2, 7, 17):
        skeleton = clips.run(clips.clip("wave"), f"child age={age} manner=0").skeleton
        head, leg = skeleton.tips[skeleton.index("Head"), 2], -skeleton.rest_translations[skeleton.index("Shin.L"), 2]
        shares.append(np.array([head, leg]) / skeleton.stature)
    assert shares[0] / shares[2] == pytest.approx([0.187 / 0.125, 0.409 / 0.475], rel=0.05)
    assert shares[1] / shares[2] == pytest.approx([0.151 / 0.125, 0.459 / 0.475], rel=0.03)


@pytest.mark.parametrize("name", ["walk", "jump", "wave", "kick"])
@pytest.mark.parametrize("settings", ["age=7", "age=3 manner=2"])
def test_feet_stay_planted_loops_closed_and_no_joint_bends_backwards(name, settings):
    adult = clips.clip(name)
    child = clips.run(adult, f"child {settings}")
    assert Judge()(child).findings["foot_skate"].symptom.value < 2
    assert cycles.seam(child) == cycles.seam(adult)
    for limb, hinge in bends.hinges(adult).items():
        assert bends.signed_bend(child, limb, hinge)[0].min() > -0.01


def test_flight_stays_ballistic():
    child = clips.run(clips.clip("jump"), "fix_physics", "child")
    height = Dynamics.of(child).centre[:, 2]
    near = np.argmax(height) + np.arange(-3, 4)
    assert 2 * np.polyfit(child.times[near], height[near], 2)[0] == pytest.approx(-9.81, rel=0.06)


def test_the_whole_body_joins_a_wave_and_less_so_with_age():
    def sway(step):
        hips, neck = at(clips.run(clips.clip("wave"), step), "Hips", "Neck")
        return np.linalg.norm(((neck - hips) / np.linalg.norm(neck - hips, axis=1)[:, None]).std(axis=0))

    assert sway("child age=7") > 1.3 * sway("child age=17") > 1.3 * sway("scale")


def test_the_stride_is_longer_for_the_legs():
    plain, made = (children.cadence_and_stride(clips.run(clips.clip(), f"child stride={n}")) for n in (0, 1))
    assert made[0] == pytest.approx(plain[0], rel=0.01) and 1.1 < made[1] / plain[1] < 1.2


def test_variation_is_seeded_and_a_still_body_stays_still():
    a, again, other = (positions(clips.run(clips.clip("wave"), f"child seed={seed}")) for seed in (1, 1, 2))
    assert np.array_equal(a, again) and np.abs(a - other).max() > 0.003
    assert np.ptp(positions(clips.run(clips.clip("wave").take(np.zeros(40, int)), "child")), axis=0).max() < 1e-4


def test_a_child_character_keeps_its_body():
    small = clips.clip().resized(0.66)
    small = replace(small, scaling=replace(small.scaling, size=1))
    shapes = FittedShapes(tuple(body_shapes.shapes(small).values()))  # as a skin gives them
    small = replace(small, skeleton=replace(small.skeleton, fitted_shapes=shapes))
    edit = clips.edit(small, "child")
    assert edit.scale == 1 and np.array_equal(edit.motion.skeleton.rest_translations, small.skeleton.rest_translations)
    assert edit.motion.duration / small.duration == pytest.approx(0.66**0.5, abs=0.01)


def test_a_creature_is_sent_to_scale():
    with pytest.raises(MotionError, match="Scale"):
        clips.run(clips.unrecognised(clips.clip()), "child")
