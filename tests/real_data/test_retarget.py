"""Real clips on real characters, judged by the skin as Blender evaluates it."""

# ruff: noqa: E402
import numpy as np
import pytest

bpy = pytest.importorskip("bpy")

from motion_style import api

from support import scenes

pytestmark = pytest.mark.usefixtures("blender")

SOLDIER = "rigs/threejs/Soldier.glb"


def retargeted(data, clip, character):
    rig = api.import_motion(data / character).rig
    source = api.import_motion(data / clip).rig
    api.apply("retarget", source, character=rig.name)
    return source, rig


@pytest.mark.parametrize("clip", ["cmu/bvh/02_01.bvh", "rigs/unreal/ThirdPersonWalk.FBX", "xia/neutral_01_000.bvh"])
def test_the_soldier_walks_his_own_way_on_his_heels_and_on_the_floor(data, clip):
    _, soldier = retargeted(data, clip, SOLDIER)
    names = [f"mixamorig:{bone}" for bone in ("LeftFoot", "LeftToeBase", "LeftUpLeg", "RightUpLeg")]
    ankle, toe, left, right = scenes.throughout(soldier, 30, names).swapaxes(0, 1)
    assert (left - right)[:, 0].max() < 0
    lowest = np.argsort(ankle[:, 2])[:6]
    assert np.median((ankle - toe)[lowest, 2]) == pytest.approx(0.118, abs=0.012)  # as at rest
    soles = []
    for frame in np.linspace(*scenes.track(soldier).key_range(), 12):
        scenes.go_to(frame)
        soles.append(scenes.skin_points(soldier)[:, 2].min())
    assert abs(np.median(soles)) < 0.005
    assert min(soles) > -0.02


def test_fingers_bend_alike_under_other_names(data):
    def bend(rig, names):
        first, second = np.diff(scenes.throughout(rig, 1, names)[0], axis=0)
        return np.degrees(np.arccos(first @ second / np.linalg.norm(first) / np.linalg.norm(second)))

    source, character = retargeted(data, "rigs/mixamo/Jog.fbx", "rigs/mesh2motion/m2m-sample-rig.glb")
    for finger in ("Thumb", "Index", "Middle", "Ring", "Pinky"):
        theirs = bend(source, [f"mixamorig:LeftHand{finger}{number}" for number in (1, 2, 3)])
        ours = bend(character, [f"{finger.lower()}_0{number}_l" for number in (1, 2, 3)])
        assert ours == pytest.approx(theirs, abs=1)
