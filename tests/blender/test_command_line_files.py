"""The command line's Blender: textures, the user's settings, and what cannot be exported."""

import os
import sys

import bpy
import numpy as np
import pytest

from motion_style import api, cli
from motion_style.core import capacity
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files
from motion_style.core.formats.disk import gltf_sides

from support import clips, scenes, terminal


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def textured(path, colour):
    """A character whose one texture is albedo.png, beside it."""
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.add_sample()
    api.apply("trim", rig, end=0.2)
    path.parent.mkdir(exist_ok=True)
    drawn = bpy.data.images.new("drawn", 4, 4)
    drawn.pixels = colour * 16
    drawn.save(filepath=str(path.with_name("albedo.png")))
    material = bpy.data.materials.new("Skin")
    if not material.node_tree:
        material.use_nodes = True
    nodes = material.node_tree.nodes
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load(str(path.with_name("albedo.png")))
    material.node_tree.links.new(texture.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    mesh = next(child for child in rig.children if child.type == "MESH").data
    mesh.uv_layers.new()
    for index in range(len(mesh.materials)):
        mesh.materials[index] = material
    api.export_motion(path, rig)
    return path.with_name("albedo.png").read_bytes()


def texture_of(path):
    (texture,) = gltf_sides.side_files(path, ("images",))
    return texture.read_bytes()


def test_two_characters_keep_their_own_textures_of_one_name(home):
    red = textured(home / "a/red.gltf", [1, 0, 0, 1])
    blue = textured(home / "b/blue.gltf", [0, 0, 1, 1])
    assert red != blue
    assert cli.main(["apply", "a/red.gltf", "b/blue.gltf", "-o", "out", "--jobs", "2"]) == 0
    assert cli.main(["apply", "a/red.gltf", "-o", "b/red.gltf"]) == 0
    found = [texture_of(home / name) for name in ("out/red.gltf", "out/blue.gltf", "b/red.gltf", "b/blue.gltf")]
    assert found == [red, blue, red, blue]
    assert cli.main(["inspect", "b/red.gltf"]) == 0


def test_a_render_spares_the_texture_of_a_blend_file(home, capfd):
    red = textured(home / "a/red.blend", [1, 0, 0, 1])
    assert cli.main(["render", "a/red.blend", "-o", "a/albedo.png"]) == 2
    assert "would replace" in capfd.readouterr().err and (home / "a/albedo.png").read_bytes() == red


def test_frames_are_rendered_into_a_folder_whose_name_blender_reads_as_a_pattern(home):
    clips.bvh(home / "walk.bvh", clips.clip().take(slice(0, 2)))
    assert cli.main(["render", "walk.bvh", "-o", "take #1 {x}/f_###.png", "--size", "32x32"]) == 0
    assert sorted(os.listdir(home / "take #1 {x}")) == ["f_001.png", "f_002.png"]


OTHER_HABITS = """
import bpy
bpy.context.scene.unit_settings.scale_length = 0.01
bpy.ops.wm.save_homefile()
"""


@pytest.mark.parametrize("ending", ["fbx", "glb"])
def test_the_users_startup_file_changes_no_result(home, ending):
    clips.bvh(home / "walk.bvh", clips.clip().take(slice(0, 10)))
    (home / "user").mkdir()
    theirs = {"first": OTHER_HABITS, "environment": {"BLENDER_USER_RESOURCES": str(home / "user")}}
    assert cli.main(["apply", "walk.bvh", "-o", f"usual.{ending}"]) == 0
    assert cli.main(["apply", f"usual.{ending}", "-o", "usual.bvh"]) == 0
    assert terminal.run("apply", "walk.bvh", "-o", f"theirs.{ending}", **theirs)[0] == 0
    assert terminal.run("apply", f"usual.{ending}", "-o", "read.blend", **theirs)[0] == 0
    for name in (f"theirs.{ending}", "read.blend"):
        assert cli.main(["apply", name, "-o", "back.bvh"]) == 0
        back, usual = (positions(files.read(home / name).motion) for name in ("back.bvh", "usual.bvh"))
        assert np.abs(back - usual).max() < 1e-4
        assert api.inspect(next(obj for obj in bpy.data.objects if obj.type == "ARMATURE"))["unit"] == "m"


def test_an_add_on_that_is_off_is_named_and_left_off(tmp_path):
    rig = scenes.sample()
    bpy.ops.preferences.addon_disable(module="io_scene_fbx")
    try:
        with pytest.raises(api.MotionError, match="FBX format"):
            api.export_motion(tmp_path / "a.fbx", rig)
        assert "io_scene_fbx" not in bpy.context.preferences.addons and "fbx" not in dir(bpy.ops.export_scene)
    finally:
        bpy.ops.preferences.addon_enable(module="io_scene_fbx")


@pytest.mark.parametrize("name", ["a.glb", "a.fbx", "a.bvh", "a.mp4"])
def test_a_hugely_slowed_action_is_refused_before_blender_samples_it(tmp_path, monkeypatch, name):
    rig = scenes.sample()
    api.apply("retime", rig, speed=0.1)
    monkeypatch.setattr(capacity, "usable_bytes", lambda: 1000 * len(rig.pose.bones) * 800)
    with pytest.raises(api.MotionError, match="too many to hold"):
        (api.render if name == "a.mp4" else api.export_motion)(tmp_path / name, rig)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a file's name is always text")
def test_a_file_whose_name_is_in_another_encoding_is_converted(home):
    name = os.fsdecode("café".encode("latin-1"))
    clips.bvh(home / f"{name}.bvh", clips.clip().take(slice(0, 5)))
    assert cli.main(["apply", f"{name}.bvh", "-o", "out", "--format", "glb"]) == 0
    assert sorted(os.listdir(home / "out")) == [".motion-style", f"{name}.glb"]
