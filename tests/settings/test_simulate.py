"""Simulate."""

import numpy as np
import pytest

from support import acts, geometry, physics
from support.acts import after, one_off_walk, reaching, sample, standing
from support.covering import covers
from support.geometry import LEFT


def simulated(motion, settings):
    return after(motion, f"simulate {settings}")


@covers("simulate", "stiffness")
def test_the_limbs_lag_the_more_the_less_stiff_they_are():
    lags = [physics.limb_error(sample("kick"), simulated(sample("kick"), f"stiffness={s}")) for s in (4, 1, 0.3, 0.1)]
    assert lags[0] < 1
    assert (np.diff(np.log(lags)) > np.log(1.3)).all()


@covers("simulate", "damping")
def test_a_less_damped_arm_swings_further_past_its_stop():
    swings = [geometry.arm_swing(simulated(reaching(), f"stiffness=0.3 damping={damping}")) for damping in (0.2, 3)]
    overshoots = [swing.max() - geometry.arm_swing(reaching())[-1] for swing in swings]
    assert overshoots[0] > 10
    assert overshoots[1] < 1


@covers("simulate", "strength")
def test_a_weak_arm_sags():
    fit, weak = (geometry.arm_swing(simulated(reaching(), f"strength={strength}"))[-1] for strength in (1, 0.1))
    assert fit == pytest.approx(geometry.arm_swing(reaching())[-1], abs=1)
    assert weak < fit - 15


def head_towards(motion, direction):
    return (geometry.line(motion, "Hips", "Head") @ direction).mean()


@covers("simulate", "load", "load_on=right_hand", "load_on=left_hand")
@pytest.mark.parametrize(("side", "hand", "away"), [("right", "Hand.R", LEFT), ("left", "Hand.L", -LEFT)])
def test_the_trunk_leans_away_from_a_load_and_the_weight_stays_over_the_feet(side, hand, away):
    result = simulated(standing(), f"load=15 load_on={side}_hand")
    assert head_towards(result, away) > head_towards(standing(), away) + 0.03
    unbalanced, balanced = (physics.pressure(motion, 15, hand) for motion in (standing(), result))
    own = physics.pressure(standing())
    assert geometry.norm(balanced - own).max() < 0.4 * geometry.norm(unbalanced - own).max()


def test_a_walker_keeps_a_load_over_the_feet():
    def aside(motion, kilograms):
        return physics.pressure(motion, kilograms)[10:-10].mean(axis=0) @ LEFT[:2]

    walk = one_off_walk()
    loaded = simulated(walk, "load=15 load_on=right_hand")
    assert abs(aside(loaded, 15) - aside(walk, 0)) < 0.4 * abs(aside(walk, 15) - aside(walk, 0))


@covers("simulate", "load_on=both_hands")
def test_a_load_in_both_hands_stills_the_arms_and_leans_to_no_side():
    result = simulated(one_off_walk(), "load=30 load_on=both_hands")
    assert head_towards(result, LEFT) == pytest.approx(head_towards(one_off_walk(), LEFT), abs=0.01)
    for side in "LR":
        assert geometry.arm_swing(result, side).std() < 0.8 * geometry.arm_swing(one_off_walk(), side).std()


@covers("simulate", "load_on=back")
def test_a_pack_makes_the_trunk_lean_forward():
    assert geometry.lean(simulated(standing(), "load=25 load_on=back")).mean() > geometry.lean(standing()).mean() + 5


@covers("simulate", "mass")
def test_a_heavier_body_minds_a_load_less():
    light, heavy = (head_towards(simulated(standing(), f"load=15 mass={mass}"), LEFT) for mass in (50, 200))
    assert light > heavy + 0.03


@covers("simulate", "trunk_stiffness", "head_stiffness", "arm_stiffness", "leg_stiffness")
@pytest.mark.parametrize(
    ("part", "bone"), [("trunk", "Spine"), ("head", "Neck"), ("arm", "UpperArm.L"), ("leg", "Thigh.R")]
)
def test_a_part_can_be_looser_than_the_rest(part, bone):
    clip = acts.turned(sample("kick"), "Spine", LEFT, 10 * acts.sine(sample("kick"), 1.5))
    changes = (geometry.pose_change(clip, simulated(clip, f"{part}_stiffness={times}")) for times in (1, 0.1))
    firm, loose = (change[:, clip.skeleton.index(bone)].max() for change in changes)
    assert loose > 1.5 * firm
