"""Files that are valid and unusual, against an outside reader or a value worked by hand."""

import ntpath
import struct
import warnings
from dataclasses import replace
from pathlib import Path

import c3d
import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.formats import asset_files, axes, files
from motion_style.core.formats.disk import side_files
from motion_style.core.formats.fbx.tree import Tree
from motion_style.core.formats.points.c3d_reader import read_c3d
from motion_style.core.maths import quat

from support import acts, clips, documents, geometry, handling, loose, made_assets, markers, outside
from support.terminal import apply

WALK = clips.clip().take(slice(0, 40))


def told(source):
    return " ".join(note.text for note in source.notes)


@pytest.mark.parametrize("up", axes.AXES)
def test_a_bvh_with_any_axis_up_stands_and_is_written_back_so(tmp_path, up):
    plain = files.read(clips.bvh(tmp_path / "y.bvh", WALK))
    files.write(path := tmp_path / "in.bvh", replace(plain, bvh_layout=replace(plain.bvh_layout, up=up)))
    head = path.read_text().partition("JOINT Head")[2].partition("OFFSET")[2].split()[:3]
    assert np.array(head, float) @ axes.AXES[up] > 5
    assert positions(files.read(path, Corrections(up=up)).motion) == pytest.approx(positions(plain.motion), abs=1e-5)
    assert (
        apply(path, tmp_path / "out.bvh", "--up", up).read_text().split("MOTION")[0]
        == path.read_text().split("MOTION")[0]
    )


def test_a_crawl_is_not_stood_on_end(tmp_path):
    crawl = acts.moved(acts.turned(acts.standing(1), "Hips", geometry.LEFT, 65), geometry.UP, -1.5)
    found = files.read(clips.bvh(tmp_path / "crawl.bvh", crawl))
    assert geometry.line(found.motion, "Hips", "Head") == pytest.approx(geometry.line(crawl, "Hips", "Head"), abs=1e-3)


def test_a_cyrillic_name_keeps_its_letters(tmp_path):
    path = clips.bvh(tmp_path / "in.bvh", WALK)
    path.write_bytes(path.read_text().replace("JOINT Head", "JOINT Голова").encode("cp1251"))
    assert "cp1251" in told(files.read(path))
    assert "JOINT Голова" in apply(path, tmp_path / "out.bvh").read_text(encoding="utf-8")


def test_a_bvh_without_frames_is_a_character(tmp_path):
    source, character = clips.bvh(tmp_path / "walk.bvh", WALK), tmp_path / "character.bvh"
    hierarchy = source.read_text().partition("MOTION")[0].replace("Thigh.", "UpLeg.")
    character.write_text(f"{hierarchy}MOTION\nFrames: 0\nFrame Time: 0.033333\n")
    result = files.read(apply(source, tmp_path / "out.bvh", "--character", character)).motion
    assert geometry.line(result, "UpLeg.L", "Foot.L") == pytest.approx(
        geometry.line(WALK, "Thigh.L", "Foot.L"), abs=0.03
    )


def test_a_big_endian_fbx_is_called_that(tmp_path):
    (path := tmp_path / "old.fbx").write_bytes(b"Kaydara FBX Binary  \0\x1a\1" + (7400).to_bytes(4, "big") + bytes(200))
    with pytest.raises(MotionError, match="big-endian"):
        asset_files.read(path)


def changed_fbx(path, change, flags=0x4):
    """Its keys, at every fifth frame, go from 1 s to 1.5 s of a take of 3 s."""
    tree = Tree(made_assets.fbx(path, WALK.take(slice(0, 16)), every=5, flags=flags))
    objects = tree.root.child("Objects")
    objects.find("AnimationStack").find("Properties70").find("P")[4] = 3 * made_assets.TICKS
    for curve in objects.all("AnimationCurve"):
        curve.put("KeyTime", "l", curve.get("KeyTime") + made_assets.TICKS)
        change(curve)
    path.write_bytes(tree.to_bytes())
    return path


def assert_read_as_ufbx_does(path, times):
    asset = asset_files.read(path)
    theirs = np.array(outside.ufbx(path, times)["takes"]["Take 1"]["poses"]["Thigh.L"])[:, 3:]
    ours = asset.clips[0].poses([asset.names.index("Thigh.L")], times).rotations[:, 0]
    assert np.degrees(quat.angle(theirs, theirs[0])).max() > 5 > 0.05 > np.degrees(quat.angle(ours, theirs)).max()


@pytest.mark.parametrize(("kind", "laps"), [("R", -1), ("A", -1), ("M", -1), ("K", -1), ("A", 1)])
def test_fbx_curves_go_on_beyond_their_keys(tmp_path, kind, laps):
    def with_rules(curve):
        for end in ("Pre-Extrapolation", "Post-Extrapolation"):
            curve.child(end).put("Type", "C", ord(kind))
            curve.child(end).put("Repetition", "I", laps)

    path = changed_fbx(tmp_path / "in.fbx", with_rules)
    assert_read_as_ufbx_does(path, np.arange(0.03, 3, 0.1))
    assert asset_files.clip_in(path, None).duration == pytest.approx(3 if laps < 0 else 1.5)


def test_fbx_keys_may_step_ahead(tmp_path):
    assert_read_as_ufbx_does(
        changed_fbx(tmp_path / "in.fbx", lambda curve: None, flags=0x102), np.arange(30, 46) / 30 + 0.01
    )


def test_retiming_keeps_the_hold_after_a_takes_last_key(tmp_path):
    result = apply(
        changed_fbx(tmp_path / "in.fbx", lambda curve: None), tmp_path / "out.fbx", "--step", "retime speed=0.5"
    )
    assert outside.ufbx(result)["takes"]["Take 1"]["range"] == pytest.approx([0, 5])


def test_gltf_keys_before_zero_are_not_played(tmp_path):
    made = made_assets.Glb()
    made.actor(WALK)
    made.track("Walk", "Hips", "translation", [-1, 1], [[0, 1, -1], [0, 1, 1]])
    result = apply(made.save(tmp_path / "in.glb"), tmp_path / "out.glb", "--step", "retime speed=0.5")
    assert outside.played(result, [0, 1, 1.99])["Hips"][:, 1] == pytest.approx([0, -0.5, -1], abs=0.01)
    assert not outside.errors(result)


def test_two_gltf_meshes_on_the_same_bytes_shrink_once(tmp_path):
    def crown(twice):
        made = made_assets.hero()
        if twice:
            (primitive,) = primitives = made.document["meshes"][0]["primitives"]
            again = made.add("accessors", dict(made.document["accessors"][primitive["attributes"]["POSITION"]]))
            primitives.append(
                {"attributes": primitive["attributes"] | {"POSITION": again}, "indices": primitive["indices"]}
            )
            del primitive["targets"], made.document["animations"][0]["channels"][-1]
        result = apply(made.save(tmp_path / f"{twice}.glb"), tmp_path / f"{twice}_out.glb", "--step", "child age=5")
        return outside.skin(result, [0])[..., 2].max()

    assert crown(True) == pytest.approx(crown(False), abs=0.005)


def test_a_retimed_visibility_track_stays_bytes(tmp_path):
    made = made_assets.hero()
    made.track("Walk", "Socket", "pointer", [0, 1, 2], [1, 0, 1], "STEP")
    animation = made.document["animations"][0]
    made.buffer[-12:] = bytes([1, 0, 1] + [0] * 9)
    made.document["accessors"][-1]["componentType"] = 5121
    pointer = f"/nodes/{made.named('Socket')}/extensions/KHR_node_visibility/visible"
    animation["channels"][-1]["target"] = {
        "path": "pointer",
        "extensions": {"KHR_animation_pointer": {"pointer": pointer}},
    }
    result = apply(made.save(tmp_path / "in.glb"), tmp_path / "out.glb", "--step", "retime speed=0.5")
    document = documents.gltf(result)[0]
    (channel,) = [own for own in document["animations"][0]["channels"] if own["target"]["path"] == "pointer"]
    sampler = document["animations"][0]["samplers"][channel["sampler"]]
    assert document["accessors"][sampler["output"]]["componentType"] == 5121
    assert document["accessors"][sampler["input"]]["max"] == [4]


def test_a_vrms_extended_collider_shrinks_with_a_child(tmp_path):
    made = made_assets.hero()
    inside = {"VRMC_springBone_extended_collider": {"shape": {"sphere": {"radius": 0.2, "inside": True}}}}
    collider = {"node": made.named("Hips"), "shape": {"sphere": {"radius": 0.2}}, "extensions": inside}
    made.document["extensions"] = {"VRMC_springBone": {"colliders": [collider]}}
    result = apply(made.save(tmp_path / "in.glb"), tmp_path / "out.glb", "--step", "scale factor=0.5")
    (collider,) = documents.gltf(result)[0]["extensions"]["VRMC_springBone"]["colliders"]
    assert collider["extensions"]["VRMC_springBone_extended_collider"]["shape"]["sphere"]["radius"] == pytest.approx(
        0.1
    )


def counting_c3d(path, frames, **rates):
    """Two points, whose X is their frame's number."""
    writer, analog = c3d.Writer(**rates), np.ones((1, 10)) if "analog_rate" in rates else np.zeros((0, 0))
    for frame in range(frames):
        writer.add_frames([(np.array([[frame + 1, 1, 1, 0, 0]] * 2, "f4"), analog)])
    writer.set_point_labels(["A", "B"])
    if analog.size:
        writer.set_analog_labels(["F"])
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    return path


def test_c3d_rates_need_not_quite_divide(tmp_path):
    path = counting_c3d(tmp_path / "in.c3d", 50, point_rate=60, analog_rate=600)
    path.write_bytes(
        path.read_bytes()
        .replace(struct.pack("<f", 60), struct.pack("<f", 59.94006))
        .replace(struct.pack("<f", 600), struct.pack("<f", 599.4))
    )
    assert read_c3d(path, None).points[:, 0, 0].tolist() == list(range(1, 51))


def test_a_c3d_goes_on_past_its_full_frame_count(tmp_path):
    data = bytearray(counting_c3d(tmp_path / "in.c3d", 32, point_rate=100).read_bytes())
    start = 512 * (struct.unpack_from("<H", data, 16)[0] - 1)
    struct.pack_into("<H", data, 8, 65535)
    rows = np.tile(np.array([0, 1, 1, 0], "<f4"), (70_000, 2))
    rows[:, 0] = np.arange(70_000) + 1
    (tmp_path / "in.c3d").write_bytes(data[:start] + rows.tobytes())
    assert read_c3d(tmp_path / "in.c3d", None).points[-1, 0, 0] == 70_000


def test_a_second_person_under_the_same_labels_can_be_chosen(tmp_path):
    one = markers.keypoints(WALK)
    path = markers.trc(tmp_path / "in.trc", one | {f"{name}~": own + np.array([2, 0, 0]) for name, own in one.items()})
    path.write_text(path.read_text().replace("~", ""))
    first, second = (files.read(path, Corrections(subject=subject)) for subject in (None, "2"))
    assert "Choose as Subject" in told(first)
    assert geometry.at(second.motion, "Hips")[:, 0] - geometry.at(first.motion, "Hips")[:, 0] == pytest.approx(
        2, abs=0.01
    )


def test_legs_that_change_sides_are_swapped_back(tmp_path):
    points = {name: np.array(own) for name, own in markers.keypoints(WALK).items()}
    clean = files.read(markers.trc(tmp_path / "clean.trc", points))
    lefts = [
        name
        for name in points
        if name.lower().startswith("l")
        and any(part in name.lower() for part in ("knee", "ankle", "heel", "toe", "foot"))
    ]
    for left in lefts:
        right = next(name for name in points if name.lower() in ("r" + left.lower()[1:], "right" + left.lower()[4:]))
        points[left][15:19], points[right][15:19] = points[right][15:19].copy(), points[left][15:19].copy()
    mended = files.read(markers.trc(tmp_path / "swapped.trc", points))
    assert "4 frames" in told(mended) and "swapped" not in told(clean)
    assert geometry.distance(clean.motion, mended.motion) < 0.001


ARRAYS = {
    "Human3.6M": "Hips Thigh.R Shin.R Foot.R Thigh.L Shin.L Foot.L Chest Neck nose top "
    "UpperArm.L Forearm.L Hand.L UpperArm.R Forearm.R Hand.R",
    "COCO": "nose eye.L eye.R ear.L ear.R "
    + " ".join(f"{bone}.{side}" for bone in ("UpperArm", "Forearm", "Hand", "Thigh", "Shin", "Foot") for side in "LR"),
    "MediaPipe": "nose eye.L eye.L eye.L eye.R eye.R eye.R ear.L ear.R nose nose "
    + " ".join(
        f"{bone}.{side}"
        for bone in ("UpperArm", "Forearm", "Hand", "tip", "tip", "tip", "Thigh", "Shin", "Foot", "heel", "Toe")
        for side in "LR"
    ),
}


@pytest.mark.parametrize("kind", ARRAYS)
def test_a_pose_estimators_array_in_a_cameras_axes(tmp_path, kind):
    def point(name):
        part, _, side = name.partition(".")
        x = {"L": 1, "R": -1, "": 0}[side]
        on_head = {
            "nose": [0, -0.1, 0.05],
            "top": [0, 0, 0.18],
            "eye": [0.03 * x, -0.08, 0.08],
            "ear": [0.07 * x, 0, 0.06],
        }
        if part in on_head:
            return handling.on_bone(WALK, "Head", on_head[part])
        if part in ("tip", "heel"):
            bone, offset = ("Hand", [0.09 * x, 0, 0]) if part == "tip" else ("Foot", [0, 0.05, -0.06])
            return handling.on_bone(WALK, f"{bone}.{side}", offset)
        return geometry.at(WALK, name)

    points = np.stack([point(name) for name in ARRAYS[kind].split()], axis=1)
    np.save(path := tmp_path / "pose.npy", points[..., [0, 2, 1]] * [1, -1, 1])
    motion = files.read(path).motion
    assert motion.rate == 30
    for start, end in (("Thigh.L", "Foot.L"), ("UpperArm.R", "Hand.R")):
        assert geometry.line(motion, start, end) == pytest.approx(geometry.line(WALK, start, end), abs=0.08)


def test_lock_feet_takes_out_a_drift_in_height_and_leaves_a_ramp():
    still, walk = loose.swaying(seconds=8), clips.clip()
    drifting = acts.moved(still, geometry.UP, 0.012 * still.times)
    assert np.abs(geometry.at(clips.run(drifting, "lock_feet"), "Hips") - geometry.at(still, "Hips")).max() < 0.015
    climbing = acts.moved(walk, geometry.UP, 0.06 * walk.times)
    assert geometry.at(clips.run(climbing, "lock_feet"), "Hips")[-1, 2] > geometry.at(walk, "Hips")[-1, 2] + 0.15


@pytest.mark.parametrize(("axis", "degrees"), [([1, 0, 0], 10), ([1, 0, 0], -20), ([0, 1, 0], 12)])
def test_lock_feet_levels_a_cameras_tilt(axis, degrees):
    walk = acts.walk(4)
    edit = clips.edit(acts.tilted(walk, axis, degrees), "lock_feet")
    assert "was levelled" in told(edit) and "levelled" not in told(clips.edit(walk, "lock_feet"))
    assert geometry.line(edit.motion, "Hips", "Head") == pytest.approx(geometry.line(walk, "Hips", "Head"), abs=0.06)
    assert np.ptp((geometry.at(edit.motion, "Hips") - geometry.at(walk, "Hips"))[:, 2]) < 0.06


def test_a_texture_on_another_drive_keeps_its_whole_path(tmp_path, monkeypatch):
    monkeypatch.setattr(side_files.os.path, "relpath", lambda path, start: ntpath.relpath("C:/a.png", "D:/out"))
    (tmp_path / "in").mkdir()
    (tmp_path / "skin.png").write_bytes(b"")
    assert Path(side_files.bring(tmp_path / "in", "../skin.png", tmp_path / "out")).resolve() == tmp_path / "skin.png"
