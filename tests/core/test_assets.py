"""glTF and FBX files come back as the same assets."""

import json
from dataclasses import replace

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import asset_files, files

from support import clips, documents, made_assets, other_rigs, outside, terminal
from support.terminal import apply

WALK = clips.clip().take(slice(0, 61))
TIMES = WALK.times[::6]


@pytest.fixture
def hero(tmp_path):
    return made_assets.hero().save(tmp_path / "hero.glb")


def lengths(paths, frame=0):
    return np.array(
        [np.linalg.norm(paths[a][frame] - paths[b][frame]) for a, b in (("Thigh.L", "Shin.L"), ("Hips", "Spine"))]
    )


def inspected(capsys, path):
    capsys.readouterr()
    assert cli.main(["inspect", str(path), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("kind", ["glb", "skinless", "fbx", "wide fbx", "fbx of nulls"])
def test_a_style_changes_the_animation_and_nothing_else(tmp_path, kind):
    if "fbx" in kind:
        options = {"version": 7700} if "wide" in kind else {"kind": "Null"} if "nulls" in kind else {}
        source, unit = made_assets.fbx(tmp_path / "in.fbx", WALK, **options), 0.01
    else:
        source, unit = made_assets.hero(skinned=kind == "glb").save(tmp_path / "in.glb"), 1
    result = apply(source, source.with_stem("out"), "--step", "posture lean=15 keep_body=false")
    assert documents.without_animation(result) == documents.without_animation(source)
    meant = clips.run(WALK, "posture lean=15 keep_body=false")
    paths = outside.played(result, TIMES, on=source)
    shown = unit * np.stack([paths[name] for name in WALK.skeleton.names], axis=1)
    assert np.abs(shown - positions(meant)[::6]).max() < 0.005 < 0.08 < np.abs(shown - positions(WALK)[::6]).max()
    assert outside.ufbx(result)["fps"] == 30 if "fbx" in kind else not outside.errors(result)


def test_no_blender_is_loaded(hero, tmp_path):
    first = "import atexit; atexit.register(lambda: print('bpy' in sys.modules))"
    status, printed = terminal.run("apply", hero, "-o", tmp_path / "a.glb", "--preset", "Child", first=first)
    assert status == 0 and printed.endswith("False\n")


def test_a_child_has_its_size_in_bones_and_mesh_and_its_socket_and_face_keep_up(hero, tmp_path):
    child = apply(hero, tmp_path / "child.glb", "--step", "child age=7")
    document = documents.gltf(child)[0]
    assert not outside.errors(child) and not any("scale" in node for node in document["nodes"])
    mesh = document["accessors"][document["meshes"][0]["primitives"][0]["attributes"]["POSITION"]]
    assert mesh["max"][1] == pytest.approx(1.21, abs=0.01) and mesh["min"][1] == pytest.approx(0, abs=0.005)
    walk, wave = (outside.played(child, [0.3], clip) for clip in ("Walk", "Wave"))
    assert lengths(walk) == pytest.approx(lengths(wave), rel=1e-5)
    assert np.linalg.norm(walk["Socket"] - walk["Hand.R"]) == pytest.approx(0.07, abs=0.01)
    points = outside.skin(child, [0.3], "Walk")[0].reshape(-1, 6, 3)
    assert np.linalg.norm(points[0].mean(axis=0) - walk["Hips"]) < 1e-3
    ((_, smile),) = [own for own in asset_files.read(child).clips[0].tracks() if own[1].values.shape[1] == 1]
    assert smile.times[1] == pytest.approx(outside.duration(child, "Walk") / 2, abs=0.02) and smile.stepped.all()
    assert outside.duration(child, "Walk") == pytest.approx(2 * np.sqrt(1.21 / 1.75), abs=0.03)


def test_clips_that_were_not_chosen_fit_the_new_body(hero, tmp_path):
    small = apply(hero, tmp_path / "small.glb", "--step", "scale factor=0.5", "--action", "Wave")
    before, after = (outside.played(file, TIMES, "Walk") for file in (hero, small))
    assert after["Toe.L"] == pytest.approx(before["Toe.L"] / 2, abs=1e-5)


def test_a_bone_that_a_clip_leaves_out_rests(hero, tmp_path):
    wave = files.read(apply(hero, tmp_path / "wave.bvh", "--action", "Wave")).motion
    shoulder, wrist = np.moveaxis(positions(wave, [wave.skeleton.index(n) for n in ("UpperArm.L", "Hand.L")]), 1, 0)
    assert np.abs((wrist - shoulder)[:, 2]).max() < 0.1


def test_a_second_actor_a_prop_and_a_camera_stay_as_they_were(tmp_path, capsys):
    made = made_assets.hero()
    made.actor(WALK, "Friend", "f_", translation=[2, 0, 0])
    made.clip("Walk", WALK, "f_")
    made.node("Ball")
    made.track("Walk", "Ball", "translation", [0, 2], [[0, 1, 0], [3, 1, 0]])
    made.node("Camera", camera=made.add("cameras", {"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}))
    source = made.save(tmp_path / "two.glb")
    assert inspected(capsys, source)["rigs"] == ["Hero", "Friend"]
    result = apply(source, tmp_path / "out.glb", "--rig", "Friend", "--step", "child")
    before, after = (outside.played(file, TIMES, "Walk") for file in (source, result))
    assert all(np.allclose(before[name], after[name]) for name in ("Hand.L", "Socket", "Ball", "Camera"))
    assert after["f_Head"][0, 2] < 1.15 and after["f_Hips"][0, 0] == pytest.approx(2, abs=0.1)


def test_a_vrms_own_map_names_the_bones(tmp_path, capsys):
    made = made_assets.hero()
    bones = {"hips": "Hips", "head": "Neck"} | made_assets.vrm_limbs()
    mapped = {role: {"node": made.named(bone)} for role, bone in bones.items()}
    made.document |= {"extensionsUsed": ["VRMC_vrm"], "extensions": {"VRMC_vrm": {"humanoid": {"humanBones": mapped}}}}
    for number, node in enumerate(made.document["nodes"]):
        node["name"] = f"n{number}"
    source = made.save(tmp_path / "a.vrm")
    assert inspected(capsys, source)["roles"]["head"] == f"n{mapped['head']['node']}"
    result = apply(source, tmp_path / "out", "--preset", "Sad") / "a.vrm"
    assert documents.without_animation(result) == documents.without_animation(source)


def test_clip_files_get_their_characters_body(hero, tmp_path):
    (tmp_path / "clips").mkdir()
    for name in ("walk", "jump"):
        made = made_assets.Glb()
        made.actor(WALK, skinned=False)
        made.clip(name, clips.clip(name))
        made.save(tmp_path / "clips" / f"{name}.glb")
    clips.bvh(tmp_path / "clips" / "other.bvh", other_rigs.booted(WALK))
    child = apply(hero, tmp_path / "child.glb", "--step", "child")
    options = ["--step", "child", "--format", "glb", "--animation-only"]
    wanted = lengths(outside.played(child, [0]))
    for result in apply(tmp_path / "clips", tmp_path / "out", *options, "--character", hero).glob("*.glb"):
        assert lengths(outside.played(result, [0])) == pytest.approx(wanted, rel=1e-5), result.name
        assert "meshes" not in documents.gltf(result)[0] and not outside.errors(result)
        assert outside.played(result, [0], on=child)["Toe.L"][0, 2] < 0.08
    alone = apply(tmp_path / "clips" / "walk.glb", tmp_path / "alone.glb", "--step", "child")
    assert lengths(outside.played(alone, [0])) != pytest.approx(wanted, rel=1e-5)


@pytest.mark.parametrize("ending", ["glb", "fbx", "bvh"])
def test_fps_sets_the_rate_and_keeps_the_motion(hero, tmp_path, capsys, ending):
    source = made_assets.fbx(tmp_path / "in.fbx", WALK) if ending == "fbx" else hero
    result = apply(source, tmp_path / f"out.{ending}", "--fps", 50)
    found = inspected(capsys, result)
    assert (found["rate"], found["frames"]) == (50, 101)
    shown = outside.played(result, TIMES[:-1])["Hand.L"] * (1 if ending == "glb" else 0.01)
    assert shown == pytest.approx(positions(WALK, [WALK.skeleton.index("Hand.L")])[:-1:6, 0], abs=1e-3)
    assert ending != "fbx" or outside.ufbx(result)["fps"] == 50


def test_events_tell_when_feet_land_and_what_else_touches(hero, tmp_path):
    marks = ["mark_contacts state=lifted", "mark_contacts state=planted foot=left start=0.5 end=0.8"]
    marks.append("mark_contacts state=planted part=right_knee start=1 end=1.2")
    apply(hero, tmp_path / "a.glb", *(f"--step={step}" for step in marks), "--events", tmp_path / "all.json")
    written = json.loads((tmp_path / "all.json").read_text())
    assert written["version"] == 1 and [clip["name"] for clip in written["clips"]] == ["Walk", "Wave"]
    told = [[event[key] for key in ("type", "bone", "time", "end", "frame")] for event in written["clips"][0]["events"]]
    assert told == [["footstep", "Foot.L", 0.5, 0.8, 15], ["contact", "Shin.R", 1.0, 1.2, 30]]


@pytest.mark.parametrize("ending", ["glb", "fbx", "bvh"])
def test_a_root_bone_is_added_to_a_file(hero, tmp_path, ending):
    makers = {
        "glb": lambda _: hero,
        "fbx": lambda path: made_assets.fbx(path, WALK),
        "bvh": lambda path: clips.bvh(path, WALK),
    }
    source = makers[ending](tmp_path / f"in.{ending}")
    result = apply(source, tmp_path / f"out.{ending}", "--step", "root_motion add_root=true")
    before, after = (outside.played(file, TIMES[:-1]) for file in (source, result))
    size = np.ptp(before["Hips"][:, 1])
    assert after["Hand.L"] == pytest.approx(before["Hand.L"], abs=1e-4 * size)
    assert np.ptp(after["root"], axis=0) == pytest.approx([0, size, 0], abs=0.03 * size)
    assert ending != "glb" or not outside.errors(result)


def test_a_gltf_takes_its_buffer_and_texture_along(hero, tmp_path):
    document, buffer = documents.gltf(hero)
    document["buffers"][0]["uri"], document["images"] = "my%20data.bin", [{"uri": "maps/skin.png"}]
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/skin.png").write_bytes(b"picture")
    (tmp_path / "my data.bin").write_bytes(buffer)
    (source := tmp_path / "hero.gltf").write_text(json.dumps(document))
    result = apply(source, tmp_path / "out" / "sad.gltf", "--preset", "Sad")
    assert documents.without_animation(result) == documents.without_animation(source)
    assert (tmp_path / "out/maps/skin.png").read_bytes() == b"picture"


def test_a_compressed_mesh_passes_through_and_is_resized_by_its_skin(tmp_path):
    made = made_assets.hero()
    view = made.document["accessors"][made.array(np.arange(12.0))]["bufferView"]
    draco = {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}}
    made.document["meshes"][0]["primitives"][0]["extensions"] = draco
    source = made.save(tmp_path / "draco.glb")
    result = apply(source, tmp_path / "half.glb", "--step", "scale factor=0.5")
    assert documents.without_animation(result)["meshes"] == documents.without_animation(source)["meshes"]
    document, buffer = documents.gltf(result)
    assert np.frombuffer(buffer, "<f4", 12, document["bufferViews"][view]["byteOffset"]).tolist() == list(range(12))
    del document["meshes"][0]["primitives"][0]["extensions"]  # three.js then draws the plain copy of the mesh
    assert outside.skin(documents.write_glb(result, document, buffer), [0])[..., 2].max() == pytest.approx(
        0.87, abs=0.03
    )


def test_a_bvh_with_a_floor_root_keeps_its_channels_or_says_why_not(tmp_path, capsys):
    rooted = clips.run(WALK, "root_motion add_root=true", "root_motion to=hips")
    plain = files.read(clips.bvh(tmp_path / "plain.bvh", rooted))
    only_on_hips = (plain.bvh_layout.channels[0][3:], *plain.bvh_layout.channels[1:])
    files.write(
        source := tmp_path / "in.bvh", replace(plain, bvh_layout=replace(plain.bvh_layout, channels=only_on_hips))
    )

    def channels(path):
        return [line for line in path.read_text().splitlines() if "CHANNELS" in line]

    assert channels(apply(source, tmp_path / "sad.bvh", "--preset", "Sad")) == channels(source)
    assert "channels" not in capsys.readouterr().out
    assert channels(apply(source, tmp_path / "root.bvh", "--step", "root_motion")) != channels(source)
    assert "'root' got more channels" in capsys.readouterr().out


def test_a_file_without_animation_is_only_resized(tmp_path, capsys):
    made = made_assets.Glb()
    made.actor(WALK)
    result = apply(made.save(tmp_path / "still.glb"), tmp_path / "child.glb", "--step", "child")
    assert "no animation" in capsys.readouterr().out
    assert outside.skin(result, [0])[..., 2].max() == pytest.approx(1.21, abs=0.01)
    assert asset_files.character_in(result, Corrections()).clips == []


def test_a_character_that_is_turned_in_its_file_is_mirrored_about_its_own_middle(tmp_path):
    made = made_assets.Glb()
    made.actor(WALK, rotation=[0, np.sin(0.5), 0, np.cos(0.5)])
    made.clip("Walk", WALK)
    source = made.save(tmp_path / "turned.glb")
    before, after = (
        outside.played(file, [1.9])["Hips"] for file in (source, apply(source, tmp_path / "a.glb", "--step", "mirror"))
    )
    assert after == pytest.approx(before, abs=0.06)
