"""Game assets through Blender: converted, imported, edited and exported again."""

import json

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.core.formats import asset_files

from support import clips, documents, made_assets, outside, rigify, scenes
from support.scenes import ops
from support.terminal import apply

WALK = clips.clip().take(slice(0, 61))
TIMES = WALK.times[:-1:6]
FLIP = np.array([-1, 1, 1])
A_PICTURE = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de0000000c4944415478da63f8cfc0000003010100"
    "f70341430000000049454e44ae426082"
)


@pytest.fixture
def hero(tmp_path):
    return made_assets.hero().save(tmp_path / "hero.glb")


def in_metres(file, times, clip=None, **options):
    unit = asset_files.read(options.get("on", file)).unit
    return {name: unit * path for name, path in outside.played(file, times, clip, **options).items()}


def face_of(file):
    """The range of each clip's tracks that move no node."""
    found = {}
    for clip in asset_files.read(file).clips:
        faces = [track for node, track in clip.tracks() if node not in clip.posed_nodes() and track.varies]
        found[clip.name] = bool(faces)
    return found


def test_a_conversion_keeps_every_actor_clip_face_and_texture(tmp_path):
    made = made_assets.hero()
    made.actor(WALK, "Friend", "f_", translation=[2, 0, 0])
    made.clip("Walk", WALK, "f_")
    made.node("Ball")
    made.track("Walk", "Ball", "translation", [0, 2], [[0, 1, 0], [3, 1, 0]])
    made.node("Camera", camera=made.add("cameras", {"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}))
    view = made.add("bufferViews", {"buffer": 0, "byteOffset": len(made.buffer), "byteLength": len(A_PICTURE)})
    made.buffer += A_PICTURE
    texture = made.add("textures", {"source": made.add("images", {"bufferView": view, "mimeType": "image/png"})})
    tinted = {"baseColorTexture": {"index": texture}, "baseColorFactor": [0.8, 0.8, 0.8, 1]}
    made.document["meshes"][0]["primitives"][0]["material"] = made.add("materials", {"pbrMetallicRoughness": tinted})
    source = made.save(tmp_path / "scene.glb")

    fbx = apply(source, tmp_path / "scene.fbx")
    read = outside.ufbx(fbx)
    assert {name: take["range"] for name, take in read["takes"].items()} == {"Walk": [0, 2], "Wave": [0, 1.5]}
    assert read["textures"] == [len(A_PICTURE)] and "Camera" in read["nodes"]
    back = apply(fbx, tmp_path / "back.glb")
    for result in (fbx, back):
        assert face_of(result) == {"Walk": True, "Wave": False}
        for clip, names in (("Walk", ("Hand.L", "f_Toe.R", "Ball", "Socket")), ("Wave", ("Hand.L", "Hand.R"))):
            before, after = (in_metres(file, TIMES[:7], clip) for file in (source, result))
            for name in names:
                assert after[name] == pytest.approx(before[name], abs=1e-3), (result.name, clip, name)


def test_a_skinned_fbx_is_resized_in_its_own_mesh(hero, tmp_path):
    fbx = apply(hero, tmp_path / "hero.fbx")
    children = [apply(source, source.with_stem("child"), "--step", "child manner=0") for source in (hero, fbx)]
    wanted, found = (asset_files.read(file).unit * outside.skin(file, [0.4], "Walk")[0] for file in children)
    assert [found.min(axis=0), found.max(axis=0)] == pytest.approx(
        np.array([wanted.min(axis=0), wanted.max(axis=0)]), abs=2e-3
    )
    bare = apply(children[1], tmp_path / "bare.fbx", "--animation-only", "--action", "Wave")
    assert (outside.ufbx(bare)["meshes"], list(outside.ufbx(bare)["takes"])) == (0, ["Wave"])
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.import_motion(children[1]).rig
    assert api.inspect(rig)["height"] == pytest.approx(1.21, abs=0.02)


@pytest.mark.parametrize("ending", ["glb", "fbx"])
def test_a_manual_frame_range_is_the_clip(tmp_path, ending):
    rig = scenes.rig_for(WALK)
    action = rig.animation_data.action
    action.use_frame_range, action.frame_start, action.frame_end = True, 11, 41
    api.export_motion(result := tmp_path / f"a.{ending}", rig, fps=60, events=True)
    assert outside.duration(result) == pytest.approx(1)
    assert in_metres(result, [0])["Hand.L"] == pytest.approx(scenes.heads(rig, [11], ["Hand.L"])[0], abs=1e-4)
    (clip,) = json.loads((tmp_path / "a.events.json").read_text())["clips"]
    assert (clip["duration"], clip["fps"]) == (1, 60) and len(asset_files.clip_in(result, None)) == 61


@pytest.mark.parametrize("kind", ["nulls.fbx", "skinless.glb", "skinless.vrma"])
def test_a_file_without_joints_is_imported_as_an_armature(tmp_path, kind):
    path = tmp_path / kind
    made_assets.fbx(path, WALK, kind="Null") if "fbx" in kind else made_assets.hero(skinned=False).save(path)
    rig = api.import_motion(path).rig
    shown = scenes.heads(rig, 1 + 30 * TIMES, ["Hand.L"])[:, 0]
    assert shown == pytest.approx(in_metres(path, TIMES)["Hand.L"], abs=1e-4)


@pytest.mark.parametrize("kind", ["hero.glb", "hero.fbx", "nulls.fbx"])
@pytest.mark.parametrize("step", ["posture", "child", "root_motion"])
def test_what_is_edited_in_blender_goes_back_into_the_original_file(hero, tmp_path, kind, step):
    source = tmp_path / kind
    if kind != hero.name:
        made_assets.fbx(source, WALK, kind="Null") if "nulls" in kind else apply(hero, source)
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
    rig = api.import_motion(source).rig
    api.apply(step, rig, **{"posture": {"lean": 20}, "child": {}, "root_motion": {"add_root": True}}[step])
    first = scenes.track(rig).key_range()[0]
    frames = np.arange(0, 45, 6)
    shown = scenes.heads(rig, first + frames, ["Hand.L", "Toe.R"])
    rig.location.x += 5
    ops.export_motion(filepath=str(result := source.with_stem("out")), into_original=True)
    paths = in_metres(result, frames / 30)
    assert np.stack([paths["Hand.L"], paths["Toe.R"]], axis=1) == pytest.approx(shown, abs=2e-3)
    assert ("root" in paths) == (step == "root_motion")
    if step == "posture":
        assert documents.without_animation(result) == documents.without_animation(source)
    with pytest.raises(api.MotionError, match="would replace"):
        api.export_motion(source, rig, into_original=True)


def test_a_rig_that_no_longer_fits_its_file_is_refused(hero, tmp_path):
    rig = api.import_motion(hero).rig
    scenes.edit_bones(rig, lambda bones: setattr(bones["Hand.L"].head, "x", 1))
    with pytest.raises(api.MotionError, match="no longer"):
        api.export_motion(tmp_path / "a.glb", rig, into_original=True)
    assert not (tmp_path / "a.glb").exists()


def test_apply_to_files_takes_a_character(hero, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    clips.bvh(folder / "walk.bvh", WALK)
    options = {"character": str(hero), "animation_only": True, "fps": 60, "events": True}
    ops.apply_to_files(directory=str(folder), name="Child", format="GLB", processes=1, **options)
    result = asset_files.read(folder / "results" / "walk.glb")
    assert "Socket" in result.names and not result.meshes() and [clip.name for clip in result.clips] == ["walk"]
    assert json.loads((folder / "results" / "walk.events.json").read_text())["clips"][0]["fps"] == 60


@pytest.mark.parametrize("switches", ["ik", "fk", "uneven"])
def test_rigify_is_mirrored(switches):
    rig = rigify.human(clips.clip("kick"), fk=switches == "fk")
    if switches == "uneven":
        rig.pose.bones["upper_arm_parent.L"]["IK_FK"] = 1.0
    sides = [[f"ORG-{bone}.{side}" for bone in ("shin", "foot", "forearm", "hand")] for side in "LR"]
    before = scenes.heads(rig, [5, 25, 40], sides[0] + sides[1])
    notes = api.apply("mirror", rig).notes
    assert scenes.heads(rig, [5, 25, 40], sides[1] + sides[0]) == pytest.approx(before * FLIP, abs=5e-3)
    assert any("fingers" in note for note in notes) == (switches == "uneven")


def test_rigifys_own_root_takes_the_travel():
    rig = rigify.human(WALK)
    before = scenes.heads(rig, [1, 30, 61], rigify.SEEN)
    api.apply("root_motion", rig)
    assert scenes.heads(rig, [1, 30, 61], rigify.SEEN) == pytest.approx(before, abs=2e-3)
    root, pelvis = np.moveaxis(scenes.heads(rig, [1, 30, 61], ["root", "DEF-spine"]), 1, 0)
    assert np.abs(root - pelvis)[:, :2].max() < 0.15 < 1 < np.ptp(root[:, 1])


def test_a_root_bone_can_be_added_later_and_a_refusal_leaves_none():
    rig = scenes.rekey(scenes.rig_for(WALK), scenes.like_mixamo)
    names = rig.data.bones.keys()
    with pytest.raises(api.MotionError):
        api.apply_recipe(
            {"version": 1, "steps": [{"effect": "root_motion", "add_root": True}, {"effect": "trim", "start": 99}]}
        )
    assert rig.data.bones.keys() == names
    api.apply("child", rig)
    before = scenes.heads(rig, [1, 20, 40], names)
    api.apply("root_motion", rig, to="none")
    api.adjust(1, to="root", add_root=True)
    assert scenes.heads(rig, [1, 20, 40], names) == pytest.approx(before, abs=1e-3)
    assert np.ptp(scenes.heads(rig, [1, 20, 40], ["root"])[:, 0], axis=0) == pytest.approx([0, 1, 0], abs=0.4)
    api.restore(rig)
    assert scenes.heads(rig, [1, 40], ["root"]) == pytest.approx(0, abs=1e-6)


def test_the_program_ends_after_a_conversion(hero, tmp_path, python):
    fbx = apply(hero, tmp_path / "hero.fbx")
    done = python("-m", "motion_style", "apply", fbx, "-o", "back.glb")
    assert (done.returncode, done.stdout) == (0, "Wrote back.glb\n")
