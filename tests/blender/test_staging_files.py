"""Curves, marks and sets as Blender's own exporters write them, on the command line."""

import bpy
import numpy as np
import pytest

from motion_style import api

from support import clips, scene_sets, scenes, sets, stages, terminal
from support.geometry import norm

CURVE = stages.s_curve(6, 0.7)


def save(path):
    """The curve, the hill and a mark, each moved from where it was made."""
    shift = np.array([1, 2, 0.5])
    vertices, faces = stages.terrain()
    for obj in (scene_sets.curve("Way", CURVE - shift), scene_sets.mesh("Hill", vertices - shift, faces)):
        obj.location = shift
    scene_sets.empty("Mark", (2, -5, 0), 90)
    bpy.context.view_layer.update()
    if path.suffix == ".obj":
        bpy.ops.wm.obj_export(filepath=str(path))
    elif path.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    else:
        layout = "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE"
        bpy.ops.export_scene.gltf(filepath=str(path), use_mesh_edges=True, export_format=layout)
    bpy.data.batch_remove(bpy.data.objects)
    return path


def joints(path, names):
    bpy.data.batch_remove(bpy.data.objects)
    rig = api.import_motion(path).rig
    return scenes.heads(rig, scene_sets.frames(rig), names)


def check_the_walk(result):
    left, right, *toes = joints(result, ["Thigh.L", "Thigh.R", "Toe.L", "Toe.R"]).swapaxes(0, 1)
    hips, toes = (left + right)[:, :2] / 2, np.array(toes)
    assert norm(hips[:, None] - CURVE[:, :2]).min(axis=1).max() < 0.1 and norm(hips[-1] - CURVE[-1, :2]) < 0.05
    assert np.abs((toes[..., 2] - stages.hill_height(toes[..., 0], toes[..., 1])).min(axis=0) - 0.025).max() < 0.05


@pytest.mark.parametrize("ending", [".obj", ".glb", ".gltf", ".blend"])
def test_a_path_and_a_set_come_from_a_file(tmp_path, ending):
    stage, walk = save(tmp_path / f"set{ending}"), clips.bvh(tmp_path / "walk.bvh", sets.open_floor(8))
    steps = ("--step", f"follow path={stage}#Way", "--step", f"adapt to={stage}#Hill")
    check_the_walk(terminal.apply(walk, tmp_path / "result.bvh", *steps))


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
@pytest.mark.parametrize("later", ["posture stride=0.8", "child age=6"])
def test_a_character_file_comes_back_on_the_curve(tmp_path, ending, later):
    stage = save(tmp_path / "set.obj")
    api.export_motion(source := tmp_path / f"hero{ending}", api.add_sample("walk"))
    steps = (f"follow path={stage}", f"adapt to={stage}", later)
    check_the_walk(terminal.apply(source, tmp_path / f"result{ending}", *(f"--step={step}" for step in steps)))


@pytest.mark.parametrize("ending", [".glb", ".blend"])
def test_a_mark_in_a_file_has_its_facing(tmp_path, ending):
    stage, walk = save(tmp_path / f"set{ending}"), clips.bvh(tmp_path / "walk.bvh", sets.open_floor(8))
    result = terminal.apply(walk, tmp_path / "result.bvh", "--step", f"follow to={stage}#Mark facing=true")
    left, right = joints(result, ["Thigh.L", "Thigh.R"])[-1]
    assert norm((left + right)[:2] / 2 - [2, -5]) < 0.05 and (left - right)[1] / norm(left - right) > 0.98


def test_a_blend_has_its_own_objects(tmp_path):
    scenes.rig_for(sets.open_floor(8))
    scene_sets.curve("Way", CURVE), scene_sets.mesh("Hill", *stages.terrain())
    bpy.ops.wm.save_as_mainfile(filepath=str(shot := tmp_path / "shot.blend"), copy=True)
    check_the_walk(terminal.apply(shot, tmp_path / "result.glb", "--step=follow path=Way", "--step=adapt to=Hill"))


@pytest.mark.parametrize("ending", [".obj", ".glb", ".blend"])
def test_a_wrong_name_gets_the_right_ones(tmp_path, ending):
    stage, walk = save(tmp_path / f"set{ending}"), clips.bvh(tmp_path / "walk.bvh", sets.open_floor(8))
    said = terminal.printed("apply", walk, "-o", tmp_path / "x.bvh", "--step", f"adapt to={stage}#Hil", status=1)
    assert "Hill" in said and not (tmp_path / "x.bvh").exists()
