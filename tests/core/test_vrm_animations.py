"""VRM animations, as pixiv's three-vrm plays them."""

from functools import reduce
from operator import mul

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion_style.core.formats import asset_files

from support import acts, clips, documents, geometry, handling, made_assets, other_rigs, outside
from support.terminal import apply, printed

WALK = clips.clip().take(slice(0, 61))
TIMES = WALK.times[::10]
TRUNK = ["hips", "spine", "chest", "upperChest"]


def animation(path, spine):
    """Its map names only these bones between the hips and the head."""
    made = made_assets.Glb()
    made.actor(WALK, skinned=False)
    bones = {"hips": "Hips", "head": "Head"} | spine | made_assets.vrm_limbs()
    made.clip("Walk", WALK, without=set(WALK.skeleton.names) - set(bones.values()))
    wink, gaze = made.node("Wink"), made.node("Gaze")
    made.track("Walk", "Wink", "translation", [0, 2], [[0, 0, 0], [1, 0, 0]])
    made.track("Walk", "Gaze", "rotation", [0, 2], Rotation.from_euler("YX", [[0, 0], [30, 10]], True).as_quat())
    made.document["extensionsUsed"] = ["VRMC_vrm_animation"]
    made.document["extensions"] = {
        "VRMC_vrm_animation": {
            "specVersion": "1.0",
            "humanoid": {"humanBones": {role: {"node": made.named(bone)} for role, bone in bones.items()}},
            "expressions": {"preset": {"blinkLeft": {"node": wink}}},
            "lookAt": {"node": gaze},
        }
    }
    return made.save(path)


def pointing(played, chain, direction):
    """Where the last of these bones takes a direction of the T-pose, (times, 3)."""
    turns = [Rotation.from_quat(played["rotations"][bone]) for bone in chain if bone in played["rotations"]]
    return reduce(mul, turns).apply(direction)


def test_unmapped_bones_lose_nothing_of_a_style(tmp_path):
    def head_pitch(name, spine):
        source = animation(tmp_path / f"{name}.vrma", spine)
        paths = source, apply(source, tmp_path / f"{name}_sad.vrma", "--preset", "Sad")
        before, after = (pointing(outside.vrma(path, TIMES), [*TRUNK, "neck", "head"], [0, 0, 1]) for path in paths)
        return np.degrees(np.arcsin(before[:, 1]) - np.arcsin(after[:, 1])).mean()

    whole = head_pitch("whole", {"spine": "Spine", "chest": "Chest", "neck": "Neck"})
    assert whole > 10 and head_pitch("sparse", {"spine": "Spine"}) == pytest.approx(whole, abs=1)


def test_an_added_root_loses_no_travel(tmp_path):
    source = animation(tmp_path / "in.vrma", {"spine": "Spine"})
    result = apply(source, tmp_path / "out.vrma", "--step", "root_motion add_root=true")
    before, after = (np.array(outside.vrma(path, TIMES)["hips"]) for path in (source, result))
    assert np.ptp(before[:, 2]) > 2 and after == pytest.approx(before, abs=1e-3)


def test_three_vrm_loads_a_cartoon(tmp_path):
    result = apply(animation(tmp_path / "in.vrma", {"spine": "Spine"}), tmp_path / "out.vrma", "--preset", "Cartoon")
    assert "leftHand" in outside.vrma(result, TIMES)["rotations"]


def test_a_mirror_takes_the_gaze_and_the_wink_along(tmp_path):
    source = animation(tmp_path / "in.vrma", {"spine": "Spine"})
    played = outside.vrma(apply(source, tmp_path / "out.vrma", "--step", "mirror"), [2])
    assert played["expressions"] == {"blinkRight": [[1]]}
    assert Rotation.from_quat(played["gaze"][0]).as_euler("YXZ", True) == pytest.approx([-30, 10, 0], abs=0.01)
    twice = outside.vrma(apply(source, tmp_path / "twice.vrma", "--step", "mirror", "--step", "mirror"), [2])
    assert list(twice["expressions"]) == ["blinkLeft"]


def test_a_retarget_says_that_the_face_stays_behind(tmp_path):
    source, hero = animation(tmp_path / "in.vrma", {"spine": "Spine"}), made_assets.hero().save(tmp_path / "hero.glb")
    step = f"retarget character={hero}"
    assert "expressions, gaze" in printed("apply", source, "-o", tmp_path / "out.glb", "--step", step)


@pytest.mark.parametrize("rig", [lambda motion: motion, lambda motion: other_rigs.captured(motion, 20)])
def test_a_bvh_becomes_a_vrma(tmp_path, rig):
    result = apply(clips.bvh(tmp_path / "in.bvh", rig(WALK)), tmp_path / "out.vrma")
    played = outside.vrma(result, TIMES)
    for chain, along, ends in (
        (["hips", "leftUpperLeg", "leftLowerLeg"], [0, -1, 0], ("Shin.L", "Foot.L")),
        ([*TRUNK, "rightShoulder", "rightUpperArm", "rightLowerArm"], [-1, 0, 0], ("Forearm.R", "Hand.R")),
    ):
        line = made_assets.y_up(geometry.line(WALK, *ends))[::10]
        assert pointing(played, chain, along) == pytest.approx(line / geometry.norm(line)[:, None], abs=0.01)
    assert np.array(played["hips"]) == pytest.approx(made_assets.y_up(geometry.at(WALK, "Hips"))[::10], abs=0.02)
    assert not outside.errors(result) and asset_files.clip_in(result, None).skeleton.roles


def test_fingers_and_eyes_are_mapped_in_a_new_vrma(tmp_path):
    motion = handling.with_bones(
        acts.standing(1),
        **{"Eye.L": ("Head", [0.03, -0.08, 0.08]), "Index1.L": ("Hand.L", [0.09, 0, 0])},
        **{"Index2.L": ("Index1.L", [0.03, 0, -0.01]), "Index3.L": ("Index2.L", [0.02, 0, -0.02])},
    )
    document = documents.gltf(apply(clips.bvh(tmp_path / "in.bvh", motion), tmp_path / "out.vrma"))[0]
    assert {"leftEye", "leftIndexDistal"} < set(document["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"])
    arm = [*TRUNK, *(f"left{part}" for part in ("Shoulder", "UpperArm", "LowerArm", "Hand", "IndexProximal"))]
    curled = made_assets.y_up(geometry.line(motion, "Index2.L", "Index3.L"))[0]
    played = pointing(outside.vrma(tmp_path / "out.vrma", [0]), [*arm, "leftIndexIntermediate"], [1, 0, 0])
    assert played[0] == pytest.approx(curled / np.linalg.norm(curled), abs=0.01)
