"""The steps' boxes: their controls, dragging, keyed influence, frames and the scene's range."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.history import records
from motion_style.core.recipes import presets, stack
from motion_style.core.recipes.step import Step
from motion_style.operators import dragging, frames, sliders

from support import acts, artist, clips, geometry, scenes
from support.scenes import ops


def boxes(rig):
    return stack.boxes(records.record_of(scenes.track(rig)).steps)


def labels(rig):
    return [box.label for box in boxes(rig)]


def controls(rig, place=0):
    return sliders.of(boxes(rig)[place])


def key_influence(rig, index, keys):
    path = api.influence_path(index, rig)
    for frame, value in keys.items():
        rig[path[2:-2]] = value
        rig.keyframe_insert(path, frame=frame)
    return path


def influence_frames(rig):
    return {c.data_path: [key.co.x for key in c.keyframe_points] for c in scenes.track(rig).influence_curves}


def test_a_script_sees_and_changes_a_presets_own_steps():
    rig = scenes.rig_for(scenes.short_walk())
    api.apply_preset("Cartoon", amount=0.5)
    assert [step["effect"] for step in api.steps()["steps"]] == ["cartoon_timing", "emphasize", "follow_through"]
    api.adjust(0, in_preset=True, holds=2)
    api.adjust(1, in_preset=True, strength=0.2)
    first, second, _ = api.steps()["steps"]
    assert (first["holds"], second["strength"], labels(rig)) == (2, 0.2, ["Cartoon"])


def test_a_step_keeps_what_its_preset_was_and_its_amount_after_reopening(tmp_path):
    rig = artist.short_sample()
    presets.save("Mine", [Step.parse("posture lean=20")])
    ops.apply_preset(name="Mine", amount=0.4)
    presets.save("Mine", [Step.parse("posture lean=-20")], replace=True)
    rig = artist.save_and_reopen(tmp_path / "shot.blend")
    assert controls(rig).amount == pytest.approx(0.4)
    controls(rig).amount = 1.5
    assert api.steps()["steps"][0]["lean"] == pytest.approx(30)


def test_a_click_replaces_a_mood_and_a_script_adds():
    rig = scenes.rig_for(scenes.short_walk())
    ops.apply_preset(name="Happy")
    happy = scenes.throughout(rig)
    ops.restore()
    ops.apply_preset(name="Sad")
    ops.apply_preset(name="Happy", replace=True)
    assert labels(rig) == ["Happy"] and np.abs(scenes.throughout(rig) - happy).max() < 1e-5
    ops.apply_preset(name="Tired")
    assert labels(rig) == ["Happy", "Tired"]


def test_boxes_are_moved_copied_muted_and_removed():
    rig = scenes.rig_for(scenes.short_walk())
    plain = scenes.snapshot(rig)
    presets.save("Brisk", [Step.parse("emphasize"), Step.parse("posture tempo=1.2")])
    ops.apply_preset(name="Brisk")
    ops.trim(end=1)
    ops.move_step(index=2, to=0)
    assert labels(rig) == ["Trim", "Brisk"] and api.steps()["steps"][0]["end"] == pytest.approx(1.2, abs=0.02)
    ops.duplicate_step(index=1)
    ops.mute_step(index=1)
    assert [box.muted for box in boxes(rig)] == [False, True, False]
    for _ in range(3):
        ops.remove_step(index=0)
    assert scenes.snapshot(rig) == plain


DRAGS = {
    "preset name=Sad": ("amount", 0.3, 1.4),
    "preset name=Toddler": ("amount", 0, 0.6),
    "scale": ("height", 1.75, 1.0),
    "trim": ("end", 0.5, 1.2),
    "emphasize": ("strength", 0.2, 2),
    "simulate": ("stiffness", 2, 0.2),
    "preset name=Teen": ("amount", 1.2, 0.3),
}


@pytest.mark.parametrize("build", [lambda rig: None, scenes.travel_on_object], ids=["plain", "travel on the object"])
@pytest.mark.parametrize("text", DRAGS)
def test_a_drag_shows_a_likeness_and_ends_with_just_what_one_change_gives(text, build):
    name, passing, last = DRAGS[text]
    effect, _, preset = text.partition(" name=")
    rigs = [scenes.rekey(scenes.rig_for(acts.walk(4), name=own), build) for own in "AB"]
    for rig in rigs:
        api.apply(effect, rig, **({"name": preset} if preset else {name: 0.9}))
    first = scenes.heads(rigs[0], range(1, 60, 7))
    api.adjust(0, rigs[1], **{name: last})
    exact = scenes.heads(rigs[1], range(1, 60, 7))
    with api.dragging(rigs[0]) as drag:
        drag.adjust(0, **{name: passing})
        drag.adjust(0, **{name: last})
        preview = scenes.heads(rigs[0], range(1, 60, 7))
    assert np.abs(preview - exact).mean() < 0.4 * np.abs(first - exact).mean()
    assert np.abs(scenes.heads(rigs[0], range(1, 60, 7)) - exact).max() < 1e-5
    assert [[len(keys) for keys in artist.keys_of(rig)] for rig in rigs] == [
        list(map(len, artist.keys_of(rigs[1])))
    ] * 2
    assert "edited" not in " ".join(api.restore(rigs[0]).notes)


def test_a_pinned_hand_stays_during_a_drag():
    rig = scenes.rig_for(acts.sample("wave"))
    api.apply("pin", part="right_hand", start=1, end=1.2)
    with api.dragging() as drag:
        drag.adjust(0, end=2)
        assert np.ptp(scenes.heads(rig, range(35, 57), ["Hand.R"]), axis=0).max() < 0.005


def test_a_loops_likeness_is_of_the_cycle_that_it_will_cut():
    rig = scenes.rig_for(acts.turned(walk := acts.walk(6), "Head", geometry.UP, 40 * acts.sine(walk, 0.23)))
    ops.loop()
    with api.dragging() as drag:
        drag.adjust(0, repeats=3)
        preview = scenes.heads(rig, range(1, 90, 4))
    assert np.abs(preview - scenes.heads(rig, range(1, 90, 4))).max() < 0.03


def test_a_slider_stays_in_place_when_its_drag_makes_hand_edits_a_step(monkeypatch):
    """Blender ends a drag whose property has moved in memory."""
    rig = scenes.rig_for(scenes.short_walk())
    ops.posture(lean=1)
    for count in (2, 4, 6, 8):
        ops.posture(lean=1)
        rig.pose.bones["Head"].rotation_quaternion.x += 0.2
        rig.pose.bones["Head"].keyframe_insert("rotation_quaternion", frame=10 + count)
        held = controls(rig).as_pointer()
        with monkeypatch.context() as patch, api.dragging() as drag:
            patch.setitem(dragging.wanted, (0, False), {"lean": count})
            drag.adjust(0, lean=count)
            assert len(boxes(rig)) == count + 1 and controls(rig).as_pointer() == held


def test_a_drag_that_fails_leaves_the_steps_and_keys_as_they_were():
    rig = scenes.rig_for(scenes.short_walk())
    ops.retime(speed=0.5)
    ops.trim(start=2)
    before, steps = scenes.throughout(rig), api.steps()
    with pytest.raises(api.MotionError, match="leave nothing"), api.dragging() as drag:
        drag.adjust(0, speed=0.6)
        drag.adjust(1, start=50)
    assert api.steps() == steps and np.abs(scenes.throughout(rig) - before).max() < 1e-6


def test_keyed_influence_gives_what_a_script_does_and_its_keys_follow_the_tempo():
    keyed, scripted = (scenes.rig_for(acts.walk(5), name=name) for name in "AB")
    api.apply("preset", scripted, name="Sad", influence="2:0,3.5:1")
    api.apply("preset", keyed, name="Sad")
    api.adjust(0, keyed, influence=0)
    path = key_influence(keyed, 0, {61: 0.0, 106: 1.0})
    api.update_steps(keyed)
    assert api.steps(keyed) == api.steps(scripted)
    assert np.abs(scenes.throughout(keyed) - scenes.throughout(scripted)).max() < 1e-5
    assert influence_frames(keyed) == influence_frames(scripted) == {path: [61, 111]}
    before = scenes.snapshot(keyed)
    api.update_steps(keyed)
    assert scenes.snapshot(keyed) == before


def test_a_curves_own_interpolation_counts_and_stays():
    rig = scenes.rig_for(acts.standing(2))
    ops.posture(head_pitch=40)
    key_influence(rig, 0, {1: 0.0, 41: 1.0})
    scenes.track(rig).influence_curves[0].keyframe_points[0].interpolation = "LINEAR"
    ops.update_steps()
    ops.retime(speed=0.5)
    (curve,) = scenes.track(rig).influence_curves
    assert [(key.co.x, key.interpolation) for key in curve.keyframe_points] == [(1, "LINEAR"), (81, "BEZIER")]

    def pitch(frame):
        scenes.go_to(frame)
        return np.degrees(rig.pose.bones["Head"].matrix.to_euler().x)

    assert pitch(21) - pitch(1) == pytest.approx(10, abs=0.3)


def test_influence_keys_go_with_their_box_and_leave_with_it():
    rig = scenes.rig_for(acts.walk())
    plain = scenes.snapshot(rig)
    ops.posture(lean=10)
    ops.posture(slouch=10, influence="0:0,1:1")
    assert influence_frames(rig) == {'["Posture 2 · influence"]': [1, 31]}
    ops.move_step(index=1, to=0)
    assert influence_frames(rig) == {'["Posture · influence"]': [1, 31]}
    rig["Posture 2 · influence"] = 0.25
    scenes.track(rig).remove_curve(scenes.track(rig).influence_curves[0])
    rig["Posture · influence"] = 0.5
    ops.lock_feet()
    assert [step.get("influence") for step in api.steps()["steps"]] == ["0.5", "0.25", None]
    ops.restore()
    assert scenes.snapshot(rig) == plain


def test_a_name_with_quotes_and_brackets_stays_text_in_the_path():
    rig = scenes.rig_for(scenes.short_walk())
    step = {"effect": "posture", "lean": 9, "preset": {"name": 'a"]\\.location["' + "é" * 60, "influence": "0:0,1:1"}}
    api.apply_recipe({"version": 1, "steps": [step]})
    scenes.go_to(31)
    assert rig.path_resolve(api.influence_path(0)) == 1 and len(scenes.track(rig).influence_curves) == 1


def test_controls_and_redo_panels_take_frames_and_the_preview_range():
    rig = scenes.rig_for(acts.walk(4), start=11)
    ops.posture(lean=10, start_frame=41, end_frame=71, fade_frames=3)
    (step,) = api.steps()["steps"]
    assert (step["start"], step["end"], step["fade"]) == pytest.approx((1, 2, 0.1))
    ops.retime(speed=0.5)
    assert (controls(rig).start_frame, controls(rig).end_frame) == (41, 71)  # as they were typed
    view = frames.View.of(rig, boxes(rig)[0])
    assert (view.frame("start", step["start"]), view.frame("end", step["end"])) == (71, 131)
    scene = bpy.context.scene
    scene.use_preview_range, scene.frame_preview_end, scene.frame_preview_start = True, 191, 41
    controls(rig).preview_range = True
    assert [api.steps()["steps"][0][name] for name in ("start", "end")] == pytest.approx([0.5, 3])


@pytest.mark.parametrize("settings", [{"whole_frames": True}, {"tolerance": 1}])
@pytest.mark.parametrize("step", [{"effect": "preset", "name": "Sad"}, {"effect": "retime", "speed": 0.7}])
def test_keys_can_be_put_on_whole_frames(step, settings):
    bpy.context.scene.render.fps = 24
    dense, whole = (scenes.rig_for(acts.walk(2), name=name) for name in "AB")
    api.apply_recipe({"version": 1, "steps": [step]}, dense)
    api.apply_recipe({"version": 1, "steps": [step | settings]}, whole)
    frames = {frame for keys in artist.keys_of(whole) for frame, _ in keys}
    assert frames <= set(range(1, 100)) and any(frame % 1 for keys in artist.keys_of(dense) for frame, _ in keys)
    assert np.abs(scenes.heads(whole, range(1, 60, 3)) - scenes.heads(dense, range(1, 60, 3))).max() < 0.03
    assert ("tolerance" in settings) == (
        sum(map(len, artist.keys_of(whole))) < 0.5 * sum(map(len, artist.keys_of(dense)))
    )


def test_the_scenes_range_follows_imports_loops_and_sliders_until_it_is_set_by_hand(tmp_path):
    scene = bpy.context.scene
    rig = api.import_motion(clips.bvh(tmp_path / "walk.bvh", acts.one_off_walk())).rig
    assert scene.frame_end == scenes.track(rig).key_range()[1]
    ops.loop()
    assert scene.frame_end == scenes.track(rig).key_range()[1] - 1
    ops.retime(speed=0.9)
    controls(rig, 1).speed = 0.5
    assert scene.frame_end == scenes.track(rig).key_range()[1] - 1
    scene.frame_end = 17
    controls(rig, 1).speed = 2
    assert scene.frame_end == 17


def test_a_join_leaves_a_marker_that_keeps_time_and_goes_with_it():
    rig = scenes.sample()
    markers = scenes.track(rig).action.pose_markers
    ops.transition(to="Wave", centre=2, candidates=1)
    assert [(marker.name, marker.frame) for marker in markers] == [("Join Wave", 61)]
    ops.retime(speed=0.5)
    assert [marker.frame for marker in markers] == [121]
    assert "edited" not in " ".join(api.adjust(0, muted=True).notes) and not markers


def test_a_motion_is_loaded_where_the_character_stands_and_its_actions_can_be_picked(tmp_path):
    rig = scenes.sample("wave")
    rig.location.x = 2
    objects = bpy.data.objects.keys()
    ops.load_motion(filepath=str(clips.bvh(tmp_path / "far.bvh", acts.moved(acts.walk(), (0, 1, 0), 9))))
    hips = scenes.throughout(rig, names=["Hips"])[:, 0]
    assert scenes.track(rig).action.name == "far" and bpy.data.objects.keys() == objects
    assert hips[0, :2] == pytest.approx((2, 0), abs=0.05) and hips[-1, 1] < -2
    other = scenes.rig_for(scenes.short_walk())
    ops.load_from_rig(source="Sample#Kick")
    assert scenes.track(other).action.name == "Kick.001"
    bpy.context.view_layer.objects.active = rig
    ops.play_action(name="Jump")
    assert scenes.track(rig).action.name == "Jump" and bpy.data.actions["far"].use_fake_user


def test_apply_to_actions_gives_the_others_this_actions_steps_once():
    rig = scenes.sample()
    ops.child(age=6, manner=0)
    ops.trim(end=1)
    for age in (6, 5):
        api.adjust(0, age=age)
        ops.apply_to_actions(source="STEPS")
    assert labels(rig) == ["Make Child", "Trim"]
    api.play_action("Wave")
    assert [(step["effect"], step.get("age")) for step in api.steps()["steps"]] == [("child", 5), ("match_set", None)]


def test_a_preset_goes_to_all_selected_characters_and_once_to_a_shared_action():
    rigs = [scenes.rig_for(scenes.short_walk(), name=name) for name in "ABC"]
    scenes.play(rigs[2], scenes.track(rigs[1]))
    for rig in rigs:
        rig.select_set(True)
    ops.apply_preset(name="Sad", all_selected=True)
    assert [labels(rig) for rig in rigs] == [["Sad"]] * 3


def test_a_stepped_file_that_is_imported_at_another_rate_has_not_been_edited(tmp_path):
    artist.short_sample()
    ops.apply_preset(name="Sad", influence="0:0,1:1")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sad.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.import_motion(tmp_path / "sad.blend").rig
    assert bpy.context.scene.render.fps == 24
    notes = api.adjust(0, amount=0.5).notes + api.restore().notes
    assert "hand" not in " ".join(notes) and labels(rig) == []


def test_influence_outside_the_clip_does_not_lengthen_the_action_and_a_driver_is_refused():
    rig = scenes.rig_for(scenes.short_walk())
    ops.posture(lean=10, influence="-1:0,9:1")
    api.adjust(0, lean=20)
    assert scenes.track(rig).action.frame_range[:] == (1, 45) and api.steps()["steps"][0]["influence"] == "-1:0,9:1"
    rig.driver_add(api.influence_path(0))
    with pytest.raises(api.MotionError, match="has a driver"):
        api.update_steps()


def test_apply_to_actions_does_not_depend_on_the_frame_on_show():
    results = []
    for frame in (1, 14):
        bpy.ops.wm.read_homefile(use_empty=True)
        rig = scenes.sample("wave")
        for curve in [curve for curve in scenes.track(rig).curves if "Thigh" in curve.data_path]:
            scenes.track(rig).remove_curve(curve)
        api.play_action("Walk")
        scenes.go_to(frame)
        api.apply_to_actions("Old", actions="Wave")
        api.play_action("Wave")
        results.append(scenes.throughout(rig))
    assert np.abs(results[0] - results[1]).max() < 1e-6
