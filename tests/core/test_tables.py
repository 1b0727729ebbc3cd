import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip import timing
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.formats import files
from motion_style.core.formats.fitting.gaps import without_spikes
from motion_style.core.formats.fitting.layouts import LAYOUTS
from motion_style.core.formats.source import Source
from motion_style.core.maths import quat

from support import clips

BONES = {
    "Shoulder": "UpperArm",
    "Elbow": "Forearm",
    "Wrist": "Hand",
    "Hip": "Thigh",
    "Knee": "Shin",
    "Ankle": "Foot",
    "Foot": "Toe",
}
TRUNK = {
    "HipCenter": "Hips",
    "SpineBase": "Hips",
    "Spine": "Chest",
    "SpineMid": "Chest",
    "ShoulderCenter": "Neck",
    "SpineShoulder": "Neck",
}
KICK = clips.clip("kick")


def seen(motion, layout="kinect1"):
    """The clip as a Kinect's joints, Z up."""
    at = dict(zip(motion.skeleton.names, np.moveaxis(positions(motion), 1, 0), strict=True))
    joints = {name: at[bone] for name, bone in TRUNK.items()} | {
        "Neck": at["Head"],
        "Head": 2 * at["Head"] - at["Neck"],
    }
    for side in ("Left", "Right"):
        joints |= {part + side: at[f"{bone}.{side[0]}"] for part, bone in BONES.items()}
        for part, share in (("Hand", 0.3), ("HandTip", 0.6), ("Thumb", 0.4)):
            joints[part + side] = joints["Wrist" + side] + share * (joints["Wrist" + side] - joints["Elbow" + side])
    return np.stack([joints[name] for name in LAYOUTS[layout].joints], axis=1)


def table(points, layout="kinect1", times=None, header=True, tilt=12):
    """As a tilted sensor 3 m in front would write it."""
    x, y, z = np.moveaxis(points, -1, 0)
    camera = Rotation.from_euler("x", tilt, degrees=True).apply(np.stack([-x, z - 0.8, y + 3], axis=-1).reshape(-1, 3))
    rows = [",".join(f"{value:.5f}" for value in row) for row in camera.reshape(len(points), -1)]
    if header:
        times = np.arange(len(rows)) * 1000 / 30 if times is None else times
        rows = [f"{1234567.5 + time:.3f},{row}" for time, row in zip(times, rows, strict=True)]
        rows.insert(0, ",".join(["Timestamp", *(joint + axis for joint in LAYOUTS[layout].joints for axis in "XYZ")]))
    return "\n".join(rows) + "\n"


CLEAN = table(seen(KICK))


def read(tmp_path, text, encoding="utf-8", **known):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    return files.read(tmp_path / "a.csv", Corrections(**known))


def error(motion, truth, layout="kinect1"):
    found = positions(motion, map(motion.skeleton.index, LAYOUTS[layout].joints))
    return np.linalg.norm(found - (truth - truth[0, 0] * [1, 1, 0]), axis=2)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("header", [True, False])
def test_a_tilted_table_becomes_the_clip_it_was_made_from(tmp_path, layout, header):
    truth = seen(clips.clip("wave"), layout)
    source = read(tmp_path, table(truth, layout, header=header))
    assert sorted(source.motion.skeleton.names) == sorted(LAYOUTS[layout].joints)
    assert np.median(error(source.motion, truth, layout)) < 0.02
    assert np.ptp(source.motion.translations[:, 1:], axis=0).max() == 0  # bones keep their lengths
    assert any("30 fps is assumed" in note.text for note in source.notes) != header


def test_twist_stays_steady_on_a_noisy_straight_limb(tmp_path):
    truth = seen(clips.clip("wave")) + np.random.default_rng(0).normal(0, 0.004, (103, 20, 3))
    motion = read(tmp_path, table(truth), plant=False).motion
    still = [motion.skeleton.index(name) for name in ("HipLeft", "HipRight", "ShoulderLeft")]
    assert np.degrees(quat.angle(motion.rotations[1:, still], motion.rotations[:-1, still])).max() < 10


def test_uneven_repeated_and_missing_samples(tmp_path):
    random = np.random.default_rng(3)
    times = np.sort(np.concatenate([[0, 2.6], np.arange(1, 78) / 30 + random.uniform(-0.01, 0.01, 77), [0.5, 0.5]]))
    lines = table(seen(timing.sample(KICK, times, 30)), times=1000 * times).splitlines()
    lines[9] = re.sub(r"(,[^,]*){3}$", ",,NaN,", lines[9])
    lines[10] = re.sub(r"(,[^,]*){3}$", ",0,0,0", lines[10])
    del lines[4:7]
    motion = read(tmp_path, "\n".join(lines)).motion
    assert (len(motion), motion.rate) == (79, 30)
    assert np.abs(positions(motion) - positions(read(tmp_path, CLEAN).motion)).max() < 0.03


def test_spikes_go_and_fast_moves_stay():
    punch = 0.5 * np.exp(-(((np.arange(30) - 15) / 2.0) ** 2))[:, None, None] * np.ones(3)
    spiked = punch.copy()
    spiked[5] += 0.2
    assert np.array_equal(without_spikes(punch, 0.85), punch)
    assert np.allclose(without_spikes(spiked, 0.85), punch, atol=1e-6)


def two_header_rows(text):
    header, rest = text.split("\n", 1)
    names = header.split(",")[1:]
    return (
        f"Timestamp,{',,,'.join(name[:-1] for name in names[::3])},,\n,{','.join(name[-1] for name in names)}\n{rest}"
    )


VARIANTS = {
    "UTF-16 with tabs": (lambda text: text.replace(",", "\t"), "utf-16"),
    "byte-order mark and Windows line ends": (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
    "semicolons and decimal commas": (lambda text: text.replace(",", ";").replace(".", ","), "utf-8"),
    "quoted decimal commas": (
        lambda text: re.sub(r"([^,\n]+)", lambda m: f'"{m[1].replace(".", ",")}"', text),
        "utf-8",
    ),
    "thousands between no-break spaces": (lambda text: re.sub(r"(?m)^(\d)(\d{3})", "\\1\xa0\\2\xa0", text), "cp1252"),
    "spaces": (lambda text: text.replace(",", "  "), "utf-8"),
    "spaces after commas": (lambda text: text.replace(",", ", "), "utf-8"),
    "title and empty rows": (lambda text: "Séance 3,,\n\n" + text.replace("\n", "\n,,,\n"), "cp1252"),
    "upper case and units": (lambda text: text.upper().replace("X,", "_X (m),"), "utf-8"),
    "two header rows": (two_header_rows, "utf-8"),
    "label columns": (lambda text: text.replace("\n", ",wave,\n"), "utf-8"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_as_people_save_it(tmp_path, variant):
    change, encoding = VARIANTS[variant]
    clean, source = read(tmp_path, CLEAN, plant=False), read(tmp_path, change(CLEAN), encoding, plant=False)
    assert np.array_equal(source.motion.rotations, clean.motion.rotations)


def with_cell(text, line, column, cell):
    rows = [row.split(",") for row in text.splitlines()]
    rows[line - 1][column] = cell
    return "\n".join(map(",".join, rows))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN[:-100], "Line 80 .* cut off"),
        (with_cell(CLEAN, 7, 4, "oops"), "Line 7 has 'oops'"),
        (with_cell(CLEAN, 7, 4, "1,2"), "Line 7 has 62 cells"),
        (with_cell(CLEAN, 7, 0, "#VALUE!"), "Line 7 has '#VALUE!'"),
        (with_cell(CLEAN, 7, 0, ""), "Line 7 has no time"),
        (with_cell(CLEAN, 7, 0, "5"), "backwards at line 7"),
        (with_cell(CLEAN, 80, 0, "1e13"), "leaps ahead at line 80"),
        (with_cell(CLEAN, 1, 10, "Kopf"), "no column 'HeadX'"),
        ("1.5," * 49 + "1\n", "Choose the layout: kinect1 .* or kinect2"),
        (
            "\n".join(",".join(map(str, row)) for row in np.random.default_rng(0).random((9, 60)).cumsum(axis=1) ** 3),
            "Choose the layout",
        ),
        ("1," * 30_000, "limit of 20000 columns"),
        ("name,age\nKim,7", "No rows of joint positions"),
    ],
    ids=lambda value: value[-20:],
)
def test_broken_tables_are_refused_in_a_sentence(tmp_path, text, message):
    with pytest.raises(MotionError, match=message):
        read(tmp_path, text)


def test_rate_and_layout_can_be_given(tmp_path):
    source = read(tmp_path, table(seen(KICK), header=False, tilt=0), rate=60, layout="kinect1")
    assert (source.motion.rate, len(source.motion), source.notes) == (60, len(KICK), ())


def test_export_layout(tmp_path):
    names = ("=cmd()", 'a,"b"', *KICK.skeleton.names[2:])
    files.write(tmp_path / "a.csv", Source(replace(KICK, skeleton=replace(KICK.skeleton, names=names))))
    header, *rows = (tmp_path / "a.csv").read_text().splitlines()
    assert header.startswith("""Timestamp,'=cmd()X,'=cmd()Y,'=cmd()Z,"a,""b""X",""")
    x, y, z = positions(KICK)[30, 0]
    assert np.loadtxt(rows, delimiter=",")[30, :4] == pytest.approx([1000, x, z, -y], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_written_table_reads_back(tmp_path, seed):
    random = np.random.default_rng(seed)
    layout, action = random.choice(list(LAYOUTS)), random.choice(["wave", "kick", "jump"])
    first = read(tmp_path, table(seen(clips.clip(action), layout), layout, tilt=random.uniform(-20, 20)))
    files.write(tmp_path / "b.csv", first)
    again = files.read(tmp_path / "b.csv").motion
    assert (len(again), again.rate) == (len(first.motion), 30)
    assert np.median(np.linalg.norm(positions(again) - positions(first.motion), axis=2)) < 0.012


def test_damaged_tables_never_give_a_traceback(tmp_path):
    random, short, refused = np.random.default_rng(7), "\n".join(CLEAN.splitlines()[:7]), 0
    for _ in range(120):
        damaged = short
        for _ in range(random.integers(1, 4)):
            cell = random.choice(["", "x", '"', "1e999", "-1e14", "0", ";", "\t", "NaN"])
            damaged = with_cell(damaged, random.integers(1, 8), random.integers(61), cell)
        try:
            assert np.isfinite(
                positions(read(tmp_path, damaged[: random.choice([None, random.integers(len(damaged))])]).motion)
            ).all()
        except MotionError:
            refused += 1
    assert 30 < refused < 120


@pytest.mark.parametrize("row", [20, 33, 47])
def test_a_spike_between_uneven_times_is_removed(tmp_path, row):
    times = np.append(0, np.cumsum(np.random.default_rng(5).choice([0.030, 0.032, 0.036, 0.038], 75)))
    times[1:] += 0.015
    truth = seen(timing.sample(KICK, times, 30))
    spiked = truth.copy()
    spiked[row, LAYOUTS["kinect1"].joints.index("WristLeft")] += [0.3, 0, 0.3]
    clean, found = (read(tmp_path, table(points, times=1000 * times)).motion for points in (truth, spiked))
    assert np.abs(positions(found) - positions(clean)).max() < 0.06


@pytest.mark.parametrize("axis", "XYZ")
def test_a_table_with_a_flipped_axis_is_put_right_and_says_so(tmp_path, axis):
    header, *rows = CLEAN.splitlines()
    signs = [-1 if name.endswith(axis) else 1 for name in header.split(",")]
    flipped = [",".join(map(str, row)) for row in np.loadtxt(rows, delimiter=",") * signs]
    clean, source = read(tmp_path, CLEAN), read(tmp_path, "\n".join([header, *flipped]))
    assert np.abs(positions(source.motion) - positions(clean.motion)).max() < 0.001
    assert [any("mirror image" in note.text for note in each.notes) for each in (clean, source)] == [False, True]
