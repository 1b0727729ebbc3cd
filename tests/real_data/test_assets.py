"""Real game assets come back as the same assets, as other programs read them."""

import json

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import asset_files
from motion_style.core.recipes import asset_run, presets

from support import documents, outside

# A clip of each that moves the whole body.
STYLISED = {
    "game-assets/boxman.glb": "run",
    "game-assets/gdquest-gobot.glb": "Run",
    "game-assets/godot-player.glb": "run",
    "game-assets/kaykit-Knight.glb": "Walking_A",
    "game-assets/mannequiny.glb": "fight_kick",
    "game-assets/quaternius-Knight.glb": "HumanArmature|Walking",
}
HUMANOIDS = STYLISED | {
    "game-assets/original_01.vrma": None,
    "game-assets/biped-walk.fbx": None,
    "rigs/mesh2motion/m2m-sample-rig.glb": None,
    "rigs/mixamo/Jog.fbx": None,
    "rigs/threejs/RobotExpressive.glb": "Dance",
    "rigs/threejs/Soldier.glb": "Walk",
    "rigs/unreal/ThirdPersonWalk.FBX": None,
}
OTHERS = ["rigs/khronos/Fox.glb", "rigs/mesh2motion/fox-animations.glb", "rigs/vrm/cryptovoxels.vrm"]


def apply(source, result, *options, action=None):
    assert cli.main(["apply", str(source), "-o", str(result), *options, *(["--action", action] if action else [])]) == 0
    return result


def is_sound(source, result):
    if source.suffix.lower() != ".fbx":
        return not outside.errors(result) - outside.errors(source)
    before, after = outside.ufbx(source), outside.ufbx(result)
    return all(list(before[key]) == list(after[key]) for key in ("nodes", "takes")) and before["fps"] == after["fps"]


def miss_in_three(character, motion, paths):
    """Metres between a motion's joints and those that three.js shows."""
    skeleton = motion.skeleton
    bones = [joint for joint in skeleton.bones() if skeleton.names[joint] in paths]
    assert len(bones) >= len(skeleton.bones()) - 2
    theirs = np.stack([paths[skeleton.names[joint]] for joint in bones], axis=1) * character.asset.unit
    return np.linalg.norm(positions(motion, bones) / motion.setup.unit - theirs, axis=2).max()


@pytest.mark.parametrize("name", [*HUMANOIDS, *OTHERS])
def test_with_no_step_the_poses_are_the_same(data, tmp_path, name):
    source, clip = data / name, HUMANOIDS.get(name)
    result = apply(source, tmp_path / source.name)
    before, after = (outside.played(file, np.linspace(0, 0.5, 7), clip) for file in (source, result))
    assert before.keys() == after.keys() and all(np.array_equal(before[node], after[node]) for node in before)
    assert documents.without_animation(result) == documents.without_animation(source)


@pytest.mark.parametrize("name", HUMANOIDS)
def test_sad_changes_only_the_animation_and_plays_as_meant_on_the_original(data, tmp_path, name):
    source, action = data / name, HUMANOIDS[name]
    result = apply(source, tmp_path / source.name, "--preset", "Sad", action=action)
    assert documents.without_animation(result) == documents.without_animation(source)
    assert is_sound(source, result)

    character = asset_files.character_in(source, Corrections(), action=action)
    (clip,) = character.chosen(*filter(None, [action]))
    start = clip.span()[0]
    (meant,) = asset_run.restyle(character, [clip], presets.find("Sad").steps, {}).clips.values()
    assert miss_in_three(character, meant, outside.played(result, start + meant.times, clip.name, on=source)) < 1e-3
    assert miss_in_three(character, meant, outside.played(source, start + meant.times, clip.name)) > 0.03


@pytest.mark.parametrize("name", STYLISED)
def test_a_stylised_child_is_as_tall_as_a_child_and_stands_on_the_floor(data, tmp_path, name):
    source, clip = data / name, STYLISED[name]
    result = apply(source, tmp_path / source.name, "--step", "child age=7", action=clip)
    assert is_sound(source, result)
    assert asset_files.clip_in(result, clip).skeleton.stature == pytest.approx(1.21, rel=0.03)
    adult, child = (
        outside.skin(file, np.linspace(0, outside.duration(file, clip), 9), clip) for file in (source, result)
    )
    shrunk = 1.21 / (asset_files.clip_in(source, clip).skeleton.stature / asset_files.clip_in(source, clip).setup.unit)
    assert child[..., 2].min() == pytest.approx(shrunk * adult[..., 2].min(), abs=0.04)
    assert child[..., 2].max() == pytest.approx(shrunk * adult[..., 2].max(), rel=0.12)
    before, after = (documents.gltf(file)[0]["nodes"] for file in (source, result))
    assert [node.get("scale") for node in after] == [node.get("scale") for node in before]


def test_unreals_root_takes_the_travel_of_a_retargeted_clip(data, tmp_path):
    character = data / "rigs/unreal/ThirdPersonWalk.FBX"
    steps = ["--step", f"retarget character={character}", "--step", "root_motion"]
    result = apply(data / "game-assets/biped-walk.fbx", tmp_path / "jog.fbx", *steps)
    paths = outside.played(result, np.linspace(0, outside.duration(result), 20), on=character)
    assert np.ptp(paths["root"][:, 1]) > 100 and np.ptp(paths["root"][:, 2]) < 0.01  # centimetres
    assert np.abs(paths["pelvis"] - paths["root"])[:, :2].max() < 20
    assert len(outside.ufbx(result)["takes"]) == 1


@pytest.mark.parametrize("name", HUMANOIDS)
def test_mirroring_twice_gives_the_input(data, tmp_path, name):
    source, clip = data / name, HUMANOIDS[name]
    once = apply(source, tmp_path / f"once{source.suffix}", "--step", "mirror", action=clip)
    twice = apply(once, tmp_path / f"twice{source.suffix}", "--step", "mirror", action=clip)
    motions = [asset_files.clip_in(file, clip) for file in (source, once, twice)]
    plain, mirrored, back = map(positions, motions)
    assert np.abs(back - plain).max() < 1e-3
    roles = motions[0].skeleton.roles.by_name()
    for role in (role for role in roles if role.startswith("left")):
        miss = mirrored[:, roles[role]] - plain[:, roles[role.replace("left", "right")]] * [-1, 1, 1]
        assert np.abs(miss).max() < 0.02 * motions[0].skeleton.stature, role


def test_a_walk_has_a_footstep_for_each_foot(data, tmp_path):
    apply(data / "rigs/threejs/Soldier.glb", tmp_path / "a.glb", "--events", action="Walk")
    (clip,) = json.loads((tmp_path / "a.events.json").read_text())["clips"]
    steps = {event["bone"]: event["time"] for event in clip["events"] if event["type"] == "footstep"}
    assert clip["loop"] and len(clip["events"]) == len(steps) == 2
    apart = abs(steps["mixamorig:LeftFoot"] - steps["mixamorig:RightFoot"])
    assert apart == pytest.approx(clip["duration"] / 2, abs=0.07)


@pytest.mark.parametrize("name", ["rigs/unreal/ThirdPersonWalk.FBX", "game-assets/biped-walk.fbx"])
def test_a_bvh_from_an_fbx_stands_where_that_does_in_three_js(data, tmp_path, name):
    motion = asset_files.clip_in(data / name, None)
    paths = outside.played(apply(data / name, tmp_path / "a.bvh"), motion.times[:-1])
    for joint in motion.skeleton.roles.by_name().values():
        assert paths[motion.skeleton.names[joint]] / 100 == pytest.approx(positions(motion, [joint])[:-1, 0], abs=1e-3)


def test_a_text_fbx_opens_where_blender_can_read_one(data, blender, capsys):
    import bpy

    status = cli.main(["inspect", str(data / "game-assets/maya-humanik-text.fbx"), "--json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["humanoid"] if bpy.app.version >= (4, 5) else status and "binary" in printed.err


def test_a_root_is_added_to_a_character_that_is_posed_in_its_file(data, tmp_path):
    result = apply(
        data / "game-assets/mannequiny.glb", tmp_path / "a.glb", "--step", "root_motion add_root=true", action="run"
    )
    assert outside.played(result, [0.2], "run")["root_motion"][0, 2] == pytest.approx(0, abs=1e-4)


def test_long_feet_stay_out_of_the_floor(data, tmp_path):
    walk, robot = data / "bandai-namco/dataset-1_walk_normal_001.bvh", data / "rigs/threejs/RobotExpressive.glb"
    result = apply(walk, tmp_path / "a.glb", "--character", str(robot))
    assert outside.skin(result, np.arange(30, 66) / 30)[..., 2].min() > -0.03 * 4.5


def test_hips_that_gain_position_channels_stand_where_they_did_in_three_js(data, tmp_path):
    source = data / "cmu/bvh-iclone/002_03.bvh"
    result = apply(source, tmp_path / "a.bvh", "--step", "root_motion")
    before, after = (outside.played(file, [0.5])["CC_Base_Head"] for file in (source, result))
    assert after == pytest.approx(before, abs=0.5)
