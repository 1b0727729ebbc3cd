import re

import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.formats import files
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step

from support import clips

MIXED = """HIERARCHY
ROOT base
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT left End
  {
    OFFSET 1 0 0
    CHANNELS 6 Yrotation Xrotation Zrotation Xposition Yposition Zposition
    JOINT tip
    {
      OFFSET 0 0.5 0
      CHANNELS 1 Xrotation
      End Site
      {
        OFFSET 0 0.25 0
      }
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.033367
0 1 0 0 0 0 0 0 0 1 0 0 0
0 1 0 90 0 0 90 90 0 2 0 0 10.5
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.bvh").write_bytes(text.encode(encoding))
    return files.read(tmp_path / "a.bvh", Corrections(up="Y"))


def in_file_units(source):
    return positions(source.motion) / source.motion.setup.unit


def test_mixed_channels_and_orders_worked_by_hand(tmp_path):
    source = read(tmp_path, MIXED)
    assert source.motion.skeleton.names == ("base", "left End", "tip")
    assert source.motion.rate == pytest.approx(30000 / 1001)
    assert np.allclose(in_file_units(source)[1], [[0, 0, 1], [0, 0, 3], [0, 0, 3.5]])


VARIANTS = {
    "byte-order mark": (str, "utf-8-sig"),
    "UTF-16": (str, "utf-16"),
    "UTF-16 without a mark": (str, "utf-16-be"),
    "Windows line ends": (lambda text: text.replace("\n", "\r\n"), "utf-8"),
    "old Mac line ends": (lambda text: text.replace("\n", "\r"), "utf-8"),
    "blank lines": (lambda text: text.replace("\n", "\n \n\n"), "utf-8"),
    "tabs": (lambda text: text.replace(" ", "\t").replace("left\t", "left "), "utf-8"),
    "decimal commas": (lambda text: text.replace(".", ","), "utf-8"),
    "lower case": (str.lower, "utf-8"),
    "title": (lambda text: "Take 3, exported today\n" + text, "utf-8"),
    "braces on the same line": (lambda text: re.sub(r"\n\s*([{}])", r" \1", text), "utf-8"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_as_people_save_it(tmp_path, variant):
    change, encoding = VARIANTS[variant]
    clean, source = read(tmp_path, MIXED), read(tmp_path, change(MIXED), encoding)
    assert np.array_equal(in_file_units(source), in_file_units(clean))
    assert (source.motion.rate, source.notes) == (clean.motion.rate, ())


@pytest.mark.parametrize("count", [1, 3, 10**14])
def test_a_wrong_frame_count_is_reported_with_its_line(tmp_path, count):
    source = read(tmp_path, MIXED.replace("Frames: 2", f"Frames: {count}"))
    assert len(source.motion) == 2
    assert f"line 22 says {count}" in source.notes[0].text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("hello", "no BVH"),
        (MIXED[:200], "cut off"),
        (MIXED[:-12], "Line 25 .* cut off"),
        (MIXED.replace("10.5", "oops"), "Line 25 has 'oops'"),
        (MIXED.replace("10.5", "nan"), "Line 25 has 'nan'"),
        (MIXED.replace("OFFSET 1 0 0", "OFFSET 1 0"), "Line 8"),
        (MIXED.replace("CHANNELS 1", "CHANNELS 2"), "Line 13"),
        (MIXED.replace("}\nMOTION", "MOTION"), "not complete"),
        ("HIERARCHY\nROOT a {\n" + "JOINT b {\n" * 9999 + "MOTION", "limit of 250 nested"),
        ("HIERARCHY\nROOT a {\n" + "JOINT b { OFFSET 0 0 0 }\n" * 9999 + "MOTION", "limit of 5000 joints"),
    ],
    ids=lambda value: value[-20:],
)
def test_broken_files_are_refused_in_a_sentence(tmp_path, text, message):
    with pytest.raises(MotionError, match=f"^a.bvh: .*{message}"):
        read(tmp_path, text)


def test_a_result_keeps_its_layout(tmp_path):
    source = read(tmp_path, MIXED)
    files.write(tmp_path / "b.bvh", source)
    again = files.read(tmp_path / "b.bvh")
    assert again.bvh_layout == source.bvh_layout
    assert np.allclose(in_file_units(again), in_file_units(source), atol=1e-6)


def test_other_clips_are_written_y_up_in_centimetres(tmp_path):
    back = files.read(clips.bvh(tmp_path / "walk.bvh"))
    assert (back.bvh_layout.up, back.motion.setup.unit_name) == ("Y", "cm")
    order = map(back.motion.skeleton.index, clips.clip().skeleton.names)
    assert np.allclose(positions(back.motion, order), positions(clips.clip()), atol=1e-6)


@pytest.mark.parametrize("height", [0.5, 1.22, 9])
def test_a_scaled_file_remembers_its_unit(tmp_path, height):
    in_inches = files.read(clips.bvh(tmp_path / "walk.bvh"))
    in_inches = type(in_inches)(in_inches.motion.with_setup(unit=0.0254), (), in_inches.bvh_layout)
    files.write(tmp_path / "scaled.bvh", runner.run_on_file(in_inches, [Step.parse(f"scale height={height}")]))
    back = files.read(tmp_path / "scaled.bvh").motion
    assert (back.skeleton.stature, back.rate) == pytest.approx((height, 30), rel=1e-3)


def test_damaged_files_never_give_a_traceback(tmp_path):
    random = np.random.default_rng(5)
    words = re.split(r"(\s+)", MIXED)
    refused = 0
    for _ in range(400):
        damaged = list(words)
        for at in random.integers(len(words), size=random.integers(1, 4)):
            damaged[at] = random.choice(["", "{", "}", "-1", "1e999", "\n", "JOINT", "é", random.choice(words)])
        try:
            assert np.isfinite(in_file_units(read(tmp_path, "".join(damaged)))).all()
        except MotionError:
            refused += 1
    assert 200 < refused < 400
