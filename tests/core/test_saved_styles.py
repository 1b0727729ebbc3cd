"""Styles that are learnt from several pairs, and saved so that a person can edit them."""

import json

import numpy as np
import pytest

from motion_style.core.errors import UsageError
from motion_style.core.formats import files
from motion_style.core.formats.pairs import matched_by_name
from motion_style.core.recipes import presets, recipe, runner
from motion_style.core.recipes.step import Step

from support import acts, clips, geometry
from support.acts import sample
from support.terminal import apply, printed

PLAIN = {"walk": acts.one_off_walk(), "wave": sample("wave")}
PLAIN["back"] = PLAIN["walk"].take(np.arange(len(PLAIN["walk"]))[::-1])
LEANS = {"walk": 20, "wave": -12, "back": 6}


@pytest.fixture
def folders(tmp_path):
    for name, motion in PLAIN.items():
        clips.bvh(tmp_path / "plain" / f"{name}_normal.bvh", motion)
        clips.bvh(tmp_path / "acted" / f"Odd_{name}.bvh", clips.styled(motion, Spine=[LEANS[name], 0, 0]))
    return tmp_path / "plain", tmp_path / "acted"


def added_lean(tmp_path, name, *options):
    source = clips.bvh(tmp_path / "source.bvh", acts.slowed(PLAIN[name], 1.1))
    before, after = (files.read(own).motion for own in (source, apply(source, tmp_path / "result.bvh", *options)))
    return geometry.lean(after).mean() - geometry.lean(before).mean()


@pytest.mark.parametrize("given_as", ["folders", "lists", "a saved style"])
def test_each_clip_takes_the_example_that_is_most_like_it(tmp_path, folders, given_as):
    plain, acted = folders if given_as != "lists" else (",".join(map(str, sorted(own.iterdir()))) for own in folders)
    options = "--step", f"transfer_style neutral={plain} styled={acted}"
    if given_as == "a saved style":
        printed("presets", "save-style", "Odd", plain, acted)
        options = "--preset", "Odd"
    for name, motion in PLAIN.items():
        shown = geometry.lean(clips.styled(motion, Spine=[LEANS[name], 0, 0])).mean() - geometry.lean(motion).mean()
        assert added_lean(tmp_path, name, *options) == pytest.approx(shown, abs=3.5), name


def test_names_match_but_for_the_word_of_the_style():
    plain = ["a/ds2_walk_normal_001.bvh", "a/ds2_wave-left_normal_001.bvh", "a/ds2_run_normal_001.bvh"]
    acted = ["b/DS2_Run_Sad_001.fbx", "b/ds2_walk_sad_001.bvh"]
    assert matched_by_name(plain, acted) == [(plain[2], acted[0]), (plain[0], acted[1])]


def test_clips_that_cannot_be_paired_are_named(tmp_path, folders):
    plain, acted = folders
    clips.bvh(acted / "Odd_jump.bvh")
    assert "Odd_jump.bvh" in printed("presets", "save-style", "Odd", plain, acted, status=2)
    two = ",".join(map(str, sorted(plain.iterdir())[:2]))
    assert "are 2, and the styled ones 4" in printed("presets", "save-style", "Odd", two, acted, status=2)
    assert not presets.folder().exists()


def test_a_name_with_a_comma_that_an_earlier_release_stored_is_one_clip():
    (step,) = recipe.from_data({"version": 1, "steps": [{"effect": "transfer_style", "styled": "Walk, sad"}]})
    assert step.references() == ["Walk, sad"]


def test_a_saved_style_can_be_edited_by_its_names(tmp_path, folders):
    printed("presets", "save-style", "Odd", folders[0] / "walk_normal.bvh", folders[1] / "Odd_walk.bvh")
    data = json.loads((path := presets.find("Odd").path).read_text())
    style = data["steps"][0]["style"]
    stepping = style["examples"][0]["posture"]["stepping"]
    assert stepping["Spine"][0] == pytest.approx(20, abs=1)
    before = added_lean(tmp_path, "walk", "--preset", "Odd")
    style["posture"] = {"lean": 10}
    path.write_text(json.dumps(data))
    assert added_lean(tmp_path, "walk", "--preset", "Odd") == pytest.approx(before + 9, abs=2)


def test_a_style_that_is_written_by_hand_does_what_posture_does():
    style = {"version": 3, "posture": {"slouch": 20}, "gait": {"stride": 0.7}, "effort": {"stroke_size": 0.6}}
    written = runner.run([Step.of("apply_style", {"style": style, "amount": 0.5})], acts.walk(), {}).motion
    meant = clips.run(acts.walk(), f"posture slouch=10 stride={0.7**0.5} stroke_size={0.6**0.5}")
    assert geometry.distance(written, meant) < 1e-4 < 0.1 < geometry.distance(written, acts.walk())


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"posture": {}}, "does not say its version"),
        ({"version": 4}, "newer"),
        ({"version": 3, "posture": {"leen": 4}}, "lean"),
        ({"version": 3, "gait": {"stride": 0}}, "'stride' must be from"),
        ({"version": 3, "examples": {}}, "must be a list"),
        ({"version": 3, "examples": [{"posture": {"standing": {"Hed": [1, 2, 3]}}}]}, "Head"),
        ({"version": 3, "examples": [{"posture": {"standing": {"Head": [1, 2]}}}]}, "'Head' must be 3 numbers"),
        ({"version": 3, "examples": [{"gait": {"tempo": -1}}]}, "is a factor"),
    ],
)
def test_a_slip_in_a_style_is_named(style, message):
    with pytest.raises(UsageError, match=message):
        Step.of("apply_style", {"style": style})


def test_a_style_may_have_a_childs_manner_without_its_size():
    style = {"version": 3, "child": {"stride": 1, "bounce": 1}, "posture": {"lean": 10}}
    result = runner.run([Step.of("apply_style", {"style": style})], acts.walk(), {}).motion
    assert 1.05 < geometry.travel(result) / geometry.travel(acts.walk()) < 1.13
    assert geometry.lean(result).mean() - geometry.lean(acts.walk()).mean() == pytest.approx(9, abs=2)
    assert geometry.height(result) == geometry.height(acts.walk())
