import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play, tracks_in
from motion_style.core.clip.kinematics import positions

from support import acts, clips, outside, scenes, skins, terminal
from support.scenes import ops


def blocks():
    return sorted(block.name for block in (*bpy.data.meshes, *bpy.data.armatures))


@pytest.mark.parametrize("build", scenes.BUILDS.values(), ids=scenes.BUILDS)
def test_blender_shows_what_the_core_made(build):
    rig = scenes.rekey(scenes.rig_for(scenes.short_walk()), build)
    wanted = clips.run(scenes.short_walk(), "child age=3")
    ops.child(age=3)
    apart = scenes.throughout(rig, len(wanted), wanted.skeleton.names) - positions(wanted)
    # It is scaled about its object, which may start a little off the origin.
    assert np.ptp(apart, axis=(0, 1)).max() < 0.001 and np.abs(apart).max() < 0.01


def test_the_mesh_is_reshaped_on_a_copy_and_restore_swaps_it_back(tmp_path):
    rig = scenes.sample("wave")
    rig.children[0].shape_key_add(name="Basis")
    before, skin, names = scenes.snapshot(rig), scenes.skin_points(rig), blocks()
    mesh = rig.children[0].data
    rest = np.array([v.co for v in mesh.vertices])
    notes = api.apply("child", age=3, manner=0).notes
    assert any("other actions" in note for note in notes)
    assert np.array_equal([v.co for v in mesh.vertices], rest) and rig.children[0].data != mesh
    head, small = skin[:, 2] > 1.6, scenes.skin_points(rig)
    assert np.ptp(small[:, 2]) == pytest.approx(0.956, abs=0.015)
    assert np.ptp(small[head, 0]) / np.ptp(small[:, 2]) > 1.35 * np.ptp(skin[head, 0]) / np.ptp(skin[:, 2])
    assert np.ptp(scenes.skin_points(api.compare()) - skin, axis=0).max() < 1e-4
    api.compare(False)
    api.adjust(0, age=9)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "child.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "child.blend"))
    ops.restore()
    rig = bpy.data.objects["Sample"]
    assert (scenes.snapshot(rig), blocks()) == (before, names)
    assert np.array_equal(scenes.skin_points(rig), skin)


def test_a_second_action_is_retimed_on_the_same_body():
    rig = scenes.sample("wave")
    ops.child()
    data, scale = rig.data, rig.scale[:]
    play(rig, tracks_in(bpy.data.actions["Kick"])[0])
    ops.child()
    assert rig.data == data and rig.scale[:] == pytest.approx(scale, rel=1e-3)
    assert api.inspect()["duration"] == pytest.approx(2.6 * scale[0] ** 0.5, abs=0.03)


def test_a_duplicate_leaves_the_adult_alone():
    rig = scenes.sample()
    skin = scenes.skin_points(rig)
    copy = api.apply("child", output="duplicate").rig
    assert np.array_equal(scenes.skin_points(rig), skin) and np.ptp(scenes.skin_points(copy)[:, 2]) < 1.25


def test_a_failure_later_in_a_recipe_brings_the_build_back():
    rig = scenes.sample()
    data = rig.data
    with pytest.raises(api.MotionError):
        api.apply_recipe({"version": 1, "steps": [{"effect": "child"}, {"effect": "trim", "start": 99}]})
    assert rig.data == data and not any("child" in name for name in blocks())


def test_the_manikin_follows_the_build():
    rig = scenes.rig_for(clips.clip("wave"))
    api.preview()
    before = scenes.skin_points(rig)
    ops.child(age=2)
    assert np.ptp(scenes.skin_points(rig)[:, 2]) == pytest.approx(0.864, abs=0.03)
    ops.restore()
    assert np.abs(scenes.skin_points(rig) - before).max() < 1e-4


@pytest.mark.parametrize("is_skinned", [True, False])
def test_long_hair_without_bones_stays_above_the_floor(tmp_path, is_skinned):
    rig = scenes.rig_for(acts.standing(1))
    hair = skins.tube((0, 0.2, 0.06), (0, 0.2, 1.7), 0.03)
    skins.skinned(rig, [*skins.body(rig), *[("Head", *hair)] * is_skinned])
    if not is_skinned:
        skins.hung(rig, "Head", *hair)
    api.export_motion(tmp_path / "in.glb", rig)
    in_file = outside.skin(
        terminal.apply(tmp_path / "in.glb", tmp_path / "out.glb", "--step", "child age=4 manner=0"), [0]
    )
    before = scenes.snapshot(rig)
    api.apply("child", rig, age=4, manner=0)
    api.export_motion(tmp_path / "scene.glb", rig)
    for points in (outside.skin(tmp_path / "scene.glb", [0])[0], in_file[0]):
        assert 0 < points[points[:, 1] > 0.13][:, 2].min() < 0.12
    api.restore(rig)
    assert scenes.snapshot(rig) == before
