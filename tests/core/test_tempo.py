"""Tempo changes time on the ground, and leaves flight to gravity."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from motion_style.core.analysis.flight import flights, main_joints
from motion_style.core.clip import cycles
from motion_style.core.contact.feet import find_contacts

from support import acts, clips, geometry, runs
from support.geometry import UP

TAKE_OFF, LANDING = 1.0, 1.5  # of the sample jump, in seconds


def jumps_fall():
    jump = acts.sample("jump")
    return geometry.fall(jump, geometry.between(jump, TAKE_OFF, LANDING))


def falls(edit, start, end):
    """The downward acceleration in the result between two of the input's moments."""
    return geometry.fall(edit.motion, geometry.between(edit.motion, *edit.time_map(np.array([start, end]))))


@pytest.mark.parametrize("tempo", [0.3, 0.8, 1.25, 3])
def test_a_jump_keeps_its_time_in_the_air_and_its_height(tempo):
    jump = acts.sample("jump")
    edit = clips.edit(jump, f"posture tempo={tempo}")
    assert falls(edit, TAKE_OFF, LANDING) == pytest.approx(jumps_fall(), rel=0.05)
    assert geometry.at(edit.motion, "Hips")[:, 2].max() == pytest.approx(
        geometry.at(jump, "Hips")[:, 2].max(), abs=0.01
    )
    in_air = LANDING - TAKE_OFF
    assert edit.motion.duration - in_air == pytest.approx(
        (jump.duration - in_air) / tempo, rel=0.2 if tempo > 2 else 0.05
    )
    assert edit.motion.duration * acts.RATE == pytest.approx(round(edit.motion.duration * acts.RATE))


@pytest.mark.parametrize("tempo", [0.6, 1.4])
def test_the_pace_is_already_the_flights_at_take_off_and_still_is_at_landing(tempo):
    jump = acts.sample("jump")
    pace = np.diff(clips.edit(jump, f"posture tempo={tempo}").time_map(jump.times)) * jump.rate
    first, last = round(TAKE_OFF * jump.rate), round(LANDING * jump.rate)
    assert pace[first - 1 : last + 1] == pytest.approx(1, abs=0.08)
    assert pace[0] == pytest.approx(1 / tempo, rel=0.06)


def test_a_changed_posture_falls_as_the_input_did():
    jump = acts.sample("jump")
    edit = clips.edit(jump, "posture tempo=0.8 arm_swing=0 knee_bend=30 bounce=0.5 slouch=25")
    assert falls(edit, TAKE_OFF, LANDING) == pytest.approx(jumps_fall(), rel=0.05)


@pytest.mark.parametrize("tempo", [0.75, 1.3])
def test_a_run_follows_the_tempo_at_a_steady_speed_and_still_falls_at_g(tempo):
    run = runs.running()
    edit = clips.edit(run, f"posture tempo={tempo}")
    assert edit.motion.duration == pytest.approx(run.duration / tempo, abs=0.51 / run.rate)
    speeds = geometry.speed(edit.motion, geometry.at(edit.motion, "Hips")[:, :2])
    assert speeds == pytest.approx(runs.SPEED * tempo, rel=0.03)
    for start, end in runs.flights():
        assert falls(edit, start, end) == pytest.approx(geometry.fall(run, geometry.between(run, start, end)), rel=0.15)
    for side, start, end in runs.stands():
        standing = geometry.between(edit.motion, *edit.time_map(np.array([start, end])))
        assert np.ptp(geometry.at(edit.motion, f"Toe.{side}")[standing][1:-1], axis=0).max() < 0.005


@pytest.mark.parametrize("seam", ["repeats", "leads_on"])
@pytest.mark.parametrize("tempo", [0.4, 0.8, 1.3])
def test_a_running_loop_stays_closed_and_on_whole_frames(seam, tempo):
    run = runs.running() if seam == "repeats" else runs.running().take(slice(0, -1))
    result = clips.edit(run, f"posture tempo={tempo}").motion
    assert (cycles.seam(result), result.rate) == (seam, pytest.approx(run.rate))
    if seam == "repeats":
        assert geometry.turn_between(result.rotations[0], result.rotations[-1]).max() < 0.01
        assert np.diff(geometry.at(result, "Hips")[[0, -1], 2]) == pytest.approx(0, abs=1e-5)


def test_a_clip_without_flight_only_changes_its_rate():
    edit = clips.edit(acts.walk(), "posture tempo=0.8")
    assert edit.same_poses and len(edit.time_map.source) == 2
    assert np.array_equal(edit.motion.rotations, acts.walk().rotations)


def test_a_calibration_pose_stays_in_front_of_a_jump():
    jump = runs.behind_t_pose(acts.sample("jump"))
    edit = clips.edit(jump, "posture tempo=0.8")
    assert edit.motion.setup.calibration_frames == 1 and np.allclose(edit.motion.rotations[:2], jump.rotations[:2])
    assert falls(edit, TAKE_OFF + 1 / jump.rate, LANDING) == pytest.approx(jumps_fall(), rel=0.05)


@cache
def lifting_both_feet():
    """The hips stay where they are, as on a stool, while the feet come up for half a second."""
    still = acts.standing()
    lifted = acts.ramp(still, 1, 1.3) - acts.ramp(still, 1.6, 1.9)
    for side in "LR":
        still = acts.turned(still, f"Thigh.{side}", -geometry.LEFT, 70 * lifted)
    return still


def flights_of(motion):
    return flights(motion, find_contacts(motion), main_joints(motion))


def test_lifting_the_feet_on_a_seat_is_no_flight():
    assert flights_of(lifting_both_feet()) == []
    assert len(flights_of(acts.slowed(acts.sample("jump"), 3))) == 1


def test_swinging_from_a_hand_is_no_flight():
    still = acts.standing(2)
    swing = acts.turned(still, "Hips", geometry.LEFT, 60 * (acts.ramp(still, 0.3, 1.7) - 0.5))
    swing = acts.turned(swing, "UpperArm.L", -geometry.LEFT, np.full(len(still), 170))
    grip = geometry.at(swing, "Hand.L")
    hanging = clips.with_hips(swing, lambda path: path - grip + 2.6 * UP)
    hanging = replace(hanging.take(slice(15, 46)), contacts=np.zeros((31, 2, 2), bool))
    assert flights_of(hanging) == []
    assert len(flights_of(acts.moved(hanging, geometry.LEFT, hanging.times))) == 1
