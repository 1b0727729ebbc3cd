"""Each way in which a child moves unlike a small adult, on a clip that calls for that way alone."""

import numpy as np
import pytest

from support import acts, clips, geometry
from support.acts import after, sample, sine, standing, turned
from support.geometry import BACK, LEFT, UP

SLOW, QUICK = 0.5, 3  # Hz


def small_adult(motion):
    return after(motion, "child manner=0")


def child(motion, settings=""):
    """Without the unevenness, which would stir every part a little."""
    return after(motion, f"child unevenness=0 {settings}")


def gain(motion, measure, settings=""):
    """How many times as much a child moves as a small adult does."""
    return measure(child(motion, settings)).std() / measure(small_adult(motion)).std()


def rocking(bone, axis, degrees, hz):
    still = standing(2)
    return turned(still, bone, axis, degrees * sine(still, hz))


def swinging_arms(degrees, hz):
    still = standing(2)
    return acts.with_arms_forward(still, degrees * sine(still, hz))


def shifting_hips(direction, metres, hz):
    still = standing(2)
    return after(acts.moved(still, direction, metres * (sine(still, hz) - 1)), "lock_feet")


def hips_sideways(motion):
    return geometry.at(motion, "Hips") @ LEFT


def hips_height(motion):
    return geometry.at(motion, "Hips") @ UP


def test_a_slow_sway_of_the_trunk_grows():
    assert gain(rocking("Spine", BACK, 2, SLOW), geometry.tilt) > 1.25


def test_a_quick_jerk_of_the_trunk_grows_more_than_a_slow_sway():
    slow, quick = (gain(rocking("Spine", BACK, 2, hz), geometry.tilt) for hz in (SLOW, QUICK))
    assert quick > 1.05 * slow


def test_the_trunk_tilts_away_from_a_hand_that_rises():
    still = standing(4)
    raised = acts.ramp(still, 1, 1.8) - acts.ramp(still, 2.2, 3)
    result = child(turned(still, "UpperArm.L", -BACK, 120 * raised))
    assert geometry.tilt(result)[raised.argmax()] < -2


def test_the_trunk_recoils_from_quick_arms():
    assert geometry.lean(child(swinging_arms(15, QUICK))).std() > 0.4


def test_the_shoulder_follows_a_hand_that_reaches_forward():
    result = child(acts.reaching())
    furthest = geometry.arm_swing(result).argmax()
    assert geometry.twist(result)[furthest] < -5


def test_a_slow_nod_grows():
    assert gain(rocking("Head", LEFT, 4, SLOW), geometry.head_pitch) > 1.2


def test_a_quick_nod_grows_much_more():
    assert gain(rocking("Head", LEFT, 2, QUICK), geometry.head_pitch) > 1.7


def test_a_shift_of_weight_grows():
    assert gain(shifting_hips(LEFT, 0.008, SLOW), hips_sideways) > 2


def test_a_bob_of_the_hips_grows():
    assert gain(shifting_hips(UP, 0.005, 1), hips_height) > 2


def heel_lift(motion, side="L"):
    """Degrees by which the foot points further down than at the start."""
    pitch = geometry.angle(geometry.line(motion, f"Foot.{side}", f"Toe.{side}"), -BACK, -UP)
    return pitch - pitch[0]


def raising_a_hand():
    still = standing(4)
    return acts.with_arms_forward(still, 160 * (acts.ramp(still, 1, 1.6) - acts.ramp(still, 2.4, 3)), sides="L")


def test_a_child_goes_up_on_its_toes_to_reach_and_dips_as_the_hand_falls():
    result = child(raising_a_hand(), "sway=0")
    heights = hips_height(result)
    assert heights.max() > heights[0] + 0.008 and heights.min() < heights[0] - 0.002
    assert heel_lift(result)[heights.argmax()] > 5
    assert np.ptp(geometry.at(result, "Toe.L"), axis=0).max() < 0.002


@pytest.mark.parametrize("clip", [acts.beckoning, raising_a_hand, acts.walk])
def test_a_child_does_not_crouch(clip):
    assert hips_height(after(clip(), "child")).mean() > hips_height(small_adult(clip())).mean() - 0.004


def flapping():
    """Both arms do the same, again and again."""
    still = standing(8)
    return acts.with_arms_forward(still, 40 + 35 * sine(still, 1))


def arm_swings(motion):
    return [geometry.arm_swing(motion, side) for side in "LR"]


@pytest.mark.parametrize("seed", range(3))
def test_one_arm_lags_and_is_smaller_and_no_two_repeats_are_alike(seed):
    result = after(flapping(), f"child seed={seed}")
    left, right = arm_swings(result)
    beat = np.exp(2j * np.pi * 8 * result.times / result.duration)
    ratio = (left - left.mean()) @ beat / ((right - right.mean()) @ beat)
    assert 8 < abs(np.degrees(np.angle(ratio))) < 45
    assert abs(np.log(abs(ratio))) > 0.04
    assert np.std([part.max() for part in np.array_split(left, 8)]) > 1
    assert np.allclose(*arm_swings(child(flapping())), atol=0.1)


def test_two_hands_that_carry_one_thing_stay_together():
    holding = standing(4)
    for side, inward in (("L", -UP), ("R", UP)):
        holding = turned(holding, f"Forearm.{side}", inward, 70)
    lifting = acts.with_arms_forward(holding, 20 + 15 * sine(holding, 1))
    assert np.ptp(geometry.norm(geometry.line(after(lifting, "child"), "Hand.L", "Hand.R"))) < 0.015


def knee_bends(motion):
    shins, thighs = (
        np.array([geometry.line(motion, f"{top}.{side}", f"{end}.{side}") for side in "LR"])
        for top, end in (("Shin", "Foot"), ("Thigh", "Shin"))
    )
    return np.degrees(np.arccos((shins * thighs).sum(axis=2) / geometry.norm(shins) / geometry.norm(thighs)))


def idling(seconds):
    still = standing(seconds)
    return turned(still, "Chest", LEFT, sine(still, 0.5))


def test_the_weight_goes_from_leg_to_leg_and_the_free_knee_bends():
    result = after(idling(12), "child")
    left, right = knee_bends(result)
    assert np.ptp(hips_sideways(result)) > 0.04
    assert np.corrcoef(hips_sideways(result), right - left)[0, 1] > 0.6


def steps_taken(motion):
    """How often a toe leaves the ground."""
    heights = np.array([geometry.at(motion, f"Toe.{side}") @ UP for side in "LR"])
    return np.count_nonzero(np.diff((heights > heights.min() + 0.008).astype(int)) == 1)


def test_a_standing_child_takes_a_small_step_now_and_then_and_its_loop_stays_closed():
    result = after(idling(48), "child")
    toes = np.array([geometry.at(result, f"Toe.{side}") for side in "LR"])
    on_ground = toes[..., 2] < toes[..., 2].min() + 0.0005
    assert 3 <= steps_taken(result) <= 8
    assert 0.01 < np.ptp(toes[..., :2], axis=1).max() < 0.12
    assert geometry.norm(np.diff(toes, axis=1))[on_ground[:, 1:] & on_ground[:, :-1]].max() < 0.001
    assert geometry.distance(result.take(slice(0, 1)), result.take(slice(-1, None))) < 0.0005


@pytest.mark.parametrize("steps", [["child unevenness=0"], ["mark_contacts", "child"]])
def test_an_even_child_takes_no_steps_and_nor_does_one_whose_contacts_are_marked(steps):
    assert steps_taken(clips.run(idling(24), *steps)) == 0


def test_a_child_stands_wider():
    wider = geometry.stance_width(child(acts.beckoning())) - geometry.stance_width(small_adult(acts.beckoning()))
    assert wider == pytest.approx(0.04, abs=0.015)


def test_the_manner_adds_no_jitter():
    def share_above_six_hz(motion):
        power = np.abs(np.fft.rfft(np.diff(geometry.at(motion, "Head"), axis=0), axis=0)) ** 2
        return power[round(6 * motion.duration) :].sum() / power.sum()

    assert share_above_six_hz(after(flapping(), "child")) < 0.01


def test_the_arms_hurry_from_hold_to_hold():
    def top_speed(motion):
        return np.diff(geometry.arm_swing(motion)).max() * motion.rate

    reach = acts.reaching(0.8)
    assert top_speed(child(reach, "looseness=0 sway=0")) > 1.1 * top_speed(small_adult(reach))


def test_a_quick_swing_of_the_arms_grows():
    assert gain(swinging_arms(8, 2), geometry.arm_swing, "quickness=0 sway=0") > 1.4


def test_a_slow_sweep_of_the_arms_shrinks():
    def extent(motion):
        return np.ptp(geometry.arm_swing(motion))

    sweep = swinging_arms(20, SLOW)
    assert extent(child(sweep, "looseness=0 sway=0")) < 0.93 * extent(small_adult(sweep))


def test_a_child_fidgets_while_its_arms_are_busy():
    # Both arms do the same, so nothing else would move the hips sideways.
    assert hips_sideways(after(acts.beckoning(), "child")).std() > 0.002
    assert hips_sideways(child(acts.beckoning())).std() < 1e-4


def test_a_child_that_stands_still_stays_still():
    result = after(standing(1), "child")
    assert geometry.speed(result, geometry.at(result, "Head")).max() < 1e-6


def test_the_manner_leaves_a_flight_as_it_was():
    jump = sample("jump")
    flight = geometry.between(jump, 1.05, 1.45)

    def acceleration(motion):
        return np.diff(geometry.centre_of_mass(motion)[flight, 2], 2) * motion.rate**2

    assert acceleration(after(jump, "child manner=2")) == pytest.approx(acceleration(small_adult(jump)), abs=0.3)
