"""Real stairs, seats and paths stay, as the outside tool deeds.py measures them."""

import importlib

import numpy as np
import pytest

from motion_style.core.anatomy.measurements import leg_length
from motion_style.core.contact.contact import fixed_contacts
from motion_style.core.contact.drift import on_level_ground
from motion_style.core.contact.hands.reaches import find_reaches
from motion_style.core.contact.soles import sole_points
from motion_style.core.formats import asset_files, files
from motion_style.core.maths.filters import runs
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step

from support import clips


@pytest.fixture
def deeds(data, monkeypatch):
    monkeypatch.syspath_prepend(data.parent / "tools")
    return importlib.import_module("deeds")


@pytest.fixture
def before_and_after(data, tmp_path):
    def written(pattern, step):
        source = files.read(next(data.glob(pattern)))
        files.write(tmp_path / "before.bvh", source)
        files.write(tmp_path / "after.bvh", runner.run_on_file(source, [Step.parse(step)]))
        return tmp_path / "before.bvh", tmp_path / "after.bvh"

    return written


def test_a_child_climbs_the_actors_stairs(deeds, before_and_after):
    assert deeds.treads(deeds.Pair(*before_and_after("actions/14_21*", "child age=7"))) < 0.02
    assert deeds.treads(deeds.Pair(*before_and_after("actions/14_21*", "child age=7 world=scale"))) > 0.1


def test_a_child_sits_on_the_actors_stool(deeds, before_and_after):
    assert deeds.seat(deeds.Pair(*before_and_after("world/14_31*", "child age=7"))) < 0.03


@pytest.mark.parametrize("take", ["turns/16_11*", "turns/16_17*", "turns/16_33*", "world/03_01*"])
def test_a_child_goes_from_the_actors_start_to_the_actors_end(deeds, before_and_after, take):
    assert deeds.faults(*before_and_after(take, "child age=9 world=keep"), deeds.WORLD) == []


@pytest.mark.parametrize("take", ["cmu/styles/137_08*", "cmu/styles/137_04*"])
def test_a_stylised_walk_on_a_level_floor_neither_climbs_nor_holds_on(data, take):
    assert fixed_contacts(files.read(next(data.glob(take))).motion.performance()) == []


def test_a_knights_high_steps_are_no_stairs_and_locking_keeps_them_out_of_the_floor(data):
    walk = asset_files.clip_in(data / "game-assets/kaykit-Knight.glb", "Walking_C")
    assert fixed_contacts(walk) == []
    lowest = [np.min(sole_points(clip)[..., 2]) for clip in (walk, clips.run(walk, "lock_feet"))]
    assert lowest[1] > lowest[0] - 0.005


@pytest.mark.parametrize("step", ["child age=7 world=keep", "scale factor=2 world=keep"])
def test_a_jump_is_neither_repeated_nor_dropped(data, step):
    result = clips.run(files.read(next(data.glob("world/127_25*"))).motion, step)
    height = (sole_points(result)[..., 2].min(axis=(1, 2)) - result.setup.floor) / leg_length(result)
    assert len(runs(height > 0.3)) == 1


def test_a_hand_that_leaves_a_seat_does_not_snap(deeds, before_and_after):
    pair = deeds.Pair(*before_and_after("actions/14_29*", "child age=7"))
    was, now = (np.diff(at[:, pair.source.arms[:, 2]], 2, axis=0) for at in (pair.was, pair.now))
    assert np.linalg.norm(now, axis=2).max() < 3 * np.linalg.norm(was, axis=2).max()


@pytest.mark.parametrize("take", ["props/64_01*", "100style/*Angry_SW*"])
def test_a_backswing_or_a_t_pose_reaches_for_nothing(data, take):
    assert find_reaches(files.read(next(data.glob(take))).motion.performance()) == []


def test_a_retargeted_walk_does_not_climb_the_tilt_of_its_captures_floor(data):
    walk, character = files.read(data / "cmu/asf-amc/02_02.amc").motion, clips.clip()
    kept = clips.edit(walk, "retarget character=sample world=keep", sample=character).motion
    assert np.median(sole_points(kept)[-60:, ..., 2].min(axis=(1, 2))) < kept.setup.floor + 0.03


@pytest.mark.parametrize("take", ["05_02*", "49_12*", "03_01*", "03_02*", "14_21*"])
def test_dances_rough_ground_and_stairs_are_not_taken_for_a_tilt_or_a_drift(data, take):
    motion = files.read(next(data.rglob(take))).motion.performance()
    assert on_level_ground(motion) == (motion, [])


def test_a_run_up_without_a_whole_cycle_starts_nearer_instead_of_lunging(data):
    edit = clips.edit(files.read(data / "cmu/bvh/10_01.bvh").motion, "child age=2 world=keep")
    left, right = sole_points(edit.motion)[:, :, 0].swapaxes(0, 1)
    assert np.linalg.norm(left - right, axis=1).max() < 1.6 * leg_length(edit.motion)
    assert "from its mark" in str(edit.notes)
