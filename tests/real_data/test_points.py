import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.formats import files
from motion_style.core.maths.vectors import Z, angle_between

from support import clips, geometry, plug_in_gait

NAMED = "*.npy *.skeleton *.npz cmu* motion*.c3d motion*.trc mstudio* pose2sim* qualisys* vicon-53* vicon-pig*"


@pytest.mark.parametrize("pattern", [*NAMED.split(), "../force-plate/*/*walk1.trc", "../force-plate/*/*static.trc"])
def test_named_points_become_an_upright_humanoid_that_takes_child(data, pattern):
    (path,) = (data / "markers-and-points").glob(pattern)
    motion = files.read(path).motion
    roles, at = motion.skeleton.roles, positions(motion)
    body = at[:, roles.hips] - at[:, [leg.end for leg in roles.legs]].mean(axis=1)
    assert np.degrees(np.percentile(angle_between(body, Z), 25)) < 22  # one is a sprinter's start
    assert abs(np.percentile(at[..., 2].min(axis=1), 25)) < 0.06
    assert np.ptp(motion.translations[:, 1:], axis=0).max() == 0
    assert clips.run(motion, "child age=7").skeleton.stature == pytest.approx(1.22, abs=0.02)


def test_six_encodings_of_one_take_give_the_same_points(data):
    paths = sorted(data.glob("markers-and-points/c3dorg-sample02*"))
    takes = np.array([positions(files.read(path, Corrections(markers=True)).motion) for path in paths])
    # The integer files have steps of 0.28 mm.
    assert len(takes) == 6 and np.ptp(takes, axis=0).max() < 0.001 < np.ptp(takes[0], axis=0).max()


def test_unlabelled_markers_are_refused_with_the_way_to_name_them(data):
    with pytest.raises(MotionError, match=r"markers\.map"):
        files.read(data / "markers-and-points/c3dorg-dance_unlabelled.c3d")


def test_leg_joints_are_within_3_cm_of_vicons_own(data, tmp_path):
    assert max(np.nanmax(distances) for distances in plug_in_gait.errors(data, tmp_path).values()) < 0.03
    whole, skin = (files.read(path).motion for path in (data / plug_in_gait.TAKE, tmp_path / "skin.trc"))
    for bone in plug_in_gait.CENTRES:
        assert geometry.norm(geometry.at(whole, f"{bone}.L") - geometry.at(skin, f"{bone}.L")).max() < 0.003
