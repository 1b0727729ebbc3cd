"""What the solver keeps beside the feet, each against the same step with it turned off."""

import numpy as np
import pytest
from scipy.linalg import block_diag, solve

from motion_style.core.contact.touches import PARTS, find_touches
from motion_style.core.maths.banded import solve_smooth
from motion_style.core.solve import solver

from support import acts, clips, geometry, resting, sets
from support.acts import after, standing, turned
from support.geometry import BACK, LEFT, UP, at, norm


def with_and_without(clip, step, **others):
    return (after(clip, f"{step} keep_body={keep}", **others) for keep in ("true", "false"))


def touching(motion):
    return {part for part, frames in zip(PARTS, find_touches(motion).T, strict=True) if frames.mean() > 0.5}


def from_bone(motion, points, start, end):
    """The distance of points, (frames, 3), from the line between two joints."""
    line, away = geometry.line(motion, start, end), points - at(motion, start)
    share = np.clip((away * line).sum(axis=1) / norm(line) ** 2, 0, 1)
    return norm(away - share[:, None] * line)


@pytest.mark.parametrize("samples", [1, 2, 3, 8, 37])
def test_the_banded_solution_is_scipys_dense_one(samples):
    random = np.random.default_rng(samples)
    rows = random.normal(size=(samples, 5, 3))
    squares = rows.swapaxes(1, 2) @ rows + np.eye(3)
    goals = random.normal(size=(samples, 3))
    first, second = (np.diff(np.eye(samples), order, axis=0) for order in (1, 2))
    smoothness = 2.5**2 * first.T @ first + 2.5**4 * second.T @ second
    dense = block_diag(*squares) + np.kron(smoothness, np.eye(3))
    assert solve_smooth(squares, goals, 2.5).ravel() == pytest.approx(solve(dense, goals.ravel()), abs=1e-9)


@pytest.mark.parametrize(
    ("clip", "parts"),
    [
        (resting.seated_with_hands_on_thighs, {"seat", "left_hand", "right_hand"}),
        (resting.holding_a_rail, {"left_hand"}),
        (acts.walk, set()),
        (acts.beckoning, set()),
        (standing, set()),
    ],
)
def test_what_touches_is_found(clip, parts):
    assert touching(clip()) == parts


def test_a_body_that_lies_touches_with_its_seat_and_back():
    assert {"seat", "back"} <= touching(resting.lying())


def test_a_hand_stays_on_its_rail():
    clip = resting.holding_a_rail()
    kept, loose = (
        norm(resting.palm(result) - resting.palm(clip)).max()
        for result in with_and_without(clip, "posture lean=20 knee_bend=40")
    )
    assert kept < 0.005 and loose > 0.05


def test_the_trunk_gives_way_where_the_arm_cannot_reach_and_the_hips_do_not_sink():
    clip = after(resting.holding_a_rail(), "mark_contacts")
    kept, loose = with_and_without(clip, "posture lean=-60 slouch=-60")
    assert norm(resting.palm(kept) - resting.palm(clip)).max() < 0.005
    assert geometry.lean(kept).mean() > geometry.lean(loose).mean() + 4
    assert at(kept, "Hips")[:, 2].min() > at(loose, "Hips")[:, 2].min() - 0.02


def test_the_seat_stays_on_its_stool():
    clip = resting.seated()
    bobbing = acts.moved(clip, UP, 0.003 * acts.sine(clip, 0.8))
    kept, loose = (
        np.ptp(at(result, "Hips")[:, 2]) for result in with_and_without(bobbing, "scale_bands gains=1,8,8,8,8,8")
    )
    assert kept < 0.015 and loose > 0.04


def test_seated_hands_stay_on_the_thighs_under_a_stoop():
    clip = resting.seated_with_hands_on_thighs()
    kept, loose = (
        norm(resting.palm(result) - resting.palm(clip)).max()
        for result in with_and_without(clip, "posture lean=15 slouch=20")
    )
    assert kept < 0.02 and loose > 0.05


def test_narrowed_hands_stay_out_of_the_thighs():
    kept, loose = (
        from_bone(result, resting.palm(result), "Thigh.L", "Shin.L").min()
        for result in with_and_without(standing(1), "posture arm_spread=-20")
    )
    assert kept > 0.095 and loose < 0.075  # thigh and hand are 9.6 cm thick together


def test_a_head_stays_out_of_the_floor():
    clip = resting.lying()
    head_back = turned(clip, "Neck", LEFT, -60 * acts.ramp(clip, 0.2, 1))
    kept, loose = (
        (at(result, "Head") + geometry.pointing(result, "Head", 0.12 * UP))[:, 2].min()
        for result in with_and_without(clip, "overlay source=other part=head", other=head_back)
    )
    assert kept > 0.04 and loose < 0


def test_a_painted_hand_is_held_where_none_is_detected():
    clip = resting.with_left_wrist_at(standing(), at(standing(), "UpperArm.L") + np.array([0.05, -0.35, -0.2]))
    painted = after(clip, "mark_contacts state=planted part=left_hand")
    moved = [norm(resting.palm(after(each, "posture lean=15")) - resting.palm(clip)).max() for each in (painted, clip)]
    assert moved[0] < 0.005 and moved[1] > 0.05


def test_a_hand_that_is_lifted_by_a_mark_is_let_go():
    clip = resting.holding_a_rail()
    lifted = after(clip, "mark_contacts state=lifted part=left_hand")
    assert norm(resting.palm(after(lifted, "posture lean=20")) - resting.palm(clip)).max() > 0.05


def test_an_arm_that_is_sent_far_from_a_touch_gets_there_without_a_snap():
    still = standing(4)
    near_head = at(still, "Head") + np.array([0.2, -0.12, -0.08])
    clip = resting.with_left_wrist_at(still, near_head + np.outer(0.01 * acts.sine(still, 0.5), BACK))
    painted = after(clip, "mark_contacts state=planted part=left_hand start=1.5 end=2.5")
    wrist = at(after(painted, "expressivity spatial=1.5"), "Hand.L")
    away = norm(wrist - at(clip, "Hand.L"))
    assert away[60] < 0.01 and away[5] > 0.2
    assert np.abs(np.diff(away)).max() < 0.17 * away[5]


def test_a_lying_body_does_not_sit_up_to_stoop():
    stoop = "posture lean=20 slouch=25 head_pitch=20 keep_body=false"
    assert geometry.distance(resting.lying(), after(resting.lying(), stoop)) < 0.05
    assert geometry.distance(standing(), after(standing(), stoop)) > 0.2


def test_a_seated_body_does_not_crouch():
    clip = resting.seated()
    result = after(clip, "posture knee_bend=50 keep_body=false")
    assert at(result, "Hips")[:, 2] == pytest.approx(at(clip, "Hips")[:, 2], abs=0.002)


def test_fix_physics_leaves_a_seated_body_on_its_seat():
    clip = resting.seated()
    assert geometry.distance(clip, after(clip, "fix_physics")) < 0.005


def test_a_join_keeps_a_hand_from_passing_through_the_body():
    still = standing(2)
    hips = at(still, "Hips")
    ahead, behind = (
        turned(resting.with_left_wrist_at(still, hips + np.array([0.03, y, 0.12])), "Head", UP, 5 * acts.sine(still, 1))
        for y in (-0.27, 0.27)
    )
    joined = clips.edit(ahead, "transition to=other", other=behind).motion
    assert from_bone(joined, at(joined, "Hand.L"), "Hips", "Chest").min() > 0.12


def test_hands_that_rest_on_each_other_are_not_dragged_off():
    still = standing(4)
    together = (acts.ramp(still, 0.5, 1.2) - acts.ramp(still, 2.6, 3.2))[:, None]
    path = (1 - together) * np.array([0.35, -0.3, 1.1]) + together * np.array([0.03, -0.33, 1.15])
    clip = resting.with_wrists(still, path)
    assert find_touches(clip)[60, :2].all()
    kept, loose = (geometry.distance(clip, each) for each in with_and_without(clip, "emphasize"))
    assert kept < loose + 0.01


def test_a_swinging_shin_goes_round_the_standing_one():
    kept, loose = (
        from_bone(result, (at(result, "Shin.L") + at(result, "Foot.L")) / 2, "Shin.R", "Foot.R").min()
        for result in with_and_without(acts.walk(), "posture stance_width=-0.22")
    )
    assert kept > 0.055 and loose < 0.04


def test_a_knee_stays_out_of_the_floor():
    clip = after(resting.lying(), "mark_contacts state=lifted")
    legs_back = turned(clip, "Thigh.L", LEFT, 35 * acts.ramp(clip, 0.2, 1))
    kept, loose = (
        at(result, "Shin.L")[:, 2].min()
        for result in with_and_without(clip, "overlay source=other part=left_leg keep_feet=false", other=legs_back)
    )
    assert kept > 0.03 and loose < -0.02


@pytest.mark.parametrize("step", ["lock_feet", "emphasize", "posture lean=10"])
def test_a_knee_that_a_faulty_capture_folds_through_itself_does_not_spin(step):
    bends = {f"{bone}_{side}": [degrees, 0, 0] for bone, degrees in (("Thigh", -70), ("Shin", 125)) for side in "LR"}
    kneeling = clips.styled(standing(), **bends)
    kneeling = acts.moved(kneeling, UP, at(standing(), "Toe.L")[0, 2] - at(kneeling, "Toe.L")[0, 2])
    kneeling = acts.moved(kneeling, LEFT + BACK, 0.05 * acts.sine(kneeling, 0.8))
    clip = turned(kneeling, "Shin.L", LEFT, 50 * (acts.ramp(kneeling, 1, 1.1) - acts.ramp(kneeling, 1.6, 1.7)))
    before, now = (
        geometry.turn_between(own.rotations[1:], own.rotations[:-1]).max() for own in (clip, after(clip, step))
    )
    assert now < 1.2 * before


def test_a_take_that_is_solved_in_windows_is_the_same_as_one_solved_whole(monkeypatch):
    def stooped():
        return clips.run(sets.bench(steps=30, gets_up=True), "posture slouch=25 stride=0.7 world=keep")

    whole, sizes, real = stooped(), [], solver.solve_legs
    monkeypatch.setattr(solver, "WINDOW", 200)
    monkeypatch.setattr(solver, "solve_legs", lambda clip, *a, **k: sizes.append(len(clip)) or real(clip, *a, **k))
    assert geometry.distance(stooped(), whole) < 0.002
    assert len(sizes) > 3 and max(sizes) < len(whole) * 0.6
