"""Keys that the artist sets between steps."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from motion_style import api

from support import acts, artist, rigify, scenes
from support.going_on import kept_actions
from support.scenes import ops


def effects():
    return [step["effect"] for step in api.steps()["steps"]]


def turn(rig, name, frames, degrees=25):
    bone = rig.pose.bones[name]
    for frame in frames:
        scenes.go_to(frame)
        bone.rotation_quaternion = bone.rotation_quaternion @ Quaternion((0, 1, 0), np.radians(degrees))
        bone.keyframe_insert("rotation_quaternion", frame=frame)


def turns(rig, name):
    """On every frame."""
    first, last = map(round, scenes.track(rig).key_range())
    return [rig.pose.bones[name].matrix.to_quaternion() for _ in map(scenes.go_to, range(first, last + 1))]


def degrees_between(ours, theirs):
    return np.degrees([2 * np.arccos(min(abs(a.dot(b)), 1)) for a, b in zip(ours, theirs, strict=True)])


def off_frame_capture():
    bpy.context.scene.render.fps = 24
    return scenes.rig_for(acts.walk())


RIGS = {
    "plain": (lambda: scenes.rig_for(acts.walk()), "Head"),
    "keys between frames": (off_frame_capture, "Head"),
    "rigify": (lambda: rigify.human(acts.walk()), "head"),
}


@pytest.mark.parametrize("frames", [[30], range(28, 33)], ids=["one key", "five keys"])
@pytest.mark.parametrize("kind", RIGS)
def test_a_fix_outlasts_a_replay_follows_the_tempo_and_can_be_muted(kind, frames):
    make, head = RIGS[kind]
    rig = make()
    ops.apply_preset(name="Sad")
    turn(rig, head, frames)
    fixed = turns(rig, head)
    api.adjust(0, amount=1)
    assert effects() == ["posture", "hand_edits"] and not kept_actions()
    assert degrees_between(fixed, turns(rig, head)).max() < 0.5
    api.adjust(0, amount=2)
    slower = turns(rig, head)
    api.adjust(1, muted=True)
    fix = degrees_between(slower, turns(rig, head))
    assert fix.max() == pytest.approx(25, abs=1.5)
    assert np.average(range(len(fix)), weights=fix * (fix > 2)) == pytest.approx(29 * len(slower) / len(fixed), abs=1)


def test_a_fix_keeps_its_place_between_two_steps():
    rig = scenes.rig_for(acts.walk())
    ops.posture(lean=10)
    turn(rig, "Head", range(10, 15))
    ops.retime(speed=0.5)
    assert effects() == ["posture", "hand_edits", "retime"]
    edited = turns(rig, "Head")
    api.adjust(0, lean=10)
    assert degrees_between(edited, turns(rig, "Head"))[[10, 20, 22, 24, 40]].max() < 0.1
    api.remove_step(1)
    assert effects() == ["posture", "retime"]
    assert degrees_between(edited, turns(rig, "Head")).max() == pytest.approx(25, abs=0.1)


def test_a_bone_without_keys_a_renamed_one_and_a_move_on_a_resized_body():
    rig = artist.short_sample()
    artist.add_bone(rig, "Tail", "Hips")
    ops.scale(factor=0.5)
    turn(rig, "Tail", [1], 0)
    turn(rig, "Tail", [20], 40)
    for key in scenes.curve(rig, 'pose.bones["Hips"].location', 0).keyframe_points:
        key.co.y += 0.2
    api.adjust(0, factor=2)
    artist.rename(rig, "Tail", "Schwanz")
    scenes.go_to(12)
    api.adjust(0, factor=1)
    edited = scenes.throughout(rig, names=["Hips"])
    assert np.degrees(rig.pose.bones["Schwanz"].rotation_quaternion.angle) == pytest.approx(40, abs=0.1)
    api.adjust(1, muted=True)
    assert np.linalg.norm(edited - scenes.throughout(rig, names=["Hips"]), axis=-1) == pytest.approx(0.2, abs=1e-4)
    assert rig.pose.bones["Schwanz"].rotation_quaternion.angle == 0


def test_markers_and_other_curves_ride_on_the_result():
    rig = scenes.rig_for(acts.walk())
    ops.retime(speed=0.5)
    scenes.track(rig).action.pose_markers.new("Step").frame = 41
    rig["glow"] = 1.0
    rig.keyframe_insert('["glow"]', frame=61)
    for speed, marker, key in ((1, 21, 31), (2, 11, 16)):
        api.adjust(0, speed=speed)
        assert [own.frame for own in scenes.track(rig).action.pose_markers] == [marker]
        assert scenes.curve(rig, '["glow"]').keyframe_points[0].co.x == pytest.approx(key)
    assert effects() == ["retime"] and not kept_actions()
    ops.restore()
    assert len(kept_actions()) == 1


def test_an_edited_prop_keeps_its_edit_and_its_time():
    rig = artist.short_sample()
    prop = artist.add_prop(rig, (1, 21))
    ops.retime(speed=0.5)
    scenes.curve(prop, "location").keyframe_points[1].co.y = 9
    api.adjust(0, speed=1)
    assert artist.keys_of(prop)[0][1] == pytest.approx((21, 9))


def test_reduced_keys_stay_few_when_they_are_polished():
    rig = scenes.rig_for(acts.walk(3))
    ops.apply_preset(name="Sad", tolerance=1)
    turn(rig, "Head", [50])
    polished = turns(rig, "Head")
    api.adjust(0, amount=1)
    assert degrees_between(polished, turns(rig, "Head")).max() < 1.1
    assert len(scenes.curve(rig, 'pose.bones["Head"].rotation_quaternion').keyframe_points) < 30


def test_a_refusal_makes_no_step_of_them_and_presets_leave_them_out():
    rig = scenes.rig_for(acts.walk())
    ops.posture(lean=10)
    turn(rig, "Head", [9])
    before = scenes.snapshot(rig)
    with pytest.raises(api.MotionError):
        api.adjust(0, start=99)
    assert scenes.snapshot(rig) == before and effects() == ["posture"]
    ops.lock_feet()
    assert "hand_edits" in effects() and "hand_edits" not in api.save_preset("Mine").read_text()


def test_a_keyed_switch_to_fk_and_its_pose_outlast_a_replay():
    rig = rigify.human(acts.walk())
    ops.apply_preset(name="Sad")
    switch = rig.pose.bones["upper_arm_parent.R"]
    for frame, value in ((20, 0.0), (30, 1.0)):
        switch["IK_FK"] = value
        switch.keyframe_insert('["IK_FK"]', frame=frame)
    turn(rig, "upper_arm_fk.R", [40])
    keyed = scenes.heads(rig, range(1, 70, 6), rigify.SEEN)
    api.adjust(0, amount=1)
    assert np.abs(scenes.heads(rig, range(1, 70, 6), rigify.SEEN) - keyed).max() < 1e-3
