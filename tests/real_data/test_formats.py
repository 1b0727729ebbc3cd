import numpy as np
import pytest

from motion_style import cli
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files
from motion_style.core.maths.vectors import Z, angle_between

from support import kinder_gator


@pytest.mark.parametrize("take", ["01_01", "02_02"])
def test_amc_matches_its_bvh_twin(data, take):
    amc, bvh = files.read(data / f"cmu/asf-amc/{take}.amc").motion, files.read(data / f"cmu/bvh/{take}.bvh").motion
    found = []
    for motion in (amc, bvh.performance()):
        roles = motion.skeleton.roles
        legs = positions(motion, [roles.hips, *(j for leg in roles.legs for j in [*leg.joints, leg.toe])])
        found.append((legs, np.diff([positions(motion, arm.joints) for arm in roles.arms], axis=2)))
    assert np.abs(found[0][0] - found[1][0]).max() < 0.001
    assert np.degrees(angle_between(found[0][1], found[1][1])).max() < 1


def test_every_kinder_gator_table_stands_on_the_floor_and_fits(data):
    errors = []
    for path in sorted(data.glob("kinder-gator/*/*.csv")):
        motion = files.read(path).motion
        roles, at = motion.skeleton.roles, positions(motion)
        body = at[:, roles.head] - at[:, [leg.end for leg in roles.legs]].mean(axis=1)
        assert np.degrees(np.percentile(angle_between(body, Z), 25)) < 10, path.name
        assert abs(np.percentile(at[..., 2].min(axis=1), 25)) < 0.04, path.name
        assert np.ptp(motion.translations[:, 1:], axis=0).max() == 0
        errors.append(kinder_gator.median_error(path, motion))
    assert len(errors) > 200
    assert np.percentile(errors, 90) < 0.027  # with the height that levelling takes out


@pytest.mark.parametrize(
    ("name", "joints"),
    [("kimore/JointPositionExercise1.csv", 25), ("utkinect/joints_s01_e01.txt", 20), ("v2-semicolon/*", 25)],
)
def test_other_kinect_tables(data, name, joints):
    motion = files.read(next(data.glob(f"kinect/{name}"))).motion
    assert (len(motion.skeleton), len(motion.skeleton.roles.arms), motion.rate) == (joints, 2, 30)
    assert 1.5 < motion.skeleton.stature < 1.9


def test_dongs_pipeline_is_one_command(data, blender, tmp_path):
    table = next(data.glob("kinder-gator/Adults/*jumping-jacks*"))
    steps = ["--step", "trim start=2 end=2.5", "--step", "scale height=1.22"]
    assert cli.main(["render", str(table), "-o", str(tmp_path / "child.mp4"), "--size", "160x120", *steps]) == 0
    assert (tmp_path / "child.mp4").stat().st_size > 2000
