"""Retiming moves the artist's keys, and all that must keep time with them."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.convert import reading
from motion_style.bridge.data.tracks import HAS_SLOTS, Track, new_track, play
from motion_style.core.clip import cycles
from motion_style.core.maths import quat

from support import clips, scenes
from support.scenes import ops


def test_negated_quaternions_do_not_glitch_between_frames():
    clean, rig = scenes.rig_for(scenes.short_walk()), scenes.rig_for(scenes.short_walk())
    for curve in scenes.track(rig).curves:
        for key in list(curve.keyframe_points)[::2] if "quaternion" in curve.data_path else ():
            key.co.y *= -1
    for each in (clean, rig):
        api.apply("retime", each, speed=0.5)
    assert np.abs(scenes.throughout(rig, 177) - scenes.throughout(clean, 177)).max() < 1e-5


@pytest.mark.parametrize("axis", np.eye(3).tolist())
@pytest.mark.parametrize("mode", ["XYZ", "AXIS_ANGLE"])
def test_wrapped_angles_do_not_spin_between_frames(axis, mode):
    walk = scenes.short_walk()
    turns = np.array(walk.rotations)
    turns[:, 0] = quat.about(np.array(axis), np.linspace(0, 7, len(walk)))  # yaw, or a cartwheel
    clean = scenes.rig_for(replace(walk, rotations=turns))
    rig = scenes.rig_for(replace(walk, rotations=turns))
    scenes.rekey(rig, lambda rig: setattr(rig.pose.bones["Hips"], "rotation_mode", mode))
    for each in (clean, rig):
        api.apply("retime", each, speed=0.5)
    assert np.abs(scenes.throughout(rig, 89) - scenes.throughout(clean, 89)).max() < 0.01


def hand_keyed(start):
    rig = scenes.rig_for()
    play(rig, new_track("Hand", rig))
    arm = rig.pose.bones["UpperArm.L"]
    arm.rotation_mode = "XYZ"
    for frame, angle in ((0, 0), (12, 4), (25, -0.4), (40, 0)):
        arm.rotation_euler = (angle, 0.3 * angle, 0.1 * angle)
        rig["blink"] = angle + 0.0
        arm.keyframe_insert("rotation_euler", frame=start + frame)
        rig.keyframe_insert('["blink"]', frame=start + frame)
    first, second, third = (scenes.curve(rig, arm.path_from_id("rotation_euler"), i) for i in range(3))
    key = first.keyframe_points[1]
    key.handle_left_type = key.handle_right_type = "FREE"
    key.handle_left, key.handle_right = (start + 11, 1), (start + 20, 5)
    first.lock = third.mute = True
    second.modifiers.new("CYCLES")
    action = rig.animation_data.action
    action.pose_markers.new("hit").frame = start + 20
    action.use_frame_range, action.frame_start, action.frame_end = True, start, start + 40
    return rig


def values(rig, frames):
    return np.array([[curve.evaluate(frame) for frame in frames] for curve in scenes.track(rig).curves])


@pytest.mark.parametrize("start", [1, 1001, -60])
def test_sparse_keys_move_with_their_handles(start):
    rig = hand_keyed(start)
    action, before, shape = rig.animation_data.action, scenes.snapshot(rig), values(rig, start + np.arange(0, 80, 0.5))
    ops.scale(factor=0.25)
    assert rig.animation_data.action == action
    assert [len(curve.keyframe_points) for curve in scenes.track(rig).curves] == [4] * 4
    assert np.allclose(values(rig, start + np.arange(0, 40, 0.25)), shape, atol=2e-3)
    assert (action.pose_markers[0].frame, *action.frame_range) == (start + 10, start, start + 20)
    ops.restore()
    assert scenes.snapshot(rig) == before


def test_trim_keeps_the_shape_of_sparse_curves():
    rig = hand_keyed(1)
    before, shape = scenes.snapshot(rig), values(rig, np.arange(7, 32))
    ops.trim(start=0.2, end=1.0)
    assert np.allclose(values(rig, np.arange(1, 26)), shape, atol=1e-3)
    assert (*scenes.track(rig).key_range(), rig.animation_data.action.pose_markers[0].frame) == (1, 25, 15)
    ops.restore()
    assert scenes.snapshot(rig) == before


def test_shape_keys_and_nla_strips_keep_time():
    rig = scenes.sample()
    skin = rig.children[0]
    skin.shape_key_add(name="Basis")
    smile = skin.shape_key_add(name="Smile")
    for frame in (1, 101):
        smile.keyframe_insert("value", frame=frame)
    strip = rig.animation_data.nla_tracks.new().strips.new("Walk", 1, rig.animation_data.action)
    ops.retime(speed=2)
    assert (scenes.track(skin.data.shape_keys).key_range(), strip.action_frame_end) == ((1, 51), 67)
    ops.restore()
    assert (scenes.track(skin.data.shape_keys).key_range(), strip.action_frame_end) == ((1, 101), 133)


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1.001), (60, 1)])
def test_a_capture_keeps_its_speed_in_a_scene_of_another_rate(tmp_path, fps, base):
    render = bpy.context.scene.render
    render.fps, render.fps_base = fps, base
    ops.import_motion(filepath=str(clips.bvh(tmp_path / "fast.bvh", replace(clips.clip(), rate=120))))
    assert (render.fps, render.fps_base) == pytest.approx((fps, base))
    assert [api.inspect()[key] for key in ("rate", "frames", "duration")] == pytest.approx([120, 133, 1.1], rel=1e-5)
    ops.scale(factor=0.64)
    assert api.inspect()["duration"] == pytest.approx(0.88, abs=0.5 / fps)


@pytest.mark.parametrize(("frames", "seam", "last"), [(34, "repeats", 29), (33, "leads_on", 28)])
def test_a_loop_still_closes_on_whole_frames(frames, seam, last):
    rig = scenes.rig_for(clips.in_place(clips.clip()).take(slice(0, frames)))
    ops.scale(factor=0.835**2)
    assert scenes.track(rig).key_range() == pytest.approx((1, last))
    assert cycles.seam(reading.read(rig).motion) == seam


def test_an_arm_only_clip_does_not_depend_on_the_clip_before():
    results = []
    for crouched in (False, True):
        rig = hand_keyed(1)
        for bone in rig.pose.bones:
            bone.matrix_basis.identity()
        rig.pose.bones["Hips"].location.y = -0.4 * crouched
        ops.scale()
        results.append((rig.scale[:], rig.location[:], values(rig, range(30)).tolist(), len(scenes.track(rig).curves)))
    assert results[0] == results[1]


def test_other_slots_stay_untouched():
    rig = scenes.rig_for(scenes.short_walk())
    other = bpy.data.objects.new("Other", None)
    bpy.context.scene.collection.objects.link(other)
    if HAS_SLOTS:
        action = rig.animation_data.action
        rig.animation_data.action_slot.name_display = "Somebody Else"
        play(other, Track(action, action.slots.new("OBJECT", "Rig").handle))
    for frame in (1, 45):
        other.keyframe_insert("location", frame=frame)
    ops.retime(speed=2)
    assert (scenes.track(rig).key_range(), scenes.track(other).key_range()) == ((1, 23), (1, 45))
    other.keyframe_insert("location", frame=60)
    ops.restore()
    assert (scenes.track(rig).key_range(), scenes.track(other).key_range()) == ((1, 45), (1, 60))
