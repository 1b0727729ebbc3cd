"""Real rigs and captures, against Blender's own importers and evaluation."""

# ruff: noqa: E402
import numpy as np
import pytest

bpy = pytest.importorskip("bpy")

from motion_style import api
from motion_style.bridge.convert import reading
from motion_style.bridge.edit import move_sets
from motion_style.bridge.rig import characters
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files

from support import attachments, scenes

pytestmark = pytest.mark.usefixtures("blender")

RIGS = {
    "khronos/Fox.glb": None,
    "mesh2motion/fox-animations.glb": None,
    "mesh2motion/m2m-sample-rig.glb": "calf_l hand_r",
    "mixamo/Jog.fbx": "mixamorig:LeftLeg mixamorig:RightHand",
    "threejs/RobotExpressive.glb": "LowerLeg.L Palm1.R",
    "threejs/Soldier.glb": "mixamorig:LeftLeg mixamorig:RightHand",
    "unreal/ThirdPersonWalk.FBX": "calf_l hand_r",
}
CAPTURES = [
    "cmu/bvh/02_02.bvh",
    "cmu/bvh/11_01.bvh",
    "cmu/bvh-iclone/002_03.bvh",
    "bandai-namco/dataset-1_walk_normal_002.bvh",
    "bvh-dialects/100style-skeleton/example.bvh",
    "bvh-dialects/fair/jumping.bvh",
    "bvh-dialects/mocopi/MCPM_20230806_154241.BVH",
    "bvh-dialects/rokoko/jesse_dance.bvh",
    "forger-2013/k_run_fast_k_run_slow_100_000.bvh",
]


def read_error(rig):
    """Metres between the core's forward kinematics and Blender's pose."""
    take = reading.read(rig)
    some = slice(None, None, 1 + len(take.frames) // 10)
    shown = scenes.heads(rig, take.frames[some], take.motion.skeleton.names[1:])
    return np.abs(positions(take.motion)[some, 1:] - shown * take.motion.setup.unit).max()


def law_error(rig):
    """Scale the rig to 1.22 m. Returns the metres between its bones and where the law puts them."""
    found, adult = api.inspect(rig), scenes.throughout(rig)
    scenes.go_to(scenes.track(rig).key_range()[0])
    pivot = np.array([*rig.matrix_world.translation.xy, found["floor"] / found["metres_per_unit"]])
    api.apply("scale", rig)
    return (
        np.abs(scenes.throughout(rig) - (pivot + 1.22 / found["height"] * (adult - pivot))).max()
        * found["metres_per_unit"]
    )


def check_scaling(rig):
    adult, frames, factor = (
        scenes.throughout(rig),
        np.ptp(scenes.track(rig).key_range()),
        1.22 / api.inspect(rig)["height"],
    )
    assert law_error(rig) < 0.01 * 1.22
    assert np.ptp(scenes.track(rig).key_range()) == pytest.approx(frames * factor**0.5, abs=0.7)
    assert api.inspect(rig)["height"] == pytest.approx(1.22, abs=0.002)
    api.restore(rig)
    assert np.array_equal(scenes.throughout(rig), adult)


@pytest.mark.parametrize("name", RIGS)
def test_rigs(data, name):
    rig = api.import_motion(data / "rigs" / name).rig
    roles = api.inspect(rig)["roles"]
    assert (" ".join([roles["left_shin"], roles["right_hand"]]) if roles else None) == RIGS[name]
    actions = characters.clips(rig)[:4]
    for _ in move_sets.each_playing(rig, actions, actions[0]):
        assert read_error(rig) < 1e-4
    check_scaling(rig)


def test_a_rig_with_no_action_is_recognised_and_previewed(data):
    rig = api.import_motion(data / "rigs/vrm/cryptovoxels.vrm").rig
    found = api.inspect(rig)
    assert (found["roles"]["left_thigh"], found["height"]) == ("Left leg", pytest.approx(1.5, abs=0.03))
    api.preview("manikin", rig)
    assert np.ptp(scenes.skin_points(rig)[:, 2]) == pytest.approx(1.5, abs=0.03)


@pytest.mark.parametrize("name", CAPTURES)
def test_captures_match_blenders_importer(data, name):
    source = files.read(data / name)
    axes = {"axis_forward": "Y", "axis_up": "Z"} if source.bvh_layout.up == "Z" else {}
    bpy.ops.import_anim.bvh(filepath=str(data / name), **axes)
    theirs, motion = bpy.context.object, source.motion
    some = np.arange(0, len(motion), 1 + len(motion) // 10)
    expected = scenes.heads(theirs, some + 1, motion.skeleton.names) * motion.setup.unit
    assert np.abs(positions(motion)[some] - expected).max() < 1e-4
    assert read_error(theirs) < 1e-4
    ours = api.import_motion(data / name).rig
    assert np.abs(scenes.heads(ours, 1 + some * 30 / motion.rate, motion.skeleton.names) - expected).max() < 1e-4
    assert api.inspect(theirs)["height"] == pytest.approx(motion.skeleton.stature, rel=0.03)
    check_scaling(theirs)


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("threejs/Soldier.glb", "mixamorig:Head"),
        ("threejs/RobotExpressive.glb", "Head"),
        ("mixamo/Jog.fbx", "mixamorig:Head"),
    ],
)
def test_what_is_parented_to_the_head_stays_on_a_child(data, name, head):
    rig = api.import_motion(data / "rigs" / name).rig
    worn = attachments.Worn(rig, head)
    first = worn.transforms()
    api.apply("child", rig, manner=0)
    assert worn.miss() < 1e-3
    api.adjust(0, rig, age=3)
    assert worn.miss() < 1e-3
    api.restore(rig)
    assert worn.transforms() == first
