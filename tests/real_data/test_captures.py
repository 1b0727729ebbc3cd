"""Real BVH files, through the core alone."""

import re

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.anatomy.roles import find_roles
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files

from support import clips

# file: unit, calibration frames, left thigh, shin, foot, upper arm, forearm and hand
DIALECTS = {
    "cmu/bvh/02_02.bvh": "CMU 1 LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm LeftHand",
    "cmu/bvh/jumping_jacks.bvh": "CMU 0 LeftHip LeftKnee LeftAnkle LeftShoulder LeftElbow LeftWrist",
    "cmu/bvh/11_01.bvh": "cm 8 lThigh lShin lFoot lShldr lForeArm lHand",
    "cmu/bvh-iclone/002_04.bvh": "cm 0 L_Thigh L_Calf L_Foot L_Upperarm L_Forearm L_Hand",
    "bandai-namco/dataset-1_walk_normal_001.bvh": "cm 0 UpperLeg_L LowerLeg_L Foot_L UpperArm_L LowerArm_L Hand_L",
    "bvh-dialects/100style-skeleton/example.bvh": "cm 4 LeftHip LeftKnee LeftAnkle LeftShoulder LeftElbow LeftWrist",
    "bvh-dialects/fair/jumping.bvh": "assumed 0 LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm LeftHand",
    "bvh-dialects/mocopi/MCPM_20230806_154241.BVH": "cm 1 l_up_leg l_low_leg l_foot l_up_arm l_low_arm l_hand",
    "bvh-dialects/rokoko/jesse_dance.bvh": "cm 0 LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm LeftHand",
    "xia/neutral_01_000.bvh": "CMU 0 LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm LeftHand",
    "forger-2013/k_run_fast_k_run_slow_100_000.bvh": "cm 0 LeftHip LeftKnee LeftAnkle LeftShoulder LeftElbow LeftWrist",
}


@pytest.mark.parametrize("name", DIALECTS)
def test_recognition(data, name):
    motion = files.read(data / name).motion
    roles = motion.skeleton.roles
    bones = [motion.skeleton.names[j].removeprefix("CC_Base_") for j in roles.legs[0].joints + roles.arms[0].joints]
    assert [motion.setup.unit_name, str(motion.setup.calibration_frames), *bones] == DIALECTS[name].split()
    assert 1.45 < motion.skeleton.stature < 1.9
    nameless = find_roles(clips.unrecognised(motion, map(str, range(len(motion.skeleton)))))
    assert [limb.joints for limb in nameless.legs + nameless.arms] == [limb.joints for limb in roles.legs + roles.arms]


@pytest.mark.parametrize("name", DIALECTS)
def test_scaling_a_file_follows_the_law(data, measure, tmp_path, name):
    child, again = tmp_path / "child.bvh", tmp_path / "again.bvh"
    for source, target in ((data / name, child), (child, again)):
        assert cli.main(["apply", str(source), "-o", str(target), "--step", "scale height=1.22"]) == 0
    before, after, twice = map(measure.read, (data / name, child, again))
    factor = 1.22 / files.read(data / name).motion.skeleton.stature
    assert (after.names, round(after.fps, 1)) == (before.names, round(before.fps, 1))
    assert after.leg / before.leg == pytest.approx(factor, rel=1e-3)
    assert after.seconds == pytest.approx(before.seconds * factor**0.5, abs=0.51 / before.fps)
    assert np.allclose(twice.positions, after.positions, atol=1e-3)
    if "fair" not in name:  # the tool takes Y for up
        feet = [j for j, name in enumerate(before.names) if re.search("foot|ankle|toe", name, re.I)]
        floors = [np.percentile(clip.positions[10:, feet, 1].min(axis=1), 10) for clip in (before, after)]
        assert floors[1] == pytest.approx(floors[0], abs=0.02 * before.leg)


def flight_acceleration(motion):
    """The hips' mean vertical acceleration around the top of each jump."""
    height = positions(motion, [0])[:, 0, 2]
    half = round(0.0045 * len(motion))
    tops = [t for t in range(50, len(height) - 50) if height[t] == height[t - 50 : t + 50].max()]
    tops = [t for t in tops if height[t] > np.median(height) + 0.08 * motion.skeleton.stature]
    around = np.arange(-half, half + 1)
    return np.mean([2 * np.polyfit(around / motion.rate, height[t + around], 2)[0] for t in tops])


def test_gravity_is_kept_in_a_real_jump(data):
    adult = files.read(data / "cmu/bvh/01_01.bvh").motion
    assert -15 < flight_acceleration(adult) < -7
    assert flight_acceleration(clips.run(adult, "scale")) == pytest.approx(flight_acceleration(adult), rel=0.03)
