import bpy
import numpy as np
import pytest

from motion_style import api, cli
from motion_style.bridge.data.tracks import play

from support import clips, scenes
from support.scenes import ops


def test_a_new_action_leaves_the_old_one_as_it_was():
    rig = scenes.rig_for(scenes.short_walk())
    old, before = rig.animation_data.action, scenes.throughout(rig)
    ops.apply_preset(name="Sad", output="NEW_ACTION")
    assert rig.animation_data.action.name == "RigAction Sad" and old.use_fake_user and "motion_style" not in old
    assert old.frame_range[1] == 45 < rig.animation_data.action.frame_range[1]
    ops.restore()
    assert np.array_equal(scenes.throughout(rig), before)


@pytest.mark.parametrize("build", scenes.BUILDS.values(), ids=scenes.BUILDS)
def test_a_layer_goes_from_the_original_to_the_result_by_its_influence(build):
    rig, frames = scenes.rekey(scenes.rig_for(clips.clip("jump").take(slice(0, 40))), build, start=11), range(11, 51, 3)
    plain = scenes.heads(rig, frames)
    ops.emphasize(squash=1)
    wanted = scenes.heads(rig, frames)
    ops.restore()
    ops.emphasize(squash=1, output="LAYER")
    assert np.abs(scenes.heads(rig, frames) - wanted).max() < 1e-3 and len(bpy.data.actions) == 2
    strip = rig.animation_data.nla_tracks[-1].strips[0]
    for key in strip.fcurves[0].keyframe_points:
        key.co.y = 0
    strip.influence = 0
    rig.update_tag()
    assert np.abs(scenes.heads(rig, frames) - plain).max() < 1e-4


def test_a_second_layer_adds_to_the_first():
    rig = scenes.sample("wave")
    base = scenes.track(rig)
    ops.posture(head_pitch=20, output="LAYER")
    play(rig, base)
    ops.posture(lean=10, output="LAYER")
    assert [nla.strips[0].blend_type for nla in rig.animation_data.nla_tracks] == ["REPLACE", "COMBINE", "COMBINE"]


@pytest.mark.parametrize(
    ("output", "settings"), [("layer", {"speed": 2}), ("layer", {}), ("new_action", {"duration": 1e9})]
)
def test_a_refusal_leaves_no_action_or_strip(output, settings):
    before = scenes.snapshot(rig := scenes.sample())
    with pytest.raises(api.MotionError):
        api.apply("retime", output=output, **settings)
    assert scenes.snapshot(rig) == before and not rig.animation_data.nla_tracks


@pytest.mark.parametrize("build", [scenes.like_mixamo, scenes.mixed_rotation_modes])
def test_reduced_keys_stay_within_the_tolerance(build):
    def poses():
        return [[bone.matrix_basis.copy() for bone in rig.pose.bones] for _ in map(scenes.go_to, range(1, 80))]

    rig = scenes.rekey(scenes.rig_for(clips.clip("jump")), build)
    ops.emphasize()
    dense = poses()
    api.adjust(0, tolerance=1)
    pairs = [pair for frame in zip(dense, poses(), strict=True) for pair in zip(*frame, strict=True)]
    assert max(min(a := (x.inverted() @ y).to_quaternion().angle, 2 * np.pi - a) for x, y in pairs) < np.radians(1.01)
    assert max((x.translation - y.translation).length for x, y in pairs) * rig.scale.x < 0.0053
    assert len(scenes.curve(rig, 'pose.bones["Hips"].location', 1).keyframe_points) < 20


@pytest.mark.parametrize(("into", "strips"), [("new_action", 0), ("layer", 2)])
def test_the_command_line_has_the_same_outputs(tmp_path, into, strips):
    line = ["apply", str(clips.bvh(tmp_path / "walk.bvh")), "--step", "posture lean=10 tolerance=0.5", "--into", into]
    assert (cli.main([*line, "-o", str(tmp_path / "a.bvh")]), cli.main([*line, "-o", str(tmp_path / "a.blend")])) == (
        2,
        0,
    )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert {"walk", "walk Styled"} <= set(bpy.data.actions.keys())
    assert len(bpy.data.objects["walk"].animation_data.nla_tracks) == strips
