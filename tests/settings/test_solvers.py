"""What effects do without being asked: each part of foot planting, hand contacts and joint limits."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.optimize import least_squares

from support import acts, clips, geometry
from support.acts import after, one_off_walk, sample, sine, standing, turned
from support.geometry import AHEAD, BACK, LEFT, UP
from support.resting import palm


def locked(motion):
    return after(motion, "lock_feet")


def planted_throughout(motion):
    return replace(motion, contacts=np.ones((len(motion), 2, 2), bool))


def foot_heading(motion):
    return geometry.angle(geometry.line(motion, "Foot.L", "Toe.L"), AHEAD, LEFT)


def heel_lift(motion):
    """Degrees by which the left foot is rocked up on its toes."""
    return geometry.angle(geometry.pointing(motion, "Foot.L", AHEAD), AHEAD, -UP)


def test_a_flat_foot_stops_wobbling():
    wobbling = turned(standing(), "Foot.L", UP, 1.5 * sine(standing(), 2))
    assert foot_heading(locked(wobbling)).std() < 0.2 * foot_heading(wobbling).std()


def test_a_flat_foot_keeps_a_deliberate_pivot():
    pivoting = planted_throughout(turned(standing(), "Foot.L", UP, 40 * acts.ramp(standing(), 1, 2)))
    assert np.ptp(foot_heading(locked(pivoting))) > 0.9 * np.ptp(foot_heading(pivoting))


def test_a_nearly_straight_knee_does_not_pop():
    # Near full stretch, the knee must turn by several degrees to make up two millimetres.
    still = standing()
    straight = np.array(still.rotations)
    for bone in ("Thigh.L", "Shin.L", "Foot.L", "Thigh.R", "Shin.R", "Foot.R"):
        straight[:, still.skeleton.index(bone)] = [1, 0, 0, 0]
    stretched = acts.moved(replace(still, rotations=straight), UP, 0.012)
    jolted = acts.moved(stretched, UP, -0.002 * geometry.between(still, 1.5, 1.5))
    assert np.abs(np.diff(geometry.knee_bend(locked(jolted)))).max() < 3


@cache
def overstriding():
    """The body travels further than the legs can follow."""
    return acts.with_travel(one_off_walk(), 1.25)


def test_a_trailing_foot_rolls_onto_its_toes_to_reach():
    late_stance = geometry.between(overstriding(), 1.5, 1.7)
    assert (heel_lift(locked(overstriding())) - heel_lift(overstriding()))[late_stance].max() > 5


def test_toes_stay_flat_while_the_heel_rolls():
    late_stance = geometry.between(overstriding(), 1.5, 1.7)
    toes = geometry.angle(geometry.pointing(locked(overstriding()), "Toe.L", AHEAD), AHEAD, -UP)
    assert np.abs(toes[late_stance]).max() < 2


def test_the_hips_drop_where_the_legs_would_not_reach():
    drifting = planted_throughout(acts.moved(standing(), LEFT, 0.2 * standing().times))
    result = after(drifting, "lock_feet cyclic=no")
    assert geometry.line(result, "Foot.L", "Hips")[0, 2] < geometry.line(drifting, "Foot.L", "Hips")[0, 2] - 0.03
    assert np.ptp(geometry.at(result, "Foot.L"), axis=0).max() < 0.015


def test_a_standing_foot_is_lifted_out_of_the_floor():
    result = locked(acts.moved(standing(), UP, -0.06))
    assert geometry.at(result, "Toe.L")[:, 2].min() > -0.002


def test_a_swinging_foot_is_lifted_over_the_floor():
    kick = after(sample("kick"), "mark_contacts")
    scuffing = acts.moved(kick, UP, -0.15 * (acts.ramp(kick, 0.8, 1) - acts.ramp(kick, 1.1, 1.3)))
    assert geometry.at(scuffing, "Toe.R")[:, 2].min() < -0.03
    assert geometry.at(locked(scuffing), "Toe.R")[:, 2].min() > -0.01


def test_a_planted_foot_stops_bobbing():
    bobbing = acts.moved(standing(), UP, 0.005 * sine(standing(), 1))
    assert geometry.at(locked(bobbing), "Toe.L")[:, 2].std() < 0.1 * geometry.at(bobbing, "Toe.L")[:, 2].std()


def test_a_foot_rejoins_its_path_without_a_jump():
    skating = acts.with_travel(one_off_walk(), 1.12)
    correction = geometry.at(locked(skating), "Toe.L") - geometry.at(skating, "Toe.L")
    steps = geometry.norm(np.diff(correction, axis=0))
    assert steps.max() < 0.4 * geometry.norm(correction).max()


@pytest.mark.parametrize("method", ["legs", "hips"])
def test_on_a_treadmill_planted_feet_move_steadily_with_the_belt(method):
    belt_speed = geometry.travel(acts.walk()) / acts.walk().duration
    treadmill = clips.in_place(acts.walk())
    unsteady = acts.moved(treadmill, BACK, 0.01 * sine(treadmill, 3 * acts.STRIDE_HZ))
    result = after(unsteady, f"lock_feet method={method}")
    toe_speed = np.diff(geometry.at(result, "Toe.L") @ BACK) * result.rate
    assert toe_speed[6:16] == pytest.approx(belt_speed, abs=0.04)


def palm_as_seen_from(motion, bone):
    """In the bone's own axes, on the first frame."""
    axes = [geometry.pointing(motion, bone, direction)[0] for direction in (LEFT, BACK, UP)]
    return np.array(axes) @ (palm(motion) - geometry.at(motion, bone))[0]


def with_palm_at(pose, target, side="L"):
    """A still clip with one arm posed so that its palm is at a point."""
    elbow_hinge = -UP if side == "L" else UP

    def posed(motion, degrees):
        return clips.styled(motion, **{f"UpperArm.{side}": degrees[:3], f"Forearm.{side}": degrees[3] * elbow_hinge})

    def miss(degrees):
        return palm(posed(pose.take(slice(0, 1)), degrees), side)[0] - target

    start = np.array([-20, 0, 0, 40])  # the shoulder's rotation vector, and the elbow's further bend

    def miss_and_effort(degrees):
        return np.append(miss(degrees), 1e-4 * (degrees - start))

    found = least_squares(miss_and_effort, start, ftol=1e-3)
    assert geometry.norm(miss(found.x)) < 0.01
    return posed(pose, found.x)


def upright():
    return standing(0.5)


@cache
def squatting():
    return turned(acts.held(sample("jump"), 21, 0.5), "Spine", LEFT, 15)


@cache
def crouching():
    """Bent low enough for a hand to reach a foot or the floor."""
    return turned(turned(squatting(), "Spine", LEFT, 55), "Chest", LEFT, 25)


@pytest.mark.parametrize(
    ("pose", "bone", "offset", "step"),
    [
        (upright, "Head", [0.1, -0.05, 0.07], "posture slouch=25 head_pitch=30"),
        (upright, "Hips", [0.19, 0, 0.05], "posture lean=25"),
        (squatting, "Shin.L", [0.02, -0.06, 0.03], "posture lean=10"),
        (crouching, "Foot.L", [0.05, -0.05, 0.1], "posture arm_spread=15"),
    ],
    ids=["head", "hip", "knee", "foot"],
)
def test_a_hand_stays_on_the_part_that_it_rests_on(pose, bone, offset, step):
    still = pose()
    touching = with_palm_at(still, geometry.at(still, bone)[0] + offset)
    result = after(touching, step)
    assert palm_as_seen_from(result, bone) == pytest.approx(palm_as_seen_from(touching, bone), abs=0.015)


def test_a_hand_stays_on_the_floor():
    spot = np.array([0.3, -0.35, 0.06])
    result = after(with_palm_at(crouching(), spot), "posture knee_bend=50")
    assert geometry.norm(palm(result) - spot).max() < 0.015


@cache
def clasping():
    left = with_palm_at(standing(0.5), [0.02, -0.3, 1.05], "L")
    return with_palm_at(left, [-0.02, -0.3, 1.05], "R")


@pytest.mark.parametrize("step", ["posture arm_spread=20", "child age=2"])
def test_hands_that_meet_stay_together(step):
    result = after(clasping(), step)
    gap = geometry.norm(palm(result, "L") - palm(result, "R")) / geometry.leg_length(result)
    assert gap == pytest.approx(0.04 / geometry.leg_length(clasping()), abs=0.005)


def test_a_childs_hand_stays_on_its_larger_head():
    def place_on_head(motion):
        head_size = geometry.height(motion) - geometry.at(motion.at_rest(), "Head")[0, 2]
        return palm_as_seen_from(motion, "Head") / head_size

    still = standing(0.5)
    touching = with_palm_at(still, geometry.at(still, "Head")[0] + [0.1, -0.05, 0.07])
    # The hand's own thickness does not grow with the head.
    assert place_on_head(after(touching, "child age=2")) == pytest.approx(place_on_head(touching), abs=0.1)


def test_posture_does_not_straighten_an_elbow_beyond_straight():
    assert geometry.elbow_bend(after(standing(0.5), "posture elbow_bend=-60")) == pytest.approx(0, abs=0.5)


def test_a_childs_loose_arm_does_not_bend_backwards():
    flicking = turned(standing(2), "Forearm.L", -UP, 20 + 30 * sine(standing(2), 2))
    assert geometry.elbow_bend(after(flicking, "child looseness=3")).min() > -0.5
