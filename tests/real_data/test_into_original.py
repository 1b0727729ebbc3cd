"""Real characters go into a file that an export has replaced, with the scene's body and with true notes."""

# ruff: noqa: E402
import shutil

import numpy as np
import pytest

bpy = pytest.importorskip("bpy")

from motion_style import api
from motion_style.core.formats import asset_files

from support import outside

pytestmark = pytest.mark.usefixtures("blender")

ASSETS = {
    "rigs/threejs/Soldier.glb": "Walk",
    "rigs/threejs/RobotExpressive.glb": "Walking",
    "rigs/mixamo/Jog.fbx": None,
    "rigs/unreal/ThirdPersonWalk.FBX": None,
    "game-assets/biped-walk.fbx": None,
    "game-assets/mannequiny.glb": "run",
    "game-assets/gdquest-gobot.glb": "Run",
    "game-assets/quaternius-Knight.glb": "HumanArmature|Walking",
    "game-assets/original_01.vrma": None,
    "rigs/mesh2motion/m2m-sample-rig.glb": None,
}


def drawn(file, clip):
    """Its joints and vertices in three.js, in metres."""
    asset = asset_files.read(file)
    skin = outside.skin(file, [0.2], clip) if asset.meshes() else []
    return asset.unit * np.concatenate([*outside.played(file, [0.2], clip).values(), *skin])


@pytest.mark.parametrize(("name", "clip"), ASSETS.items())
def test_a_replaced_file_gives_what_the_first_would(data, tmp_path, name, clip):
    path = tmp_path / (data / name).name
    shutil.copyfile(data / name, path)
    rig = api.import_motion(path).rig
    if clip:
        api.play_action(clip, rig)

    def export(stem):
        notes = api.export_motion(result := path.with_stem(stem), rig, into_original=True).notes
        assert not [note for note in notes if "Left out" in note]
        return result

    assert np.array_equal(*(asset_files.read(file).pose.translations for file in (path, export("same"))))
    api.apply("child", rig, age=4, manner=0)
    younger = export("younger")
    api.adjust(0, rig, age=9)
    wanted = drawn(export("older"), clip)
    shutil.copyfile(younger, path)
    assert np.abs(drawn(export("again"), clip) - wanted).max() < 1e-3


def test_the_soldiers_other_clips_are_named_and_his_pose_is_not(data, tmp_path):
    rig = api.import_motion(data / "rigs/threejs/Soldier.glb").rig
    api.play_action("Walk", rig)
    api.apply("child", rig, manner=0)
    (note,) = api.export_motion(tmp_path / "a.glb", rig, all_actions=True, into_original=True).notes
    assert "'Run'" in note and "'Idle'" in note and "TPose" not in note
