"""The artist edits keys and strips, and adds props, after a step. Nothing made by hand is lost."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play, tracks_in

from support import artist, clips, scenes
from support.going_on import RESTORED, STEPS, kept_actions, pose, replay
from support.scenes import ops


def test_a_step_that_changes_nothing_for_now_stays_in_the_list():
    rig = artist.short_sample()
    ops.retime(speed=2)
    ops.retime(duration=39 / 30)
    ops.emphasize()
    emphasized, steps = pose(rig), api.steps()
    replay()
    api.adjust(2, strength=0)
    assert [step["effect"] for step in api.steps()["steps"]] == ["retime", "retime", "emphasize"]
    api.adjust(2, strength=1)
    assert api.steps() == steps and np.abs(pose(rig) - emphasized).max() < 1e-5


def strips_of(nla):
    names = ("frame_start", "frame_end", "action_frame_start", "action_frame_end", "blend_in", "blend_out", "scale")
    return [[getattr(strip, name) for name in names] for strip in nla.strips]


def walk_then_jump():
    rig = scenes.sample()
    walk = scenes.track(rig)
    strip = artist.push_down(rig)
    strip.blend_in, strip.blend_out = 20, 25
    nla = rig.animation_data.nla_tracks[0]
    nla.strips.new("Jump", 140, bpy.data.actions["Jump"]).blend_in = 5
    play(rig, walk)
    return nla


@pytest.mark.parametrize(("effect", "settings"), [("retime", {"speed": 0.5}), ("trim", {"end": 0.5})])
def test_strips_follow_the_action_and_are_put_back(effect, settings, tmp_path):
    nla = walk_then_jump()
    before = strips_of(nla)
    api.apply(effect, **settings)
    walk, jump = nla.strips
    assert (walk.action_frame_start, walk.action_frame_end) == walk.action.frame_range[:]
    assert walk.frame_end <= jump.frame_start and walk.blend_in > 0 < walk.blend_out
    stepped = strips_of(nla)
    replay()
    assert strips_of(nla) == stepped
    rig = artist.save_and_reopen(tmp_path / "a.blend")
    ops.restore()
    assert strips_of(rig.animation_data.nla_tracks[0]) == before


def test_a_strip_that_the_artist_has_moved_since_stays_there():
    nla = walk_then_jump()
    before = strips_of(nla)
    ops.retime(speed=0.5)
    nla.strips[1].frame_start_ui = 500
    nla.strips[0].blend_in = 3
    ops.restore()
    assert strips_of(nla)[0] == [*before[0][:4], 3, *before[0][5:]]
    assert nla.strips[1].frame_start == 500


def set_interpolation(curve):
    for key in curve.keyframe_points:
        key.interpolation = "CONSTANT"


def set_key_type(curve):
    curve.keyframe_points[150].type = "BREAKDOWN"


CURVE_EDITS = {
    "interpolation": (set_interpolation, lambda curve: curve.keyframe_points[150].interpolation == "CONSTANT"),
    "key type": (set_key_type, lambda curve: curve.keyframe_points[150].type == "BREAKDOWN"),
    "noise": (lambda curve: curve.modifiers.new("NOISE"), lambda curve: len(curve.modifiers) == 1),
    "extrapolation": (lambda c: setattr(c, "extrapolation", "LINEAR"), lambda c: c.extrapolation == "LINEAR"),
    "mute": (lambda curve: setattr(curve, "mute", True), lambda curve: curve.mute),
}


@pytest.mark.parametrize("made_by_the_step", [False, True])
@pytest.mark.parametrize("edit", CURVE_EDITS)
def test_any_change_to_a_long_curve_outlasts_a_replay_and_restore_keeps_a_copy(edit, made_by_the_step):
    make, is_there = CURVE_EDITS[edit]
    rig = scenes.rig_for(clips.run(scenes.short_walk(), "retime duration=7"))
    path = 'pose.bones["Neck"].rotation_quaternion'
    for curve in scenes.track(rig).curves if made_by_the_step else ():
        if curve.data_path == path:
            scenes.track(rig).remove_curve(curve)
    before = scenes.snapshot(rig)
    ops.posture(head_pitch=20, keep_feet=False)
    make(scenes.curve(rig, path, 1))
    for change in ({"head_pitch": 10}, {"muted": True}, {"muted": False})[: 1 if edit == "key type" else 3]:
        api.adjust(0, **change)
    assert is_there(scenes.curve(rig, path, 1)) and not kept_actions()
    ops.restore()
    (kept,) = kept_actions()
    assert is_there(tracks_in(kept)[0].find_curve(path, 1))
    bpy.data.batch_remove(kept_actions())
    assert scenes.snapshot(rig) == before


def test_a_modifier_that_was_there_comes_back_with_its_settings():
    rig = artist.short_sample()
    curve = scenes.curve(rig, 'pose.bones["Spine"].rotation_quaternion', 1)
    curve.modifiers.new("NOISE").strength = 0.1
    generator = curve.modifiers.new("GENERATOR")
    generator.use_additive, generator.poly_order = True, 2
    generator.coefficients = (0.01, 0.001, 0.0001)
    first = pose(rig)
    STEPS["posture"]()
    while curve.modifiers:
        curve.modifiers.remove(curve.modifiers[0])
    ops.restore()
    assert np.array_equal(pose(rig), first)


def with_ik(rig):
    rig.pose.bones["Hand.L"].constraints.new("LIMIT_ROTATION")


@pytest.mark.parametrize("prepare", [lambda rig: None, with_ik], ids=["plain", "constrained"])
@pytest.mark.parametrize("skinned", [False, True])
def test_replaying_the_same_settings_changes_neither_a_later_prop_nor_a_hat(prepare, skinned):
    rig = artist.short_sample()
    prepare(rig)
    ops.child(manner=0)
    prop, hat = artist.add_prop(rig), artist.add_hat(rig, skinned)
    keys, stepped, corners = artist.keys_of(prop), pose(rig), artist.corners_of(hat)
    api.adjust(0, age=7)
    assert artist.keys_of(prop) == keys
    assert np.abs(pose(rig) - stepped).max() < 1e-5
    assert np.abs(artist.corners_of(hat) - corners).max() < 1e-5
    replay()
    assert artist.keys_of(prop) == keys
    assert np.abs(pose(rig) - stepped).max() < 1e-4
    assert np.abs(artist.corners_of(hat) - corners).max() < 1e-4


@pytest.mark.parametrize("skinned", [False, True])
def test_a_hat_that_was_made_for_the_child_sits_on_the_adult(skinned):
    rig = artist.short_sample()
    ops.child(manner=0)
    hat = artist.add_hat(rig, skinned)
    ops.restore()
    brim = artist.corners_of(hat)[::2].mean(axis=0)
    assert np.linalg.norm(brim - rig.matrix_world @ rig.pose.bones["Head"].tail) < 1e-4


def test_a_later_prop_keeps_time_when_the_timing_changes_and_can_be_keyed_on():
    rig = artist.short_sample()
    ops.retime(duration=2)
    prop = artist.add_prop(rig, (1, 31))
    api.adjust(0, duration=4)
    assert scenes.track(prop).key_range() == (1, 61)
    prop.keyframe_insert("location", frame=121)
    api.adjust(0, duration=1)
    assert [frame for frame, _ in artist.keys_of(prop)[0]] == [1, 16, 31]
    assert "was keyed after the steps" in api.restore().notes[1]
    assert [frame for frame, _ in artist.keys_of(prop)[0]] == [1, 61, 121]


def test_restore_after_push_down():
    rig = artist.short_sample()
    first = pose(rig)
    ops.child()
    strip = artist.push_down(rig)
    assert ops.restore() == {"FINISHED"}
    assert (strip.frame_start, strip.frame_end, rig.animation_data.action) == (1, 40, None)
    assert np.abs(pose(rig) - first).max() < 1e-5


def test_restore_does_not_claim_an_action_that_it_left():
    rig = scenes.sample()
    ops.scale()
    play(rig, tracks_in(bpy.data.actions["Jump"])[0])
    notes = api.restore().notes
    assert RESTORED not in notes and "'Walk' is still timed" in notes[1]


@pytest.mark.parametrize("prepare", [lambda rig: None, with_ik], ids=["plain", "constrained"])
def test_rest_position_is_named_as_the_reason_why_nothing_shows(prepare):
    rig = artist.short_sample()
    prepare(rig)
    rig.data.pose_position = "REST"
    assert "Rest Position" in api.apply("retime", speed=2).notes[-1]
    assert "Rest Position" in api.restore().notes[-1]
    assert rig.data.pose_position == "REST"
