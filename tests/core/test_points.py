"""Markers, keypoints and poses, made from the sample character and read back."""

import json
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion_style import cli
from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.formats import files
from motion_style.core.formats.fitting.layouts import LAYOUTS
from motion_style.core.formats.fitting.names import Landmark, landmark, landmarks_of

from support import clips, geometry, markers
from support.stored import read_csv
from support.terminal import printed

LEGS = [f"{bone}.{side}" for bone in ("Thigh", "Shin", "Foot") for side in "LR"]
ARMS = [f"{bone}.{side}" for bone in ("UpperArm", "Forearm", "Hand") for side in "LR"]
# SMPL's joints as the sample's bones.
SMPL = "Hips Thigh.L Thigh.R Spine Shin.L Shin.R Chest Foot.L Foot.R Chest Toe.L Toe.R Neck Shoulder.L Shoulder.R Head"
SMPL = [*SMPL.split(), *ARMS]


def read(path, **known):
    source = files.read(path, Corrections(**known))
    return source.motion, " ".join(note.text for note in source.notes)


def error(motion, truth, bones=LEGS + ARMS):
    """The worst joint's mean distance."""
    return max(geometry.norm(geometry.at(motion, bone) - geometry.at(truth, bone)).mean() for bone in bones)


@pytest.mark.parametrize(
    ("names", "kind", "side"),
    [
        ("pLeftASI LASI L.ASIS L_IAS LFWT l_asis_study ASIS_L LeftASIS", "asis", "left"),
        (
            "pRightKneeMedEpicondyle Right_KneeInt RKNI R.Knee.Medial RMedKnee R_FME r_mknee_study",
            "knee_inner",
            "right",
        ),
        ("RIGHT_KNEE RKnee right_knee RKNE Knee.R", "knee", "right"),
        ("LHEE L.Heel L_FCC LEFT_HEEL L_calc_study", "heel", "left"),
        ("V.Sacral SACR", "sacrum", ""),
    ],
)
def test_labs_spellings_mean_one_landmark(names, kind, side):
    assert {landmark(name) for name in names.split()} == {Landmark(kind, side)}


@pytest.mark.parametrize("action", ["walk", "kick", "wave"])
@pytest.mark.parametrize("write", [markers.trc, markers.c3d_file])
def test_skin_markers_give_the_joints_under_them_on_bones_of_one_length(tmp_path, action, write):
    truth = clips.facing(clips.clip(action), 2.3)
    motion, _ = read(write(tmp_path / f"take.{write.__name__[:3]}", markers.glued(truth)))
    assert (len(motion), motion.rate) == (len(truth), 30) and motion.skeleton.roles.head is not None
    assert error(motion, truth, LEGS) < 0.02 and error(motion, truth, ARMS) < 0.045
    assert np.ptp(motion.translations[:, 1:], axis=0).max() == 0
    assert clips.run(motion, "child age=7").skeleton.stature == pytest.approx(1.22, abs=0.02)


def test_a_code_means_what_the_rest_of_its_set_leaves_for_it():
    assert landmarks_of(["LLE", "LFoot"]) == [Landmark("knee_outer", "left"), Landmark("ankle", "left")]
    assert landmarks_of(["LLE", "LFoot", "LKNE", "LANK"])[:2] == [
        Landmark("elbow_outer", "left"),
        Landmark("toe", "left"),
    ]


@pytest.mark.parametrize("shift", [(0, 0.13, -0.3), (0.27, 0, -0.3), (0, -0.15, 1)])
@pytest.mark.parametrize("write", [markers.trc, markers.c3d_file])
def test_a_body_stands_though_another_axis_has_its_zero_beside_it(tmp_path, shift, write):
    truth = clips.clip("wave")
    points = {name: path + shift for name, path in markers.glued(truth).items()}
    motion, _ = read(write(tmp_path / f"take.{write.__name__[:3]}", points))
    assert geometry.at(motion, "Shin.L")[:, 2] == pytest.approx(geometry.at(truth, "Shin.L")[:, 2], abs=0.025)


def test_keypoints_that_are_given_from_the_hips_keep_their_feet_down(tmp_path):
    points = markers.keypoints(clips.clip("jump").take(slice(0, 25)))
    seat = (points["left_hip"] + points["right_hip"]) / 2 + np.random.default_rng(0).normal(0, 3e-4, (25, 3))
    motion, notes = read(markers.trc(tmp_path / "take.trc", {name: path - seat for name, path in points.items()}))
    assert np.ptp(geometry.at(motion, "Foot.L")[:, 2]) < 0.03 < np.ptp(geometry.at(motion, "Hips")[:, 2]) / 3
    assert "hips never move" in notes


def test_a_lost_marker_and_swapped_sides_are_named(tmp_path):
    points = markers.glued()
    with pytest.raises(MotionError, match="Hardly ever seen: LASI"):
        read(markers.trc(tmp_path / "take.trc", points | {"LASI": points["LASI"] * np.nan}))
    points = markers.keypoints()
    left, right = points["left_hip"].copy(), points["right_hip"].copy()
    left[30:60], right[30:60] = points["right_hip"][30:60], points["left_hip"][30:60]
    _, notes = read(markers.trc(tmp_path / "take.trc", points | {"left_hip": left, "right_hip": right}))
    assert "changed sides on 30 frames, and were swapped back" in notes
    left[60:], right[60:] = (
        points["right_hip"][60:],
        points["left_hip"][60:],
    )  # so that either part may be the right one
    _, notes = read(markers.trc(tmp_path / "take.trc", points | {"left_hip": left, "right_hip": right}))
    assert "change places at 1.00 s" in notes


def test_keypoints_are_the_joints_themselves(tmp_path):
    motion, _ = read(markers.trc(tmp_path / "take.trc", markers.keypoints(), "m"), plant=False)
    truth = clips.clip()
    offsets = np.array([geometry.at(motion, bone) - geometry.at(truth, bone) for bone in LEGS + ARMS])
    assert geometry.norm(offsets - offsets.mean(axis=(0, 1))).mean() < 0.006


def test_a_hidden_marker_rides_on_its_neighbours(tmp_path):
    points = markers.glued(clips.clip("kick"))
    whole, _ = read(markers.trc(tmp_path / "whole.trc", points))
    for label in ("RASI", "RHEE", "LFHD"):
        points[label][20:60] = np.nan
    motion, notes = read(markers.c3d_file(tmp_path / "gaps.c3d", points))
    assert np.abs(positions(motion) - positions(whole)).max() < 0.01 and "3 marker(s) have gaps" in notes


@pytest.mark.parametrize(
    ("left_out", "has_head", "words"),
    [
        ("SHO ELB WR FIN HD C7 CLAV STRN", False, "no arms and no head"),
        ("ELB WR FIN HD", False, "no arms and no head"),
        ("ELB WR FIN", True, "no arms."),
    ],
)
def test_a_set_without_arms_or_head_gives_a_body_without_them(tmp_path, left_out, has_head, words):
    points = {
        name: path for name, path in markers.glued().items() if not any(part in name for part in left_out.split())
    }
    motion, notes = read(markers.trc(tmp_path / "take.trc", points))
    roles = motion.skeleton.roles
    assert (roles.arms, roles.head is not None) == ((), has_head) and words in notes
    assert error(motion, clips.clip(), LEGS) < 0.02
    assert clips.run(motion, "child age=7").skeleton.stature == pytest.approx(1.22, abs=0.02)


def test_one_of_two_people_is_chosen_by_their_prefix(tmp_path):
    walker, other = markers.glued(), markers.glued(clips.facing(clips.clip(), 1.5))
    points = {f"Ann_{name}": path for name, path in walker.items()} | {
        f"Ann_2_{name}": path for name, path in other.items()
    }
    take = markers.c3d_file(tmp_path / "take.c3d", points)
    first, notes = read(take)
    assert error(first, clips.clip(), LEGS) < 0.02 and "this is Ann" in notes
    assert error(read(take, subject="ann_2")[0], clips.facing(clips.clip(), 1.5), LEGS) < 0.02
    with pytest.raises(MotionError, match="no subject 'Cy'"):
        read(take, subject="Cy")


@pytest.mark.parametrize("line", ["{} = {}", "{};{}", '"{}", "{}"', "{}\t{}"])
def test_unlabelled_markers_are_refused_until_a_map_names_them(tmp_path, capsys, line):
    named = markers.glued()
    take = markers.trc(tmp_path / "take.trc", {f"M{number}": path for number, path in enumerate(named.values())})
    assert cli.main(["inspect", str(take)]) == 1 and "markers.map" in capsys.readouterr().err
    meanings = [{"LASI": "left ASIS", "RKNE": "Right knee outer"}.get(name, name) for name in named]
    lines = [line.format(f"m{number}", meaning) for number, meaning in enumerate(meanings)]
    (tmp_path / "markers.map").write_text("\n".join(["Our lab's set", "", *lines]))
    assert error(read(take)[0], clips.clip(), LEGS) < 0.02
    (tmp_path / "take.map").write_text("M3 = left elephant")
    with pytest.raises(MotionError, match="Line 1 has 'left elephant'"):
        read(take)
    assert json.loads(printed("inspect", take, "--map", tmp_path / "markers.map", "--json"))["humanoid"]


def test_a_trc_that_a_spreadsheet_saved_reads_like_the_clean_one(tmp_path):
    clean = markers.trc(tmp_path / "take.trc", markers.glued())
    saved = "My take\n\n" + clean.read_text().replace("\t", ";").replace(".", ",").lower()
    (tmp_path / "saved.trc").write_text(saved, encoding="utf-16", newline="\r\n")
    assert np.array_equal(positions(read(tmp_path / "saved.trc")[0]), positions(read(clean)[0]))


def test_dots_may_be_the_markers_themselves(tmp_path):
    points = markers.glued(clips.facing(clips.clip(), 2.0))
    take = markers.c3d_file(tmp_path / "take.c3d", points)
    motion, _ = read(take, markers=True)
    assert np.abs(positions(motion)[:, 1:] - np.stack(list(points.values()), axis=1)).max() < 1e-5
    (tmp_path / "s.toml").write_text(
        '[[conditions]]\nname = "a"\nclips = "take.c3d"\ndots = "markers"\nin_place = true'
    )
    printed("stimuli", tmp_path / "s.toml", "-o", tmp_path / "out", "--no-videos")
    first = {row["dot"]: row for row in read_csv(next((tmp_path / "out/dots").iterdir())) if row["frame"] == "0"}
    assert list(first) == list(points)
    # Seen from the front, the shoulders are their whole 37 cm apart, with the left one on the right.
    assert float(first["LSHO"]["x"]) - float(first["RSHO"]["x"]) == pytest.approx(0.55 * 0.37 / 1.68, rel=0.05)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0)])
def test_joints_from_a_text_to_motion_model(tmp_path, order):
    truth = clips.clip("kick")
    joints = markers.y_up(np.stack([geometry.at(truth, bone) for bone in SMPL], axis=1))
    np.save(tmp_path / "take.npy", joints.transpose(order)[None].astype("f4"))
    motion, notes = read(tmp_path / "take.npy", plant=False)
    assert motion.rate == 20 and "20 fps" in notes and error(motion, truth) < 0.015


@pytest.mark.parametrize("world", [Rotation.identity(), Rotation.from_euler("x", 90, degrees=True)])
def test_smpls_poses_turn_our_body_in_either_world(tmp_path, world):
    poses = np.zeros((10, 52, 3))
    poses[:, 0] = world.as_rotvec()
    poses[:, 4, 0] = np.linspace(0, np.pi / 2, 10)  # the left knee bends
    poses[:, 17, 2] = np.pi / 2  # the right arm hangs
    travel = world.apply([[0, 0.9, 0]] * 10)
    # AMASS files hold pickled notes too, which must not stop the numbers from being read.
    np.savez(tmp_path / "take.npz", poses=poses.reshape(10, -1), trans=travel, mocap_framerate=60, notes=np.array({}))
    motion, _ = read(tmp_path / "take.npz")
    assert motion.rate == 60 and motion.skeleton.stature == pytest.approx(1.75, abs=0.06)
    assert geometry.line(motion, "Shin.L", "Foot.L")[-1] == pytest.approx([0, 0.415, 0], abs=0.04)
    assert geometry.line(motion, "UpperArm.R", "Hand.R")[0] == pytest.approx([0, 0, -0.53], abs=0.03)
    assert geometry.line(motion, "UpperArm.L", "Hand.L")[0] == pytest.approx([0.53, 0, 0], abs=0.03)


class _Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def test_pickled_data_is_never_loaded(tmp_path):
    trap = np.array([_Trap(tmp_path / "sprung")], object)
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "b.npz", poses=trap)
    (tmp_path / "c.npy").write_bytes(pickle.dumps(trap))
    for name, words in (("a.npy", "pickled"), ("b.npz", "pickled"), ("c.npy", "none of NumPy's")):
        with pytest.raises(MotionError, match=words):
            read(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def ntu(path):
    """The waving sample, and a second person who is seen in the first ten frames."""
    truth = clips.clip("wave")
    bones = {"SpineBase": "Hips", "SpineMid": "Chest", "SpineShoulder": "Neck", "Neck": "Head", "Head": "Head"}
    parts = {**markers.JOINTS, "foot": "Toe", "hand": "Hand", "handtip": "Hand", "thumb": "Hand"}
    bones |= {f"{part}{side}": f"{bone}.{side[0]}" for part, bone in parts.items() for side in ("Left", "Right")}
    bones = {joint.lower(): bone for joint, bone in bones.items()}
    joints = markers.y_up(np.stack([geometry.at(truth, bones[name.lower()]) for name in LAYOUTS["kinect2"].joints], 1))
    lines = [str(len(joints))]
    for frame, pose in enumerate(joints):
        people = {"7205": pose * 0.7, "7206": pose} if frame < 10 else {"7206": pose}
        lines.append(str(len(people)))
        for person, own in people.items():
            lines += [f"{person} 0 1 1 1 1 0 0.02 0.05 2", "25"]
            lines += [f"{-x:.5f} {y - 1:.5f} {3 - z:.5f} 277 191 1036 519 0 0 0 0 2" for x, y, z in own]
    path.write_text("\n".join(lines))
    return path


def test_an_ntu_take_gives_the_person_who_is_seen_longest(tmp_path):
    motion, notes = read(ntu(tmp_path / "take.skeleton"))
    truth = clips.clip("wave")
    assert len(motion) == len(truth) and "Of 2 people" in notes
    assert np.abs(geometry.at(motion, "WristRight") - geometry.at(truth, "Hand.R"))[:, 2].mean() < 0.03
    assert len(read(tmp_path / "take.skeleton", subject="2")[0]) == 10


@pytest.mark.parametrize("name", ["walk", "wave"])
def test_a_table_that_we_wrote_reads_back(tmp_path, name):
    truth = clips.with_finger(clips.clip(name))
    printed("apply", clips.bvh(tmp_path / "take.bvh", truth), "-o", tmp_path / "take.csv", "--step", "retime speed=1")
    motion, _ = read(tmp_path / "take.csv")
    assert error(motion, truth, truth.skeleton.names) < 0.001
    assert [motion.skeleton.names[leg.lower] for leg in motion.skeleton.roles.legs] == ["Shin.L", "Shin.R"]


@pytest.mark.parametrize("kind", ["c3d", "trc", "npy", "npz", "skeleton"])
def test_a_damaged_file_is_read_or_gets_a_sentence(tmp_path, kind):
    path = tmp_path / f"take.{kind}"
    short = clips.clip().take(slice(0, 8))
    write = {
        "c3d": lambda: markers.c3d_file(path, markers.glued(short)),
        "trc": lambda: markers.trc(path, markers.glued(short)),
        "npy": lambda: np.save(path, np.stack([geometry.at(short, bone) for bone in SMPL], axis=1)),
        "npz": lambda: np.savez(path, poses=np.zeros((8, 72)), trans=np.zeros((8, 3))),
        "skeleton": lambda: ntu(path),
    }
    write[kind]()
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    random = np.random.default_rng(0)
    refused = 0
    for turn in range(40):
        damaged = whole[: random.integers(len(whole))] if turn % 4 == 0 else whole.copy()
        if turn % 4:
            damaged[random.integers(min(len(whole), 400 * turn), size=3)] = random.integers(256, size=3)
        path.write_bytes(damaged.tobytes())
        try:
            assert np.isfinite(positions(read(path)[0])).all()
        except MotionError:
            refused += 1
    assert refused > 0
