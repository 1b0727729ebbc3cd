"""Files through Blender's own importers and exporters, and the command line that uses them."""

import json
import struct

import bpy
import numpy as np
import pytest

from motion_style import api, cli
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files

from support import clips, markers, scenes
from support.scenes import ops


@pytest.mark.parametrize("ending", ["bvh", "glb", "fbx", "blend"])
def test_an_export_imports_again_to_the_same_pose(tmp_path, ending):
    rig = scenes.sample("wave")
    ops.scale()
    names = rig.pose.bones.keys()
    expected, duration = scenes.throughout(rig, 2, names), api.inspect()["duration"]
    ops.export_motion(filepath=str(tmp_path / f"a.{ending}"))
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.import_motion(filepath=str(tmp_path / f"a.{ending}"))
    assert bpy.context.scene.render.fps == 24
    assert np.abs(scenes.throughout(bpy.context.object, 2, names) - expected).max() < 1e-3
    assert api.inspect()["duration"] == pytest.approx(duration, abs=1e-3)


def gltf_animations(path):
    content = path.read_bytes()
    return sorted(
        item["name"] for item in json.loads(content[20 : 20 + struct.unpack("<I", content[12:16])[0]])["animations"]
    )


def test_originals_stay_out_of_blenders_own_exports(tmp_path):
    scenes.sample()
    ops.scale()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    assert gltf_animations(tmp_path / "a.glb") == ["Jump", "Kick", "Sit", "Walk", "Wave"]
    assert b"original" not in (tmp_path / "a.fbx").read_bytes().replace(str(tmp_path).encode(), b"")


def test_the_command_line_scales_every_action_of_a_file(tmp_path, capfd):
    scenes.sample()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert (
        cli.main(["apply", str(tmp_path / "a.blend"), "-o", str(tmp_path / "b.glb"), "--step", "scale factor=0.64"])
        == 0
    )
    assert gltf_animations(tmp_path / "b.glb") == ["Jump", "Kick", "Sit", "Walk", "Wave"]
    capfd.readouterr()
    assert cli.main(["inspect", str(tmp_path / "b.glb"), "--action", "Jump", "--json"]) == 0
    report = json.loads(capfd.readouterr().out)
    assert (report["height"], report["frames"]) == (pytest.approx(1.12, abs=0.005), 63)
    assert cli.main(["apply", str(tmp_path / "b.glb"), "-o", str(tmp_path / "c.bvh"), "--action", "Kick"]) == 0
    expected = clips.run(clips.clip("kick"), "scale factor=0.64")
    back = files.read(tmp_path / "c.bvh").motion
    order = [back.skeleton.index(name) for name in expected.skeleton.names]
    assert np.abs(positions(back)[:, order] - positions(expected)).max() < 0.012


def test_a_script_may_end_with_the_add_on_registered(python):
    assert python("-c", "import bpy, motion_style; motion_style.register()").returncode == 0


def test_demo(tmp_path, python):
    walk = clips.bvh(tmp_path / "walk.bvh", clips.clip().take(slice(0, 12)))
    done = python("-m", "motion_style", "demo", walk, "-o", "out")
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["demo.blend", "demo.mp4", "demo.png"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out/demo.blend"))
    heights = sorted(api.inspect(obj)["height"] for obj in bpy.data.objects if obj.type == "ARMATURE")
    assert heights == pytest.approx([1.2125, 1.75], abs=0.005)


INSTALL_AND_RUN = """
import os, runpy, sys, bpy
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
assert "motion_style" not in sys.modules
bpy.ops.motion_style.import_motion(filepath="take.c3d")
assert any(os.path.isdir(f"{place}/c3d") for place in sys.path if "extensions" in place)  # the wheel
bpy.ops.motion_style.build_stimuli(filepath="study.toml")
bpy.ops.motion_style.retime(speed=2)
sys.argv += ["--", "child.blend"]
runpy.run_path(sys.argv[2])
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.motion_style")
"""


def test_the_zip_validates_installs_and_runs_the_example(checkout, tmp_path, python):
    built = python(checkout / "scripts/build_zip.py", "dist")
    assert built.returncode == 0, built.stderr
    archive = next((tmp_path / "dist").glob("*.zip"))
    assert archive.stat().st_size < 2_000_000  # no docs, tests or data
    (tmp_path / "home").mkdir()
    markers.c3d_file(tmp_path / "take.c3d", markers.glued())
    (tmp_path / "study.toml").write_text('conditions = [{ name = "a", clips = "take.c3d", size = [64, 64], fps = 2 }]')
    example = checkout / "examples/scale_to_child.py"
    done = python("-c", INSTALL_AND_RUN, archive, example, BLENDER_USER_RESOURCES=str(tmp_path / "home"), PYTHONPATH="")
    assert done.returncode == 0, done.stderr
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "child.blend"))
    assert [step["effect"] for step in api.steps()["steps"]] == ["retime", "scale"]
    assert (tmp_path / "stimuli/experiment/jspsych/jspsych.js").is_file()


def test_markers_are_imported_as_a_body_or_as_dots(tmp_path):
    points = markers.glued(clips.clip("kick"))
    take = str(markers.trc(tmp_path / "take.trc", {f"M{n}": path for n, path in enumerate(points.values())}))
    with pytest.raises(RuntimeError, match="Markers Only"):
        bpy.ops.motion_style.import_motion(filepath=take)
    (tmp_path / "lab.txt").write_text("\n".join(f"M{n} = {name}" for n, name in enumerate(points)))
    bpy.ops.motion_style.import_motion(filepath=take, marker_map="lab.txt", use_file_rate=True)
    bpy.ops.motion_style.child(age=7)
    assert api.inspect()["height"] == pytest.approx(1.22, abs=0.02)
    bpy.ops.motion_style.import_motion(filepath=take, markers_only=True)
    rig = bpy.context.object
    bpy.context.scene.frame_set(int(rig.animation_data.action.frame_range[0]) + 30)
    assert np.array(rig.matrix_world @ rig.pose.bones["M3"].head) == pytest.approx(points["LASI"][30], abs=1e-4)
    api.render(tmp_path / "dots.png", rig, look="points", size=(160, 90))
    assert np.array(bpy.data.images.load(str(tmp_path / "dots.png")).pixels)[::4].max() > 0.5


def test_an_imported_gltf_in_centimetres_is_not_hidden_by_its_bone_shapes(tmp_path):
    api.export_motion(tmp_path / "hero.glb", scenes.rekey(scenes.rig_for(scenes.short_walk()), scenes.like_mixamo))
    rig = api.import_motion(tmp_path / "hero.glb").rig
    for bone in rig.pose.bones:
        assert not bone.use_custom_shape_bone_size and bone.custom_shape_scale_xyz.x * rig.scale.x < 0.02
