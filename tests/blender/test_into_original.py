"""An export into the original has the scene's body, and says what it could not take along."""

import shutil

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data import stored
from motion_style.core.formats import asset_files

from support import attachments, made_assets, outside, scenes
from support.terminal import apply

FRAMES = np.array([0, 9, 18])


def imported(folder, kind="glb"):
    path = made_assets.hero().save(folder / "hero.glb")
    if kind == "fbx":
        path = apply(path, path.with_suffix(".fbx"))
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
    rig = api.import_motion(path).rig
    api.play_action("Walk", rig)
    return rig, path


def exported(rig, path, **options):
    result = path.with_stem("out")
    return result, api.export_motion(result, rig, into_original=True, **options).notes


def replace_by_export(rig, path):
    shutil.copy(exported(rig, path)[0], path)


def skin_miss(rig, path):
    """Metres between the skin that three.js draws from a new export and the one that Blender shows."""
    result, _ = exported(rig, path)
    drawn = asset_files.read(result).unit * outside.skin(result, FRAMES / 30, "Walk")
    misses = []
    for frame, theirs in zip(scenes.track(rig).key_range()[0] + FRAMES, drawn, strict=True):
        scenes.go_to(frame)
        misses.append(np.linalg.norm(scenes.skin_points(rig)[:, None] - theirs, axis=2).min(axis=1).max())
    return max(misses)


def scale_by_hand(rig):
    rig.scale *= 1.2


FIRST = {
    "scale": lambda rig: api.apply("scale", rig, height=1),
    "child": lambda rig: api.apply("child", rig, age=7, manner=0),
}
THEN = {
    "nothing": lambda rig: None,
    "restore": api.restore,
    "younger": lambda rig: (api.restore(rig), api.apply("child", rig, age=3, manner=0)),
}


@pytest.mark.parametrize("kind", ["glb", "fbx"])
@pytest.mark.parametrize("first", FIRST.values(), ids=FIRST)
@pytest.mark.parametrize("then", THEN.values(), ids=THEN)
def test_the_body_is_the_scenes_after_an_export_has_replaced_the_file(tmp_path, kind, first, then):
    rig, path = imported(tmp_path, kind)
    first(rig)
    replace_by_export(rig, path)
    then(rig)
    assert skin_miss(rig, path) < 2e-3


def test_a_scale_by_hand_and_a_file_that_the_command_line_replaced(tmp_path):
    rig, path = imported(tmp_path)
    shutil.copy(apply(path, path.with_stem("child"), "--step", "child age=4"), path)
    scale_by_hand(rig)
    assert skin_miss(rig, path) < 2e-3


def test_a_face_is_not_retimed_twice(tmp_path):
    rig, path = imported(tmp_path)
    api.apply("retime", rig, speed=2)
    replace_by_export(rig, path)
    result, _ = exported(rig, path)
    assert outside.skin(result, [0.3, 0.6], "Walk") == pytest.approx(outside.skin(path, [0.3, 0.6], "Walk"), abs=1e-4)


@pytest.mark.parametrize("first", FIRST.values(), ids=FIRST)
def test_a_character_that_knows_only_its_files_path(tmp_path, first):
    rig, path = imported(tmp_path)
    stored.put(rig, "imported", None)
    first(rig)
    assert skin_miss(rig, path) < 2e-3
    replace_by_export(rig, path)
    assert skin_miss(rig, path) < 2e-3


def test_a_build_that_cannot_be_measured_is_refused(tmp_path):
    rig, path = imported(tmp_path)
    stored.put(rig, "imported", None)
    api.apply("child", rig, manner=0)
    replace_by_export(rig, path)
    api.restore(rig)
    with pytest.raises(api.MotionError, match=r"other proportions.*Put the first file back"):
        exported(rig, path)


def test_a_file_that_is_gone_is_refused(tmp_path):
    rig, path = imported(tmp_path)
    path.unlink()
    with pytest.raises(api.MotionError, match="is gone"):
        exported(rig, path)


def test_the_pose_on_show_does_not_get_into_another_clip(tmp_path):
    rig, path = imported(tmp_path)
    api.play_action("Wave", rig)
    for curve in [curve for curve in scenes.track(rig).curves if "UpperArm.L" in curve.data_path]:
        scenes.track(rig).remove_curve(curve)
    api.play_action("Walk", rig)
    hands = []
    for frame in (1, 16):
        scenes.go_to(frame)
        hands.append(outside.played(exported(rig, path, all_actions=True)[0], [0.5], "Wave")["Hand.L"])
    assert hands[0] == pytest.approx(hands[1], abs=1e-5)


def body():
    return next(obj for obj in bpy.data.objects if obj.modifiers)


def sculpt(rig):
    for points in (body().data.vertices, *(block.data for block in body().data.shape_keys.key_blocks)):
        points[7].co.x += 0.002


def widen_smile(rig):
    body().data.shape_keys.key_blocks["Smile"].data[3].co.z += 0.01


def add_hat(rig):
    bpy.ops.mesh.primitive_cube_add(size=0.1)
    bpy.context.object.name = "Hat"
    attachments.parent(bpy.context.object, rig, "Head")


def add_bone(bones):
    tail = bones.new("Tail")
    tail.tail, tail.parent = (0, 1, 1), bones["Hips"]


def rekey_smile(rig):
    (curve,) = scenes.track(body().data.shape_keys).curves
    curve.keyframe_points[1].co.y = 0.5


EDITS = {
    "the mesh of 'Skin'": sculpt,
    "the shape keys of 'Skin'": widen_smile,
    "the weights of 'Skin'": lambda rig: body().vertex_groups["Head"].add([0], 0.5, "REPLACE"),
    "the UVs or colours of 'Skin'": lambda rig: body().data.uv_layers.new(),
    "the materials of 'Skin'": lambda rig: body().data.materials.append(bpy.data.materials.new("Red")),
    "the modifiers of 'Skin'": lambda rig: body().modifiers.new("Smooth", "SUBSURF"),
    "the keys of 'Skin'": rekey_smile,
    "the place of 'Socket'": lambda rig: setattr(bpy.data.objects["Socket"].location, "x", 0.3),
    "the new object 'Hat'": add_hat,
    "the removal of 'Socket'": lambda rig: bpy.data.objects.remove(bpy.data.objects["Socket"]),
    "the new bone 'Tail'": lambda rig: scenes.edit_bones(rig, add_bone),
    "the removal of the bone 'Toe.L'": lambda rig: scenes.edit_bones(rig, lambda bones: bones.remove(bones["Toe.L"])),
}


def left_out(rig, path, **options):
    return [note for note in exported(rig, path, **options)[1] if "Left out" in note]


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("on_a_child", [False, True])
def test_it_names_the_edit_that_it_left_out(tmp_path, edit, on_a_child):
    rig, path = imported(tmp_path)
    body().name = "Skin"
    if on_a_child:
        api.apply("child", rig, manner=0)
    EDITS[edit](rig)
    (note,) = left_out(rig, path)
    assert edit in note and "Turn off Copy the Imported File" in note
    assert ";" not in note


@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_steps_previews_and_placing_leave_nothing_out(tmp_path, kind):
    rig, path = imported(tmp_path, kind)
    assert not left_out(rig, path, all_actions=True)
    api.apply("child", rig, manner=0)
    api.apply("root_motion", rig, add_root=True)
    api.apply("trim", rig, start=0.2, end=1.2)
    api.preview(rig=rig)
    rig.location.x += 2
    scenes.go_to(17)
    assert not left_out(rig, path, all_actions=True)
    api.restore(rig)
    assert not left_out(rig, path)


def test_a_file_without_meshes_leaves_out_no_edit_of_one(tmp_path):
    rig, path = imported(tmp_path)
    sculpt(rig)
    assert not left_out(rig, path, animation_only=True)


def lagging(rig, path, **options):
    notes = api.export_motion(path.with_stem("out"), rig, **options).notes
    return [note for note in notes if "Apply to Actions" in note]


@pytest.mark.parametrize("into_original", [False, True])
def test_an_export_names_the_clips_that_are_timed_for_another_size(tmp_path, into_original):
    rig, path = imported(tmp_path)
    options = {"all_actions": True, "into_original": into_original}
    api.apply("child", rig, manner=0)
    (note,) = lagging(rig, path, **options)
    assert note.startswith("'Wave' is timed for another size")
    assert outside.duration(path.with_stem("out"), "Wave") == pytest.approx(1.5)
    api.apply_to_actions(rig=rig)
    assert not lagging(rig, path, **options)
    assert outside.duration(path.with_stem("out"), "Wave") < 1.3


def test_the_originals_other_clips_count_though_one_action_is_exported(tmp_path):
    rig, path = imported(tmp_path)
    api.apply("child", rig, manner=0)
    (note,) = lagging(rig, path, into_original=True)
    assert note.startswith("'Wave' is timed for another size") and "All Actions" in note
    assert not lagging(rig, path) and not lagging(rig, path, into_original=True, animation_only=True)
    api.apply_to_actions(rig=rig)
    shutil.copy(exported(rig, path, all_actions=True)[0], path)
    assert not lagging(rig, path, into_original=True)


def test_a_mood_counts_and_a_repair_or_another_mood_does_not(tmp_path):
    rig, path = imported(tmp_path)
    options = {"all_actions": True, "into_original": True}
    api.apply("lock_feet", rig)
    api.apply("retime", rig, speed=1.2)
    assert not lagging(rig, path, **options)
    api.apply_preset("Sad", rig)
    (note,) = lagging(rig, path, **options)
    assert note.startswith("'Wave' has not had Sad, which 'Walk' has")
    api.adjust(2, rig, muted=True)
    assert not lagging(rig, path, **options)
    api.adjust(2, rig, muted=False)
    api.play_action("Wave", rig)
    api.apply_preset("Happy", rig)
    assert not lagging(rig, path, **options)


def test_a_colour_that_is_changed_in_a_material_is_left_out(tmp_path):
    made = made_assets.hero()
    red = made.add("materials", {"name": "Red", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}})
    made.document["meshes"][0]["primitives"][0]["material"] = red
    rig = api.import_motion(path := made.save(tmp_path / "hero.glb")).rig
    assert not left_out(rig, path)
    bpy.data.materials["Red"].node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = 0, 1, 0, 1
    assert "the materials of" in left_out(rig, path)[0]


@pytest.mark.parametrize("preset", ["", "Child"])
def test_a_file_whose_top_joint_is_posed_without_animation_comes_back_level(tmp_path, preset):
    made = made_assets.hero()
    made.document["nodes"][made.named("Hips")]["rotation"] = [np.sin(0.35), 0, 0, np.cos(0.35)]
    rig = api.import_motion(made.save(tmp_path / "hero.glb")).rig
    api.play_action("Walk", rig)
    if preset:
        api.apply_preset(preset, rig)
    api.export_motion(tmp_path / "out.glb", rig, into_original=True)
    played = outside.played(tmp_path / "out.glb", FRAMES / 30, "Walk")
    shown = scenes.heads(rig, scenes.track(rig).key_range()[0] + FRAMES, ["Head", "Foot.L"])
    assert np.stack([played["Head"], played["Foot.L"]], axis=1) == pytest.approx(shown, abs=0.005)
