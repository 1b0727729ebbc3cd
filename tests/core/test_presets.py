import json

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.analysis.quality import Judge
from motion_style.core.clip import cycles
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.formats.source import Source
from motion_style.core.recipes import learning, presets, runner
from motion_style.core.recipes.step import Step

from support import children, clips, styles

SHIPPED = [
    "Toddler",
    "Child",
    "Teen",
    "Giant",
    "Heavy",
    "Cartoon",
    "Snappy",
    "Sad",
    "Tired",
    "Proud",
    "Angry",
    "Happy",
    "Old",
]
SHIPPED += ["Drunk", "Gangly", "Graceful", "Strong", "Dinosaur", "Sneaky", "Limp"]
STEPS = [Step.parse("retime speed=2")]


def with_steps(motion, steps):
    return runner.run_on_file(Source(motion), steps).motion


@pytest.mark.parametrize(
    ("setting", "trait", "change"),
    [("lean=10", 0, 10), ("lean=10", 1, 0), ("head_pitch=20", 1, 20), ("slouch=20", 1, 0), ("head_pitch=20", 0, 0)],
)
def test_angles_are_what_they_say(setting, trait, change):
    walk = clips.clip()
    assert (styles.traits(clips.run(walk, f"posture {setting}")) - styles.traits(walk))[trait] == pytest.approx(
        change, abs=1.5
    )


@pytest.mark.parametrize(
    ("setting", "trait", "factor"), [("arm_swing=1.5", 2, 1.5), ("tempo=0.8", 3, 0.8), ("bounce=2", 4, 2)]
)
def test_factors_are_what_they_say(setting, trait, factor):
    walk = clips.clip()
    assert (styles.traits(clips.run(walk, f"posture {setting}")) / styles.traits(walk))[trait] == pytest.approx(
        factor, rel=0.15
    )


@pytest.mark.parametrize(
    ("setting", "bone", "axis", "change"),
    [
        ("stance_width=0.2", "Foot.L", 0, 0.1),
        ("knee_bend=60", "Hips", 2, -0.84 * (1 - np.cos(np.radians(30)))),
        ("shoulder_height=20", "UpperArm.R", 2, 0.155 * np.sin(np.radians(20))),
        ("arm_spread=20", "Hand.L", 0, 0.53 * (np.sin(np.radians(28)) - np.sin(np.radians(8)))),
    ],
)
def test_places_are_those_worked_by_hand(setting, bone, axis, change):
    still = clips.clip("wave").take(np.zeros(20, int))
    moved = positions(clips.run(still, f"posture {setting}")) - positions(still)
    assert moved[10, still.skeleton.index(bone), axis] == pytest.approx(change, abs=0.008)


def test_the_stride_changes_on_the_ground_and_on_a_treadmill():
    walk = clips.clip()
    short = clips.run(walk, "posture stride=0.6")
    assert children.cadence_and_stride(short)[1] == pytest.approx(0.6 * children.cadence_and_stride(walk)[1], rel=0.02)
    in_place = clips.run(clips.in_place(walk), "posture stride=0.6")
    assert np.abs(positions(in_place) - positions(clips.in_place(short)))[..., 1].std() < 0.01


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_preset_keeps_a_walk_good_and_closed(name):
    walk, preset = clips.clip(), presets.find(name)
    result = with_steps(walk, preset.steps)
    assert cycles.seam(result) == "repeats" and Judge()(result).verdict == 0
    assert with_steps(walk, preset.by_amount(0)).rotations is walk.rotations
    half = with_steps(walk, preset.by_amount(0.5))
    assert 0 < styles.posture_distance(half, walk) < styles.posture_distance(result, walk)


def test_a_saved_style_gives_back_the_style_on_another_size_and_phase():
    walk = clips.clip()
    sad = with_steps(walk, presets.find("Sad").steps)
    learning.save_style("Learnt", "walk", "sad", {"walk": walk, "sad": sad}.get, replace=False)
    other = clips.facing(clips.run(walk, "scale factor=0.7").take(slice(9, None)), 1.0)
    result = with_steps(other, presets.find("Learnt").steps)
    assert styles.posture_distance(result, sad) < 0.25 * styles.posture_distance(other, sad)
    assert other.duration / result.duration == pytest.approx(0.8, abs=0.03)
    assert (
        styles.lean(with_steps(clips.clip("wave"), presets.find("Learnt").steps)) > styles.lean(clips.clip("wave")) + 8
    )


@pytest.mark.parametrize("name", ["../out", "a/b", "a\\b", "", ".", "..", "C:x", "nul", "a\nb", "x" * 300, "Sad"])
def test_a_name_cannot_leave_the_folder_or_take_a_shipped_one(name, tmp_path):
    with pytest.raises(MotionError):
        presets.save(name, STEPS, replace=True)
    assert not list(tmp_path.rglob("*"))


def test_a_users_own_preset_wins_over_one_of_its_name_that_was_shipped_later():
    presets.save("Mine", STEPS).rename(presets.folder() / "sneaky.json")
    assert list(presets.find("Sneaky").steps) == STEPS
    presets.delete("Sneaky")
    assert presets.find("Sneaky").shipped


def test_a_broken_or_newer_preset_is_named_and_skipped():
    presets.save("Fine", STEPS)
    for name, text in (
        ("Broken", "{"),
        ("Newer", '{"version": 99, "steps": []}'),
        ("Odd", '{"version": 1, "steps": [{"effect": "exec"}]}'),
    ):
        (presets.folder() / f"{name}.json").write_text(text)
    found, problems = presets.library()
    assert sorted(preset.name for preset in found) == sorted([*SHIPPED, "Fine"])
    assert [problem.split("'")[1] for problem in problems] == ["Broken", "Newer", "Odd"]


def test_the_library_is_kept_from_the_command_line(tmp_path, capsys):
    shared = str(tmp_path / "Shared.json")
    for words in (
        ["save", "Quick", "--step", "retime speed=2"],
        ["rename", "quick", "Fast"],
        ["export", "Fast", shared],
        ["delete", "Fast"],
        ["import", shared],
        [],
    ):
        assert cli.main(["presets", *words]) == 0
    assert "\nShared" in capsys.readouterr().out and [path.name for path in presets.folder().iterdir()] == [
        "Shared.json"
    ]
    assert json.loads((presets.folder() / "Shared.json").read_text())["steps"] == [{"effect": "retime", "speed": 2}]
    assert cli.main(["presets", "import", shared]) == cli.main(["presets", "delete", "Sad"]) == 2
