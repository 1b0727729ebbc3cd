"""Undo, the list of steps, Restore, and duplicates."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data import stored
from motion_style.bridge.data.tracks import play, tracks_in

from support import scenes
from support.scenes import ops


def effects():
    return [step["effect"] for step in api.steps()["steps"]]


def test_apply_twice_save_reopen_restore(tmp_path):
    before = scenes.snapshot(scenes.sample())
    ops.scale()
    ops.trim(start=0.5)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert effects() == ["scale", "trim"]
    ops.restore()
    assert scenes.snapshot(bpy.context.object) == before


def test_undo():
    before = scenes.snapshot(scenes.sample())
    bpy.ops.ed.undo_push()
    ops.scale("EXEC_DEFAULT", True)
    assert scenes.snapshot(bpy.context.object) != before
    bpy.ops.ed.undo()
    assert scenes.snapshot(bpy.context.object) == before


def test_neutral_settings_leave_no_trace():
    rig = scenes.rig_for()
    before = scenes.snapshot(rig)
    ops.scale(factor=1)
    ops.retime()
    ops.trim()
    assert scenes.snapshot(rig) == before


def test_changing_and_removing_steps_equals_doing_it_afresh():
    fresh, rig = scenes.rig_for(), scenes.rig_for()
    api.apply("scale", fresh, height=1)
    ops.scale()
    ops.retime(speed=2)
    api.adjust(0, height=1)
    ops.remove_step(index=1)
    assert api.steps(rig) == api.steps(fresh)
    assert np.array_equal(scenes.throughout(rig), scenes.throughout(fresh))
    assert len(bpy.data.actions) == 4


def test_a_failing_recipe_or_replay_changes_nothing():
    rig = scenes.rig_for()
    before = scenes.snapshot(rig)
    for output in ("in_place", "duplicate"):
        with pytest.raises(api.MotionError, match="leave nothing"):
            api.apply_recipe(
                {"version": 1, "steps": [{"effect": "scale"}, {"effect": "trim", "start": 9}]}, output=output
            )
        assert scenes.snapshot(rig) == before
    ops.scale()
    ops.trim(start=3)
    edited = scenes.snapshot(rig)
    with pytest.raises(api.MotionError, match="leave nothing"):
        api.adjust(1, start=9)
    assert scenes.snapshot(rig) == edited
    ops.restore()
    assert scenes.snapshot(rig) == before


def test_hand_edits_are_never_lost():
    rig = scenes.rig_for()
    ops.scale()
    scenes.track(rig).curves[0].keyframe_points[3].co.y = 7
    ops.retime(speed=2)
    assert "kept as the action" in api.restore().notes[1]
    kept = bpy.data.actions["RigAction (edited)"]
    assert (max(key.co.y for key in tracks_in(kept)[0].curves[0].keyframe_points), kept.use_fake_user) == (7, True)


def test_restore_follows_renamed_bones_and_a_moved_object():
    rig = scenes.rig_for()
    before = scenes.throughout(rig)
    ops.scale()
    rig.data.bones["Thigh.L"].name = "Oberschenkel"
    rig.location.x = 2
    ops.restore()
    assert np.allclose(scenes.throughout(rig), before + np.array([2, 0, 0]), atol=1e-5)


def test_the_character_is_resized_once_and_each_clip_retimed():
    rig = scenes.sample()
    ops.scale(height=1.12)
    play(rig, tracks_in(bpy.data.actions["Jump"])[0])
    ops.scale(height=1.12)
    assert (rig.scale.x, scenes.track(rig).key_range()[1]) == pytest.approx((0.64, 63), abs=0.002)
    assert "'Walk' is still timed" in api.restore().notes[-1]
    play(rig, tracks_in(bpy.data.actions["Walk"])[0])
    ops.scale(height=1.12)
    assert (rig.scale.x, scenes.track(rig).key_range()[1]) == pytest.approx((0.64, 107), abs=0.002)


def test_a_duplicate_leaves_the_original_alone():
    rig = scenes.sample("wave")
    adult, keys = scenes.skin_points(rig), scenes.track(rig).key_range()
    ops.scale(output="DUPLICATE", factor=0.5)
    copy = bpy.context.object
    assert (copy != rig, scenes.track(rig).key_range(), api.steps(rig)["steps"]) == (True, keys, [])
    assert np.array_equal(scenes.skin_points(rig), adult)
    child = scenes.skin_points(copy)
    assert np.ptp(child, axis=0) == pytest.approx(np.ptp(adult, axis=0) / 2, abs=1e-4)
    assert child[:, 0].max() < adult[:, 0].min()


def test_timing_only_keeps_the_size():
    rig = scenes.rig_for()
    ops.scale(mode="TIMING", height=1.12)
    assert (rig.scale[:], scenes.track(rig).key_range()) == ((1, 1, 1), (1, 107))


def test_data_from_a_newer_release_is_refused():
    rig = scenes.rig_for()
    ops.scale()
    rig.animation_data.action[stored.KEY]["version"] = stored.VERSION + 1
    with pytest.raises(api.MotionError, match="newer Motion Style"):
        api.restore()
