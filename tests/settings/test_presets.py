"""Each shipped preset does what its description says."""

from functools import cache

import numpy as np
import pytest

from motion_style.core.recipes import presets, runner

from support import geometry
from support.acts import reaching, sample, walk


@cache
def with_preset(name, motion):
    return runner.run(presets.find(name).steps, motion, {}).motion


def more(name, measure):
    """By how much a preset raises a measure of the walk."""
    return np.mean(measure(with_preset(name, walk()))) - np.mean(measure(walk()))


def times(name, measure):
    """By what factor a preset multiplies a measure of the walk."""
    return measure(with_preset(name, walk())) / measure(walk())


def pace(motion):
    return 1 / motion.duration


def stride(motion):
    return geometry.travel(motion) / geometry.leg_length(motion)


def swing(motion):
    return geometry.arm_swing(motion).std()


def width(motion):
    return geometry.stance_width(motion) / geometry.leg_length(motion)


def hips_height(motion):
    return geometry.at(motion, "Hips")[:, 2].mean() / geometry.leg_length(motion)


def test_every_shipped_preset_has_a_test_here():
    for preset in presets.library()[0]:
        assert any(name.startswith(f"test_{preset.name.lower()}_") for name in globals()), preset.name


def test_heavy_is_wide_and_rolling_with_the_arms_held_out():
    assert more("Heavy", width) > 0.12 and more("Heavy", geometry.arm_spread) > 15
    assert times("Heavy", lambda motion: np.ptp(geometry.tilt(motion))) > 2 and times("Heavy", stride) < 0.85


def test_angry_is_forward_and_hard_with_tense_shoulders_and_bent_arms():
    assert more("Angry", geometry.lean) > 8
    assert times("Angry", pace) > 1.1
    assert times("Angry", swing) > 1.2
    assert more("Angry", geometry.shoulder_height) > 0.02
    assert more("Angry", geometry.elbow_bend) > 25


def test_cartoon_winds_up_overshoots_squashes_and_stretches():
    arm = geometry.arm_swing(with_preset("Cartoon", reaching()))
    assert arm.min() < arm[0] - 10
    assert arm.max() > arm[-1] + 10
    trunk = geometry.norm(geometry.line(with_preset("Cartoon", sample("jump")), "Spine", "Chest"))
    assert trunk.min() < 0.93 * trunk[0]
    assert trunk.max() > 1.07 * trunk[0]


def test_child_is_a_seven_year_old():
    assert geometry.height(with_preset("Child", walk())) == pytest.approx(1.21, abs=0.02)
    assert times("Child", pace) > 1.15
    assert times("Child", stride) > 1.1


def test_giant_is_twice_the_size_slow_and_heavy():
    assert times("Giant", geometry.height) == pytest.approx(2)
    assert times("Giant", pace) < 0.75
    assert times("Giant", width) > 1.4
    assert more("Giant", hips_height) < -0.01


def test_happy_is_light_and_bouncing_with_swinging_arms():
    assert times("Happy", pace) > 1.05
    assert more("Happy", geometry.head_pitch) < -5
    assert times("Happy", geometry.bounce) > 1.5
    assert times("Happy", swing) > 1.6


def test_old_is_stooped_with_short_careful_steps():
    assert more("Old", geometry.lean) > 18
    assert more("Old", geometry.slouch) > 20
    assert times("Old", stride) < 0.7
    assert times("Old", pace) < 0.9


def test_proud_has_the_chest_out_the_chin_up_and_a_wide_unhurried_swing():
    assert more("Proud", geometry.slouch) < -10
    assert more("Proud", geometry.head_pitch) < -10
    assert times("Proud", swing) > 1.3
    assert times("Proud", pace) < 0.98


def test_sad_has_the_head_down_and_the_back_round_and_is_slow_and_small():
    assert more("Sad", geometry.head_pitch) > 20
    assert more("Sad", geometry.slouch) > 15
    assert times("Sad", pace) < 0.9
    assert times("Sad", stride) < 0.85
    assert times("Sad", swing) < 0.5


def test_snappy_moves_are_quick_and_stop_hard():
    def top_speed_and_braking(motion):
        speeds = np.diff(geometry.arm_swing(motion)) * motion.rate
        return speeds.max(), -np.diff(speeds).min() * motion.rate

    snappy = with_preset("Snappy", reaching())
    speed, braking = np.divide(top_speed_and_braking(snappy), top_speed_and_braking(reaching()))
    assert snappy.duration == reaching().duration
    assert speed > 1.7
    assert braking > 2


def test_teen_is_a_thirteen_year_old_with_a_slight_slouch():
    assert geometry.height(with_preset("Teen", walk())) == pytest.approx(1.56, abs=0.02)
    assert 5 < more("Teen", geometry.slouch) < 15


def test_tired_leans_into_it_with_sagging_knees_and_dangling_arms():
    assert more("Tired", geometry.lean) > 15
    assert more("Tired", hips_height) < -0.015
    assert more("Tired", geometry.elbow_bend) < -7
    assert more("Tired", geometry.shoulder_height) < -0.008


def test_toddler_is_a_two_year_old_with_wide_short_steps_and_the_arms_held_out():
    assert geometry.height(with_preset("Toddler", walk())) == pytest.approx(0.86, abs=0.02)
    assert times("Toddler", width) > 1.5
    assert times("Toddler", stride) < 0.9
    assert more("Toddler", geometry.arm_spread) > 15


def test_drunk_weaves_and_sways_unlike_from_stride_to_stride():
    result = with_preset("Drunk", walk(8))
    weave = geometry.at(result, "Hips")[:, 0] - geometry.at(walk(8), "Hips")[:, 0].mean()
    assert np.ptp(weave) > 0.12
    assert np.std([stride.mean() for stride in np.array_split(geometry.lean(result), 8)]) > 3


def test_gangly_has_round_shoulders_and_a_loose_swing():
    assert more("Gangly", geometry.lean) > 3
    assert times("Gangly", lambda motion: geometry.twist(motion).std()) > 1.5


def test_graceful_is_upright_and_narrow_with_the_hands_held_out():
    assert more("Graceful", geometry.lean) < -2
    assert times("Graceful", width) < 0.9
    assert more("Graceful", geometry.elbow_bend) > 15


def test_strong_is_slow_and_broad():
    assert times("Strong", pace) < 0.85
    assert times("Strong", width) > 1.2
    assert more("Strong", geometry.arm_spread) > 4


def test_dinosaur_is_crouched_with_small_arms_held_up():
    assert more("Dinosaur", geometry.lean) > 15
    assert more("Dinosaur", hips_height) < -0.03
    assert more("Dinosaur", geometry.elbow_bend) > 40


def test_sneaky_is_crouched_slow_and_on_tiptoe_with_the_eyes_ahead():
    def lowest_ankle(motion):
        return geometry.at(motion, "Foot.L")[:, 2].min()

    assert more("Sneaky", hips_height) < -0.04
    assert more("Sneaky", lowest_ankle) > 0.015
    assert times("Sneaky", pace) < 0.7
    assert more("Sneaky", geometry.lean) > 12
    assert abs(more("Sneaky", geometry.head_pitch)) < 6


def test_limp_lurches_to_the_left():
    assert more("Limp", geometry.tilt) > 2
