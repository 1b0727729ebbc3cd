from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.clip import timing
from motion_style.core.clip.kinematics import positions
from motion_style.core.maths import quat
from motion_style.core.maths.vectors import X

from support import clips


def arm_move(rate, seconds=0.4, bone="UpperArm.L", degrees=70):
    """A minimum-jerk move between two holds."""
    pose = clips.clip("wave")
    still = replace(pose.take(np.zeros(round((3 + seconds) * rate) + 1, int)), rate=rate).with_setup(frame_time=0)
    u = np.clip((still.times - 1.5) / seconds, 0, 1)
    turns, joint = np.array(still.rotations), pose.skeleton.index(bone)
    angles = -np.radians(degrees) * u**3 * (10 - 15 * u + 6 * u**2)
    turns[:, joint] = quat.multiply(quat.about(X, angles), turns[:, joint])
    return replace(still, rotations=turns)


def swing(motion, bone="UpperArm.L"):
    turns = motion.rotations[:, motion.skeleton.index(bone)]
    return -np.degrees(quat.to_vector(quat.multiply(turns, quat.inverse(turns[0])))[:, 0])


def wind_up_and_overshoot(motion, step="emphasize"):
    angles = swing(clips.run(motion, step))
    return np.array([-angles.min(), angles.max() - 70])


def test_a_move_gains_wind_up_and_overshoot_alike_at_any_rate():
    found = np.array([wind_up_and_overshoot(arm_move(rate)) for rate in (24, 30, 120)])
    assert found.min() > 3 and found.max() < 25
    assert found.max() / found.min() < 1.1


def test_holds_stay_and_nothing_shifts_in_time():
    before = arm_move(120)
    after = clips.run(before, "emphasize")
    held = np.abs(before.times - 1.7) > 0.8
    assert np.abs(positions(after) - positions(before))[held].max() < 1e-6
    assert np.argmax(swing(after) > 35.01) == pytest.approx(np.argmax(swing(before) > 35.01), abs=1)


def test_one_strength_suits_slow_and_fast_moves():
    fast, slow = (wind_up_and_overshoot(arm_move(120, seconds)) for seconds in (0.2, 1.0))
    assert fast == pytest.approx(slow, rel=0.25)


@pytest.mark.parametrize(
    ("setting", "kept"), [("wind_up=0", [0, 1]), ("overshoot=0", [1, 0]), ("method=velocity", [1, 0])]
)
def test_wind_up_and_overshoot_come_apart(setting, kept):
    assert (wind_up_and_overshoot(arm_move(60), f"emphasize {setting}") > 1.5).tolist() == kept


def test_a_standing_actors_jitter_does_not_grow():
    still, random = arm_move(120, degrees=0), np.random.default_rng(1)
    shake = quat.from_vector(random.normal(0, 0.004, (*still.rotations.shape[:2], 3)))
    noisy = replace(still, rotations=quat.multiply(still.rotations, shake))
    before, after = (np.diff(positions(m), 2, axis=0).std() for m in (noisy, clips.run(noisy, "emphasize")))
    assert after <= 1.001 * before


def test_the_forearm_trails_the_upper_arm():
    plain, trailing = (clips.run(arm_move(60), f"emphasize overlap={amount}") for amount in (0, 1))
    middle, hand = round(1.7 * 60), [plain.skeleton.index("Hand.L")]
    path = positions(plain, hand)[:, 0]
    assert (positions(trailing, hand)[middle, 0] - path[middle]) @ (path[middle + 1] - path[middle]) < -1e-4


def test_a_jump_crouches_deeper_on_planted_feet():
    jump = clips.clip("jump")
    before, after = (positions(m, [0, jump.skeleton.index("Toe.L")]) for m in (jump, clips.run(jump, "emphasize")))
    assert after[:, 0, 2].min() < before[:, 0, 2].min() - 0.03
    assert np.abs(after - before)[:15, 1].max() < 0.005


def test_squash_and_stretch_keep_volume():
    scales = clips.run(clips.clip("jump"), "emphasize squash=1").scales
    assert scales.max() > 1.04 and scales.min() < 0.96
    assert scales.prod(axis=2) == pytest.approx(1)


def test_limits_keep_an_elbow_from_bending_backwards():
    motion = arm_move(60, bone="Forearm.L", degrees=0)
    turns, joint = np.array(motion.rotations), motion.skeleton.index("Forearm.L")
    turns[:, joint] = quat.about(np.array([0, 0, -1.0]), np.radians(2 + swing(arm_move(60))))
    bends = {
        limits: -quat.to_vector(clips.run(replace(motion, rotations=turns), f"emphasize limits={limits}").rotations)
        for limits in ("none", "all")
    }
    assert bends["none"][:, joint, 2].min() < -0.05
    assert bends["all"][:, joint, 2].min() > -1e-3


def test_it_needs_no_humanoid_and_strength_zero_changes_nothing():
    motion = clips.unrecognised(arm_move(30))
    assert wind_up_and_overshoot(motion).min() > 3
    walk = timing.at_rate(clips.clip(), 30)
    assert np.array_equal(clips.run(walk, "emphasize strength=0").rotations, walk.rotations)
