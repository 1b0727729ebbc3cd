"""Running a batch again: from the panel, and on files that need Blender."""

import bpy
import pytest

from motion_style import api

from support import clips, scenes
from support.scenes import ops
from support.terminal import printed, tree

WALK = clips.clip().take(slice(0, 31))


def test_apply_to_files_replaces_only_its_own_results_unless_it_may_overwrite(tmp_path):
    def run(name, **options):
        ops.apply_to_files(directory=str(tmp_path), name=name, processes=1, **options)
        return result.read_bytes(), result.stat().st_ino

    clips.bvh(tmp_path / "a.bvh", WALK)
    result = clips.bvh(tmp_path / "results" / "a.bvh", WALK)
    before = tree(tmp_path)
    with pytest.raises(RuntimeError, match=r"a\.bvh is in the way.*Overwrite"):
        run("Sad")
    assert tree(tmp_path) == before
    sad = run("Sad", overwrite=True)
    assert sad[0] != before["results/a.bvh"]
    assert run("Sad") == sad
    assert run("Proud")[0] != sad[0]
    (tmp_path / "results" / "summary.csv").write_text("With my own notes")
    with pytest.raises(RuntimeError, match=r"summary\.csv is in the way"):
        run("Proud")


@pytest.mark.parametrize("ending", ["blend", "fbx"])
def test_a_result_is_done_again_when_a_texture_of_its_input_has_changed(tmp_path, ending):
    (skin,) = scenes.sample().children
    image = bpy.data.images.new("Skin", 2, 2)
    image.filepath_raw = str(texture := tmp_path / "skin.png")
    image.save()
    material = skin.active_material = bpy.data.materials.new("Skin")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    node = nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(texture))
    material.node_tree.links.new(node.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    source = tmp_path / f"hero.{ending}"
    if ending == "fbx":
        bpy.ops.export_scene.fbx(filepath=str(source), path_mode="RELATIVE", bake_anim_use_all_actions=False)
    else:
        api.export_motion(source)

    def first_word():
        return printed("apply", source, "-o", tmp_path / "out", "--skip-existing").split()[0]

    assert [first_word(), first_word()] == ["Wrote", "Kept"]
    texture.write_bytes(texture.read_bytes() + b"\0")
    assert first_word() == "Wrote"
