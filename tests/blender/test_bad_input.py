"""Each refusal names the cause and the way out, and changes nothing."""

import bpy
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import new_track, play, tracks_in

from support import scenes
from support.scenes import ops


def nothing_selected(rig, folder):
    bpy.context.view_layer.objects.active = None


def no_action(rig, folder):
    rig.animation_data.action = None


def empty_action(rig, folder):
    play(rig, new_track("Empty", rig))


def one_frame(rig, folder):
    empty_action(rig, folder)
    rig.pose.bones[0].keyframe_insert("location", frame=3)


def muted_strips_only(rig, folder):
    nla = rig.animation_data.nla_tracks.new()
    nla.strips.new("Strip", 1, rig.animation_data.action)
    nla.mute = True
    no_action(rig, folder)


def linked_action(rig, folder):
    bpy.data.libraries.write(str(folder / "library.blend"), {rig.animation_data.action}, fake_user=True)
    with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (found, wanted):
        wanted.actions = found.actions
    play(rig, tracks_in(wanted.actions[0])[0])


def nan_key(rig, folder):
    scenes.track(rig).curves[5].keyframe_points[20].co.y = float("nan")


def edit_mode(rig, folder):
    bpy.ops.object.mode_set(mode="EDIT")


CASES = {
    nothing_selected: "Nothing is selected. Click",
    no_action: "has no action. Pick one",
    empty_action: "has no keys. Choose",
    one_frame: "only one frame",
    muted_strips_only: "only NLA strips",
    linked_action: "linked from another file. Use Make Local Copy",
    nan_key: "not a number .* at frame 21. Delete",
    edit_mode: "Edit Mode. Switch",
}


@pytest.mark.parametrize("spoil", CASES, ids=lambda spoil: spoil.__name__)
def test_refusal(spoil, tmp_path):
    rig = scenes.rig_for(scenes.short_walk())
    spoil(rig, tmp_path)
    before = scenes.snapshot(rig)
    with pytest.raises(RuntimeError, match=CASES[spoil]):
        ops.scale()
    with pytest.raises(api.MotionError, match=CASES[spoil]):
        api.apply("scale")
    assert scenes.snapshot(rig) == before


def test_a_local_copy_of_a_linked_action_can_be_edited(tmp_path):
    rig = scenes.rig_for(scenes.short_walk())
    linked_action(rig, tmp_path)
    ops.make_local()
    ops.retime(speed=2)
    assert scenes.track(rig).key_range() == (1, 23)


def test_a_result_past_blenders_last_frame_is_refused():
    rig = scenes.rig_for(scenes.short_walk(), start=1_048_000)
    with pytest.raises(api.MotionError, match="past Blender's last"):
        api.apply("retime", rig, duration=60)


def test_a_value_out_of_range_is_refused_not_clamped():
    scenes.rig_for(scenes.short_walk())
    with pytest.raises(RuntimeError, match="'height' must be from"):
        ops.scale(height=-1)


@pytest.mark.parametrize("name", ["a.bvh", "a.fbx", "a.glb", "a.blend", "a.docx"])
def test_a_broken_file_adds_nothing(tmp_path, name):
    (tmp_path / name).write_text("HIERARCHY and then nonsense")
    with pytest.raises(RuntimeError, match=f"{name}: "):
        ops.import_motion(filepath=str(tmp_path / name))
    assert not bpy.data.objects


@pytest.mark.parametrize("fails", [False, True])
def test_the_users_state_is_left_as_it_was(fails, tmp_path):
    rig = scenes.sample()
    rig.pose.bones["Head"].constraints.new("LIMIT_ROTATION")  # makes reading step through the frames
    rig.animation_data.nla_tracks.new().mute = True
    bpy.ops.object.mode_set(mode="POSE")
    scene = bpy.context.scene
    scene.frame_set(17)

    def state():
        animation = rig.animation_data
        timeline = scene.frame_current, scene.frame_start, scene.frame_end, scene.render.fps
        selection = bpy.context.selected_objects, bpy.context.object
        return timeline, selection, rig.mode, animation.action, animation.nla_tracks[0].mute

    before = state()
    if fails:
        with pytest.raises(RuntimeError):
            ops.trim(start=99)
    else:
        ops.scale()
        ops.compare()
        ops.preview()
        ops.export_motion(filepath=str(tmp_path / "a.glb"))
        ops.restore()
    assert state() == before
