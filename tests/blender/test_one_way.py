"""A recipe is read once, run in memory and written once, and gives what it gives on a file."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.convert import reading
from motion_style.bridge.edit import commit, running
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files
from motion_style.core.recipes import recipe, runner, staged
from motion_style.core.recipes.step import Step

from support import artist, both_ways, clips, rigify, scenes
from support.scenes import ops

FIVE = ["loop repeats=2", "child age=5", "lock_feet", "retime speed=0.9", "emphasize"]


def as_recipe(texts):
    return recipe.to_data(map(Step.parse, texts))


@pytest.fixture
def calls(monkeypatch):
    """The names of the real functions that read, run and write, as they are called."""
    names = []

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args, **named: names.append(name) or real(*args, **named))

    running.MEMORY.clear()
    for module, name in ((reading, "recognise"), (staged, "run_step"), (commit, "commit")):
        count(module, name)
    return names


@pytest.mark.parametrize("one_by_one", [False, True])
@pytest.mark.parametrize(
    "texts",
    [FIVE[:3], ["trim start=0.2", "emphasize", "denoise"], ["posture lean=10 tempo=0.8", "fix_physics", "scale"]],
)
def test_a_file_and_blender_give_the_same_joints(tmp_path, texts, one_by_one):
    skating = clips.with_hips(clips.clip().take(slice(3, 70)), lambda path: path * [1, 1.1, 1])
    assert both_ways.apart(clips.bvh(tmp_path / "walk.bvh", skating), texts, one_by_one) < 0.001


@pytest.mark.parametrize("texts", [["retime speed=0.6"], ["scale height=1.2"], ["retime speed=0.7", "trim start=0.21"]])
def test_a_capture_whose_keys_only_moved_plays_as_the_file_does(tmp_path, texts):
    assert both_ways.apart(clips.bvh(tmp_path / "kick.bvh", clips.clip("kick")), texts, one_by_one=True) < 0.0001


def test_keys_that_only_moved_export_as_the_file_does(tmp_path):
    kick = clips.bvh(tmp_path / "kick.bvh", clips.clip("kick"))
    api.apply("retime", api.import_motion(kick).rig, speed=0.6)
    api.export_motion(tmp_path / "out.bvh")
    wanted = runner.run_on_file(files.read(kick), [Step.parse("retime speed=0.6")]).motion
    assert np.abs(positions(files.read(tmp_path / "out.bvh").motion) - positions(wanted)).max() < 0.001


def test_five_steps_read_and_write_once_and_changing_the_last_runs_it_alone(calls):
    scenes.rig_for(scenes.short_walk())
    api.apply_recipe(as_recipe(FIVE))
    assert calls == ["recognise", *["run_step"] * 5, "commit"]
    calls.clear()
    api.adjust(4, strength=2)
    assert calls == ["recognise", "run_step", "commit"]


def test_rigify_is_evaluated_once_for_steps_that_pose_its_body(calls):
    rigify.human(scenes.short_walk())
    calls.clear()
    api.apply_recipe(as_recipe(["posture lean=10", "retime speed=0.8", "lock_feet"]))
    assert calls == ["recognise", *["run_step"] * 3, "commit"]


def test_hand_set_keys_stay_sparse_where_no_step_rebuilt_them():
    rig = scenes.rig_for(scenes.short_walk())
    for curve in scenes.track(rig).curves:
        for key in list(curve.keyframe_points)[-2:0:-1] if "Head" in curve.data_path else ():
            curve.keyframe_points.remove(key)
    api.apply_recipe(as_recipe(["retime speed=0.5", "denoise cutoff=1 part=arms"]))
    assert [key.co.x for key in scenes.curve(rig, 'pose.bones["Head"].rotation_quaternion').keyframe_points] == [1, 89]


@pytest.mark.parametrize("fate", ["changed", "deleted"])
def test_adding_a_step_leaves_what_earlier_ones_made_of_a_reference(fate):
    other = scenes.rig_for(clips.styled(scenes.short_walk(), Spine=[20, 0, 0]), name="Other")
    rig = scenes.rig_for(scenes.short_walk())
    ops.blend(clips="Other")
    blended = scenes.throughout(rig)
    if fate == "changed":
        api.apply("posture", other, lean=-20)
    else:
        bpy.data.objects.remove(other)
    ops.retime(speed=0.5)
    assert np.abs(scenes.throughout(rig) - blended).max() < 1e-5


def test_adding_a_step_builds_on_keys_that_were_edited_by_hand():
    rig = artist.short_sample()
    ops.posture(lean=10)
    scenes.curve(rig, 'pose.bones["Head"].rotation_quaternion', 2).keyframe_points[-1].co.y = 0.25
    ops.retime(speed=2)
    assert scenes.curve(rig, 'pose.bones["Head"].rotation_quaternion', 2).keyframe_points[-1].co.y == 0.25


def test_a_retarget_takes_what_the_steps_before_it_made():
    character, rig = scenes.sample("wave"), scenes.rig_for(scenes.short_walk())
    before = scenes.snapshot(rig)
    texts = ["retime speed=0.5", "retarget character=Sample", "trim start=99"]
    with pytest.raises(api.MotionError):
        api.apply_recipe(as_recipe(texts), rig)
    assert scenes.snapshot(rig) == before
    assert api.apply_recipe(as_recipe(texts[:2]), rig).rig == character
    assert scenes.track(character).key_range() == scenes.track(rig).key_range() == (1, 89)


def test_a_step_that_changes_nothing_says_so():
    scenes.rig_for(scenes.short_walk())
    assert api.apply("retime").notes == ("Nothing changed in the step Retime.",)
