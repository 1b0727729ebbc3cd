"""Characters as they come in production files."""

import bpy
import numpy as np
import pytest

from motion_style import api, cli
from motion_style.bridge.data.tracks import play, track_of, tracks_in

from support import clips, scenes
from support.scenes import ops


def test_a_library_override_can_be_restored_after_reopening(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {scenes.rig_for(scenes.short_walk())}, fake_user=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (found, wanted):
        wanted.objects = found.objects
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    bpy.context.view_layer.objects.active = wanted.objects[0].override_create(remap_local_usages=True)
    ops.make_local()
    ops.scale()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert api.inspect()["height"] == pytest.approx(1.22)
    ops.restore()
    assert bpy.context.object.scale[:] == (1, 1, 1)


def test_a_linked_action_is_a_reference_and_an_override_becomes_a_child(tmp_path):
    bent = scenes.rig_for(clips.styled(scenes.short_walk(), Spine=[20, 0, 0]), name="Bent")
    wanted = scenes.throughout(bent, names=["Head"])
    bpy.data.libraries.write(
        str(tmp_path / "library.blend"),
        {bent.animation_data.action, scenes.rig_for(scenes.short_walk())},
        fake_user=True,
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (found, linked):
        linked.objects, linked.actions = found.objects, found.actions
    bpy.context.scene.collection.objects.link(linked.objects[0])
    rig = bpy.context.view_layer.objects.active = linked.objects[0].override_create(remap_local_usages=True)
    ops.make_local()
    ops.blend(clips="BentAction", weights="1")
    assert np.abs(scenes.throughout(rig, names=["Head"]) - wanted).max() < 0.01
    assert "keeps its proportions" in api.apply("child").notes[1]
    assert api.inspect()["height"] == pytest.approx(1.2125, abs=0.01)


def test_ik_targets_outside_the_rig_go_along():
    rig = scenes.rig_for(scenes.short_walk())
    target = bpy.data.objects.new("Hand Target", None)
    bpy.context.scene.collection.objects.link(target)
    for frame, place in ((1, (0.3, -0.3, 1.2)), (45, (0.3, -2, 1.4))):
        target.location = place
        target.keyframe_insert("location", frame=frame)
    reach = rig.pose.bones["Forearm.L"].constraints.new("IK")
    reach.target, reach.chain_count = target, 2
    adult = scenes.throughout(rig)
    ops.scale(factor=0.5)
    assert np.abs(scenes.throughout(rig) - adult / 2).max() < 0.002
    ops.restore()
    assert np.array_equal(scenes.throughout(rig), adult)


def test_a_duplicate_has_its_own_stashed_actions():
    rig = scenes.sample()
    rig.animation_data.nla_tracks.new().strips.new("Jump", 1, bpy.data.actions["Jump"])
    copy = api.apply("scale", output="duplicate").rig
    play(copy, track_of(copy.animation_data.nla_tracks[0].strips[0]))
    api.apply("scale", copy)
    assert tracks_in(bpy.data.actions["Jump"])[0].key_range() == (1, 79) != scenes.track(copy).key_range()


def test_restore_brings_back_channels_that_had_no_keys():
    rig = scenes.rig_for(clips.with_hips(scenes.short_walk(), lambda path: path * [1, 1.15, 1]))
    for curve in scenes.track(rig).curves:
        if "Foot." in curve.data_path:
            scenes.track(rig).remove_curve(curve)
    before = scenes.throughout(rig)
    ops.lock_feet()
    scenes.go_to(12)
    ops.restore()
    assert np.array_equal(scenes.throughout(rig), before)


def test_fbx_takes_keep_their_names_through_two_round_trips(tmp_path):
    scenes.sample()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    for source, result in (("a.blend", "b.fbx"), ("b.fbx", "c.fbx")):
        assert cli.main(["apply", str(tmp_path / source), "-o", str(tmp_path / result)]) == 0
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.import_motion(filepath=str(tmp_path / "c.fbx"), use_file_rate=True)
    lengths = {action.name: action.frame_range[1] - action.frame_range[0] for action in bpy.data.actions}
    assert lengths == {"Sample|Jump": 78, "Sample|Kick": 78, "Sample|Sit": 346, "Sample|Walk": 132, "Sample|Wave": 102}
