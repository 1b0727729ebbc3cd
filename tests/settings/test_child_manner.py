"""Each way in which a child moves unlike a small adult, on a clip that calls for that way alone."""

import numpy as np
import pytest

from support import acts, geometry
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
    assert gain(rocking("Spine", BACK, 2, SLOW), geometry.tilt) > 1.5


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


def test_the_hips_dip_while_the_arms_move():
    result = child(acts.reaching())
    heights = hips_height(result)
    fastest = np.diff(geometry.arm_swing(result)).argmax()
    assert heights[fastest] < heights[0] - 0.008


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
    assert extent(child(sweep, "looseness=0 sway=0")) < 0.9 * extent(small_adult(sweep))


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
