"""What cannot be kept under the steps stops a replay. Apply Steps is the way on, and Restore says what it left."""

import bpy
import numpy as np
import pytest

from motion_style import api, cli
from motion_style.core.errors import ReplayError

from support import artist, dope_sheet, scenes
from support.dope_sheet import apart, on_screen
from support.going_on import RESTORED, kept_actions
from support.scenes import ops

NOT_ALL = "Took the steps back, but not all is as it was."


def apply_pose_as_rest(rig):
    scenes.go_to(10)
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.armature_apply()
    bpy.ops.object.mode_set(mode="OBJECT")


def tilt_with_a_loose_skin(rig):
    skin = artist.skin_of(rig)
    skin.parent = None
    rig.rotation_euler.x = skin.rotation_euler.x = 0.5


def smooth_and_stretch(rig):
    for curve in dope_sheet.posing_curves(rig):
        for key in curve.keyframe_points:
            key.co.y = key.co.y * 0.9 + 0.01
    dope_sheet.stretch(rig, 1.37)


OBSTACLES = {
    dope_sheet.reverse: "reversed",
    smooth_and_stretch: "other frames and other values",
    apply_pose_as_rest: "made, the rest pose of 'Hips'",
    tilt_with_a_loose_skin: "made, the tilt or scale of the object 'Sample' has changed",
}


@pytest.mark.parametrize("edit", OBSTACLES)
def test_a_replay_stops_before_it_loses_work_and_apply_steps_goes_on_from_there(edit):
    rig = artist.short_sample()
    ops.apply_preset(name="Sad")
    edit(rig)
    before, shown = scenes.snapshot(rig), on_screen(rig)
    with pytest.raises(api.MotionError, match=f"{OBSTACLES[edit]}.* Use Apply Steps"):
        api.adjust(0, amount=0.5)
    with pytest.raises(api.MotionError, match="Use Apply Steps"), api.dragging() as drag:
        drag.adjust(0, amount=0.5)
    assert scenes.snapshot(rig) == before
    ops.posture(head_pitch=20, part="HEAD")
    with pytest.raises(api.MotionError, match="Use Apply Steps"):
        api.remove_step(1)
    nodding = on_screen(rig)
    ops.apply_steps()
    assert api.steps()["steps"] == [] and apart(nodding, on_screen(rig)) == 0 and shown.keys() == nodding.keys()
    assert bpy.data.actions.keys() == ["Walk"] and not [name for name in rig.keys() if "influence" in name]  # noqa: SIM118
    ops.retime(speed=2)
    api.adjust(0, speed=3)
    assert api.restore().notes == (RESTORED,) and apart(nodding, on_screen(rig)) == 0


def stretch_with_a_loose_skin(rig):
    skin = artist.skin_of(rig)
    skin.parent = None
    rig.scale.z = skin.scale.z = 1.1


@pytest.mark.parametrize("edit", [apply_pose_as_rest, tilt_with_a_loose_skin, stretch_with_a_loose_skin])
@pytest.mark.parametrize("leave_out", [lambda: api.adjust(0, muted=True), lambda: api.remove_step(0)])
def test_a_changed_character_does_not_keep_the_only_step_from_being_left_out(edit, leave_out):
    rig = artist.short_sample()
    first = dope_sheet.ends(rig)
    ops.apply_preset(name="Sad")
    edit(rig)
    with pytest.raises(ReplayError, match="Apply Steps"):
        api.adjust(0, amount=0.5)
    leave_out()
    assert dope_sheet.ends(rig) == first


def test_refresh_makes_the_keys_again_and_keeps_a_copy_of_what_it_could_not_keep():
    rig = artist.short_sample()
    ops.apply_preset(name="Sad")
    sad = on_screen(rig)
    dope_sheet.reverse(rig)
    assert "kept as the action" in api.refresh().notes[0]
    assert apart(sad, on_screen(rig)) < 1e-5 and len(kept_actions()) == 1
    api.adjust(0, amount=0.5)


def test_a_bone_that_was_edited_without_effect_on_the_steps_is_no_obstacle():
    rig = artist.short_sample()
    artist.add_bone(rig, "Tail", "Hips")
    ops.apply_preset(name="Sad")
    scenes.edit_bones(rig, lambda bones: bones["Tail"].translate(bones["Hips"].y_axis * 0.05))
    api.adjust(0, amount=0.5)
    assert api.steps()["steps"][0]["preset"]["amount"] == 0.5


def test_an_applied_child_is_the_characters_own_body(tmp_path):
    rig = scenes.sample()
    ops.child(age=4)
    child, skin = on_screen(rig, every=9), artist.skin_at(rig, 9)
    height = api.inspect()["height"]
    ops.apply_steps()
    assert not ops.restore.poll() and api.inspect()["height"] == pytest.approx(height, abs=0.01)
    ops.child(age=10)
    assert api.restore().notes[0] == RESTORED
    assert apart(child, on_screen(rig, every=9)) < 1e-5 and np.abs(artist.skin_at(rig, 9) - skin).max() < 1e-5
    (note,) = api.export_motion(tmp_path / "all.glb", all_actions=True).notes
    assert "'Wave'" in note and "timed for another size" in note and "Play 'Walk'" in note


def test_the_body_stays_live_while_another_action_has_steps_that_change_it():
    rig = scenes.sample()
    adult = rig.scale[:]
    ops.child(age=5)
    api.apply_to_actions(actions="Wave")
    assert "'Wave' still decide the character's size" in api.apply_steps().notes[1]
    api.play_action("Wave")
    api.restore()
    assert rig.scale[:] == adult


def test_the_command_line_applies_the_steps_of_a_file(tmp_path):
    rig = artist.short_sample()
    ops.retime(speed=0.5)
    shown = on_screen(rig)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    assert cli.main(["apply", str(tmp_path / "in.blend"), "-o", str(tmp_path / "out.blend"), "--apply-steps"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    rig = bpy.data.objects["Sample"]
    assert api.steps(rig)["steps"] == [] and apart(shown, on_screen(rig)) == 0


def test_restore_after_a_layer_and_then_a_step_gives_the_original():
    rig = artist.short_sample()
    first, actions = on_screen(rig), bpy.data.actions.keys()
    api.apply_preset("Sad", keep_timing=True, output="layer")
    ops.retime(speed=2)
    assert api.restore().notes[0] == RESTORED
    assert apart(first, on_screen(rig)) == 0 and bpy.data.actions.keys() == actions
    assert not rig.animation_data.nla_tracks


def test_restore_says_when_a_layer_stays_in_a_mix_that_was_edited():
    rig = artist.short_sample()
    api.apply_preset("Sad", keep_timing=True, output="layer")
    api.flatten_nla()
    dope_sheet.turn(rig, "Neck", [9])
    ops.retime(speed=2)
    notes = api.restore().notes
    assert notes[0] == NOT_ALL and "holds the layer" in notes[1]


def test_restore_says_that_the_rest_pose_is_another():
    rig = artist.short_sample()
    ops.apply_preset(name="Sad")
    apply_pose_as_rest(rig)
    notes = api.restore().notes
    assert notes[0] == NOT_ALL and "rest pose" in notes[1]


@pytest.mark.parametrize("with_data", [False, True])
def test_restore_says_that_an_override_of_a_child_keeps_its_proportions(tmp_path, with_data):
    artist.short_sample()
    ops.child(age=4)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (found, linked):
        linked.objects = found.objects
    for obj in linked.objects:
        bpy.context.scene.collection.objects.link(obj)
    rig = bpy.data.objects["Sample"].override_create(remap_local_usages=True)
    if with_data:
        rig.data.override_create(remap_local_usages=True)
    bpy.context.view_layer.objects.active = rig
    bpy.context.view_layer.update()
    api.make_local(rig)
    notes = api.restore(rig).notes
    assert notes[0] == NOT_ALL and "belong to its library" in " ".join(notes)
