"""What an animator keyed on purpose is no capture error: nearly closed cycles, gliding feet and held poses."""

from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.clip import cycles, stepped
from motion_style.core.contact.feet import find_contacts
from motion_style.core.formats.source import Source
from motion_style.core.recipes import presets, runner
from motion_style.core.recipes.step import Step

from support import acts, clips, geometry, keyed, runs

EVERYDAY = ["Sad", "Happy", "Cartoon", "Child", "emphasize", "expressivity spatial=0.7", "lock_feet"]


def after(motion, name):
    steps = presets.find(name).steps if name.istitle() else [Step.parse(name)]
    return runner.run_on_file(Source(motion), steps).motion


@pytest.mark.parametrize("name", EVERYDAY)
@pytest.mark.parametrize("opening", [lambda motion: motion, runs.behind_t_pose], ids=["bare", "t_pose"])
def test_a_nearly_closed_cycle_stays_as_closed_as_it_was(opening, name):
    assert keyed.gap(after(opening(keyed.nearly_closed()), name)) == pytest.approx(keyed.GAP, abs=0.5)


@pytest.mark.parametrize("name", ["Sad", "Happy", "emphasize"])
def test_a_walking_loop_behind_a_t_pose_stays_closed(name):
    result = after(runs.behind_t_pose(acts.walk()), name)
    assert keyed.gap(result) < 0.5
    assert result.setup.calibration_frames == 1


def test_a_clip_that_ends_in_another_pose_is_no_cycle():
    assert cycles.seam(keyed.nearly_closed()) == "repeats"
    assert cycles.seam(acts.reaching()) == "none"
    assert cycles.seam(acts.one_off_walk()) == "none"


def test_loop_closes_a_nearly_closed_cycle_and_keeps_all_of_it():
    result = after(keyed.nearly_closed(), "loop")
    assert keyed.gap(result) < 0.01
    assert len(result) == len(keyed.nearly_closed())


@pytest.mark.parametrize("name", EVERYDAY)
def test_a_gliding_foot_keeps_its_reach_and_the_other_stays_planted(name):
    result = after(keyed.lunge(), name)
    size = geometry.leg_length(result) / geometry.leg_length(keyed.lunge())
    assert 0.95 < keyed.reach(result) / (size * keyed.LUNGE) < 1.2  # emphasis overshoots
    assert keyed.reach(result, "Toe.L") < 0.01
    assert np.ptp(geometry.at(result, "Toe.R")[:, 2]) < 0.02


def test_a_glide_that_is_marked_as_planted_is_locked():
    marked = replace(keyed.lunge(), contacts=np.ones_like(find_contacts(keyed.lunge())))
    assert keyed.reach(after(marked, "lock_feet"), "Toe.R") < 0.02


@pytest.mark.parametrize("name", ["lock_feet", "emphasize method=acceleration"])  # by its path, both ends stay
def test_a_body_that_drifts_on_both_feet_does_not_glide(name):
    still = acts.reaching()
    drifting = acts.moved(still, geometry.AHEAD, 0.12 * np.clip(still.times - 1, 0, 1))
    bobbing = acts.moved(drifting, geometry.UP, 0.002 * acts.sine(still, 1))
    assert keyed.reach(after(bobbing, name), "Toe.R") < 0.02


@pytest.mark.parametrize("factor", [0.75, 1.4])
def test_a_walk_whose_travel_is_wrong_does_not_glide(factor):
    skating = acts.with_travel(acts.one_off_walk(), factor)
    edit = clips.edit(skating, "lock_feet")
    assert geometry.slide(edit.motion) < 0.4 * geometry.slide(skating)
    assert not any("glide" in note.text for note in edit.notes)


@pytest.mark.parametrize("name", [*EVERYDAY, "retime speed=0.7"])
@pytest.mark.parametrize("frames", [3, 8])
def test_held_poses_stay_held(frames, name):
    blocked = keyed.stepped(acts.one_off_walk(), frames)
    assert keyed.pose_changes(after(blocked, name)) == pytest.approx(keyed.pose_changes(blocked), abs=1)


def test_held_poses_get_the_style_that_the_smooth_clip_gets():
    smooth = acts.one_off_walk()
    wanted = geometry.head_pitch(after(smooth, "Sad")).mean()
    assert abs(wanted - geometry.head_pitch(smooth).mean()) > 10
    assert geometry.head_pitch(after(keyed.stepped(smooth, 4), "Sad")).mean() == pytest.approx(wanted, abs=2)


def test_a_pause_that_is_eased_into_is_no_held_pose():
    assert not stepped.find_steps(acts.beckoning())
