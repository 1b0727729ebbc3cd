import re

import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.formats import files

ASF = """# a comment
:version 1.10
:units
  length 0.45
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    name upper
    direction 0 1 0
    length 2.0
    axis 0 0 90 XYZ
    dof rx
    limits (-10.0 170.0)
  end
  begin
    name lower
    direction 0 1 0
    length 1.5
    axis 0 0 0 XYZ
    dof rz
  end
  begin
    name tip
    direction 1 0 0
    length 1
    axis 0 0 0 XYZ
  end
:hierarchy
  begin
    root upper
    upper lower
    lower tip
  end
"""
AMC = """:FULLY-SPECIFIED
:DEGREES
1
root 0 1.5 0 0 0 0
upper 0
lower 0
2
root 1 1.5 0 0 0 0
upper 90
lower 90.0
"""


def read(tmp_path, amc=AMC, asf=ASF, skeleton="35.asf", encoding="utf-8", **known):
    (tmp_path / skeleton).write_bytes(asf.encode(encoding))
    (tmp_path / "35_01.amc").write_bytes(amc.encode(encoding))
    return files.read(tmp_path / "35_01.amc", Corrections(**known))


def tip(source):
    return positions(source.motion)[:, -1] / source.motion.setup.unit


@pytest.mark.parametrize("skeleton", ["35.asf", "35_01.asf", "35.ASF"])
def test_a_case_worked_by_hand(tmp_path, skeleton):
    # The upper bone's own X is the world's Y, so it twists; the lower one then bends from -X round to +Z.
    source = read(tmp_path, skeleton=skeleton)
    assert np.allclose(tip(source), [[0, 0, 5], [1, -1.5, 3.5]])
    assert (source.motion.rate, "120 fps is assumed" in source.notes[0].text) == (120, True)


def test_the_rate_can_be_given(tmp_path):
    source = read(tmp_path, rate=60)
    assert (source.motion.rate, source.notes) == (60, ())


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        lambda t: t.replace(" ", "\t"),
        lambda t: t.replace(".", ","),
        lambda t: "My take\r\n" + t.replace("\n", "\r\r"),
    ],
)
def test_text_as_people_save_it(tmp_path, change):
    assert np.allclose(tip(read(tmp_path, change(AMC), change(ASF), encoding="utf-16")), tip(read(tmp_path)))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"skeleton": "36.asf"}, "Put 35.asf or 35_01.asf in the same folder"),
        ({"amc": AMC[:-11]}, "line 7 to 9 lacks 'lower'"),
        ({"amc": AMC[:-5]}, "Line 10 has 0 numbers"),
        ({"amc": AMC.replace("90.0", "x")}, "Line 10 has 'x'"),
        ({"amc": AMC.replace("\n2\n", "\n5\n")}, "Line 7 starts frame 5"),
        ({"amc": AMC.replace("upper 90", "wing 90")}, "Line 9 has 'wing'"),
        ({"asf": ASF[:300]}, "35.asf: .* cut off"),
        ({"asf": ASF.replace("lower tip", "lower tip upper")}, "Line 37 gives 'upper' a second parent"),
        ({"asf": ASF.replace(":bonedata", ":bonedata" + "\nbegin" * 9999)}, "limit of 5000 joints"),
    ],
)
def test_broken_files_are_refused_in_a_sentence(tmp_path, given, message):
    with pytest.raises(MotionError, match=message):
        read(tmp_path, **given)


def test_damaged_files_never_give_a_traceback(tmp_path):
    random, refused = np.random.default_rng(11), 0
    for _ in range(400):
        texts = {"amc": AMC, "asf": ASF}
        which = random.choice(list(texts))
        words = re.split(r"(\s+)", texts[which])
        for at in random.integers(len(words), size=random.integers(1, 3)):
            words[at] = random.choice(["", "0", "-1", "1e999", "\n", "é", random.choice(words)])
        try:
            assert np.isfinite(tip(read(tmp_path, **texts | {which: "".join(words)}))).all()
        except MotionError:
            refused += 1
    assert 150 < refused < 400


@pytest.mark.parametrize(
    ("left_out", "words"),
    [
        ("    length 1.5\n", "no length for 'lower' (line 20)"),
        ("    axis 0 0 90 XYZ\n", "no axis for 'upper'"),
        ("    direction 1 0 0\n", "no direction for 'tip'"),
        ("    dof rz\n", "no dof for 'lower'"),
    ],
)
def test_what_a_bone_lacks_is_said(tmp_path, left_out, words):
    (note,) = read(tmp_path, asf=ASF.replace(left_out, ""), rate=120).notes
    assert words in note.text


def test_a_stated_rate_is_used_unless_another_is_given(tmp_path):
    amc = AMC.replace(":DEGREES", ":DEGREES\n:SAMPLES-PER-SECOND 60")
    source = read(tmp_path, amc)
    assert (source.motion.rate, source.notes) == (60, ())
    assert read(tmp_path, amc, rate=30).motion.rate == 30


@pytest.mark.parametrize("form", [", {}", ",{}", " ({})", "({}),"])
def test_commas_and_parentheses_are_spaces(tmp_path, form):
    def changed(text):
        return re.sub(r" (\w[\w.]*)", lambda found: form.format(found[1]), re.sub(r"(?m)^ +", "", text))

    assert np.allclose(tip(read(tmp_path, changed(AMC), changed(ASF))), tip(read(tmp_path)))


def test_the_roots_orientation_turns_the_body_and_its_travel(tmp_path):
    x, y, z = tip(read(tmp_path)).T
    turned = read(tmp_path, asf=ASF.replace("orientation 0 0 0", "orientation 0 90 0"))
    assert np.allclose(tip(turned), np.column_stack([-y, x, z]))


def test_the_skeleton_with_the_longest_start_of_the_name_is_taken(tmp_path):
    (tmp_path / "HDM.asf").write_text("another actor's")
    (tmp_path / "HDM_bd.asf").write_text(ASF)
    (tmp_path / "HDM_bd_walk_001_120.amc").write_text(AMC)
    assert len(files.read(tmp_path / "HDM_bd_walk_001_120.amc").motion) == 2
